"""All that a run's seed sets outside the model: above all, the two global generators."""

import ctypes
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from numpy import random as numpy_random

from nldebug.devs.debugging import entropy
from nldebug.devs.kernel.structure import serials

STATE_BYTES = 28_000
_TWISTER_BYTES = 4 * 625  # NumPy's mt19937_state: 624 words and a position.


class State(NamedTuple):
    """The global generators, and what decides the next generator and the next model's hash."""

    python: Any
    numpy: Any
    entropy: entropy.Entropy | None
    serial: int


def seed(number: int) -> None:
    """Start a run."""
    entropy.install()
    entropy.restore(entropy.Entropy(number))
    serials.last = 0
    seed_globals(number)


def seed_globals(number: int) -> None:
    random.seed(number)
    numpy_random.seed(number % 2**32)


def state() -> State:
    return State(random.getstate(), _numpy.state(), entropy.state(), serials.last)


def restore(saved: State) -> None:
    random.setstate(saved.python)
    _numpy.restore(saved.numpy)
    entropy.restore(saved.entropy)
    serials.last = saved.serial


@cache
def neutral() -> State:
    """A state that no run's seed decides."""
    return State(random.Random(0).getstate(), numpy_random.RandomState(0).get_state(), None, 0)


@contextmanager
def borrowed() -> Iterator[None]:
    """Whatever is drawn inside this block is drawn again after it."""
    saved = state()
    try:
        yield
    finally:
        restore(saved)


class _Numpy:
    """NumPy's global state, cached: reading or setting it takes as long as ten steps."""

    def __init__(self) -> None:
        self._known: Any = None
        self._memory: bytes | None = None

    def state(self) -> Any:
        if not self._is_known():
            self._remember(numpy_random.get_state())
        return self._known

    def restore(self, saved: Any) -> None:
        if saved is not self._known or not self._is_known():
            numpy_random.set_state(saved)
            self._remember(saved)

    def _is_known(self) -> bool:
        return self._memory is not None and self._memory == _twister()

    def _remember(self, present: Any) -> None:
        self._memory = None  # A halt may come between any two lines.
        self._known = present
        # A normal number that is held in reserve can be drawn without moving the twister.
        if isinstance(present, tuple) and not present[3]:
            self._memory = _twister()


def _twister() -> bytes | None:
    generator = numpy_random.get_bit_generator()
    if type(generator) is not numpy_random.MT19937:
        return None
    return ctypes.string_at(generator.ctypes.state_address, _TWISTER_BYTES)


_numpy = _Numpy()
