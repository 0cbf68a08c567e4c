"""A runtime error's agent and call stack, read from NetLogo's activation records."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from nldebug.errors import Failure, Frame
from nldebug.netlogo.jvm.machine import java, member, private_field
from nldebug.netlogo.jvm.sources import Sources, index_of
from nldebug.netlogo.outline import Body, Outline

MOST_FRAMES = 1000


def read_failure(report: Any, sources: Sources) -> Failure:
    context = report.context()
    frames = _frames(member(context, "activation"), report.instruction(), sources)
    stack = tuple(islice(frames, MOST_FRAMES))
    agent = str(context.agent.toString())
    if context.agent.id() == -1:
        agent = f"a dead {context.agent.classDisplayName()}"
    file, line = (stack[0].file, stack[0].line) if stack else (None, None)
    return Failure(str(report.ex().getMessage()), file, line, agent, stack)


def _frames(activation: Any, instruction: Any, sources: Sources) -> Iterator[Frame]:
    """Our own code, and strings given to `run`, have no lines and so no frames."""
    procedures = Outline(sources.all()).procedures
    callee, block_of = None, None
    while activation is not None:
        running = named = member(activation, "procedure")
        while named.isLambda():
            named = named.parent()
        body = procedures.get(str(named.name()).lower())
        if body and callee is None:
            yield from _innermost(body, instruction, procedures.values(), sources)
        elif body and body.source and body is not block_of:
            yield Frame(body.name, body.source.name, _calling_line(body, running, callee))
        # A block of commands has an activation of its own, but is shown as part of its procedure.
        block_of = body if running.isLambda() else None
        callee, activation = activation, _caller(activation)


def _innermost(
    running: Body, instruction: Any, bodies: Iterable[Body], sources: Sources
) -> Iterator[Frame]:
    """An anonymous reporter runs in its caller's activation, but may be written anywhere."""
    token = instruction.token()
    source = sources.named(str(token.filename())) if token else running.source
    holder = None
    if source:
        at = index_of(source, _offset(instruction))
        holders = (b for b in bodies if b.source is source and b.span[0] <= at <= b.span[1])
        if holder := next(holders, None):
            yield Frame(holder.name, source.name, source.line_at(at))
    if holder is not running:
        yield Frame(running.name, running.source.name if running.source else None)


def _calling_line(body: Body, running: Any, callee: Any) -> int | None:
    source, called = body.source, member(callee, "procedure")
    assert source is not None
    address = int(private_field(callee, "returnAddress").getInt(callee))
    if not called.isReporter():
        return source.line_at(index_of(source, _offset(running.code()[max(address - 1, 0)])))
    name = str(called.name()).lower().replace("__runresult", "runresult")
    calls = [word.offset for word in body.words if word.text == name]
    if address == 0:  # NetLogo records this for any call inside `of` or `with`, too.
        lines = {source.line_at(call) for call in calls}
        return lines.pop() if len(lines) == 1 else None
    statement = index_of(source, running.code()[address].getPositionAndLength()[0])
    return source.line_at(next((call for call in calls if call >= statement), statement))


def _offset(instruction: Any) -> int:
    token = instruction.token()
    return int(token.start() if token else instruction.getPositionAndLength()[0])


def _caller(activation: Any) -> Any:
    parent = member(activation, "parent")
    if isinstance(parent, java("scala.Option")):
        return parent.get() if parent.isDefined() else None
    return parent
