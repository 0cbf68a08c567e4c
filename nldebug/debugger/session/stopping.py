"""Breakpoints and assertions."""

from dataclasses import replace
from typing import Any, Literal, cast

from nldebug.debugger.events import Breakpoint
from nldebug.debugger.session.core import Core
from nldebug.debugger.target import Check
from nldebug.errors import BadInput, place_of


class Stopping(Core):
    def break_if(
        self, condition: str, *, among: str | None = None, once: bool = False, skip: int = 0
    ) -> Breakpoint:
        """Stop after a step that leaves the condition true, for the model or for any of a group."""
        return self.add_breakpoint(Check(condition, among), once=once, skip=skip)

    def break_on(
        self,
        event: Literal["birth", "death"],
        among: str | None = None,
        condition: str | None = None,
        *,
        once: bool = False,
        skip: int = 0,
    ) -> Breakpoint:
        """Stop after a step that created, or removed, any of a group that meets the condition."""
        if event not in ("birth", "death"):
            raise BadInput(f"A breakpoint can be on birth or on death, not on {event}.")
        return self.add_breakpoint(Check(condition, among, event), once=once, skip=skip)

    def break_at(
        self, place: int | str, condition: str | None = None, *, once: bool = False, skip: int = 0
    ) -> Breakpoint:
        """Stop before a line, `FILE:LINE` or procedure, if the condition holds for its agent."""
        return self.add_breakpoint(Check(condition, place=str(place)), once=once, skip=skip)

    def log_at(self, place: int | str, expression: str, condition: str | None = None) -> Breakpoint:
        """Print an expression each time a line is reached, and go on."""
        return self.add_breakpoint(Check(condition, place=str(place), log=expression))

    def break_on_change(self, expression: str, *, once: bool = False, skip: int = 0) -> Breakpoint:
        """Stop right after the statement, or the step, that changes the expression's value."""
        return self.add_breakpoint(Check(changes=expression), once=once, skip=skip)

    def require(self, condition: str) -> Breakpoint:
        """Add an assertion: the run fails after a reset or a step that leaves it false."""
        return self.add_breakpoint(Check(condition, assertion=True))

    def add_breakpoint(
        self, check: Check, *, once: bool = False, skip: int = 0, frame: int | None = 0
    ) -> Breakpoint:
        located = self._located(check, frame)
        point = cast(Breakpoint, self._call("add breakpoint", located, once, skip))
        if self.step or self.journal:
            self._circumstances.added_after[point.number] = self.step
        return point

    def delete(self, number: int) -> None:
        self._call("delete breakpoint", number)

    def enable(self, number: int, enabled: bool = True) -> Breakpoint:
        return self._change(number, enabled=enabled)

    def disable(self, number: int) -> Breakpoint:
        return self.enable(number, False)

    def edit(self, number: int, check: Check, *, once: bool = False) -> Breakpoint:
        """Give a breakpoint another question, and switch it on."""
        return self._change(number, check=self._located(check), once=once, enabled=True, hits=0)

    def skip(self, number: int, hits: int) -> Breakpoint:
        """Let the breakpoint pass until it has been hit this many times."""
        return self._change(number, skip=hits)

    def _change(self, number: int, **changes: Any) -> Breakpoint:
        return cast(Breakpoint, self._call("change breakpoint", number, changes))

    def _located(self, check: Check, frame: int | None = 0) -> Check:
        """A line becomes that of its statement. A procedure keeps its name, to survive edits."""
        if check.changes is not None:
            return replace(check, changes=self._anchored(check.changes, frame))
        if (given := check.place) is None:
            return check
        place = self._ask_statements(lambda statements: statements.locate(given))
        if given.lower() == place.procedure:
            return replace(check, place=place.procedure)
        return replace(check, place=place_of(str(place.file), place.line))
