"""Analog nodes, which add up their poles' equivalents, and the monitor that sees them balance."""

from math import fsum, isfinite
from types import SimpleNamespace
from typing import Any

from nldebug.devs.circuits.components import LEAK, Component, Norton, as_level
from nldebug.devs.kernel.model import AtomicDEVS
from nldebug.devs.kernel.structure import INFINITY, DEVSException, Port


class Node(Component):
    """An analog net, which finds its voltage from the Norton equivalents at its poles."""

    template = "{volts:.6g} V after {iterations} iterations"

    def __init__(self, name: str, rules: SimpleNamespace) -> None:
        super().__init__(name, {"volts": 0.0, "level": False, "iterations": 0})
        self._rules = rules
        self._instant = 0.0
        self._offers: dict[Port, Norton] = {}
        self._replies: dict[Port, Port] = {}
        """For each analog pole, where it is told about the rest of the node."""
        self._told: dict[Port, Norton] = {}
        self._outbox: dict[Port, list[Any]] = {}
        self._balanced = self.addInPort("balanced")
        self._busy = self.addOutPort("busy")
        self._level = self.addOutPort("level")

    def add_pole(self, name: str) -> tuple[Port, Port]:
        port = self.addInPort(f"from_{name}")
        self._replies[port] = self.addOutPort(f"to_{name}")
        self._told[port] = LEAK
        return port, self._replies[port]

    def add_driver(self, name: str, level: bool) -> Port:
        port = self.addInPort(f"from_{name}")
        self._offers[port] = self._driven(level)
        self._iterate()
        return port

    def timeAdvance(self) -> float:
        return 0.0 if self._outbox else INFINITY

    def outputFnc(self) -> dict[Port, Any]:
        return self._outbox

    def intTransition(self) -> Any:
        self._outbox = {}
        return self.state

    def extTransition(self, inputs: dict[Port, Any]) -> Any:
        state = self.state
        rules = self._rules
        if offers := {port: bag[-1] for port, bag in inputs.items() if port is not self._balanced}:
            if self.now > self._instant:
                state.iterations = 0
            state.iterations += 1
            self._instant = self.now
            for port, offer in offers.items():
                if port in self._replies:
                    self._offers[port] = Norton(*offer)
                else:
                    self._offers[port] = self._driven(offer)
            if state.iterations > rules.max_iterations or not isfinite(self._total().volts):
                raise DEVSException(
                    f"Node {self.name} found no balance in {state.iterations - 1:,} iterations, "
                    f"and is at {self._total().volts:.6g} V. Put a capacitor across a nonlinear "
                    "part, give a loop a path to ground, or raise max_iterations."
                )
            self._iterate()
        elif self._busy not in (self._devs.output or ()):
            # Only now may logic see the voltage: a trial value would be a glitch.
            state.volts = self._total().volts
            low, high = rules.thresholds
            level = state.volts > low if state.level else state.volts >= high
            if level != state.level:
                state.level = level
                self._outbox = {self._level: [level]}
        return state

    def _iterate(self) -> None:
        self._outbox = {self._busy: [True]}
        for port, reply in self._replies.items():
            if (rest := self._total(without=port)) != self._told[port]:
                self._outbox[reply] = [tuple(rest)]
            if self._devs.kernel is not None:
                self._told[port] = rest

    def _total(self, without: Port | None = None) -> Norton:
        """Exact sums, which the order of the components cannot change."""
        offers = [LEAK, *(offer for port, offer in self._offers.items() if port is not without)]
        return Norton(*map(fsum, zip(*offers, strict=True)))

    def _driven(self, level: Any) -> Norton:
        siemens = 1 / self._rules.output_ohms
        return Norton(as_level(level) * self._rules.supply * siemens, siemens)


class Monitor(AtomicDEVS):
    """Announces when all analog nodes are in balance.

    An iteration takes two steps, so they are after two in which no node was busy.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.busy = self.addInPort("busy")
        self.balanced = self.addOutPort("balanced")
        self.state = 0
        """The steps until it announces the balance."""

    def timeAdvance(self) -> float:
        return 0.0 if self.state else INFINITY

    def outputFnc(self) -> dict[Port, Any]:
        return {self.balanced: [True]} if self.state == 1 else {}

    def intTransition(self) -> Any:
        return self.state - 1

    def extTransition(self, inputs: dict[Port, Any]) -> Any:
        return 3
