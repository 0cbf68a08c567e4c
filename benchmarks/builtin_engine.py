"""The built-in engine: its start, its speed beside real NetLogo, and how it scales."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nldebug
from benchmarks.common import CONDITION, THREE_MODELS, library_model, seconds, settings_for, show
from nldebug.netlogo.builtin import BuiltinEngine
from nldebug.netlogo.files import read_model
from nldebug.netlogo.jvm.installations import choose
from tests.modelling import write_model

CORPUS = Path(__file__).parents[2] / "shared/corpus"
EVERY_NTH_CASE = 5
ROUNDS = 3
OFFLINE = "-Dnetlogo.libraries.disabled=true"  # Else NetLogo downloads its list of extensions.
STATED_PYNETLOGO_START = 2.6

GROWING = {
    "moving, meeting, breeding": """ask turtles [ rt random 90 fd 1
        let mate one-of other turtles-here if mate != nobody [ hatch 1 die ] ]""",
    "in-radius": "ask turtles [ set size count other turtles in-radius 3 ]",
    "links": "ask turtles [ set size sum [ who ] of link-neighbors ]",
    "patches": "ask patches [ set v sum [ v ] of neighbors4 / 5 + 1 ] diffuse v 0.5",
    "one crowded patch": """ask turtles [ home ]
        ask turtles [ setxy random-xcor random-ycor ]""",
    "a hub": """crt 1 [ create-links-with other turtles ask my-links [ die ] die ]""",
    "a stored agentset": """let some turtles with [ who > 0 ]
        ask turtles [ if member? self some [ face one-of some ] ]""",
    "a queue": """ask turtles [ set queue lput who queue ]
        while [ not empty? queue ] [ set queue but-first queue ]""",
}


def start_up(home: Path | None) -> None:
    path = library_model("Wolf Sheep Predation")

    def process(*words: object) -> str:
        command = [sys.executable, *map(str, words)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stderr

    ours = "-m", "nldebug", "run", path, "--engine", "builtin", "--steps", 1
    took = min(seconds(lambda: process(*ours)) for _ in range(5))
    theirs = STATED_PYNETLOGO_START
    if home:
        script = f"""import os, pynetlogo
link = pynetlogo.NetLogoLink(netlogo_home={str(home)!r}, jvmargs=[{OFFLINE!r}])
link.load_model({str(path)!r})
link.command("setup go"); os._exit(0)"""
        theirs = min(seconds(lambda: process("-c", script)) for _ in range(2))
    limit = min(theirs, STATED_PYNETLOGO_START) / 5
    print(f"Through pynetlogo, {'measured' if home else 'as stated'}: {theirs:.2f} s")
    show("Open and first step, whole process", f"{took:.2f} s", f"{limit:.2f} s", took <= limit)
    heavy = set(re.findall(r"\| +(jpype|pandas|tkinter)\n", process("-X", "importtime", *ours)))
    show("  Java, pandas or Tk loaded", ", ".join(heavy) or "none", "none", not heavy)


def beside_the_loop(link: Any) -> None:
    gains = []
    for name, steps in THREE_MODELS.items():
        path, settings = library_model(name), settings_for(name)
        link.load_model(str(path))
        start = " ".join(f'set {name} "{value}"' for name, value in settings.items())
        start += " random-seed 1 setup"
        loop, ours = [], []
        with nldebug.open(path, seed=1, engine="builtin", settings=settings) as session:
            session.break_if(CONDITION)
            for _ in range(2):
                link.command(start)
                began = time.perf_counter()
                for _ in range(steps):
                    link.command("go")
                    link.report(CONDITION)
                loop.append(steps / (time.perf_counter() - began))
                session.do(start)
                ours.append(steps / seconds(lambda steps=steps: session.run(steps)))
        print(f"{name}: loop {max(loop):,.0f}, built-in {max(ours):,.0f} steps/s")
        gains.append(max(ours) / max(loop))
    gain = statistics.geometric_mean(gains)
    show("Beside the pynetlogo loop, geometric mean", f"{gain:.1f} x", "2 x", gain >= 2)


def bare_seconds(run: Callable[[str], None], case: dict, rounds: int, record: Path) -> float:
    """The best time of a case's steps, taken by the model itself to leave out compiling."""
    record.unlink(missing_ok=True)
    for _ in range(rounds):
        run(f"random-seed {case['seed']} {case['setup']}")
        run(
            f"let began-at __nano-time repeat {case['steps']} [ {case['go']}\n] "
            f"let took-ns __nano-time - began-at file-open {json.dumps(str(record))} "
            "file-print took-ns file-close"
        )
    return min(map(float, record.read_text().split())) / 1e9


