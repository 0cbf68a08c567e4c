"""One run, from rest to rest: what it aims for, and whether a slice of steps has ended it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from nldebug.debugger.breakpoints import Breakpoints
from nldebug.debugger.events import Reason, Stop
from nldebug.debugger.history.journal import SETUP
from nldebug.debugger.statements import StepRequest
from nldebug.debugger.stepper import Stepper
from nldebug.debugger.target import AdvanceResult, Check, CheckHit, Limit, Mark
from nldebug.errors import BadInput, Failure, Halted, ModelError, NldebugError, WriteFailed

if TYPE_CHECKING:
    from nldebug.debugger.history.reverse import SeekResult

SLICE_SECONDS = 0.02


@dataclass(frozen=True)
class StopCondition:
    """When a run ends, besides breakpoints and the model's own end."""

    steps: int | None = None
    """How many more steps."""
    time: float | None = None
    until: str | None = None
    scale: float | None = None
    """Keep to real time, this many times as fast."""
    motion: StepRequest | None = None
    mark: Mark | None = None
    slice_seconds: float = SLICE_SECONDS
    """How long a question may have to wait, besides the step in progress."""


class Run:
    def __init__(self, stride: Stepper, breakpoints: Breakpoints, goal: StopCondition) -> None:
        self._stride, self._target = stride, stride.target
        self._breakpoints = breakpoints
        self.goal = goal
        self._last_step = None if goal.steps is None else self._target.steps + goal.steps
        self._until = [] if goal.until is None else [Check(goal.until)]

    def checks(self) -> list[Check]:
        checks = [point.check for point in self._breakpoints.enabled()]
        return list(dict.fromkeys(checks + self._until))

    def limit(self, due_by: float | None) -> Limit:
        steps = None if self._last_step is None else self._last_step - self._target.steps
        marks = [] if self.goal.mark is None else [self.goal.mark]
        return Limit(self.goal.slice_seconds, steps, self.goal.time, due_by, marks)

    def before_start(self) -> Stop | None:
        """The stop, if the goal is met with no step at all."""
        for check in self._until:
            self._target.validate(check)
        findings = {} if self._stride.is_inside else self._target.check(self._until)
        return self.judge(AdvanceResult(0, findings=findings), with_breakpoints=False)

    def judge(self, advance: AdvanceResult, with_breakpoints: bool = True) -> Stop | None:
        """The stop that a slice calls for. Raises BadInput for a condition that is no condition."""
        self._breakpoints.count(advance.logged)
        if isinstance(advance.error, WriteFailed) and advance.error.is_between_steps:
            return self.stop_for_error(advance.error)
        if advance.error is not None:
            part: Any = "step" if self._stride.is_set_up else "setup"
            return replace(self.stop_for_error(advance.error), abandoned=part)
        findings = advance.findings
        hits, broke = self._breakpoints.hits(findings) if with_breakpoints else ([], False)
        assertions = [p.check for p in self._breakpoints.enabled() if p.check.assertion]
        for check in assertions + self._until:
            if isinstance(finding := findings.get(check), NldebugError):
                return self.unanswered(str(check.condition), finding)
        for hit in hits:
            if hit.breakpoint.check.assertion:
                message = f"Assertion failed: {hit.breakpoint.check.condition}"
                failure = Failure(message, agent=next(iter(hit.entities), None))
                return self.stop("assertion", hits=hits, failure=failure)
        causes: dict[Reason, bool] = {
            "breakpoint": bool(hits),
            "until": any(isinstance(findings.get(check), CheckHit) for check in self._until),
            "finished": advance.finished,
            "time": advance.reached_time,
            "steps": self._target.steps == self._last_step,
            "small step": advance.arrived and self.goal.motion is not None,
            "arrived": bool(advance.marks),
            "paused": advance.arrived or broke,
        }
        return next((self.stop(reason, hits=hits) for reason in causes if causes[reason]), None)

    def arrive(self, arrival: SeekResult) -> Stop:
        ending = arrival.advance
        if arrival.failing:
            stop = self.judge(AdvanceResult(0, findings=arrival.failing))
        elif ending and (ending.error or ending.finished):
            ending = AdvanceResult(0, finished=ending.finished, error=ending.error)
            stop = self.judge(ending, with_breakpoints=False)
        else:
            stop = self.stop(arrival.reason, hits=arrival.hits, small_step=self._stride.last_phase)
        return replace(stop or self.stop("arrived"), remark=arrival.remark)

    def stop(self, reason: Reason, **details: Any) -> Stop:
        stride = self._stride
        place = stride.statements.place() if stride.statements else None
        inside: Any = ("setup" if stride.step == SETUP else "step") if stride.is_inside else None
        time = self._target.time
        return Stop(reason, self._target.steps, time, place=place, inside=inside, **details)

    def stop_for_error(self, error: ModelError | Halted) -> Stop:
        if isinstance(error, Halted):
            return self.stop("paused")
        return self.stop("error", failure=error.failure)

    def unanswered(self, expression: str, error: NldebugError) -> Stop:
        if isinstance(error, ModelError):
            message = f"`{expression}` failed: {error.failure.message}"
            failure = replace(error.failure, message=message)
            return self.stop("error", failure=failure, expression=expression)
        if isinstance(error, Halted):
            return self.stop("paused")
        raise BadInput(str(error))
