"""Seeds for the generators that a model makes without one. They follow from the run's seed."""

import hashlib
import random
import sys
import threading
from collections.abc import Iterator
from functools import cache, wraps
from types import FrameType
from typing import Any, NamedTuple

from numpy.random import bit_generator

from nldebug.devs.kernel import simulator
from nldebug.devs.loading.imports import is_models_frame

_SEED_BITS = 128


class Entropy(NamedTuple):
    """The run's seed, and how many seeds were derived from it so far."""

    seed: int
    counts: frozendict[str, int] = frozendict()
    """By library, as one may make a generator only once in a process. The model's are under ""."""


_current: Entropy | None = None
_thread: int | None = None


def state() -> Entropy | None:
    return _current


def restore(saved: Entropy | None) -> None:
    """With None, as outside a model, seeds come from the system."""
    global _current, _thread
    _current = saved
    _thread = threading.get_ident()


def derive(*parts: object) -> int:
    """A seed that depends on these values alone."""
    digest = hashlib.sha256(repr(parts).encode()).digest()
    return int.from_bytes(digest[: _SEED_BITS // 8])


@cache
def install() -> None:
    """Take over the two places at which Python's and NumPy's generators ask the system."""
    usual_seed = random.Random.seed
    usual_bits = bit_generator.randbits  # type: ignore[attr-defined]

    @wraps(usual_seed)
    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        usual_seed(self, _next_seed() if a is None else a, version)

    def bits(count: int) -> int:
        derived = _next_seed()
        return usual_bits(count) if derived is None else derived

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
    bit_generator.randbits = bits  # type: ignore[attr-defined]


def requester(innermost: FrameType | None) -> FrameType | None:
    """The frame that wants a generator for the simulation, or None if that is not its purpose."""
    frames = _callers(innermost)
    first = next(frames, None)
    if first is None:
        return None
    name = _module(first)
    if name == simulator.__name__:
        return first
    # The standard library and these two make generators only for copies and for temporary names.
    if _package(first) in sys.stdlib_module_names or name.startswith(("nldebug.", "numpy.random.")):
        return None
    for frame in frames:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return None  # A library is imported once in a process, not once in a run.
        if (name := _module(frame)).startswith("nldebug."):
            is_simulating = name.startswith("nldebug.devs.") and ".history." not in name
            return first if is_simulating else None
    return None


def _next_seed() -> int | None:
    global _current
    if _current is None or threading.get_ident() != _thread:
        return None
    frame = requester(sys._getframe())
    if frame is None:
        return None
    library = _package(frame)
    count = _current.counts.get(library, 0)
    _current = Entropy(_current.seed, _current.counts | {library: count + 1})
    return derive(_current.seed, library, count)


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    """Without the generators' own code, and generated code such as a dataclass's `__init__`."""
    while frame is not None:
        is_generated = frame.f_code.co_filename == "<string>" and not is_models_frame(frame)
        if not is_generated and _module(frame) not in ("random", __name__):
            yield frame
        frame = frame.f_back


def _module(frame: FrameType) -> str:
    return "" if is_models_frame(frame) else str(frame.f_globals.get("__name__"))


def _package(frame: FrameType) -> str:
    return _module(frame).partition(".")[0]
