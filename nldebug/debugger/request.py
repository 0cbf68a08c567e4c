"""A command on its way to the thread that owns the target, and its answer on the way back."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from nldebug.errors import NldebugError


class Request:
    """An event for the statechart, with its arguments and the future that takes its answer."""

    def __init__(self, event: str, *arguments: Any) -> None:
        self.event = event
        self.arguments = arguments
        self.future: Future[Any] = Future()
        self.future.set_running_or_notify_cancel()  # Nobody may cancel what must be answered.
        self.taken = False
        self._outcome: tuple[Any, BaseException | None] | None = None

    def answer(self, handler: Callable[..., Any] | None = None) -> None:
        """Answer with the handler's result. An exception must not escape into the statechart."""
        try:
            self.succeed(handler(*self.arguments) if handler else None)
        except Exception as error:
            self.fail(error)

    def succeed(self, result: Any) -> None:
        self.taken = True
        self._outcome = (result, None)

    def fail(self, error: BaseException) -> None:
        self.taken = True
        self._outcome = (None, error)

    def deliver(self) -> bool:
        """Hand the answer, if there is one yet, to whoever waits."""
        if self._outcome is None:
            return False
        result, error = self._outcome
        if error is None:
            self.future.set_result(result)
        else:
            self.future.set_exception(error)
        return True


def future_of[T](start: Callable[[], Future[T]]) -> Future[T]:
    """Start a command. One that is refused at once gives a failed future, as any other does."""
    try:
        return start()
    except NldebugError as refusal:
        refused: Future[T] = Future()
        refused.set_exception(refusal)
        return refused
