"""Taking steps on an engine, and counting them. A step may be parked part-way through."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from nldebug.debugger.target import AdvanceResult, Check, CheckResults, Limit, Pace, Sample
from nldebug.errors import Absent, BadInput, Failure, ModelError, Vanished
from nldebug.netlogo.language.values import ValueHandle, number
from nldebug.netlogo.slices import Guard, Plan, SliceResult
from nldebug.netlogo.target import conditions as checking
from nldebug.netlogo.target.loaded_model import LoadedModel

_TIME_MOVERS = frozenset(["tick", "tick-advance", "run", "system-dynamics-go"])


@dataclass
class _PendingSlice:
    """A lap that has begun."""

    checks: Sequence[Check]
    has_clock: bool
    sampled: int
    ticks: float | None
    unasked: CheckResults
    """The checks that could not be made ready. The lap is then one step, which reports them."""
    parked_at: SliceResult | None = None


@dataclass(frozen=True)
class Count:
    steps: int = 0
    frames: float = 0
    """A tick lasts one frame. So does a step in which no time passes."""
    frames_a_step: float = 1


class StepRunner:
    def __init__(self, opened: LoadedModel) -> None:
        self._opened, self._engine = opened, opened.engine
        self._questions: dict[Check, checking.CompiledCheck] = {}
        self._flight: _PendingSlice | None = None
        self.count = Count()

    @property
    def time(self) -> float | None:
        ticks = self._engine.ticks
        return None if ticks is None else number(ticks)

    def pace(self) -> Pace:
        seconds = self.count.frames / self._opened.frame_rate
        return Pace(seconds, seconds)

    def question(self, check: Check) -> checking.CompiledCheck:
        if check not in self._questions:
            self._questions[check] = checking.question(check, self._engine, self._opened.purity)
        return self._questions[check]

    def ask(
        self, checks: Sequence[Check], memories: dict[Check, ValueHandle | None]
    ) -> CheckResults:
        answers = {
            check: checking.ask(self.question(check), self._engine, memories.get(check))
            for check in checks
        }
        return {check: answer for check, answer in answers.items() if answer is not None}

    def begin(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult | Callable[[], SliceResult]:
        """The work of a lap, to be run and then given to `end`; or why none is needed."""
        time_guards = self._time_guards(limit.time)
        if self._has_reached(limit.time):
            return AdvanceResult(0, reached_time=True)
        guards: dict[Check, Guard] = {}
        memories: list[ValueHandle | None] = []
        unasked: dict[Check, ModelError] = {}
        for check in dict.fromkeys(checks):
            try:
                guard = self.question(check).guard
                memories.append(
                    self._engine.hold(guard.saved_expression) if guard.saved_expression else None
                )
                guards[check] = guard
            except Absent as error:
                unasked[check] = Vanished(Failure(str(error)))
            except ModelError as error:
                unasked[check] = checking.classified(error)
        memories += [None] * len(time_guards)
        ticks = self._engine.ticks
        clock = ["ticks"] if sampled and ticks is not None else []
        plan = Plan(self._opened.go, (*guards.values(), *time_guards), (*sampled, *clock))
        self._flight = _PendingSlice(list(guards), bool(clock), len(sampled), ticks, unasked)
        steps = 1 if unasked else self._steps_allowed(limit)
        return lambda: self._engine.repeat(plan, memories, steps, limit.wall_seconds)

    def park(self, so_far: SliceResult | None) -> AdvanceResult:
        """The steps that the lap completed before the one that is now parked."""
        flight = self._flight
        if flight is None or so_far is None or flight.parked_at is not None:
            return AdvanceResult(0)
        flight.parked_at = so_far
        return AdvanceResult(so_far.steps, samples=self._take_in(so_far, flight))

    def end(
        self, lap: SliceResult, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        flight, self._flight = cast(_PendingSlice, self._flight), None
        if earlier := flight.parked_at:
            # The checks and samples may have been changed while it was parked.
            rest = lap.steps - earlier.steps
            lap = replace(lap, steps=rest, unsettled=rest > 0, rows=(), memories=earlier.memories)
        samples = self._take_in(lap, flight)
        findings = dict(flight.unasked)
        if lap.unsettled:
            memories = dict(zip(flight.checks, lap.memories, strict=False))
            findings |= self.ask([check for check in checks if check not in findings], memories)
            if sampled:
                values = [self._value_or_error(each) for each in sampled]
                samples.append(Sample(self.count.steps, self.time, values))
        reached = self._has_reached(limit.time)
        return AdvanceResult(lap.steps, lap.stopped, reached, findings, samples, lap.error)

    def _take_in(self, lap: SliceResult, flight: _PendingSlice) -> list[Sample]:
        count, ticks = self.count, self._engine.ticks
        samples = [
            Sample(step, cast(float, row[-1]) if flight.has_clock else None, row[: flight.sampled])
            for step, row in enumerate(lap.rows, count.steps + 1)
        ]
        if lap.steps:
            passed = 0 if ticks is None or flight.ticks is None else ticks - flight.ticks
            frames = passed if passed > 0 else lap.steps
            self.count = Count(count.steps + lap.steps, count.frames + frames, frames / lap.steps)
            flight.ticks = ticks
        return samples

    def _value_or_error(self, expression: str) -> Any:
        try:
            return self._engine.observe(expression)
        except ModelError as error:
            return error

    def _has_reached(self, time: float | None) -> bool:
        ticks = None if time is None else self.time
        return time is not None and ticks is not None and ticks >= time

    def _time_guards(self, time: float | None) -> list[Guard]:
        if time is None or not math.isfinite(time):
            return []
        if self.time is None or not self._opened.go_uses(_TIME_MOVERS):
            raise BadInput("This model's go never ticks, so no time would be reached. Count steps.")
        return [Guard(f"ticks >= {float(time)!r}")]

    def _steps_allowed(self, limit: Limit) -> int | None:
        if limit.due_by is None:
            return limit.steps
        frames_behind = limit.due_by * self._opened.frame_rate - self.count.frames
        due = 1 + max(int(frames_behind / self.count.frames_a_step), 0)
        return min(due, limit.steps or due)
