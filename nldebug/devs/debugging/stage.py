"""Where a model's code runs: with its own random state and standard output, and haltable."""

import ctypes
import gc
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from numpy import random as numpy_random

from nldebug.devs.history.outside import witness
from nldebug.errors import Halted

T = TypeVar("T")

# The global generators are shared by every session in the process, so sessions take turns.
_TURN = threading.RLock()
# A step keeps many short-lived bags alive at once, which the usual threshold would scan in vain.
_YOUNG_OBJECTS = 50_000
RANDOM_STATE_BYTES = 28_000


class _Halt(BaseException):
    pass


class _Diverted:
    """Standard output, except for the thread that runs the model."""

    def __init__(self, stream: Any, stage: "Stage") -> None:
        self._stream, self._stage = stream, stage

    def write(self, text: str) -> int:
        if not self._stage.capture(text):
            self._stream.write(text)
        return len(text)

    def writelines(self, lines: Any) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Stage:
    def __init__(self, output: Callable[[str], None], notice: Callable[[str], None]) -> None:
        self._output, self._notice = output, notice
        self.randomness = _random_state()
        """The model's, while it is not running."""
        self.witness: Callable[[str, bool], None] | None = None
        self._printing: int | None = None
        self._haltable: int | None = None
        self._halting = False
        self._lock = threading.Lock()

    def run(self, work: Callable[[], T]) -> T:
        """Do work that calls the model. Raises Halted if it is abandoned."""
        with _TURN, self._surroundings():
            try:
                try:
                    self._haltable = threading.get_ident()
                    return work()
                finally:
                    self._disarm()
            except _Halt:
                self._disarm()
                raise Halted from None

    def halt(self) -> None:
        with self._lock:
            if self._haltable is not None:
                self._halting = True
                _halt_thread(self._haltable)

    def capture(self, text: str) -> bool:
        """Take the text if the model printed it."""
        if threading.get_ident() != self._printing:
            return False
        self._tell(self._output, text)
        return True

    def notice(self, text: str) -> None:
        self._tell(self._notice, text)

    def _tell(self, listener: Callable[[str], None], text: str) -> None:
        # Listeners run on this thread too, and what they print is not the model's.
        printing, self._printing = self._printing, None
        watching = witness.set(None)
        try:
            listener(text)
        finally:
            witness.reset(watching)
            self._printing = printing

    def _disarm(self) -> None:
        with self._lock:
            self._haltable = None
            if self._halting:
                self._halting = False
                # This replaces a halt that is still on its way. Withdrawing one would leave
                # Python 3.11 expecting it, and then spinning under any profile or trace hook.
                with suppress(_Halt):
                    _halt_thread(threading.get_ident())

    @contextmanager
    def _surroundings(self) -> Iterator[None]:
        outside, thresholds, stream = _random_state(), gc.get_threshold(), sys.stdout
        _set_random_state(self.randomness)
        gc.set_threshold(thresholds[0] and max(thresholds[0], _YOUNG_OBJECTS), *thresholds[1:])
        sys.stdout = diverted = _Diverted(stream, self)
        self._printing = threading.get_ident()
        watching = witness.set(self.witness)
        try:
            yield
        finally:
            witness.reset(watching)
            self._printing = None
            if sys.stdout is diverted:
                sys.stdout = stream
            gc.set_threshold(*thresholds)
            self.randomness = _random_state()
            _set_random_state(outside)


def seed(number: int) -> None:
    random.seed(number)
    numpy_random.seed(number % 2**32)


@contextmanager
def borrowed_randomness() -> Iterator[None]:
    """Whatever is drawn inside this block is drawn again after it."""
    state = _random_state()
    try:
        yield
    finally:
        random.setstate(state[0])
        before = state[1]
        after: Any = numpy_random.get_state()
        # Setting NumPy's state is slow, and conditions rarely draw from it.
        if before[2:] != after[2:] or before[1].tobytes() != after[1].tobytes():
            numpy_random.set_state(before)


def _random_state() -> tuple[Any, Any]:
    return random.getstate(), numpy_random.get_state()


def _set_random_state(state: tuple[Any, Any]) -> None:
    random.setstate(state[0])
    numpy_random.set_state(state[1])


def _halt_thread(thread: int) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Halt))
