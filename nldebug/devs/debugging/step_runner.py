"""Running a DEVS model: whole steps, flat out, and single phases."""

import sys
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

from nldebug.debugger.statecharts import start_chart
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
from nldebug.devs.debugging.changes import ChangeWatcher
from nldebug.devs.debugging.checks import results_of
from nldebug.devs.debugging.loaded_model import LoadedModel
from nldebug.devs.kernel.phases import PHASES
from nldebug.devs.kernel.rules import TimeStandsStill
from nldebug.devs.kernel.scheduler import not_after
from nldebug.devs.kernel.structure import INFINITY
from nldebug.errors import BadInput, Halted, ModelError, NldebugError, value_or_error


class PhaseStepper:
    """Small steps: statecharts/phases.yaml decides which phase comes next."""

    def __init__(self) -> None:
        self._chart = start_chart("phases")
        self._chart.execute()

    @property
    def position(self) -> str | None:
        """The phase that comes next, or None between steps."""
        return next((state for state in self._chart.configuration if state in PHASES), None)

    @property
    def broken(self) -> bool:
        return "broken" in self._chart.configuration

    def send(self, event: str) -> None:
        self._chart.queue(event).execute()

    def small_step(self, perform: Callable[[str], None]) -> None:
        """`perform` is given the phase to run, and must not raise."""
        self._chart.context["perform"] = perform
        self.send("small step")


class StepRunner:
    """Advances a model, and asks the checks and the sampled expressions after each step."""

    def __init__(self, model: LoadedModel) -> None:
        self.are_messages_watched = False
        """Whether an expression reads a step's inputs or outputs, which must then be kept."""
        self._model = model
        self._stepper = PhaseStepper()
        self._changes = ChangeWatcher(lambda: model.scope)

    def advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        self.refuse_if_broken()
        while self._stepper.position is not None:
            if (advance := self.small_step(checks, sampled).advance) is not None:
                return advance
        kernel = self._model.kernel
        first = self._model.steps
        is_explained = limit.steps == 1 or any(check.changes for check in checks)
        kernel.recording = self.are_messages_watched or is_explained
        samples: list[Sample] = []
        results: CheckResults = {}
        last = sys.maxsize if limit.steps is None else first + limit.steps
        end = INFINITY if limit.time is None else limit.time

        def run() -> tuple[bool, bool]:
            nonlocal results
            deadline = perf_counter() + limit.wall_seconds
            horizon = end
            later = end if limit.due_by is None else min(end, limit.due_by)
            watched = bool(checks or sampled)
            self._changes.watch(checks, mid_step=False)
            while kernel.steps < last:
                most = 1 if watched or horizon != later else last - kernel.steps
                if self._steps(horizon, most, deadline) < most:
                    break
                if watched:
                    results = self._observe(checks, sampled, samples)
                    values = samples[-1].values if sampled else ()
                    if results or any(isinstance(value, NldebugError) for value in values):
                        break
                if perf_counter() > deadline:
                    break
                horizon = later
            if kernel.finished:
                return True, False
            reached = not not_after(kernel.scheduler.next_time(), end)
            if reached and not results and kernel.steps < last:
                kernel.scheduler.idle_until(end)
                return False, True
            return False, False

        try:
            finished, reached = self._model.run(run)
        except (ModelError, Halted) as error:
            return AdvanceResult(self._model.steps - first, samples=samples, error=error)
        return AdvanceResult(self._model.steps - first, finished, reached, results, samples)

    def small_step(self, checks: Sequence[Check], sampled: Sequence[str]) -> SmallStep:
        self.refuse_if_broken()
        name = self._stepper.position or PHASES[0]
        self._model.kernel.recording = True
        self._model.run(lambda: self._changes.watch(checks, mid_step=name != PHASES[0]))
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
        results, finished = self._model.run(
            lambda: (self._observe(checks, sampled, samples), self._model.kernel.finished)
        )
        return SmallStep(name, outcome.found, AdvanceResult(1, finished, False, results, samples))

    def position(self) -> str | None:
        return self._stepper.position

    def pace(self) -> Pace:
        now = self._model.time
        if self._stepper.position is not None:
            return Pace(now, now)
        return Pace(now, self._model.kernel.scheduler.next_time())

    def idle_until(self, seconds: float) -> None:
        if self._stepper.position is None and not self._stepper.broken:
            self._model.kernel.scheduler.idle_until(min(seconds, self._model.kernel.end_time))

    def reset(self) -> None:
        """The model stands between two steps, and can go on."""
        self._stepper.send("reset")

    def fail(self) -> None:
        """The model cannot go on until `reset`."""
        self._stepper.send("fail")

    @property
    def is_broken(self) -> bool:
        return self._stepper.broken

    def refuse_if_broken(self) -> None:
        if self._model.is_disturbed:
            raise BadInput(
                "An expression has changed the model, so the run cannot go on. Go back, or reset."
            )
        if self._stepper.broken:
            raise BadInput(
                "The last step did not complete, so the run cannot go on. Go back, or reset."
            )

    def _steps(self, limit: float, most: int, deadline: float) -> int:
        try:
            return self._changes.during(self._model.kernel.run, limit, most, deadline)
        except BaseException as error:
            if not isinstance(error, TimeStandsStill):
                self._stepper.send("fail")
            raise

    def _perform(self, phase: str) -> SmallStep | NldebugError | None:
        """What the phase found, or why it failed. None if no step is left."""

        def perform() -> SmallStep | None:
            limit = [self._model.kernel.end_time] if phase == PHASES[0] else []
            if self._changes.during(getattr(self._model.kernel, phase), *limit) is False:
                return None
            found = self._model.scope.guard.show(lambda: views.found_by(self._model.kernel, phase))
            return SmallStep(phase, found)

        try:
            return self._model.run(perform)
        except NldebugError as error:
            return error

    def _observe(
        self, checks: Sequence[Check], sampled: Sequence[str], samples: list[Sample]
    ) -> CheckResults:
        if sampled:
            samples.append(
                Sample(
                    self._model.steps, self._model.time, [self._sample(each) for each in sampled]
                )
            )
        return {
            **results_of(self._model.scope, checks, after_step=True),
            **self._changes.results(),
        }

    def _sample(self, expression: str) -> Any:
        return value_or_error(self._sampled_value, expression)

    def _sampled_value(self, expression: str) -> Any:
        return self._model.scope.kept_value(expression, once=False)
