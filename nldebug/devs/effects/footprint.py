"""The objects that an expression may change, as they were before it could."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from logging import Logger
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy

from nldebug.devs.effects import layers
from nldebug.devs.effects.caches import is_bounded_cache
from nldebug.devs.effects.layers import Content, Layer
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.history.snapshots import attributes_of
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.structure import Node, Port
from nldebug.devs.loading.imports import is_models_own

_METHODS = (FunctionType, staticmethod, classmethod)
_VIEWS = (numpy.ndarray, numpy.flatiter, numpy.void, memoryview)
_NO_STATE = (Logger, CodeType, FrameType)


@dataclass(frozen=True)
class Change:
    """An expression changed the model's state."""

    place: str
    """One of the things that it changed, in words that follow "in"."""
    is_undone: bool


@dataclass(slots=True)
class _Saved:
    """An object, and the content that each of its layers had."""

    subject: Any
    contents: list[tuple[Layer, Content]]

    def references(self) -> int:
        return sys.getrefcount(self.subject)


_UNSHARED = _Saved(object(), []).references()


class Footprint:
    """Saves objects one at a time, as an expression touches them, and undoes their changes."""

    def __init__(self, hidden_state: HiddenState, roots: Iterable[Any]) -> None:
        """The state is whatever can be reached from the roots."""
        self._hidden_state = hidden_state
        self._roots = list(roots)
        self._saved: dict[int, _Saved] = {}
        self._explored: dict[int, Any] = {}
        self._has_everything = False

    def save(self, subject: Any) -> None:
        """Save this object alone, or the one whose memory it is a view of."""
        if isinstance(subject, _VIEWS) and (viewed := _viewed(subject)) is not None:
            self.save(viewed)
            if not isinstance(subject, numpy.flatiter):  # That has a position too.
                return
        subject = self._hidden_state.module_of(subject) or subject
        if id(subject) not in self._saved and (own := layers.layers_of(subject)):
            getattr(subject, "__dict__", None)  # It is made on first use, which is no change.
            contents = [(layer, layer.read(subject, self._hidden_state)) for layer in own]
            self._saved[id(subject)] = _Saved(subject, contents)

    def explore(self, starts: Iterable[Any], is_covered: Callable[[FunctionType], bool]) -> None:
        """Save all that a library can reach from these, short of the simulation's structure.

        `is_covered` is shown each function, and says whether that reports its own effects.
        """
        pending = list(starts)
        for namespace in pending:
            if isinstance(namespace, type | ModuleType):
                self.save(namespace)
        while pending:
            value = pending.pop()
            kind = type(value)
            if kind in IMMUTABLE or kind is Node or kind is Port or id(value) in self._explored:
                continue
            self._explored[id(value)] = value
            if kind is FunctionType and is_covered(value):
                continue
            if isinstance(value, type):
                own = [base for base in value.__mro__ if is_models_own(base)]
                pending += [v for base in own for v in vars(base).values() if type(v) in _METHODS]
            elif not isinstance(value, ModuleType):
                pending += self._save_and_open(value)

    def save_everything(self) -> None:
        """For code that reports nothing and may do anything."""
        if not self._has_everything:
            self._has_everything = True
            for _ in _walk(self._roots, self._save_and_open):
                pass

    def is_state(self, subject: Any) -> bool:
        return any(each is subject for each in _walk(self._roots, self._referents))

    def place_of(self, subject: Any, variable: str | None = None) -> str:
        """The name by which the modeller knows an object of the state, or one of its variables."""
        names: dict[int, str] = {}

        def naming_referents(value: Any) -> list[Any]:
            for name, each in self._variables(value).items():
                if name[-2:] != "__":
                    names.setdefault(id(each), _qualified(value, names.get(id(value)), name))
            referents = self._referents(value)
            if id(value) in names:
                for each in referents:
                    names.setdefault(id(each), names[id(value)])
            return referents

        for value in _walk(self._roots, naming_referents):
            if value is subject:
                break
        name = names.get(id(subject))
        if variable in self._variables(subject) or (isinstance(subject, BaseDEVS) and variable):
            return _qualified(subject, name, str(variable))
        return name or f"an object of type {type(subject).__name__}"

    def undo(self) -> Change | None:
        """Put back what can be put back."""
        self._explored.clear()
        self._forget_unchanged()
        self._forget_garbage()
        if self._empty_filled_properties():
            self._forget_unchanged()
            self._forget_garbage()
        blamed = None
        is_undone = True
        # The earliest content of an object goes in last, as two layers may share a dictionary.
        for saved in reversed(self._in_state()):
            for layer, before in saved.contents:
                after = layer.read(saved.subject, self._hidden_state)
                if layers.is_same(before, after):
                    continue
                if not layer.matters(saved.subject, before, after):
                    continue
                is_written = layer.write(saved.subject, before, self._hidden_state)
                if is_undone:
                    blamed = saved.subject, layer.changed_name(before, after)
                    is_undone = is_written
        if blamed is None:
            return None
        return Change(self.place_of(*blamed), is_undone)

    def _forget_unchanged(self) -> None:
        self._saved = {key: saved for key, saved in self._saved.items() if self._differs(saved)}

    def _empty_filled_properties(self) -> bool:
        """To fill a cached property is no change, once it is empty again. False if none was."""
        has_emptied = False
        for saved in self._saved.values():
            for layer, before in saved.contents:
                if layer is layers.ATTRIBUTES:
                    after = layer.read(saved.subject, self._hidden_state)
                    for name in layers.ATTRIBUTES.filled_properties(before, after):
                        del vars(saved.subject)[name]
                        has_emptied = True
        return has_emptied

    def _variables(self, value: Any) -> dict[str, Any]:
        """Those that the modeller may have named."""
        value = self._hidden_state.module_of(value) or value
        if isinstance(value, ModuleType | type):
            return self._hidden_state.held(value) or {}
        if isinstance(value, BaseDEVS) or is_models_own(type(value)):
            named, slots = attributes_of(value)
            return {name: each for name, each in (named | slots).items() if name != "_devs"}
        return {}

    def _differs(self, saved: _Saved) -> bool:
        for layer, before in saved.contents:
            after = layer.read(saved.subject, self._hidden_state)
            if not layers.is_same(before, after) and layer.matters(saved.subject, before, after):
                return True
        return False

    def _forget_garbage(self) -> None:
        """Nearly all that changes is the expression's own, and this saves searching for it."""
        while unshared := [k for k, each in self._saved.items() if each.references() == _UNSHARED]:
            for key in unshared:
                del self._saved[key]

    def _in_state(self) -> list[_Saved]:
        """The saved objects that are in the state, or were before they were taken out of it."""
        missing = set(self._saved)

        def referents_then_and_now(value: Any) -> list[Any]:
            saved = self._saved.get(id(value))
            earlier = [each for _, content in saved.contents for each in content] if saved else []
            return self._referents(value) + earlier

        for value in _walk(self._roots if missing else (), referents_then_and_now):
            missing.discard(id(value))
            if not missing:
                break
        return [saved for key, saved in self._saved.items() if key not in missing]

    def _save_and_open(self, value: Any) -> list[Any]:
        """Save an object, and give those that hold the rest of its state."""
        if isinstance(value, _NO_STATE) or self._hidden_state.is_external(value):
            return []
        self.save(value)
        own = layers.layers_of(value)
        referents = self._referents(value)
        if layers.PICKLED in own and id(value) in self._saved:
            # It may be a passing view of the state, as `frame.loc` is. The rest may be its caches.
            for each in referents:
                if layers.is_opaque(each) and not self._hidden_state.is_external(each):
                    self.save(each)
            return [type(value), *self._saved[id(value)].contents[0][1]]
        if layers.ATTRIBUTES not in own:
            return referents
        skipped = {
            id(each) for each in (getattr(value, "__dict__", 0), *layers.cached_values(value))
        }
        return [each for each in referents if id(each) not in skipped]

    def _referents(self, value: Any) -> list[Any]:
        hidden_state = self._hidden_state
        if isinstance(value, _NO_STATE) or hidden_state.is_external(value):
            return []
        value = hidden_state.module_of(value) or value
        if isinstance(value, numpy.ndarray):
            return [value.base, *(value.flat if value.dtype == object else ())]
        if isinstance(value, _VIEWS):
            return [_viewed(value)]
        if is_bounded_cache(value):  # Its dictionary must not be restored without its order.
            return [each for each in gc.get_referents(value) if type(each) is not dict]
        if isinstance(value, ModuleType | type):
            return [*(hidden_state.held(value) or {}).values()]
        if isinstance(value, FunctionType):
            return [vars(value), *(hidden_state.held(value) or {}).values()]
        referents = gc.get_referents(value)
        if type(value).__dictoffset__:
            referents += [vars(value), *vars(value).values()]
        return referents


def _viewed(view: Any) -> Any:
    """The object that a write through this view changes. None if that is the view itself."""
    if isinstance(view, memoryview):
        with suppress(ValueError):  # It has been released.
            return view.obj
        return None
    return view.base if isinstance(view.base, numpy.ndarray) else None


def _qualified(owner: Any, owners_name: str | None, variable: str) -> str:
    if isinstance(owner, BaseDEVS) and hasattr(owner, "_devs"):
        return f"{owner._devs.path}.{variable}"
    if isinstance(owner, type):
        return f"{owner.__name__}.{variable}"
    if owners_name is None or isinstance(owner, ModuleType):
        return variable
    return f"{owners_name}.{variable}"


def _walk(starts: Iterable[Any], following: Callable[[Any], list[Any]]) -> Iterator[Any]:
    """Each object once, breadth first."""
    found = list(starts)
    seen = set(map(id, found))
    for value in found:
        yield value
        for each in following(value):
            if type(each) not in IMMUTABLE and id(each) not in seen:
                seen.add(id(each))
                found.append(each)
