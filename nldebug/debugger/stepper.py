"""Moving any target forward, through setup, whole steps and parts of steps, in one way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nldebug.debugger.capabilities import Snapshot, SupportsSmallSteps, SupportsSnapshots
from nldebug.debugger.statements import SupportsStatements
from nldebug.debugger.target import (
    AdvanceResult,
    Check,
    Launch,
    Limit,
    Mark,
    Sample,
    SmallStep,
    Target,
)
from nldebug.errors import Halted, ModelError, value_or_error

SETUP = -1
"""Setup counts as the step that leads to step 0."""
SLICE_SECONDS = 0.02
"""How long the target advances before the debugger looks at its requests again."""
WHOLE_STEP: Mark = {"index": -1}
"""A mark that is never reached. It makes the target count its way through the step."""


class Stepper:
    """Advances a target, and knows whether it is in setup, inside a step or between steps."""

    def __init__(self, target: Target, launch: Launch) -> None:
        self.target = target
        self.statements = (
            target if launch.probes and isinstance(target, SupportsStatements) else None
        )
        self.phases = target if isinstance(target, SupportsSmallSteps) else None
        self.last_phase: SmallStep | None = None
        self.is_set_up = False
        """False before the first restart, and from a failure of setup until a god event."""
        self._in_setup = False
        self._phases_taken = self._phases_in_last_step = 0

    @property
    def step(self) -> int:
        return SETUP if self._in_setup else self.target.steps

    @property
    def is_inside(self) -> bool:
        if self.statements:
            return self.statements.place() is not None
        return self.phases is not None and self.phases.position() is not None

    def mark(self) -> Mark | None:
        if self.statements:
            return self.statements.mark()
        return {"index": self._phases_taken} if self.is_inside else None

    def mark_before(self, agent: str | None) -> Mark | None:
        """The small step before this one, in the step that was last counted through."""
        if self.statements:
            return self.statements.mark_before(agent)
        index = (self._phases_taken or self._phases_in_last_step) - 1
        return {"index": index} if index > 0 else None

    def restart(self) -> None:
        if self.statements:
            self.statements.begin_setup()
        self._in_setup = True
        self.is_set_up = True
        self._phases_taken = 0

    def restore(self, snapshots: SupportsSnapshots, snapshot: Snapshot) -> None:
        snapshots.restore(snapshot)
        self.last_phase = None
        self._in_setup = False
        self.is_set_up = True
        self._phases_taken = 0

    def advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str], *, small: bool
    ) -> AdvanceResult:
        self.last_phase = None
        if self._in_setup:
            return self._set_up(limit, checks, sampled)
        if self.phases and (small or limit.marks):
            return self._take_phase(self.phases, limit, checks, sampled)
        advance = self.target.advance(limit, checks, sampled)
        if not self.is_inside:
            self._phases_taken = 0
        return advance

    def sample(self, expressions: Sequence[str]) -> Sample:
        values = [self.value_or_error(expression) for expression in expressions]
        return Sample(self.target.steps, self.target.time, values)

    def value_or_error(self, expression: str) -> Any:
        return value_or_error(self.target.evaluate, expression)

    def _set_up(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        self._in_setup = self.is_set_up = False
        try:
            if self.statements:
                advance = self.target.advance(limit, checks, ())
            else:
                self.target.reset()
                advance = AdvanceResult(0)
        except (ModelError, Halted) as error:
            advance = AdvanceResult(0, error=error)
        self._in_setup = self.is_inside
        self.is_set_up = advance.error is None
        if self._in_setup or not self.is_set_up:
            return advance
        findings = self.target.check([check for check in checks if check.assertion])
        return replace(
            advance, findings={**advance.findings, **findings}, samples=[self.sample(sampled)]
        )

    def _take_phase(
        self,
        phases: SupportsSmallSteps,
        limit: Limit,
        checks: Sequence[Check],
        sampled: Sequence[str],
    ) -> AdvanceResult:
        self.last_phase = phases.small_step(checks, sampled)
        self._phases_taken += 1
        if self.last_phase.advance:
            self._phases_in_last_step = self._phases_taken
            self._phases_taken = 0
            return self.last_phase.advance
        here = {"index": self._phases_taken}
        return AdvanceResult(
            0, marks=tuple(i for i, mark in enumerate(limit.marks) if mark == here)
        )
