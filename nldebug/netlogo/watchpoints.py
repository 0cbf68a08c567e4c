"""Stopping at the statement that changes a value."""

import math
from typing import Any

from nldebug.debugger.target import Check, Fired
from nldebug.errors import ModelError
from nldebug.netlogo.line_checks import may_draw
from nldebug.netlogo.opened import Opened
from nldebug.netlogo.outline import assigned_at
from nldebug.netlogo.places import Places
from nldebug.netlogo.text import written
from nldebug.netlogo.words import is_number, terms

_GONE = object()
_BUILT_IN = frozenset(
    """who color heading xcor ycor shape label label-color breed hidden? size pen-size pen-mode
    pxcor pycor pcolor plabel plabel-color end1 end2 thickness tie-mode zcor pitch roll""".split()
)
_SWEEPING = tuple(
    "die ca cp ct crt cro run diffuse clear- create- hatch sprout import- resize-world".split()
)


class Watchpoint:
    def __init__(self, check: Check, opened: Opened, places: Places) -> None:
        self.check, self._expression = check, str(check.changes)
        self._engine = opened.engine
        self._engine.compile(self._expression, reporter=True)
        opened.purity.demand(self._expression)
        self._is_shuffled = may_draw(self._expression, opened.outline)
        self.sites = _writers(self._expression, opened, places)
        """The statements that could change the value."""
        is_narrow = len(self.sites) < len(places.sites)
        self.sweeping_sites = {
            s for s in self.sites if is_narrow and places.words(s)[0].text != "set"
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


def _writers(expression: str, opened: Opened, places: Places) -> frozenset[int]:
    """All sites, unless the expression is one of the model's own variables, of one fixed agent."""
    declared, everywhere = opened.engine.declarations, frozenset(range(len(places.sites)))
    owned = {*declared.turtle_variables, *declared.patch_variables, *declared.link_variables}
    owned |= {name for breed in declared.breeds for name in breed.variables}
    match terms(expression.lower()):
        case [name] if name in declared.globals:
            variable = name
        case [block, "of", agent, *key] if key and all(map(is_number, key)):
            variable = block.strip("[] ")
            is_agent = agent in ("turtle", "patch", "link", *(b.singular for b in declared.breeds))
            if not is_agent or variable not in owned - _BUILT_IN:
                return everywhere
        case _:
            return everywhere

    def writes(number: int) -> bool:
        statement = places.words(number)
        if statement[0].text == "set":
            return bool({variable, "breed"} & set(assigned_at(statement, 0)))
        return statement[0].text.startswith(_SWEEPING) or ":" in statement[0].text

    return frozenset(filter(writes, everywhere))
