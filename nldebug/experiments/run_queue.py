"""Which runs may be given to workers next."""

import heapq
from collections.abc import Callable, Container

from nldebug.experiments.design import Run
from nldebug.experiments.isolation.access import FileView
from nldebug.experiments.messages import ExperimentSpec


class RunQueue:
    """The runs that have no outcome yet, lowest number first."""

    def __init__(
        self,
        spec: ExperimentSpec,
        kept: Container[int],
        missing: int,
        view: Callable[[int], FileView],
    ) -> None:
        self._spec = spec
        self._total = spec.design.run_count
        self._kept = kept
        self._view = view
        self._next = 1
        self._again: list[int] = []
        self.missing = missing
        """How many outcomes are still to come, those of the runs under way included."""
        self.turn = 1
        """The first run that is not committed yet."""
        self.in_turn_until = 0
        """Runs up to this number start only in their turn."""

    def view(self) -> FileView:
        return self._view(self.turn)

    def take(self, most: int) -> list[Run]:
        runs: list[Run] = []
        while len(runs) < most and (number := self._pop()):
            runs.append(self._spec.design.run(number, self._spec.launch.seed))
        return runs

    def put_back(self, number: int) -> None:
        """This run's outcome is void."""
        self.missing += 1
        if number < self._next:
            heapq.heappush(self._again, number)

    def _pop(self) -> int | None:
        if self._again:
            return heapq.heappop(self._again) if self._may_start(self._again[0]) else None
        while self._next in self._kept:
            self._next += 1
        if self._next > self._total or not self._may_start(self._next):
            return None
        self._next += 1
        return self._next - 1

    def _may_start(self, number: int) -> bool:
        """The commands after an experiment follow its last run, which waits for all others."""
        is_closing = number == self._total and bool(self._spec.design.after_experiment)
        return number == self.turn or not (is_closing or number <= self.in_turn_until)
