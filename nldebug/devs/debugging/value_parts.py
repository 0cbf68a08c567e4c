"""The Python code that reads and sets each part of a value in a DEVS model."""

from collections.abc import Mapping
from typing import Any

from nldebug.debugger.session import Session
from nldebug.debugger.value_parts import EntityRef, EntityRefs, Variable, VariableGroup
from nldebug.devs.debugging.values import attributes
from nldebug.devs.kernel.model import BaseDEVS


class _Attributes(dict[str, Any]):
    """An object's attributes, which are reached with a dot and not with brackets."""


class DevsValueParts:
    """The `ValueParts` of components, containers, arrays and plain objects."""

    model_title = "Model"

    def __init__(self, session: Session) -> None:
        self._session = session

    def variable(
        self, entity: str | None, name: str, value: Any, frame: int | None = None
    ) -> Variable:
        if name in ("elapsed", "time_next"):  # The kernel's, as of now.
            return Variable(name, value)
        owner = "model" if entity is None else f"find({entity!r})"
        return _assignable(name, value, f"{owner}.{name}")

    def item(self, parent: Variable, key: Any, value: Any) -> Variable:
        if isinstance(parent.value, _Attributes):
            name = key
            access = f".{key}"
        else:
            name = self._session.format(key)
            access = f"[{name}]"
        if parent.expression is None or not isinstance(key, int | float | str):
            return Variable(name, value)
        return _assignable(name, value, parent.expression + access)

    def expanded(self, variable: Variable) -> Variable:
        value = variable.value
        if isinstance(value, EntityRef | VariableGroup):
            return variable
        if isinstance(value, BaseDEVS):
            return Variable(variable.name, EntityRef(self._session.plain(value)))
        if isinstance(value, set | frozenset):
            return Variable(variable.name, sorted(value, key=self._session.format))
        if hasattr(value, "tolist") and not isinstance(value, type):
            return Variable(variable.name, value.tolist())
        if not (isinstance(value, Mapping) or callable(value)) and (parts := attributes(value)):
            return Variable(variable.name, _Attributes(parts), variable.expression)
        return variable

    def can_name_items(self, variable: Variable) -> bool:
        return True

    def members(self, group: str) -> EntityRefs:
        names = self._session.read(lambda target: target.members(group)).result()
        return EntityRefs(map(EntityRef, names))


def _assignable(name: str, value: Any, expression: str) -> Variable:
    return Variable(name, value, expression, lambda code: f"{expression} = {code}")
