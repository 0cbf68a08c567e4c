"""The model at one stop, as a tree of variables whose branches the editor knows by number."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from nldebug.dap.dialects import dialect_of
from nldebug.dap.editor import Editor
from nldebug.dap.messages import Json
from nldebug.dap.slots import Branch, Entities, Members, Named, Slot
from nldebug.debugger import describe
from nldebug.debugger.session import Session
from nldebug.debugger.statements import StackFrame
from nldebug.debugger.target import Entity, Table
from nldebug.errors import BadInput, NldebugError
from nldebug.prompt.layout import shortened

PAGE = 100
WIDEST_VALUE = 200
_OBSERVER = "observer"


class VariableTree:
    def __init__(
        self, session: Session, editor: Editor, previous: VariableTree | None = None
    ) -> None:
        self.session, self._editor = session, editor
        self.dialect = dialect_of(session)
        self.chosen_frame = 0
        """The one that the editor last named for the console."""
        self._numbers: Iterator[int] = previous._numbers if previous else count(1)
        self._branches: dict[int, Slot] = {}
        self._stale: set[int] = set()
        self._entities: dict[str | None, Entity] = {}

    @cached_property
    def frames(self) -> Sequence[StackFrame]:
        return self.session.frames()

    def path(self, file: str | None) -> Path | None:
        return None if file is None else Path(self.session.launch.model).parent / file

    def forget_values(self) -> None:
        """After a god event. The editor's numbers stay good."""
        vars(self).pop("frames", None)
        self._entities, self._stale = {}, set(self._branches)

    def scopes(self, frame: int | None) -> list[Json]:
        stop, scopes = self.session.last_stop, []
        agent = stop.failure.agent if stop.failure else None
        if frame is not None:
            agent = self.frames[frame].place.agent
            locals_ = self._scope("Locals", Branch(lambda: self._locals(frame)))
            scopes.append(locals_ | {"presentationHint": "locals"})
        elif stop.small_step:
            found = [Slot(*each) for each in stop.small_step.found.items()]
            scopes.append(self._scope(f"Phase {stop.small_step.name}", Branch(lambda: found)))
        with suppress(NldebugError):  # The agent may have died.
            if agent and (entity := self._entity(agent)).name != _OBSERVER:
                names = [entity.name, *entity.connections.get("patch", ())]
                scopes += [self._scope(name, Named(name)) for name in names]
        scopes.append(self._scope(self.dialect.whole, Named(None)))
        return [*scopes, self._scope("World", Branch(self._world)) | {"expensive": True}]

    def described(self, slot: Slot) -> Json:
        """The value's text, and the way to its parts."""
        body: Json = {"value": self._text(slot.value), "variablesReference": 0}
        parts = self.dialect.opened(slot).value
        size = len(parts) if _is_collection(parts) else None
        if size or isinstance(parts, Named | Branch):
            body["variablesReference"] = self._number(slot)
        if size and _is_indexed(parts):
            body["indexedVariables"] = size
        return body

    def is_indexed(self, number: int) -> bool:
        return _is_indexed(self.dialect.opened(self._branch(number)).value)

    def children(self, number: int, start: int = 0, most: int | None = None) -> Sequence[Slot]:
        slot = self.dialect.opened(self._branch(number))
        if isinstance(slot.value, Named):
            return self._variables(slot.value.name)[start:][:most]
        if isinstance(slot.value, Branch):
            return slot.value.slots()[start:][:most]
        if not _is_collection(slot.value):
            return ()
        span = range(len(slot.value))[start:][:most]
        is_paged = most is not None or self._editor.abilities.supports_variable_paging
        return self._items(number, span) if is_paged else self._pages(number, span)

    def child(self, number: int, name: str) -> Slot:
        for slot in self.children(number, 0, sys.maxsize):
            if slot.name == name:
                return slot
        raise BadInput(f"There is no variable {name} here.")

    def read(self, slot: Slot) -> Slot:
        """With its value as it is now."""
        if slot.expression is None:
            return slot
        return replace(slot, value=self.session.evaluate(slot.expression, frame=slot.frame))

    def _scope(self, name: str, value: Named | Branch) -> Json:
        number = self._number(Slot(name, value))
        return {"name": name, "variablesReference": number, "expensive": False}

    def _number(self, slot: Slot) -> int:
        number = next(self._numbers)
        self._branches[number] = slot
        return number

    def _branch(self, number: int) -> Slot:
        if number not in self._branches:
            raise BadInput("That value is from an earlier stop.")
        if number in self._stale:
            self._branches[number] = self.read(self._branches[number])
            self._stale.remove(number)
        return self._branches[number]

    def _text(self, value: Any) -> str:
        if isinstance(value, Named):
            return str(value.name)
        if isinstance(value, Branch):
            return ""
        if isinstance(value, Members):
            return f"{len(value):,} in all"
        if isinstance(value, Entities):
            return describe.names([str(each.name) for each in value])
        if type(value) is list:
            value = value[:WIDEST_VALUE]  # More could not be seen.
        return shortened(self.session.format(value), WIDEST_VALUE)

    def _entity(self, name: str | None) -> Entity:
        if name not in self._entities:
            found = self.session.inspect(name, frame=None)
            if isinstance(found, Table):
                raise BadInput(f"{name} is a group.")
            self._entities[name] = found
        return self._entities[name]

    def _locals(self, number: int) -> list[Slot]:
        frame = self.frames[number]
        slots = [self.dialect.variable(None, *each, number) for each in frame.locals.items()]
        if frame.asked_by:
            slots.append(Slot("(asked by)", Named(frame.asked_by)))
        return slots

    def _variables(self, name: str | None) -> list[Slot]:
        if name and name.startswith("a dead "):
            return []
        entity, owner = self._entity(name), None if name == _OBSERVER else name
        slots = [self.dialect.variable(owner, *each) for each in entity.variables.items()]
        for label, names in {**entity.connections, "children": entity.children}.items():
            are_ports = label.endswith(("<-", "->"))
            related = list(names) if are_ports else Entities(map(Named, names))
            slots += [Slot(f"({label})", related)] if names else []
        return slots

    def _world(self) -> list[Slot]:
        session = self.session
        groups = [Slot(group, self.dialect.members(group)) for group in session.groups()]
        return [Slot("step", session.step), Slot("time", session.time), *groups]

    def _items(self, number: int, span: range) -> list[Slot]:
        parent = self.dialect.opened(self._branch(number))
        parts = parent.value if _is_collection(parent.value) else ()
        if parent.expression and not self.dialect.reachable(parent):
            parent = Slot(parent.name, parts)
        if isinstance(parts, Members):
            page: Iterable[tuple[Any, Any]] = enumerate(parts.read(span), span.start)
        else:
            pairs = parts.items() if isinstance(parts, Mapping) else enumerate(parts)
            page = islice(pairs, span.start, span.stop)
        return [self.dialect.item(parent, *each) for each in page]

    def _pages(self, number: int, span: range) -> list[Slot]:
        """For an editor that would fetch every item at once: a hundred branches at most."""
        size = 1
        while len(span) > size * PAGE:
            size *= PAGE
        if size == 1:
            return self._items(number, span)
        pages = [span[start : start + size] for start in range(0, len(span), size)]
        return [
            Slot(f"[{page[0]}..{page[-1]}]", Branch(partial(self._pages, number, page)))
            for page in pages
        ]


def _is_collection(value: Any) -> bool:
    return isinstance(value, Sequence | Mapping | Members) and not isinstance(value, str | bytes)


def _is_indexed(value: Any) -> bool:
    return _is_collection(value) and (not isinstance(value, Mapping) or len(value) > PAGE)
