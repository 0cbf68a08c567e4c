"""NetLogo's values as Python sees them on either engine, as NetLogo writes them, and as JSON.

Whole numbers up to 2**53 are ints and other numbers floats. Lists, arrays and matrices (by rows)
are lists, tables are dicts (list keys become tuples), and `nobody` and dead agents are None.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nldebug.debugger.saved_values import savable
from nldebug.netlogo.language.lexer import quote
from nldebug.netlogo.language.numbers import LARGEST_WHOLE, number_text

type Kind = Literal["turtle", "patch", "link"]
PLURALS = {"turtle": "turtles", "patch": "patches", "link": "links"}


@dataclass(frozen=True, slots=True, repr=False)
class Agent:
    """An agent by name. Its text is a reporter for it: `sheep 3`, `patch 0 1`, `link 2 5`."""

    kind: Kind
    breed: str
    """Singular and in lower case; the kind itself for an agent with no breed."""
    key: tuple[int, ...]
    """Who number, patch coordinates, or the who numbers of a link's ends."""

    def __repr__(self) -> str:
        return " ".join([self.breed, *map(str, self.key)])


@dataclass(frozen=True, repr=False)
class AgentSet:
    """The living members of an agentset when it was read, in the order of `sort`."""

    kind: Kind
    agents: tuple[Agent, ...]
    name: str | None = None
    """`turtles`, `patches`, `links` or a breed's plural, if the set is one of those."""

    def __iter__(self) -> Iterator[Agent]:
        return iter(self.agents)

    def __len__(self) -> int:
        return len(self.agents)

    def __repr__(self) -> str:
        noun = self.kind if len(self) == 1 else PLURALS[self.kind]
        return self.name or f"(agentset, {len(self)} {noun})"


@dataclass(frozen=True, repr=False)
class Opaque:
    """A value with no Python counterpart, such as an anonymous procedure, as NetLogo prints it."""

    text: str

    def __repr__(self) -> str:
        return self.text


type Value = (
    bool | int | float | str | Agent | AgentSet | Opaque | list[Any] | dict[Any, Any] | None
)

savable(Agent)
savable(AgentSet)


def number(value: float) -> int | float:
    """One of NetLogo's doubles as a Python number."""
    return int(value) if value.is_integer() and abs(value) <= LARGEST_WHOLE else value


@dataclass(frozen=True)
class ValueHandle:
    """A value kept in the engine's own form, to be given back as an argument."""

    native: object


Arguments = Mapping[str, Value | ValueHandle]


def written(value: Any) -> str:
    match value:
        case None:
            return "nobody"
        case bool():
            return str(value).lower()
        case int() | float():
            return number_text(float(value))
        case str():
            return quote(value)
        case list() | tuple():
            return f"[{' '.join(map(written, value))}]"
        case dict():
            return f"{{{{table: {written(list(value.items()))}}}}}"
        case Agent():
            return f"({value})"
    return str(value)


def plain(value: Any) -> Any:
    match value:
        case list() | tuple() | AgentSet():
            return [plain(item) for item in value]
        case dict() if all(isinstance(key, str) for key in value):
            return {key: plain(item) for key, item in value.items()}
        case dict():
            return plain(list(value.items()))
        case Agent() | Opaque():
            return str(value)
    return value
