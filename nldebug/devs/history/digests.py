"""A hash of a run's state, whatever the process, the hash seed, the addresses or the folder."""

import hashlib
import re
import weakref
from collections import deque
from collections.abc import Collection
from enum import Enum
from functools import cached_property
from logging import Logger
from pathlib import PurePath
from types import MethodType, ModuleType
from typing import Any

import numpy

from nldebug.devs.history.global_names import names_used_by_functions
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.history.snapshots import attributes_of
from nldebug.devs.kernel.iterators import REDUCERS
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.structure import Node, Port
from nldebug.devs.loading.imports import is_models_own

PREFIX = "2:"
"""Tells these digests from those of `legacy_digests`."""

UNNUMBERED = (numpy.dtype, numpy.generic, frozenset)
_MUTABLE = frozenset({list, dict, Node, Port})
_WEAK = (weakref.WeakSet, weakref.WeakKeyDictionary, weakref.WeakValueDictionary)
_UNREADABLE = (*_WEAK, type(iter({0})))
"""What these hold depends on when garbage was collected, or on the order of a set."""
_ADDRESSES = range(2**46, 2**48, 16)
_ADDRESS_IN_TEXT = re.compile(r" at 0x[0-9a-fA-F]{6,16}>")
_LONGEST_TOKEN = 200
_DEEPEST_VALUE = 40


