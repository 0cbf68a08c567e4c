"""Branches, loops, errors and the ways out of a block."""

import sys
from collections.abc import Callable, Iterator, Sequence

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.machine import Machine
from nldebug.netlogo.builtin.primitives.external_inputs import is_due
from nldebug.netlogo.builtin.primitives.queries import agents_in_turn, check_not_everyone
from nldebug.netlogo.builtin.primitives.registry import form, template
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet
from nldebug.netlogo.builtin.runtime.errors import CAUGHT, fail, message_of
from nldebug.netlogo.builtin.runtime.values import (
    exact_whole,
    text,
)
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.lexer import (
    CompileError,
)
from nldebug.netlogo.builtin.syntax.nodes import Local, Node
from nldebug.netlogo.builtin.types import (
    AGENT,
    AGENTSET,
    BOOLEAN,
    NUMBER,
    OBSERVER,
    PATCH,
    STRING,
    Logo,
    members_of,
    within,
)


def _condition(e: Emitter, node: Node) -> Code:
    return e.operand(node.args[0] if node.op == nodes.BLOCK else node, BOOLEAN)


def _branches(
    e: Emitter,
    args: Sequence[Node],
    write: Callable[[Node | None], None],
    keyword: str = "if",
    merged: Node | None = None,
) -> None:
    """Pairs of a condition and a branch, and perhaps a last branch. None stands for its absence.

    They belong to `merged`, if that is an `ifelse` which was alone in the last branch of another.
    """
    if len(args) < 2:
        write(args[0] if args else None)
        return
    condition = _condition(e, args[0]).text
    with e.block(f"{keyword} {e.probed(merged, condition) if merged else condition}:"):
        write(args[1])
    rest = args[2:]
    node = e.node
    merged = None
    if len(rest) == 1 and rest[0].op == nodes.COMMANDS and len(rest[0].args) == 1:
        inner = rest[0].args[0]
        if inner.op == "ifelse" and within(e.me.kinds, inner.agents):
            rest = inner.args
            merged = inner
            e.step_to(inner)
    if len(rest) > 1 and not e.needs_statements(rest[0]):
        _branches(e, rest, write, "elif", merged)
    elif rest or node.type:
        with e.block("else:"):
            if merged:
                e.probe(merged)
            _branches(e, rest, write)
    e.node = node


@form("if", "boolean commands")
@form("ifelse if-else", "boolean command_block|boolean* commands", default=3, minimum=2)
def if_else(e: Emitter, node: Node) -> None:
    for position, arg in enumerate(node.args[:-1]):
        if (arg.op == nodes.COMMANDS) != (position % 2 == 1):
            got = types.a_type(arg.type & ~types.REFERENCE)
            fault = (
                f"a command block here but got {got}"
                if position % 2
                else "a reporter here but got a block"
            )
            raise CompileError(
                f"{node.token.name} expected {fault}.",
                arg.token,
            )
    last = e.last
    _branches(e, node.args, lambda block: e.statements(block.args if block else (), last))


@form(
    "ifelse-value",
    "boolean reporter_block reporter_block|boolean* -> any",
    default=3,
    precedence=-7,
)
def if_else_value(e: Emitter, node: Node) -> Code:
    result = Code(e.temporary(), 0)

    def write(branch: Node | None) -> None:
        if branch is None:
            e.fail(
                "IFELSE-VALUE found no true conditions and no else branch. If you don't wish to "
                "error when no conditions are true, add a final else branch."
            )
        else:
            code = e.value(branch)
            result.type |= code.type
            e.line(f"{result} = {code}")

    _branches(e, node.args, write)
    return result


@form("while", "boolean_block commands")
def while_(e: Emitter, node: Node) -> None:
    with e.loop("while True:"):
        e.probe(node)
        e.line(f"if not {_condition(e, node.args[0])}: break")
        e.statements(node.args[1].args)


@form("loop", "commands")
def loop(e: Emitter, node: Node) -> None:
    with e.loop("while True:"):
        e.probe(node)
        e.statements(node.args[0].args)


@form("repeat", "number commands")
def repeat(e: Emitter, node: Node) -> None:
    with e.loop(f"for _ in range({e.call(exact_whole, e.operand(node.args[0], NUMBER))}):"):
        e.statements(node.args[1].args)


