"""Values on their way between a run and its callers."""

from typing import Any, cast

from nldebug.errors import BadInput
from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime.agents import Agent, Link, Patch
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet
from nldebug.netlogo.builtin.runtime.values import ExtensionObject, order_key, text
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import KIND_NAMES, Logo
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.language import values
from nldebug.netlogo.language.values import Kind, Value, ValueHandle

_KINDS = {name: kind for kind, name in KIND_NAMES.items()}


def _agent(agent: Any) -> values.Agent:
    if isinstance(agent, Patch):
        return values.Agent("patch", "patch", (int(agent.x), int(agent.y)))
    breed = from_utf16(agent.breed.singular)
    if isinstance(agent, Link):
        return values.Agent("link", breed, (agent.end1.id, agent.end2.id))
    return values.Agent("turtle", breed, (agent.id,))


def _key(key: Value) -> object:
    return tuple(map(_key, key)) if isinstance(key, list) else key


def to_python(value: Logo) -> Value:
    kind = type(value)
    if kind is float:
        return values.number(value)
    if kind is bool:
        return bool(value)
    if kind is str:
        return from_utf16(value)
    if kind is list:
        return [to_python(item) for item in value]
    if value is NOBODY or isinstance(value, Agent):
        return _agent(value) if value.id >= 0 else None
    if isinstance(value, AgentSet):
        members = tuple(map(_agent, sorted(value.living(), key=order_key)))
        return values.AgentSet(cast("Kind", KIND_NAMES[value.kind]), members, value.name)
    if not isinstance(value, ExtensionObject):
        return values.Opaque(from_utf16(text(value)))
    if value.extension == "table":
        return {_key(to_python(key)): to_python(item) for key, item in value.contents()}
    return to_python(value.contents())


def to_logo(world: World, value: Value | ValueHandle) -> Logo:
    if isinstance(value, ValueHandle):
        return value.native
    if value is None:
        return NOBODY
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        if not -1.7976931348623157e308 <= value <= 1.7976931348623157e308:
            raise BadInput(f"NetLogo has no number like {value}.")
        return float(value)
    if isinstance(value, str):
        return to_utf16(str(value))
    if isinstance(value, list | tuple):
        return [to_logo(world, item) for item in value]
    if isinstance(value, values.Agent):
        return _find(world, value)
    if isinstance(value, values.AgentSet):
        for named in (world.patches, *world.breeds):
            if named.name == value.name:
                return named
        found = [_find(world, agent) for agent in value]
        return AgentSet(_KINDS[value.kind], [agent for agent in found if agent is not NOBODY])
    raise BadInput(f"{value!r} cannot be given to NetLogo.")


def _find(world: World, agent: values.Agent) -> Logo:
    if agent.kind == "turtle":
        return world.turtles.members.get(agent.key[0], NOBODY)
    if agent.kind == "patch":
        return world.grid.patch_at(*agent.key)
    for breed in world.breeds:
        if breed.kind == types.LINK and breed.singular == agent.breed:
            return world.find_link(breed, *agent.key)
    return NOBODY
