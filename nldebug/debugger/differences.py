"""How two states differ."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Difference:
    """`entity` is None for an observable. The variable `exists` means that one side lacks it."""

    step: int
    entity: str | None
    variable: str
    a: Any
    b: Any


@dataclass(frozen=True, order=True)
class Unchecked:
    """A variable or breed that only one side has, and that was therefore not compared."""

    side: Literal["a", "b"]
    group: str
    """`observer`, `turtles`, `patches` or `links` for a variable of theirs, or else `breeds`."""
    name: str

    def __str__(self) -> str:
        kinds = {"observer": "the global", "breeds": "the breed"}
        kind = kinds.get(self.group, f"the {self.group}' variable")
        return f"Only {self.side.upper()} has {kind} {self.name}."


@dataclass(frozen=True)
class Tolerance:
    """How far apart two numbers may be and still agree."""

    absolute: float = 0
    relative: float = 0

    def agree(self, a: Any, b: Any, equal: Callable[[Any, Any], bool] | None = None) -> bool:
        """Also inside lists and tables. `equal` judges any other two values of one type."""
        if type(a) in (int, float) and type(b) in (int, float):
            if a == b or (a != a and b != b):
                return True
            is_exact = not (self.absolute or self.relative)
            return not is_exact and math.isclose(a, b, rel_tol=self.relative, abs_tol=self.absolute)
        if isinstance(a, list | tuple) and isinstance(b, list | tuple):
            pairs = zip(a, b, strict=False)
            return len(a) == len(b) and all(self.agree(x, y, equal) for x, y in pairs)
        if isinstance(a, dict) and isinstance(b, dict):
            return a.keys() == b.keys() and all(self.agree(a[key], b[key], equal) for key in a)
        return type(a) is type(b) and bool((equal or operator.eq)(a, b))