@form("every", "number commands", switches=True)
def every(e: Emitter, node: Node) -> None:
    e.program.note_every()
    seconds = e.operand(node.args[0], NUMBER)
    due = e.call(is_due, "w", id(node), e.me.name, bool(e.procedure.name), seconds)
    with e.block(f"if {due}:"):
        e.statements(node.args[1].args)


@form("stop")
def stop(e: Emitter, node: Node) -> None:
    e.stop()


@form("report", "any")
def report(e: Emitter, node: Node) -> None:
    e.report(e.value(node.args[0]))


template("error", "any", "{fail}({text}({0}))", fail, text)
template("__ignore", "any", "{0}")
template("__boom", "-> any", "{fail}('boom!')", fail)
template("__observercode", "", "pass", agents="O")
template("__turtlecode", "", "pass", agents="T")
template("__patchcode", "", "pass", agents="P")
template("__linkcode", "", "pass", agents="L")


def _as_own_job(e: Emitter, block: Node) -> None:
    """NetLogo runs such a block as a job of its own, in which `myself` is the same agent."""
    with e.running_as(e.me.name, e.me.kinds):
        e.own_turn(block)


@form("carefully", "commands commands", own_turn=True)
def carefully(e: Emitter, node: Node) -> None:
    message = Local("error-message", shallow=False)
    outer = e.error_message
    with e.block("try:"):
        if e.program.version == 6:
            _as_own_job(e, node.args[0])
        else:
            e.own_turn(node.args[0])
    with e.block(f"except {e.use(CAUGHT)} as error:"):
        e.bind(message, Code(e.call(message_of, "error"), STRING))
        e.error_message = message
        e.statements(node.args[1].args)
        e.error_message = outer
    e.end_turn_if_dead()


@form("error-message", "-> string")
def error_message(e: Emitter, node: Node) -> Code:
    if e.error_message is None:
        raise CompileError(f"{node.token.text} cannot be used outside of CAREFULLY.", node.token)
    return Code(e.name(e.error_message), STRING)


@form("without-interruption", "commands", own_turn=True)
def without_interruption(e: Emitter, node: Node) -> None:
    _as_own_job(e, node.args[0])
    e.end_turn_if_dead()


@form("with-local-randomness", "commands", own_turn=True)
def with_local_randomness(e: Emitter, node: Node) -> None:
    before = e.store("w.rng")
    e.line("w.rng = w.main_rng.copy()")
    _as_own_job(e, node.args[0])
    e.line(f"w.rng = {before}")
    e.end_turn_if_dead()


@form("ask", "agent|agentset commands", block="?", switches=True)
def ask(e: Emitter, node: Node) -> None:
    target = e.expression(node.args[0])
    block = node.args[1]
    if within(target.type, AGENT | types.NOBODY):
        agent = e.store(target)
        if target.type != PATCH:
            e.line(f"if {agent}.id < 0: {e.call(agents_in_turn, 'w', e.me.name, agent, e.title)}")
        with e.running_as(agent, target.type & AGENT):
            e.own_turn(block)
        e.end_turn_if_dead()
    elif target.kind or (e.me.kinds == OBSERVER and within(target.type, AGENTSET)):
        e.ask(e.shuffled(target), members_of(target.type), block)
    else:
        turns = e.call(agents_in_turn, "w", e.me.name, e.value_of(target), e.title)
        e.ask(turns, (target.type & AGENT) | members_of(target.type), block)


def interleave(
    machine: Machine,
    me: Logo,
    agents: AgentSet,
    start: Callable[..., Iterator[None]],
    captured: object,
) -> None:
    """Each agent runs up to its next command that changes the world, round and round."""
    check_not_everyone(machine.world, me, agents)
    running = ((agent, start(agent, me, captured)) for agent in agents.shuffled(machine.world.rng))
    if any(site.exclusive for site in machine.sites(sys._getframe())):
        for _, turn in running:
            for _ in turn:
                pass
        return
    if me.kind != OBSERVER:
        raise Unsupported(
            "The built-in engine does not support ask-concurrent within ask-concurrent."
        )
    waiting = list(running)
    while waiting:
        waiting = [(a, turn) for a, turn in waiting if a.id >= 0 and next(turn, True) is None]


@form("ask-concurrent", "agentset commands", block="?", switches=True)
def ask_concurrent(e: Emitter, node: Node) -> None:
    agents = e.operand(node.args[0], AGENTSET)
    function, captured = e.lifted(node.args[1], [], members_of(agents.type), concurrent=True)
    e.line(e.call(interleave, "M", e.me.name, agents, function, captured))
    e.end_turn_if_dead()
