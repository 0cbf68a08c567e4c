"""Refusing a `resize-world` past the limit, which NetLogo would try until memory ran out."""

from collections.abc import Sequence
from typing import Any

from nldebug.netlogo.jvm.instructions import (
    in_place_of,
    kind,
    plain,
    python_reporter,
    with_blocks,
)
from nldebug.netlogo.jvm.machine import java
from nldebug.netlogo.language.limits import world_fault

RESIZE = "resize-world"


def guard_resizing(workspace: Any, procedure: Any) -> None:
    for part in with_blocks(procedure):
        code = part.code()
        for index, command in enumerate(list(code)):
            if kind(command) == "_resizeworld":
                code[index] = _guarded(workspace, plain(command))


def _guarded(workspace: Any, command: Any) -> Any:
    """The first input comes to evaluate and check them all, and the others to hand them on."""
    inputs = list(command.args)
    waiting = list[Any]()

    def first(bounds: Sequence[Any], context: Any) -> Any:
        if all(isinstance(each, float) for each in bounds) and (fault := world_fault(bounds)):
            raise java("org.nlogo.nvm.RuntimePrimitiveException")(context, command, fault)
        waiting[:] = bounds
        return waiting.pop(0)

    for index, given in enumerate(inputs):
        if index == 0:
            reporter = python_reporter(first, inputs)
        else:
            reporter = python_reporter(lambda *_: waiting.pop(0), [])
        command.args[index] = in_place_of(given, reporter, workspace)
    command.init(workspace)
    return command
