"""Arguments as Python's users give them: lists of expressions, and NumPy's and pandas' values."""

from collections.abc import Iterable, Sequence
from typing import Any

from nldebug.debugger.describe import names
from nldebug.debugger.target import Column
from nldebug.errors import BadInput


def texts(given: str | Iterable[str]) -> list[str]:
    """One expression is not a sequence of letters."""
    found = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for each in found:
        if not isinstance(each, str):
            raise BadInput(f"An expression must be text, not {each!r}.")
    return [str(each) for each in found]


def is_array(value: Any) -> bool:
    return getattr(value, "ndim", 0) > 0


def native(value: Any) -> Any:
    """A NumPy scalar as Python's own, which is how a replay file gives it back."""
    return value.tolist() if getattr(value, "ndim", None) == 0 else value


def column_for(members: Sequence[str], array: Any, group: str) -> Column:
    """A Series is matched by its index if that names the members, and else by position."""
    if not hasattr(array, "tolist"):
        raise BadInput(f"Give one column for {group}, not a {type(array).__name__}.")
    values = array.tolist()
    if len(values) != len(members):
        raise BadInput(f"There are {len(values)} values for the {len(members)} of {group}.")
    if not hasattr(array, "index"):
        return Column(values)
    by_name = dict(zip(map(str, array.index), values, strict=True))
    missing = [member for member in members if member not in by_name]
    if not missing:
        return Column([by_name[member] for member in members])
    if array.index.name == "entity" or len(missing) < len(members):
        raise BadInput(f"The Series has no value for {names(missing)}.")
    return Column(values)
