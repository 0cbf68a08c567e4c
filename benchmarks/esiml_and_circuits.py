"""The ESimL paper's Lorenz system, and a digital circuit of the size of Amethyst's test."""

import time
from pathlib import Path

import nldebug
from benchmarks.common import show
from nldebug.devs.circuits import And, Circuit, Clock, Digital, FlipFlop, Xor

LORENZ = Path(__file__).parents[1] / "examples/lorenz.esiml"
EVENTS = 200_000
BITS = 8


class Counter(Circuit):
    """A synchronous counter of gates and flip-flops, each with a delay."""

    def __init__(self) -> None:
        parts: list[Digital] = [Clock("clock", out="clock", period=1)]
        for bit in range(BITS):
            q, not_q, carry = f"q{bit}", f"not_q{bit}", f"carry{bit}" if bit > 1 else "q0"
            d = f"d{bit}" if bit else not_q
            parts.append(FlipFlop(f"bit{bit}", d=d, clock="clock", q=q, not_q=not_q, delay=0.02))
            if bit:
                parts.append(Xor(f"sum{bit}", q, carry, out=d, delay=0.01))
                parts.append(And(f"and{bit}", q, carry, out=f"carry{bit + 1}", delay=0.01))
        super().__init__("counter", parts)


def changes_in(cycles: int) -> int:
    """An event is a net that changes its level. Counting is slow, so it has a run of its own."""
    with nldebug.open(f"{__file__}:Counter", seed=1) as session:
        sent = session.record("sum(map(len, outputs.values()))", until_time=cycles)
    return int(sent.iloc[:, -1].sum())


def cpu_seconds(model: str, end: float) -> float:
    started = time.process_time()
    with nldebug.open(model, seed=1) as session:
        assert session.run(until_time=end).time == end
    return time.process_time() - started


def main() -> None:
    took = cpu_seconds(str(LORENZ), 50)
    show("ESimL: Lorenz to time 50", f"{took:.1f} s", "20 s", took <= 20)
    period = 2**BITS
    per_period = changes_in(2 * period) - changes_in(period)
    periods = -(-EVENTS // per_period)
    took = min(cpu_seconds(f"{__file__}:Counter", periods * period) for _ in range(3))
    what = f"Circuit: {periods * per_period:,} changes of level (paper: 21 s)"
    show(what, f"{took:.2f} s", "2 s", took <= 2)


if __name__ == "__main__":
    main()
