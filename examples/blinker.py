"""A mixed circuit: an RC oscillator around an inverter clocks a three-bit counter.

The diode lets the capacitor charge faster than it discharges, so the clock's pulses are short.

    nldebug run examples/blinker.py --until-time 0.05 --report "model.count()"
"""

from nldebug.devs.circuits import Capacitor, Circuit, Diode, FlipFlop, Not, Resistor

BITS = 3


def counter(clock):
    """Each bit toggles when the one below it falls."""
    for bit in range(BITS):
        q, not_q = f"q{bit}", f"not_q{bit}"
        yield FlipFlop(f"bit{bit}", d=not_q, clock=clock, q=q, not_q=not_q, reset="reset")
        clock = not_q


class Blinker(Circuit):
    def __init__(self, farads=1e-6, tolerance=0.02):
        components = [
            Not("inverter", "charge", out="clock", delay=1e-6),
            Resistor("slow", "clock", "charge", ohms=10_000),
            Diode("diode", "clock", "cathode"),
            Resistor("fast", "cathode", "charge", ohms=2_200),
            Capacitor("capacitor", "charge", "gnd", farads=farads),
            *counter("clock"),
        ]
        super().__init__("blinker", components, inputs=["reset"], tolerance=tolerance)

    def count(self):
        return sum(self.level(f"q{bit}") << bit for bit in range(BITS))
