"""Wiring components together by the names of their nets."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from nldebug.devs.circuits.components import LEAK, Branch, Component, Digital
from nldebug.devs.circuits.nodes import Monitor, Node
from nldebug.devs.kernel.model import CoupledDEVS
from nldebug.devs.kernel.structure import DEVSException, Port, link

GROUND = ("0", "gnd")


class Circuit(CoupledDEVS):
    """A coupled model whose components are connected wherever they name the same net."""

    def __init__(
        self,
        name: str,
        components: Iterable[Component],
        *,
        inputs: Iterable[str] = (),
        tolerance: float = 0.01,
        max_iterations: int = 1000,
        supply: float = 5.0,
        output_ohms: float = 10.0,
        thresholds: tuple[float, float] | None = None,
    ) -> None:
        """`inputs` are nets driven from outside. The rest is explained in docs/circuits.md."""
        super().__init__(name)
        low, high = thresholds or (supply / 3, 2 * supply / 3)
        if not (min(tolerance, max_iterations, output_ohms) > 0 and low < high):
            raise DEVSException(
                "tolerance, max_iterations and output_ohms must be above 0, "
                "and the first threshold below the second."
            )
        self.max_steps_per_instant = 10_000 + 5 * max_iterations
        parts = list(components)
        self._drivers: dict[str, Port] = {net: self.addInPort(net) for net in inputs}
        self._readers: dict[str, list[tuple[Digital, int]]] = {net: [] for net in self._drivers}
        self._nodes: dict[str, Node] = {}
        self._rules = SimpleNamespace(
            max_iterations=max_iterations,
            supply=supply,
            output_ohms=output_ohms,
            thresholds=(low, high),
        )
        for part in parts:
            if not isinstance(part, Digital | Branch):
                raise DEVSException(f"{part!r} is not a component of a circuit.")
            if part.name in self._devs_children:
                raise DEVSException(f"Two components are named {part.name}.")
            self.addSubModel(part)
        if branches := [part for part in parts if isinstance(part, Branch)]:
            self._wire_analog(branches, tolerance)
        self._wire_digital([part for part in parts if isinstance(part, Digital)])

    def voltage(self, net: str) -> float:
        """As it was at the last balance."""
        if net in self._nodes:
            return float(self._nodes[net].state.volts)
        return float(self.level(net) * self._rules.supply)

    def level(self, net: str) -> bool:
        if net in self._nodes:
            return bool(self._nodes[net].state.level)
        if net not in self._drivers and net not in GROUND:
            raise DEVSException(f"There is no net named {net}.")
        if net in self._drivers and (driver := self._drivers[net].node.model) is not self:
            return bool(driver._driven[self._drivers[net]])
        return any(part._levels[pin] for part, pin in self._readers.get(net, ()))

    def select(self, imm_children: list[Any]) -> Any:
        raise DEVSException("A circuit's components act together. Run it without --classic.")

    def _wire_analog(self, branches: list[Branch], tolerance: float) -> None:
        monitor = self.addSubModel(Monitor("monitor"))
        for part in branches:
            part.tolerance = tolerance
            if type(part).balanced is not Branch.balanced:
                self.connectPorts(monitor.balanced, part._balanced)
            for pole, net in enumerate(part._nets):
                if net in GROUND:
                    continue
                if net not in self._nodes:
                    node = self._nodes[net] = self.addSubModel(Node(net, self._rules))
                    self.connectPorts(node._busy, monitor.busy)
                    self.connectPorts(monitor.balanced, node._balanced)
                inward, outward = self._nodes[net].add_pole(part.name)
                self.connectPorts(part._outs[pole], inward)
                self.connectPorts(outward, part._ins[pole])
                part._outside[pole] = LEAK
        for net, port in self._drivers.items():
            if net in self._nodes:
                self.connectPorts(port, self._nodes[net].add_driver(net, False))

    def _wire_digital(self, parts: list[Digital]) -> None:
        for part in parts:
            part._power_up()
            for port, net in part._drives.items():
                if net in self._nodes:
                    driver = self._nodes[net].add_driver(part.name, part._driven[port])
                    self.connectPorts(port, driver)
                elif net in GROUND or net in self._drivers:
                    raise DEVSException(f"{part.name} drives net {net}, which is driven already.")
                elif net is not None:
                    self._drivers[net] = port
        for part in parts:
            for pin, (port, net) in enumerate(part._reads.items()):
                if net in self._nodes:
                    self.connectPorts(self._nodes[net]._level, port)
                elif net in self._drivers:
                    link(self._drivers[net], port, None)  # A component may read its own output.
                    part._levels[pin] = self.level(net)
                    self._readers.setdefault(net, []).append((part, pin))
                elif net not in GROUND:
                    raise DEVSException(
                        f"Nothing drives net {net}, which {part.name} reads. "
                        "If it comes from outside, list it in the circuit's inputs."
                    )
        for part in parts:
            part.update(*part._levels)
