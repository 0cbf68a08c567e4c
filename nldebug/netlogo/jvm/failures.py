"""A runtime error's agent and call stack, read from NetLogo's activation records."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from nldebug.errors import Failure, Frame
from nldebug.netlogo.files.source import Source
from nldebug.netlogo.jvm.machine import java, member
from nldebug.netlogo.jvm.sources import Sources, index_of
from nldebug.netlogo.words import words

MOST_FRAMES = 1000


def read_failure(workspace: Any, report: Any, sources: Sources) -> Failure:
    context = report.context()
    stack = tuple(_frames(workspace, member(context, "activation"), report.instruction(), sources))
    message, agent = str(report.ex().getMessage()), str(context.agent.toString())
    if context.agent.id() == -1:
        agent = f"a dead {context.agent.classDisplayName()}"
    file, line = (stack[0].file, stack[0].line) if stack else (None, None)
    return Failure(message, file, line, agent, stack)


def _frames(workspace: Any, activation: Any, instruction: Any, sources: Sources) -> Iterator[Frame]:
    callee, inside = None, None
    for _ in range(MOST_FRAMES):
        if activation is None:
            return
        procedure = member(activation, "procedure")
        named = procedure
        while named.isLambda():
            named = named.parent()
        name = str(named.name())
        # Code of ours, and strings given to `run`, have no lines. A block belongs to its procedure.
        if workspace.procedures().contains(name) and name != inside:
            if source := sources.named(str(named.filename())):
                line = _line(source, named, procedure, callee, instruction)
                yield Frame(name.lower(), source.name, line)
            else:
                yield Frame(name.lower())
        callee, activation = activation, _caller(activation)
        inside = name if procedure.isLambda() else None


def _line(source: Source, named: Any, procedure: Any, callee: Any, instruction: Any) -> int | None:
    if callee is None:
        return source.line_at(_start(source, instruction))
    called, address = member(callee, "procedure"), callee.returnAddress
    if not called.isReporter():
        return source.line_at(_start(source, procedure.code()[max(address - 1, 0)]))
    start = index_of(source, named.pos())
    calls = _calls(source, start, index_of(source, named.end()), str(called.name()).lower())
    if address == 0:  # So it is, too, for any call inside `of` or `with`.
        lines = {source.line_at(call) for call in calls}
        return lines.pop() if len(lines) == 1 else None
    statement = index_of(source, procedure.code()[address].getPositionAndLength()[0])
    return source.line_at(next((call for call in calls if call >= statement), statement))


@cache
def _calls(source: Source, start: int, end: int, name: str) -> list[int]:
    body = words(source.text[start:end])[1:]
    return [start + word.offset for word in body if word.text == name]


def _start(source: Source, instruction: Any) -> int:
    token = instruction.token()
    return index_of(source, token.start() if token else instruction.getPositionAndLength()[0])


def _caller(activation: Any) -> Any:
    parent = member(activation, "parent")
    if isinstance(parent, java("scala.Option")):
        return parent.get() if parent.isDefined() else None
    return parent
