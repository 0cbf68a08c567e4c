"""The optional protocol of targets that can stop at the statements of a model's code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from nldebug.debugger.target import Mark

type StepKind = Literal["step", "next", "finish"]


@dataclass(frozen=True)
class StepRequest:
    """Into calls and asks, over them, or out of the current one."""

    kind: StepKind = "step"
    follow: bool = True
    """Keep to the current agent, rather than to whoever runs next."""


@dataclass(frozen=True)
class Place:
    """A statement, and the agent that is running it."""

    procedure: str
    file: str | None = None
    line: int | None = None
    code: str = ""
    """The text of the line."""
    agent: str | None = None


@dataclass(frozen=True)
class StackFrame:
    """A procedure call, or an agent's turn in a block such as `ask`."""

    place: Place
    asked_by: str | None
    locals: Mapping[str, Any]


@dataclass(frozen=True)
class Listing:
    """One file's code. A model's code may begin part-way down its file."""

    name: str
    path: Path
    lines: Mapping[int, str]
    statement_lines: frozenset[int]


@runtime_checkable
class SupportsStatements(Protocol):
    """`advance` may return inside a step, which then stays parked until the next `advance`.

    It does so for findings of checks with a `place` or `changes`, for a step request, for one of
    the limit's marks, and after `interrupt`. A target may offer this only if its launch has
    `probes`.
    """

    def begin_setup(self) -> None:
        """As `reset`, but leave setup to the next `advance`, which then takes no step."""

    def set_step_request(self, request: StepRequest | None) -> None:
        """Make advances arrive where this small step from here ends."""

    def interrupt(self) -> None:
        """From any thread: make the `advance` in progress arrive at the next statement."""

    def place(self) -> Place | None:
        """Where the step is parked, or None between steps."""

    def frames(self) -> Sequence[StackFrame]:
        """Innermost first: of the parked step, or of the error that ended the last advance."""

    def select(self, frame: int | None) -> None:
        """Evaluate, inspect and run god events in this frame; with None, as the whole model."""

    def anchored(self, expression: str) -> str:
        """What means everywhere what this means in the selected frame. Raises BadInput."""

    def locate(self, place: str) -> Place:
        """The first statement of `LINE`, `FILE:LINE` or a procedure. Raises BadInput."""

    def listings(self) -> Sequence[Listing]: ...

    def lines_run(self) -> Mapping[str, frozenset[int]]:
        """By file, for a launch with `coverage`."""

    def mark(self) -> Mark | None:
        """What finds the parked place again in a replay of this step."""

    def mark_before(self, agent: str | None) -> Mark | None:
        """The last earlier statement of this agent, or of any, in the last step given marks."""
