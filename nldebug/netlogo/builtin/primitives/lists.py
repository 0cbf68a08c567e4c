"""Lists and strings."""

from collections import Counter
from math import ceil, copysign, ulp
from typing import NoReturn

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.agents import Agent
from nldebug.netlogo.builtin.runtime.agentsets import BY_KEY, AgentSet
from nldebug.netlogo.builtin.runtime.errors import LogoError, fail
from nldebug.netlogo.builtin.runtime.values import (
    checked,
    equal,
    identity,
    order_key,
    text,
    wrong_type,
)
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import (
    AGENT,
    LINK,
    LIST,
    NUMBER,
    STRING,
    Logo,
)
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16

template("list", "any* -> list", "[{inputs}]", default=2, minimum=0)
template("length", "list|string -> number", "len({0}) + 0.0", bound=1e16)
template("empty?", "list|string -> boolean", "not {0}")
template("fput", "any list -> list", "[{0}] + {1}")


@primitive("lput", "any list -> list")
def last_put(item: Logo, items: list[Logo]) -> list[Logo]:
    return items + [item]  # noqa: RUF005  (quicker than unpacking)


@primitive("sentence se", "any* -> list", default=2, minimum=0)
def sentence(*parts: Logo) -> list[Logo]:
    items: list[Logo] = []
    for part in parts:
        items += part if type(part) is list else (part,)
    return items


@primitive("word", "any* -> string", default=2, minimum=0)
def word(*parts: Logo) -> str:
    return "".join([text(part) for part in parts])


def _noun(items: Logo) -> str:
    return "list" if type(items) is list else "string"


@primitive("first", "list|string -> any")
def first(items: Logo) -> Logo:
    return items[0] if items else fail(f"{_noun(items).title()} is empty.")


@primitive("last", "list|string -> any")
def last(items: Logo) -> Logo:
    return items[-1] if items else fail(f"{_noun(items).title()} is empty.")


def _empty_input(name: str, items: Logo) -> NoReturn:
    fail(f"{name if type(items) is list else name.lower()} got an empty {_noun(items)} as input.")


@primitive("but-first butfirst bf", "list|string -> list|string", like=0)
def but_first(name: str, items: Logo) -> Logo:
    return items[1:] if items else _empty_input(name, items)


@primitive("but-last butlast bl", "list|string -> list|string", like=0)
def but_last(name: str, items: Logo) -> Logo:
    return items[:-1] if items else _empty_input(name, items)


@primitive("reverse", "list|string -> list|string", like=0)
def reverse(items: Logo) -> Logo:
    return items[::-1] if type(items) is list else to_utf16(from_utf16(items)[::-1])


def _no_such_index(index: int, items: Logo, noun: str) -> NoReturn:
    if index < 0:
        raise LogoError(f"{index:,} isn't greater than or equal to zero.")
    raise LogoError(
        f"Can't find element {index:,} of the {noun} {text(items)}, "
        f"which is only of length {len(items):,}."
    )


@primitive("item", "int list|string -> any")
def item(index: int, items: Logo) -> Logo:
    return items[index] if 0 <= index < len(items) else _no_such_index(index, items, "list")


def _spliced(name: str, items: Logo, index: int, removed: int, *added: Logo) -> Logo:
    if not 0 <= index <= len(items) - removed:
        _no_such_index(index, items, _noun(items))
    if type(items) is str:
        return (
            items[:index]
            + "".join([checked(s, name, STRING) for s in added])
            + items[index + removed :]
        )
    items = items[:]
    items[index : index + removed] = added
    return items


@primitive("remove-item", "int list|string -> list|string", like=1)
def remove_item(name: str, index: int, items: Logo) -> Logo:
    return _spliced(name, items, index, 1)


@primitive("replace-item", "int list|string any -> list|string", like=1)
def replace_item(name: str, index: int, items: Logo, value: Logo) -> Logo:
    return _spliced(name, items, index, 1, value)


@primitive("insert-item", "int list|string any -> list|string", like=1)
def insert_item(name: str, index: int, items: Logo, value: Logo) -> Logo:
    return _spliced(name, items, index, 0, value)


