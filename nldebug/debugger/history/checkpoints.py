"""Digests, which check a replay, and snapshots, which shorten it. Both have a budget."""

from dataclasses import dataclass, replace

from nldebug.debugger.history.tape import Cursor
from nldebug.debugger.rewinding import Snapshot

MOST_DIGESTS = 2048
MOST_SNAPSHOTS = 1024


class Digests:
    """Of the state right after a step, before any god event there."""

    def __init__(self) -> None:
        self.by_step: dict[int, str] = {}

    def add(self, step: int, digest: str) -> None:
        self.by_step[step] = digest
        if len(self.by_step) > MOST_DIGESTS:
            self._thin()

    def next_after(self, step: int) -> int | None:
        return min((each for each in self.by_step if each > step), default=None)

    def last_until(self, step: int) -> int | None:
        return max((each for each in self.by_step if each <= step), default=None)

    def forget_after(self, step: int) -> None:
        self.by_step = {each: digest for each, digest in self.by_step.items() if each <= step}

    def _thin(self) -> None:
        """Keep the latest quarter, and the rest at even distances over the whole run."""
        steps = sorted(self.by_step)
        older, latest = steps[: -MOST_DIGESTS // 4], steps[-MOST_DIGESTS // 4 :]
        stride = 1 << (older[-1] // (MOST_DIGESTS // 2)).bit_length()
        spread = {step // stride: step for step in reversed(older)}
        self.by_step = {step: self.by_step[step] for step in sorted([*spread.values(), *latest])}


@dataclass(frozen=True)
class Checkpoint:
    snapshot: Snapshot
    step: int
    journal_cursor: int
    tape_cursor: Cursor
    is_checked: bool = True
    """False if it was taken in a replay, and no digest has since shown that to be the record."""


class Checkpoints:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self.by_step: dict[int, Checkpoint] = {}
        self._size = 0

    def add(self, saved: Checkpoint) -> None:
        if saved.snapshot.size > self._budget:
            return
        self.by_step[saved.step] = saved
        self._size += saved.snapshot.size
        while self._size > self._budget or len(self.by_step) > MOST_SNAPSHOTS:
            self._thin(saved.step)

    def last_until(self, step: int) -> Checkpoint | None:
        found = max((each for each in self.by_step if each <= step), default=None)
        return None if found is None else self.by_step[found]

    def forget_after(self, step: int) -> None:
        for each in [each for each in self.by_step if each > step]:
            self._drop(each)

    def trust(self, first: int, last: int) -> None:
        for step, saved in self.by_step.items():
            if not saved.is_checked and first <= step <= last:
                self.by_step[step] = replace(saved, is_checked=True)

    def drop_unchecked(self) -> None:
        for step in [step for step, saved in self.by_step.items() if not saved.is_checked]:
            self._drop(step)

    def _thin(self, present: int) -> None:
        """Drop the eighth that are missed least: close to their neighbours, and far from now."""
        steps = sorted(self.by_step)
        span = max(steps[-1] - steps[0], 1)

        def worth(index: int) -> float:
            gap = steps[index + 1] - steps[index - 1]
            return gap / (0.05 + min(abs(present - steps[index]) / span, 0.25))

        # Every other one is a candidate, so that no two neighbours go together.
        inner = sorted(range(1, len(steps) - 1, 2), key=worth)
        for index in inner[: max(len(steps) // 8, 1)] or [0]:
            self._drop(steps[index])

    def _drop(self, step: int) -> None:
        self._size -= self.by_step.pop(step).snapshot.size