class Digest:
    """Writes a run's state as text, and hashes that.

    Objects that can change are numbered as they are met, breadth first, and written once each.
    The others are written by value, as a copy or a cache may share them or not.
    """

    def __init__(self, kernel: Kernel, hidden_state: HiddenState, randomness: Any) -> None:
        self.met_opaque = False
        """Whether the state holds something that cannot be looked into, such as an open file."""
        self._hidden_state = hidden_state
        self._used = self._global_names()
        self._tokens: dict[int, str] = {}
        self._met: list[Any] = []
        self._depth = 0
        self._values: list[Any] = []
        """Those written by value, kept alive so that their ids stay theirs."""
        modules = sorted(hidden_state.modules.loaded(), key=lambda module: module.__name__)
        _, python, gauss = randomness[0]
        generators = numpy.array(python, numpy.uint32), gauss, randomness[1]
        lines = [self._token((kernel, generators)), *map(self._token, modules)]
        lines += map(self._line, self._met)  # Each line may meet more.
        self.text = self._finish("\n".join(lines))

    def _global_names(self) -> Collection[str]:
        return names_used_by_functions(self._hidden_state.sources())

    def _finish(self, text: str) -> str:
        return PREFIX + self._hash(_ADDRESS_IN_TEXT.sub(">", text))

    def _hash(self, text: str) -> str:
        anonymous = self._hidden_state.modules.anonymous(text)
        return hashlib.sha256(anonymous.encode(errors="replace")).hexdigest()[:16]

    def _token(self, value: Any) -> str:
        kind = type(value)
        if kind in IMMUTABLE:
            if kind is not int:
                return repr(value)
            return "id" if value > 2**46 and value in _ADDRESSES else hex(value)
        if kind is tuple:
            return f"({','.join([self._token(item) for item in value])})"
        if (token := self._tokens.get(id(value))) is not None:
            return token
        if kind not in _MUTABLE and not issubclass(kind, BaseDEVS):
            if issubclass(kind, UNNUMBERED):
                return self._unnumbered_token(value)
            if self._is_value(value):
                return self._by_value(value)
        return self._number(value)

    def _by_value(self, value: Any) -> str:
        self._values.append(value)
        self._tokens[id(value)] = "itself"
        self._depth += 1
        token = self._line(value)
        self._depth -= 1
        if len(token) > _LONGEST_TOKEN:
            token = self._finish(token)
        self._tokens[id(value)] = token
        return token

    def _number(self, value: Any) -> str:
        token = self._tokens[id(value)] = f"@{len(self._met)}"
        self._met.append(value)
        return token

    def _is_value(self, value: Any) -> bool:
        """As a date, a fraction or a named tuple is. A model's own hash may go by a name alone."""
        kind: Any = type(value)
        if (
            kind.__hash__ is None
            or kind.__hash__ is object.__hash__
            or self._depth > _DEEPEST_VALUE
        ):
            return False
        if self._hidden_state.is_holder(value):
            return False
        return not self._hidden_state.is_modellers(kind.__hash__)

    def _line(self, value: Any) -> str:
        """Caches are left out, and so is what only tells of the last step."""
        kind = type(value)
        token = self._token
        if kind is Port:
            head = f"{token(value.node)},{token(value.name)},{value.is_input}"
            parts = [*value.targets, *value.targets.values()]
        elif kind is Node:
            head = f"{token(value.model)},{value.label!r},{value.rank},{value.last},{value.next}"
            parts = [*(value.children or {}).values(), *value.ports]
        elif isinstance(value, BaseDEVS):
            named, slots = attributes_of(value)
            head = f"{token(kind)},{[*named, *slots]}"
            parts = [*named.values(), *slots.values()]
        else:
            head = ""
            parts = self._parts(value)
        return f"{head}({','.join([token(part) for part in parts])})"

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, Kernel):
            return value.steps, value.instant, value.root, value.shared, *value.injections
        if self._hidden_state.is_holder(value):
            return self._held(value)
        if kind is list or kind is deque:
            return (*value,)
        if kind is dict:
            return (*value.keys(),), (*value.values(),)
        if isinstance(value, PurePath):
            return (str(value),)
        if isinstance(value, set):
            return (self._unnumbered_token(value),)
        if isinstance(value, numpy.ndarray):
            items = (*value.flat,) if value.dtype.hasobject else hashlib.sha256(value.tobytes())
            return value.dtype, value.shape, items if isinstance(items, tuple) else items.digest()
        return self._reduced(value)

    def _variables(self, holder: Any) -> dict[str, Any]:
        return self._hidden_state.digested(holder) or {}

    def _held(self, holder: Any) -> tuple[Any, ...]:
        held = self._variables(holder)
        if isinstance(holder, ModuleType):
            held = {name: held[name] for name in held if name in self._used}
        if isinstance(holder, Enum):
            return type(holder), holder.name
        # A library's functions and classes go by their names: their insides vary with its version.
        label = getattr(holder, "__name__", None)
        return (label if isinstance(label, str) else None), *sorted(held.items())

    def _reduced(self, value: Any) -> tuple[Any, ...]:
        try:
            recipe = self._recipe(value)
            if isinstance(recipe, str):
                return (recipe,)
            padded: list[Any] = [*recipe, None, None]
            function, arguments, state, *contents = padded
            items = [(*each,) for each in contents[:2] if each is not None]
        except Exception:
            self.met_opaque = True
            return (type(value),)
        return self._from_recipe(value, function, arguments, state, items)

    def _recipe(self, value: Any) -> Any:
        kind = type(value)
        if kind in REDUCERS:
            return REDUCERS[kind](value)
        if isinstance(value, _UNREADABLE):
            raise TypeError(kind)
        if kind is MethodType:
            return kind, (value.__func__, value.__self__)
        if isinstance(value, Logger):
            return value.name
        if self._hidden_state.copies_itself(kind):  # Its code may have effects, so it is not run.
            named, slots = attributes_of(value)
            return kind, (), named | slots, _contents(value)
        return value.__reduce_ex__(4)

    def _from_recipe(
        self, value: Any, function: Any, arguments: Any, state: Any, items: list[Any]
    ) -> tuple[Any, ...]:
        kind = type(value)
        if function in (iter, reversed) and len(arguments) == 1:
            # The copy of an iterator may be of another type, so only what is left counts.
            return _remaining(function, arguments[0], state)
        state = without_empty_dict(state)
        if type(state) is dict:
            state = (
                *(item for item in state.items() if not is_library_cache(kind, item[0])),
            ) or None
        return kind, arguments, state, *items

    def _unnumbered_token(self, value: Any, deep: bool = True) -> str:
        """A set's order is no part of the state, so its members are told without numbering them."""
        if type(value) is int and value in _ADDRESSES:
            return "id"
        if isinstance(value, BaseDEVS):
            return value._devs.path
        if isinstance(value, Enum):
            return f"{type(value).__name__}.{value.name}"
        return self._summary(value, deep)

    def _summary(self, value: Any, deep: bool) -> str:
        if type(value) in IMMUTABLE or isinstance(value, numpy.dtype | numpy.generic | Enum):
            return str(value)
        if isinstance(value, set | frozenset):
            return (
                f"{{{','.join(sorted(self._unnumbered_token(member, deep) for member in value))}}}"
            )
        if isinstance(value, tuple):
            return f"({','.join(self._unnumbered_token(member, deep) for member in value)})"
        if isinstance(value, BaseDEVS | Port):
            return repr(value)
        parts = getattr(value, "__dict__", {}).values() if deep and not callable(value) else ()
        inside = ",".join(self._unnumbered_token(part, False) for part in parts)
        return f"{type(value).__name__}({inside})"


def is_library_cache(kind: type, name: Any) -> bool:
    """Whether a library fills this attribute when it is first read, so that it is no state."""
    if not isinstance(name, str):
        return False
    for base in kind.__mro__:
        if isinstance(vars(base).get(name), cached_property):
            return not is_models_own(base)
    return name.startswith("__") and name.endswith("cache__")


def without_empty_dict(state: Any) -> Any:
    """An object written in C pickles its `__dict__` only once something has asked for that."""
    if type(state) is tuple and state and type(state[-1]) is dict:
        return (*state[:-1], state[-1] or None)
    return (state or None) if type(state) is dict else state


def _contents(value: Any) -> Any:
    """What an object holds by being of a built-in type too."""
    if isinstance(value, dict):
        return dict.items(value)
    base: Any
    for base in (list, tuple, deque):
        if isinstance(value, base):
            return base.__iter__(value)
    for base in IMMUTABLE:
        if isinstance(value, base):
            return [base.__repr__(value)]
    return None


def _remaining(function: Any, sequence: Any, index: int | None) -> tuple[Any, ...]:
    rest = sequence[index:]
    if function is reversed and index is not None:
        rest = sequence[: index + 1][::-1]
    if isinstance(rest, range) and rest:
        return "range", rest.start, rest.stop, rest.step
    return "iterator", *rest
