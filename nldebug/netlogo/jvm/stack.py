"""The calls that lead to an instruction, read from NetLogo's activation records."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from nldebug.errors import Failure, Frame
from nldebug.netlogo.jvm.machine import java, member, private_field
from nldebug.netlogo.jvm.sources import Sources, index_of
from nldebug.netlogo.language.lexer import folded
from nldebug.netlogo.language.outline import Body

MOST_FRAMES = 1000


@dataclass(frozen=True)
class Call:
    """One of NetLogo's activation records, with its place in the model's code."""

    activation: Any
    body: Body
    offset: int | None
    """Where in the body it is, if that is known."""
    is_block_holder: bool = False
    """The call before this one was an anonymous command of the same procedure."""


def read_failure(
    context: Any, instruction: Any, message: str, sources: Sources, outermost: Any = None
) -> Failure:
    """The stack leaves out the callers of the `outermost` activation."""
    activation = member(context, "activation")
    found = islice(calls(activation, instruction, sources, outermost), MOST_FRAMES)
    stack = tuple(_frame(call) for call in found if not call.is_block_holder)
    agent = agent_name(context.agent)
    if not stack:
        return Failure(message, None, None, agent, stack)
    return Failure(message, stack[0].file, stack[0].line, agent, stack)


def agent_name(agent: Any) -> str:
    return f"a dead {agent.classDisplayName()}" if agent.id() == -1 else str(agent.toString())


def calls(
    activation: Any, instruction: Any, sources: Sources, outermost: Any = None
) -> Iterator[Call]:
    """Innermost first. Our own code, and strings given to `run`, have no lines and are left out."""
    callee = None
    block_of = None
    while activation is not None and activation != outermost:
        running = member(activation, "procedure")
        body = sources.outline.procedures.get(folded(str(named_procedure(running).name())))
        if body and callee is None:
            yield from _innermost(activation, body, instruction, sources)
        elif body:
            offset = _calling_offset(body, running, callee, body is block_of)
            yield Call(activation, body, offset, body is block_of)
        block_of = body if running.isLambda() else None
        callee = activation
        activation = caller(activation)


def named_procedure(procedure: Any) -> Any:
    while procedure.isLambda():
        procedure = procedure.parent()
    return procedure


def activations(activation: Any) -> Iterator[Any]:
    """An activation and its callers."""
    while activation is not None:
        yield activation
        activation = caller(activation)


def caller(activation: Any) -> Any:
    parent = member(activation, "parent")
    if isinstance(parent, java("scala.Option")):
        return parent.get() if parent.isDefined() else None
    return parent


def _frame(call: Call) -> Frame:
    source = call.body.source
    assert source is not None
    line = None if call.offset is None else source.line_at(call.offset)
    return Frame(call.body.name, source.name, line)


def _innermost(
    activation: Any, running: Body, instruction: Any, sources: Sources
) -> Iterator[Call]:
    """An anonymous reporter runs in its caller's activation, but may be written anywhere."""
    token = instruction.token()
    source = sources.named(str(token.filename())) if token else running.source
    holder = None
    if source:
        at = index_of(source, _offset(instruction))
        bodies = (running, *sources.outline.procedures.values())
        holders = (b for b in bodies if b.source is source and b.span[0] <= at <= b.span[1])
        if holder := next(holders, None):
            yield Call(activation, holder, at)
    if holder is not running:
        yield Call(activation, running, None)


def _calling_offset(body: Body, running: Any, callee: Any, holds_callee: bool) -> int | None:
    source = body.source
    called = member(callee, "procedure")
    assert source is not None
    if called.isLambda():
        return index_of(source, _offset(called.code()[0])) if holds_callee else None
    address = int(private_field(callee, "returnAddress").getInt(callee))
    if not called.isReporter():
        return index_of(source, _offset(running.code()[max(address - 1, 0)]))
    name = folded(str(called.name())).replace("__runresult", "runresult")
    offsets = [word.offset for word in body.words if word.text == name]
    if address == 0:  # NetLogo records this for any call inside `of` or `with`, too.
        return offsets[0] if len({source.line_at(offset) for offset in offsets}) == 1 else None
    statement = index_of(source, running.code()[address].getPositionAndLength()[0])
    return next((offset for offset in offsets if offset >= statement), statement)


def _offset(instruction: Any) -> int:
    token = instruction.token()
    return int(token.start() if token else instruction.getPositionAndLength()[0])
