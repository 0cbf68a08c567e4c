"""Putting instrumented code in the place of the model's own, for one evaluation."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from types import CodeType
from typing import Any

from nldebug.devs.effects.hooks import HOOKS
from nldebug.devs.effects.instrumenting import Instrumented, instrument_file
from nldebug.devs.loading.imports import Modules


class Swaps:
    """Changes the model's functions and properties in place, until `restore`."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._copies: dict[int, tuple[CodeType, Instrumented | None]] = {}
        self._undoing: list[Callable[[], None]] = []

    def copy_of(self, code: CodeType) -> Instrumented | None:
        """None if the code is not from one of the model's files."""
        if id(code) not in self._copies:
            files = self._modules.files
            file = code.co_filename
            copy = None
            if files.has_code(file):
                copy = instrument_file(HOOKS, file, files.read(Path(file))).get(code)
            self._copies[id(code)] = code, copy
        return self._copies[id(code)][1]

    def swap(self, owner: Any, name: str, value: Any) -> None:
        self._undoing.append(partial(setattr, owner, name, getattr(owner, name)))
        setattr(owner, name, value)

    def swap_getter(self, member: property, getter: Any) -> None:
        """A property's `fget` is read-only, but it can be initialised again."""
        others = member.fset, member.fdel, member.__doc__
        self._undoing.append(partial(property.__init__, member, member.fget, *others))
        property.__init__(member, getter, *others)

    def report_filling(self, member: cached_property[Any]) -> None:
        if not isinstance(member.func, _CacheFiller):
            self.swap(member, "func", _CacheFiller(member.func))

    def restore(self) -> None:
        """It can be done again, if it is halted."""
        for undo in reversed(self._undoing):
            undo()
        self._undoing.clear()


class _CacheFiller:
    """Stands for the function of a cached property, whose value goes into the instance."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, instance: Any) -> Any:
        return HOOKS.callee(self._function)(HOOKS.owner(instance))
