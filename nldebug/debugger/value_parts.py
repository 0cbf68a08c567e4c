"""How a model's language names and sets the parts of a value, for a tree of variables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from nldebug.debugger.session import Session


@dataclass(frozen=True)
class Variable:
    """One line in a tree of variables: a variable, or an item or attribute of a value."""

    name: str
    value: Any
    expression: str | None = None
    """What reads it, in the model's language."""
    assignment: Callable[[str], str] | None = None
    """Given code for a new value, what follows `set` at the prompt."""
    frame: int | None = None
    """The frame that the expression needs, if any."""


@dataclass(frozen=True)
class EntityRef:
    """An agent or component, which is inspected once it is expanded. None is the whole model."""

    name: str | None


class EntityRefs(tuple[EntityRef, ...]):
    """Several agents or components, which are shown by their names."""


@dataclass(frozen=True)
class PagedMembers:
    """The members of a group, of which only the page in view is read."""

    size: int
    read: Callable[[range], Sequence[Any]]

    def __len__(self) -> int:
        return self.size


@dataclass(frozen=True)
class VariableGroup:
    """Variables that belong together but are no value, such as a frame's locals."""

    variables: Callable[[], Sequence[Variable]]


class ValueParts(Protocol):
    """Takes values apart, and gives each part its code in the model's language.

    It asks the session for what it needs, so it is not to be used on the target's thread.
    """

    model_title: str
    """The title of the model's own variables."""

    def variable(
        self, entity: str | None, name: str, value: Any, frame: int | None = None
    ) -> Variable:
        """A variable of an entity, of the model as a whole, or of a frame."""

    def item(self, parent: Variable, key: Any, value: Any) -> Variable:
        """An item of a sequence or a mapping."""

    def expanded(self, variable: Variable) -> Variable:
        """With its value as an EntityRef, a sequence or a mapping, if it has any parts."""

    def can_name_items(self, variable: Variable) -> bool:
        """Whether `item` can give expressions for the parts of this variable."""

    def members(self, group: str) -> PagedMembers | EntityRefs:
        """The members of one of the target's groups."""


@runtime_checkable
class SupportsValueParts(Protocol):
    """A target whose values can be shown as a tree of variables."""

    def value_parts(self, session: Session) -> ValueParts: ...
