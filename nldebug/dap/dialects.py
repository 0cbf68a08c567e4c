"""How each language reaches and sets the parts of a value. Nothing else here knows a language."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol

from nldebug.dap.slots import Branch, Entities, Members, Named, Slot
from nldebug.debugger.session import Session
from nldebug.errors import NldebugError
from nldebug.netlogo.language.values import Agent, AgentSet, Opaque
lazy from nldebug.devs.debugging.values import attributes
lazy from nldebug.devs.kernel.model import BaseDEVS


class Dialect(Protocol):
    whole: str
    """The title of the model's own variables."""

    def variable(self, entity: str | None, name: str, value: Any, frame: int | None = None) -> Slot:
        """Of an entity, of the model as a whole, or of a frame."""

    def item(self, parent: Slot, key: Any, value: Any) -> Slot:
        """Of a sequence or a mapping."""

    def opened(self, slot: Slot) -> Slot:
        """The slot with its value as Named, a sequence or a mapping, if it has any parts."""

    def reachable(self, slot: Slot) -> bool:
        """Whether `item` can name the parts of this slot."""

    def members(self, group: str) -> Any: ...


class NetLogo:
    whole = "Globals"

    def __init__(self, session: Session) -> None:
        self._session = session

    def variable(self, entity: str | None, name: str, value: Any, frame: int | None = None) -> Slot:
        if entity is None:
            return Slot(name, value, name, lambda code: f"{name} to {code}", frame)
        value = Opaque(value) if name == "breed" else value  # It is inspected as its name.
        place = f"[{name}] of {entity}"
        return Slot(name, value, place, lambda code: f"{place} to {code}")

    def item(self, parent: Slot, key: Any, value: Any) -> Slot:
        whole, assign = parent.expression, parent.assignment
        if isinstance(parent.value, Mapping):
            name = self._session.format(key)
            return Slot(name, value, whole and f"table:get ({whole}) {name}", frame=parent.frame)
        if whole is None:
            return Slot(str(key), value, str(value) if isinstance(value, Agent) else None)
        replaced = assign and (lambda code: assign(f"replace-item {key} ({whole}) ({code})"))
        return Slot(str(key), value, f"item {key} ({whole})", replaced, parent.frame)

    def opened(self, slot: Slot) -> Slot:
        if isinstance(slot.value, Agent):
            return Slot(slot.name, Named(str(slot.value)))
        return Slot(slot.name, slot.value.agents) if isinstance(slot.value, AgentSet) else slot

    def reachable(self, slot: Slot) -> bool:
        if isinstance(slot.value, list):  # Arrays and matrices come as lists too.
            with suppress(NldebugError):
                test = f"is-list? ({slot.expression})"
                return self._session.evaluate(test, frame=slot.frame) is True
        return isinstance(slot.value, Mapping)

    def members(self, group: str) -> Any:
        def read(span: range) -> Any:
            # A god event may have killed some since they were counted.
            start, stop = (f"min list {end} count {group}" for end in (span.start, span.stop))
            return self._session.evaluate(f"sublist sort {group} ({start}) ({stop})", frame=None)

        return Members(self._session.evaluate(f"count {group}", frame=None), read)


class _Attributes(dict[str, Any]):
    pass


class Python:
    whole = "Model"

    def __init__(self, session: Session) -> None:
        self._session = session

    def variable(self, entity: str | None, name: str, value: Any, frame: int | None = None) -> Slot:
        owner = "model" if entity is None else f"find({entity!r})"
        if name in ("elapsed", "time_next"):  # The kernel's, as of now.
            return Slot(name, value)
        return self._place(name, value, f"{owner}.{name}")

    def item(self, parent: Slot, key: Any, value: Any) -> Slot:
        is_attribute = isinstance(parent.value, _Attributes)
        name = key if is_attribute else self._session.format(key)
        if parent.expression is None or not isinstance(key, int | float | str):
            return Slot(name, value)
        return self._place(
            name, value, parent.expression + (f".{key}" if is_attribute else f"[{name}]")
        )

    def opened(self, slot: Slot) -> Slot:
        value = slot.value
        if isinstance(value, Named | Branch):
            return slot
        if isinstance(value, BaseDEVS):
            return Slot(slot.name, Named(self._session.plain(value)))
        if isinstance(value, set | frozenset):
            return Slot(slot.name, sorted(value, key=self._session.format))
        if hasattr(value, "tolist") and not isinstance(value, type):
            return Slot(slot.name, value.tolist())
        if not (isinstance(value, Mapping) or callable(value)) and (parts := attributes(value)):
            return Slot(slot.name, _Attributes(parts), slot.expression)
        return slot

    def reachable(self, slot: Slot) -> bool:
        return True

    def members(self, group: str) -> Any:
        return Entities(map(Named, self._session.read(lambda it: it.members(group)).result()))

    def _place(self, name: str, value: Any, place: str) -> Slot:
        return Slot(name, value, place, lambda code: f"{place} = {code}")


def dialect_of(session: Session) -> Dialect:
    return Python(session) if session.about.engine == "devs" else NetLogo(session)
