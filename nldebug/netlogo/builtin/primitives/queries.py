"""Reporters that put a question to each member of an agentset, compiled to plain loops."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cmp_to_key
from math import copysign
from operator import itemgetter
from typing import NamedTuple, NoReturn

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import LARGEST, Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.compiler.listing import unmarked
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.registry import form
from nldebug.netlogo.builtin.runtime.agents import Agent, Patch, dead
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.values import a_value, ordered, text, wrong_agent, wrong_type
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import (
    AGENT,
    AGENTSET,
    BOOLEAN,
    KIND_NAMES,
    LINK,
    LIST,
    NUMBER,
    OBSERVER,
    PATCH,
    Logo,
    members_of,
    sets_of,
    within,
)

# NetLogo's optimiser rewrites some combinations of these, and that changes which random numbers
# are drawn and which agents are asked. The same combinations are recognised here.


def check_not_everyone(world: World, me: Logo, agents: AgentSet) -> None:
    if me.kind != OBSERVER and (agents is world.turtles or agents is world.patches):
        raise LogoError(f"Only the observer can ASK the set of all {agents.name}.")


def agents_in_turn(world: World, me: Logo, target: Logo, name: str) -> Iterable[Logo]:
    if isinstance(target, AgentSet):
        if target.name:
            check_not_everyone(world, me, target)
        return target.shuffled(world.rng)
    if not isinstance(target, Agent):
        wrong_type(target, name, AGENT | AGENTSET)
    if target.id < 0:
        raise dead(target)
    return (target,)


def not_boolean(name: str, agent: Agent, value: Logo) -> NoReturn:
    raise LogoError(
        f"{name} expected a true/false value from {text(agent)}, but got {text(value)} instead."
    )


def wrong_owner(kind: int, owners: int) -> NoReturn:
    """NetLogo's complaint about `[variable] of` the wrong kind of agent."""
    owner = KIND_NAMES.get(owners, "turtle or link")
    which = KIND_NAMES.get(owners, "agent")
    message = (
        f"A {KIND_NAMES[kind]} can't access a {owner} variable without specifying which {which}"
    )
    raise LogoError(f"a{message[1:]}" if kind == LINK else f"{message}.")


def _variable_owners(e: Emitter, block: Node) -> int:
    """For `[variable] of`, which NetLogo treats apart: the agents that have the variable."""
    body = block.args[0]
    simple = e.node.op == "of" and body.op == nodes.VARIABLE and body.subject.owners != OBSERVER
    return int(body.subject.owners) if simple else 0


def _admit(e: Emitter, kind: str, kinds: int, block: Node, anyone: str = "True") -> int:
    """Check that agents of a kind can answer a block. Gives the kinds that remain possible."""
    if not within(kinds, block.agents):
        complaint = e.call(wrong_agent, e.program.version, kind, block.agents)
        if owners := _variable_owners(e, block):
            complaint = f"{anyone} and {e.call(wrong_owner, kind, owners)}"
        e.line(f"if not {kind} & {block.agents}: {complaint}")
    return kinds & block.agents


def _answer(e: Emitter, agent: str, kinds: int, block: Node) -> Code:
    """NetLogo has the asking agent read `[variable] of` itself, so an error is that agent's."""
    site = e.site
    with e.running_as(agent, kinds):
        code = e.value(block)
    if _variable_owners(e, block):
        return code.respelled(e.unit.mark(unmarked(code.text), site))
    return code


class AgentLoop:
    """A loop in which each agent of a set evaluates a block."""

    def __init__(
        self, e: Emitter, source: Node | Code, block: Node, *, shuffled: bool = False
    ) -> None:
        code = e.checked(e.expression(source) if isinstance(source, Node) else source, AGENTSET)
        self._e = e
        self._block = block
        code = e.settled(code)
        self.source = code
        self.type = code.type
        self.kind = e.members(code).kind
        self._kinds = _admit(e, self.kind, members_of(code.type), block, e.members(code).text)
        self._agents = e.shuffled(code) if shuffled else e.members(code).text
        self.agent = e.temporary()

    @contextmanager
    def answers(self, others_only: bool = False) -> Iterator[Code]:
        e = self._e
        e.poll()
        with e.block(f"for {self.agent} in {self._agents}:"):
            if others_only:
                e.line(f"if {self.agent} is {e.me.name}: continue")
            yield _answer(e, self.agent, self._kinds, self._block)

    @contextmanager
    def where(self, name: str, others_only: bool = False, truth: bool = True) -> Iterator[None]:
        e = self._e
        with self.answers(others_only) as answer:
            test = answer.text
            if not within(answer.type, BOOLEAN):
                first, again = e.twice(answer)
                complaint = e.call(not_boolean, ascii(name), self.agent, again)
                test = f"({again} if type({first}) is bool else {complaint})"
            with e.block(f"if {'' if truth else 'not '}{test}:"):
                yield

    def gathered(self, members: str) -> Code:
        return Code(members, self.type, kind=self.kind)

    def pairs(self) -> str:
        """A list of each agent's answer and the agent."""
        result = self._e.store("[]")
        with self.answers() as answer:
            self._e.line(f"{result}.append(({answer}, {self.agent}))")
        return result


