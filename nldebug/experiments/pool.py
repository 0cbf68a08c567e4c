"""Workers on this machine. Each process has an executor of its own, so that it dies alone."""

import math
import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import loky

from nldebug.debugger.events import Stop
from nldebug.debugger.owner import PATIENCE_WITH_HALT
from nldebug.errors import Failure, NldebugError
from nldebug.experiments import worker
from nldebug.experiments.course import timed_out
from nldebug.experiments.design import Run
from nldebug.experiments.station import Station
from nldebug.experiments.work import Outcome, Prepared, Work

T = TypeVar("T")
RUNS_IN_ONE_JAVA = 4
"""Threads in one Java share its start-up and its optimised code, which outweigh a short run."""
QUEUED_SECONDS, MOST_QUEUED = 0.2, 200
OPENING_SECONDS = 60
MOST_IDLE_DEATHS = 3


class Workers(Protocol):
    @property
    def size(self) -> int: ...

    def prepare(self, work: Work, *, runs_commands: bool) -> Prepared: ...

    def outcomes(self, work: Work, runs: Iterator[Run], count: int) -> Iterator[list[Outcome]]:
        """One outcome for each of the `count` runs, in any order. Gives [] while waiting."""

    def close(self) -> None: ...


def lost(work: Work, run: Run, failure: Failure | None = None) -> Outcome:
    """The outcome of a run whose worker did not live to report it."""
    died = Failure("The worker died in this run: it was killed, crashed or ran out of memory.")
    stop = Stop("error", 0, None, failure=failure or died)
    fault = work.fault(run, stop, at_known_step=False)
    return Outcome.of(run, "timeout" if failure else "lost", fault=fault)


