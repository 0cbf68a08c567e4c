"""The ESimL paper's Lorenz system, and a digital circuit of the size of Amethyst's test."""

import time
from pathlib import Path

import nldebug
from benchmarks.circuit_model import BITS
from benchmarks.common import show

LORENZ = Path(__file__).parents[1] / "examples/lorenz.esiml"
COUNTER = str(Path(__file__).with_name("circuit_model.py"))
EVENTS = 200_000


def changes_in(cycles: int) -> int:
    """An event is a net that changes its level. Counting is slow, so it has a run of its own."""
    with nldebug.open(COUNTER, seed=1, history_mb=None) as session:
        sent = session.record("sum(map(len, outputs.values()))", until_time=cycles)
    return int(sent.iloc[:, -1].sum())


def cpu_seconds(model: str, end: float) -> float:
    """With no history, as in `nldebug run`."""
    started = time.process_time()
    with nldebug.open(model, seed=1, history_mb=None) as session:
        assert session.run(until_time=end).time == end
    return time.process_time() - started


def main() -> None:
    took = cpu_seconds(str(LORENZ), 50)
    show("ESimL: Lorenz to time 50", f"{took:.1f} s", "20 s", took <= 20)
    period = 2**BITS
    per_period = changes_in(2 * period) - changes_in(period)
    periods = -(-EVENTS // per_period)
    took = min(cpu_seconds(COUNTER, periods * period) for _ in range(3))
    what = f"Circuit: {periods * per_period:,} changes of level (paper: 21 s)"
    show(what, f"{took:.2f} s", "2 s", took <= 2)


if __name__ == "__main__":
    main()