class Selection(NamedTuple):
    """The parts of `source with [ block ]`, and whether `other` applies to it."""

    source: Node
    block: Node
    others_only: bool


def _line_of_patches(node: Node) -> tuple[str, Node] | None:
    """For `patches with [pxcor = k]` with a simple k: the coordinate, and k."""
    test = node.args[1].args[0]
    if node.args[0].op != "patches" or test.op != "=":
        return None
    for side, other in test.args, test.args[::-1]:
        if side.op == nodes.VARIABLE and side.subject.name in ("pxcor", "pycor"):
            simple = (
                (other.op == nodes.CONSTANT and other.type == NUMBER)
                or (other.op == nodes.LOCAL and other.subject.shallow)
                or (other.op == nodes.VARIABLE and other.subject.owners == OBSERVER)
            )
            return (side.subject.name, other) if simple else None
    return None


def _selection(node: Node) -> Selection | None:
    """`with`, and an `other` that is directly inside or outside it, as one pass."""
    if node.op == "other":
        inner = _selection(node.args[0])
        return inner._replace(others_only=True) if inner and not inner.others_only else None
    if node.op != "with" or _line_of_patches(node):
        return None
    source, block = node.args
    if source.op == "other" and not _selection(source):
        return Selection(source.args[0], block, True)
    return Selection(source, block, False)


def line_of_patches(world: World, coordinate: str, value: float) -> list[Patch]:
    """A row from the left, or a column from the bottom."""
    grid = world.grid
    if value % 1:
        return []
    if coordinate == "pxcor":
        inside = grid.left < value < grid.right
        return grid.patches[int(value - grid.min_x) :: int(grid.width)][::-1] if inside else []
    start = int((grid.max_y - value) * grid.width)
    return grid.patches[start : start + int(grid.width)] if grid.bottom < value < grid.top else []


@form("with", "agentset ~ boolean_block -> agentset", precedence=3, block="?")
@form("other", "agentset -> agentset")
def select(e: Emitter, node: Node) -> Code:
    if selection := _selection(node):
        agent_loop = AgentLoop(e, selection.source, selection.block)
        result = e.store("[]")
        with agent_loop.where("WITH", selection.others_only):
            e.line(f"{result}.append({agent_loop.agent})")
        return agent_loop.gathered(result)
    if node.op == "other" and node.args[0].op == "turtles":
        others = f"{e.breed(node.args[0])}.others({e.me.name})"
        return Code(others, types.TURTLESET, kind=str(types.TURTLE))
    if node.op == "other":
        agents = e.agents(node.args[0])
        return agents.respelled(e.call(without, agents, e.me.name))
    line = _line_of_patches(node)
    assert line
    patches = e.call(line_of_patches, "w", repr(line[0]), e.operand(line[1], NUMBER))
    return Code(patches, types.PATCHSET, kind=str(PATCH))


def without(agents: list[Agent], unwanted: Agent) -> list[Agent]:
    if unwanted in agents:
        agents = agents[:]
        while unwanted in agents:
            agents.remove(unwanted)
    return agents


def _size(e: Emitter, node: Node) -> str:
    if node.op == "turtles-here" and not node.subject:
        return f"len({e.me.patch}.turtles)"
    code = e.checked(e.expression(node), AGENTSET)
    if node.op in ("turtles", "links"):
        return f"len({code}.members)"
    return f"len({code})" if code.kind else f"{code}.count()"


def _first(
    e: Emitter, agent_loop: AgentLoop, name: str, others_only: bool = False, truth: bool = True
) -> str:
    found = e.store(e.use(NOBODY))
    with agent_loop.where(name, others_only, truth):
        e.line(f"{found} = {agent_loop.agent}; break")
    return found