class Process:
    """One worker process, started when first needed and again after `kill`."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        self._executor: Any = None

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        if self._executor is None:
            self._executor = loky.ProcessPoolExecutor(
                1, initializer=worker.serve, initargs=(os.getpid(),), env=_ONE_CORE | os.environ
            )
        try:
            return cast(Future[T], self._executor.submit(function, self.threads, *arguments))
        except BrokenExecutor as error:
            failed: Future[T] = Future()
            failed.set_exception(error)
            return failed

    def call(self, task: Callable[[Station], T]) -> Future[T]:
        return self.submit(worker.call, task)

    def kill(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=True, kill_workers=True)
        self._executor = None


def answer(future: Future[T]) -> T:
    try:
        return future.result()
    except BrokenExecutor:
        raise NldebugError(
            "The worker that had the model died: it was killed, crashed or ran out of memory."
        ) from None
    except NldebugError as error:
        raise error from None  # Its cause is the worker's traceback.


_ONE_CORE = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class _Lane(Process):
    """A process, and the runs that it has been given."""

    def __init__(self, threads: int, markers: Path) -> None:
        super().__init__(threads)
        self.markers = markers
        self.runs: dict[int, Run] = {}
        self.reply: Future[list[Outcome]] | None = None
        self.is_probing = False
        """It has a single run, which may be the one that killed an earlier worker."""
        markers.mkdir()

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
        rest, self.runs, self.reply = list(self.runs.values()), {}, None
        return begun, rest


class LocalWorkers:
    def __init__(self, size: int, in_java: bool, warn: Callable[[str], None]) -> None:
        self.size, self._warn = size, warn
        self._folder = tempfile.TemporaryDirectory(prefix="nldebug-")
        count = math.ceil(size / RUNS_IN_ONE_JAVA) if in_java else size
        self._lanes = [
            _Lane(len(range(index, size, count)), Path(self._folder.name, str(index)))
            for index in range(count)
        ]
        self._again: deque[Run] = deque()
        self._suspects: deque[Run] = deque()
        self._run_seconds = math.inf
        self._idle_deaths = 0

    def prepare(self, work: Work, *, runs_commands: bool) -> Prepared:
        first, *others = self._lanes
        prepared = first.call(partial(Station.prepare, work=work, runs_commands=runs_commands))
        for lane in others:
            lane.call(partial(Station.prepare, work=work, runs_commands=False))  # To warm up.
        if work.design.timeout and not wait([prepared], work.design.timeout + OPENING_SECONDS).done:
            raise NldebugError("Timed out while opening the model, before any run.")
        return answer(prepared)

    def outcomes(self, work: Work, runs: Iterator[Run], count: int) -> Iterator[list[Outcome]]:
        while count:
            for lane in self._lanes:
                if lane.reply is None:
                    self._feed(lane, work, runs, count)
            replies = [lane.reply for lane in self._lanes if lane.reply]
            wait(replies, worker.LONGEST_SILENCE, FIRST_COMPLETED)
            ready = [outcome for lane in self._lanes for outcome in self._collect(lane, work)]
            count -= len(ready)
            for lane in self._lanes:
                if lane.reply is None:  # It works on while the caller writes.
                    self._feed(lane, work, runs, count)
            yield ready

    def close(self) -> None:
        for lane in self._lanes:
            lane.kill()
        self._folder.cleanup()

    def _feed(self, lane: _Lane, work: Work, runs: Iterator[Run], left: int) -> None:
        """Short runs are queued ahead, so that a worker never waits for this process."""
        lane.is_probing = lane.is_probing if lane.runs else bool(self._suspects)
        given: list[Run] = []
        if lane.is_probing and not lane.runs:
            given = [self._suspects.popleft()]
        elif not self._suspects and not lane.is_probing:
            ahead = min(QUEUED_SECONDS / self._run_seconds, MOST_QUEUED, left / (4 * self.size))
            room = max(lane.threads * (1 + int(ahead)) - len(lane.runs), 0)
            given = [self._again.popleft() for _ in range(min(room, len(self._again)))]
            given += islice(runs, room - len(given))
        lane.runs |= {run.number: run for run in given}
        if lane.runs:
            lane.reply = lane.submit(worker.exchange, work, given, lane.markers)

    def _collect(self, lane: _Lane, work: Work) -> list[Outcome]:
        reply = lane.reply
        if reply is None:
            return []
        outcomes: list[Outcome] = []
        if reply.done():
            if isinstance(reply.exception(), BrokenExecutor):
                return self._bury(lane, work)
            lane.reply, outcomes = None, answer(reply)
            for outcome in outcomes:
                del lane.runs[outcome.number]
            if outcomes:
                self._idle_deaths = 0
                self._run_seconds = max(
                    sum(each.seconds for each in outcomes) / len(outcomes), 1e-4
                )
        return outcomes + self._end_stuck_runs(lane, work)

    def _bury(self, lane: _Lane, work: Work) -> list[Outcome]:
        begun, rest = lane.abandon()
        self._again += rest
        if len(begun) == 1:
            return [lost(work, begun[0])]
        self._suspects += begun
        self._idle_deaths += not begun
        if self._idle_deaths >= MOST_IDLE_DEATHS:
            raise NldebugError("Workers keep dying before they begin a run.")
        numbers = ", ".join(str(run.number) for run in sorted(begun, key=lambda run: run.number))
        again = f" Runs {numbers} were under way in it, and start again, one at a time."
        self._warn("A worker died." + (again if begun else " It was between runs."))
        return []

    def _end_stuck_runs(self, lane: _Lane, work: Work) -> list[Outcome]:
        """A run that ignores being halted ends with its process."""
        if (timeout := work.design.timeout) is None:
            return []
        patience = timeout + PATIENCE_WITH_HALT + (OPENING_SECONDS if work.view else 0)
        stuck = {number for number, age in lane.under_way().items() if age > patience}
        if not stuck:
            return []
        begun, rest = lane.abandon()
        self._again += [run for run in begun if run.number not in stuck] + rest
        return [lost(work, run, timed_out(timeout)) for run in begun if run.number in stuck]
