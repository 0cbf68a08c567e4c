"""Making runs on one thread of a worker."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from nldebug.api import load_target
from nldebug.debugger.capabilities import SupportsRelaunch
from nldebug.debugger.events import Stop
from nldebug.debugger.file_system import SupportsClosingFiles
from nldebug.debugger.target import Launch, Target, TargetIO
from nldebug.debugger.used_files import UsedFiles
from nldebug.errors import BadInput, ModelError, NldebugError
from nldebug.experiments.command_log import CommandLog
from nldebug.experiments.design import Run
from nldebug.experiments.isolation.access import FileAccess, FileView
from nldebug.experiments.isolation.direct import DirectAccess
from nldebug.experiments.isolation.overlay import Bypassed, Overlay
from nldebug.experiments.messages import ExperimentSpec, Outcome, Row
from nldebug.experiments.metrics import MetricRecorder
from nldebug.experiments.single_run import RunAborted, SingleRun

LONG_RUN_SECONDS = 1


@dataclass
class FileUse:
    """Filled in when a block of `RunExecutor.using_files` ends. None if it used no file."""

    access: FileAccess | None = None

    @property
    def is_cut_short(self) -> bool:
        return bool(self.access and (self.access.bypass or self.access.refusal))


class RunExecutor:
    """Makes one run after another on one thread, with a target that it reuses."""

    def __init__(self) -> None:
        self._target: Target | None = None
        self._model: tuple[object, ...] = ()
        self._output: list[str] = []
        self.notices: list[str] = []
        self._deadline = math.inf
        self._overlay = Overlay()
        self._direct = DirectAccess()
        self._files: Overlay | DirectAccess | None = None
        self.used_files = UsedFiles()
        """The way to the disk for a run that is not isolated, as in a lockstep."""
        self._early_run: tuple[int, float] | None = None
        """The number and starting time of a run that began before its turn."""
        self._outdated_run = 0
        self._run_number = 0

    def perform(self, spec: ExperimentSpec, run: Run, view: FileView) -> Outcome:
        self._run_number = run.number
        self._outdated_run = 0
        outcome = Outcome.of(run, "error")
        with self.using_files(spec, view) as use:
            self._early_run = (run.number, time.monotonic()) if view.turn < run.number else None
            try:
                outcome = self._perform(spec, run)
            finally:
                self._early_run = None
        if use.access and self._outdated_run == run.number:
            return replace(outcome, access=replace(use.access, is_abandoned=True))
        return replace(outcome, access=use.access) if use.access else outcome

    @contextmanager
    def using_files(
        self, spec: ExperimentSpec, view: FileView | None, *, is_trial: bool = False
    ) -> Iterator[FileUse]:
        """Route the model's files. What a trial writes is discarded."""
        use = FileUse()
        files = self._begin_files(spec, view, is_trial=is_trial) if view else None
        if files is not self._files:
            self.close()
            self._files = files
        if files is None:
            yield use
            return
        refusal = None
        try:
            yield use
        except Bypassed:
            self.close()
        except BadInput as error:
            self.close()
            refusal = str(error)  # It may be due to a file that an earlier run has yet to write.
        if is_trial:
            with suppress(ModelError):
                self.close_files()
            self._overlay.discard()
        access = replace(files.finish(), refusal=refusal)
        if access.observed or access.changes or access.bypass or refusal:
            use.access = access

    def forgive_bypass(self) -> None:
        self.close()
        self._overlay.forget_bypass()

    def _begin_files(
        self, spec: ExperimentSpec, view: FileView, *, is_trial: bool
    ) -> Overlay | DirectAccess:
        if view.is_direct and not is_trial:
            self._direct.begin(view)
            return self._direct
        self._overlay.begin(
            view,
            sees_positions=spec.formalism.runs_python,
            # Python is caught as it is about to write. An extension is reported on opening.
            allows_bypass=view.is_direct and not spec.formalism.runs_python,
        )
        return self._overlay

    def _perform(self, spec: ExperimentSpec, run: Run) -> Outcome:
        design = spec.design
        started = time.perf_counter()
        rows: list[Row] = []
        recorder = None
        is_out_of_memory = False
        commands = CommandLog()
        try:
            single_run = self.single_run(spec, run)
            commands = single_run.commands
            recorder = MetricRecorder(spec, single_run)
            for row in recorder.rows():
                rows.append(row)
            closing = design.after_experiment if run.number == design.run_count else ""
            for code in filter(None, (design.after_run, closing)):
                single_run.execute(code)
            stop = single_run.stop(recorder.reason or "steps")
        except RunAborted as aborted:
            stop = aborted.stop
            is_out_of_memory = aborted.is_out_of_memory
        except BadInput as error:
            raise BadInput(f"In {Outcome.of(run, '').title}: {error}") from None
        finally:
            self._deadline = math.inf
        steps = recorder.steps if recorder else 0
        stop = self._end_run(spec, stop)
        return Outcome.of(
            run,
            stop.reason,
            steps=steps,
            time=stop.time,
            rows=rows,
            fault=spec.fault(run, stop, commands.scheduled()) if stop.failure else None,
            seconds=time.perf_counter() - started,
            output=self.take_output(),
            notices=list(self.notices),
            is_out_of_memory=is_out_of_memory,
        )

    def single_run(self, spec: ExperimentSpec, run: Run) -> SingleRun:
        """The run, ready to be set up. Its time limit starts now."""
        try:
            target = self.open(spec, spec.launch_of(run))
        except ModelError as error:
            stop = Stop("error", 0, None, failure=error.failure, abandoned="setup")
            raise RunAborted(stop, error) from None
        timeout = spec.design.timeout
        self._deadline = time.monotonic() + (timeout or math.inf)
        return SingleRun(target, spec.design.assertions, timeout, self._is_late)

    def open(self, spec: ExperimentSpec, launch: Launch) -> Target:
        launch = replace(launch, model=spec.copy or launch.model)
        model = launch.model, launch.engine, launch.netlogo_home, launch.netlogo_version
        self.notices.clear()
        target = self._target
        self._target = None
        if isinstance(target, SupportsRelaunch) and model == self._model:
            target.relaunch(launch)
        else:
            _close(target)
            files = self._files or self.used_files
            console = TargetIO(self._output.append, self.notices.append, files=files)
            target = load_target(launch, console)
        self._target = target
        self._model = model
        return target

    def halt_if_late(self) -> None:
        """From another thread."""
        if (target := self._target) and self._is_late():
            target.halt()

    def halt_if_outdated(self, view: FileView) -> None:
        """From another thread. A run that began too early might never end on what it read."""
        early = self._early_run
        if early and early[0] == view.turn and time.monotonic() > early[1] + LONG_RUN_SECONDS:
            self._early_run = None
            with suppress(OSError):
                if self._overlay.observer.is_outdated(view):
                    self._outdated_run = early[0]

    def close_files(self) -> None:
        """Raises ModelError if the last of a file cannot be written."""
        if isinstance(self._target, SupportsClosingFiles):
            self._target.close_files()

    def close(self) -> None:
        target = self._target
        self._target = None
        _close(target)

    def take_output(self) -> str:
        text = "".join(self._output)
        self._output.clear()
        return text

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline or self._outdated_run == self._run_number != 0

    def _end_run(self, spec: ExperimentSpec, stop: Stop) -> Stop:
        """Close the model's files, which can still fail the run."""
        try:
            self.close_files()
        except ModelError as error:
            stop = stop if stop.failure else replace(stop, reason="error", failure=error.failure)
        # An engine that was halted is not trusted.
        if spec.formalism.runs_python or stop.reason == "timeout":
            self.close()
        return stop


def _close(target: Target | None) -> None:
    """By now the run has its outcome, or is void."""
    if target:
        with suppress(NldebugError):
            target.close()
