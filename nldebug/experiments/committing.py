"""Taking the outcomes of runs in any order, and making them final in run order."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nldebug.debugger.describe import names
from nldebug.errors import BadInput
from nldebug.experiments.isolation import changes
from nldebug.experiments.isolation.access import FileAccess
from nldebug.experiments.isolation.committed import CommittedFiles
from nldebug.experiments.messages import Fault, Outcome
from nldebug.experiments.run_queue import RunQueue
from nldebug.experiments.store import Store

FIRST_RUNS_IN_TURN = 8


class Committer:
    """A run that used no file is final at once. Any other waits for its turn, and may be void."""

    def __init__(self, store: Store, files: CommittedFiles, warn: Callable[[str], None]) -> None:
        self._store = store
        self._files = files
        self._warn = warn
        self._at_hand: dict[int, Outcome] = {}
        self._conflicts: Counter[int] = Counter()
        self._runs_in_turn = FIRST_RUNS_IN_TURN

    def receive(self, outcomes: Sequence[Outcome]) -> None:
        self._store.add(outcomes)
        self._at_hand = {outcome.number: outcome for outcome in outcomes}

    def in_order(self, queue: RunQueue) -> Iterator[Outcome]:
        """Commit the runs whose turn has come, and give each once it is final."""
        while outcome := self._at_hand.pop(queue.turn, None) or self._store.get(queue.turn):
            if access := outcome.access:
                if not self._is_valid(outcome.number, access, queue):
                    return
                outcome = replace(outcome, access=None)
                if outcome.fault and (changed := self._files.changed_since(access)):
                    outcome = replace(outcome, fault=_depending_on(outcome.fault, changed))
                self.commit(access, outcome)
            self._conflicts.pop(queue.turn, None)
            queue.turn += 1
            yield outcome

    def commit(self, access: FileAccess, outcome: Outcome | None = None, **facts: object) -> None:
        """The changes are recorded before they are made, so that a crash loses none."""
        self._files.check(access)
        if access.changes and not self._files.is_direct:
            facts["committing"] = {"access": access, "sizes": changes.sizes_before(access.changes)}
        else:
            self._files.apply(access, {})
        self._store.finalise(outcome, **facts)
        if "committing" in facts:
            self.finish_commit()

    def finish_commit(self) -> None:
        """Make the changes that were recorded, if any."""
        if record := self._store.fact("committing"):
            access = FileAccess.from_json(record["access"])
            if not self._files.has_staged(access):
                raise BadInput(
                    f"The files that the last run in {self._store.path} wrote are gone from "
                    "beside it. Give --restart to discard the kept runs."
                )
            self._files.apply(access, record["sizes"])
            self._store.note(committing=None)
            self._files.discard(access)

    def forget_waiting(self, *, only_incomplete: bool) -> None:
        for outcome in list(self._store.waiting()):
            assert outcome.access is not None
            if not (only_incomplete and self._files.has_staged(outcome.access)):
                self._forget(outcome.number, outcome.access)
        self._at_hand = {}

    def _is_valid(self, number: int, access: FileAccess, queue: RunQueue) -> bool:
        conflict = self._files.conflict(access)
        if not (conflict or access.is_abandoned):
            if access.refusal:
                self._forget(number, access)
                raise BadInput(access.refusal)
            return True
        void = {number: access}
        for later in self._store.waiting():
            if later.access and self._files.is_outdated(later.access):
                void[later.number] = later.access
        for each, its_access in void.items():
            self._forget(each, its_access)
            self._conflicts[each] += 1
            queue.put_back(each)
        if conflict and self._conflicts[number] > 1:
            self._slow_down(queue, conflict)
        return False

    def _forget(self, number: int, access: FileAccess) -> None:
        self._store.forget_waiting(number)
        self._at_hand.pop(number, None)
        self._files.discard(access)

    def _slow_down(self, queue: RunQueue, conflict: Path) -> None:
        """Runs that start early keep being void. Try them again after twice as many each time."""
        if queue.turn <= queue.in_turn_until:
            return
        if self._runs_in_turn == 4 * FIRST_RUNS_IN_TURN:
            self._warn(f"Each run needs what the last did to {conflict}, so they go one by one.")
        queue.in_turn_until = queue.turn + self._runs_in_turn
        self._runs_in_turn *= 2


def _depending_on(fault: Fault, files: Sequence[str]) -> Fault:
    note = f"The run looked at {names(files)}, which a repeat may find changed."
    return replace(fault, explanation=f"{fault.explanation}\n{note}")
