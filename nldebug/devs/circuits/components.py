"""The two kinds of component, after Timofeev's Amethyst.

Phase 1, outputs from state, is in `timeAdvance`: the kernel calls that after every transition
and after every god event. Phase 2, state from inputs, is in the transitions.
"""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from nldebug.devs.kernel.model import AtomicDEVS
from nldebug.devs.kernel.scheduler import not_after
from nldebug.devs.kernel.structure import INFINITY, DEVSException, Port

PRECISION = 1e-6
"""A change of less than this share of the circuit's tolerance does not upset the balance."""


class Norton(NamedTuple):
    """A current source, and the conductance across it."""

    amperes: float
    siemens: float

    @property
    def volts(self) -> float:
        return self.amperes / self.siemens

    def is_near(self, other: Norton, tolerance: float) -> bool:
        return (
            abs(self.siemens - other.siemens) <= PRECISION * self.siemens
            and abs(self.volts - other.volts) <= PRECISION * tolerance
        )


LEAK = Norton(0.0, 1e-12)
"""From every node to ground, so that none is without a voltage."""


class State:
    """A component's variables."""


class Component(AtomicDEVS):
    """The base of digital components, analog components and nodes."""

    template = ""
    """Its state as text for the inspector, with fields as in `str.format`."""

    def __init__(self, name: str, state: Mapping[str, Any]) -> None:
        super().__init__(name)
        self.state = State()
        for variable, value in state.items():
            setattr(self.state, variable, value)

    @property
    def now(self) -> float:
        kernel = self._devs.kernel
        return 0.0 if kernel is None else kernel.scheduler.now

    def require(self, name: str, zero: bool = False) -> float:
        """A variable of the state that must be a number above zero, or may be zero too."""
        value = getattr(self.state, name)
        if not (isinstance(value, Real) and (float(value) > 0 or (zero and value == 0))):
            wanted = "from 0 up" if zero else "above 0"
            raise DEVSException(f"{name} of {self.name} must be a number {wanted}, not {value!r}.")
        return float(value)

    def _devs_shown(self) -> dict[str, Any]:
        try:
            return {"display": self.template.format_map(vars(self.state))} if self.template else {}
        except Exception as error:
            return {"display": f"<the template cannot be filled in: {error!r}>"}


class Digital(Component):
    """A digital component, with delay and filtering. Subclasses write `outputs` and `update`."""

    def __init__(
        self,
        name: str,
        inputs: Mapping[str, str],
        outputs: Mapping[str, str | None],
        delay: float = 0.0,
        **state: Any,
    ) -> None:
        """`inputs` and `outputs` give the net of each pin, and the other keywords the state."""
        super().__init__(name, state | {"delay": delay})
        self.require("delay", zero=True)
        self._reads = {self.addInPort(pin): net for pin, net in inputs.items()}
        self._drives = {self.addOutPort(pin): net for pin, net in outputs.items()}
        self._pins = {port: pin for pin, port in enumerate(self._reads)}
        self._levels = [False] * len(self._pins)
        self._out_pins = [*enumerate(self._drives)]
        self._planned: tuple[Any, ...] = ()
        self._driven: dict[Port, bool] = {}
        self._pending: dict[Port, float] = {}
        """When each output that is about to flip does so."""
        self._due = self._alarm = INFINITY
        self._flips: dict[Port, list[bool]] = {}
        """The next output."""

    def outputs(self) -> tuple[Any, ...]:
        """Phase 1: the level of each output pin, from the state alone."""
        raise NotImplementedError(f"{type(self).__name__} needs the method outputs")

    def update(self, *levels: Any, **_: Any) -> None:
        """Phase 2: change the state, given the level of each input pin."""

    def wake(self) -> None:
        """Change the state, at the time that `wake_in` asked for."""

    def wake_in(self, seconds: float) -> None:
        self._due = self._alarm = self.now + seconds
        if self._pending:
            self._look_ahead()

    def timeAdvance(self) -> float:
        if (wanted := self.outputs()) != self._planned:
            self._plan(wanted)
        if self._due == INFINITY:
            return INFINITY
        wait: float = self._due - self._devs.kernel.scheduler.now  # type: ignore[union-attr]
        return wait if wait > 0 else 0.0

    def outputFnc(self) -> dict[Port, Any]:
        return self._flips

    def intTransition(self) -> Any:
        pending = self._pending
        driven = self._driven
        for port in self._flips:
            driven[port] = not driven[port]
            del pending[port]
        if self._alarm != INFINITY and not_after(self._alarm, self._due):
            self._alarm = INFINITY
            self.wake()
        if pending:
            self._look_ahead()
        else:
            self._due = self._alarm
            self._flips = {}
        return self.state

    def extTransition(self, inputs: dict[Port, Any]) -> Any:
        levels = self._levels
        for port in inputs:
            level = inputs[port][-1]
            levels[self._pins[port]] = level if type(level) is bool else as_level(level)
        self.update(*levels)
        return self.state

    def _plan(self, wanted: tuple[Any, ...]) -> None:
        self._planned = wanted
        pending = self._pending
        flips = {}
        time = self._devs.kernel.scheduler.now + self.state.delay  # type: ignore[union-attr]
        for pin, port in self._out_pins:
            if self._driven[port] is (not wanted[pin]):
                if port not in pending:
                    pending[port] = time
                    flips[port] = [not self._driven[port]]
            elif port in pending:
                del pending[port]  # The pulse was shorter than the delay.
        if flips and time < self._due and len(flips) == len(pending):  # As it nearly always is.
            self._due = time
            self._flips = flips
        else:
            self._look_ahead()

    def _look_ahead(self) -> None:
        self._due = self._alarm
        self._flips = {}
        for time in self._pending.values():
            self._due = min(time, self._due)
        for port, time in self._pending.items():
            if not_after(time, self._due):
                self._flips[port] = [not self._driven[port]]

    def _power_up(self) -> None:
        levels = self.outputs()
        if not isinstance(levels, tuple) or len(levels) != len(self._drives):
            raise DEVSException(
                f"outputs of {self.name} must give a tuple of {len(self._drives)}, not {levels!r}."
            )
        self._driven = dict(zip(self._drives, map(bool, levels), strict=True))


