"""Ways of getting to another moment of the run.

Each is a generator that yields after every slice of replay, so that it shows progress and can be
given up, and returns how it ended.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, cast

from nldebug.debugger.breakpoints import Breakpoints
from nldebug.debugger.capabilities import JudgesByEffect, SupportsFullFormat, SupportsReplay
from nldebug.debugger.events import Breakpoint, Hit, Reason
from nldebug.debugger.history.journal import Entry, Moment
from nldebug.debugger.history.timeline import Timeline
from nldebug.debugger.stepper import SETUP, SLICE_SECONDS, WHOLE_STEP
from nldebug.debugger.target import AdvanceResult, Check, CheckHit, CheckResults, Limit
from nldebug.errors import BadInput, Diverged, HasEffects, NldebugError

type ReplayTask[T] = Generator[AdvanceResult | None, None, T]
WINDOW_GROWTH = 16


@dataclass(frozen=True)
class SeekResult:
    """How going to another moment ended."""

    reason: Reason = "arrived"
    hits: Sequence[Hit] = ()
    advance: AdvanceResult | None = None
    """The last slice, which may have ended in the model's error or its end."""
    remark: str | None = None
    failing: CheckResults | None = None
    """The assertions that do not hold here, where they were asked."""


@dataclass(frozen=True)
class _Found:
    """A hit in the step that starts here: the nth inside it, or with None, at its end."""

    step: int
    nth: int | None


def _refuse_effects(answers: Iterable[object]) -> None:
    for answer in answers:
        if isinstance(answer, HasEffects):
            raise answer


