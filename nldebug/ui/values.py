"""Values in the little room that a window has for them."""

from collections.abc import Iterable
from typing import Any

from nldebug.debugger.describe import rounded
from nldebug.debugger.display import HasStockVariables
from nldebug.debugger.session import Session
from nldebug.ui.parts import truncated

LONGEST = 120
LONGEST_EDIT = 10_000


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def brief(session: Session, value: Any, digits: int = 6) -> str:
    if isinstance(value, float):
        return rounded(value, digits)
    if type(value) in (list, tuple):
        value = value[:LONGEST]
    return truncated(session.format(value), LONGEST)


def editable(text: str) -> str:
    return text if len(text) <= LONGEST_EDIT else ""


def moment_of(target: Any) -> tuple[int, str | None]:
    """The steps taken, and the small step that comes next."""
    if hasattr(target, "place"):
        place = target.place()
        return target.steps, place and str(place)
    return target.steps, target.position() if hasattr(target, "position") else None


def own_first(target: Any, variables: Iterable[str]) -> list[str]:
    stock = target.stock_variables() if isinstance(target, HasStockVariables) else ()
    return sorted(variables, key=lambda name: name in stock)
