"""The window's bus. It carries the session's events and those below, all on Tk's thread."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nldebug.debugger.statements import Place
from nldebug.debugger.target import Table


@dataclass(frozen=True)
class Selected:
    """These entities are highlighted everywhere, and the first is inspected. None: the model."""

    names: Sequence[str] = ()
    edit: bool = False
    """The user wants to change it."""


@dataclass(frozen=True)
class Commanded:
    """One of the window's commands, such as `reset`, as if its button had been pressed."""

    name: str
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Offered:
    """The commands that the window takes from now on."""

    names: Collection[str]


@dataclass(frozen=True)
class Framed:
    """The user has chosen this frame of the stack, where 0 is the innermost."""

    number: int


@dataclass(frozen=True)
class Pointed:
    """The statement of the chosen frame. None between steps."""

    place: Place | None


@dataclass(frozen=True)
class Searched:
    """The user wants to look for something in the code."""


@dataclass(frozen=True)
class Previewed:
    """Show what is remembered of this step, where the session is not. None ends that."""

    step: int | None


@dataclass(frozen=True)
class Rewritten:
    """The run goes another way from this step on, so what was remembered of it is void."""

    step: int


@dataclass(frozen=True)
class Refused:
    """Why a command was not carried out."""

    text: str


@dataclass(frozen=True)
class Said:
    """A line for the console. The tone is the name of one of the palette's colours."""

    text: str
    tone: str = "ink"


@dataclass(frozen=True)
class Plotted:
    """The watches that are plotted from now on."""

    expressions: Sequence[str]


@dataclass(frozen=True)
class Tabled:
    """A group's variables, as they were at a moment: a step, and the small step that was next."""

    table: Table
    moment: tuple[int, str | None]


class Bus:
    """Calls the handlers of an event's type, in the order in which they were added."""

    def __init__(self) -> None:
        self._handlers: defaultdict[type, list[Callable[[Any], object]]] = defaultdict(list)

    def on[E](self, kind: type[E], handler: Callable[[E], object]) -> None:
        self._handlers[kind].append(handler)

    def publish(self, event: object) -> None:
        for handler in self._handlers[type(event)]:
            handler(event)