def over_the_corpus(link: Any, folder: Path) -> None:
    models = shutil.copytree(CORPUS / "models/6", folder / "6").parent
    cases = map(json.loads, (CORPUS / "cases.jsonl").read_text(encoding="utf-8").splitlines())
    plain = [case for case in cases if case["netlogo"] == "6.4.0" and case["go"] == "go"]
    factors = {}
    for case in [case for case in plain if case["steps"]][::EVERY_NTH_CASE]:
        path, record = models / case["model"], folder / "times.txt"
        engine = BuiltinEngine(read_model(path), lambda _: None)
        link.load_model(str(path))
        if re.search(r"(?im)^to startup\b", engine.sources[0].text):
            engine.run("startup")
            link.command("startup")
        theirs = bare_seconds(link.command, case, 2 * ROUNDS, record)
        factors[path.stem] = bare_seconds(engine.run, case, 2, record) / theirs
    factor = statistics.geometric_mean(factors.values())
    what = f"Time beside warm NetLogo, geometric mean of {len(factors)} models"
    show(what, f"{factor:.1f} x", "10 x", factor <= 10)
    print(f"  {sum(each <= 10 for each in factors.values())} are within 10 x. The worst:")
    for name in sorted(factors, key=factors.__getitem__, reverse=True)[:5]:
        print(f"    {name}: {factors[name]:.0f} x")


def scaling(folder: Path, link: Any) -> None:
    """The larger world outgrows the processor's cache, so NetLogo's factor is given too."""

    def cost(go: str, agents: int, on_netlogo: bool) -> float:
        code = f"""globals [ queue ] patches-own [ v ] to setup ca set queue [] crt {agents}
            [ setxy random-xcor random-ycor ]
            ask turtles [ create-link-with turtle ((who + 1) mod {agents}) ] end"""
        path = write_model(folder / "grown.nlogo", code, radius=round(agents**0.5 / 2))
        case = {"seed": 1, "setup": "setup", "go": go, "steps": 10_000 // agents}
        if on_netlogo:
            link.load_model(str(path))
        run = link.command if on_netlogo else BuiltinEngine(read_model(path), print).run
        return bare_seconds(run, case, ROUNDS, folder / "times.txt") / case["steps"]

    def growth(go: str, on_netlogo: bool) -> float:
        return cost(go, 10_000, on_netlogo) / cost(go, 1000, on_netlogo)

    for name, go in GROWING.items():
        factor = growth(go, False)
        show(f"Ten times the agents: {name}", f"{factor:.1f} x", "about 10 x (15)", factor <= 15)
        if link:
            print(f"  In NetLogo: {growth(go, True):.1f} x")


def main() -> None:
    print(f"{os.cpu_count()} cores")
    try:
        home = choose(None, False, "6").home
    except nldebug.BadInput:
        home = None
    start_up(home)
    with tempfile.TemporaryDirectory() as folder:
        if home is None:
            scaling(Path(folder), None)
            print("The comparisons are skipped: NetLogo 6 is not installed.")
            return
        import pynetlogo

        link = pynetlogo.NetLogoLink(netlogo_home=str(home), jvmargs=[OFFLINE])
        beside_the_loop(link)
        scaling(Path(folder), link)
        if CORPUS.exists():
            over_the_corpus(link, Path(folder))
        else:
            print(f"The corpus is skipped: {CORPUS} is absent.")
        link.kill_workspace()


if __name__ == "__main__":
    main()
