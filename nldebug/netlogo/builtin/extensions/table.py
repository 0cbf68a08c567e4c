"""The table extension."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import copysign
from typing import Any

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.files import resolved
from nldebug.netlogo.builtin.primitives.queries import AgentLoop
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet
from nldebug.netlogo.builtin.runtime.errors import ExtensionError
from nldebug.netlogo.builtin.runtime.values import (
    Anonymous,
    ExtensionObject,
    equal,
    finite,
    identity,
    text,
)
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import Logo
from nldebug.netlogo.builtin.utf16 import to_utf16
from nldebug.netlogo.language.numbers import double_text


def _key(value: Logo) -> object:
    """Java's maps, unlike NetLogo's `=`, tell zero from negative zero."""
    kind = type(value)
    if kind is str or (kind is float and value):
        return value
    return (float, copysign(1, value)) if kind is float else identity(value)


class Table(ExtensionObject):
    """A value of the table extension: keys and values, in order of insertion."""

    extension = "table"
    java_class = "org.nlogo.extensions.table.Table"

    def __init__(self) -> None:
        self.entries: dict[object, tuple[Logo, Logo]] = {}

    def contents(self) -> list[Logo]:
        return [list(entry) for entry in self.entries.values()]

    def fill(self, contents: list[Logo]) -> None:
        for pair in contents:
            if type(pair) is not list or len(pair) < 2:
                raise ExtensionError(f"expected a two-element list: {text(pair)}")
            self.entries[_key(pair[0])] = pair[0], pair[1]

    def equals(self, other: Any) -> bool:
        mine = self.entries
        theirs = other.entries
        return mine.keys() == theirs.keys() and all(equal(mine[k][1], theirs[k][1]) for k in mine)


def _entries(table: Logo) -> dict[object, tuple[Logo, Logo]]:
    if type(table) is not Table:
        raise ExtensionError(f"not a table: {text(table)}")
    return table.entries


def _is_key(value: Logo) -> bool:
    return all(map(_is_key, value)) if type(value) is list else type(value) in (float, str, bool)


def _valid_key(value: Logo) -> object:
    if not _is_key(value):
        raise ExtensionError(
            f"{text(value)} is not a valid table key (a table key may only be a number, a string, "
            "true or false, or a list whose items are valid keys)"
        )
    return _key(value)


@primitive("table:make", "-> any")
@primitive("table:from-list", "list -> any")
def make(world: World, pairs: Sequence[Logo] = ()) -> Table:
    world.register(table := Table())
    table.fill(list(pairs))
    return table


@primitive("table:put", "any any any")
def put(table: Logo, key: Logo, value: Logo) -> None:
    entries = _entries(table)
    entries[_valid_key(key)] = key, value


@primitive("table:get", "any any -> any")
@primitive("table:get-or-default", "any any any -> any")
def get(table: Logo, key: Logo, default: Logo = None) -> Logo:
    entry = _entries(table).get(_key(key))
    if entry is None and default is None:
        raise ExtensionError(f"No value for {text(key)} in table.")
    return entry[1] if entry else default


template(
    "table:has-key?",
    "any any -> boolean",
    "{_entries}({0}).__contains__({_key}({1}))",
    _entries,
    _key,
)
template("table:remove", "any any", "{_entries}({0}).pop({_key}({1}), None)", _entries, _key)
template("table:clear", "any", "{_entries}({0}).clear()", _entries)
template("table:length", "any -> number", "len({_entries}({0})) + 0.0", _entries)


@primitive("table:to-list", "any -> list")
def to_list(table: Logo) -> list[Logo]:
    return [list(entry) for entry in _entries(table).values()]


@primitive("table:keys", "any -> list")
def keys(table: Logo) -> list[Logo]:
    return [key for key, _ in _entries(table).values()]


@primitive("table:values", "any -> list")
def values(table: Logo) -> list[Logo]:
    return [value for _, value in _entries(table).values()]


def grouped(
    world: World,
    pairs: Iterable[tuple[Logo, Logo]],
    finish: Callable[[list[Logo]], Logo],
    key: Callable[[Logo], object] = _valid_key,
) -> Table:
    groups: dict[object, tuple[Logo, list[Logo]]] = {}
    for group, member in pairs:
        groups.setdefault(key(group), (group, []))[1].append(member)
    return make(world, [[group, finish(members)] for group, members in groups.values()])


@primitive("table:counts", "list -> any")
def counts(world: World, items: list[Logo]) -> Table:
    return grouped(world, zip(items, items, strict=True), lambda same: float(len(same)), _key)


@primitive("table:group-items", "list reporter -> any")
def group_items(
    world: World, me: Logo, myself: Logo, items: list[Logo], reporter: Anonymous
) -> Table:
    group_of = reporter.bound(me, myself, 1)
    return grouped(world, ((group_of(item), item) for item in items), list)


@form("table:group-agents", "agentset reporter_block -> any", block="TPL")
def group_agents(e: Emitter, node: Node) -> Code:
    agent_loop = AgentLoop(e, node.args[0], node.args[1], shuffled=True)
    return Code(
        e.call(grouped, "w", agent_loop.pairs(), e.call(partial, e.use(AgentSet), agent_loop.kind)),
        types.OBJECT,
    )


def _decoded(world: World, value: object) -> Logo:
    if isinstance(value, dict):
        table = make(world)
        table.fill([[to_utf16(key), _decoded(world, item)] for key, item in value.items()])
        return table
    if isinstance(value, list):
        return [_decoded(world, item) for item in value]
    if value is None:
        raise Unsupported("The built-in engine does not support null in JSON.")
    if isinstance(value, str):
        return to_utf16(value)
    return finite(value) if type(value) is float else value


@primitive("table:from-json", "string -> any")
def from_json(world: World, source: str) -> Logo:
    try:
        document = json.loads(source, parse_int=float)
    except ValueError:
        document = None
    if not isinstance(document, dict):
        # NetLogo's reader forgives much that is not JSON, so this need not be an error there.
        raise Unsupported(
            "The built-in engine does not support JSON that is not a strictly valid object."
        )
    return _decoded(world, document)


@primitive("table:from-json-file", "string -> any")
def from_json_file(world: World, filename: str) -> Logo:
    try:
        return from_json(world, world.model_io.contents(resolved(world, filename), skips_mark=True))
    except OSError:
        raise ExtensionError(f"{filename} does not exist.") from None


_JSON_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&='\u2028\u2029"}


def _encoded(value: Logo) -> str:
    if type(value) is Table:
        names = [double_text(key) if type(key) is float else key for key in keys(value)]
        if list not in map(type, names):
            members = zip(
                map(_encoded, map(text, names)), map(_encoded, values(value)), strict=True
            )
            return "{" + ",".join(map(":".join, members)) + "}"
    elif type(value) is list:
        return "[" + ",".join(map(_encoded, value)) + "]"
    elif type(value) in (str, bool):
        return json.dumps(value, ensure_ascii=False).translate(_JSON_ESCAPES)
    elif type(value) is float:
        return double_text(value)
    raise Unsupported(f"The built-in engine does not support table:to-json of {text(value)}.")


@primitive("table:to-json", "any -> string")
def to_json(table: Logo) -> str:
    _entries(table)
    return _encoded(table)