@form("count", "agentset -> number")
def count(e: Emitter, node: Node) -> Code:
    if selection := _selection(node.args[0]):
        agent_loop = AgentLoop(e, selection.source, selection.block)
        total = e.store("0.0")
        with agent_loop.where("WITH", selection.others_only):
            e.line(f"{total} += 1.0")
        return Code(total, NUMBER, bound=1e10)
    return Code(f"({_size(e, node.args[0])} + 0.0)", NUMBER, bound=1e10)


@form("any?", "agentset -> boolean")
def any_(e: Emitter, node: Node) -> Code:
    if selection := _selection(node.args[0]):
        found = _first(
            e, AgentLoop(e, selection.source, selection.block), "WITH", selection.others_only
        )
        return Code(f"({found} is not {e.use(NOBODY)})", BOOLEAN)
    agents = node.args[0]
    if agents.op == "turtles-on" and e.program.version == 7:  # Merged, so errors name `any?`.
        agents = copy(agents)
        agents.token = node.token
    return Code(f"({_size(e, agents)} > 0)", BOOLEAN)


def compared_count(e: Emitter, node: Node) -> Code | None:
    """The rewritten form, if any, of a comparison between a `count` and a literal number."""
    for mirrored, (counted, number) in enumerate((node.args, node.args[::-1])):
        if counted.op != "count" or number.op != nodes.CONSTANT or number.type != NUMBER:
            continue
        sign = {"<": ">", ">": "<"}.get(node.op, node.op) if mirrored else node.op
        selection = _selection(counted.args[0])
        if (
            selection
            and not selection.others_only
            and number.subject == 0
            and sign in ("=", "!=", ">")
        ):
            some = any_(e, counted)
            assert some
            return Code(f"(not {some})", BOOLEAN) if sign == "=" else some
        if not selection and counted.args[0].op != "other" and sign in ("=", "!=", "<", ">"):
            python = "==" if sign == "=" else sign
            return Code(f"({e.value(counted)} {python} {float(int(number.subject))})", BOOLEAN)
    return None


@form("all?", "agentset boolean_block -> boolean", block="?")
def all_(e: Emitter, node: Node) -> Code:
    counterexample = _first(e, AgentLoop(e, *node.args), "ALL?", truth=False)
    return Code(f"({counterexample} is {e.use(NOBODY)})", BOOLEAN)


def one_agent(rng: MersenneTwister, agents: Sequence[Agent]) -> Logo:
    return agents[rng.next_int(len(agents))] if agents else NOBODY


def one_item(rng: MersenneTwister, items: Logo) -> Logo:
    if type(items) is not list:
        return one_agent(rng, items.living())
    if not items:
        raise LogoError("ONE-OF got an empty list as input.")
    return items[rng.next_int(len(items))]


@form("one-of", "list|agentset -> any")
def one_of(e: Emitter, node: Node) -> Code:
    selection = _selection(node.args[0])
    if selection and not selection.others_only:
        agent_loop = AgentLoop(e, selection.source, selection.block, shuffled=True)
        return Code(_first(e, agent_loop, "WITH"), members_of(agent_loop.type) | types.NOBODY)
    source = e.checked(e.expression(node.args[0]), LIST | AGENTSET)
    agents = members_of(source.type) | types.NOBODY * bool(source.type & AGENTSET)
    if source.type & LIST:
        return Code(e.call(one_item, "w.rng", source), agents | source.items)
    return Code(e.call(one_agent, "w.rng", e.members(source)), agents)


def _answers_of(e: Emitter, agents: Code, block: Node) -> Code:
    agent_loop = AgentLoop(e, agents, block, shuffled=True)
    result = e.store("[]")
    with agent_loop.answers() as answer:
        e.line(f"{result}.append({answer})")
    return Code(result, LIST, items=answer.type)


def bad_target_of(target: Logo, wanted: int) -> NoReturn:
    raise dead(target) if isinstance(target, Agent) else wrong_type(target, "OF", wanted)


def _no_answer(e: Emitter, target: Code, block: Node) -> str:
    kinds = block.agents if _variable_owners(e, block) else AGENT
    return e.call(bad_target_of, target, kinds | sets_of(kinds))


def _answer_of(e: Emitter, agent: Code, block: Node) -> Code:
    agent = e.settled(agent)
    if agent.text == e.me.name:  # Frames tell the asker from the asked by these names.
        agent = agent.respelled(e.store(agent))
    if agent.type != PATCH:
        e.line(f"if {agent}.id < 0: {_no_answer(e, agent, block)}")
    return _answer(e, agent.text, _admit(e, f"{agent}.kind", agent.type & AGENT, block), block)


