"""The DSDEVS kernel beside PythonPDEVS (if it is importable) and xdevs, and going back on it.

A rate counts only the CPU time of simulating, so start-up and building the model count for
nobody. Each run has a process of its own, and the best of the repeats is kept.

    python -m benchmarks.devs [REPEATS [speed|structure|rewind|conditions]]
"""

import importlib.util
import random
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nldebug
from benchmarks import common

MODELS = Path(__file__).with_name("devs_models.py")
PARTICLES = Path(__file__).parents[1] / "examples" / "particles.py"
WIDTH, DEPTH = 100, 20
STONES = (WIDTH - 1) * (DEPTH - 1) + 1
CHAINED = (DEPTH - 1) * (WIDTH - 1) * WIDTH // 2 + 1
# Internal and external transitions per pulse. A confluent transition is one of each.
PER_PULSE = {"LI": 2 * STONES, "HI": 2 * CHAINED, "HO": 2 * CHAINED}
HISTORY_STEPS = 10_000
CONDITIONS = (
    "model.first.state < 0",
    "model.is_stuck()",
    "model.busy() < 0",
    "model.mean_of_first() < 0",
)
"""A plain read; a method that reads one model; one that reads all; one that calls a library."""
CHANGES = 50_000
"""Enough to replace the largest model once, so that rare, long garbage collections are spread."""

# Each program sets `started`. PythonPDEVS builds its tables inside `simulate`, so its clock starts
# at the first output of the model.
AT_FIRST_OUTPUT = """
import time
started = None
def time_from_first_output(kind):
    output = kind.outputFnc
    def first(self):
        global started
        started, kind.outputFnc = time.process_time(), output
        return output(self)
    kind.outputFnc = first
"""
MINIMAL = """
import sys, pypdevs.minimal as minimal
sys.modules["pypdevs.DEVS"] = minimal
from benchmarks.devs_models import DEVStone, Pulse
time_from_first_output(Pulse)
simulator = minimal.Simulator(DEVStone({kind!r}))
simulator.setTerminationTime({end} + 0.5)
simulator.simulate()
"""
TUNED = """
from pypdevs.simulator import Simulator
from benchmarks.devs_models import Reporter, Star
time_from_first_output(Reporter)
simulator = Simulator(Star({size}))
simulator.setDSDEVS()
simulator.setMessageCopy("none")
simulator.setSchedulerActivityHeap()
simulator.setTerminationTime({end})
simulator.simulate()
"""
XDEVS = """
from xdevs.examples.devstone.devstone import DEVStone
from xdevs.sim import Coordinator
model = DEVStone("devstone", {kind!r}, 100, 20, 0, 0)
model.seeder.deltint = model.seeder.initialize = lambda: model.seeder.hold_in("active", 1)
coordinator = Coordinator(model, flatten=True)
coordinator.initialize()
started = time.process_time()
coordinator.simulate_time({end} + 0.5)
"""
NLDEBUG = """
import sys
from nldebug.cli import main
from nldebug.devs.kernel.phases import Kernel
def start(kernel, start=Kernel.start):
    global started
    start(kernel)
    started = time.process_time()
Kernel.start, sys.argv = start, {words!r}
try:
    main()
except SystemExit as ended:
    assert not ended.code
"""
REPORT = """
import resource
print(time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def usage(program: str) -> tuple[float, float]:
    """The CPU seconds of a program's simulation, and its peak megabytes."""
    words = [sys.executable, "-c", AT_FIRST_OUTPUT + program + REPORT]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"This failed:\n{program}\n{done.stderr}")
    seconds, megabytes = done.stdout.splitlines()[-1].split()
    return float(seconds), float(megabytes)


def ours(name: str, setting: str, end: float) -> str:
    words = ["nldebug", "run", f"{MODELS}:{name}", "--set", setting, "--until-time", str(end)]
    return NLDEBUG.format(words=words)


def reports(size: int, end: float) -> float:
    """Transitions of the hub model: two a report. By renewal, a model makes about end - 11/24."""
    return 2 * size * (end - 11 / 24)


