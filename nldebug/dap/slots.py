"""One line in the editor's tree of variables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Slot:
    name: str
    value: Any
    expression: str | None = None
    """What reads it, in the model's language."""
    assignment: Callable[[str], str] | None = None
    """Given code for a new value, what follows `set` at the prompt."""
    frame: int | None = None
    """The frame that the expression needs, if any."""


@dataclass(frozen=True)
class Named:
    """An agent or component, which is inspected once it is expanded. None is the whole model."""

    name: str | None


class Entities(tuple[Named, ...]):
    pass


@dataclass(frozen=True)
class Members:
    """A group's, of which only the page in view is read."""

    size: int
    read: Callable[[range], Sequence[Any]]

    def __len__(self) -> int:
        return self.size


@dataclass(frozen=True)
class Branch:
    """Slots that belong together, but are no value."""

    slots: Callable[[], Sequence[Slot]]
