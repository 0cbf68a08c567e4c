"""Whole steps, flat out, and single phases."""

import sys
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from nldebug.debugger.target import (
    AdvanceResult,
    Check,
    CheckResults,
    Limit,
    Pace,
    Sample,
    SmallStep,
)
from nldebug.devs.debugging import views
from nldebug.devs.debugging.checks import findings_of
from nldebug.devs.kernel.phases import PHASES
from nldebug.devs.kernel.rules import TimeStandsStill
from nldebug.devs.kernel.scheduler import not_after
from nldebug.devs.kernel.structure import INFINITY
from nldebug.devs.target.core import Core
from nldebug.errors import BadInput, Halted, ModelError, NldebugError


class Running(Core):
    def advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        self._refuse_if_broken()
        while self._stepper.position is not None:
            if (advance := self.small_step(checks, sampled).advance) is not None:
                return advance
        kernel, first = self._kernel, self.steps
        is_explained = limit.steps == 1 or any(check.changes for check in checks)
        kernel.recording = self._messages_watched or is_explained
        samples: list[Sample] = []
        findings: CheckResults = {}
        last = sys.maxsize if limit.steps is None else first + limit.steps
        end = INFINITY if limit.time is None else limit.time

        def run() -> tuple[bool, bool]:
            nonlocal findings
            deadline, horizon = perf_counter() + limit.wall_seconds, end
            later = end if limit.due_by is None else min(end, limit.due_by)
            watched = bool(checks or sampled)
            self._changes.watch(checks, mid_step=False)
            while kernel.steps < last:
                most = 1 if watched or horizon != later else last - kernel.steps
                if self._steps(horizon, most, deadline) < most:
                    break
                if watched:
                    findings = self._observe(checks, sampled, samples)
                    values = samples[-1].values if sampled else ()
                    if findings or any(isinstance(value, NldebugError) for value in values):
                        break
                if perf_counter() > deadline:
                    break
                horizon = later
            if kernel.finished:
                return True, False
            reached = not not_after(kernel.agenda.next_time(), end)
            if reached and not findings and kernel.steps < last:
                kernel.agenda.idle_until(end)
                return False, True
            return False, False

        try:
            finished, reached = self._run(run)
        except (ModelError, Halted) as error:
            return AdvanceResult(self.steps - first, samples=samples, error=error)
        return AdvanceResult(self.steps - first, finished, reached, findings, samples)

    def small_step(self, checks: Sequence[Check], sampled: Sequence[str]) -> SmallStep:
        self._refuse_if_broken()
        name = self._stepper.position or PHASES[0]
        self._kernel.recording = True
        self._run(lambda: self._changes.watch(checks, mid_step=name != PHASES[0]))
        outcomes: list[SmallStep | NldebugError | None] = []
        self._stepper.small_step(lambda phase: outcomes.append(self._perform(phase)))
        (outcome,) = outcomes
        if outcome is None:
            self._stepper.send("nothing due")
            return SmallStep(name, {"imminent": []}, AdvanceResult(0, finished=True))
        if not isinstance(outcome, SmallStep):
            self._stepper.send("nothing due" if name == PHASES[0] else "fail")
            if not isinstance(outcome, ModelError | Halted):
                raise outcome
            return SmallStep(name, {}, AdvanceResult(0, error=outcome))
        if name != PHASES[-1]:
            return outcome
        samples: list[Sample] = []
        findings, finished = self._run(
            lambda: (self._observe(checks, sampled, samples), self._kernel.finished)
        )
        return SmallStep(name, outcome.found, AdvanceResult(1, finished, False, findings, samples))

    def position(self) -> str | None:
        return self._stepper.position

    def pace(self) -> Pace:
        mid_step = self._stepper.position is not None
        return Pace(self.time, self.time if mid_step else self._kernel.agenda.next_time())

    def idle_until(self, seconds: float) -> None:
        if self._stepper.position is None and not self._stepper.broken:
            self._kernel.agenda.idle_until(min(seconds, self._kernel.end_time))

    def _steps(self, limit: float, most: int, deadline: float) -> int:
        try:
            return self._changes.during(self._kernel.run, limit, most, deadline)
        except BaseException as error:
            if not isinstance(error, TimeStandsStill):
                self._stepper.send("fail")
            raise

    def _perform(self, phase: str) -> SmallStep | NldebugError | None:
        """What the phase found, or why it failed. None if no step is left."""

        def perform() -> SmallStep | None:
            limit = [self._kernel.end_time] if phase == PHASES[0] else []
            if self._changes.during(getattr(self._kernel, phase), *limit) is False:
                return None
            found = self._scope.guard.show(lambda: views.found_by(self._kernel, phase))
            return SmallStep(phase, found)

        try:
            return self._run(perform)
        except NldebugError as error:
            return error

    def _observe(
        self, checks: Sequence[Check], sampled: Sequence[str], samples: list[Sample]
    ) -> CheckResults:
        if sampled:
            samples.append(Sample(self.steps, self.time, [self._sample(each) for each in sampled]))
        return {**findings_of(self._scope, checks, after_step=True), **self._changes.findings()}

    def _sample(self, expression: str) -> Any:
        try:
            return self._scope.kept_value(expression, once=False)
        except (ModelError, BadInput) as error:
            return error
