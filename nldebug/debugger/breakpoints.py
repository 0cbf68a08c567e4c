"""The session's breakpoints and assertions, and what their findings mean."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from nldebug.debugger.events import Breakpoint, Hit
from nldebug.debugger.stepper import Stepper
from nldebug.debugger.target import Check, CheckHit, CheckResults
from nldebug.errors import Absent, BadInput, HasEffects, NldebugError, Vanished


class Breakpoints:
    """The breakpoints of a session, by number, with their counts of hits."""

    def __init__(self, stepper: Stepper, warn: Callable[[str], None]) -> None:
        self._stepper = stepper
        self._target = stepper.target
        self._warn = warn
        self._numbers = count(1)
        self._by_number: dict[int, Breakpoint] = {}

    def all(self) -> list[Breakpoint]:
        return list(self._by_number.values())

    def enabled(self) -> list[Breakpoint]:
        return [point for point in self._by_number.values() if point.enabled]

    def add(self, check: Check, once: bool, skip: int) -> Breakpoint:
        self._validate(check, skip)
        point = Breakpoint(next(self._numbers), check, once=once, skip=skip)
        self._by_number[point.number] = point
        return point

    def restore(self, check: Check, state: Mapping[str, Any]) -> None:
        """One from a replay file. It is not asked yet, as the model is not set up."""
        point = Breakpoint(next(self._numbers), check, **state)
        self._by_number[point.number] = point

    def delete(self, number: int) -> None:
        del self._by_number[self._find(number).number]

    def change(self, number: int, changes: dict[str, Any]) -> Breakpoint:
        before = self._find(number)
        point = replace(before, **changes)
        if changes.keys() & {"check", "skip"} or (point.enabled and not before.enabled):
            self._validate(point.check, point.skip)
        self._by_number[number] = point
        return point

    def forget_hits(self) -> None:
        self._by_number = {point.number: replace(point, hits=0) for point in self.all()}

    def revalidate(self) -> None:
        """After the model's code has changed, and before it is set up."""
        for point in self.enabled():
            try:
                with suppress(Absent):
                    self._target.validate(point.check)
            except BadInput as error:
                self._disable(point, error)

    def count(self, logged: Mapping[Check, int]) -> None:
        for point in self.enabled() if logged else ():
            self.change(point.number, {"hits": point.hits + logged.get(point.check, 0)})

    def hits(self, findings: CheckResults) -> tuple[list[Hit], bool]:
        """Count what fired. Give the hits that stop the run, and whether a breakpoint broke."""
        hits = []
        broke = False
        for point in self.enabled():
            finding = findings.get(point.check)
            if isinstance(finding, CheckHit):
                stops = point.hits >= point.skip
                changes = {"hits": point.hits + 1, "enabled": not (stops and point.once)}
                point = self.change(point.number, changes)
                if stops:
                    hits.append(Hit(point, finding.entities, finding.details))
            elif finding is not None and not point.check.assertion:
                self._disable(point, finding)
                if not isinstance(finding, Vanished):
                    broke = True
        return hits, broke

    def _disable(self, point: Breakpoint, error: NldebugError) -> None:
        self.change(point.number, {"enabled": False})
        if isinstance(error, Vanished):
            why = "reaches for something that does not exist"
        elif isinstance(error, HasEffects):
            why = "is refused"
        else:
            why = "fails"
        self._warn(f"Breakpoint {point.number} ({point}) is disabled, as it {why}: {error}")

    def _find(self, number: int) -> Breakpoint:
        if number not in self._by_number:
            raise BadInput(f"There is no breakpoint {number}.")
        return self._by_number[number]

    def _validate(self, check: Check, skip: int) -> None:
        if skip < 0:
            raise BadInput("The number of hits to skip cannot be negative.")
        self._target.validate(check)
        # Before setup, a variable that is to hold true or false does not yet.
        finding = self._target.check([check]).get(check) if self._stepper.is_set_up else None
        if isinstance(finding, BadInput):
            raise finding
