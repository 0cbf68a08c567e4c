"""The optional protocols of targets that can go back in time."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from nldebug.debugger.target import Check, Launch, SmallStep


@dataclass(frozen=True)
class Risks:
    """What the journal does not cover, each in words that complete "The model …"."""

    writes: str | None = None
    """Effects that a replay would have a second time."""
    reads: str | None = None
    """Input that may differ in a replay."""
    is_unrepeatable: bool = False
    """Some input is bound to differ, as the clock is."""


@runtime_checkable
class SupportsReplay(Protocol):
    """The same launch and journal give the same run again. `reset` keeps the loaded code."""

    def digest(self) -> str:
        """A short hash of the whole state, random state included, and the same on any engine."""

    def mute(self, muted: bool) -> None:
        """While muted, the model leaves its files alone. This lasts across `reset`."""

    def risks(self) -> Risks: ...

    def files(self) -> Mapping[Path, str]:
        """The files of the model's code, its own first, each with a hash of what was loaded."""

    def reread(self) -> bool:
        """Load the files again for the next `reset`, and say whether they changed.

        After BadInput, the target is as it was.
        """


@runtime_checkable
class RunsPython(Protocol):
    """The model is written in Python, whose version and hash seed bear on a replay file."""

    def matches_legacy(self, digest: str) -> bool:
        """Whether this is the present state's digest in an older form. May raise Uncheckable."""


class Uncheckable(Exception):
    """A digest differs, but may do so for the same state. Its message completes "The model …"."""


class Replayer(Protocol):
    """A run's history, as a target that has been disturbed needs it."""

    def can_replay_to_here(self) -> bool:
        """Whether a replay would give this moment again, with no second effects."""

    def replay_to_here(self) -> None:
        """Do so if it can be done. Within a slice of steps, it waits for that slice's end."""


@runtime_checkable
class JudgesByEffect(Protocol):
    """`validate` lets any expression pass, and the target undoes what evaluating it changes.

    A check or a sample that changes something gives HasEffects.
    """

    @property
    def is_disturbed(self) -> bool:
        """A change could not be undone in place. A `reset` or a `restore` ends this."""

    def undo_looks_with(self, replayer: Replayer) -> None: ...

    def evaluate_unless_effects(self, expression: str) -> Any:
        """As a sample: HasEffects if it changes something."""

    def evaluate_with_effects(self, expression: str) -> Any:
        """For a metric, or the end of a run: what it changes stays changed."""


@runtime_checkable
class SupportsLazyFiles(Protocol):
    """The model's files become known only as its code runs."""

    def expect(self, files: Sequence[Path]) -> None:
        """Load those of these files that exist, so that `files` has them."""


@dataclass(frozen=True)
class Snapshot:
    """A copy of a target's state, which only that target can read."""

    state: object
    size: int
    """About how many bytes it keeps alive."""


@runtime_checkable
class SupportsSnapshots(Protocol):
    """A cache over replay. A snapshot can be restored any number of times, until `reread`."""

    def snapshot(self) -> Snapshot | None:
        """Between steps. None if this state cannot be copied exactly."""

    def restore(self, snapshot: Snapshot) -> None:
        """From anywhere, also from inside a step or after an error or a `reset`."""


@runtime_checkable
class ExplainsSnapshots(Protocol):
    """A target that can tell what kept it from taking a snapshot."""

    def snapshot_obstacle(self) -> str | None:
        """A sentence on why the last `snapshot` gave None. None if that is not worth telling."""


@runtime_checkable
class SupportsExport(Protocol):
    """The world can be written to a file."""

    def export_world(self, path: Path) -> None: ...


@runtime_checkable
class SupportsFullFormat(Protocol):
    """`format` may leave out parts of a value."""

    def in_full(self, value: Any) -> str:
        """Text that differs whenever the value does."""


@runtime_checkable
class SupportsRelaunch(Protocol):
    """One target can serve several runs of its model."""

    def relaunch(self, launch: Launch) -> None:
        """Become freshly opened for another run of the model, faster than opening it."""


@runtime_checkable
class SupportsIdleTime(Protocol):
    """Simulated time, which is in seconds, moves on between steps."""

    def idle_until(self, seconds: float) -> None:
        """Let time pass, up to `Pace.due` at most, with no step."""


@runtime_checkable
class SupportsSmallSteps(Protocol):
    """A step can be taken in parts. `advance` completes a step that was begun this way."""

    def small_step(self, checks: Sequence[Check], sampled: Sequence[str]) -> SmallStep: ...

    def position(self) -> str | None:
        """The part that comes next, or None between steps."""


@runtime_checkable
class SupportsInjection(Protocol):
    """The model has input ports that take values from outside."""

    def inject(self, port: str, value: Any, time: float | None) -> None:
        """Deliver a value to an input port at a simulated time, by default now."""


@runtime_checkable
class SupportsSeedChecks(Protocol):
    """A target whose model's own code could override the run's seed."""

    def may_fix_seed(self) -> bool:
        """False if the code shows that setup does not. None of it is run."""

    def reset_finding_seeds(self) -> Sequence[str]:
        """Reset, and say where setup seeds a generator, each as `seed() at model.py:3`."""

    def may_vary_later(self, expressions: Sequence[str]) -> bool:
        """False if the code shows that equal worlds after setup give equal runs and values."""

    def world_digest(self) -> str:
        """A hash of the state, which need not cover what `generator_states` does."""

    def generator_states(self) -> Sequence[object]:
        """One value for each source that the run's seed sets. Drawing on it changes the value."""


@runtime_checkable
class SupportsOwnGenerators(Protocol):
    """A target whose model can make random generators of its own."""

    def own_generator_states(self) -> Set[object]:
        """Those of the generators that it holds now. `world_digest` leaves them out."""
