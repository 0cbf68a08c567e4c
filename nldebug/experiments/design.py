"""What an experiment asks for, and the runs that follow from it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, overload

from nldebug.errors import BadInput

SEED = "random-seed"
"""The variable whose values are the runs' seeds."""
MOST_RUNS = 10**8
MOST_POINTS = 10**6


@dataclass(frozen=True)
class Stepped(Sequence[int | float]):
    """From first to last. Counted in decimal, so that 0.1 three times is 0.3."""

    first: Decimal
    step: Decimal
    last: Decimal

    def __post_init__(self) -> None:
        span = f"From {self.first} to {self.last} in steps of {self.step}"
        if not all(each.is_finite() and math.isfinite(each) for each in vars(self).values()):
            raise BadInput(f"{span}: these must be finite numbers.")
        if not float(self.step) or (self.last - self.first) * self.step < 0:
            raise BadInput(f"{span} never arrives.")
        if (self.last - self.first) / self.step >= MOST_RUNS:
            raise BadInput(f"{span} is more than the limit of {MOST_RUNS:,} values.")

    def __len__(self) -> int:
        return int((self.last - self.first) / self.step) + 1

    @overload
    def __getitem__(self, index: int) -> int | float: ...
    @overload
    def __getitem__(self, index: slice) -> list[int | float]: ...
    def __getitem__(self, index: int | slice) -> int | float | list[int | float]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        value = self.first + self.step * range(len(self))[index]
        return int(value) if value == value.to_integral_value() else float(value)


ValueSets = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Run:
    """One run of an experiment. The first has the number 1."""

    number: int
    seed: int
    settings: Mapping[str, Any]
    """The value of each variable that the experiment gives this run."""


@dataclass(frozen=True)
class Design:
    """The runs of an experiment, when they end and what they measure.

    A progress file holds a digest of this class's `repr`, so its name and fields must stay.
    """

    saved_as: str | None = None
    """The name of a BehaviorSpace experiment, whose way of counting steps then applies."""
    varied: ValueSets = field(default_factory=dict)
    subexperiments: Sequence[ValueSets] = ()
    repetitions: int = 1
    seeds: Sequence[int] | None = None
    """One for each repetition, the same for every combination of values."""
    sequential: bool = True
    """Repeat each combination before going on to the next."""
    setup: str | None = None
    go: str | None = None
    before_experiment: str = ""
    after_run: str = ""
    after_experiment: str = ""
    steps: int | None = None
    until_time: float | None = None
    until: str | None = None
    timeout: float | None = None
    assertions: Sequence[str] = ()
    metrics: Sequence[str] = ()
    every_step: bool = True
    metric_condition: str | None = None
    every: float | None = None
    """Measure on a grid: of time with `until_time`, else of steps."""
    updates_plots: bool = True

    @property
    def variables(self) -> list[str]:
        sets = (self.varied, *self.subexperiments)
        return list(dict.fromkeys(name for each in sets for name in each))

    @property
    def parameters(self) -> list[str]:
        """The variables, less the seed."""
        return [name for name in self.variables if name.lower() != SEED]

    @property
    def uses_first_seed(self) -> bool:
        return not self.seeds and self.parameters == self.variables

    @property
    def run_count(self) -> int:
        return self.repetitions * sum(math.prod(map(len, each.values())) for each in self.parts())

    @property
    def only_at_end(self) -> bool:
        return not (self.every_step or self.metric_condition or self.every)

    @property
    def is_timed(self) -> bool:
        """Whether the measurements of different runs line up by time, not by step."""
        return self.every is not None and self.until_time is not None

    def grid(self) -> Sequence[int | float]:
        end = self.steps if self.until_time is None else self.until_time
        return Stepped(Decimal(0), Decimal(str(self.every)), Decimal(str(end)))

    def parts(self) -> list[ValueSets]:
        """The sets whose combinations are run, each with its variables in the columns' order."""
        merged = [{**self.varied, **each} for each in self.subexperiments or [{}]]
        return [{name: each[name] for name in self.variables if name in each} for each in merged]

    def runs(self, first_seed: int) -> Iterator[Run]:
        return (self.run(number, first_seed) for number in range(1, self.run_count + 1))

    def run(self, number: int, first_seed: int) -> Run:
        if self.sequential:
            combination, repetition = divmod(number - 1, self.repetitions)
        else:
            repetition, combination = divmod(number - 1, self.run_count // self.repetitions)
        settings = self._combination(combination)
        seed = self.seeds[repetition] if self.seeds else seed_after(first_seed, number - 1)
        seed = next((value for name, value in settings.items() if name.lower() == SEED), seed)
        return Run(number, int(seed), settings)

    def check(self) -> None:
        if self.repetitions < 1:
            raise BadInput("An experiment needs at least one repetition.")
        if self.steps is not None and (self.steps < 0 or self.steps != int(self.steps)):
            raise BadInput(f"The steps must be a whole number from 0 up, not {self.steps}.")
        if self.until_time is not None and not 0 <= self.until_time < math.inf:
            raise BadInput(f"The time to run until must be from 0 up, not {self.until_time}.")
        if self.timeout is not None and not self.timeout > 0:
            raise BadInput(f"The time limit must be above 0 seconds, not {self.timeout:g}.")
        if self.every is not None:
            self._check_grid(self.every)
        for part in self.parts():
            for name, values in part.items():
                if not len(values):
                    raise BadInput(f"{name} is to be varied, but has no values.")
                if name.lower() == SEED:
                    if self.seeds:
                        raise BadInput(f"--seeds has no meaning where {SEED} is varied.")
                    _check_seeds(values)
        _check_seeds(self.seeds or ())
        if self.run_count > MOST_RUNS:
            raise BadInput(f"{self.run_count:,} runs are more than the limit of {MOST_RUNS:,}.")

    def _check_grid(self, every: float) -> None:
        if self.steps is None and self.until_time is None:
            raise BadInput("--every needs an end: give --steps or --until-time.")
        if not 0 < every < math.inf or (self.until_time is None and every != int(every)):
            raise BadInput(
                f"--every takes a whole number of steps, or with --until-time a time above 0, "
                f"not {every:g}."
            )
        if len(self.grid()) > MOST_POINTS:
            raise BadInput(
                f"A run would be measured more than the limit of {MOST_POINTS:,} times. "
                "Give a larger --every."
            )

    def _combination(self, index: int) -> dict[str, Any]:
        """In sequential order the last variable changes fastest, otherwise the first."""
        for part in self.parts():
            size = math.prod(map(len, part.values()))
            if index < size:
                break
            index -= size
        chosen = {}
        for name in reversed(list(part)) if self.sequential else part:
            index, place = divmod(index, len(part[name]))
            chosen[name] = part[name][place]
        return {name: chosen[name] for name in part}


def seed_after(first: int, offset: int) -> int:
    """Seeds stay within what NetLogo and NumPy both take."""
    return first + offset - 2**31 if first < 2**31 <= first + offset else first + offset


def _check_seeds(seeds: Sequence[Any]) -> None:
    for seed in seeds[:2] if isinstance(seeds, Stepped | range) else seeds:
        if not re.fullmatch(r"-?\d{1,20}", str(seed)):
            raise BadInput(f"A seed must be a whole number of up to 20 digits, not {seed!s:.40}.")
