"""A slice is a run of steps that an engine takes in one call: what it is to do, and what it did."""

from collections.abc import Sequence
from dataclasses import dataclass

from nldebug.errors import Halted, ModelError
from nldebug.netlogo.language.values import Value, ValueHandle

SAVED_VALUE = "__nldebug-memory"
"""The variable in which a guard finds the value that it saved after the step before."""


@dataclass(frozen=True)
class Guard:
    """A reporter that gives false for as long as nothing needs attention.

    `saved_expression` is evaluated after each step at which the condition is false. Its value is
    `SAVED_VALUE` after the next step.
    """

    condition: str
    saved_expression: str | None = None


@dataclass(frozen=True)
class Plan:
    """What each step consists of: go, then the guards, then the sampled reporters."""

    go: str
    guards: tuple[Guard, ...] = ()
    sampled: tuple[str, ...] = ()


@dataclass(frozen=True)
class SliceResult:
    """What `repeat` did.

    The last completed step is *unsettled* when go stopped, a guard gave anything but false, a
    guard or sample failed, or a sample was not a number, string or boolean (later steps could
    change it). Such a step has no row: the caller looks at it again with `observe`.
    """

    steps: int
    stopped: bool
    unsettled: bool
    rows: Sequence[Sequence[Value]]
    """The samples of each settled step; empty when nothing is sampled."""
    saved_values: Sequence[ValueHandle | None]
    """For each guard, the last value of its `saved_expression`."""
    error: ModelError | Halted | None = None
