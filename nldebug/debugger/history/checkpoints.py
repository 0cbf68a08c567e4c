"""Digests, which check a replay, and snapshots, which shorten it. Both have a budget."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from nldebug.debugger.capabilities import (
    ExplainsSnapshots,
    Snapshot,
    SupportsReplay,
    SupportsSnapshots,
)
from nldebug.debugger.history.journal import Journal
from nldebug.debugger.input_log import Cursor
from nldebug.debugger.pacer import Clock
from nldebug.debugger.target import Target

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
        older = steps[: -MOST_DIGESTS // 4]
        latest = steps[-MOST_DIGESTS // 4 :]
        spacing = 1 << (older[-1] // (MOST_DIGESTS // 2)).bit_length()
        spread = {step // spacing: step for step in reversed(older)}
        self.by_step = {step: self.by_step[step] for step in sorted([*spread.values(), *latest])}


@dataclass(frozen=True)
class Checkpoint:
    """A snapshot, with its place in the journal and in the input log."""

    snapshot: Snapshot
    step: int
    journal_cursor: int
    input_cursor: Cursor
    is_checked: bool = True
    """False if it was taken in a replay that has not yet matched a later digest."""


class Checkpoints:
    """The checkpoints that are kept, thinned to fit a budget of bytes."""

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


DIGEST_SHARE = 0.03
RISKY_DIGEST_SHARE = 0.5
SNAPSHOT_SHARE = 0.07
DIGEST_SAVINGS = 0.25
"""Seconds. It pays for a digest after every step of a short run, to find where a replay differs."""
SHORT_RUN = 32
"""Steps. After these, only a model that reads from outside goes on spending the savings."""
SHORTEST_DIGEST = 0.001
SHORTEST_SNAPSHOT = 0.002
"""Seconds charged at least, for the slices that they cut short and the room that they take."""
WORTH_A_SNAPSHOT = 4
"""On the way to a step, one is taken only if it saves this many times what it costs."""


class TimeBudget:
    """Time for checkpoints, earned as a share of the wall clock and saved up to a limit."""

    def __init__(self, clock: Clock, share: float, most: float) -> None:
        self._clock = clock
        self.share = share
        self.most = most
        self._balance = most
        self._since = clock.now()
        self.last_cost = math.inf

    def is_left(self) -> bool:
        now = self._clock.now()
        self._balance = min(self._balance + (now - self._since) * self.share, self.most)
        self._since = now
        return self._balance > 0

    def spend(self, work: Callable[[], None], at_least: float = 0) -> None:
        """One slow turn, as when garbage is collected, must not leave a long gap after it."""
        started = self._clock.now()
        work()
        self.last_cost = max(min(self._clock.now() - started, 2 * self.last_cost), at_least)
        self._balance -= self.last_cost


class CheckpointPolicy:
    """Decides after which steps a digest or a snapshot is taken."""

    def __init__(
        self, target: Target, budget: int | None, clock: Clock, warn: Callable[[str], None]
    ) -> None:
        self._budget = budget
        self._warn = warn
        self._has_explained = False
        self.replayable = (
            target if budget is not None and isinstance(target, SupportsReplay) else None
        )
        self.snapshots = (
            target if self.replayable and isinstance(target, SupportsSnapshots) else None
        )
        self.digests = Digests()
        self.saved = Checkpoints(budget or 0)
        self._digesting = TimeBudget(clock, DIGEST_SHARE, DIGEST_SAVINGS)
        self._snapshotting = TimeBudget(clock, SNAPSHOT_SHARE, SHORTEST_SNAPSHOT)
        self.is_pause_waiting = False
        """A pause is waiting, and a checkpoint would hold it up."""
        self._clock = clock
        self._destination: int | None = None
        self._unsaved_since = 0.0

    def set_destination(self, step: int | None) -> None:
        """Whoever goes to a step soon wants the ones before it, so snapshots grow dense there."""
        self._destination = step
        self._unsaved_since = self._clock.now()

    def wants_next_step(self) -> bool:
        """Whether a slice should end after one step. Otherwise any slice's end will do."""
        has_savings = self._digesting.most == DIGEST_SAVINGS
        return self.replayable is not None and has_savings and self._digesting.is_left()

    def offer_digest(self, step: int, digest: Callable[[], str]) -> None:
        if not (replayable := self.replayable) or not self._is_due(self._digesting, step):
            return
        is_risky = replayable.risks().reads is not None
        self._digesting.share = RISKY_DIGEST_SHARE if is_risky else DIGEST_SHARE
        self._digesting.most = DIGEST_SAVINGS if is_risky or step < SHORT_RUN else SHORTEST_DIGEST
        self._digesting.spend(lambda: self.digests.add(step, digest()), SHORTEST_DIGEST)

    def offer_snapshot(self, step: int, journal: Journal, *, is_checked: bool) -> None:
        if not (snapshots := self.snapshots) or step in self.saved.by_step:
            return

        def take() -> None:
            if snapshot := snapshots.snapshot():
                cursors = journal.cursor, journal.input_log.tell()
                self.saved.add(Checkpoint(snapshot, step, *cursors, is_checked))
            self._explain_fallback(snapshot)

        if self._is_snapshot_due(step):
            self._snapshotting.spend(take, SHORTEST_SNAPSHOT)
            self._unsaved_since = self._clock.now()

    def forget_after(self, step: int) -> None:
        self.digests.forget_after(step)
        self.saved.forget_after(step)

    def _explain_fallback(self, snapshot: Snapshot | None) -> None:
        """Say once why a snapshot was not kept, unless the user asked for none."""
        if self._has_explained or not self._budget:
            return
        reason = None
        if snapshot is None and isinstance(self.snapshots, ExplainsSnapshots):
            reason = self.snapshots.snapshot_obstacle()
        elif snapshot is not None and snapshot.size > self._budget:
            reason = f"One takes {snapshot.size / 2**20:.2g} MB, which --history-mb does not allow."
        if reason is not None:
            self._has_explained = True
            start = "the last one" if self.saved.by_step else "the seed"
            self._warn(f"No snapshot can be taken, so going back replays from {start}. {reason}")

    def _is_due(self, budget: TimeBudget, step: int) -> bool:
        return step == 0 or (budget.is_left() and not self.is_pause_waiting)

    def _is_snapshot_due(self, step: int) -> bool:
        is_due = self._is_due(self._snapshotting, step)
        last = self.saved.last_until(step)
        if self._destination is None or last is None:
            return is_due
        saving = self._clock.now() - self._unsaved_since
        is_halfway = step - last.step >= self._destination - step
        return (is_due or is_halfway) and saving >= WORTH_A_SNAPSHOT * self._snapshotting.last_cost
