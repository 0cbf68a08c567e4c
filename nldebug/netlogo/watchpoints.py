"""Stopping at the statement that changes a value."""

import math
from typing import Any

from nldebug.debugger.target import Check, Fired
from nldebug.errors import ModelError
from nldebug.netlogo.line_checks import may_draw
from nldebug.netlogo.opened import Opened
from nldebug.netlogo.places import Places
from nldebug.netlogo.text import written
from nldebug.netlogo.writers import ALWAYS, variable_in

_GONE = object()


class Watchpoint:
    def __init__(self, check: Check, opened: Opened, places: Places) -> None:
        self.check, self._expression = check, str(check.changes)
        self._engine = opened.engine
        self._engine.compile(self._expression, reporter=True)
        opened.purity.demand(self._expression)
        variable = variable_in(self._expression, self._engine.declarations)
        self._is_shuffled = not variable and may_draw(self._expression, opened.outline)
        conditions = {
            site: variable.condition_for(places.words(site)) if variable else ALWAYS
            for site in range(len(places.sites))
        }
        self.sites = {site: each for site, each in conditions.items() if each}
        """The statements that could change the value, each with when it could."""
        self.sweeping_sites = {
            site for site in self.sites if variable and places.words(site)[0].text != "set"
        }
        self._value: Any = _GONE

    def take_note(self) -> None:
        try:
            self._value = self._engine.observe(self._expression)
        except ModelError:
            self._value = _GONE

    def change(self, agent: str | None, where: str | None) -> Fired | None:
        before = self._value
        self.take_note()
        if self._is_same(before, self._value):
            return None
        old, new = ("(does not exist)" if v is _GONE else written(v) for v in (before, self._value))
        details = {"old": old, "new": new} | ({"by": where} if where else {})
        return Fired((agent,) if agent else (), details)

    def _is_same(self, old: Any, new: Any) -> bool:
        if old is _GONE or new is _GONE:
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
