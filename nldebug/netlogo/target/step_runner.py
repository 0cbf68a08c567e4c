"""Taking steps on an engine, and counting them. A step may be suspended part-way through."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

from nldebug.debugger.target import AdvanceResult, Check, CheckResults, Limit, Pace, Sample
from nldebug.errors import Absent, BadInput, Failure, ModelError, Vanished, value_or_error
from nldebug.netlogo.language.values import ValueHandle, number
from nldebug.netlogo.slices import Guard, Plan, SliceResult
from nldebug.netlogo.target import conditions
from nldebug.netlogo.target.loaded_model import LoadedModel

_TIME_MOVERS = frozenset(["tick", "tick-advance", "run", "system-dynamics-go"])


@dataclass
class _PendingSlice:
    """A slice that has begun."""

    checks: Sequence[Check]
    has_clock: bool
    sampled: int
    ticks: float | None
    failed_checks: CheckResults
    """The checks that could not be made ready. The slice is then one step, which reports them."""
    suspended_at: SliceResult | None = None


@dataclass(frozen=True)
class Count:
    """How far a run has come, in steps and in frames of the view."""

    steps: int = 0
    frames: float = 0
    """A tick lasts one frame. So does a step in which no time passes."""
    frames_a_step: float = 1


class StepRunner:
    """Plans each slice of steps, and turns the engine's result into an `AdvanceResult`."""

    def __init__(self, loaded: LoadedModel) -> None:
        self._loaded = loaded
        self._engine = loaded.engine
        self._compiled: dict[Check, conditions.CompiledCheck] = {}
        self._pending: _PendingSlice | None = None
        self.count = Count()

    @property
    def time(self) -> float | None:
        ticks = self._engine.ticks
        return None if ticks is None else number(ticks)

    def pace(self) -> Pace:
        seconds = self.count.frames / self._loaded.frame_rate
        return Pace(seconds, seconds)

    def compile_check(self, check: Check) -> conditions.CompiledCheck:
        if check not in self._compiled:
            self._compiled[check] = conditions.compile_check(
                check, self._engine, self._loaded.purity
            )
        return self._compiled[check]

    def evaluate(
        self, checks: Sequence[Check], saved_values: dict[Check, ValueHandle | None]
    ) -> CheckResults:
        answers = {
            check: conditions.evaluate(
                self.compile_check(check), self._engine, saved_values.get(check)
            )
            for check in checks
        }
        return {check: answer for check, answer in answers.items() if answer is not None}

    def begin(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult | Callable[[], SliceResult]:
        """The work of a slice, to be run and then given to `end`; or why none is needed."""
        time_guards = self._time_guards(limit.time)
        if self._has_reached(limit.time):
            return AdvanceResult(0, reached_time=True)
        guards: dict[Check, Guard] = {}
        saved_values: list[ValueHandle | None] = []
        failed_checks: dict[Check, ModelError] = {}
        for check in dict.fromkeys(checks):
            try:
                guard = self.compile_check(check).guard
                saved_values.append(
                    self._engine.hold(guard.saved_expression) if guard.saved_expression else None
                )
                guards[check] = guard
            except Absent as error:
                failed_checks[check] = Vanished(Failure(str(error)))
            except ModelError as error:
                failed_checks[check] = conditions.classified(error)
        saved_values += [None] * len(time_guards)
        ticks = self._engine.ticks
        clock = ["ticks"] if sampled and ticks is not None else []
        plan = Plan(self._loaded.go, (*guards.values(), *time_guards), (*sampled, *clock))
        self._pending = _PendingSlice(list(guards), bool(clock), len(sampled), ticks, failed_checks)
        steps = 1 if failed_checks else self._steps_allowed(limit)
        return lambda: self._engine.repeat(plan, saved_values, steps, limit.wall_seconds)

    def suspend(self, so_far: SliceResult | None) -> AdvanceResult:
        """The steps that the slice completed before the one that is now suspended."""
        pending = self._pending
        if pending is None or so_far is None or pending.suspended_at is not None:
            return AdvanceResult(0)
        pending.suspended_at = so_far
        return AdvanceResult(so_far.steps, samples=self._record(so_far, pending))

    def end(
        self, result: SliceResult, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        pending = cast(_PendingSlice, self._pending)
        self._pending = None
        if earlier := pending.suspended_at:
            # The checks and samples may have been changed while it was suspended.
            rest = result.steps - earlier.steps
            result = replace(
                result, steps=rest, unsettled=rest > 0, rows=(), saved_values=earlier.saved_values
            )
        samples = self._record(result, pending)
        findings = dict(pending.failed_checks)
        if result.unsettled:
            saved_values = dict(zip(pending.checks, result.saved_values, strict=False))
            findings |= self.evaluate(
                [check for check in checks if check not in findings], saved_values
            )
            if sampled:
                values = [value_or_error(self._engine.observe, each) for each in sampled]
                samples.append(Sample(self.count.steps, self.time, values))
        reached = self._has_reached(limit.time)
        return AdvanceResult(result.steps, result.stopped, reached, findings, samples, result.error)

    def _record(self, result: SliceResult, pending: _PendingSlice) -> list[Sample]:
        count = self.count
        ticks = self._engine.ticks
        samples = [
            Sample(
                step, cast(float, row[-1]) if pending.has_clock else None, row[: pending.sampled]
            )
            for step, row in enumerate(result.rows, count.steps + 1)
        ]
        if result.steps:
            passed = 0 if ticks is None or pending.ticks is None else ticks - pending.ticks
            frames = passed if passed > 0 else result.steps
            self.count = Count(
                count.steps + result.steps, count.frames + frames, frames / result.steps
            )
            pending.ticks = ticks
        return samples

    def _has_reached(self, time: float | None) -> bool:
        ticks = None if time is None else self.time
        return time is not None and ticks is not None and ticks >= time

    def _time_guards(self, time: float | None) -> list[Guard]:
        if time is None or not math.isfinite(time):
            return []
        if self.time is None or not self._loaded.go_uses(_TIME_MOVERS):
            raise BadInput("This model's go never ticks, so no time would be reached. Count steps.")
        return [Guard(f"ticks >= {float(time)!r}")]

    def _steps_allowed(self, limit: Limit) -> int | None:
        if limit.due_by is None:
            return limit.steps
        frames_behind = limit.due_by * self._loaded.frame_rate - self.count.frames
        due = 1 + max(int(frames_behind / self.count.frames_a_step), 0)
        return min(due, limit.steps or due)
