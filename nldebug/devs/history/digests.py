"""A hash of a run's state, whatever the process, the hash seed, the addresses or the folder."""

import hashlib
from collections import deque
from enum import Enum
from pathlib import PurePath
from types import ModuleType
from typing import Any

import numpy

from nldebug.devs.history.holders import Holders
from nldebug.devs.history.snapshots import attributes_of
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.structure import Node, Port

_UNNUMBERED = (numpy.dtype, numpy.generic, frozenset)


class Digest:
    """Objects are numbered as they are met, breadth first, and written out once each."""

    def __init__(self, kernel: Kernel, holders: Holders, randomness: Any) -> None:
        self.met_opaque = False
        """Whether the state holds something that cannot be looked into, such as an open file."""
        self._holders, self._used = holders, holders.modules.files.used_names()
        self._words: dict[int, str] = {}
        self._met: list[Any] = []
        modules = sorted(holders.modules.loaded(), key=lambda module: module.__name__)
        (_, python, gauss), for_numpy = randomness
        generators = numpy.array(python, numpy.uint32), gauss, for_numpy
        lines = [self._word((kernel, generators)), *map(self._word, modules)]
        lines += map(self._line, self._met)  # Each line may meet more.
        text = holders.modules.anonymous("\n".join(lines))
        self.text = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

    def _word(self, value: Any) -> str:
        kind = type(value)
        if kind in IMMUTABLE:
            return hex(value) if kind is int else repr(value)
        if kind is tuple:
            return f"({','.join([self._word(item) for item in value])})"
        if (word := self._words.get(id(value))) is None:
            if issubclass(kind, _UNNUMBERED):
                return _sketch(value)
            word = self._words[id(value)] = f"@{len(self._met)}"
            self._met.append(value)
        return word

    def _line(self, value: Any) -> str:
        """Caches are left out, and so is what only tells of the last step."""
        kind, word = type(value), self._word
        if kind is Port:
            head = f"{word(value.node)},{word(value.name)},{value.is_input}"
            parts = [*value.targets, *value.targets.values()]
        elif kind is Node:
            head = f"{word(value.model)},{value.label!r},{value.rank},{value.last},{value.next}"
            parts = [*(value.children or {}).values(), *value.ports]
        elif isinstance(value, BaseDEVS):
            named, slots = attributes_of(value)
            head = f"{word(kind)},{[*named, *slots]}"
            parts = [*named.values(), *slots.values()]
        else:
            head, parts = "", self._parts(value)
        return f"{head}({','.join([word(part) for part in parts])})"

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, Kernel):
            return value.steps, value.instant, value.root, value.shared, *value.injections
        if self._holders.is_holder(value):
            return self._held(value)
        if kind is list or kind is deque:
            return (*value,)
        if kind is dict:
            return (*value.keys(),), (*value.values(),)
        if isinstance(value, PurePath):
            return (str(value),)
        if isinstance(value, set):
            return (_sketch(value),)
        if isinstance(value, numpy.ndarray):
            items = (*value.flat,) if value.dtype.hasobject else hashlib.sha256(value.tobytes())
            return value.dtype, value.shape, items if isinstance(items, tuple) else items.digest()
        return self._reduced(value)

    def _held(self, holder: Any) -> tuple[Any, ...]:
        held = self._holders.held(holder) or {}
        if isinstance(holder, ModuleType):
            held = {name: held[name] for name in held.keys() & self._used}
        if isinstance(holder, Enum):
            return type(holder), holder.name
        # A library's functions and classes go by their names: their insides vary with its version.
        label = getattr(holder, "__name__", None)
        return (label if isinstance(label, str) else None), *sorted(held.items())

    def _reduced(self, value: Any) -> tuple[Any, ...]:
        try:
            recipe = value.__reduce_ex__(4)
            if isinstance(recipe, str):
                return (recipe,)
            padded: list[Any] = [*recipe, None, None]
            _, arguments, state, *contents = padded
            items = [(*each,) for each in contents[:2] if each is not None]
        except Exception:
            self.met_opaque = True
            return (type(value),)
        return type(value), arguments, (*state.items(),) if type(state) is dict else state, *items


def _sketch(value: Any, deep: bool = True) -> str:
    """A set's order is no part of the state, so its members are told without numbering them."""
    if type(value) in IMMUTABLE or isinstance(value, numpy.dtype | numpy.generic | Enum):
        return str(value)
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(_sketch(member, deep) for member in value))}}}"
    if isinstance(value, tuple):
        return f"({','.join(_sketch(member, deep) for member in value)})"
    if isinstance(value, BaseDEVS | Port):
        return repr(value)
    parts = getattr(value, "__dict__", {}).values() if deep and not callable(value) else ()
    return f"{type(value).__name__}({','.join(_sketch(part, False) for part in parts)})"