def as_level(value: Any) -> bool:
    if value not in (0, 1):
        raise DEVSException(f"A level is 0 or 1, not {value!r}.")
    return bool(value)


class Branch(Component):
    """An analog component with two poles. Subclasses write `equivalent`."""

    def __init__(self, name: str, a: str, b: str, **state: Any) -> None:
        super().__init__(name, state | {"amperes": 0.0})
        if a == b:
            raise DEVSException(f"Both poles of {name} are on net {a}.")
        self.tolerance = 0.0
        self._nets = a, b
        self._ins = self.addInPort("from_a"), self.addInPort("from_b")
        self._outs = self.addOutPort("to_a"), self.addOutPort("to_b")
        self._balanced = self.addInPort("balanced")
        self._outside: list[Norton | None] = [None, None]
        """At each pole, the rest of the circuit. Ground has none."""
        self._offered: dict[Port, Norton] = {}
        self._offers: dict[Port, list[Norton]] = {}

    def equivalent(self) -> tuple[float, float]:
        """Phase 1: the ohms, and the volts in series with them that raise pole a above b."""
        raise NotImplementedError(f"{type(self).__name__} needs the method equivalent")

    def advance(self, seconds: float) -> None:
        """Phase 2: time has passed, with `state.amperes` flowing from a to b."""

    def balanced(self, volts: float) -> None:
        """Phase 2: the circuit is in balance, with these volts across. Choose a new section."""

    def longest_step(self, ohms: float) -> float:
        """For how long the equivalent holds, given the resistance of the whole loop."""
        return INFINITY

    def timeAdvance(self) -> float:
        ohms, volts = self.equivalent()
        (volts_a, ohms_a), (volts_b, ohms_b) = map(_thevenin, self._outside)
        self.state.amperes = (volts_a - volts_b - volts) / (ohms_a + ohms + ohms_b)
        # Each pole sees the other's surroundings through this component.
        through = (volts_b + volts, ohms + ohms_b), (volts_a - volts, ohms + ohms_a)
        self._offers = {}
        for port, (open_circuit, resistance) in zip(self._outs, through, strict=True):
            offer = Norton(open_circuit / resistance, 1 / resistance)
            last = self._offered.get(port)
            if port.targets and not (last and offer.is_near(last, self.tolerance)):
                self._offers[port] = [offer]
        return 0.0 if self._offers else self.longest_step(ohms_a + ohms + ohms_b)

    def outputFnc(self) -> dict[Port, Any]:
        return self._offers

    def intTransition(self) -> Any:
        self._offered |= {port: offer for port, (offer,) in self._offers.items()}
        if (seconds := self.now - self._devs.last) > 0:
            self.advance(seconds)
        return self.state

    def extTransition(self, inputs: dict[Port, Any]) -> Any:
        if self.elapsed > 0:
            self.advance(self.elapsed)
        for pole, port in enumerate(self._ins):
            if port in inputs:
                self._outside[pole] = Norton(*inputs[port][-1])
        if inputs.keys() == {self._balanced} and not self._offers:
            ohms, volts = self.equivalent()
            self.balanced(volts + ohms * self.state.amperes)
        return self.state


def _thevenin(outside: Norton | None) -> tuple[float, float]:
    return (0.0, 0.0) if outside is None else (outside.volts, 1 / outside.siemens)
