"""The DSDEVS kernel beside PythonPDEVS (if it is importable) and xdevs.

Each figure comes from the CPU time of a long run less that of a run to time 0, in processes of
their own, so start-up and building the model count for nobody. The best of three is kept.
"""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

MODELS = Path(__file__).with_name("devs_models.py")
WIDTH, DEPTH = 100, 20
STONES = (WIDTH - 1) * (DEPTH - 1) + 1
CHAINED = (DEPTH - 1) * (WIDTH - 1) * WIDTH // 2 + 1
# Internal and external transitions per pulse. A confluent transition is one of each.
PER_PULSE = {"LI": 2 * STONES, "HI": 2 * CHAINED, "HO": 2 * CHAINED}

MINIMAL = """
import sys, pypdevs.minimal as minimal
sys.modules["pypdevs.DEVS"] = minimal
from benchmarks.devs_models import DEVStone
simulator = minimal.Simulator(DEVStone({kind!r}))
simulator.setTerminationTime({end} + 0.5)
simulator.simulate()
"""
TUNED = """
from pypdevs.simulator import Simulator
from benchmarks.devs_models import Star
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
coordinator.simulate_time({end} + 0.5)
"""
NLDEBUG = "import sys; from nldebug.cli import main; sys.argv = {words!r}; main()"


def usage(code: str) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a Python program."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, "-c", code], stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise RuntimeError(f"This failed:\n{code}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def ours(name: str, setting: str, end: str = "{end}") -> str:
    words = ["nldebug", "run", f"{MODELS}:{name}", "--set", setting, "--until-time", end]
    return NLDEBUG.format(words=words)


def rate(program: str, end: float, per_time: float, repeats: int) -> float:
    """Thousands of transitions a second."""
    long, short = (
        min(usage(program.replace("{end}", str(time)))[0] for _ in range(repeats))
        for time in (end, 0)
    )
    return end * per_time / (long - short) / 1000


def show(work: str, own: float, peer: str, theirs: float | None, target: float) -> None:
    if theirs is None:
        print(f"{work:18}{own:7,.0f} k/s   {peer} is not installed", flush=True)
        return
    verdict = "met" if own >= target * theirs else "MISSED"
    ratio = f"{own / theirs:5.2f} times, target {target:g}: {verdict}"
    print(f"{work:18}{own:7,.0f} k/s   {peer:20}{theirs:7,.0f} k/s  {ratio}", flush=True)


def main(repeats: int = 3) -> None:
    def peer(package: str, program: str, end: float, per_time: float) -> float | None:
        installed = importlib.util.find_spec(package) is not None
        return rate(program, end, per_time, repeats) if installed else None

    for kind, count in PER_PULSE.items():
        pulses = 1_200_000 // count
        own = rate(ours("DEVStone", f"kind={kind}"), 2 * pulses, count, repeats)
        minimal = peer("pypdevs", MINIMAL.format(kind=kind, end="{end}"), pulses, count)
        show(f"DEVStone {kind}", own, "PythonPDEVS minimal", minimal, 1.5)
        xdevs = peer("xdevs", XDEVS.format(kind=kind, end="{end}"), pulses // 2, count)
        show(f"DEVStone {kind}", own, "xdevs", xdevs, 3)
    for size, target in ((1_000, 4), (10_000, 10)):
        # A report comes once per unit of time on average, and is a transition at each end.
        own = rate(ours("Star", f"size={size}"), 250_000 / size, 2 * size, repeats)
        program = TUNED.format(size=size, end="{end}")
        tuned = peer("pypdevs", program, 50_000 / size, 2 * size)
        show(f"Hub of {size:,}", own, "PythonPDEVS tuned", tuned, target)
    peak = usage(ours("Star", "size=100000", "1"))[1]
    print(f"100,000 models: {peak:.0f} MB, target 500: {'met' if peak <= 500 else 'MISSED'}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
