"""Workers on this machine: who gets which run, and what becomes of it when a worker dies."""

import math
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from nldebug.debugger.target_thread import HALT_TIMEOUT
from nldebug.errors import Failure, NldebugError
from nldebug.experiments import worker
from nldebug.experiments.design import Run
from nldebug.experiments.isolation.access import FileView
from nldebug.experiments.messages import ExperimentSpec, Outcome, Prepared
from nldebug.experiments.preparing import prepare
from nldebug.experiments.process import DEATH, Died, Process
from nldebug.experiments.run_queue import RunQueue
from nldebug.experiments.single_run import timed_out

RUNS_IN_ONE_JAVA = 4
"""Threads in one Java share its start-up and its optimised code, which outweigh a short run."""
QUEUED_SECONDS = 0.2
MOST_QUEUED = 200
OPENING_SECONDS = 60
MOST_IDLE_DEATHS = 3


class Workers(Protocol):
    """Where runs are made: on this machine, or on a cluster."""

    @property
    def size(self) -> int: ...

    def send(self, spec: ExperimentSpec, files: Mapping[Path, Path]) -> None:
        """Make these inputs available, each read from the place that it maps to."""

    def prepare(
        self, spec: ExperimentSpec, view: FileView | None, *, runs_commands: bool
    ) -> Prepared: ...

    def outcomes(self, spec: ExperimentSpec, queue: RunQueue) -> Generator[list[Outcome]]:
        """Outcomes in any order, until the queue misses none. Gives [] while waiting."""

    def close(self) -> None: ...


def lost(spec: ExperimentSpec, run: Run, failure: Failure | None = None) -> Outcome:
    """The outcome of a run whose worker did not live to report it."""
    died = Failure(f"The worker died in this run: {DEATH}")
    fault = spec.fault_at_unknown_step(run, failure or died)
    return Outcome.of(run, "timeout" if failure else "lost", fault=fault)


class _WorkerProcess(Process):
    """A process, and the runs that it has been given."""

    def __init__(self, threads: int, markers: Path) -> None:
        super().__init__()
        self.threads = threads
        self.markers = markers
        self.runs: dict[int, Run] = {}
        self.reply: Future[list[Outcome]] | None = None
        self.has_suspect = False
        """It has a single run, which may be the one that killed an earlier worker."""
        markers.mkdir()

    def prepare(
        self, spec: ExperimentSpec, view: FileView | None, *, runs_commands: bool
    ) -> Future[Prepared]:
        task = partial(prepare, spec=spec, view=view, runs_commands=runs_commands)
        return self.submit(partial(worker.call, task, self.threads))

    def under_way(self) -> dict[int, float]:
        """The runs that have begun and not ended, each with its age in seconds."""
        ages = {}
        for marker in self.markers.iterdir():
            with suppress(FileNotFoundError):
                ages[int(marker.name)] = time.time() - marker.stat().st_mtime
        return ages

    def abandon(self) -> tuple[list[Run], list[Run]]:
        """End the process. Gives the runs that were under way, and the rest."""
        self.kill()
        begun = [self.runs.pop(number) for number in self.under_way()]
        for run in begun:
            (self.markers / str(run.number)).unlink()
        rest = list(self.runs.values())
        self.runs = {}
        self.reply = None
        return begun, rest


