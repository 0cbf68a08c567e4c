"""Any value of a model's, as named parts, as JSON and as text."""

import math
import re
from collections import deque
from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy

from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.structure import Port
from nldebug.devs.loading.imports import is_models_own

_BRACKETS = {list: "[{}]", tuple: "({})", set: "{{{}}}", deque: "deque([{}])"}
_SHALLOW = 4
_DEEPEST = 20
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")


def attributes(value: Any, private: bool = False) -> dict[str, Any]:
    """The named parts of a state, or nothing if it is a single value."""
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return dict(value)
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    names = [*getattr(value, "__dict__", ()), *slots]
    hidden = "__" if private else "_"
    return {n: getattr(value, n) for n in names if not n.startswith(hidden) and hasattr(value, n)}


class _Ancestors:
    """The values that enclose the one being written. It cuts cycles and repeats short."""

    def __init__(self, within: tuple[int, ...] = (), met: dict[int, Any] | None = None) -> None:
        self._within = within
        self._met = {} if met is None else met

    def into(self, value: Any) -> _Ancestors | None:
        depth = len(self._within)
        key = id(value)
        if key in self._within or depth > _DEEPEST:
            return None
        if depth > _SHALLOW and is_models_own(type(value)):
            if key in self._met:
                return None
            self._met[key] = value
        return _Ancestors((*self._within, key), self._met)


def plain(value: Any, finite: bool = True, ancestors: _Ancestors | None = None) -> Any:
    """A value as JSON can hold it. Infinities become text, unless they are allowed."""
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) or not finite else str(value)
    if isinstance(value, BaseDEVS):
        return value._devs.path
    if isinstance(value, Port):
        return value.path
    if (within := (ancestors or _Ancestors()).into(value)) is None:
        return "..."
    if hasattr(value, "tolist") and not isinstance(value, type):
        return plain(value.tolist(), finite, within)
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item, finite, within) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset | deque):
        return [plain(item, finite, within) for item in value]
    parts = None if callable(value) else attributes(value)
    return plain(parts, finite, within) if parts else written(value)


def written(value: Any, whole: bool = False, ancestors: _Ancestors | None = None) -> str:
    """As Python writes it, except that an address says less than an object's attributes.

    `whole` gives the attributes even where the model's own `__str__` or `__repr__` would not.
    """
    kind: Any = type(value)
    if kind in IMMUTABLE:
        return repr(value)
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name}"
    if isinstance(value, BaseDEVS | Port):
        return repr(value)
    if (within := (ancestors or _Ancestors()).into(value)) is None:
        return "..."

    def part(item: Any) -> str:
        return written(item, whole, within)

    try:
        if kind is dict:
            return f"{{{', '.join(f'{part(key)}: {part(item)}' for key, item in value.items())}}}"
        if kind in _BRACKETS and value:
            items = sorted(map(part, value)) if kind is set else [*map(part, value)]
            if kind is tuple and len(items) == 1:
                return f"({items[0]},)"
            return _BRACKETS[kind].format(", ".join(items))
        if isinstance(value, numpy.ndarray | numpy.generic):
            return f"array({part(value.tolist())})" if value.shape else repr(value.item())
        is_own = is_models_own(kind)
        if whole and all(is_models_own(base) for base in kind.__mro__[:-1]):
            text = ""
        elif kind.__repr__ is not object.__repr__:
            text = repr(value)
        else:
            text = "" if kind.__str__ is object.__str__ else str(value)
        if text and not (_ADDRESS.search(text) and attributes(value)):
            return _ADDRESS.sub(">", text)
        named = attributes(value, private=is_own)
        parts = ", ".join(f"{name}={part(item)}" for name, item in named.items())
    except Exception as error:
        parts = f"<cannot be shown: {error!r}>"
    return f"{kind.__name__}({parts})"
