"""A target with its history. Moving forward in the past passes through the same journal again."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any, cast

from nldebug.debugger.capabilities import (
    JudgesByEffect,
    RunsPython,
    SupportsIdleTime,
    SupportsReplay,
    Uncheckable,
)
from nldebug.debugger.history.checkpoints import CheckpointPolicy
from nldebug.debugger.history.journal import Entry, Journal, Moment
from nldebug.debugger.input_log import InputLog
from nldebug.debugger.pacer import Clock
from nldebug.debugger.stepper import SETUP, Stepper
from nldebug.debugger.target import AdvanceResult, Check, Launch, Limit, Target
from nldebug.errors import BadInput, Diverged, Halted, ModelError, OutOfMemory, WriteFailed


class Timeline:
    """Advances and rewinds a target, records its journal, and checks replays against that."""

    def __init__(self, target: Target, launch: Launch, input_log: InputLog, clock: Clock) -> None:
        self.target = target
        self.stepper = Stepper(target, launch)
        self.journal = Journal(input_log)
        self._replayable = target if isinstance(target, SupportsReplay) else None
        self.warn: Callable[[str], None] = lambda text: None
        """Tells the user, also during a replay."""
        self.divergence_hint: str | None = None
        """A sentence on how this process differs from the one that recorded the history."""
        self._has_warned_unverified = False
        self.checkpoint_policy = CheckpointPolicy(
            target, launch.history_budget, clock, lambda text: self.warn(text)
        )
        self.digests = self.checkpoint_policy.digests
        self._saved = self.checkpoint_policy.saved
        self.keeps_history = self.checkpoint_policy.replayable is not None
        self._finished_at: set[int] = set()
        self.has_failed = False
        """The last advance ended in an error or a halt."""
        self.has_diverged = False
        """The world is not the recorded one, until a rewind or a new branch."""
        self._has_warned = False
        """That running on from here gives up the recorded future."""
        self._checked_until: int | None = None
        self._digested: tuple[float | None, str] | None = None
        """The time, which can pass with no step, and the digest of the world as it is now."""
        self.replay_hook: Callable[[Entry], AbstractContextManager[object]] = nullcontext
        """Entered around each god event that is replayed."""
        self.check_from = SETUP
        """A replay leaves the digests before this step unchecked."""
        self._is_advancing = False
        self._judges_by_effect = target if isinstance(target, JudgesByEffect) else None
        if self._judges_by_effect:
            self._judges_by_effect.undo_looks_with(self)

    @property
    def step(self) -> int:
        return self.stepper.step

    @property
    def is_replaying(self) -> bool:
        return self.journal.ahead is not None

    @property
    def furthest(self) -> int:
        return max(self.journal.entries[-1].step if self.is_replaying else self.step, 0)

    @property
    def has_snapshots(self) -> bool:
        return bool(self._saved.by_step)

    def has_finished(self) -> bool:
        """The model ended here, and nothing has been changed since."""
        last = self.journal.entries[self.journal.cursor - 1] if self.journal.cursor else None
        changed = last is not None and last.step == self.step
        return self.step in self._finished_at and not changed and not self.stepper.is_inside

    def here(self) -> Moment:
        if self.has_failed:
            failures = (e for e in reversed(self.journal.entries[: self.journal.cursor]))
            return Moment(
                next(e.step for e in failures if e.kind in ("error", "halt")), failed=True
            )
        return Moment(self.step, self.stepper.mark())

    def present(self) -> Entry:
        # No replay leads to a halted step's world, and memory may be too short for a digest.
        is_halted = self.has_failed and self.journal.entries[self.journal.cursor - 1].kind == "halt"
        is_lost = is_halted or self._is_disturbed()
        digest = self._digest() if self._replayable and not is_lost else None
        return self._stamped(Entry("present", (digest,)))

    def start_afresh(self, *, keep_answers: bool = False) -> None:
        """Forget the history. Setup is the next thing to run."""
        self.journal.entries = []
        self.journal.cursor = 0
        self.divergence_hint = None
        self.journal.input_log.seek({})
        if keep_answers:
            self.journal.input_log.forget_outdated()
        else:
            self.journal.input_log.cut()
        self._forget_after(SETUP)
        self._set_muted()
        self._restart()

    def load(self, entries: Sequence[Entry], answers: Any, digests: dict[int, str]) -> None:
        """Take a recorded history, which ends with its present. Setup is the next thing to run."""
        self.start_afresh()
        self.journal.entries = list(entries)
        self.journal.input_log.runs = answers
        self.digests.by_step = digests
        self._set_muted()

    def rewind(self, step: int, *, anew: bool = False, through: int = SETUP) -> None:
        """Get to a point from which `advance` leads to the start of this step.

        It is refused if a halt lies on the way there, or on from there to step `through`.
        """
        saved = self._saved.last_until(step)
        can_go_on = self.step < step or (self.step == step and not self.stepper.is_inside)
        is_stale = (
            anew
            or self.has_diverged
            or self._is_disturbed()
            or (self.has_failed and step <= self.step)
        )
        if can_go_on and not is_stale and (saved is None or saved.step <= self.step):
            if through > step or not self.journal.ends_in_halt():
                self._refuse_halts(self.journal.cursor, max(step, through))
            return
        self._refuse_halts(saved.journal_cursor if saved else 0, max(step, through))
        present = [] if self.is_replaying else [self.present()]
        if saved is None:
            self._restart()  # It may be refused, so it comes before any change to the journal.
        self.journal.entries += present
        self.journal.cursor = saved.journal_cursor if saved else 0
        self.journal.input_log.seek(saved.input_cursor if saved else {})
        self._set_muted()
        if saved is None or self.checkpoint_policy.snapshots is None:
            return
        self.stepper.restore(self.checkpoint_policy.snapshots, saved.snapshot)
        self._rejoin_record(checked_until=saved.step if saved.is_checked else None)
        self._catch_up()

    def advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str], *, small: bool = False
    ) -> AdvanceResult:
        """Raises Diverged when a replay turns out not to be the recorded run."""
        self.replay_to_here()
        self._is_advancing = True
        try:
            advance = self._advance(limit, checks, sampled, small)
        finally:
            self._is_advancing = False
        self.replay_to_here()
        return advance

    def can_replay_to_here(self) -> bool:
        if not self.keeps_history or self.has_diverged or self.journal.first("halt"):
            return False
        risks = cast(SupportsReplay, self._replayable).risks()
        return risks.writes is None and not risks.is_unrepeatable

    def replay_to_here(self) -> None:
        """Undo what an expression has changed, if the target could not."""
        if not self._is_disturbed() or self._is_advancing or not self.can_replay_to_here():
            return
        moment = self.here()
        time = self.target.time
        replay_hook = self.replay_hook
        self.replay_hook = nullcontext
        try:
            self.rewind(moment.step, anew=True)
            while self.step < moment.steps_begun:
                is_last = self.step == moment.step
                marks = (moment.mark,) if is_last and moment.mark else ()
                limit = Limit(math.inf, max(moment.step - self.step, 1), marks=marks)
                advance = self.advance(limit, (), ())
                if isinstance(advance.error, Halted):
                    raise advance.error
                if advance.marks or (advance.error and is_last):
                    break
        finally:
            self.replay_hook = replay_hook
        if isinstance(self.target, SupportsIdleTime) and time is not None:
            self.target.idle_until(time)

    def _is_disturbed(self) -> bool:
        is_restarting = self.step == SETUP
        return (
            self._judges_by_effect is not None
            and self._judges_by_effect.is_disturbed
            and not is_restarting
        )

    def _advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str], small: bool
    ) -> AdvanceResult:
        ahead = self.journal.ahead
        if self.has_diverged or (ahead and ahead.kind == "halt" and ahead.step == self.step):
            self._leave_record()
            ahead = None
        started = self.step
        wanted = len(limit.marks)
        marks = [ahead.mark] if ahead and ahead.step == started and ahead.mark else []
        limit = replace(limit, steps=self._steps_allowed(limit.steps), marks=(*limit.marks, *marks))
        self._digested = None
        advance = self.stepper.advance(limit, checks, sampled, small=small)
        self.has_failed = False  # Not before, as the target may refuse to go on from a failure.
        if advance.finished:
            self._finished_at.add(self.step)
        if advance.error is not None:
            self._note_failure(advance, SETUP if started == SETUP else self.step)
        elif self.step > started and not self.stepper.is_inside and not self._is_disturbed():
            self._keep_checkpoints()
        if not self._is_disturbed():
            self._catch_up(at_mark=wanted in advance.marks)
        return replace(advance, marks=tuple(index for index in advance.marks if index < wanted))

    def intervene(self, entry: Entry) -> None:
        """A god event or an injection. In the past, it starts a new future."""
        entry = self._stamped(entry)
        was_replaying = self.is_replaying
        input_log = self.journal.input_log
        answers = self.journal.input_log.runs
        # A `set` that fails and has changed nothing must not cost the recorded future.
        before = self._digest() if was_replaying and entry.kind in ("assign", "modify") else None
        input_log.cut()  # What it reads from outside is asked anew, not taken from the old future.
        self._set_muted(False)
        try:
            self._perform(entry)
        except (BadInput, ModelError, Halted) as error:
            if isinstance(error, BadInput) or (before is not None and before == self._digest()):
                input_log.runs = answers
                self._set_muted(was_replaying)
            else:
                self._record(entry.halted() if isinstance(error, Halted) else entry)
            raise
        self._record(entry)

    def forget_last_intervention(self) -> Entry:
        """Make the moment before it the present, and rewind. The caller then replays to there."""
        done = self.journal.entries[: self.journal.cursor]
        index = max((i for i, entry in enumerate(done) if entry.is_intervention), default=None)
        if index is None:
            raise BadInput("There is no god event or injection to undo.")
        entry = done[index]
        journal = self.journal
        whole = self.journal.entries
        journal.entries = [*done[:index], replace(entry, kind="present", arguments=(None,))]
        journal.cursor = index
        try:
            self.rewind(entry.step, anew=True, through=entry.step + 1)
        except BadInput:
            journal.entries = whole
            journal.cursor = len(done)
            raise
        self._forget_after(entry.step)
        return entry

    def branch(self) -> None:
        """Make this the present."""
        if self.has_diverged:
            self._forget_after(SETUP)
        self.has_diverged = self._has_warned = False
        self.journal.cut()
        self._forget_after(self.step)
        self._set_muted()

    @contextmanager
    def in_frame(self, frame: int | None) -> Iterator[None]:
        statements = self.stepper.statements
        if statements is None or frame is None:
            yield
            return
        statements.select(frame)
        try:
            yield
        finally:
            statements.select(None)

    def _restart(self) -> None:
        self.stepper.restart()
        self._rejoin_record(checked_until=None)

    def _rejoin_record(self, checked_until: int | None) -> None:
        self.has_failed = self.has_diverged = self._has_warned = False
        self._checked_until = checked_until
        self._digested = None

    def _refuse_halts(self, cursor: int, end: int) -> None:
        for entry in self.journal.entries[cursor:]:
            if entry.kind == "halt" and entry.step < end:
                raise BadInput(
                    f"{entry.halt_in_words()}. Go to step {max(entry.step, 0)} or before it."
                )

    def _leave_record(self) -> None:
        """The record does not go on from here. What followed is given up at the second try."""
        is_harmless = self.journal.ends_in_halt() and not self.has_diverged
        if self.journal.ahead and not (self._has_warned or is_harmless):
            self._has_warned = True
            halt = Entry("halt", step=self.step) if self.has_diverged else self.journal.ahead
            raise Diverged(
                f"{halt.halt_in_words()}. Running on from here starts a new future, "
                f"and forgets the one that reached step {self.furthest}."
            )
        self.branch()

    def _steps_allowed(self, steps: int | None) -> int | None:
        """A slice ends at the next entry of the journal, and at each digest."""
        ends = []
        if ahead := self.journal.ahead:
            ends = [ahead.step, self.digests.next_after(max(self.step, self.check_from - 1))]
        elif self.checkpoint_policy.wants_next_step():
            ends = [self.step + 1]
        allowed = [max(end - self.step, 1) for end in ends if end is not None]
        return min([*allowed, *([] if steps is None else [steps])], default=None)

    def _keep_checkpoints(self) -> None:
        if self.is_replaying:
            if self.step in self.digests.by_step and self.step >= self.check_from:
                self._verify(self.digests.by_step[self.step])
        else:
            self.checkpoint_policy.offer_digest(self.step, self._digest)
        is_unchecked = self.is_replaying and self._checked_until != self.step
        if not (is_unchecked and self._replayable and self._replayable.risks().reads):
            self.checkpoint_policy.offer_snapshot(
                self.step, self.journal, is_checked=not is_unchecked
            )

    def _note_failure(self, advance: AdvanceResult, step: int) -> None:
        ahead = self.journal.ahead
        if ahead and ahead.kind == "error" and ahead.step == step:
            self.journal.cursor += 1
        elif ahead and isinstance(advance.error, ModelError):
            self._raise_diverged(f"in step {step + 1}, which now fails ({advance.error})")
        elif ahead:
            self.has_diverged = True  # Halted in a replay: only a rewind leads back to the record.
            return
        else:
            is_unrepeatable = isinstance(advance.error, Halted | OutOfMemory | WriteFailed)
            kind: Any = "halt" if is_unrepeatable else "error"
            self.journal.add(Entry(kind, step=step))
        self.has_failed = True

    def _catch_up(self, at_mark: bool = False) -> None:
        """Replay the entries that belong to this very moment."""
        if self.has_diverged:
            return
        if question := self.journal.input_log.ran_out:
            self._raise_diverged(f"by step {max(self.step, 0)}: it reads {question} more often")
        mark = self.journal.ahead.mark if at_mark and self.journal.ahead else None
        while (entry := self.journal.ahead) and entry.step <= self.step:
            if entry.step < self.step:
                self._raise_diverged(f"in step {entry.step + 1}, which now takes another course")
            is_here = entry.mark == mark and (mark is not None or not self.stepper.is_inside)
            if not is_here or entry.kind in ("error", "halt"):
                return
            self._replay(entry)

    def _replay(self, entry: Entry) -> None:
        if entry.idle is not None and isinstance(self.target, SupportsIdleTime):
            self.target.idle_until(entry.idle)
        if entry.kind == "present":
            if entry.arguments[0] is not None:
                self._verify(entry.arguments[0])
            self.branch()
            return
        self.journal.cursor += 1
        self.stepper.is_set_up = True
        try:
            # If it fails, it did so the first time too, or a digest will tell.
            with self.replay_hook(entry), suppress(ModelError):
                self._perform(entry)
        except BadInput as error:
            self._raise_diverged(
                f"after step {self.step}, where `{entry}` is now refused ({error})"
            )

    def _digest(self) -> str:
        """Arriving at the present and leaving it again would otherwise take three."""
        time = self.target.time
        if self._digested is None or self._digested[0] != time:
            self._digested = time, cast(SupportsReplay, self._replayable).digest()
        return self._digested[1]

    def _matches(self, digest: str) -> bool:
        if self._digest() == digest:
            return True
        return isinstance(self.target, RunsPython) and self.target.matches_legacy(digest)

    def _warn_unverified(self, doubt: Uncheckable) -> None:
        if not self._has_warned_unverified:
            self._has_warned_unverified = True
            self.warn(
                f"Step {max(self.step, 0)} of this replay cannot be checked, and others may not "
                f"be: an older nldebug recorded it, and the model {doubt}."
            )

    def _verify(self, digest: str) -> None:
        step = max(self.step, 0)
        since = self._checked_until
        try:
            matches = self._matches(digest)
        except Uncheckable as doubt:
            self._warn_unverified(doubt)
            return
        if matches:
            self._saved.trust(since or 0, self.step)
            self._checked_until = self.step
        elif step == 0 and since is None:
            self._raise_diverged("in setup, at step 0")
        elif since is not None and since >= step - 1:
            self._raise_diverged(f"at step {step}")
        else:
            self._raise_diverged(f"after step {since or 0} and by step {step}")

    def _raise_diverged(self, where: str) -> None:
        self.has_diverged = self._has_warned = True
        self._saved.drop_unchecked()
        risk = self._replayable.risks().reads if self._replayable else None
        raise Diverged(
            f"The replay parts from the recorded run {where}. "
            + (f"The model {risk}. " if risk else "")
            + (f"{self.divergence_hint} " if self.divergence_hint else "")
            + "The world is now not the one that was recorded."
        )

    def _perform(self, entry: Entry) -> None:
        self._digested = None
        with self.in_frame(entry.frame):
            entry.perform(self.target)

    def _record(self, entry: Entry) -> None:
        self.branch()
        self.journal.add(entry)
        self.stepper.is_set_up = True

    def _stamped(self, entry: Entry) -> Entry:
        idle = self.target.time if isinstance(self.target, SupportsIdleTime) else None
        frame = entry.frame if self.has_failed or self.stepper.is_inside else None
        return replace(entry, step=self.step, mark=self.stepper.mark(), frame=frame, idle=idle)

    def _forget_after(self, step: int) -> None:
        self.checkpoint_policy.forget_after(step)
        self._finished_at = {each for each in self._finished_at if each <= step}

    def _set_muted(self, muted: bool | None = None) -> None:
        self.journal.input_log.is_replaying = self.is_replaying if muted is None else muted
        if self._replayable:
            self._replayable.mute(self.journal.input_log.is_replaying)