class LocalWorkers:
    """Worker processes on this machine. On real NetLogo, several runs share one."""

    def __init__(
        self, size: int, warn: Callable[[str], None], *, in_java: bool, retries_lost: bool
    ) -> None:
        self.size = size
        self._warn = warn
        self._retries_lost = retries_lost
        self._folder = tempfile.TemporaryDirectory(prefix="nldebug-")
        count = math.ceil(size / RUNS_IN_ONE_JAVA) if in_java else size
        self._processes = [
            _WorkerProcess(len(range(index, size, count)), Path(self._folder.name, str(index)))
            for index in range(count)
        ]
        self._again: deque[Run] = deque()
        self._suspects: deque[Run] = deque()
        self._run_seconds = math.inf
        self._idle_deaths = 0

    def send(self, spec: ExperimentSpec, files: Mapping[Path, Path]) -> None:
        """These workers share our disk."""

    def prepare(
        self, spec: ExperimentSpec, view: FileView | None, *, runs_commands: bool
    ) -> Prepared:
        first, *others = self._processes
        prepared = first.prepare(spec, view, runs_commands=runs_commands)
        for process in others:
            process.prepare(spec, view, runs_commands=False)  # To warm up.
        if spec.design.timeout and not wait([prepared], spec.design.timeout + OPENING_SECONDS).done:
            raise NldebugError("Timed out while opening the model, before any run.")
        return prepared.result()

    def outcomes(self, spec: ExperimentSpec, queue: RunQueue) -> Generator[list[Outcome]]:
        try:
            while queue.missing:
                self._feed_idle(spec, queue)
                replies = [process.reply for process in self._processes if process.reply]
                wait(replies, worker.LONGEST_SILENCE, FIRST_COMPLETED)
                ready = [
                    outcome
                    for process in self._processes
                    for outcome in self._collect(process, spec)
                ]
                self._feed_idle(spec, queue)  # They work on while the caller writes.
                yield ready
        finally:
            for process in self._processes:
                if process.runs:
                    process.abandon()
            self._again.clear()
            self._suspects.clear()

    def close(self) -> None:
        with self._folder, ExitStack() as stack:
            for process in self._processes:
                stack.callback(process.kill)

    def _feed_idle(self, spec: ExperimentSpec, queue: RunQueue) -> None:
        for process in self._processes:
            if process.reply is None:
                self._feed(process, spec, queue)

    def _feed(self, process: _WorkerProcess, spec: ExperimentSpec, queue: RunQueue) -> None:
        """Short runs are queued ahead, so that a worker never waits for this process."""
        process.has_suspect = process.has_suspect if process.runs else bool(self._suspects)
        given: list[Run] = []
        if process.has_suspect and not process.runs:
            given = [self._suspects.popleft()]
        elif not self._suspects and not process.has_suspect:
            share = queue.missing / (4 * self.size)
            ahead = min(QUEUED_SECONDS / self._run_seconds, MOST_QUEUED, share)
            room = max(process.threads * (1 + int(ahead)) - len(process.runs), 0)
            given = [self._again.popleft() for _ in range(min(room, len(self._again)))]
            given += queue.take(room - len(given))
        process.runs |= {run.number: run for run in given}
        if process.runs:
            process.reply = process.submit(
                partial(
                    worker.exchange, process.threads, spec, given, queue.view(), process.markers
                )
            )

    def _collect(self, process: _WorkerProcess, spec: ExperimentSpec) -> list[Outcome]:
        reply = process.reply
        if reply is None:
            return []
        outcomes: list[Outcome] = []
        if reply.done():
            if isinstance(reply.exception(), Died):
                return self._on_worker_death(process, spec)
            process.reply = None
            outcomes = reply.result()
            ended = [process.runs.pop(outcome.number) for outcome in outcomes]
            if outcomes:
                self._idle_deaths = 0
                self._run_seconds = max(
                    sum(each.seconds for each in outcomes) / len(outcomes), 1e-4
                )
            if any(outcome.is_out_of_memory for outcome in outcomes):
                return self._on_out_of_memory(process, ended, outcomes)
        return outcomes + self._end_stuck_runs(process, spec)

    def _on_worker_death(self, process: _WorkerProcess, spec: ExperimentSpec) -> list[Outcome]:
        begun, rest = process.abandon()
        self._again += rest
        if len(begun) == 1 and (process.has_suspect or not self._retries_lost):
            return [lost(spec, begun[0])]
        self._suspects += begun
        self._idle_deaths += not begun
        if self._idle_deaths >= MOST_IDLE_DEATHS:
            raise NldebugError("Workers keep dying before they begin a run.")
        self._warn(f"A worker died. {_starting_again(begun) if begun else 'It was between runs.'}")
        return []

    def _on_out_of_memory(
        self, process: _WorkerProcess, ended: list[Run], outcomes: list[Outcome]
    ) -> list[Outcome]:
        """Runs that share a Java share its memory, so one fails only if it runs out alone."""
        was_alone = process.threads == 1 or process.has_suspect
        begun, rest = process.abandon()
        if was_alone:
            self._again += begun + rest
            return outcomes
        begun += [run for run, end in zip(ended, outcomes, strict=True) if end.is_out_of_memory]
        self._again += rest
        self._suspects += begun
        self._warn(f"A worker ran out of memory. {_starting_again(begun)}")
        return [outcome for outcome in outcomes if not outcome.is_out_of_memory]

    def _end_stuck_runs(self, process: _WorkerProcess, spec: ExperimentSpec) -> list[Outcome]:
        """A run that ignores being halted ends with its process."""
        if (timeout := spec.design.timeout) is None:
            return []
        time_limit = timeout + HALT_TIMEOUT + spec.formalism.opening_seconds
        stuck = {number for number, age in process.under_way().items() if age > time_limit}
        if not stuck:
            return []
        begun, rest = process.abandon()
        self._again += [run for run in begun if run.number not in stuck] + rest
        return [lost(spec, run, timed_out(timeout)) for run in begun if run.number in stuck]


def _starting_again(runs: list[Run]) -> str:
    numbers = ", ".join(map(str, sorted(run.number for run in runs)))
    return f"The runs that were under way in it start again, one at a time: {numbers}."