class ReverseExecution:
    """`back`, `goto`, `why` and the rest, done by rewinding the timeline and replaying it."""

    def __init__(
        self, timeline: Timeline, breakpoints: Breakpoints, warn: Callable[[str], None]
    ) -> None:
        self._timeline = timeline
        self._breakpoints = breakpoints
        self._warn = warn
        self._target = timeline.target
        self._stepper = timeline.stepper
        target = timeline.target
        self._in_full = target.in_full if isinstance(target, SupportsFullFormat) else target.format

    def goto(self, step: int) -> ReplayTask[SeekResult]:
        advance = yield from self._seek(Moment(step))
        self._warn_unverified()
        return SeekResult(advance=advance)

    def back(self, steps: int) -> ReplayTask[SeekResult]:
        """From inside a step, the first step back leads to its start."""
        here = self._timeline.here()
        if here == Moment(0):
            raise BadInput("This is step 0. There is nothing before it but setup.")
        return (yield from self.goto(max(here.steps_begun - steps, 0)))

    def step_back(self, follow: bool) -> ReplayTask[SeekResult]:
        here = self._timeline.here()
        statements = self._stepper.statements
        place = statements.place() if statements else None
        agent = place.agent if place and follow else None
        earlier = [] if here.is_between_steps else [here]
        if here.step > (SETUP if statements else 0) and (statements or here.is_between_steps):
            earlier.append(Moment(here.step - 1, WHOLE_STEP))
        if not earlier:
            raise BadInput("This is step 0. There is nothing before it but setup.")
        for end in earlier:
            is_counted = end is here and here.mark and self._stepper.mark_before(agent)
            if not is_counted:
                yield from self._seek(replace(end, mark=end.mark or WHOLE_STEP))
            if mark := self._stepper.mark_before(agent):
                yield from self._seek(Moment(end.step, mark))
                return SeekResult()
        return (yield from self.goto(max(here.step, 0)))

    def reverse_continue(self) -> ReplayTask[SeekResult]:
        points = [point for point in self._breakpoints.enabled() if point.check.log is None]
        checks = list(dict.fromkeys(point.check for point in points))
        end = self._timeline.here()
        found = None
        for start, until in self._windows(end, inside=any(check.is_inside for check in checks)):
            if not checks or (found := (yield from self._last_hit(checks, start, until, end))):
                break
        if found is None:
            return replace((yield from self.goto(0)), remark="No breakpoint was hit before.")
        return SeekResult("breakpoint", (yield from self._revisit(found, points)))

    def why(self, expression: str, after_why: bool) -> ReplayTask[SeekResult]:
        """An expression that changes the model at any step on the way is refused."""
        point = Breakpoint(0, Check(changes=expression))
        self._target.validate(point.check)
        if isinstance(self._target, JudgesByEffect):
            _refuse_effects(self._target.check([point.check]).values())
        here = self._timeline.here()
        try:
            return (yield from self._why(point, expression, after_why))
        except HasEffects:
            yield from self._seek(here)
            raise

    def _why(self, point: Breakpoint, expression: str, after_why: bool) -> ReplayTask[SeekResult]:
        """Find the step by comparing values between steps, and only then watch it closely."""
        here = self._timeline.here()
        journal = self._timeline.journal
        for entry in journal.entries[: journal.cursor]:
            if entry.kind == "halt" and entry.is_intervention and entry.step == here.step:
                raise BadInput(f"{entry.halt_in_words()}, and may be the cause. Undo it first.")
        known = here if after_why or not here.is_between_steps else None
        found = None
        if not here.is_between_steps and self._stepper.phases:
            if remark := (yield from self._last_phase_to_change(expression, here, after_why)):
                return SeekResult("change", remark=remark)
        elif not here.is_between_steps:
            found = yield from self._last_hit([point.check], here.step, here, here)
        for start, until in self._windows(Moment(here.step), inside=False) if not found else ():
            change = yield from self._last_change(expression, max(start, 0), until, known)
            if change is None and start == SETUP and known != Moment(0):
                change = Moment(0) if (yield from self._god_event_behind(expression, 0)) else None
            if isinstance(change, Moment):
                return (yield from self._report_god_event(expression, change.step))
            step = SETUP if change is None and start == SETUP else change
            if step is not None:
                found = yield from self._last_hit([point.check], step, Moment(step + 1), None)
                if found or change is None:
                    break
                return (yield from self._report_god_event(expression, step + 1))
        if found is None:
            yield from self._seek(here)
            when = "did not change before this" if after_why else "has not changed since setup"
            return SeekResult(remark=f"`{expression}` {when}.")
        return SeekResult("change", (yield from self._revisit(found, [point])))

    def undo(self) -> ReplayTask[SeekResult]:
        entry = self._timeline.forget_last_intervention()
        return replace((yield from self.to_present()), remark=f"Undid: {entry}")

    def to_present(self) -> ReplayTask[SeekResult]:
        advance = None
        self._timeline.check_from = SETUP
        while self._timeline.is_replaying:
            advance = self._timeline.advance(Limit(SLICE_SECONDS), (), ())
            yield None
        if self._stepper.is_inside or (advance and advance.error):
            return SeekResult(advance=advance)
        asserted = [point.check for point in self._breakpoints.enabled() if point.check.assertion]
        return SeekResult(advance=advance, failing=self._target.check(asserted))

    def reload(self) -> ReplayTask[SeekResult]:
        """A new run of the new code, with the god events that were made between steps."""
        timeline = self._timeline
        end = max(self._timeline.step, 0)
        done = timeline.journal.entries[: timeline.journal.cursor]
        made = [entry for entry in done if entry.is_intervention]
        cast(SupportsReplay, self._target).reread()
        timeline.start_afresh(keep_answers=True)
        self._breakpoints.revalidate()
        for entry in [*made, None]:
            if entry and entry.kind == "halt":
                self._warn(f"Left out: {entry}")
                continue
            if entry and entry.mark is not None:
                self._warn(f"Left out, as it was made inside step {entry.step + 1}: {entry}")
                continue
            advance = yield from self._run_to(Moment(entry.step if entry else end))
            if entry is None or timeline.step < entry.step or (advance and advance.error):
                break
            try:
                timeline.intervene(replace(entry, frame=None))
            except NldebugError as error:
                self._warn(f"`{entry}` now fails: {error}")
        timeline.journal.input_log.cut()
        return SeekResult(advance=advance)

    def _seek(self, moment: Moment, then: Moment | None = None) -> ReplayTask[AdvanceResult | None]:
        """Only the last digest on the way is checked, unless it shows that the replay parted.

        `then` is where the caller will run on to.
        """
        timeline = self._timeline
        timeline.rewind(moment.step, through=(then or moment).steps_begun)
        timeline.checkpoint_policy.set_destination(moment.step)
        timeline.check_from = timeline.digests.last_until(moment.step) or SETUP
        try:
            try:
                return (yield from self._run_to(moment))
            except Diverged:
                if timeline.check_from == SETUP:
                    raise
            timeline.check_from = SETUP
            timeline.rewind(moment.step)
            return (yield from self._run_to(moment))
        finally:
            timeline.check_from = SETUP
            timeline.checkpoint_policy.set_destination(None)

    def _run_to(
        self, moment: Moment, checks: Sequence[Check] = (), sampled: Sequence[str] = ()
    ) -> ReplayTask[AdvanceResult | None]:
        """Ends early where the model fails or finishes and the journal does not go on."""
        timeline = self._timeline
        advance = None
        while timeline.step < moment.steps_begun:
            is_last = timeline.step == moment.step
            marks = (moment.mark,) if is_last and moment.mark else ()
            limit = Limit(SLICE_SECONDS, max(moment.step - timeline.step, 1), marks=marks)
            if timeline.has_finished():
                break
            advance = timeline.advance(limit, checks, sampled)
            _refuse_effects(advance.findings.values())
            _refuse_effects(advance.samples[-1].values if advance.samples else ())
            yield advance
            if advance.marks or (advance.error and (is_last or not timeline.is_replaying)):
                break
        return advance

    def _windows(self, end: Moment, *, inside: bool) -> Generator[tuple[int, Moment]]:
        """Ever longer stretches back from the end. Without snapshots each costs a whole replay."""
        length = 1 if inside or self._timeline.has_snapshots else end.step + 1
        while end != Moment(SETUP):
            start = max(end.step - length, SETUP)
            yield start, end
            end = Moment(start)
            length = length * WINDOW_GROWTH

    def _last_hit(
        self, checks: Sequence[Check], start: int, until: Moment, skipped: Moment | None
    ) -> ReplayTask[_Found | None]:
        yield from self._seek(Moment(start), then=until)
        last = None
        step = start
        nth = 0
        for advance in self._run_to(until, checks):
            yield None
            if advance and any(isinstance(each, CheckHit) for each in advance.findings.values()):
                now = self._timeline.step
                if self._stepper.is_inside:
                    nth = nth + 1 if now == step else 1
                    step = now
                    if not (advance.marks and until == skipped):
                        last = _Found(now, nth)
                elif Moment(now) != skipped:
                    last = _Found(now - 1, None)
        return last

    def _revisit(self, found: _Found, points: Sequence[Breakpoint]) -> ReplayTask[list[Hit]]:
        yield from self._seek(Moment(found.step))
        hits: list[Hit] = []
        nth = 0
        for advance in self._run_to(Moment(found.step + 1), [point.check for point in points]):
            fired = [(point, advance.findings.get(point.check)) for point in points if advance]
            hits = [
                Hit(p, each.entities, each.details)
                for p, each in fired
                if isinstance(each, CheckHit)
            ]
            if hits and self._stepper.is_inside:
                nth += 1
            if nth == found.nth:
                break
            yield None
        self._warn_unverified()
        return hits

    def _last_change(
        self, expression: str, start: int, until: Moment, skipped: Moment | None
    ) -> ReplayTask[int | Moment | None]:
        """The step that changed the value, by its start, or the moment of a god event that did."""
        text = self._text
        yield from self._seek(Moment(start), then=until)
        journal = self._timeline.journal
        last: int | Moment | None = None
        before = text(self._stepper.value_or_error(expression))
        cursor = journal.cursor
        for advance in self._run_to(until, sampled=[expression]):
            for sample in advance.samples if advance else ():
                if (now := text(sample.values[0])) != before:
                    before = now
                    if Moment(sample.step) != skipped:
                        last = sample.step - 1
            if journal.cursor != cursor and not self._stepper.is_inside:
                here = Moment(self._timeline.step)
                cursor = journal.cursor
                if (now := text(self._stepper.value_or_error(expression))) != before:
                    before = now
                    if here != skipped:
                        last = here
            yield None
        return last

    def _last_phase_to_change(
        self, expression: str, here: Moment, again: bool
    ) -> ReplayTask[str | None]:
        """In a step that has not ended, for which no check fires."""
        yield from self._seek(Moment(here.step), then=here)
        before = self._text(self._stepper.value_or_error(expression))
        last = None
        remark = None
        for _ in self._run_to(replace(here, mark=here.mark or WHOLE_STEP)):
            now = self._text(self._stepper.value_or_error(expression))
            moment = self._timeline.here()
            if now != before and self._stepper.last_phase and not (again and moment == here):
                phase = self._stepper.last_phase.name
                remark = f"`{expression}` went from {before} to {now} in phase {phase}."
                last = moment
            before = now
            yield None
        if last is not None:
            yield from self._seek(replace(last, mark=last.mark or WHOLE_STEP))
        return remark

    def _text(self, value: Any) -> str | None:
        return None if isinstance(value, NldebugError) else self._in_full(value)

    def _report_god_event(self, expression: str, step: int) -> ReplayTask[SeekResult]:
        entry = yield from self._god_event_behind(expression, step)
        cause = f"by a god event: {entry}" if entry else f"in step {step}, by code with no line"
        return SeekResult("change", remark=f"`{expression}` was changed {cause}")

    def _god_event_behind(self, expression: str, step: int) -> ReplayTask[Entry | None]:
        """Go to a step, and give the last god event in or after it that changed the value."""
        timeline = self._timeline
        causes: list[Entry] = []

        @contextmanager
        def replay_hook(entry: Entry) -> Iterator[None]:
            before = self._text(self._stepper.value_or_error(expression))
            yield
            if self._text(self._stepper.value_or_error(expression)) != before:
                causes.append(entry)

        yield from self._seek(Moment(step - 1))
        timeline.replay_hook = replay_hook
        try:
            yield from self._run_to(Moment(step))
        finally:
            timeline.replay_hook = nullcontext
        return causes[-1] if causes else None

    def _warn_unverified(self) -> None:
        timeline = self._timeline
        risk = cast(SupportsReplay, self._target).risks().reads
        checked = timeline.digests.last_until(timeline.step)
        if risk and timeline.is_replaying and checked != timeline.step:
            self._warn(f"The model {risk}, and this replay is checked only to step {checked or 0}.")
