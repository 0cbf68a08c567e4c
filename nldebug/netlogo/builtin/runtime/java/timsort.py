"""Tim Peters's merge sort, with the parameters that Java gives it.

Python's sort is a relative, but asks its questions in another order. That shows when the
comparison of `sort-by` draws random numbers or is not a strict order, as `<=` is not.
"""

from collections.abc import Callable

from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.types import Logo

Compare = Callable[[Logo, Logo], int]
_SHORTEST_MERGE = 32
_GALLOP = 7


def timsort(items: list[Logo], compare: Compare) -> list[Logo]:
    length = len(items)
    odd = 0
    while length >= _SHORTEST_MERGE:
        odd |= length & 1
        length >>= 1
    merger = _Merger(compare)
    start = 0
    runs: list[list[Logo]] = []
    while start < len(items):
        runs.append(_next_run(items, start, length + odd, compare))
        start += len(runs[-1])
        while len(runs) > 1:
            sizes = [len(run) for run in runs[-4:]]
            tapering = all(sizes[n] > sizes[n + 1] + sizes[n + 2] for n in range(len(sizes) - 2))
            if tapering and sizes[-2] > sizes[-1]:
                break
            merger.merge_top(runs)
    while len(runs) > 1:
        merger.merge_top(runs)
    return runs[0] if runs else []


def _next_run(items: list[Logo], start: int, shortest: int, compare: Compare) -> list[Logo]:
    end = start + 2
    if end > len(items):
        return items[start:]
    descending = compare(items[start + 1], items[start]) < 0
    while end < len(items) and (compare(items[end], items[end - 1]) < 0) == descending:
        end += 1
    run = items[start:end][:: -1 if descending else 1]
    for item in items[end : start + shortest]:
        low = 0
        high = len(run)
        while low < high:
            middle = (low + high) >> 1
            if compare(item, run[middle]) < 0:
                high = middle
            else:
                low = middle + 1
        run.insert(low, item)
    return run


class _Merger:
    """Merges sorted runs. It gallops once one run has supplied several items in a row."""

    def __init__(self, compare: Compare) -> None:
        self._compare = compare
        self._gallop_after = _GALLOP

    def _place(self, key: Logo, run: list[Logo], past_equals: bool, from_end: bool) -> int:
        """Where a key belongs in a run, found by ever longer steps from one end."""

        def goes_after(index: int) -> bool:
            order = self._compare(key, run[index])
            return order >= 0 if past_equals else order > 0

        start, sign = (len(run) - 1, -1) if from_end else (0, 1)
        if goes_after(start) == from_end:
            return len(run) if from_end else 0
        passed = 0
        reach = 1
        while reach < len(run) and goes_after(start + sign * reach) != from_end:
            passed = reach
            reach = reach * 2 + 1
        low, high = sorted((start + sign * passed, start + sign * min(reach, len(run))))
        low += 1
        while low < high:
            middle = (low + high) >> 1
            if goes_after(middle):
                low = middle + 1
            else:
                high = middle
        return high

    def merge_top(self, runs: list[list[Logo]]) -> None:
        at = len(runs) - 2
        if len(runs) > 2 and len(runs[-3]) < len(runs[-1]):
            at -= 1
        left = runs[at]
        right = runs.pop(at + 1)
        settled = self._place(right[0], left, True, False)
        head = left[:settled]
        left = left[settled:]
        needed = self._place(left[-1], right, False, True) if left else 0
        middle = self._merge(left, right[:needed]) if needed else left
        runs[at] = head + middle + right[needed:]

    def _merge(self, left: list[Logo], right: list[Logo]) -> list[Logo]:
        """From the front if the left run is no longer than the right, and else from the back."""
        backwards = len(left) > len(right)
        end = -1 if backwards else 0
        short, long = sorted((left, right), key=len)
        merged: list[Logo] = []

        def take(run: list[Logo], count: int) -> bool:
            """Gives whether the rest needs no comparing."""
            for _ in range(count):
                merged.append(run.pop(end))
            return len(short) <= 1 or not long

        def gallop(run: list[Logo], other: list[Logo]) -> tuple[int, bool]:
            place = self._place(other[end], run, run is left, backwards)
            count = len(run) - place if backwards else place
            return count, take(run, count) or take(other, 1)

        done = take(long, 1)
        while not done:
            streak = 0
            winner = None
            while not done and streak < self._gallop_after:
                run = long if self._compare(right[end], left[end]) < 0 else short
                streak = streak + 1 if run is winner else 1
                winner = run
                done = take(run, 1)
            while not done:
                from_left, done = gallop(left, right)
                if done:
                    break
                from_right, done = gallop(right, left)
                if not done:
                    self._gallop_after -= 1
                    if max(from_left, from_right) < _GALLOP:
                        self._gallop_after = max(self._gallop_after, 0) + 2
                        break
        self._gallop_after = max(self._gallop_after, 1)
        if not short:
            raise LogoError(
                "predicate is not a strictly-less-than or strictly-greater than relation"
            )
        return short + long + merged[::-1] if backwards else merged + long + short
