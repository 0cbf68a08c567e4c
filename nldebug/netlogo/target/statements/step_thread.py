"""A step that can wait part-way through, while its caller goes on and answers questions."""

from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from nldebug.debugger.target_thread import start_deep_thread
from nldebug.errors import Halted


class StepThread:
    """Work runs on a thread of its own. Only one of it and its caller is ever awake."""

    def __init__(self) -> None:
        self._work: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[tuple[bool, Any]] = SimpleQueue()
        self._resumes: SimpleQueue[bool] = SimpleQueue()
        self.is_suspended = False
        self._thread = start_deep_thread(self._serve, "nldebug steps")

    def start(self, work: Callable[[], Any]) -> Any:
        """The work's result, or the reason that it gave to `suspend`."""
        self._work.put(work)
        return self._outcome()

    def resume(self, *, abandon: bool = False) -> Any:
        self._resumes.put(not abandon)
        return self._outcome()

    def suspend(self, reason: object) -> None:
        """Called from within the work. Raises Halted if it is abandoned."""
        self._outcomes.put((True, reason))
        if not self._resumes.get():
            raise Halted

    def close(self) -> None:
        self._work.put(None)
        self._thread.join()

    def _outcome(self) -> Any:
        self.is_suspended, outcome = self._outcomes.get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def _serve(self) -> None:
        while work := self._work.get():
            try:
                self._outcomes.put((False, work()))
            except BaseException as error:
                self._outcomes.put((False, error))
