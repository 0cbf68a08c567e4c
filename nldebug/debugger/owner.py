"""The one thread that owns a target, and the way in to it from every other thread."""

import atexit
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from nldebug.debugger.debugger import Debugger
from nldebug.debugger.events import Event, Notice, Output
from nldebug.debugger.pacer import Clock
from nldebug.debugger.request import Request
from nldebug.debugger.target import Console, Target
from nldebug.errors import BadInput, NldebugError

Listener = Callable[[Event], None]

STACK_BYTES = 255 * 2**20
"""Deep recursion in a model must end in an error, not a crash. Windows allows no more."""
SHORTEST_GRACE = 0.4
PATIENCE_WITH_HALT = 5.0
POLL_SECONDS = 0.05
_STACK_SIZE_LOCK = threading.Lock()


class Owner:
    def __init__(
        self, load: Callable[[Console], Target], clock: Clock, listeners: list[Listener]
    ) -> None:
        self.listeners = listeners
        self._clock = clock
        self._inbox: SimpleQueue[Request] = SimpleQueue()
        self._closing = threading.Lock()
        self._closed = False
        self.loaded: Future[Debugger] = Future()
        self._thread = threading.Thread(
            target=self._serve, args=[load], name="nldebug", daemon=True
        )
        with _STACK_SIZE_LOCK:
            usual = threading.stack_size(STACK_BYTES)
            try:
                self._thread.start()
            finally:
                threading.stack_size(usual)

    @property
    def debugger(self) -> Debugger:
        return self.loaded.result()

    def submit(self, event: str, *arguments: Any) -> Future[Any]:
        request = Request(event, *arguments)
        with self._closing:
            if self._closed:
                raise BadInput("The session is closed.")
            self._inbox.put(request)
        return request.future

    def wait(self, future: Future[Any], deadline: float | None = None) -> bool:
        """Whether the answer came in time. Short waits let Ctrl-C through on every system."""
        if threading.current_thread() is self._thread:
            raise BadInput("A listener cannot wait for the session that is calling it.")
        while not future.done():
            left = POLL_SECONDS if deadline is None else deadline - time.monotonic()
            if left <= 0:
                return False
            wait([future], min(left, POLL_SECONDS))
        return True

    def break_in(self, future: Future[Any], grace: float | None = None) -> None:
        """Get the answer now: pause, and abandon the model's code if it does not come to rest."""
        if grace is None:
            grace = max(SHORTEST_GRACE, 2 * self.debugger.step_seconds)
        with suppress(BadInput):
            self.submit("pause")
        with suppress(KeyboardInterrupt):
            self.wait(future, time.monotonic() + grace)
        give_up = time.monotonic() + PATIENCE_WITH_HALT
        while not future.done():
            if time.monotonic() > give_up:
                raise NldebugError("The model does not respond to being halted.")
            self.debugger.target.halt()
            wait([future], POLL_SECONDS)

    def close(self) -> None:
        request = Request("close")
        atexit.unregister(self.close)
        with self._closing:
            if self._closed:
                return
            self._closed = True
            self._inbox.put(Request("pause"))
            self._inbox.put(request)
        if self.loaded.done() and threading.current_thread() is not self._thread:
            with suppress(NldebugError):
                self.break_in(request.future, SHORTEST_GRACE)
                self._thread.join()  # Python aborts if it exits while a thread is inside Java.

    def _publish(self, event: Event) -> None:
        for listener in list(self.listeners):
            try:
                listener(event)
            except Exception as error:
                # It must not take the session down, nor fail again at every event.
                self.listeners.remove(listener)
                self._publish(Notice(f"A listener failed and was removed: {error!r}"))

    def _serve(self, load: Callable[[Console], Target]) -> None:
        console = Console(
            output=lambda text: self._publish(Output(text)),
            notice=lambda text: self._publish(Notice(text)),
        )
        try:
            debugger = Debugger(load(console), self._clock, self._publish)
        except BaseException as error:
            self._closed = True
            self.loaded.set_exception(error)
            return
        # Registered now, it runs before the exit handlers of what the target has loaded.
        atexit.register(self.close)
        self.loaded.set_result(debugger)
        while True:
            request = self._clock.wait(self._inbox, debugger.patience())
            if request is None:
                debugger.turn()
            elif request.event != "close":
                debugger.handle(request)
            else:
                request.answer(debugger.target.close)
                request.deliver()
                return
