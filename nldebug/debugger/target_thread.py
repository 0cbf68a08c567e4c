"""The one thread that owns a target, and the way in to it from every other thread."""

import atexit
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from nldebug.debugger.answers import PresetInputLog
from nldebug.debugger.controller import Controller
from nldebug.debugger.events import Event, Notice, Output
from nldebug.debugger.file_system import SupportsClosingFiles
from nldebug.debugger.history.timeline import Timeline
from nldebug.debugger.pacer import Clock
from nldebug.debugger.request import Request
from nldebug.debugger.target import Launch, Target, TargetIO
from nldebug.debugger.used_files import UsedFiles
from nldebug.debugger.user import User
from nldebug.errors import BadInput, Halted, NldebugError, WriteFailed

Listener = Callable[[Event], None]

SHORTEST_GRACE = 0.4
TIME_TO_PARK = 0.25
HALT_TIMEOUT = 5.0
LOADING_TIMEOUT = 30.0
POLL_SECONDS = 0.05


class TargetThread:
    """Loads a target on a thread of its own, and serves a queue of requests there."""

    def __init__(
        self,
        launch: Launch,
        load: Callable[[TargetIO], Target],
        clock: Clock,
        listeners: list[Listener],
    ) -> None:
        self.listeners = listeners
        self.user = User()
        self.input_log = PresetInputLog()
        self.used_files = UsedFiles()
        self._launch = launch
        self._clock = clock
        self._inbox: SimpleQueue[Request] = SimpleQueue()
        self._callbacks: SimpleQueue[Request] = SimpleQueue()
        self._closing = threading.Lock()
        self._closed = False
        self._publishers: set[int] = set()
        self.loaded: Future[Controller] = Future()
        self._thread = start_deep_thread(lambda: self._serve(load), "nldebug")

    @property
    def controller(self) -> Controller:
        return self.loaded.result()

    def await_loading(self) -> Controller:
        try:
            self.wait(self.loaded)
        except KeyboardInterrupt:
            self.close()
            # Loading cannot be broken off, and Python aborts if it exits with a thread in Java.
            atexit.register(self._thread.join, LOADING_TIMEOUT)
            raise
        return self.controller

    def submit(self, event: str, *arguments: Any) -> Future[Any]:
        request = Request(event, *arguments)
        with self._closing:
            if self._closed:
                raise BadInput("The session is closed.")
            self._inbox.put(request)
        return request.future

    def wait(self, future: Future[Any], deadline: float | None = None) -> bool:
        """Whether the answer came in time. Short waits let Ctrl-C through on every system."""
        if self._is_called_by_model():
            raise BadInput("A listener cannot wait for the session that is calling it.")
        while not future.done():
            left = POLL_SECONDS if deadline is None else deadline - time.monotonic()
            if left <= 0:
                return False
            self._run_callback()
            wait([future], min(left, POLL_SECONDS))
        return True

    def on_waiting_thread(self, callback: Callable[[], Any]) -> Any:
        """For the model's thread: have the caller who waits for it do this. Ctrl-C halts."""
        request = Request("callback", callback)
        self._callbacks.put(request)
        while not (wait([request.future], POLL_SECONDS).done or self._closed):
            pass
        if self._closed:
            raise Halted
        return request.future.result()

    def pause(self) -> Future[Any]:
        """After the current step, or at the next statement if that step does not end soon."""
        paused = self.submit("pause")
        checkpoint_policy = self.controller.timeline.checkpoint_policy
        checkpoint_policy.is_pause_waiting = True
        paused.add_done_callback(lambda _: setattr(checkpoint_policy, "is_hurried", False))
        if self.controller.stepper.statements:
            timer = threading.Timer(self._grace(), lambda: paused.done() or self._interrupt())
            timer.daemon = True
            paused.add_done_callback(lambda _: timer.cancel())
            timer.start()
        return paused

    def break_in(self, future: Future[Any], grace: float | None = None) -> None:
        """Get the answer now: pause, then park the step, and at last abandon the model's code."""
        with suppress(BadInput):
            self.submit("pause")
        with suppress(KeyboardInterrupt):
            self.wait(future, time.monotonic() + (grace or self._grace()))
        if not future.done() and self._interrupt():
            wait([future], TIME_TO_PARK)
        give_up = time.monotonic() + HALT_TIMEOUT
        while not future.done():
            if time.monotonic() > give_up:
                raise NldebugError("The model does not respond to being halted.")
            self.controller.target.halt()
            wait([future], POLL_SECONDS)

    def close(self) -> None:
        """Raises WriteFailed if the last of what the model wrote did not reach its file."""
        request = Request("close")
        atexit.unregister(self.close_and_warn)
        with self._closing:
            if self._closed:
                return
            self._closed = True
            self._inbox.put(Request("pause"))
            self._inbox.put(request)
        if self.loaded.done() and not self._is_called_by_model():
            with suppress(NldebugError):
                self.break_in(request.future, SHORTEST_GRACE)
                self._thread.join()  # Python aborts if it exits while a thread is inside Java.
        if request.future.done() and isinstance(error := request.future.exception(), WriteFailed):
            raise error

    def close_and_warn(self) -> None:
        """For when no caller is there to take an exception."""
        try:
            self.close()
        except WriteFailed as error:
            self._publish(Notice(str(error)))

    def _is_called_by_model(self) -> bool:
        """A target may print from threads of its own, which this thread is waiting for."""
        thread = threading.get_ident()
        return thread == self._thread.ident or thread in self._publishers

    def _grace(self) -> float:
        """Parking a step loses nothing, but abandoning one does, so that waits for a slow one."""
        can_park = self.controller.stepper.statements is not None
        return SHORTEST_GRACE if can_park else max(SHORTEST_GRACE, 2 * self.controller.step_seconds)

    def _interrupt(self) -> bool:
        if statements := self.controller.stepper.statements:
            statements.interrupt()
        return statements is not None

    def _run_callback(self) -> None:
        with suppress(Empty):
            request = self._callbacks.get_nowait()
            request.fail(Halted())
            try:
                request.answer(lambda callback: callback())
            finally:
                request.deliver()

    def _publish(self, event: Event) -> None:
        for listener in list(self.listeners):
            self._publishers.add(threading.get_ident())
            try:
                listener(event)
            except Exception as error:
                # It must not take the session down, nor fail again at every event.
                with suppress(ValueError):
                    self.listeners.remove(listener)
                self._publish(Notice(f"A listener failed and was removed: {error!r}"))
            finally:
                self._publishers.discard(threading.get_ident())

    def _serve(self, load: Callable[[TargetIO], Target]) -> None:
        input_log = self.input_log
        io = TargetIO(
            output=lambda text: None if input_log.is_replaying else self._publish(Output(text)),
            notice=lambda text: None if input_log.is_replaying else self._publish(Notice(text)),
            log=lambda text: self._publish(Output(text)),
            input_log=input_log,
            user=lambda: self.user,
            files=self.used_files if self._launch.notes_files else None,
        )
        try:
            timeline = Timeline(load(io), self._launch, input_log, self._clock)
            controller = Controller(timeline, self._clock, self._publish)
        except BaseException as error:
            self._closed = True
            self.loaded.set_exception(error)
            return
        # Registered now, it runs before the exit handlers of what the target has loaded.
        atexit.register(self.close_and_warn)
        self.loaded.set_result(controller)
        try:
            self._take_requests(controller)
        except BaseException as error:
            self._fail_all_requests(controller, error)

    def _fail_all_requests(self, controller: Controller, error: BaseException) -> None:
        """The statechart cannot go on after an exception, and nobody may be left waiting for it."""
        with self._closing:
            self._closed = True
        waiting = list(controller.requests)
        while not self._inbox.empty():
            waiting.append(self._inbox.get())
        for request in waiting:
            if not request.future.done():
                request.fail(NldebugError(f"The session has broken down: {error!r}"))
                request.deliver()
        if isinstance(controller.target, SupportsClosingFiles):
            with suppress(WriteFailed):  # The breakdown is the greater news.
                controller.target.close_files()

    def _take_requests(self, controller: Controller) -> None:
        while True:
            request = self._clock.wait(self._inbox, controller.poll_timeout())
            if request is None:
                controller.turn()
            elif request.event != "close":
                controller.handle(request)
            else:
                request.answer(controller.target.close)
                request.deliver()
                return


STACK_BYTES = 255 * 2**20
"""Deep recursion in a model must end in an error, not a crash. Windows allows no more."""
_STACK_SIZE_LOCK = threading.Lock()


def start_deep_thread(work: Callable[[], None], name: str) -> threading.Thread:
    thread = threading.Thread(target=work, name=name, daemon=True)
    with _STACK_SIZE_LOCK:
        usual = threading.stack_size(STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread
