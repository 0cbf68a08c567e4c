"""Running a scenario: the order of simultaneous events, the clock, and the end condition."""

import json
from operator import attrgetter
from typing import Any, ClassVar

from nldebug.devs.esiml.items import BasicItem, CompositeItem
from nldebug.devs.esiml.scripts import Routine
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.simulator import Simulator
from nldebug.devs.kernel.structure import Node, Simulation
from nldebug.errors import BadInput

_priority = attrgetter("model.priority")


class Batch(CompositeItem):
    """One run of the scenario."""

    _condition: ClassVar[Routine | None]
    _named: ClassVar[list[str]]
    """The items that the condition may look at."""
    ended: float | None = None
    """When the condition was met."""

    def modelTransition(self, state: dict[Any, Any]) -> bool:
        kernel = self._devs.kernel
        assert kernel is not None
        # Sending is synchronous, so the condition waits until all that was sent has arrived.
        if not any(node.children is None and node.model._sent for node in self._devs.walk()):
            self._end_if_met(kernel)
        return False

    def _end_if_met(self, kernel: Simulation) -> None:
        if self._condition is None or self.ended is not None:
            return
        items = {name: _properties(self._devs_children[name]) for name in self._named}
        if self._condition.run(self, [kernel.scheduler.now, json.dumps([vars(self.state), items])]):
            self.ended = kernel.scheduler.now
            for node in self._devs.walk():
                if node.children is None:
                    node.model._stopped = True
                    kernel.restart(node)


def _properties(node: Node) -> dict[str, Any]:
    inside = {name: _properties(child) for name, child in (node.children or {}).items()}
    return {**inside, **vars(node.model.state)}


class ScenarioKernel(Kernel):
    """The DEVS kernel with ESimL's order of simultaneous events."""

    shareable = Kernel.shareable | {dict}
    """Events reach a script as its arguments, so it cannot change them."""
    injected = False
    """Whether this step brings an event from outside, which no script has checked."""

    def start(self) -> None:
        models = [node.model for node in self.root.walk()]
        for model in models:
            if isinstance(model, BasicItem) and model._routines:
                model._run(None, {}, self.scheduler.now)
        super().start()
        for model in models:
            if isinstance(model, Batch):
                model._end_if_met(self)

    def select(self) -> None:
        """What was sent, else injections, else the events of the highest priority."""
        due = self.imminents
        chosen = [node for node in due if node not in self.injections and node.model._sent]
        if len(chosen) > 1:
            chosen.sort(key=_priority, reverse=True)
        self.injected = not chosen and not self.injections.keys().isdisjoint(due)
        if self.injected:
            chosen = [node for node in due if node in self.injections]
        if not chosen:
            highest = max(map(_priority, due))
            chosen = [node for node in due if node.model.priority == highest]
        self.selected = chosen
        if len(chosen) < len(due):
            going = set(chosen)
            self.scheduler.due |= {node: None for node in due if node not in going}


class ScenarioSimulator(Simulator):
    """A simulator that uses `ScenarioKernel`, and may start later than time 0."""

    start_time = 0.0

    def kernel(self) -> Kernel:
        if self.classic:
            raise BadInput("--classic is for DEVS models in Python. ESimL has Priority instead.")
        if self._kernel is None:
            self._kernel = ScenarioKernel(self.model)
            self._kernel.scheduler.now = self._kernel.instant = self.start_time
        return super().kernel()
