"""Items as DEVS models. Each item class of a file becomes a subclass of one of these."""

import json
import random
from bisect import insort
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, ClassVar

from nldebug.devs.esiml.classes import ItemClass, Record
from nldebug.devs.esiml.datatypes import attribute
from nldebug.devs.esiml.scripts import Routine
from nldebug.devs.kernel.model import AtomicDEVS, CoupledDEVS
from nldebug.devs.kernel.structure import INFINITY, DEVSException, Node, Port, link
from nldebug.errors import BadInput, ModelError

type Event = dict[str, Any]
_time = itemgetter(0)


class Properties:
    """An item's state. Scripts are checked in the engine, and god events here."""

    _kind: ClassVar[ItemClass]

    def __setattr__(self, name: str, value: Any) -> None:
        if self._kind.all("Item"):
            raise BadInput(
                f"{name} is mapped down only at the start. Use --set, or set the item that has it."
            )
        try:
            vars(self)[name] = self._kind.checked(name, value)
        except ValueError as error:
            raise BadInput(str(error)) from None

    def __repr__(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in vars(self).items())


class BasicItem(AtomicDEVS):
    """A step sends what the last handler sent, or else takes one event off the agenda."""

    _kind: ClassVar[ItemClass]
    _events: ClassVar[dict[str, Record]]
    _routines: ClassVar[dict[str | None, Routine]]

    def __init__(self, name: str, state: Properties, priority: tuple[int, ...]) -> None:
        super().__init__(name)
        self.state = state
        self.priority = priority
        self.variables: dict[str, Any] = {}
        """The script's top-level variables."""
        self.agenda: list[tuple[float, str, str, Event]] = []
        """Scheduled and posted events: the time, the verb, the interface, and the event."""
        self._sent: dict[Port, list[Event]] = {}
        self._stopped = False
        self._sinks = {each: self.addInPort(each) for each in self._kind.sinks}
        self._dispatchers = {each: self.addOutPort(each) for each in self._kind.dispatchers}

    def timeAdvance(self) -> float:
        if self._stopped:
            return INFINITY
        if self._sent:
            return 0.0
        if not self.agenda:
            return INFINITY
        wait = self.agenda[0][0] - self._now()
        return wait if wait > 0.0 else 0.0

    def outputFnc(self) -> dict[Port, Any]:
        if self._sent:
            return self._sent
        _, verb, interface, event = self.agenda[0]
        return {self._dispatchers[interface]: [event]} if verb == "post" else {}

    def intTransition(self) -> Any:
        if self._sent:
            self._sent = {}
        else:
            _, verb, sink, event = self.agenda.pop(0)
            if verb == "schedule":
                self._run(sink, event, self._now())
        return self.state

    def extTransition(self, inputs: dict[Port, Any]) -> Any:
        kernel: Any = self._devs.kernel
        for port, events in inputs.items():
            for event in events:
                if kernel.injected:
                    event = self._completed(port.name, event)
                self._run(port.name, event, kernel.scheduler.now)
        return self.state

    def _now(self) -> float:
        now: float = self._devs.kernel.scheduler.now  # type: ignore[union-attr]
        return now

    def _run(self, sink: str | None, event: Event, now: float) -> None:
        """Call a sink's handler, or with None the top-level code, and do what it asked for."""
        properties = self.state.__dict__
        kept = json.dumps(self.variables) if self.variables else "{}"
        arguments = [now, kept, *properties.values(), *event.values()]
        changes, variables, actions = self._routines[sink].run(self, arguments)
        properties |= changes
        if variables != 0:
            self.variables = variables
        for verb, interface, sent in actions:
            if verb == "broadcast":
                interface = self._broadcast_dispatcher(interface, sent["EventClass"])
                verb = "post" if sent["Time"] > now else "send"
            if verb == "send":
                self._sent.setdefault(self._dispatchers[interface], []).append(sent)
            elif verb == "log":
                print(sent)
            else:
                self._schedule(verb, interface, sent)

    def _ignores(self, name: str, other: Any, now: float) -> bool:
        """Whether the top-level code gives the same item if this property has the other value."""
        if None not in self._routines or vars(self.state)[name] == other:
            return False
        outcomes = []
        random_state = random.getstate()
        for properties in (vars(self.state), vars(self.state) | {name: other}):
            try:
                changes, *rest = self._routines[None].run(self, [now, "{}", *properties.values()])
            except ModelError:
                return False
            finally:
                random.setstate(random_state)
            outcomes.append((properties | changes, rest))
        return outcomes[0] == outcomes[1]

    def _schedule(self, verb: str, interface: str, event: Event) -> None:
        insort(self.agenda, (event["Time"], verb, interface, event), key=_time)

    def _completed(self, sink: str, given: Any) -> Event:
        """An injected value is a dictionary of properties, or the value of the only one."""
        kind = self._events[self._kind.sinks[sink]["EventClass"]]
        own = [name for name in kind.types if name != "Time"]
        if not isinstance(given, dict):
            if len(own) > 1:
                raise DEVSException(f"An event of {kind.name} is a dictionary of {', '.join(own)}.")
            given = dict.fromkeys(own, given)
        event = {"EventClass": kind.name, **kind.defaults, "Time": self._now()}
        try:
            for name, value in given.items():
                if (name, value) != ("EventClass", kind.name):
                    event[name] = kind.checked(name, value)
        except ValueError as error:
            raise DEVSException(f"The event for {sink} does not fit: {error}") from None
        return event

    def _broadcast_dispatcher(self, direction: str, event_class: str) -> str:
        """The dispatcher for a kind of broadcast, which is wired up when it is first used."""
        name = f"{event_class} {direction}"
        if name not in self._dispatchers:
            port = self._dispatchers[name] = self.addOutPort(name)
            for node in self._broadcast_receivers(direction):
                if node.children is None and node is not self._devs:
                    for sink, each in node.model._kind.sinks.items():
                        is_wired = attribute(each, "LinkFixed", "Boolean", False)
                        if each["EventClass"] == event_class and not is_wired:
                            link(port, node.model._sinks[sink], None)
        return name

    def _broadcast_receivers(self, direction: str) -> Iterator[Node]:
        *outer, home, _ = self._devs.lineage()
        if direction == "down":
            yield from home.walk()
        else:
            for level in (home, *outer[::-1]):
                yield from (level.children or {}).values()


class CompositeItem(CoupledDEVS):
    """An item made of other items, as a coupled model."""

    _kind: ClassVar[ItemClass]

    def __init__(self, name: str, state: Properties) -> None:
        super().__init__(name)
        self.state = state
        self._sinks = {each: self.addInPort(each) for each in self._kind.sinks}
        self._dispatchers = {each: self.addOutPort(each) for each in self._kind.dispatchers}

    def _devs_shown(self) -> dict[str, Any]:
        return {f"state.{name}": value for name, value in vars(self.state).items()}
