"""Making agentsets, and choosing from them."""

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.queries import how_many
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.agents import Agent, TurtleOrLink
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.errors import LogoError, fail
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.values import text, type_of, wrong_type
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import (
    AGENT,
    AGENTSET,
    ANY,
    KIND_NAMES,
    LINK,
    OBSERVER,
    PATCH,
    TURTLE,
    Logo,
    members_of,
    sets_of,
)

template("turtles <turtles>", "-> turtleset", "{breed}")
template("links <links>", "-> linkset", "{link_breed}")
template("patches", "-> patchset", "w.patches")
template("no-turtles", "-> turtleset", f"{{AgentSet}}({TURTLE}, [])", AgentSet)
template("no-patches", "-> patchset", f"{{AgentSet}}({PATCH}, [])", AgentSet)
template("no-links", "-> linkset", f"{{AgentSet}}({LINK}, [])", AgentSet)


@form("self", "-> agent", agents="TPL")
def self_(e: Emitter, node: Node) -> Code:
    return Code(e.me.name, e.me.kinds & AGENT)


@form("myself", "-> agent", agents="TPL")
def myself(e: Emitter, node: Node) -> Code:
    name, kinds = e.caller
    if kinds & OBSERVER:
        failure = e.call(fail, repr("There is no agent for MYSELF to refer to."))
        return Code(f"({failure} if {name} is G else {name})", kinds & AGENT)
    return Code(name, kinds)


def _gather(kind: int, found: dict[Agent, None], item: Logo, name: str, within_list: Logo) -> None:
    if isinstance(item, Agent) and item.kind == kind:
        found[item] = None
    elif isinstance(item, AgentSet) and item.kind == kind:
        found.update(dict.fromkeys(item.living()))
    elif type(item) is list:
        for inner in item:
            _gather(kind, found, inner, name, item)
    elif item is not NOBODY:
        if within_list is None:
            wrong_type(item, name, kind | sets_of(kind))
        noun = KIND_NAMES[kind]
        shown = text(item, True)
        fault = f"{shown} which is NOT a {noun} or {noun} agentset"
        if isinstance(item, AgentSet):
            fault = f"a different type agentset: {shown}"
        raise LogoError(
            f"List inputs to {name} must only contain {noun}, {noun} agentset, or list elements.  "
            f"The list {text(within_list, True)} contained {fault}."
        )


def union(kind: int, name: str, *items: Logo) -> AgentSet:
    found: dict[Agent, None] = {}
    for item in items:
        _gather(kind, found, item, name, None)
    return AgentSet(kind, list(found))


@form("turtle-set", "turtle|turtleset|nobody|list* -> turtleset", minimum=0)
@form("patch-set", "patch|patchset|nobody|list* -> patchset", minimum=0)
@form("link-set", "link|linkset|nobody|list* -> linkset", minimum=0)
def agent_set(e: Emitter, node: Node) -> Code:
    items = e.operands(node.args, [ANY] * len(node.args))
    return Code(e.call(union, members_of(node.type), e.title, *items), node.type)


@primitive("who-are-not", "agentset ~ agent|agentset -> agentset", precedence=2, like=0)
def who_are_not(agents: AgentSet, unwanted: Logo) -> AgentSet:
    excluded = set(unwanted.living()) if isinstance(unwanted, AgentSet) else {unwanted}
    return AgentSet(agents.kind, [agent for agent in agents.living() if agent not in excluded])


def _some_agents(rng: MersenneTwister, agents: list[Agent], count: int) -> list[Agent]:
    if count == 1:
        return [agents[rng.next_int(len(agents))]]
    if count == 2:
        first = rng.next_int(len(agents))
        second = rng.next_int(len(agents) - 1)
        return [agents[index] for index in sorted((first, second + (second >= first)))]
    return rng.sample(agents, count)


@primitive("n-of", "number list|agentset -> list|agentset", like=1)
def n_of(world: World, name: str, wanted: float, source: Logo) -> Logo:
    if type(source) is not list:
        agents = source.living()
        return AgentSet(
            source.kind, _some_agents(world.rng, agents, how_many(name, wanted, len(agents)))
        )
    count = how_many(name, wanted)
    if count > len(source):
        raise LogoError(f"Requested {count:,} random items from a list of length {len(source):,}.")
    return source if count == len(source) else world.rng.sample(source, count)


@primitive("up-to-n-of", "number list|agentset -> list|agentset", like=1)
def up_to_n_of(world: World, name: str, wanted: float, source: Logo) -> Logo:
    size = len(source) if type(source) is list else source.count()
    return source if how_many(name, wanted) >= size else n_of(world, name, wanted, source)


def is_a(value: Logo, mask: int) -> bool:
    return bool(type_of(value) & mask) and (not isinstance(value, Agent) or value.id >= 0)


def _declare_type_tests() -> None:
    for name, python in {
        "number": "float",
        "boolean": "bool",
        "string": "str",
        "list": "list",
    }.items():
        template(f"is-{name}?", "any -> boolean", f"type({{0}}) is {python}")
    masks = {"agent": AGENT, "agentset": AGENTSET, "anonymous-command": types.COMMAND}
    masks["anonymous-reporter"] = types.REPORTER
    for kind in TURTLE, PATCH, LINK:
        masks |= {KIND_NAMES[kind]: kind, f"{KIND_NAMES[kind]}-set": sets_of(kind)}
    for name, mask in masks.items():
        template(f"is-{name}?", "any -> boolean", f"{{is_a}}({{0}}, {mask})", is_a)


_declare_type_tests()


@primitive("is-<turtle>? is-<link>?", "any -> boolean")
def is_of_breed(breed: Breed, value: Logo) -> bool:
    return isinstance(value, TurtleOrLink) and value.id >= 0 and value.breed is breed
