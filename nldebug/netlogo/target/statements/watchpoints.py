"""Stopping at the statement that changes a value."""

import math
from collections.abc import Sequence
from typing import Any

from nldebug.debugger.target import Check, CheckHit, CheckResults
from nldebug.errors import ModelError
from nldebug.netlogo.language.values import written
from nldebug.netlogo.probing import Visit
from nldebug.netlogo.target.loaded_model import LoadedModel
from nldebug.netlogo.target.statements.line_breakpoints import may_draw
from nldebug.netlogo.target.statements.locations import Places
from nldebug.netlogo.target.statements.writers import ALWAYS, variable_in

_MISSING = sentinel("_MISSING")


class Watchpoint:
    """A watched expression, its last value, and the statements that could change it."""

    def __init__(self, check: Check, loaded: LoadedModel, places: Places) -> None:
        self.check = check
        self._expression = str(check.changes)
        self._engine = loaded.engine
        self._engine.compile(self._expression, reporter=True)
        loaded.purity.require_pure(self._expression)
        variable = variable_in(self._expression, self._engine.declarations)
        self._is_shuffled = not variable and may_draw(self._expression, loaded.outline)
        procedures = loaded.outline.procedures
        conditions = {
            site: variable.condition_for(places.words(site), procedures) if variable else ALWAYS
            for site in range(len(places.sites))
        }
        self.sites = {site: each for site, each in conditions.items() if each}
        """The statements that could change the value, each with when it could."""
        self.indirect_sites = {
            site for site in self.sites if variable and places.words(site)[0].text != "set"
        }
        self._value: Any = _MISSING

    def read_value(self) -> None:
        try:
            self._value = self._engine.observe(self._expression)
        except ModelError:
            self._value = _MISSING

    def change(self, agent: str | None, where: str | None) -> CheckHit | None:
        before = self._value
        self.read_value()
        if self._is_same(before, self._value):
            return None
        old, new = (
            "(does not exist)" if v is _MISSING else written(v) for v in (before, self._value)
        )
        details = {"old": old, "new": new} | ({"by": where} if where else {})
        return CheckHit((agent,) if agent else (), details)

    def _is_same(self, old: Any, new: Any) -> bool:
        if old is _MISSING or new is _MISSING:
            return old is new
        # `of` takes its agents in a random order, which changes lists and the last bits of sums.
        if self._is_shuffled and isinstance(old, list) and isinstance(new, list):
            return sorted(map(written, old)) == sorted(map(written, new))
        if (
            self._is_shuffled
            and float in (type(old), type(new))
            and {type(old), type(new)} <= {int, float}
        ):
            return math.isclose(old, new, rel_tol=1e-12, abs_tol=1e-12)
        return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


class ActiveWatchpoints:
    """The watchpoints in force for one advance, and the statement to blame."""

    def __init__(self, watchpoints: Sequence[Watchpoint], places: Places, at: Visit | None) -> None:
        self.watchpoints = watchpoints
        self._places = places
        self._watched = {site for each in watchpoints for site in each.sites}
        self._indirect = {site for each in watchpoints for site in each.indirect_sites}
        self._last_statement: tuple[int, str] | None = None
        self._in_progress: list[tuple[int, int]] = []
        """Watched statements that have begun, innermost last, each with its depth."""
        self.needs_every_site = False
        """What `die` or `hatch` changes can be seen only from whichever statement comes next."""
        for each in watchpoints:
            each.read_value()
        if at and watchpoints:
            outer = (frame.site for frame in at.frames()[1:])
            self._in_progress = [(site, 0) for site in outer if site in self._watched]
            self._follow(at, is_filtered=True)

    @property
    def due_sites(self) -> set[int]:
        """No filter applies after a statement, so those visits are armed only while one is due."""
        return {site for site, _ in self._in_progress}

    def see(self, visit: Visit, is_filtered: bool) -> CheckResults:
        if visit.is_after:
            self._last_statement = visit.site, visit.agent_name
        findings = self.changes()
        self._follow(visit, is_filtered)
        return findings

    def changes(self) -> CheckResults:
        agent = where = None
        if self._last_statement:
            site, agent = self._last_statement
            place = self._places.place(site)
            where = f"{place.file}:{place.line}: {place.code.strip()}"
        changes = {each.check: each.change(agent, where) for each in self.watchpoints}
        return {check: change for check, change in changes.items() if change}

    def _follow(self, visit: Visit, is_filtered: bool) -> None:
        begins = not visit.is_after
        self._last_statement = (visit.site, visit.agent_name) if begins else None
        self.needs_every_site = begins and visit.site in self._indirect
        is_due = begins and is_filtered and visit.site in self._watched
        if self._in_progress or is_due:
            depth = visit.depth()
            self._in_progress = [each for each in self._in_progress if each[1] < depth]
            if is_due:
                self._in_progress.append((visit.site, depth))
