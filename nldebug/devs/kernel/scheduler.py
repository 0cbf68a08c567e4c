"""Simulated time, and which models are due when."""

from heapq import heapify, heappop, heappush
from operator import attrgetter

from nldebug.devs.kernel.structure import INFINITY, Node

TOLERANCE = 1e-13
"""Times this close, relatively, are one instant: 0.1 + 0.2 and 0.3 differ only by rounding."""

_TOLERANCE_FACTOR = 1 + TOLERANCE
_TO_WHOLE = 1.5 * 2**52  # Adding and subtracting this rounds far faster than round() does.
_rank = attrgetter("rank")

type Bucket = Node | dict[Node, None]
"""The models that are due at one time. Where times are random it is nearly always a single one."""


def not_after(time: float, limit: float) -> bool:
    return time <= limit * _TOLERANCE_FACTOR


class Scheduler:
    """Models that are due together share a bucket, and only the buckets' times are in a heap."""

    __slots__ = ("_buckets", "_cancelled", "_is_due_unsorted", "_times", "due", "now")

    def __init__(self) -> None:
        self.now = 0.0
        self.due: dict[Node, None] = {}
        """The bucket of the present instant, which needs no place in the heap."""
        self._is_due_unsorted = False
        """Whether `add` has put anything into `due`, which may so be out of order."""
        self._buckets: dict[float, Bucket] = {}
        self._times: list[float] = []
        self._cancelled = 0

    def add(self, node: Node, time: float) -> None:
        node.next = time
        if time == self.now:
            self.due[node] = None
            self._is_due_unsorted = True
        elif time != INFINITY:
            bucket = self._buckets.setdefault(time, node)
            if bucket is node:
                heappush(self._times, time)
            elif isinstance(bucket, dict):
                bucket[node] = None
            else:
                self._buckets[time] = {bucket: None, node: None}

    def cancel(self, node: Node) -> None:
        """Cancel a node's next event, if it has one."""
        self.due.pop(node, None)
        bucket = self._buckets.get(node.next)
        if bucket is node:
            self._buckets[node.next] = {}
        elif isinstance(bucket, dict) and node in bucket:
            del bucket[node]
        else:
            return
        self._cancelled += 1
        if self._cancelled > 64 + len(self._times) // 2:
            self._drop_empty_buckets()

    def next_time(self) -> float:
        if self.due:
            return self.now
        times = self._times
        while times and not self._buckets[times[0]]:
            del self._buckets[heappop(times)]
        return times[0] if times else INFINITY

    def take_due(self, is_in_order: bool) -> list[Node]:
        """Empty `due`, and give its models by rank. The caller knows how it filled it."""
        due = [*self.due]
        self.due.clear()
        if len(due) > 1 and (self._is_due_unsorted or not is_in_order):
            due.sort(key=_rank)
        self._is_due_unsorted = False
        return due

    def move_on(self, limit: float) -> list[Node]:
        """Go to the next instant, unless that is after the limit, and give its models by rank."""
        times = self._times
        while times and times[0] <= limit * _TOLERANCE_FACTOR:
            time = heappop(times)
            bucket = self._buckets.pop(time)
            if not bucket:
                continue
            latest = time * _TOLERANCE_FACTOR
            # Rounding errors would pile up if the clock did not snap back to short decimals.
            decimal = (time * 1e6 + _TO_WHOLE - _TO_WHOLE) / 1e6
            if decimal <= latest and time <= decimal * _TOLERANCE_FACTOR and time < 1e9:
                time = decimal
            if time > self.now:
                self.now = time
            if type(bucket) is Node and not (times and times[0] <= latest):
                return [bucket]
            due = [*_members(bucket)]
            while times and times[0] <= latest:
                due += _members(self._buckets.pop(heappop(times)))
            due.sort(key=_rank)
            return due
        return []

    def idle_until(self, time: float) -> None:
        """Let time pass, up to the next event at most."""
        # The clock may snap back a hair when the event comes, and must not be past that.
        time = min(time, self.next_time() / _TOLERANCE_FACTOR**2)
        if self.now < time < INFINITY:
            self.now = time

    def _drop_empty_buckets(self) -> None:
        # A timeout that is put off again and again must not leave a trail of empty buckets.
        self._buckets = {time: bucket for time, bucket in self._buckets.items() if bucket}
        self._times = list(self._buckets)
        heapify(self._times)
        self._cancelled = 0


def _members(bucket: Bucket) -> dict[Node, None] | tuple[Node]:
    return bucket if isinstance(bucket, dict) else (bucket,)
