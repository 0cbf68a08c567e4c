"""Making a scenario's items, giving them their values, and linking them."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from nldebug.debugger.target import RawValue
from nldebug.devs.esiml.classes import MAX_DEPTH, Classes, ItemClass
from nldebug.devs.esiml.datatypes import attribute, conformed, parsed
from nldebug.devs.esiml.document import Element, hint
from nldebug.devs.esiml.items import BasicItem, CompositeItem, Properties
from nldebug.devs.esiml.scenario import Batch, ScenarioSimulator
from nldebug.devs.esiml.scripts import Engine
from nldebug.devs.esiml.source import names_in
from nldebug.devs.kernel.model import CoupledDEVS
from nldebug.devs.kernel.structure import INFINITY, Port, link
from nldebug.errors import BadInput

MAX_ITEMS = 100_000


class Builder:
    """Builds the DEVS model of one Simulation element."""

    def __init__(self, root: Element, scenario: Element, settings: Mapping[str, Any]) -> None:
        self._scenario = scenario
        self._settings = settings
        self._classes = Classes(root)
        self._settable: dict[str, None] = {}
        self._start = self._option("StartTime", "Double", 0.0)
        self._sizes: dict[ItemClass, tuple[int, int]] = {}
        self._events: list[tuple[Port, dict[str, Any]]] = []
        self._top = self._classes.resolve(scenario)
        labels = [_label(item) for item in scenario.all("Item")]
        mentioned = names_in(scenario["EndCondition"])
        self._engine = Engine(self._classes, scenario, sorted(mentioned.intersection(labels)))
        self.types: dict[str, type] = {}
        """The Python class of each item class, so that breakpoints can name them as groups."""
        for kind in sorted(self._classes.items.values(), key=lambda each: len(each.lineage)):
            self.types[kind.name] = self._type(kind)
        self._batch = self._type(self._top)
        self._batch._condition = self._engine.routines.get(None, {}).get(None)
        self._batch._named = [each for each in labels if mentioned & {each, "Items"}]

    def simulator(self) -> ScenarioSimulator:
        scenario = self._scenario
        name = self._scenario["Name"]
        end = self._option("EndTime", "Double", INFINITY)
        batches = self._option("Batches", "Integer", 1)
        if not (0 <= self._start <= end and self._start < INFINITY):
            raise scenario.fault(f"StartTime must be from 0 to EndTime, not {self._start:g}.")
        if batches < 1:
            raise scenario.fault(f"Batches must be at least 1, not {batches}.")
        size, self._depth = self._size(self._top, ())
        if size * batches > MAX_ITEMS:
            raise scenario.fault(f"That is {size * batches:,} items. The limit is {MAX_ITEMS:,}.")
        if batches == 1:
            root = self._make(self._batch, name, self._top.defaults, (), ())
        else:
            root = CoupledDEVS(name)
            for number in range(1, batches + 1):
                _add_child(
                    root, self._make(self._batch, f"batch{number}", self._top.defaults, (), ())
                )
        for name in self._settings:
            if name not in self._settable:
                raise BadInput(f"Cannot set {name}: no such property. {hint(name, self._settable)}")
        for port, event in self._events:
            _deliver(port, event)
        simulator = ScenarioSimulator(root)
        simulator.start_time = self._start
        simulator.setTerminationTime(end)
        return simulator

    def _type(self, kind: ItemClass) -> Any:
        members: dict[str, Any] = {"_kind": kind}
        members["_state"] = type(f"{kind.name} properties", (Properties,), dict(members))
        base: type = BasicItem
        if kind is self._top:
            base = Batch
        elif kind.all("Item"):
            base = CompositeItem
        if base is BasicItem:
            members |= {
                "_events": self._classes.events,
                "_routines": self._engine.routines.get(kind, {}),
            }
        if self._scenario["EndCondition"] and base is not Batch:
            members["modelTransition"] = lambda self, state: True  # Up to the batch, which checks.
        parent = self.types.get(kind.lineage[-1]["SuperClass"], base)
        return type(kind.name, (parent if issubclass(parent, base) else base,), members)

    def _size(self, kind: ItemClass, within: tuple[ItemClass, ...]) -> tuple[int, int]:
        """The number of items in one of this class, and of levels, before any is made."""
        if kind not in self._sizes:
            parts = [(0, 0)]
            for item in kind.all("Item"):
                part, _ = self._classes.of(item)
                if part in (*within, kind):
                    raise item.fault(f"{part.name} contains itself.")
                if len(within) + self._sizes.get(part, (0, 0))[1] >= MAX_DEPTH:
                    raise item.fault(f"Items can be nested only {MAX_DEPTH} levels deep.")
                parts.append(self._size(part, (*within, kind)))
            self._sizes[kind] = 1 + sum(n for n, _ in parts), 1 + max(d for _, d in parts)
        return self._sizes[kind]

    def _make(
        self,
        cls: Any,
        name: str,
        values: dict[str, Any],
        path: tuple[str, ...],
        priority: tuple[int, ...],
    ) -> Any:
        kind = cls._kind
        state = cls._state()
        settings: list[tuple[str, str]] = []
        for key, value in deepcopy(values).items():
            names = [".".join((*path, key))]
            if len(path) == 1 and key not in self._top.types:
                names.append(key)
            vars(state)[key] = self._setting(names, kind.types[key], value)
            settings += [(key, each) for each in names if each in self._settings]
        if issubclass(cls, BasicItem):
            for sink, element in kind.sinks.items():
                if sink not in cls._routines:
                    raise element.fault(f"{kind.name} has no function On{sink}(event).")
            model = cls(name, state, priority + (0,) * (self._depth - 1 - len(priority)))
            for key, setting in settings:
                if model._ignores(key, values[key], self._start):
                    raise BadInput(
                        f"Cannot set {setting}: the top-level code of {kind.name} overwrites it."
                    )
            self._wire(model, {}, kind.all("Event"), model)
            return model
        model = cls(name, state)
        members: dict[str, Any] = {}
        for item in kind.all("Item"):
            part, given = self._classes.of(item)
            given = given | part.given_by(item, vars(state))
            rank = (*priority, attribute(item, "Priority", "Integer", 0))
            child = self._make(
                self.types[part.name], _label(item), given, (*path, _label(item)), rank
            )
            for key in {child.name, item["ItemID"] or child.name}:
                if members.setdefault(key, child) is not child or key == "This":
                    raise item.fault(
                        f"The name {key} is taken. Give the item an ItemID of its own."
                    )
            _add_child(model, child)
        self._wire(model, members, kind.all("Link") + kind.all("Event"), None)
        for item in kind.all("Item"):
            self._wire(
                model, members, [*item.all("Link"), *item.all("Event")], members[_label(item)]
            )
        return model

    def _wire(self, home: Any, members: dict[str, Any], elements: list[Element], item: Any) -> None:
        """Carry out Links and Events. A bare interface is that of the item that they stand in."""

        def member(element: Element, name: str) -> Any:
            if name not in members:
                raise element.unknown("item", name, members)
            return members[name]

        def end(element: Element, side: str) -> tuple[Port, str]:
            owner, _, name = element[side].rpartition(".")
            if not name or not (owner or item):
                raise element.fault(f'{element.tag} needs {side}="item.Interface".')
            model = item
            if owner == "This":
                model = home
            elif owner:
                model = member(element, owner)
            is_outer = model is home and element.tag == "Link"
            is_sink = (side == "To") != is_outer
            if is_sink:
                what = "EventSink"
                ports = model._sinks
                declared = model._kind.sinks
            else:
                what = "EventDispatcher"
                ports = model._dispatchers
                declared = model._kind.dispatchers
            if name not in ports:
                raise element.unknown(f"{model._kind.name} {what}", name, ports)
            return ports[name], declared[name]["EventClass"]

        for element in elements:
            if element["Owns"]:
                if item is None or element["From"] or element["To"]:
                    raise element.fault("A Link with Owns stands in its owner, without From or To.")
                member(element, element["Owns"]).owner = item.name
                continue
            target, taken = end(element, "To")
            if element.tag == "Link":
                source, given = end(element, "From")
            else:
                event = self._event(element, vars(home.state))
                given = event["EventClass"]
            if given != taken:
                raise element.fault(f"{element['To']} takes events of class {taken}, not {given}.")
            if element.tag == "Event":
                self._events.append((target, event))
            elif source.node is target.node is home._devs:
                raise element.fault("A Link must start or end at an item.")
            else:
                link(source, target, None)

    def _event(self, element: Element, outer: dict[str, Any]) -> dict[str, Any]:
        kind = self._classes.event_class(element)
        event = {"EventClass": kind.name, **kind.defaults}
        event["Time"] = attribute(element, "Time", "Double", self._start)
        event |= kind.given_by(element, outer)
        if not event["Time"] >= self._start:
            raise element.fault(f"The event is before the StartTime, {self._start:g}.")
        return event

    def _option(self, name: str, datatype: str, default: Any) -> Any:
        return self._setting([name], datatype, attribute(self._scenario, name, datatype, default))

    def _setting(self, names: list[str], datatype: str, otherwise: Any) -> Any:
        self._settable |= dict.fromkeys(names)
        for name in names:
            if name in self._settings:
                value = self._settings[name]
                try:
                    if isinstance(value, RawValue):
                        return parsed(value, datatype, name)
                    return conformed(value, datatype, name)
                except ValueError as error:
                    raise BadInput(f"Cannot set it: {error}") from None
        return otherwise


def _label(item: Element) -> str:
    return item["Name"] or item["ItemID"] or item["ItemClass"] or item["ItemPrototype"]


def _add_child(parent: CoupledDEVS, child: Any) -> None:
    parent.addSubModel(child)
    if child.name.isidentifier() and not hasattr(parent, child.name):
        setattr(parent, child.name, child)


def _deliver(port: Port, event: dict[str, Any]) -> None:
    """Schedule an event at each basic item that the sink leads to."""
    if port.node.children is None:
        port.node.model._schedule("schedule", port.name, deepcopy(event))
    for target in port.targets:
        _deliver(target, event)
