"""Lists of values as they are typed on a command line."""

import json
import math
import re
from collections.abc import Sequence
from decimal import Decimal, DecimalException
from typing import Any

from nldebug.debugger.target import RawValue
from nldebug.errors import BadInput
from nldebug.experiments.design import Stepped

DEEPEST = 200
_NUMBER = r"\s*([-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")
_PIECE = re.compile(r""""(?:[^"\\]|\\.)*+"?|.""", re.DOTALL)


def read_values(text: str) -> Sequence[Any]:
    """`1,2,5` is those values; `1..10` and `0..1:0.25` are ranges that include their end."""
    if match := _RANGE.fullmatch(text):
        return stepped(match[1], match[3] or "1", match[2])
    values = [""]
    depth = 0
    for piece in _PIECE.findall(text):
        depth += (piece in "[({") - (piece in "])}")
        if depth > DEEPEST:
            raise BadInput(f"The brackets in a value may be nested {DEEPEST} deep at most.")
        if piece == "," and depth == 0:
            values.append("")
        else:
            values[-1] += piece
    if not all(value.strip() for value in values):
        raise BadInput(f"A value is missing in `{text}`. Write 1,2,5 or 1..10 or 0..1:0.25.")
    return [RawValue(value.strip()) for value in values]


def stepped(first: str, step: str, last: str) -> Stepped:
    try:
        return Stepped(Decimal(first), Decimal(step), Decimal(last))
    except DecimalException:
        raise BadInput(f"From {first} to {last} in steps of {step} is no range.") from None


def shown(value: Any) -> Any:
    """A setting as results hold it: typed numbers, booleans and quoted strings become values."""
    if isinstance(value, RawValue):
        text = value.lower() if value.lower() in ("true", "false") else str(value)
        try:
            value = json.loads(re.sub(r"^(-?)\.", r"\g<1>0.", text))
        except ValueError, RecursionError:
            return text
        return text if isinstance(value, float) and not math.isfinite(value) else value
    if hasattr(value, "tolist"):  # NumPy's and pandas' numbers and arrays
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [shown(item) for item in value]
    return value if value is None or isinstance(value, int | float | str) else repr(value)
