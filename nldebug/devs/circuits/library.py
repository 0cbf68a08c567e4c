"""Ready-made components. Times are in seconds, and the other units in the arguments' names."""

from typing import Any

from nldebug.devs.circuits.components import Branch, Digital
from nldebug.devs.kernel.scheduler import not_after
from nldebug.devs.kernel.structure import INFINITY


class Gate(Digital):
    """A logic gate with one output. Subclasses write `logic`."""

    template = "gives {value:d}"

    def __init__(
        self, name: str, *inputs: str, out: str, delay: float = 0.0, initial: bool = False
    ) -> None:
        pins = {f"in{number}": net for number, net in enumerate(inputs, start=1)}
        super().__init__(name, pins, {"out": out}, delay, value=initial)

    def logic(self, levels: tuple[bool, ...]) -> bool:
        raise NotImplementedError(f"{type(self).__name__} needs the method logic")

    def outputs(self) -> tuple[Any, ...]:
        return (self.state.value,)

    def update(self, *levels: bool) -> None:
        self.state.value = self.logic(levels)


class And(Gate):
    """High when all its inputs are high."""

    def logic(self, levels: tuple[bool, ...]) -> bool:
        return False not in levels


class Or(Gate):
    """High when any input is high."""

    def logic(self, levels: tuple[bool, ...]) -> bool:
        return True in levels


class Nand(Gate):
    """Low when all its inputs are high."""

    def logic(self, levels: tuple[bool, ...]) -> bool:
        return False in levels


class Nor(Gate):
    """Low when any input is high."""

    def logic(self, levels: tuple[bool, ...]) -> bool:
        return True not in levels


class Xor(Gate):
    """High when an odd number of its inputs are high."""

    def logic(self, levels: tuple[bool, ...]) -> bool:
        return levels.count(True) % 2 == 1


class Not(Nor):
    """An inverter."""

    def __init__(
        self, name: str, a: str, *, out: str, delay: float = 0.0, initial: bool = False
    ) -> None:
        super().__init__(name, a, out=out, delay=delay, initial=initial)


class FlipFlop(Digital):
    """Takes `d` on the clock's rising edge. A high `reset` clears it at once."""

    template = "holds {q:d}"

    def __init__(
        self,
        name: str,
        *,
        d: str,
        clock: str,
        q: str | None = None,
        not_q: str | None = None,
        reset: str = "0",
        delay: float = 0.0,
        initial: bool = False,
    ) -> None:
        inputs = {"d": d, "clock": clock, "reset": reset}
        outputs = {"q": q, "not_q": not_q}
        # The clock counts as high before the start, so starting high is no edge.
        super().__init__(name, inputs, outputs, delay, q=initial, d=False, clock=True)

    def outputs(self) -> tuple[Any, ...]:
        return self.state.q, not self.state.q

    def update(self, d: bool, clock: bool, reset: bool) -> None:
        state = self.state
        if reset:
            state.q = False
        elif clock and not state.clock:
            state.q = state.d  # A change that comes with the edge is too late for it.
        state.d = d
        state.clock = clock


class Clock(Digital):
    """Low for the first half of each period, and high for the second."""

    template = "{level:d}, with a period of {period:g} s"

    def __init__(self, name: str, *, out: str, period: float) -> None:
        super().__init__(name, {}, {"out": out}, level=False, period=period)
        self.wake_in(self.require("period") / 2)

    def outputs(self) -> tuple[Any, ...]:
        return (self.state.level,)

    def wake(self) -> None:
        self.state.level = not self.state.level
        self.wake_in(self.state.period / 2)


class Resistor(Branch):
    """A linear resistor."""

    template = "{ohms:g} Ω, {amperes:.4g} A"

    def __init__(self, name: str, a: str, b: str, *, ohms: float) -> None:
        super().__init__(name, a, b, ohms=ohms)
        self.equivalent()

    def equivalent(self) -> tuple[float, float]:
        return self.require("ohms"), 0.0


class Source(Branch):
    """Gives 0 V until the time `at`, and `volts` from then on."""

    template = "{volts:g} V, {amperes:.4g} A"

    def __init__(
        self, name: str, a: str, b: str = "0", *, volts: float, ohms: float = 1e-3, at: float = 0.0
    ) -> None:
        super().__init__(name, a, b, volts=volts, ohms=ohms, at=at)
        self.equivalent()

    def equivalent(self) -> tuple[float, float]:
        volts = self.state.volts if not_after(self.state.at, self.now) else 0.0
        return self.require("ohms"), volts

    def longest_step(self, ohms: float) -> float:
        return INFINITY if not_after(self.state.at, self.now) else float(self.state.at - self.now)


class Capacitor(Branch):
    """A voltage source while the nodes balance. Between balances, it follows Euler's method."""

    template = "{farads:g} F at {volts:.4g} V, {amperes:.4g} A"

    def __init__(
        self, name: str, a: str, b: str, *, farads: float, volts: float = 0.0, ohms: float = 1e-3
    ) -> None:
        super().__init__(name, a, b, farads=farads, volts=volts, ohms=ohms)
        self._resting = True
        self.require("farads")

    def equivalent(self) -> tuple[float, float]:
        return self.require("ohms"), self.state.volts

    def advance(self, seconds: float) -> None:
        if not self._resting:
            self.state.volts += self.state.amperes / self.state.farads * seconds

    def longest_step(self, ohms: float) -> float:
        # Going at most half way to where the current would stop keeps it from swinging for ever.
        amperes = abs(float(self.state.amperes))
        self._resting = amperes * ohms < self.tolerance / 1000
        if self._resting:
            return INFINITY
        return self.require("farads") * min(self.tolerance / amperes, ohms / 2)


class Diode(Branch):
    """Two straight sections, which overlap a little so that it stays on the one that it is on."""

    template = "conducting: {on}, {amperes:.4g} A"

    def __init__(
        self,
        name: str,
        anode: str,
        cathode: str,
        *,
        drop: float = 0.7,
        ohms: float = 1.0,
        off_ohms: float = 1e9,
    ) -> None:
        super().__init__(name, anode, cathode, on=False, drop=drop, ohms=ohms, off_ohms=off_ohms)

    def equivalent(self) -> tuple[float, float]:
        state = self.state
        if state.on:
            return self.require("ohms"), state.drop
        return self.require("off_ohms"), 0.0

    def balanced(self, volts: float) -> None:
        state = self.state
        if state.on:
            state.on = state.amperes >= 0
        else:
            state.on = volts > state.drop + self.tolerance
