"""What runs in a worker process.

The model's code runs on threads with deep stacks. The main thread hands out runs, collects their
outcomes and halts those that are late.
"""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import Any

from nldebug.debugger.target_thread import POLL_SECONDS, STACK_BYTES
from nldebug.experiments.design import Run
from nldebug.experiments.isolation.access import FileView
from nldebug.experiments.messages import ExperimentSpec, Outcome
from nldebug.experiments.run_executor import RunExecutor

LONGEST_SILENCE = 0.5


class WorkerThreads:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.pending: list[Future[Outcome]] = []
        self._executor = ThreadPoolExecutor(threads, "nldebug")
        self._stations: dict[int, RunExecutor] = {}
        self.view: FileView | None = None
        """The latest, which a queued run takes when it starts."""

    def submit[T](self, task: Callable[[RunExecutor], T]) -> Future[T]:
        def at_own_station() -> T:
            return task(self._stations.setdefault(threading.get_ident(), RunExecutor()))

        usual = threading.stack_size(STACK_BYTES)
        try:
            return self._executor.submit(at_own_station)
        finally:
            threading.stack_size(usual)

    def watch(self, futures: Sequence[Future[Any]]) -> None:
        """Wait a moment for one of these."""
        wait(futures, POLL_SECONDS, FIRST_COMPLETED)
        for station in list(self._stations.values()):
            station.halt_if_late()
            if self.view:
                station.halt_if_outdated(self.view)


crew = cache(WorkerThreads)


def call[T](task: Callable[[RunExecutor], T], threads: int = 1) -> T:
    future = crew(threads).submit(task)
    while not future.done():
        crew(threads).watch([future])
    return future.result()


def exchange(
    threads: int, work: ExperimentSpec, runs: Sequence[Run], view: FileView, markers: Path
) -> list[Outcome]:
    """Queue more runs, and give the outcomes that are ready before the queue runs dry."""
    team, until = crew(threads), time.monotonic() + LONGEST_SILENCE
    team.view = view
    for run in runs:
        team.pending.append(team.submit(_marked(team, work, run, markers)))
    half = max(len(team.pending) - threads, 0) // 2
    done: list[Future[Outcome]] = []
    while team.pending and not done and time.monotonic() < until:
        team.watch(team.pending[half : half + threads])
        done = [future for future in team.pending if future.done()]
    team.pending = [future for future in team.pending if future not in done]
    return [future.result() for future in done]


def _marked(
    team: WorkerThreads, work: ExperimentSpec, run: Run, markers: Path
) -> Callable[[RunExecutor], Outcome]:
    """While a run is under way a file bears its number, which outlasts a killed worker."""

    def perform(station: RunExecutor) -> Outcome:
        marker = markers / str(run.number)
        marker.touch()
        assert team.view is not None
        outcome = station.perform(work, run, team.view)
        marker.unlink()
        return outcome

    return perform
