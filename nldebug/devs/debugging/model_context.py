"""Where a model's code runs: with its own random state and standard output, and haltable."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from nldebug import gc_policy
from nldebug.devs.debugging import randomness
from nldebug.devs.files import hooks
from nldebug.devs.files.model_files import ModelFiles
from nldebug.devs.history.side_effects import effect_listener
from nldebug.errors import Halted

# The global generators are shared by every session in the process, so sessions take turns.
_MODEL_LOCK = threading.RLock()
# A step keeps many short-lived bags alive at once, which the usual threshold would scan in vain.
_YOUNG_OBJECTS = 50_000
_YOUNG_OBJECTS_PER_MODEL = 20


class _Halt(BaseException):
    """Raised in the model's thread to stop it. `except Exception` does not catch it."""


class _CapturedStdout:
    """Standard output, which hands what the model's thread prints to the context."""

    def __init__(self, stream: Any, context: ModelContext) -> None:
        self._stream = stream
        self._context = context

    def write(self, text: str) -> int:
        if not self._context.capture(text):
            self._stream.write(text)
        return len(text)

    def writelines(self, lines: Any) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class ModelContext:
    """Runs a model's code with its own generators, output and files, and can halt it."""

    def __init__(
        self, output: Callable[[str], None], notice: Callable[[str], None], files: ModelFiles
    ) -> None:
        self._files = files
        self._output = output
        self._notice = notice
        self.randomness: randomness.State | None = None
        """The model's, while it is not running."""
        self.effect_listener: Callable[[str, bool], None] | None = None
        self.models = 0
        """How many there are, roughly."""
        self._printing: int | None = None
        self._haltable: int | None = None
        self._halting = False
        self._lock = threading.Lock()

    def run[T](self, task: Callable[[], T]) -> T:
        """Do a task that calls the model. Raises Halted if it is abandoned."""
        with _MODEL_LOCK, self._rare_collections(), self._models_globals(), self._files.hooked():
            try:
                try:
                    self._haltable = threading.get_ident()
                    return task()
                finally:
                    self._forbid_halt()
            except _Halt:
                self._forbid_halt()
                raise Halted from None

    def _rare_collections(self) -> AbstractContextManager[None]:
        return gc_policy.young_threshold(_YOUNG_OBJECTS + _YOUNG_OBJECTS_PER_MODEL * self.models)

    def run_unhalted[T](self, task: Callable[[], T]) -> T:
        """Do a task of our own on the model, which must not be left half done."""
        with _MODEL_LOCK, self._rare_collections():
            return task()

    def run_to_end[T](self, task: Callable[[], T]) -> T:
        """Like `run`, but a halt does not stop it. Closing a session sends one."""
        with _MODEL_LOCK, self._models_globals(), self._files.hooked():
            return task()

    def run_if_idle[T](self, task: Callable[[], T], otherwise: Callable[[], T]) -> T:
        """For a thread that must not wait for a running model."""
        if not _MODEL_LOCK.acquire(blocking=False):
            return otherwise()
        try:
            return task()
        finally:
            _MODEL_LOCK.release()

    def shield(self, task: Callable[[], None]) -> None:
        """Within `run`: do a task that must not be left half done. A halt has to be sent again."""
        haltable = self._haltable
        self._forbid_halt()
        try:
            task()
        finally:
            self._haltable = haltable

    def halt(self) -> None:
        with self._lock:
            if self._haltable is not None:
                self._halting = True
                _raise_in(self._haltable, ctypes.py_object(_Halt))

    def capture(self, text: str) -> bool:
        """Take the text if the model printed it."""
        if threading.get_ident() != self._printing:
            return False
        self._notify(self._output, text)
        return True

    def notice(self, text: str) -> None:
        self._notify(self._notice, text)

    def _notify(self, listener: Callable[[str], None], text: str) -> None:
        # Listeners run on this thread too, and what they print is not the model's.
        printing = self._printing
        self._printing = None
        watching = effect_listener.set(None)
        try:
            with hooks.using(None):
                listener(text)
        finally:
            effect_listener.reset(watching)
            self._printing = printing

    def _forbid_halt(self) -> None:
        with self._lock:
            self._haltable = None
            if self._halting:
                self._halting = False
                _raise_in(threading.get_ident(), None)  # Withdraws a halt that is on its way.

    @contextmanager
    def _models_globals(self) -> Iterator[None]:
        outside = randomness.state()
        stream = sys.stdout
        randomness.restore(self.randomness or outside)
        sys.stdout = captured = _CapturedStdout(stream, self)
        self._printing = threading.get_ident()
        watching = effect_listener.set(self.effect_listener)
        try:
            yield
        finally:
            effect_listener.reset(watching)
            self._printing = None
            if sys.stdout is captured:
                sys.stdout = stream
            self.randomness = randomness.state()
            randomness.restore(outside)


def _raise_in(thread: int, exception: object) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
