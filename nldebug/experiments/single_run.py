"""One run in progress on a bare target: no session, no statechart, no pauses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

from nldebug.debugger import stop_rules
from nldebug.debugger.capabilities import JudgesByEffect
from nldebug.debugger.events import Reason, Stop
from nldebug.debugger.stop_rules import Ending, ending_for_error, ending_for_expression
from nldebug.debugger.target import (
    AdvanceResult,
    Check,
    CheckHit,
    CheckResults,
    Limit,
    Sample,
    Target,
)
from nldebug.errors import Failure, Halted, ModelError, NldebugError, OutOfMemory
from nldebug.experiments.command_log import CommandLog

SLICE_SECONDS = 0.25


class RunAborted(Exception):
    """The model failed, broke an assertion or ran out of time."""

    def __init__(self, stop: Stop, cause: NldebugError | None = None) -> None:
        self.stop = stop
        self.is_out_of_memory = isinstance(cause, OutOfMemory)


class SingleRun:
    """Drives a target through one run. Any failure raises RunAborted, and a halt is a time-out."""

    def __init__(
        self,
        target: Target,
        assertions: Sequence[str] = (),
        timeout: float | None = None,
        is_late: Callable[[], bool] = bool,
    ) -> None:
        self.target = target
        self.finished = False
        self.commands = CommandLog()
        self._assertions = [Check(condition, assertion=True) for condition in assertions]
        self._timeout = timeout
        self._is_late = is_late
        self._judge = target if isinstance(target, JudgesByEffect) else None

    def set_up(self) -> None:
        try:
            self.target.reset()
        except (ModelError, Halted) as error:
            stop = self._stop_at(ending_for_error(error))
            raise RunAborted(replace(stop, abandoned="setup"), error) from None

    def check_assertions(self) -> AdvanceResult:
        """Ask them now. The result is as of a slice with no steps."""
        return AdvanceResult(0, findings=self._ask(self._assertions))

    def why_ended(
        self,
        advance: AdvanceResult,
        until: str | None,
        holds: Callable[[str], bool],
        *,
        is_last_step: bool,
        order: Sequence[Reason],
    ) -> Reason | None:
        """None if the run goes on after this slice. `holds` answers `until`."""

        def ask(check: Check) -> CheckHit | None:
            return CheckHit() if holds(str(check.condition)) else None

        check = None if until is None else Check(until)
        ending = stop_rules.why_ended(
            advance, self._assertions, check, is_last_step=is_last_step, ask=ask, order=order
        )
        if ending and (ending.failure or ending.reason == "paused"):
            # The printed command has the assertions already.
            stop = replace(self._stop_at(ending), expression=None)
            errors = (each for each in advance.findings.values() if isinstance(each, NldebugError))
            raise RunAborted(stop, advance.error or next(errors, None))
        if self._is_late():
            raise RunAborted(self._stop_at(Ending("paused")))
        return ending.reason if ending else None

    def advance(
        self,
        steps: int | None,
        time: float | None,
        conditions: Sequence[str] = (),
        sampled: Sequence[str] = (),
    ) -> AdvanceResult:
        """A slice of steps, ending early where a condition holds. Ask `why_ended` next."""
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
        if findings is None:
            findings = self._ask([check])
        if isinstance(result := findings.get(check), NldebugError):
            raise self.failed_in(condition, result)
        return result is not None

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
            raise self.failed_in(expression, error) from None
        if has_effects:
            self.commands.add(self.target.steps, f"print {expression}")
        return value

    def execute(self, code: str) -> None:
        self.commands.add(self.target.steps, f"do {code}")
        try:
            self.target.execute(code)
        except (ModelError, Halted) as error:
            aborted = self.failed_in(code, error)
            aborted.stop = replace(aborted.stop, expression=None)
            raise aborted from None

    def failed_in(self, code: str, error: NldebugError, at: Sample | None = None) -> RunAborted:
        """What to raise for a condition or metric that the target could not evaluate."""
        stop = self._stop_at(ending_for_expression(code, error))
        if at:
            stop = replace(stop, step=at.step, time=at.time)
        return RunAborted(stop, error)

    def can_go_on_after_effects(self) -> bool:
        """Whether what an expression has just changed was undone."""
        return self._judge is not None and not self._judge.is_disturbed

    def stop(self, reason: Reason, failure: Failure | None = None) -> Stop:
        return Stop(reason, self.target.steps, self.target.time, failure=failure)

    def _ask(self, checks: Sequence[Check]) -> CheckResults:
        try:
            return self.target.check(checks)
        except Halted as error:
            raise RunAborted(self._stop_at(ending_for_error(error))) from None

    def _stop_at(self, ending: Ending) -> Stop:
        stop = self.stop(ending.reason, ending.failure)
        if ending.reason == "paused":
            stop = self.stop("timeout", timed_out(self._timeout or 0))
        abandoned: Literal["step"] | None = "step" if ending.is_part_way else None
        return replace(stop, expression=ending.expression, abandoned=abandoned)


def timed_out(seconds: float) -> Failure:
    return Failure(f"Timed out after {seconds:g} s.")