@primitive("sublist", "list int int -> list")
@primitive("substring", "string int int -> string")
def part(items: Logo, start: int, end: int) -> Logo:
    if start < 0:
        raise LogoError(f"{start:,} is less than zero.")
    if end < start:
        raise LogoError(f"{end:,} is less than {start:,}.")
    if end <= len(items):
        return items[start:end]
    if type(items) is list:
        raise LogoError(f"{end:,} is greater than the length of the input list ({len(items):,}).")
    raise LogoError(f"{end:,} is too big for {items}, which is only of length {len(items):,}.")


def _python_compares(value: Logo) -> bool:
    """Whether `==` is NetLogo's equality between this value and any other."""
    kind = type(value)
    return (
        kind is str
        or (kind is float and value != 0 and value != 1)
        or (isinstance(value, Agent) and value.id >= 0)
    )


def position(items: Logo, value: Logo, name: str) -> Logo:
    if type(items) is str:
        index = items.find(checked(value, name, STRING))
        return float(index) if index >= 0 else False
    if _python_compares(value):
        return float(items.index(value)) if value in items else False
    return next((float(index) for index, item in enumerate(items) if equal(value, item)), False)


def is_member(items: Logo, value: Logo, name: str) -> bool:
    if isinstance(items, AgentSet):
        return items.has(value if isinstance(value, Agent) else wrong_type(value, name, AGENT))
    if type(items) is list and _python_compares(value):
        return value in items
    return position(items, value, name) is not False


@form("position", "any list|string -> number|boolean")
@form("member?", "any list|string|agentset -> boolean")
def search(e: Emitter, node: Node) -> Code:
    """NetLogo evaluates the second input first."""
    inputs = e.operands(node.args[::-1], node.word.syntax.right[::-1])
    return Code(
        e.call(position if node.op == "position" else is_member, *inputs, e.title), node.type
    )


@primitive("remove", "any list|string -> list|string", like=1)
def remove(name: str, value: Logo, items: Logo) -> Logo:
    if type(items) is str:
        return items.replace(checked(value, name, STRING), "")
    if _python_compares(value):
        return [item for item in items if item != value]
    return [item for item in items if not equal(value, item)]


def _firsts(items: list[Logo]) -> dict[object, Logo]:
    firsts: dict[object, Logo] = {}
    for item in items:
        firsts.setdefault(identity(item), item)
    return firsts


@primitive("remove-duplicates", "list -> list")
def remove_duplicates(items: list[Logo]) -> list[Logo]:
    return list(_firsts(items).values())


@primitive("modes", "list -> list")
def modes(items: list[Logo]) -> list[Logo]:
    counts = Counter(map(identity, items))
    most = max(counts.values(), default=0)
    return [item for key, item in _firsts(items).items() if counts[key] == most]


@primitive("sort", "list|agentset -> list")
def sort(items: Logo) -> list[Logo]:
    if type(items) is not list:
        return sorted(items.living(), key=BY_KEY)
    if numbers := [item for item in items if type(item) is float]:
        return sorted(numbers, key=(lambda x: (x, copysign(1, x))) if 0 in numbers else None)
    if strings := [item for item in items if type(item) is str]:
        return sorted(strings)
    agents = [item for item in items if isinstance(item, Agent)]
    kinds = {agent.kind for agent in agents}
    if LINK in kinds and len(kinds) > 1:
        raise Unsupported("The built-in engine does not support sorting links with other agents.")
    return sorted(agents, key=order_key)


def stepped(*limits: float) -> list[float]:
    if len(limits) > 3:
        raise LogoError("range expects at most three arguments")
    start, stop, step = (0.0, *limits, 1.0) if len(limits) == 1 else (*limits, 1.0)[:3]
    if step == 0:
        raise LogoError("The step-size for range must be non-zero.")
    steps = max((stop - start) / step, 0.0)
    if steps > 2**31 - 1:
        raise LogoError("Range results in too many elements.")
    return [index * step + start for index in range(ceil(steps - 2 * ulp(steps)))]


@form("range", "number* -> list")
def range_(e: Emitter, node: Node) -> Code:
    return Code(e.call(stepped, *e.inputs(node)), LIST, items=NUMBER)
