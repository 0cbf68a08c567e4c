"""The model at one stop, as a tree of variables whose branches the editor knows by number."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from nldebug.dap.editor import Editor
from nldebug.dap.messages import Json
from nldebug.debugger import describe
from nldebug.debugger.session import Session
from nldebug.debugger.statements import StackFrame
from nldebug.debugger.target import Entity, Table
from nldebug.debugger.value_parts import (
    EntityRef,
    EntityRefs,
    PagedMembers,
    SupportsValueParts,
    ValueParts,
    Variable,
    VariableGroup,
)
from nldebug.errors import BadInput, NldebugError
from nldebug.prompt.layout import shortened

PAGE = 100
WIDEST_VALUE = 200
_OBSERVER = "observer"


class VariableTree:
    """The scopes and variables of one stop. Each node that can expand gets a number."""

    def __init__(
        self, session: Session, editor: Editor, previous: VariableTree | None = None
    ) -> None:
        self.session = session
        self._editor = editor
        self._parts: ValueParts = previous._parts if previous else _value_parts(session)
        self.chosen_frame = 0
        """The one that the editor last named for the console."""
        self._numbers: Iterator[int] = previous._numbers if previous else count(1)
        self._branches: dict[int, Variable] = {}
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
        self._entities = {}
        self._stale = set(self._branches)

    def scopes(self, frame: int | None) -> list[Json]:
        stop = self.session.last_stop
        scopes = []
        agent = stop.failure.agent if stop.failure else None
        if frame is not None:
            agent = self.frames[frame].place.agent
            locals_ = self._scope("Locals", VariableGroup(lambda: self._locals(frame)))
            scopes.append(locals_ | {"presentationHint": "locals"})
        elif stop.small_step:
            found = [Variable(*each) for each in stop.small_step.found.items()]
            scopes.append(
                self._scope(f"Phase {stop.small_step.name}", VariableGroup(lambda: found))
            )
        with suppress(NldebugError):  # The agent may have died.
            if agent and (entity := self._entity(agent)).name != _OBSERVER:
                names = [entity.name, *entity.connections.get("patch", ())]
                scopes += [self._scope(name, EntityRef(name)) for name in names]
        scopes.append(self._scope(self._parts.model_title, EntityRef(None)))
        return [*scopes, self._scope("World", VariableGroup(self._world)) | {"expensive": True}]

    def described(self, variable: Variable) -> Json:
        """The value's text, and the way to its parts."""
        body: Json = {"value": self._text(variable.value), "variablesReference": 0}
        parts = self._parts.expanded(variable).value
        size = len(parts) if _is_collection(parts) else None
        if size or isinstance(parts, EntityRef | VariableGroup):
            body["variablesReference"] = self._number(variable)
        if size and _is_indexed(parts):
            body["indexedVariables"] = size
        return body

    def is_indexed(self, number: int) -> bool:
        return _is_indexed(self._parts.expanded(self._branch(number)).value)

    def children(self, number: int, start: int = 0, most: int | None = None) -> Sequence[Variable]:
        variable = self._parts.expanded(self._branch(number))
        if isinstance(variable.value, EntityRef):
            return self._variables(variable.value.name)[start:][:most]
        if isinstance(variable.value, VariableGroup):
            return variable.value.variables()[start:][:most]
        if not _is_collection(variable.value):
            return ()
        span = range(len(variable.value))[start:][:most]
        is_paged = most is not None or self._editor.capabilities.supports_variable_paging
        return self._items(number, span) if is_paged else self._pages(number, span)

    def child(self, number: int, name: str) -> Variable:
        for variable in self.children(number, 0, sys.maxsize):
            if variable.name == name:
                return variable
        raise BadInput(f"There is no variable {name} here.")

    def read(self, variable: Variable) -> Variable:
        """With its value as it is now."""
        if variable.expression is None:
            return variable
        return replace(
            variable, value=self.session.evaluate(variable.expression, frame=variable.frame)
        )

    def _scope(self, name: str, value: EntityRef | VariableGroup) -> Json:
        number = self._number(Variable(name, value))
        return {"name": name, "variablesReference": number, "expensive": False}

    def _number(self, variable: Variable) -> int:
        number = next(self._numbers)
        self._branches[number] = variable
        return number

    def _branch(self, number: int) -> Variable:
        if number not in self._branches:
            raise BadInput("That value is from an earlier stop.")
        if number in self._stale:
            self._branches[number] = self.read(self._branches[number])
            self._stale.remove(number)
        return self._branches[number]

    def _text(self, value: Any) -> str:
        if isinstance(value, EntityRef):
            return str(value.name)
        if isinstance(value, VariableGroup):
            return ""
        if isinstance(value, PagedMembers):
            return f"{len(value):,} in all"
        if isinstance(value, EntityRefs):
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

    def _locals(self, number: int) -> list[Variable]:
        frame = self.frames[number]
        variables = [self._parts.variable(None, *each, number) for each in frame.locals.items()]
        if frame.asked_by:
            variables.append(Variable("(asked by)", EntityRef(frame.asked_by)))
        return variables

    def _variables(self, name: str | None) -> list[Variable]:
        if name and name.startswith("a dead "):
            return []
        entity = self._entity(name)
        owner = None if name == _OBSERVER else name
        variables = [self._parts.variable(owner, *each) for each in entity.variables.items()]
        for label, names in {**entity.connections, "children": entity.children}.items():
            are_ports = label.endswith(("<-", "->"))
            related = list(names) if are_ports else EntityRefs(map(EntityRef, names))
            if names:
                variables.append(Variable(f"({label})", related))
        return variables

    def _world(self) -> list[Variable]:
        session = self.session
        groups = [Variable(group, self._parts.members(group)) for group in session.groups()]
        return [Variable("step", session.step), Variable("time", session.time), *groups]

    def _items(self, number: int, span: range) -> list[Variable]:
        parent = self._parts.expanded(self._branch(number))
        parts = parent.value if _is_collection(parent.value) else ()
        if parent.expression and not self._parts.can_name_items(parent):
            parent = Variable(parent.name, parts)
        if isinstance(parts, PagedMembers):
            page: Iterable[tuple[Any, Any]] = enumerate(parts.read(span), span.start)
        else:
            pairs = parts.items() if isinstance(parts, Mapping) else enumerate(parts)
            page = islice(pairs, span.start, span.stop)
        return [self._parts.item(parent, *each) for each in page]

    def _pages(self, number: int, span: range) -> list[Variable]:
        """For an editor that would fetch every item at once: a hundred branches at most."""
        size = 1
        while len(span) > size * PAGE:
            size *= PAGE
        if size == 1:
            return self._items(number, span)
        pages = [span[start : start + size] for start in range(0, len(span), size)]
        return [
            Variable(f"[{page[0]}..{page[-1]}]", VariableGroup(partial(self._pages, number, page)))
            for page in pages
        ]


def _value_parts(session: Session) -> ValueParts:
    def read(target: SupportsValueParts) -> ValueParts:
        return target.value_parts(session)

    return session.read(read).result()


def _is_collection(value: Any) -> bool:
    return isinstance(value, Sequence | Mapping | PagedMembers) and not isinstance(
        value, str | bytes
    )


def _is_indexed(value: Any) -> bool:
    return _is_collection(value) and (not isinstance(value, Mapping) or len(value) > PAGE)
