"""Work that may wait, kept off Tk's thread. The threads never hold up the process's exit."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any


class Worker:
    """Does its jobs one at a time, in order."""

    def __init__(self, name: str) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        threading.Thread(target=self._serve, name=f"nldebug {name}", daemon=True).start()

    def submit[T](self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((work, future))
        return future

    def retire(self) -> None:
        """End after the jobs given so far."""
        self._jobs.put(None)

    def _serve(self) -> None:
        for work, future in iter(self._jobs.get, None):
            try:
                future.set_result(work())
            except BaseException as error:  # A model may call sys.exit as it loads.
                future.set_exception(error)


def in_background[T](work: Callable[[], T]) -> Future[T]:
    worker = Worker("background")
    future = worker.submit(work)
    worker.retire()
    return future
