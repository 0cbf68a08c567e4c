"""What every value can do: name its type, print itself, and be compared."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NoReturn

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.nobody import NOBODY, Nobody
from nldebug.netlogo.builtin.runtime.agents import Agent, dead
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.types import (
    KIND_NAMES,
    PLAIN_TYPES,
    Logo,
    a_type,
    type_name,
    with_article,
)
from nldebug.netlogo.language.numbers import LARGEST_WHOLE, double_text, number_text


@dataclass(frozen=True, slots=True)
class Signature:
    """What all anonymous procedures made by one piece of code share."""

    kind: int
    inputs: int
    agents: int
    text: str
    version: int


class Anonymous:
    """An anonymous procedure, as plain data: its function closes over nothing.

    The function takes the agent, its caller, the captured values and the inputs. A captured
    variable that is ever set is held in a list of one item, which all who see it share.
    """

    __slots__ = ("captured", "function", "signature")

    def __init__(
        self, function: Callable[..., Logo], signature: Signature, captured: tuple[Logo, ...]
    ) -> None:
        self.function = function
        self.signature = signature
        self.captured = captured

    def bound(self, me: Any, myself: Any, given: int) -> Callable[..., Logo]:
        """A function of that many inputs, run by an agent."""
        function = self.function
        captured = self.captured
        wanted = self.signature.inputs
        if given < wanted:
            inputs = "1 input" if wanted == 1 else f"{wanted} inputs"
            raise LogoError(f"anonymous procedure expected {inputs}, but only got {given}")
        agents = self.signature.agents

        def call(*inputs: Logo) -> Logo:
            if not me.kind & agents:
                wrong_agent(self.signature.version, me.kind, agents)
            return function(me, myself, captured, *inputs[:wanted])

        return call


class ExtensionObject:
    """A table, array or matrix."""

    extension: ClassVar[str]
    java_class: ClassVar[str]
    serial: int
    """Its number in exported worlds."""

    def contents(self) -> list[Logo]:
        """Everything in it, as a list."""
        raise NotImplementedError

    def fill(self, contents: list[Logo]) -> None:
        raise NotImplementedError

    def text(self, exporting: bool) -> str:
        return text(self.contents(), True, exporting)

    def equals(self, other: Any) -> bool:
        return equal(self.contents(), other.contents())


def type_of(value: Logo) -> int:
    if plain := PLAIN_TYPES.get(type(value)):
        return plain
    if isinstance(value, AgentSet):
        return value.kind << 3
    if isinstance(value, Agent | Nobody):
        return value.kind
    return value.signature.kind if type(value) is Anonymous else types.OBJECT


def kind_of_value(value: Logo) -> str:
    if isinstance(value, ExtensionObject):
        return value.java_class
    return type_name(types.AGENTSET if isinstance(value, AgentSet) else type_of(value))


def a_value(value: Logo) -> str:
    return with_article(kind_of_value(value))


def wrong_type(value: Logo, name: str, wanted: int) -> NoReturn:
    got = "NOBODY" if value is NOBODY else f"the {kind_of_value(value)} {text(value, True)}"
    raise LogoError(f"{name} expected input to be {a_type(wanted)} but got {got} instead.")


def checked(value: Logo, name: str, wanted: int) -> Logo:
    return value if type_of(value) & wanted else wrong_type(value, name, wanted)


def checked_agent(value: Logo, name: str, wanted: int) -> Logo:
    """A living agent of a wanted kind."""
    if not isinstance(value, Agent) or not value.kind & wanted:
        wrong_type(value, name, wanted)
    if value.id < 0:
        raise dead(value)
    return value


def wrong_agent(version: int, kind: int, allowed: int) -> NoReturn:
    def named(kind: int) -> str:
        return "the observer" if kind == types.OBSERVER else f"a {KIND_NAMES[kind]}"

    by = "by " * (version >= 7)
    only = f", only {by}{named(allowed)}" if allowed in KIND_NAMES else ""
    raise LogoError(f"this code can't be run by {named(kind)}{only}")


def number_in_message(number: float) -> str:
    """A number as most of NetLogo's messages give it: `1,234.568`."""
    return f"{number:,.3f}".rstrip("0").removesuffix(".")


def too_large() -> NoReturn:
    raise LogoError("math operation produced a number too large for NetLogo")


def finite(value: float) -> float:
    if value - value == 0.0:
        return value
    if value != value:
        raise LogoError("math operation produced a non-number")
    too_large()


