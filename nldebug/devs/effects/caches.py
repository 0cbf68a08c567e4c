"""Calling a function that has a `functools` cache, and leaving the cache as it is."""

import gc
from collections.abc import Hashable
from functools import cache, partial
from types import MethodType
from typing import Any

from nldebug.devs.effects.hooks import HOOKS

CachedFunction: Any = type(cache(id))
_MISS = sentinel("_MISS")


def is_bounded_cache(function: Any) -> bool:
    return isinstance(function, CachedFunction) and function.cache_info().maxsize is not None


def is_cached(function: Any) -> bool:
    """Whether it is such a function, or a method or a `partial` of one."""
    if type(function) is MethodType:
        return is_cached(function.__func__)
    if type(function) is partial:
        return is_cached(function.func)
    return type(function) is CachedFunction


class ReadOnlyCaches:
    """A hit gives the cached value. What a miss computes is kept aside, until `clear`."""

    def __init__(self) -> None:
        self._computed: dict[tuple[Any, Hashable], Any] = {}

    def substitute(self, function: Any) -> Any:
        """What to call in place of a function that `is_cached`."""
        if type(function) is MethodType:
            return partial(self.substitute(function.__func__), function.__self__)
        if type(function) is partial:
            return partial(self.substitute(function.func), *function.args, **function.keywords)
        substitute = partial(self._call, function)
        vars(substitute).update(vars(function), cache_info=function.cache_info)
        vars(substitute).update(cache_clear=function.cache_clear)
        return substitute

    def clear(self) -> None:
        self._computed.clear()

    def _call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        referents = gc.get_referents(function)
        key = _key(function, referents, arguments, keywords)
        value = self._computed.get((function, key), _MISS)
        if value is _MISS:
            value = _cached_value(function, referents, key)
        if value is _MISS:
            value = HOOKS.callee(function.__wrapped__)(*arguments, **keywords)
            self._computed[function, key] = value
        return value


# A cache shows its parts only to the garbage collector. They are: its type; if it is bounded, the
# key, the value and the type of each entry; its table; and others, among them the separator that
# a key has before its keywords.


def _key(
    function: Any, referents: list[Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Hashable:
    parts = list(arguments)
    if keywords:
        parts.append(next(each for each in reversed(referents) if type(each) is object))
        for item in keywords.items():
            parts += item
    if function.cache_parameters()["typed"]:
        parts += map(type, (*arguments, *keywords.values()))
    if len(parts) == 1 and type(parts[0]) in (int, str):
        key: Hashable = parts[0]
        return key
    return tuple(parts)


def _cached_value(function: Any, referents: list[Any], key: Hashable) -> Any:
    if not is_bounded_cache(function):
        return referents[1].get(key, _MISS)
    end = 1 + 3 * function.cache_info().currsize
    if key not in referents[end]:
        return _MISS
    keys = referents[1:end:3]
    values = referents[2:end:3]
    return values[keys.index(key)]
