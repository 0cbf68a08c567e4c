"""The digital circuit that is timed."""

from nldebug.devs.circuits import And, Circuit, Clock, Digital, FlipFlop, Xor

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
