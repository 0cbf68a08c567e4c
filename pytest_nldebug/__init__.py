"""nldebug's pytest plugin.

pytest imports this at every start, in every project. So it stands outside the `nldebug` package,
and loads that only when a test opens a model.
"""

import argparse
import os
import shlex
import sys
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pytest

# Not a lazy import: pytest reads every name in a plugin, which would load it.
if TYPE_CHECKING:
    from nldebug.testing import Models

USUAL_SEED = 1
_MODELS = pytest.StashKey["Models"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("nldebug", "tests of simulation models")
    group.addoption(
        "--model-seeds",
        type=_seed_range,
        metavar="N|FIRST..LAST",
        help="run every test that opens a model with this seed, or with each of these",
    )
    group.addoption(
        "--model-engine", choices=["auto", "netlogo", "builtin"], help="for NetLogo models"
    )
    group.addoption("--model-netlogo", metavar="VERSION", help="the version of NetLogo")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "seeds(count or seeds): run the test for the seeds 1 to count, or for each given"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "model_seed" not in metafunc.fixturenames or _parametrises_seed(metafunc):
        return
    seeds = metafunc.config.getoption("--model-seeds")
    if seeds is None and (marker := metafunc.definition.get_closest_marker("seeds")):
        seeds = _marked_seeds(marker, metafunc.definition.nodeid)
    if seeds is not None:
        metafunc.parametrize("model_seed", seeds, ids=lambda seed: f"seed{seed}")


@pytest.fixture
def model_seed() -> int:
    """The seed that `open_model` uses: 1, unless the test is marked with `seeds`."""
    return USUAL_SEED


@pytest.fixture
def open_model(request: pytest.FixtureRequest, model_seed: int) -> Iterator[Models]:
    """As `nldebug.open`, with the test's seed and from its folder. Closes what it opened."""
    from nldebug.testing import Models

    chosen = {"engine": "--model-engine", "netlogo_version": "--model-netlogo"}
    given = {name: request.config.getoption(option) for name, option in chosen.items()}
    defaults = {name: value for name, value in given.items() if value}
    models = request.node.stash[_MODELS] = Models(model_seed, str(request.path.parent), defaults)
    yield models
    models.close()
    del request.node.stash[_MODELS]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    models = item.stash.get(_MODELS, None)
    if models and call.excinfo:
        _hide_our_frames(call.excinfo)
    report = yield
    if models and models.sessions and report.failed:
        inside = item.nodeid.partition("::")[2]
        words = [
            "pytest",
            f"{os.path.relpath(item.path, item.config.invocation_params.dir)}::{inside}",
        ]
        for option in ("--model-seeds", "--model-engine", "--model-netlogo"):
            if value := item.config.getoption(option):
                seed = getattr(item, "funcargs", {}).get("model_seed")
                words.append(f"{option}={seed if option == '--model-seeds' else value}")
        text = "\n".join([*models.describe(), f"Rerun the test: {shlex.join(words)}"])
        # As a part of the failure, it reaches JUnit reports too.
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("nldebug", text)  # type: ignore[union-attr]
        else:
            report.sections.append(("nldebug", text))
    return report


def _hide_our_frames(raised: pytest.ExceptionInfo[BaseException]) -> None:
    """The model's own file, line and stack are in the message."""
    package = sys.modules["nldebug"]

    def is_explained(error: pytest.ExceptionInfo[BaseException] | None) -> bool:
        return error is not None and isinstance(error.value, package.NldebugError)

    for entry in raised.traceback if is_explained(raised) else ():
        module = entry.frame.f_globals
        if module.get("__name__", "").partition(".")[0] in ("nldebug", "concurrent", "contextlib"):
            module["__tracebackhide__"] = is_explained


def _seed_range(text: str) -> Sequence[int]:
    first, _, last = text.partition("..")
    try:
        if seeds := range(int(first), int(last or first) + 1):
            return seeds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"give one seed, or a range such as 1..100, not {text}")


def _marked_seeds(marker: pytest.Mark, test: str) -> Sequence[Any]:
    match marker.args:
        case [int(count)] if count > 0:
            return range(1, count + 1)
        case [list() | tuple() | range() as seeds] if seeds:
            return seeds
    pytest.fail(f"{test}: write seeds(20), seeds(range(5, 9)) or seeds([3, 7]).", pytrace=False)


def _parametrises_seed(metafunc: pytest.Metafunc) -> bool:
    marks = metafunc.definition.iter_markers("parametrize")
    return any(mark.args and "model_seed" in mark.args[0] for mark in marks)
