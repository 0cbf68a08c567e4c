"""Pickling for `itertools.count`, `cycle` and `repeat`, which have none of their own."""

import ctypes
import gc
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count, cycle, islice, repeat
from typing import Any

type Recipe = tuple[Any, tuple[Any, ...]]
"""A function and its arguments, as `__reduce__` gives them."""

_INDEX_OFFSET = cycle.__basicsize__ - ctypes.sizeof(ctypes.c_ssize_t)


def cycle_state(iterator: cycle[Any]) -> tuple[Iterator[Any] | None, list[Any], int]:
    """Its source, or None after the first pass; the items it has saved; and the next index."""
    _, *source, saved = gc.get_referents(iterator)
    if source:
        return source[0], saved, 0
    return None, saved, ctypes.c_ssize_t.from_address(id(iterator) + _INDEX_OFFSET).value


def _reduce_count(iterator: count[Any]) -> Recipe:
    _, *numbers = gc.get_referents(iterator)
    if len(numbers) == 2:
        return count, tuple(numbers)
    # Counting in ones, it keeps its number in C, where only `repr` shows it.
    return count, (int(repr(iterator).removeprefix("count(").removesuffix(")")),)


def _reduce_cycle(iterator: cycle[Any]) -> Recipe:
    source, saved, index = cycle_state(iterator)
    return _make_cycle, (source, tuple(saved), index)


def _make_cycle(source: Iterator[Any] | None, saved: tuple[Any, ...], index: int) -> cycle[Any]:
    if source is None:
        iterator = cycle(saved)
        deque(islice(iterator, 2 * len(saved) + index or 1), maxlen=0)
    else:
        iterator = cycle(source)
        cycle_state(iterator)[1].extend(saved)
    return iterator


def _reduce_repeat(iterator: repeat[Any]) -> Recipe:
    item = gc.get_referents(iterator)[-1]
    try:
        return repeat, (item, iterator.__length_hint__())
    except TypeError:  # It has no end.
        return repeat, (item,)


REDUCERS: dict[type, Callable[[Any], Recipe]] = {
    count: _reduce_count,
    cycle: _reduce_cycle,
    repeat: _reduce_repeat,
}
