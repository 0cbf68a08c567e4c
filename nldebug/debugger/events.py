"""What a session tells its listeners. All of it is plain, immutable data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from nldebug.debugger.statements import Place
from nldebug.debugger.target import Check, Sample, SmallStep
from nldebug.errors import Failure


class Mode(StrEnum):
    """The states of the region `mode` in statecharts/debugger.yaml. Each equals its text."""

    NOT_SET_UP = "not set up"
    PAUSED = "paused"
    FINISHED = "finished"
    FLAT_OUT = "flat out"
    REAL_TIME = "real time"
    SMALL_STEP = "small step"
    TRAVELLING = "travelling"

    @property
    def is_at_rest(self) -> bool:
        return self in (Mode.NOT_SET_UP, Mode.PAUSED, Mode.FINISHED)

    def __repr__(self) -> str:
        return repr(self.value)


type PausedState = Literal["between steps", "inside a step", "failed"]
"""The states under `paused`. In `failed`, an error or a halt has left a step half done."""
type HistoryState = Literal["present", "past", "diverged"]
"""The states of the region `history`. In `diverged`, a replay has left the recorded run."""
type Reason = Literal[
    "reset",
    "steps",
    "time",
    "until",
    "finished",
    "breakpoint",
    "small step",
    "paused",
    "arrived",
    "change",
    "diverged",
    "assertion",
    "error",
    "timeout",
]


@dataclass(frozen=True)
class Breakpoint:
    """A check that stops a run, with its number and state."""

    number: int
    check: Check
    enabled: bool = True
    once: bool = False
    """Disable it when it has stopped the run."""
    skip: int = 0
    """How many hits since the last reset pass without stopping."""
    hits: int = 0

    def __str__(self) -> str:
        check = self.check
        if check.changes:
            return f"on change of {check.changes}"
        condition = f" if {check.condition}" if check.condition else ""
        if check.place:
            return f"at {check.place}{f' log {check.log}' if check.log else ''}{condition}"
        if check.event:
            return f"on {check.event}" + (f" of {check.among}" if check.among else "") + condition
        words = f"{'unless' if check.assertion else 'if'} {check.condition}"
        return f"for {check.among} {words}" if check.among else words


@dataclass(frozen=True)
class Hit:
    """A breakpoint that stopped the run, and the entities that caused it."""

    breakpoint: Breakpoint
    entities: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Stop:
    """Why and where the model came to rest. `step` counts the steps that were completed."""

    reason: Reason
    step: int
    time: float | None
    hits: Sequence[Hit] = ()
    failure: Failure | None = None
    small_step: SmallStep | None = None
    abandoned: Literal["setup", "step"] | None = None
    """What was left half done, by an error or a halt."""
    inside: Literal["setup", "step"] | None = None
    """What is parked part-way, and will go on from here."""
    place: Place | None = None
    remark: str | None = None
    expression: str | None = None
    """The condition or report that failed, if the model itself did not."""
    reported: Sequence[str] = ()
    """The final reports before that one. They may have changed the model."""

    def __repr__(self) -> str:
        """Short, for a notebook. `Session.explain` has the whole story."""
        where = f"inside step {self.step + 1}" if self.inside == "step" else f"at step {self.step}"
        causes = [f"{hit.breakpoint} {list(hit.entities[:8])}" for hit in self.hits]
        causes += filter(None, [self.failure.message if self.failure else None, self.remark])
        return f"<Stop {where}: {'; '.join(causes) or self.reason}>"


@dataclass(frozen=True)
class Status:
    """Sent after each command and each slice of a run."""

    mode: Mode = Mode.NOT_SET_UP
    step: int = 0
    time: float | None = None
    steps_per_second: float = 0
    scale: float = 1
    lag: float = 0
    """How many seconds late the last step of a real-time run began."""
    furthest: int = 0
    """The present, which is later than `step` while the session is in the past."""
    paused: PausedState | None = None
    """None unless the mode is `paused`."""
    history: HistoryState = "present"


@dataclass(frozen=True)
class Output:
    """Text that the model or a log point printed."""

    text: str


@dataclass(frozen=True)
class Notice:
    """A warning from nldebug."""

    text: str


@dataclass(frozen=True)
class Sampled:
    """The values of the sampled expressions after each step of a slice."""

    expressions: Sequence[str]
    samples: Sequence[Sample]


@dataclass(frozen=True)
class Intervention:
    """A god event or an injection, made after this many steps."""

    step: int
    description: str


type Event = Stop | Status | Output | Notice | Sampled | Intervention
