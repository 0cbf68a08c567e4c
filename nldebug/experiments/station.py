"""A thread's place of work: one target, used for run after run."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from nldebug.api import load_target
from nldebug.debugger.events import Stop
from nldebug.debugger.target import Check, Console, Entity, Launch, Relaunches, Target
from nldebug.errors import BadInput, HasEffects, ModelError, NldebugError
from nldebug.experiments.behaviorspace.runs import exported
from nldebug.experiments.course import Broke, Course
from nldebug.experiments.design import SEED, Run
from nldebug.experiments.measuring import Measuring
from nldebug.experiments.work import Outcome, Prepared, Row, Work

VALUES_TRIED_FIRST = 50


class Station:
    def __init__(self) -> None:
        self._target: Target | None = None
        self._model: tuple[object, ...] = ()
        self._output: list[str] = []
        self._notices: list[str] = []
        self._deadline = math.inf

    def prepare(self, work: Work, *, runs_commands: bool) -> Prepared:
        """Find every mistake that shows without a run, then run the commands that come first."""
        design, first = work.design, next(work.design.runs(work.launch.seed))
        launch = work.launch_of(first)
        with _blaming(None if design.saved_as is None else "The experiment's"):
            target = self.open(work, launch)
        notices = list(self._notices)
        for condition in design.assertions:
            with _blaming(f"--assert `{condition}`:"):
                target.accept(Check(condition, assertion=True))
        for expression in filter(None, (*design.metrics, design.until, design.metric_condition)):
            with _blaming(f"`{expression}`:"), suppress(HasEffects):
                target.accept(expression)
        settings = {}
        if work.view:
            self._try_code_and_values(work, first)
            if design.before_experiment and runs_commands:
                settings = self._run_first_commands(work, launch, notices)
        return Prepared(target.about, notices, self.take_output(), settings)

    def perform(self, work: Work, run: Run) -> Outcome:
        design, started = work.design, time.perf_counter()
        rows: list[Row] = []
        measuring, is_out_of_memory = None, False
        try:
            course = self.course(work, run)
            measuring = Measuring(work, course)
            for row in measuring.rows():
                rows.append(row)
            closing = design.after_experiment if run.number == design.run_count else ""
            for code in filter(None, (design.after_run, closing)):
                course.execute(code)
            stop = course.stop(measuring.reason or "steps")
        except Broke as broke:
            stop, is_out_of_memory = broke.stop, broke.is_out_of_memory
        except BadInput as error:
            self.close()
            raise BadInput(f"In {Outcome.of(run, '').title}: {error}") from None
        finally:
            self._deadline = math.inf
        self._tidy(work, stop)
        return Outcome.of(
            run,
            stop.reason,
            steps=measuring.steps if measuring else 0,
            time=stop.time,
            rows=rows,
            fault=work.fault(run, stop) if stop.failure else None,
            seconds=time.perf_counter() - started,
            output=self.take_output(),
            notices=list(self._notices),
            is_out_of_memory=is_out_of_memory,
        )

    def course(self, work: Work, run: Run) -> Course:
        """The run, ready to be set up. Its time limit starts now."""
        try:
            target = self.open(work, work.launch_of(run))
        except ModelError as error:
            stop = Stop("error", 0, None, failure=error.failure, abandoned="setup")
            raise Broke(stop, error) from None
        timeout = work.design.timeout
        self._deadline = time.monotonic() + (timeout or math.inf)
        return Course(target, work.design.assertions, timeout, self._is_late)

    def open(self, work: Work, launch: Launch) -> Target:
        launch = replace(launch, model=work.copy or launch.model)
        model = launch.model, launch.engine, launch.netlogo_home, launch.netlogo_version
        self._notices.clear()
        target, self._target = self._target, None
        if isinstance(target, Relaunches) and model == self._model:
            target.relaunch(launch)
        else:
            if target:
                target.close()
            target = load_target(launch, Console(self._output.append, self._notices.append))
        self._target, self._model = target, model
        return target

    def halt_if_late(self) -> None:
        """From another thread."""
        if (target := self._target) and self._is_late():
            target.halt()

    def close(self) -> None:
        target, self._target = self._target, None
        if target:
            target.close()

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def take_output(self) -> str:
        text = "".join(self._output)
        self._output.clear()
        return text

    def _tidy(self, work: Work, stop: Stop) -> None:
        """Bring the model's own files onto the disk, and trust no engine that was broken off."""
        if self._target and work.view and stop.reason != "timeout":
            with suppress(NldebugError):
                if "file-open" in work.mentions or stop.reason == "error":
                    self._target.execute("file-close-all")
                return
        self.close()

    def _try_code_and_values(self, work: Work, first: Run) -> None:
        design, launch = work.design, work.launch_of(first)
        for when, code in (
            ("before the experiment", design.before_experiment),
            ("after each run", design.after_run),
            ("after the experiment", design.after_experiment),
        ):
            try:
                if code:
                    self.open(work, replace(launch, go=code))
            except BadInput as error:
                raise BadInput(f"The commands {when}{str(error).removeprefix('--go')}") from None
        for part in design.parts():
            for name, values in part.items():
                for value in islice(values, 0 if name.lower() == SEED else VALUES_TRIED_FIRST):
                    if repr(value) != repr(first.settings.get(name)):
                        self.open(work, work.launch_of(replace(first, settings={name: value})))

    def _run_first_commands(self, work: Work, launch: Launch, notices: list[str]) -> dict[str, Any]:
        """They run once, in one world. The globals that they set become settings of every run."""
        trial = launch.trial and replace(launch.trial, number=0)
        target = self.open(work, replace(launch, setup="", settings={}, trial=trial))
        target.reset()
        before = cast(Entity, target.inspect(None)).variables
        try:
            target.execute(work.design.before_experiment)
        except ModelError as error:
            raise NldebugError(f"The commands before the experiment failed: {error}") from None
        after = cast(Entity, target.inspect(None)).variables
        changed = {
            name: value for name, value in after.items() if repr(value) != repr(before[name])
        }
        carried = {name: value for name, value in changed.items() if exported(value) == value}
        left = [name for name in changed if name not in carried]
        left += ["the turtles"] if target.evaluate("any? turtles") else []
        if left:
            notices.append(
                "Each run starts from a fresh world, without what the commands before the "
                f"experiment made of {', '.join(left)}. Move that into the setup commands."
            )
        target.execute("file-close-all")
        return carried


@contextmanager
def _blaming(culprit: str | None) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        text = str(error)
        if culprit is None or culprit.removeprefix("--assert ").rstrip(":") in text:
            raise
        if culprit.endswith(":"):
            raise BadInput(f"{culprit} {text}") from None
        if text.startswith(("--setup: ", "--go: ")):
            raise BadInput(f"{culprit} {text[2:]}") from None
        raise
