"""What the benchmarks share: the library's models, and one way to print a figure."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from nldebug.netlogo.jvm.installations import find_installations

CONDITION = "any? turtles with [xcor > 1000]"
"""One condition over all turtles, which is never true."""
THREE_MODELS = {"Wolf Sheep Predation": 500, "Flocking": 200, "Traffic Basic": 500}
"""Each with the steps that the slowest way of running it is timed over."""
GRASS = {"model-version": "sheep-wolves-grass"}


def library_model(name: str) -> Path:
    """From the reference corpus beside the repository, or from an installed Models Library."""
    corpus = Path(__file__).parents[2] / "shared/corpus/models/6"
    for folder in (corpus, *(each.home / "models" for each in find_installations())):
        for path in folder.rglob(f"{name}.nlogo"):
            return path
    sys.exit(f"{name}.nlogo was not found. Install NetLogo 6 with its Models Library.")


def settings_for(name: str) -> dict[str, str]:
    return GRASS if name.startswith("Wolf Sheep") else {}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def typical(work: Callable[[], object], times: int) -> float:
    return median(seconds(work) for _ in range(times))


def show(what: str, figure: str, target: str, met: bool) -> None:
    print(
        f"{what:<58} {figure:>14}   target {target:<16} {'met' if met else 'NOT MET'}", flush=True
    )
