"""What instrumented code calls. The usual cases end here, and the rest go to the guard."""

import math
import threading
from collections import Counter, OrderedDict, deque
from typing import Any, Protocol

import numpy

from nldebug.devs.kernel.messages import IMMUTABLE

_VIEWS = (type({0: 0}.keys()), type({0: 0}.values()), type({0: 0}.items()))
_CONTAINERS = (list, tuple, dict, set, frozenset, frozendict, deque, Counter, OrderedDict)
PASSIVE: set[type] = {*IMMUTABLE, *_VIEWS, *_CONTAINERS, range, slice, numpy.ndarray}
"""Types that can be indexed, searched and iterated over without changing."""

_OF_ITERABLES = ("dist", "fsum", "prod", "sumprod")
_MATHEMATICS = [each for name, each in vars(math).items() if name not in _OF_ITERABLES]
_OF_VALUES = (len, abs, round, divmod, pow, hash, id, repr, format, ord, chr, callable)
_OF_TYPES = (isinstance, issubclass, type, super, bool, int, float, complex, str, range, slice)
_OF_SCOPES = (vars, locals, globals)
INERT = frozenset(map(id, (*_MATHEMATICS, *_OF_VALUES, *_OF_TYPES, *_OF_SCOPES)))
"""The ids of the functions that do nothing to their arguments but apply operators."""


def passive[T: type](kind: T) -> T:
    """Marks a container of ours that changes nothing when it is read."""
    PASSIVE.add(kind)
    return kind


class HookListener(Protocol):
    """What the hooks need from a guard."""

    def before_call(self, function: Any) -> Any: ...

    def before_reading(self, value: Any) -> None: ...

    def before_writing(self, value: Any) -> None: ...

    def note_new(self, value: Any) -> None: ...

    def instrument_operators(self) -> None: ...

    def instrument_implicit(self) -> None: ...


class _Current(threading.local):
    """The guard of the expression that this thread is evaluating."""

    guard: HookListener | None = None


current = _Current()


class Hooks:
    """Each method is given a value just before its use, and returns what to use in its place."""

    def callee(self, function: Any) -> Any:
        if id(function) in INERT or (guard := current.guard) is None:
            return function
        return guard.before_call(function)

    def source(self, value: Any) -> Any:
        """It is indexed, searched or iterated over."""
        if type(value) not in PASSIVE and (guard := current.guard) is not None:
            guard.before_reading(value)
        return value

    def owner(self, value: Any) -> Any:
        """One of its attributes or items is set or deleted."""
        if type(value) not in IMMUTABLE and (guard := current.guard) is not None:
            guard.before_writing(value)
        return value

    def in_place(self, value: Any) -> _InPlace:
        return _InPlace(value)

    def operand(self, value: Any) -> Any:
        """An operator may be applied to it, by an expression that has called no function yet."""
        if type(value) not in IMMUTABLE and (guard := current.guard) is not None:
            guard.instrument_operators()
        return value

    def subject(self, value: Any) -> Any:
        """A `match` may read any of its attributes."""
        if (guard := current.guard) is not None:
            guard.instrument_implicit()
        return self.source(value)

    def new(self, value: Any) -> Any:
        if (guard := current.guard) is not None:
            guard.note_new(value)
        return value


class _InPlace:
    """Stands for the owner in `owner.name += value`, to report the value that it holds."""

    def __init__(self, owner: Any) -> None:
        object.__setattr__(self, "owner", owner)

    def __getattribute__(self, name: str) -> Any:
        return HOOKS.owner(getattr(_owner_of(self), name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_owner_of(self), name, value)

    def __getitem__(self, key: Any) -> Any:
        return HOOKS.owner(_owner_of(self)[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        _owner_of(self)[key] = value


def _owner_of(proxy: _InPlace) -> Any:
    return object.__getattribute__(proxy, "owner")


HOOKS = Hooks()
