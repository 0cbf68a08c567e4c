"""The NetLogo code that reads and sets each part of a value."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from nldebug.debugger.session import Session
from nldebug.debugger.value_parts import EntityRef, PagedMembers, Variable
from nldebug.errors import NldebugError
from nldebug.netlogo.language.values import Agent, AgentSet, Opaque


class NetLogoValueParts:
    """The `ValueParts` of agents, agentsets, lists and tables."""

    model_title = "Globals"

    def __init__(self, session: Session) -> None:
        self._session = session

    def variable(
        self, entity: str | None, name: str, value: Any, frame: int | None = None
    ) -> Variable:
        if entity is None:
            return Variable(name, value, name, lambda code: f"{name} to {code}", frame)
        if name == "breed":  # It is inspected as its name.
            value = Opaque(value)
        expression = f"[{name}] of {entity}"
        return Variable(name, value, expression, lambda code: f"{expression} to {code}")

    def item(self, parent: Variable, key: Any, value: Any) -> Variable:
        whole = parent.expression
        if isinstance(parent.value, Mapping):
            name = self._session.format(key)
            return Variable(
                name, value, whole and f"table:get ({whole}) {name}", None, parent.frame
            )
        if whole is None:
            return Variable(str(key), value, str(value) if isinstance(value, Agent) else None)
        assign = parent.assignment
        assign_item = assign and (lambda code: assign(f"replace-item {key} ({whole}) ({code})"))
        return Variable(str(key), value, f"item {key} ({whole})", assign_item, parent.frame)

    def expanded(self, variable: Variable) -> Variable:
        if isinstance(variable.value, Agent):
            return Variable(variable.name, EntityRef(str(variable.value)))
        if isinstance(variable.value, AgentSet):
            return Variable(variable.name, variable.value.agents)
        return variable

    def can_name_items(self, variable: Variable) -> bool:
        if isinstance(variable.value, list):  # Arrays and matrices come as lists too.
            with suppress(NldebugError):
                test = f"is-list? ({variable.expression})"
                return self._session.evaluate(test, frame=variable.frame) is True
        return isinstance(variable.value, Mapping)

    def members(self, group: str) -> PagedMembers:
        def read(span: range) -> Any:
            # A god event may have killed some since they were counted.
            start = f"min list {span.start} count {group}"
            stop = f"min list {span.stop} count {group}"
            return self._session.evaluate(f"sublist sort {group} ({start}) ({stop})", frame=None)

        return PagedMembers(self._session.evaluate(f"count {group}", frame=None), read)
