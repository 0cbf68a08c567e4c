"""Simulated time, and which models are due when."""

from heapq import heapify, heappop, heappush

from nldebug.devs.kernel.structure import INFINITY, Node

TOLERANCE = 1e-13
"""Times this close, relatively, are one instant: 0.1 + 0.2 and 0.3 differ only by rounding."""

_STRETCH = 1 + TOLERANCE
_TO_WHOLE = 1.5 * 2**52  # Adding and subtracting this rounds far faster than round() does.


def not_after(time: float, limit: float) -> bool:
    return time <= limit * _STRETCH


class Agenda:
    """Models that are due together share a bucket, and only the buckets' times are in a heap."""

    __slots__ = ("_buckets", "_cancelled", "_times", "due", "is_in_order", "now")

    def __init__(self) -> None:
        self.now = 0.0
        self.due: dict[Node, None] = {}
        """The bucket of the present instant, which needs no place in the heap."""
        self.is_in_order = False
        """Whether `due` is known to be sorted by rank."""
        self._buckets: dict[float, dict[Node, None]] = {}
        self._times: list[float] = []
        self._cancelled = 0

    def add(self, node: Node, time: float) -> None:
        node.next = time
        if time == self.now:
            self.due[node] = None
            self.is_in_order = False
        elif time != INFINITY:
            alone: dict[Node, None] = {node: None}
            bucket = self._buckets.setdefault(time, alone)
            if bucket is alone:
                heappush(self._times, time)
            else:
                bucket[node] = None

    def cancel(self, node: Node) -> None:
        """Take a node off the agenda, if it is on it."""
        self.due.pop(node, None)
        bucket = self._buckets.get(node.next)
        if bucket and node in bucket:
            del bucket[node]
            self._cancelled += 1
            if self._cancelled > 64 + len(self._times) // 2:
                self._sweep()

    def next_time(self) -> float:
        if self.due:
            return self.now
        times = self._times
        while times and not self._buckets[times[0]]:
            del self._buckets[heappop(times)]
        return times[0] if times else INFINITY

    def move_on(self, limit: float) -> bool:
        """Go to the next instant at which something is due, unless that is after the limit."""
        times, buckets = self._times, self._buckets
        while times and times[0] <= limit * _STRETCH:
            time = heappop(times)
            due = buckets.pop(time)
            if not due:
                continue
            latest = time * _STRETCH
            # Rounding errors would pile up if the clock did not snap back to short decimals.
            decimal = (time * 1e6 + _TO_WHOLE - _TO_WHOLE) / 1e6
            if decimal <= latest and time <= decimal * _STRETCH and time < 1e9:
                time = decimal
            while times and times[0] <= latest:
                due |= buckets.pop(heappop(times))
            if time > self.now:
                self.now = time
            self.due, self.is_in_order = due, False
            return True
        return False

    def idle_until(self, time: float) -> None:
        """Let time pass, up to the next event at most."""
        # The clock may snap back a hair when the event comes, and must not be past that.
        time = min(time, self.next_time() / _STRETCH**2)
        if self.now < time < INFINITY:
            self.now = time

    def _sweep(self) -> None:
        # A timeout that is put off again and again must not leave a trail of empty buckets.
        self._buckets = {time: bucket for time, bucket in self._buckets.items() if bucket}
        self._times = list(self._buckets)
        heapify(self._times)
        self._cancelled = 0
