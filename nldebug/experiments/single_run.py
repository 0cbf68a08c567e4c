"""One run in progress on a bare target: no session, no statechart, no pauses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from nldebug.debugger.capabilities import JudgesByEffect
from nldebug.debugger.events import Reason, Stop
from nldebug.debugger.target import (
    AdvanceResult,
    Check,
    CheckHit,
    CheckResults,
    Limit,
    Sample,
    Target,
)
from nldebug.errors import BadInput, Failure, Halted, ModelError, NldebugError, OutOfMemory
from nldebug.experiments.command_log import CommandLog

SLICE_SECONDS = 0.25


class RunAborted(Exception):
    """The model failed, broke an assertion or ran out of time."""

    def __init__(self, stop: Stop, cause: NldebugError | None = None) -> None:
        self.stop, self.is_out_of_memory = stop, isinstance(cause, OutOfMemory)


class SingleRun:
    def __init__(
        self,
        target: Target,
        assertions: Sequence[str] = (),
        timeout: float | None = None,
        is_late: Callable[[], bool] = bool,
    ) -> None:
        self.target, self.finished = target, False
        self._assertions = [Check(condition, assertion=True) for condition in assertions]
        self._timeout, self._is_late = timeout, is_late
        self.commands = CommandLog()
        self._judge = target if isinstance(target, JudgesByEffect) else None

    def set_up(self) -> None:
        try:
            self.target.reset()
        except (ModelError, Halted) as error:
            raise RunAborted(replace(self._stop_for(error), abandoned="setup"), error) from None

    def check_assertions(self, advance: AdvanceResult | None = None) -> None:
        """Raise Broke if the run has failed: in this slice, or with none, as it stands."""
        if advance and advance.error is not None:
            raise RunAborted(
                replace(self._stop_for(advance.error), abandoned="step"), advance.error
            )
        findings = advance.findings if advance else self._ask(self._assertions)
        for check in self._assertions:
            if fired := self._fired(check, findings):
                agent = next(iter(fired.entities), None)
                failure = Failure(f"Assertion failed: {check.condition}", agent=agent)
                raise RunAborted(self.stop("assertion", failure))
        if self._is_late():
            raise RunAborted(self._stop_for(Halted()))

    def advance(
        self,
        steps: int | None,
        time: float | None,
        conditions: Sequence[str] = (),
        sampled: Sequence[str] = (),
    ) -> AdvanceResult:
        """A slice of steps, ending early where a condition holds. Check its assertions next."""
        checks = [*self._assertions, *map(Check, conditions)]
        try:
            advance = self.target.advance(Limit(SLICE_SECONDS, steps, time), checks, sampled)
        except Halted as error:
            advance = AdvanceResult(0, error=error)
        self.finished = advance.finished
        return advance

    def holds(self, condition: str, findings: CheckResults | None = None) -> bool:
        """For a condition without effects: what the last slice found, or else the answer now."""
        check = Check(condition)
        return bool(self._fired(check, self._ask([check]) if findings is None else findings))

    def evaluate(self, expression: str, *, has_effects: bool = False) -> Any:
        """A target that finds effects only as they happen raises HasEffects for unexpected ones."""
        try:
            if self._judge is None:
                value = self.target.evaluate(expression)
            elif has_effects:
                value = self._judge.evaluate_with_effects(expression)
            else:
                value = self._judge.evaluate_unless_effects(expression)
        except (ModelError, Halted) as error:
            raise self._failed_in(expression, error, expression=expression) from None
        if has_effects:
            self.commands.add(self.target.steps, f"print {expression}")
        return value

    def execute(self, code: str) -> None:
        self.commands.add(self.target.steps, f"do {code}")
        try:
            self.target.execute(code)
        except (ModelError, Halted) as error:
            raise self._failed_in(code, error) from None

    def unanswered(self, code: str, error: NldebugError, at: Sample | None = None) -> Exception:
        """What to raise for a condition or metric that the target could not answer."""
        if not isinstance(error, ModelError | Halted):
            return BadInput(str(error))
        is_assertion = any(check.condition == code for check in self._assertions)
        broke = self._failed_in(code, error, expression=None if is_assertion else code)
        if at:
            broke.stop = replace(broke.stop, step=at.step, time=at.time)
        return broke

    def can_go_on_after_effects(self) -> bool:
        """Whether what an expression has just changed was undone."""
        return self._judge is not None and not self._judge.is_disturbed

    def stop(self, reason: Reason, failure: Failure | None = None) -> Stop:
        return Stop(reason, self.target.steps, self.target.time, failure=failure)

    def _failed_in(
        self, code: str, error: ModelError | Halted, expression: str | None = None
    ) -> RunAborted:
        stop = replace(self._stop_for(error), expression=expression)
        if isinstance(error, ModelError):
            message = f"`{code}` failed: {error.failure.message}"
            stop = replace(stop, failure=replace(error.failure, message=message))
        return RunAborted(stop, error)

    def _ask(self, checks: Sequence[Check]) -> CheckResults:
        try:
            return self.target.check(checks)
        except Halted as error:
            raise RunAborted(self._stop_for(error)) from None

    def _fired(self, check: Check, findings: CheckResults) -> CheckHit | None:
        if isinstance(finding := findings.get(check), NldebugError):
            raise self.unanswered(str(check.condition), finding)
        return finding

    def _stop_for(self, error: ModelError | Halted) -> Stop:
        if isinstance(error, ModelError):
            return self.stop("error", error.failure)
        return self.stop("timeout", timed_out(self._timeout or 0))


def timed_out(seconds: float) -> Failure:
    return Failure(f"Timed out after {seconds:g} s.")
