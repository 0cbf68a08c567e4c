"""How a session's calls reach the target's thread, and how the caller waits for the answers."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, cast

from nldebug.debugger.circumstances import Circumstances
from nldebug.debugger.controller import Controller
from nldebug.debugger.events import Stop
from nldebug.debugger.target import Target
from nldebug.debugger.target_thread import SHORTEST_GRACE, TargetThread
from nldebug.errors import BadInput, Failure, Frame, Halted, NldebugError


@dataclass(frozen=True)
class _TimeLimit:
    """A number of seconds, and the monotonic time at which they are over."""

    seconds: float
    deadline: float


class BlockingCalls:
    """Sends requests and waits for their answers, until Ctrl-C or the time limit."""

    def __init__(self, thread: TargetThread, circumstances: Circumstances) -> None:
        self._thread = thread
        self._circumstances = circumstances
        self._limit: _TimeLimit | None = None

    @contextmanager
    def time_limit(self, seconds: float | None) -> Iterator[None]:
        if seconds is not None and not seconds > 0:
            raise BadInput(f"The time limit must be above 0 seconds, not {seconds:g}.")
        outer = self._limit
        if seconds is not None:
            self._limit = _TimeLimit(seconds, time.monotonic() + seconds)
        try:
            yield
        finally:
            self._limit = outer

    def call(self, event: str, *arguments: Any) -> Any:
        """Send an event to the statechart, and give its answer."""
        future = self._thread.submit(event, *arguments)
        self._await(future)
        return future.result()

    def ask[T](self, question: Callable[[Controller], T]) -> T:
        return cast(T, self.call("question", question))

    def ask_in_frame[T](self, frame: int | None, question: Callable[[Target], T]) -> T:
        def ask(controller: Controller) -> T:
            with controller.timeline.in_frame(frame):
                return question(controller.target)

        return self.ask(ask)

    def wait_for_stop(self, run: Future[Stop]) -> Stop:
        """A run that the time limit has paused gives a stop with a failure."""
        is_in_time = self._await(run)
        stop = run.result()
        if not is_in_time and stop.reason == "paused":
            return replace(stop, reason="timeout", failure=self._timeout_at(stop))
        return stop

    def _await(self, future: Future[Any]) -> bool:
        """Wait for an answer, and force one at Ctrl-C or the time limit. False at the limit."""
        try:
            if self._thread.wait(future, self._limit.deadline if self._limit else None):
                return True
        except KeyboardInterrupt:
            self._thread.break_in(future)
            raise
        self._thread.break_in(future, SHORTEST_GRACE)
        if isinstance(future.exception(), Halted):
            raise NldebugError(self._note_timeout())
        return False

    def _timeout_at(self, stop: Stop) -> Failure:
        place = stop.place
        if place is None:
            return Failure(self._note_timeout())
        asked = self._thread.submit("question", lambda controller: controller.target.frames())
        stack = tuple(Frame(f.place.procedure, f.place.file, f.place.line) for f in asked.result())
        return Failure(self._note_timeout(), place.file, place.line, place.agent, stack)

    def _note_timeout(self) -> str:
        """Keep the limit for the command that repeats the failure, and give the message."""
        assert self._limit is not None
        self._circumstances.timeout = self._limit.seconds
        return f"Timed out after {self._limit.seconds:g} s."
