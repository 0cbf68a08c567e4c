"""One run, from rest to rest: what it aims for, and whether a slice of steps has ended it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nldebug.debugger.breakpoints import Breakpoints
from nldebug.debugger.events import Hit, Reason, Stop
from nldebug.debugger.history.reverse import SeekResult
from nldebug.debugger.statements import StepRequest
from nldebug.debugger.stepper import SETUP, SLICE_SECONDS, Stepper
from nldebug.debugger.stop_rules import Ending, ending_for_error, ending_for_expression, why_ended
from nldebug.debugger.target import AdvanceResult, Check, CheckHit, Limit, Mark
from nldebug.errors import Halted, ModelError, NldebugError


@dataclass(frozen=True)
class StopCondition:
    """When a run ends, besides breakpoints and the model's own end."""

    steps: int | None = None
    """How many more steps."""
    time: float | None = None
    until: str | None = None
    scale: float | None = None
    """Keep to real time, this many times as fast."""
    step_request: StepRequest | None = None
    mark: Mark | None = None
    slice_seconds: float = SLICE_SECONDS
    """How long a question may have to wait, besides the step in progress."""


class Run:
    """Gives each slice of one run its limit and checks, and turns its result into a stop."""

    def __init__(
        self, stepper: Stepper, breakpoints: Breakpoints, condition: StopCondition
    ) -> None:
        self._stepper = stepper
        self._target = stepper.target
        self._breakpoints = breakpoints
        self.condition = condition
        self._last_step = None if condition.steps is None else self._target.steps + condition.steps
        self._until = [] if condition.until is None else [Check(condition.until)]

    def checks(self) -> list[Check]:
        checks = [point.check for point in self._breakpoints.enabled()]
        return list(dict.fromkeys(checks + self._until))

    def limit(self, due_by: float | None) -> Limit:
        steps = None if self._last_step is None else self._last_step - self._target.steps
        marks = [] if self.condition.mark is None else [self.condition.mark]
        return Limit(self.condition.slice_seconds, steps, self.condition.time, due_by, marks)

    def before_start(self) -> Stop | None:
        """The stop, if the goal is met with no step at all."""
        for check in self._until:
            self._target.validate(check)
        findings = {} if self._stepper.is_inside else self._target.check(self._until)
        return self.stop_for(AdvanceResult(0, findings=findings), with_breakpoints=False)

    def stop_for(self, advance: AdvanceResult, with_breakpoints: bool = True) -> Stop | None:
        """The stop that a slice calls for. Raises BadInput for a condition that is no condition."""
        self._breakpoints.count(advance.logged)
        hits: list[Hit] = []
        has_broken_breakpoint = False
        if with_breakpoints and advance.error is None:
            hits, has_broken_breakpoint = self._breakpoints.hits(advance.findings)
        # An assertion whose hit is skipped does not end the run.
        hit_checks = {hit.breakpoint.check for hit in hits}
        assertions = [
            check
            for check in (point.check for point in self._breakpoints.enabled())
            if check.assertion
            and (check in hit_checks or not isinstance(advance.findings.get(check), CheckHit))
        ]
        until = next(iter(self._until), None)
        is_last_step = self._target.steps == self._last_step
        ending = why_ended(advance, assertions, until, is_last_step=is_last_step)
        if ending and (ending.failure or ending.reason == "paused"):
            return self._stop_at(ending, hits if ending.reason == "assertion" else ())
        if hits:
            return self.stop("breakpoint", hits=hits)
        if ending:
            return self.stop(ending.reason)
        if advance.arrived and self.condition.step_request is not None:
            return self.stop("small step")
        if advance.marks:
            return self.stop("arrived")
        if advance.arrived or has_broken_breakpoint:
            return self.stop("paused")
        return None

    def arrive(self, result: SeekResult) -> Stop:
        ending = result.advance
        if result.failing:
            stop = self.stop_for(AdvanceResult(0, findings=result.failing))
        elif ending and (ending.error or ending.finished):
            ending = AdvanceResult(0, finished=ending.finished, error=ending.error)
            stop = self.stop_for(ending, with_breakpoints=False)
        else:
            stop = self.stop(result.reason, hits=result.hits, small_step=self._stepper.last_phase)
        return replace(stop or self.stop("arrived"), remark=result.remark)

    def stop(self, reason: Reason, **details: Any) -> Stop:
        stepper = self._stepper
        place = stepper.statements.place() if stepper.statements else None
        inside: Any = ("setup" if stepper.step == SETUP else "step") if stepper.is_inside else None
        time = self._target.time
        return Stop(reason, self._target.steps, time, place=place, inside=inside, **details)

    def stop_for_error(self, error: ModelError | Halted) -> Stop:
        return self._stop_at(ending_for_error(error))

    def stop_for_failed_expression(self, expression: str, error: NldebugError) -> Stop:
        return self._stop_at(ending_for_expression(expression, error))

    def _stop_at(self, ending: Ending, hits: Sequence[Hit] = ()) -> Stop:
        expression = ending.expression if ending.failure else None
        stop = self.stop(ending.reason, hits=hits, failure=ending.failure, expression=expression)
        if ending.is_part_way:
            return replace(stop, abandoned="step" if self._stepper.is_set_up else "setup")
        return stop
