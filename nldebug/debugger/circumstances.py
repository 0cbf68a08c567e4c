"""Finding out from a session's history what a printed command must hold."""

from collections.abc import Sequence

from nldebug.debugger.answers import given_by_user
from nldebug.debugger.describe import failed_step
from nldebug.debugger.events import Breakpoint, Stop
from nldebug.debugger.history.journal import Entry, Journal
from nldebug.debugger.repeating import Causes, Scheduled
from nldebug.debugger.target import Check
from nldebug.errors import BadInput


class Circumstances:
    """What a session notes, besides its journal, in order to repeat a failure."""

    def __init__(self) -> None:
        self.timeout: float | None = None
        """The time limit that last ran out."""
        self.forget_run()

    def forget_run(self) -> None:
        self.limits: Sequence[str] = ["--steps", "0"]
        self.added_after: dict[int, int] = {}
        """For a breakpoint that was added part-way through the run, that step."""
        self.failed_events: list[Entry] = []

    def of(
        self, stop: Stop, journal: Journal, breakpoints: Sequence[Breakpoint], idles: bool
    ) -> tuple[list[Check], Causes]:
        """The assertions that hold from the start, and all the rest."""
        assertions = [each for each in breakpoints if each.check.assertion and each.enabled]
        conditions = [each.check.condition for each in assertions]
        broke_assertion = stop.reason == "assertion" or stop.expression in conditions
        scheduled = []
        left_out = []
        for entry in _leading_to(stop, journal, broke_assertion):
            try:
                scheduled.append(Scheduled.of(entry, may_fail=self._was_survived(entry, stop)))
            except BadInput:
                left_out.append(entry.halt_in_words() if entry.kind == "halt" else str(entry))
        from_start = []
        for point in assertions:
            if point.number in self.added_after and failed_step(stop):
                step = min(self.added_after[point.number], failed_step(stop) - 1)
                scheduled.append(Scheduled(step, f"assert {point.check.condition}"))
            else:
                from_start.append(point.check)
        if stop.expression and not broke_assertion:
            time = stop.time if idles else None
            for expression in (*stop.reported, stop.expression):
                scheduled.append(Scheduled(stop.step, f"print {expression}", time))
        timeout = self.timeout if stop.reason == "timeout" else None
        answers = given_by_user(journal.input_log.so_far())
        return from_start, Causes(timeout, self.limits, scheduled, answers, left_out)

    def _was_survived(self, entry: Entry, stop: Stop) -> bool:
        """A god event that failed, and that is not the failure to repeat."""
        is_the_failure = stop.failure and stop.failure.message.startswith(
            f"`{entry.arguments[0]}` failed" if entry.arguments else ()
        )
        return any(entry is each for each in self.failed_events) and not is_the_failure


def _leading_to(stop: Stop, journal: Journal, broke_assertion: bool) -> list[Entry]:
    """The journal may go on with what the user did about the failure."""
    entries = journal.entries[: journal.cursor]
    if stop.abandoned:
        ends = [index for index, entry in enumerate(entries) if entry.kind in ("error", "halt")]
        return entries[: max(ends, default=len(entries))]
    if broke_assertion:
        return [entry for entry in entries if entry.step < stop.step]
    if stop.reason == "error" and not stop.expression:
        # A write that fails between steps is kept as a halt of the next, which no replay passes.
        return [entry for entry in entries if not _is_halt_of_step(entry, stop.step)]
    return entries


def _is_halt_of_step(entry: Entry, step: int) -> bool:
    return entry.kind == "halt" and entry.step == step and not entry.is_intervention
