"""Taking a run to its end, and measuring it when the design says so."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from nldebug.debugger.capabilities import JudgesByEffect
from nldebug.debugger.events import Reason
from nldebug.debugger.stop_rules import BEHAVIORSPACE_ORDER, USUAL_ORDER
from nldebug.debugger.target import AdvanceResult, CheckResults, Sample
from nldebug.errors import BadInput, HasEffects, NldebugError
from nldebug.experiments.behaviorspace.runs import measures_every_end
from nldebug.experiments.messages import ExperimentSpec, Row
from nldebug.experiments.single_run import SingleRun

TIME_SLACK = 1e-9
"""Ten ticks of 0.1 end just before 1, which counts as being there. DEVS allows for that itself."""


class MetricRecorder:
    """Takes one run to its end, and gives its measurements."""

    def __init__(self, spec: ExperimentSpec, single_run: SingleRun) -> None:
        design = spec.design
        self._spec = spec
        self._design = design
        self._run = single_run
        self._target = single_run.target
        self._portable = partial(spec.formalism.exported, target=single_run.target)
        self._counts_last_go = design.saved_as is None
        self._condition = None if design.every_step or design.every else design.metric_condition
        self._conditions = [each for each in (design.until, self._condition) if each]
        self._findings: CheckResults | None = None
        self._is_sampled = design.every_step and not design.every and bool(design.metrics)
        # Code with effects must run exactly once, so the target cannot be left to watch it.
        watched = [*self._conditions, *(design.metrics if self._is_sampled else ())]
        self._effectful = set(filter(self._has_effects, [*self._conditions, *design.metrics]))
        self._one_by_one = not self._effectful.isdisjoint(watched)
        self._is_sampled &= not self._one_by_one
        self._order = USUAL_ORDER if design.saved_as is None else BEHAVIORSPACE_ORDER
        self.reason: Reason | None = None

    @property
    def steps(self) -> int:
        """BehaviorSpace does not count the go that stops."""
        return self._target.steps - (self._run.finished and not self._counts_last_go)

    def rows(self) -> Iterator[Row]:
        """Raises RunAborted, after the rows that came before."""
        self._run.set_up()
        if self._design.every:
            for step, time in self.grid_points():
                yield Row(step, time, self.values())
            self._finish_after_grid()
            return
        measured = None
        for row in self._rows_by_step():
            measured = row.step
            yield row
        design = self._design
        also_at_end = (
            not self._counts_last_go
            and not design.every_step
            and measures_every_end(self._target.about)
        )
        if design.only_at_end or not design.metrics or (also_at_end and measured != self.steps):
            yield Row(self.steps, self._target.time, self.values(at_end=True))

    def grid_points(self) -> Iterator[tuple[int, float | None]]:
        """Bring a model that is set up to each point of the grid. A finished one stays as it is."""
        design = self._design
        self._run.why_ended(self._run.check_assertions(), None, bool, is_last_step=False, order=())
        for point in design.grid():
            if design.is_timed:
                slack = TIME_SLACK * point if self._spec.formalism.has_ticks else 0
                self.reason = self._run_to(design.steps, point - slack)
            else:
                self.reason = self._run_to(int(point), None)
            is_cut_short = self.reason == "until" or (self.reason == "steps" and design.is_timed)
            if is_cut_short:
                yield self.steps, self._target.time
                return
            yield (self.steps, point) if design.is_timed else (int(point), self._target.time)

    def _run_to(self, last_step: int | None, time: float | None) -> Reason:
        reason = self._why_ended(AdvanceResult(0, self._run.finished), last_step)
        while not reason:
            reason = self._why_ended(self._advance(last_step, time), last_step)
        return reason

    def _finish_after_grid(self) -> None:
        """The run's end may lie beyond the last point, and its assertions hold until then."""
        design = self._design
        end = design.until_time if design.is_timed else design.steps
        if self.reason in ("steps", "time") and design.grid()[-1] != end:
            self.reason = self._run_to(design.steps, design.until_time)

    def values(self, *, at_end: bool = False) -> list[Any]:
        found = (self._evaluate(each, at_end=at_end) for each in self._design.metrics)
        return [self._portable(value) for value in found]

    def _rows_by_step(self) -> Iterator[Row]:
        design = self._design
        single_run = self._run
        if self._is_wanted():
            yield self._row()
        self.reason = self._why_ended(single_run.check_assertions(), design.steps)
        while not self.reason:
            advance = self._advance(design.steps, design.until_time)
            was_sampled = self._is_sampled
            for sample in advance.samples:
                if sample.step <= self.steps:
                    yield Row(sample.step, sample.time, self._sampled(sample))
            counts = advance.steps and not advance.error and self.steps == self._target.steps
            if counts and not was_sampled and self._is_wanted():
                yield self._row()
            self.reason = self._why_ended(advance, design.steps)

    def _advance(self, last_step: int | None, time: float | None) -> AdvanceResult:
        if self._one_by_one:
            return self._run.advance(1, time)
        steps = None if last_step is None else last_step - self._target.steps
        sampled = self._design.metrics if self._is_sampled else ()
        advance = self._run.advance(steps, time, self._conditions, sampled)
        self._findings = advance.findings
        return advance

    def _why_ended(self, advance: AdvanceResult, last_step: int | None) -> Reason | None:
        is_last_step = self._target.steps in (last_step, self._design.steps)
        until = self._design.until
        return self._run.why_ended(
            advance, until, self._holds, is_last_step=is_last_step, order=self._order
        )

    def _is_wanted(self) -> bool:
        if not self._design.metrics:
            return False
        return self._holds(self._condition) if self._condition else self._design.every_step

    def _holds(self, condition: str) -> bool:
        if not self._one_by_one:
            return self._run.holds(condition, self._findings)
        if isinstance(answer := self._evaluate(condition), bool):
            return answer
        given = self._target.format(answer)[:80]
        raise BadInput(f"The condition `{condition}` gives {given}, not true or false.")

    def _evaluate(self, expression: str, *, at_end: bool = False) -> Any:
        """A metric may have effects, as in BehaviorSpace."""
        is_free = at_end and isinstance(self._target, JudgesByEffect)
        has_effects = is_free or expression in self._effectful
        try:
            return self._run.evaluate(expression, has_effects=has_effects)
        except HasEffects:
            if expression not in self._design.metrics or not self._run.can_go_on_after_effects():
                raise
        self._effectful.add(expression)
        if self._is_sampled:
            self._is_sampled = False
            self._one_by_one = True
        return self._run.evaluate(expression, has_effects=True)

    def _row(self) -> Row:
        return Row(self.steps, self._target.time, self.values())

    def _sampled(self, sample: Sample) -> Sequence[Any]:
        values = sample.values
        if all(type(value) in (int, float) for value in values):
            return values
        has_effects = any(isinstance(value, HasEffects) for value in values)
        if has_effects and self._run.can_go_on_after_effects():
            return self.values()  # Such a sample ends its slice, so the model is still there.
        for expression, value in zip(self._design.metrics, values, strict=True):
            if isinstance(value, NldebugError):
                raise self._run.failed_in(expression, value, sample)
        return [self._portable(value) for value in values]

    def _has_effects(self, expression: str) -> bool:
        try:
            self._target.validate(expression)
        except HasEffects:
            return True
        return False
