"""Hooks for a first try at an expression, which needs no guard while it reads only plain data."""

from types import GeneratorType
from typing import Any

from nldebug.devs.effects.calls import READERS
from nldebug.devs.effects.hooks import INERT, PASSIVE
from nldebug.devs.kernel.messages import IMMUTABLE

_HARMLESS = INERT | READERS


class NeedsGuard(BaseException):
    """Raised before the first operation that could change something."""


class PlainHooks:
    """They take the place of `Hooks`, and give up where those would call the guard."""

    def __init__(self, *, has_operators: bool) -> None:
        """If the model has operators of its own, comparing two lists may run them."""
        self._has_operators = has_operators

    def callee(self, function: Any) -> Any:
        if id(function) not in _HARMLESS:
            raise NeedsGuard
        return function

    def source(self, value: Any) -> Any:
        if type(value) not in PASSIVE and not self._is_own_generator(value):
            raise NeedsGuard
        return value

    def operand(self, value: Any) -> Any:
        kind = type(value)
        if kind not in IMMUTABLE and (kind not in PASSIVE or self._has_operators):
            raise NeedsGuard
        return value

    def owner(self, value: Any) -> Any:
        raise NeedsGuard

    def new(self, value: Any) -> Any:
        return value

    def _is_own_generator(self, value: Any) -> bool:
        return type(value) is GeneratorType and value.gi_code.co_consts[-1:] == (self,)


WITH_OPERATORS = PlainHooks(has_operators=True)
WITHOUT_OPERATORS = PlainHooks(has_operators=False)