@form("of", "reporter_block ~ agent|agentset -> any", precedence=1, block="?")
def of(e: Emitter, node: Node) -> Code:
    block = node.args[0]
    target = e.expression(node.args[1])
    if within(target.type, AGENT | types.NOBODY):
        return _answer_of(e, target, block)
    if within(target.type, AGENTSET):
        return _answers_of(e, target, block)
    target = e.settled(e.value_of(target))
    result = Code(e.temporary(), 0)
    cases = (AGENT, Agent, _answer_of), (AGENTSET, AgentSet, _answers_of)
    possible = [case for case in cases if case[0] & target.type]
    for position, (mask, cls, answer) in enumerate(possible):
        with e.block(f"{'elif' if position else 'if'} isinstance({target}, {e.use(cls)}):"):
            code = answer(e, Code(target.text, target.type & mask), block)
            result.type |= code.type
            e.line(f"{result} = {code}")
    e.line("else: " * bool(possible) + _no_answer(e, target, block))
    return result


@form("with-min", "agentset ~ number_block -> agentset", precedence=3, block="?")
@form("with-max", "agentset ~ number_block -> agentset", precedence=3, block="?")
@form("min-one-of", "agentset number_block -> agent|nobody", block="?")
@form("max-one-of", "agentset number_block -> agent|nobody", block="?")
def extremes(e: Emitter, node: Node) -> Code:
    agent_loop = AgentLoop(e, *node.args)
    beats = "<" if "min" in node.op else ">"
    best = e.store(LARGEST if beats == "<" else -LARGEST)
    winners = e.store("[]")
    with agent_loop.answers() as answer:
        value = e.settled(answer)
        if not within(value.type, NUMBER):
            e.line(f"if type({value}) is not float: continue")
        e.line(f"if {value} {beats} {best}: {best} = {value}; {winners} = [{agent_loop.agent}]")
        e.line(f"elif {value} == {best}: {winners}.append({agent_loop.agent})")
    if node.op.startswith("with"):
        return agent_loop.gathered(winners)
    return Code(e.call(one_agent, "w.rng", winners), members_of(agent_loop.type) | types.NOBODY)


def how_many(name: str, wanted: float, available: int | None = None) -> int:
    if wanted <= -1:
        raise LogoError(f"First input to {name} can't be negative.")
    if available is not None and int(wanted) > available:
        raise LogoError(
            f"Requested {int(wanted):,} random agents from a set of only {available:,} agents."
        )
    return int(wanted)


def ranked(answers: list[tuple[Logo, Agent]], count: int, descending: bool) -> list[Agent]:
    numbers = [pair for pair in answers if type(pair[0]) is float]
    numbers.sort(key=itemgetter(0), reverse=descending)
    return [agent for _, agent in numbers[:count]]


@form("min-n-of", "number agentset number_block -> agentset", block="?")
@form("max-n-of", "number agentset number_block -> agentset", block="?")
def extreme_few(e: Emitter, node: Node) -> Code:
    wanted = e.store(e.operand(node.args[0], NUMBER))
    agent_loop = AgentLoop(e, node.args[1], node.args[2], shuffled=True)
    e.line(
        f"{wanted} = {e.call(how_many, e.title, wanted, f'len({e.members(agent_loop.source)})')}"
    )
    return agent_loop.gathered(e.call(ranked, agent_loop.pairs(), wanted, node.op == "max-n-of"))


def sorted_on(answers: list[tuple[Logo, Agent]]) -> list[Agent]:
    def compare(first: tuple[Logo, Agent], second: tuple[Logo, Agent]) -> int:
        order = ordered(first[0], second[0])
        if order is None:
            raise LogoError(
                "SORT-ON works on numbers, strings, or agents of the same type, "
                f"but not on {a_value(first[0])} and {a_value(second[0])}"
            )
        return order

    if all(type(value) is float for value, _ in answers):
        answers.sort(key=lambda pair: (pair[0], copysign(1, pair[0])))
    else:
        answers.sort(key=cmp_to_key(compare))
    return [agent for _, agent in answers]


@form("sort-on", "reporter_block agentset -> list", block="?")
def sort_on(e: Emitter, node: Node) -> Code:
    agent_loop = AgentLoop(e, node.args[1], node.args[0], shuffled=True)
    return Code(e.call(sorted_on, agent_loop.pairs()), LIST, items=members_of(agent_loop.type))
