"""What the debugger needs from a simulation, whatever its formalism.

One thread creates a target and makes every call on it, except `halt`.
Expressions, conditions and code are text in the model's own language. A target compiles each
once and keeps it; they stay valid across `reset`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from nldebug.debugger.file_system import FileSystem
from nldebug.debugger.input_log import InputLog
from nldebug.debugger.saved_values import savable
from nldebug.debugger.user import User
from nldebug.errors import BadInput, Halted, ModelError, NldebugError

type Mark = Mapping[str, Any]
"""A place inside a step, as JSON. Only the target that gave it can read it."""


class RawValue(str):
    """A value as typed in a terminal. The target reads it as a constant, never as code."""


@dataclass(frozen=True)
class Trial:
    """A run's place in an experiment, which a NetLogo model can ask for."""

    number: int
    experiment: str | None = None
    """The name of a saved experiment. As in BehaviorSpace, its runs skip `startup`."""
    updates_plots: bool = True

    def __str__(self) -> str:
        if self.experiment is None:
            return str(self.number)
        return f"{self.number}{'+plots' * self.updates_plots}:{self.experiment}"


@dataclass(frozen=True)
class Launch:
    """Everything that decides a run."""

    model: str
    seed: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    engine: str = "auto"
    netlogo_home: Path | None = None
    setup: str | None = None
    go: str | None = None
    classic: bool = False
    parallel: bool = False
    """Parallel DEVS was asked for. With neither this nor `classic`, the model gives the mode."""
    asks_for_mode: bool = True
    """Refuse a DEVS model whose mode is in doubt. A recorded run has had its mode."""
    late_settings: bool = False
    """Set a DEVS global only after its file has run, as in replay files that do not say."""
    plain_sum: bool = False
    """A DEVS model's `sum` rounds as on Python 3.11, as in replay files that do not say."""
    reseed: bool = False
    """Seed again after setup, for a model whose setup fixes the seed."""
    netlogo_version: str | None = None
    trial: Trial | None = None
    probes: bool = False
    """Be able to stop inside a step."""
    coverage: bool = False
    notes_files: bool = False
    """Note the files that the model uses, so that no result replaces one."""
    history_budget: int | None = None
    """Bytes for snapshots. With None, the session keeps a journal but cannot go back."""

    def __post_init__(self) -> None:
        if self.classic and self.parallel:
            raise BadInput("Give either --classic or --parallel.")


@dataclass(frozen=True)
class TargetIO:
    """A target's ways to the outside: the model's output, its own warnings, and the user."""

    output: Callable[[str], None]
    notice: Callable[[str], None]
    log: Callable[[str], None] | None = None
    """For log points, which unlike the model's output also show in a replay."""
    input_log: InputLog | None = None
    """Whatever a run reads from outside goes through it."""
    user: Callable[[], User] = User
    files: FileSystem | None = None
    """Where the model's file operations go. With None they reach the disk unobserved."""


@dataclass(frozen=True)
class About:
    """What runs the model."""

    engine: str
    description: str
    versions: Mapping[str, str] = field(default_factory=dict)
    """Versions that decide the run, as they go into results: `{"netlogo": "6.4.0"}`."""
    options: Sequence[str] = ()
    """Command-line words that choose the same engine again."""


@dataclass(frozen=True)
class Check:
    """A question asked after every step.

    With `among`, the condition is asked of each entity of that group. With `event`, the check
    fires for members of `among` (by default the usual entities) that the step created or
    removed, and that meet the condition if there is one: the dead as they were last seen.
    An `assertion` fires when its condition is false.

    With `place`, it is asked before each run of that statement instead, as the running agent;
    with `log` too, it prints that expression and does not fire. With `changes`, it fires when
    that expression's value has changed, as soon as the target can tell.
    """

    condition: str | None = None
    among: str | None = None
    event: Literal["birth", "death"] | None = None
    assertion: bool = False
    place: str | None = None
    log: str | None = None
    changes: str | None = None
    is_template: bool = False
    """Whether `log` is text with `{expression}` parts, rather than one expression."""

    @property
    def is_inside(self) -> bool:
        return self.place is not None or self.changes is not None