def speed(repeats: int) -> None:
    def rate(program: str, transitions: float) -> float:
        return transitions / min(usage(program)[0] for _ in range(repeats)) / 1000

    def show(work: str, own: float, peer: str, theirs: Callable[[], float], target: float) -> None:
        if importlib.util.find_spec("xdevs" if peer == "xdevs" else "pypdevs") is None:
            print(f"{work}: {own:,.0f} k/s; {peer} is not installed", flush=True)
            return
        other = theirs()
        what = f"{work}: {own:,.0f} k/s, {peer} {other:,.0f}"
        common.show(what, f"{own / other:.2f} times", f"{target:g} times", own >= target * other)

    for kind, count in PER_PULSE.items():
        work, end = f"DEVStone {kind}", 1_000_000 // count
        own = rate(ours("DEVStone", f"kind={kind}", end), end * count)
        minimal = partial(rate, MINIMAL.format(kind=kind, end=end), end * count)
        show(work, own, "PythonPDEVS minimal", minimal, 1.5)
        xdevs = partial(rate, XDEVS.format(kind=kind, end=end // 2), end // 2 * count)
        show(work, own, "xdevs", xdevs, 3)
    # Both sides run long enough for every model to be replaced at its steady rate.
    for size, end, peer_end, target in ((1_000, 150, 40, 4), (10_000, 15, 3, 10)):
        own = rate(ours("Star", f"size={size}", end), reports(size, end))
        tuned = partial(rate, TUNED.format(size=size, end=peer_end), reports(size, peer_end))
        show(f"Hub of {size:,}", own, "PythonPDEVS tuned", tuned, target)
    peak = usage(ours("Star", "size=100000", 1))[1]
    common.show("100,000 models", f"{peak:.0f} MB", "500 MB", peak <= 500)


def structure(repeats: int) -> None:
    def microseconds(size: int) -> float:
        program = ours("Town", f"size={size}", CHANGES)
        return min(usage(program)[0] for _ in range(min(repeats, 2))) / CHANGES * 1e6

    costs = {size: microseconds(size) for size in (1_000, 10_000, 100_000)}
    figures = ", ".join(f"{cost:.0f}" for cost in costs.values())
    growth = costs[100_000] / costs[1_000]
    what = f"A change among 1,000, 10,000, 100,000 models: {figures} µs"
    common.show(what, f"{growth:.2f} times", "under 2 times", growth < 2)


def rewind(repeats: int) -> None:
    def run(history_mb: float | None) -> float:
        with nldebug.open(PARTICLES, seed=1, history_mb=history_mb) as session:
            started = time.process_time()
            session.run(HISTORY_STEPS)
            return time.process_time() - started

    pairs = [(run(None), run(500)) for _ in range(repeats + 2)]
    cost = min(kept for _, kept in pairs) / min(bare for bare, _ in pairs) - 1
    common.show("Particles: keeping history costs", f"{cost:.0%}", "at most 15%", cost <= 0.15)
    with nldebug.open(PARTICLES, seed=1) as session:
        session.run(HISTORY_STEPS)
        back = max(common.seconds(session.back) for _ in range(10))
        steps = [0, HISTORY_STEPS, *random.Random(1).sample(range(HISTORY_STEPS), 30)]
        goto = max(common.seconds(partial(session.goto, step)) for step in steps)
    common.show("Particles: slowest back", f"{back * 1000:.0f} ms", "under 100 ms", back < 0.1)
    common.show("Particles: slowest goto", f"{goto * 1000:.0f} ms", "under 1 s", goto < 1)


def conditions(repeats: int) -> None:
    def microseconds(session: nldebug.Session, steps: int, condition: str | None) -> float:
        run = partial(session.run, steps, until=condition)
        return (
            min(timeit.repeat(run, timer=time.process_time, number=1, repeat=repeats)) / steps * 1e6
        )

    for size in (10, 10_000):
        options = {"seed": 1, "settings": {"size": size}, "history_mb": None}
        with nldebug.open(f"{MODELS}:Workshop", **options) as session:
            for condition in CONDITIONS:
                steps = 100 if size > 10 and "busy" in condition else 10_000
                cost = microseconds(session, steps, condition) - microseconds(session, steps, None)
                print(f"`{condition}` among {size:,} models: {cost:,.1f} µs a step", flush=True)


def main(repeats: int = 3, only: str | None = None) -> None:
    for part in (speed, structure, rewind, conditions):
        if only in (None, part.__name__):
            part(repeats)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
