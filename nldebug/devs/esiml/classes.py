"""A file's event classes, and its item classes with all that they inherit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nldebug.devs.esiml.datatypes import DEFAULTS, attribute, conformed, type_of
from nldebug.devs.esiml.document import Element, hint

MAX_DEPTH = 50


@dataclass(eq=False)
class Record:
    """A class with typed properties."""

    name: str
    types: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)

    def declare(self, owner: Element, reserved: Iterable[str] = ()) -> None:
        for name, each in owner.named("Property").items():
            if not name.isidentifier() or name.startswith("_") or name in reserved:
                raise each.fault(f"{name!r} cannot be the name of a property here.")
            kind = type_of(each)
            if self.types.setdefault(name, kind) != kind:
                raise each.fault(f"{name} is inherited as {self.types[name]}, not {kind}.")
            default = self.defaults.get(name, DEFAULTS[kind])
            self.defaults[name] = attribute(each, "Value", kind, default)

    def checked(self, name: str, value: Any) -> Any:
        if name not in self.types:
            raise ValueError(f"{self.name} has no property {name}. {hint(name, self.types)}")
        return conformed(value, self.types[name], name)

    def given_by(self, owner: Element, outer: dict[str, Any]) -> dict[str, Any]:
        """The owner's PropertyValues. `outer` has the properties that can be mapped down."""
        values = {}
        for name, each in owner.named("PropertyValue").items():
            if name not in self.types:
                raise each.unknown(f"{self.name} property", name, self.types)
            if ("Value" in each.attributes) == ("From" in each.attributes):
                raise each.fault("PropertyValue needs either Value or From.")
            if "Value" in each.attributes:
                values[name] = attribute(each, "Value", self.types[name], None)
            elif each["From"] not in outer:
                raise each.unknown("enclosing property", each["From"], outer)
            else:
                try:
                    values[name] = self.checked(name, outer[each["From"]])
                except ValueError as error:
                    raise each.fault(str(error)) from None
        return values


@dataclass(eq=False)
class ItemClass(Record):
    """An item class, with the properties and interfaces that it declares or inherits."""

    lineage: list[Element] = field(default_factory=list)
    """Its own element comes last."""
    sinks: dict[str, Element] = field(default_factory=dict)
    dispatchers: dict[str, Element] = field(default_factory=dict)

    def all(self, tag: str) -> list[Element]:
        return [child for element in self.lineage for child in element.all(tag)]


class Classes:
    """The event classes, item classes and item prototypes of one file, by name."""

    def __init__(self, root: Element) -> None:
        self.events: dict[str, Record] = {}
        for name, element in root.named("EventClass").items():
            self.events[name] = Record(name, {"Time": "Double"}, {"Time": 0.0})
            self.events[name].declare(element, reserved=["EventClass"])
        self._elements = root.named("ItemClass")
        self.items = {name: self.resolve(each) for name, each in self._elements.items()}
        self.prototypes: dict[str, tuple[ItemClass, dict[str, Any]]] = {}
        for name, element in root.named("ItemPrototype").items():
            kind = self._item_class(element)
            self.prototypes[name] = kind, kind.defaults | kind.given_by(element, {})

    def event_class(self, user: Element) -> Record:
        if user["EventClass"] not in self.events:
            raise user.unknown("EventClass", user["EventClass"], self.events)
        return self.events[user["EventClass"]]

    def of(self, item: Element) -> tuple[ItemClass, dict[str, Any]]:
        """An item's class, and the values that it starts from."""
        if bool(item["ItemClass"]) == bool(item["ItemPrototype"]):
            raise item.fault("Item needs either ItemClass or ItemPrototype.")
        if item["ItemClass"]:
            kind = self._item_class(item)
            return kind, kind.defaults
        if item["ItemPrototype"] not in self.prototypes:
            raise item.unknown("ItemPrototype", item["ItemPrototype"], self.prototypes)
        return self.prototypes[item["ItemPrototype"]]

    def resolve(self, element: Element) -> ItemClass:
        kind = ItemClass(element["Name"], lineage=[element])
        while parent := (top := kind.lineage[0])["SuperClass"]:
            if parent not in self._elements:
                raise top.unknown("ItemClass", parent, self._elements)
            if self._elements[parent] in kind.lineage:
                raise top.fault(f"{parent} inherits from itself.")
            if len(kind.lineage) > MAX_DEPTH:
                raise element.fault(f"Inheritance is limited to {MAX_DEPTH} levels.")
            kind.lineage.insert(0, self._elements[parent])
        for each in kind.lineage:
            kind.declare(each)
            kind.sinks |= each.named("EventSink")
            kind.dispatchers |= each.named("EventDispatcher")
        for interface in (*kind.sinks.values(), *kind.dispatchers.values()):
            self.event_class(interface)
            attribute(interface, "LinkFixed", "Boolean", False)
        if (scripts := kind.all("Script")) and (kind.all("Item") or kind.all("Link")):
            raise scripts[-1].fault(
                f"{kind.name} has a script, and items or links too. A composite behaves only "
                "through its items, so move the script into one."
            )
        return kind

    def _item_class(self, user: Element) -> ItemClass:
        if user["ItemClass"] not in self.items:
            raise user.unknown("ItemClass", user["ItemClass"], self.items)
        return self.items[user["ItemClass"]]