@dataclass(frozen=True)
class CheckHit:
    """A check fired. `details` holds whatever else helps to see why."""

    entities: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


CheckResults = Mapping[Check, CheckHit | NldebugError]
"""The checks that fired or could not be answered. A condition that is neither true nor false
gives BadInput, one that reached for something gone gives Vanished, any other a ModelError."""


@dataclass(frozen=True)
class Sample:
    """The values of some expressions after one step. One that failed holds its ModelError."""

    step: int
    time: float | None
    values: Sequence[Any]


@dataclass(frozen=True)
class Limit:
    """When `advance` returns at the latest. It always lets the current step end."""

    wall_seconds: float
    steps: int | None = None
    time: float | None = None
    due_by: float | None = None
    """Real time: start no step, after the first, that is due later than this (see `Pace`)."""
    marks: Sequence[Mark] = ()
    """Places in the current step at which to return."""


@dataclass(frozen=True)
class AdvanceResult:
    """What `advance` did. Findings belong to the last completed step."""

    steps: int
    finished: bool = False
    reached_time: bool = False
    findings: CheckResults = field(default_factory=dict)
    samples: Sequence[Sample] = ()
    error: ModelError | Halted | None = None
    """Why the step after the completed ones did not complete."""
    arrived: bool = False
    """A small step has ended, or an interruption has taken effect."""
    marks: tuple[int, ...] = ()
    """Which of the limit's marks it stands at."""
    logged: Mapping[Check, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Pace:
    """Where the model stands, and when its next step is due, in seconds of real time."""

    now: float
    due: float


@dataclass(frozen=True)
class Entity:
    """An agent or a component. Connections map a label to the names at its other end."""

    name: str
    variables: Mapping[str, Any]
    connections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    children: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """The variables of many entities, by column. None fills in where one lacks a variable."""

    names: Sequence[str]
    columns: Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Column:
    """A value for each member of a group, in the order of the group's table."""

    values: Sequence[Any]


savable(Column)


class Target(Protocol):
    """A model that is loaded, and ready to run once `reset` has been called."""

    @property
    def about(self) -> About: ...

    @property
    def steps(self) -> int:
        """Steps completed since the last reset."""

    @property
    def time(self) -> float | None:
        """Simulated time, or None for a model that keeps none."""

    def reset(self) -> None:
        """Go to step 0 as if freshly opened. After ModelError or Halted it can be inspected."""

    def advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        """Run steps until the limit, the model's end, an error, findings or a failed sample."""

    def pace(self) -> Pace: ...

    def validate(self, watched: Check | str) -> None:
        """Raise BadInput unless this compiles, and HasEffects if it could change the run."""

    def check(self, checks: Sequence[Check]) -> CheckResults:
        """Ask accepted checks now. Those with an event never fire here."""

    def evaluate(self, expression: str) -> Any:
        """The expression's value, without disturbing the run's random numbers."""

    def format(self, value: Any) -> str:
        """A value as the model's language writes it."""

    def plain(self, value: Any) -> Any:
        """A value as JSON can hold it."""

    def names(self) -> Sequence[str]:
        """The model's own words, for completion."""

    def groups(self) -> Sequence[str]:
        """The groups that `inspect` turns into tables, the usual one first."""

    def inspect(self, what: str | None) -> Entity | Table:
        """One entity or a group of them. None is the model as a whole."""

    def modify(self, entity: str | None, variable: str, value: Any) -> None:
        """God event: give a variable a value, on one entity or on each of a group.

        Of a Column, each member gets its own.
        """

    def assign(self, text: str) -> None:
        """God event: what follows `set` at the prompt, in the model's own language."""

    def execute(self, code: str) -> None:
        """God event: run any code."""

    def halt(self) -> None:
        """From any thread: abandon the model code that is running. Does nothing if none is."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class SmallStep:
    """One phase of a step and what it found. The last phase of a step carries the `advance`."""

    name: str
    found: Mapping[str, Any]
    advance: AdvanceResult | None = None
