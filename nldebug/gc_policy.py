"""When Python's garbage collector runs. No other module changes its settings.

A full collection looks through all objects and stops every thread. With 100,000 agents that takes
150 ms.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

NEVER = 2**30


def freeze() -> None:
    """Make later collections skip the objects that exist now."""
    gc.freeze()


def collect_all() -> None:
    """Collect now, also among the objects that were frozen."""
    gc.unfreeze()
    gc.collect()


def all_objects() -> list[object]:
    """Every object that the collector tracks. Those that were frozen no longer are."""
    gc.unfreeze()
    return gc.get_objects()


@contextmanager
def suspended() -> Iterator[None]:
    """For work that makes many objects and no garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def young_threshold(objects: int) -> Iterator[None]:
    """Let at least this many new objects be made between collections."""
    young, *older = gc.get_threshold()
    # A threshold of 0 has switched the collector off.
    gc.set_threshold(young and max(young, objects), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


class OnDemandCollector:
    """Runs full collections only when asked to, or when the objects have doubled.

    Python would run one whenever enough objects had been made, however few were left.
    """

    def __init__(self) -> None:
        self._usual = gc.get_threshold()
        self._blocks = sys.getallocatedblocks()
        gc.set_threshold(*self._usual[:2], NEVER)

    def collect_and_freeze(self) -> None:
        """Later collections skip what there is now, also JPype's after each of Java's."""
        collect_all()
        freeze()
        self._blocks = sys.getallocatedblocks()

    def collect_if_grown(self) -> None:
        if sys.getallocatedblocks() > 2 * self._blocks:
            gc.collect()
            self._blocks = sys.getallocatedblocks()

    def close(self) -> None:
        gc.unfreeze()
        gc.set_threshold(*self._usual)
