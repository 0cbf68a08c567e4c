"""NetLogo's language tests and recorded worlds, from the reference corpus beside the repository."""

import json
import os
import re
import runpy
import shutil
from pathlib import Path

import pytest

import nldebug
from nldebug.errors import Unsupported
from tests.netlogo.builtin.language_cases import read_cases, run_case

CORPUS = Path(__file__).parents[4] / "shared/corpus"
EVERY_NTH_WORLD = 7
SLOW = re.compile("InSanityRadius|RandomNOfIsFair")

KNOWN_FAILURES = {
    "commands/HubNet::HubNet-SimpleConnection": "HubNet is refused",
    "commands/HubNet::HubNet-enter-message": "HubNet is refused",
    "commands/HubNet::HubNet-message": "HubNet is refused",
    "commands/HubNet::HubNet-In-Q-Size": "HubNet is refused",
    "commands/ImportPatchesAndDrawing::ImportPcolors_2D": "pictures are refused",
    "commands/ImportPatchesAndDrawing::ImportPcolorsTopologyTest_2D": "pictures are refused",
    "commands/ImportPatchesAndDrawing::ImportDrawing_2D": "the corpus lacks its pictures",
    "commands/ControlStructures::ForeachWithDone": "the undocumented __done is refused",
    "reporters/ApplyResult::ApplyResultWords": "__apply-result gives a bare `word` no inputs",
}

pytestmark = pytest.mark.skipif(not CORPUS.exists(), reason=f"{CORPUS} is absent")


def language_cases():
    for path in sorted(CORPUS.glob("language/*/*.txt")):
        for case in filter(lambda case: case.applies, read_cases(path)):
            reason, expected = KNOWN_FAILURES.get(case.name), (AssertionError, Unsupported)
            marks = [pytest.mark.xfail(reason=reason, raises=expected, strict=True)] * bool(reason)
            if SLOW.search(case.name) and not os.environ.get("NLDEBUG_SLOW"):
                marks.append(pytest.mark.skip(reason="slow: set NLDEBUG_SLOW=1 to run it"))
            yield pytest.param(case, id=case.name, marks=marks)


def recorded_worlds():
    for path in CORPUS.glob("cases.jsonl"):
        for line in path.read_text(encoding="utf-8").splitlines()[::EVERY_NTH_WORLD]:
            yield pytest.param(case := json.loads(line), id=case["model"])


@pytest.mark.parametrize("case", list(language_cases()))
def test_language_case(case, tmp_path):
    run_case(case, tmp_path)


@pytest.mark.parametrize("case", list(recorded_worlds()))
def test_a_library_model_ends_in_the_world_that_netlogo_recorded(case, tmp_path):
    for name in [case["model"], *case.get("files", [])]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(CORPUS / "models" / name, tmp_path / name)
    launch = {name: case[name] for name in ("seed", "setup", "go")}
    with nldebug.open(tmp_path / case["model"], engine="builtin", **launch) as session:
        if case["steps"]:
            session.run(case["steps"])
        session.export_world(tmp_path / "world.csv")
    digests = runpy.run_path(str(CORPUS / "worlds.py"))["digests"]
    assert digests(tmp_path / "world.csv") == case["world"]
