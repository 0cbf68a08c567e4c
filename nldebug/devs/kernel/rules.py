"""Checks of the rules that a running model can break, called off the kernel's fast paths."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from nldebug.devs.kernel.scheduler import TOLERANCE
from nldebug.devs.kernel.structure import DEVSException, Node, Port
from nldebug.errors import number_text


class TimeStandsStill(DEVSException):
    """Too many steps at one instant. Raised between steps, so the run can go on."""

    def __init__(self, nodes: Sequence[Node], steps: int, time: float) -> None:
        names = ", ".join(node.path for node in nodes[:5]) + (", ..." if len(nodes) > 5 else "")
        super().__init__(
            f"Time does not advance: {steps:,} steps at time {number_text(time)}, "
            f"the last in {names}. "
            "Look for a cycle of zero time advances. If this is intended, raise "
            "`max_steps_per_instant` on the root model."
        )
        self.node = nodes[0] if nodes else None


def check_output(node: Node, output: Any) -> None:
    if not isinstance(output, Mapping):
        raise DEVSException(
            f"outputFnc of {node.path} returned {output!r}, not a dictionary with ports as keys."
        ) from None
    for port in output:
        if not isinstance(port, Port):
            problem = f"{port!r}, which is not a port"
        elif port.node is not node:
            problem = f"{port.path}, which is another model's port"
        elif port.is_input:
            problem = f"{port.name}, which is an input port"
        elif port.sender is None:
            problem = f"{port.name}, which has been removed"
        else:
            continue
        raise DEVSException(f"{node.path} put output on {problem}.") from None


def as_bag(port: Port, values: Any) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__iter__"):
        raise DEVSException(
            f"{port.node.path} put {values!r} on port {port.name}, where parallel DEVS needs a "
            "list of messages. If this is a classic DEVS model, pass --classic."
        )
    return list(values)


def next_event(node: Node, advance: Any, now: float) -> float:
    """The time of a model's next event, from a time advance that may be anything."""
    if type(advance) is not float and not isinstance(advance, Real):
        problem = "which is not a number"
    elif (time := node.last + float(advance)) >= now * (1 - TOLERANCE):
        # Subtracting `elapsed` from the time that was left can end a hair below zero.
        return max(time, now)
    elif time != time:
        problem = "which is not a number"
    elif float(advance) < 0:
        problem = "which is negative"
    else:
        problem = f"which is less than its initial elapsed time, {number_text(now - node.last)}"
    raise DEVSException(f"timeAdvance of {node.path} returned {advance!r}, {problem}.")