def exact_whole(value: float) -> int:
    if not -LARGEST_WHOLE <= value <= LARGEST_WHOLE:
        raise LogoError(
            f"{double_text(value)} is too large to be represented exactly as an integer in NetLogo"
        )
    return int(value)


_number_text = lru_cache(maxsize=4096)(number_text)
"""Digests and exports write out every patch, and patches mostly hold the same few numbers."""
_ESCAPES = str.maketrans({"\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\", '"': '\\"'})


def text(value: Logo, readable: bool = False, exporting: bool = False) -> str:
    """The value as `print` gives it, or `write` if readable, or `export-world` if exporting."""
    kind = type(value)
    if kind is float:
        return _number_text(value)
    if kind is str:
        return f'"{value.translate(_ESCAPES)}"' if readable else str(value)
    if kind is bool:
        return "true" if value else "false"
    if kind is list:
        items = [
            _number_text(item) if type(item) is float else text(item, readable, exporting)
            for item in value
        ]
        return f"[{' '.join(items)}]"
    if isinstance(value, Agent | Nobody):
        if value.id < 0:
            return "nobody"
        return f"{{{value}}}" if exporting else f"({value})"
    if isinstance(value, AgentSet):
        return _exported_agentset(value) if exporting else value.name or _agentset_summary(value)
    if kind is Anonymous:
        return f"({type_name(value.signature.kind)}: {value.signature.text})"
    return f"{{{{{value.extension}: {value.serial if exporting else value.text(False)}}}}}"


def plural(kind: int) -> str:
    return KIND_NAMES[kind] + ("es" if kind == types.PATCH else "s")


def _agentset_summary(agents: AgentSet) -> str:
    count = agents.count()
    return f"(agentset, {count} {KIND_NAMES[agents.kind] if count == 1 else plural(agents.kind)})"


def _exported_agentset(agents: AgentSet) -> str:
    if isinstance(agents, Breed) and agents.superset:
        return f"{{breed {agents.name}}}"
    if agents.name:
        return f"{{all-{agents.name}}}"
    if agents.kind == types.TURTLE:
        members = [str(turtle.id) for turtle in agents.living()]
    elif agents.kind == types.PATCH:
        members = [f"[{int(patch.x)} {int(patch.y)}]" for patch in agents.living()]
    else:
        members = [
            f"[{k.end1.id} {k.end2.id} {_exported_agentset(k.breed)}]" for k in agents.living()
        ]
    return "{" + " ".join([plural(agents.kind), *members]) + "}"


def equal(first: Logo, second: Logo) -> bool:
    if first is second:
        return True
    kind = type(first)
    if kind is float or kind is str:
        return type(second) is kind and bool(first == second)
    if kind is list:
        return (
            type(second) is list
            and len(first) == len(second)
            and all(map(equal, first, second, strict=True))
        )
    if isinstance(first, Agent | Nobody):
        if first.id >= 0 or not isinstance(second, Agent | Nobody) or second.id >= 0:
            return False
        return first is NOBODY or second is NOBODY or first.kind == second.kind
    if isinstance(first, AgentSet) and isinstance(second, AgentSet):
        same_size = first.kind == second.kind and first.count() == second.count()
        return same_size and set(first.living()).issuperset(second.living())
    return isinstance(first, ExtensionObject) and type(second) is kind and first.equals(second)


def identity(value: Logo) -> Hashable:
    """A key that is the same for values that are equal."""
    kind = type(value)
    if kind is list:
        return tuple([identity(item) for item in value])
    if kind is bool:
        return bool, value
    if isinstance(value, Agent) and value.id < 0:
        return NOBODY
    if isinstance(value, AgentSet):
        return value.kind, frozenset(value.living())
    if isinstance(value, ExtensionObject):
        return value.extension, identity(value.contents())
    return value  # type: ignore[no-any-return]


def order_key(agent: Any) -> Any:
    if agent.kind == types.LINK:  # A dead end counts as -1.
        return agent.end1.id, agent.end2.id, agent.breed.index
    return agent.id


def ordered(first: Logo, second: Logo) -> int | None:
    """Negative, zero or positive; None for values that have no order."""
    if type(first) is not type(second):
        return None
    if isinstance(first, Agent):
        first = order_key(first)
        second = order_key(second)
    elif type(first) not in (float, str):
        return None
    return int(first > second) - int(first < second)
