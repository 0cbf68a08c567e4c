"""Filtering and sorting the rows of a table."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from nldebug.debugger.target import Table
from nldebug.errors import BadInput
from nldebug.ui.values import is_number

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_COMPARISON = re.compile(rf"(\S+?)\s*({'|'.join(_COMPARISONS)})\s*(.*)")


def sort_and_filter(table: Table, query: str, by: str | None, descending: bool) -> Sequence[int]:
    """The rows that fit the query, in the order of a column or else of the table."""
    rows: Sequence[int] = range(len(table.names))
    for part in filter(None, re.split(r"\s+and\s+", query.strip().lower())):
        rows = _fitting(table, rows, part)
    if by is not None and by in table.columns:
        column = table.columns[by]
        numbers = [row for row in rows if is_number(column[row])]
        others = [row for row in rows if not is_number(column[row])]
        texts = {row: str(column[row]) for row in others}
        numbers.sort(key=column.__getitem__, reverse=descending)
        return numbers + sorted(others, key=texts.__getitem__, reverse=descending)
    return rows[::-1] if descending else rows


def _fitting(table: Table, rows: Sequence[int], query: str) -> list[int]:
    if not (match := _COMPARISON.fullmatch(query)):
        texts = [
            column for column in table.columns.values() if any(type(v) is str for v in column[:50])
        ]
        found = {row for row in rows if query in table.names[row].lower()}
        for column in texts:
            found.update(r for r in rows if type(column[r]) is str and query in column[r].lower())
        return sorted(found)
    name = match[1]
    compare = _COMPARISONS[match[2]]
    wanted = match[3].strip("\"'")
    columns = {known.lower(): column for known, column in table.columns.items()}
    if name not in columns:
        raise BadInput(f"There is no column {name}.")
    column = columns[name]
    try:
        number = float(wanted)
    except ValueError:
        return [row for row in rows if not match[3] or compare(str(column[row]).lower(), wanted)]
    return [row for row in rows if is_number(column[row]) and compare(column[row], number)]
