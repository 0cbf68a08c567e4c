"""State that hides in a model's code: globals, class attributes, closures and default arguments."""

import dataclasses
import io
import random
import sys
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path
from types import CellType, FunctionType, LazyImportType, ModuleType
from typing import Any, NewType, ParamSpec, TypeAliasType, TypeVar, TypeVarTuple

import numpy

from nldebug.devs.loading.imports import Modules

_WRAPPERS = (staticmethod, classmethod, property, cached_property)
_DECLARED = (sentinel, LazyImportType, TypeAliasType, TypeVar, TypeVarTuple, ParamSpec, NewType)
_KINDS: Any = (ModuleType, type, FunctionType, CellType, Enum, *_WRAPPERS, *_DECLARED)
_COPY_HOOKS = ("__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__getnewargs__")
_ANNOTATORS = ("__annotate__", "__annotate_func__")
"""Python makes these from a class's annotations. Their closures hold its whole namespace."""
_CONSTRUCTORS = ("__init__", "__new__")
"""A library that writes these for a class puts its fields' defaults and factories in them."""
_FIELD_PARTS = ("default", "default_factory")
_FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter)
_WRAPPED = ("__func__", "func", "fget", "fset")
_GLOBAL_GENERATORS = (random.random.__self__, numpy.random.random.__self__)  # type: ignore[attr-defined]


class HiddenState:
    """Reads and restores the variables of holders: modules, classes, functions and cells.

    A holder keeps its identity for as long as a load lasts. Only what it holds is state.
    """

    def __init__(self, modules: Modules, *externals: object) -> None:
        """The externals are reachable from the model, but no part of it."""
        self.modules = modules
        self._externals = {id(each) for each in (*externals, *_GLOBAL_GENERATORS, modules.builtins)}
        self._names = {module.__name__ for module in modules.loaded()}
        self._spaces = {id(vars(module)): module for module in modules.loaded()}
        self._copying: dict[type, bool] = {}

    def is_holder(self, value: Any) -> bool:
        return (
            issubclass(type(value), _KINDS)
            or type(value) is object
            or id(value) in self._externals
            or id(value) in self.modules.borrowed
            or id(value) in self._spaces
            or (type(value) in _FILES and value.closed)  # As after `with open(...) as file`.
        )

    def is_external(self, value: Any) -> bool:
        """Whether it belongs to nldebug or to a library, though the model can reach it."""
        return id(value) in self._externals or id(value) in self.modules.borrowed

    def module_of(self, namespace: Any) -> ModuleType | None:
        """The model's module whose globals these are."""
        return self._spaces.get(id(namespace))

    def is_modellers(self, function: object) -> bool:
        code = getattr(getattr(function, "__func__", function), "__code__", None)
        return code is not None and self.modules.files.has_code(code.co_filename)

    def copies_itself(self, kind: type) -> bool:
        """Whether pickling would run the modeller's code."""
        if kind not in self._copying:
            hooks = (getattr(kind, hook, None) for hook in _COPY_HOOKS)
            self._copying[kind] = any(map(self.is_modellers, hooks))
        return self._copying[kind]

    def sources(self) -> tuple[bytes, ...]:
        """Of the modules that the run has imported so far."""
        files = (module.__file__ for module in self.modules.loaded())
        return tuple(self.modules.files.read(Path(file)) for file in files if file is not None)

    def held(self, holder: Any) -> dict[str, Any] | None:
        """What it holds now, by name. None if that is not the model's business."""
        held = self.digested(holder)
        if held is None:
            return None
        if isinstance(holder, ModuleType):
            return held | {n: v for n, v in vars(holder).items() if _is_private(n)}
        if isinstance(holder, type):
            return held | _field_defaults(holder)
        return held

    def digested(self, holder: Any) -> dict[str, Any] | None:
        """The part of `held` that digests cover. Replay files need it to stay as it is."""
        if id(holder) in self.modules.borrowed:
            return None
        if isinstance(holder, ModuleType):
            if id(vars(holder)) not in self._spaces:
                return None
            return {name: value for name, value in vars(holder).items() if name[:2] != "__"}
        if isinstance(holder, type):
            if holder.__module__ not in self._names:
                return None
            own = {n: v for n, v in vars(holder).items() if self._is_attribute(n, v)}
            return own | {"__bases__": holder.__bases__}
        if isinstance(holder, FunctionType):
            return self._held_by_function(holder)
        if isinstance(holder, CellType):
            with suppress(ValueError):
                return {"cell_contents": holder.cell_contents}
            return {}
        if isinstance(holder, _WRAPPERS):
            return {name: getattr(holder, name) for name in _WRAPPED if hasattr(holder, name)}
        return None

    def put_back(self, holder: Any, held: dict[str, Any]) -> None:
        if isinstance(holder, _WRAPPERS):
            return
        now = self.held(holder) or {}
        for name in now.keys() - held.keys():
            delattr(holder, name)
        for name, value in held.items():
            if name == "__globals__":
                holder.__globals__.update(value)
            elif isinstance(holder, type) and "." in name:
                field, _, part = name.partition(".")
                setattr(vars(holder)["__dataclass_fields__"][field], part, value)
            elif name not in ("__bases__", "__closure__") and now.get(name, self) is not value:
                setattr(holder, name, value)

    def _held_by_function(self, function: FunctionType) -> dict[str, Any] | None:
        space = function.__globals__
        is_own = id(space) in self._spaces
        home = sys.modules.get(space.get("__name__", ""))
        is_library = not is_own and getattr(home, "__dict__", None) is space
        if is_library and function.__closure__ is None:
            return None
        held = {name: getattr(function, name) for name in ("__defaults__", "__kwdefaults__")}
        held |= {**vars(function), "__closure__": function.__closure__}
        if not is_own and not is_library:  # Made by `exec`, as in a god event.
            held["__globals__"] = {n: space[n] for n in function.__code__.co_names if n in space}
        return held

    def _is_attribute(self, name: str, value: object) -> bool:
        """As opposed to the bookkeeping of Python, abc, enum and dataclasses."""
        if name.startswith("_abc_") or (name.startswith("_") and name.endswith("_")):
            return name not in _ANNOTATORS and self.is_modellers(value)
        is_field = hasattr(type(value), "__set__") and not isinstance(value, property)
        return not (is_field and type(value).__module__ not in self._names)


def _is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def _field_defaults(kind: type) -> dict[str, Any]:
    """Where a dataclass, a named tuple or the like keeps what its new instances start from."""
    members = vars(kind)
    found = {}
    for name, field in members.get("__dataclass_fields__", {}).items():
        for part in _FIELD_PARTS:
            if (value := getattr(field, part)) is not dataclasses.MISSING:
                found[f"{name}.{part}"] = value
    return found | {name: members[name] for name in _CONSTRUCTORS if name in members}
