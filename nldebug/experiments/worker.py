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
    """The threads of a worker process, each with an executor of its own."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.pending: list[Future[Outcome]] = []
        self._executor = ThreadPoolExecutor(threads, "nldebug")
        self._executors: dict[int, RunExecutor] = {}
        self.view: FileView | None = None
        """The latest, which a queued run takes when it starts."""

    def submit[T](self, task: Callable[[RunExecutor], T]) -> Future[T]:
        def with_own_executor() -> T:
            return task(self._executors.setdefault(threading.get_ident(), RunExecutor()))

        usual = threading.stack_size(STACK_BYTES)
        try:
            return self._executor.submit(with_own_executor)
        finally:
            threading.stack_size(usual)

    def watch(self, futures: Sequence[Future[Any]]) -> None:
        """Wait a moment for one of these."""
        wait(futures, POLL_SECONDS, FIRST_COMPLETED)
        for executor in list(self._executors.values()):
            executor.halt_if_late()
            if self.view:
                executor.halt_if_outdated(self.view)


worker_threads = cache(WorkerThreads)


def call[T](task: Callable[[RunExecutor], T], threads: int = 1) -> T:
    future = worker_threads(threads).submit(task)
    while not future.done():
        worker_threads(threads).watch([future])
    return future.result()


def exchange(
    threads: int, spec: ExperimentSpec, runs: Sequence[Run], view: FileView, markers: Path
) -> list[Outcome]:
    """Queue more runs, and give the outcomes that are ready before the queue runs dry."""
    pool = worker_threads(threads)
    until = time.monotonic() + LONGEST_SILENCE
    pool.view = view
    for run in runs:
        pool.pending.append(pool.submit(_marked(pool, spec, run, markers)))
    half = max(len(pool.pending) - threads, 0) // 2
    done: list[Future[Outcome]] = []
    while pool.pending and not done and time.monotonic() < until:
        pool.watch(pool.pending[half : half + threads])
        done = [future for future in pool.pending if future.done()]
    pool.pending = [future for future in pool.pending if future not in done]
    return [future.result() for future in done]


def _marked(
    pool: WorkerThreads, spec: ExperimentSpec, run: Run, markers: Path
) -> Callable[[RunExecutor], Outcome]:
    """While a run is under way a file bears its number, which outlasts a killed worker."""

    def perform(executor: RunExecutor) -> Outcome:
        marker = markers / str(run.number)
        marker.touch()
        assert pool.view is not None
        outcome = executor.perform(spec, run, pool.view)
        marker.unlink()
        return outcome

    return perform
