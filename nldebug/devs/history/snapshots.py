"""Exact copies of a whole run. What cannot be copied exactly is not copied at all.

The parts of a run, which are its kernel, models, nodes and ports, keep their identity. A snapshot
lists the values of their attributes, and pickles only those that could change in place.
"""

import io
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from types import MethodType
from typing import Any

import numpy

from nldebug.devs.history.holders import Holders
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.structure import Node, Port

_PARTS = (Node, Port, BaseDEVS, Kernel)
_PLAIN = frozenset({int, bool, type(None), list, tuple, dict})
_HOOKS = ("__new__", "__del__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
_BYTES_PER_VALUE, _BYTES_PER_PART = 16, 100

Shape = tuple[type, tuple[str, ...], tuple[str, ...]]
"""A part's class, the names in its `__dict__`, and those of its slots."""


class Inexact(Exception):
    """A copy of this would not behave as the original does."""


@dataclass
class Frozen:
    parts: list[Any] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    """Of all the parts' attributes in a row, with gaps for the pickled ones."""
    gaps: list[int] = field(default_factory=list)
    data: bytes = b""
    kept: list[Any] = field(default_factory=list)
    """What the data refers to by number."""
    size: int = 0

    def unpickle(self) -> tuple[list[Any], list[tuple[Any, dict[str, Any]]]]:
        """What goes into the gaps, and what each holder held."""
        reader = _Reader(io.BytesIO(self.data))
        reader.persistent_load = self.kept.__getitem__  # type: ignore[method-assign]
        fillings, holdings = [], []
        while batch := reader.load():
            fillings += batch[0]
            holdings += batch[1]
        return fillings, holdings

    def thaw(self, holders: Holders) -> Kernel:
        """Put the parts, and the model's code, back as they were."""
        values = self.values.copy()
        fillings, holdings = self.unpickle()
        for gap, filling in zip(self.gaps, fillings, strict=True):
            values[gap] = filling
        remaining = iter(values)
        for part, shape in zip(self.parts, self.shapes, strict=True):
            _refill(part, shape, remaining)
        for holder, held in holdings:
            holders.put_back(holder, held)
        return self.parts[0]  # type: ignore[no-any-return]


def freeze(kernel: Kernel, holders: Holders) -> Frozen | None:
    try:
        frozen = _Writer(holders).freeze(kernel)
        frozen.unpickle()  # Some things, such as a key that contains its dictionary, fail here.
    except Exception:
        return None
    return frozen


class _Reader(pickle.Unpickler):
    """Only a subclass can be given a `persistent_load` in every version of Python."""


class _Writer(pickle.Pickler):
    dispatch_table: Any = {  # noqa: RUF012
        **pickle.dispatch_table,  # type: ignore[attr-defined]
        MethodType: lambda method: (MethodType, (method.__func__, method.__self__)),
    }

    def __init__(self, holders: Holders) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, 4)
        self._holders, self._frozen = holders, Frozen()
        self._numbers: dict[int, int] = {}
        self._holdings: list[tuple[Any, dict[str, Any]]] = []
        self._shapes: dict[Shape, Shape] = {}
        self._vetted: set[type] = set()
        self._arrays: dict[int, Any] = {}

    def freeze(self, kernel: Kernel) -> Frozen:
        frozen = self._frozen
        for each in (kernel, *self._holders.modules.loaded()):
            self.persistent_id(each)
        # In batches, as the web of parts is too deep to recurse through.
        while len(frozen.shapes) < len(frozen.parts) or self._holdings:
            fillings = self._take_apart(frozen.parts[len(frozen.shapes) :])
            holdings, self._holdings = self._holdings, []
            self.dump((fillings, holdings))
        self.dump(None)
        frozen.data = self._file.getvalue()
        # A model that is removed later stays alive here, with a state of about the same size.
        copies = 2 if kernel.may_restructure else 1
        frozen.size += copies * len(frozen.data) + _BYTES_PER_PART * copies**2 * len(frozen.parts)
        frozen.size += _BYTES_PER_VALUE * (len(frozen.values) + len(frozen.gaps))
        return frozen

    def persistent_id(self, value: Any) -> int | None:
        kind = type(value)
        if kind in _PLAIN or (kind is float and value != inf and value == value):
            return None
        if (number := self._numbers.get(id(value))) is not None:
            return number
        frozen = self._frozen
        if isinstance(value, _PARTS):
            frozen.parts.append(value)
        elif kind in IMMUTABLE or (kind is frozenset and IMMUTABLE.issuperset(map(type, value))):
            frozen.size += sys.getsizeof(value)  # Kept, as models compare too often with `is`.
        elif self._holders.is_holder(value):
            if (held := self._holders.held(value)) is not None:
                self._holdings.append((value, held))
        else:
            self._vet(kind)
            if isinstance(value, numpy.ndarray):
                owner = value.base if isinstance(value.base, numpy.ndarray) else value
                if self._arrays.setdefault(id(owner), value) is not value:
                    raise Inexact("arrays that share memory")
            return None
        number = self._numbers[id(value)] = len(frozen.kept)
        frozen.kept.append(value)
        return number

    def _take_apart(self, parts: list[Any]) -> list[Any]:
        """List their attributes, and give those that must be pickled."""
        frozen, values, known = self._frozen, self._frozen.values, self._numbers
        first = len(values)
        for part in parts:
            named, slots = attributes_of(part)
            shape = type(part), (*named,), (*slots,)
            if shape not in self._shapes:
                self._shapes[shape] = shape
                self._vet(type(part))
            frozen.shapes.append(self._shapes[shape])
            values += named.values()
            values += slots.values()
        fillings = []
        for index, value in enumerate(values[first:], first):
            if (kind := type(value)) is str or kind is bytes:
                frozen.size += len(value)
            elif kind not in IMMUTABLE and id(value) not in known:
                fillings.append(value)
                frozen.gaps.append(index)
                values[index] = None
        return fillings

    def _vet(self, kind: type) -> None:
        if kind in self._vetted:
            return
        if issubclass(kind, set | frozenset):
            raise Inexact("a set's order depends on its past")
        if hasattr(kind, "cache_info"):
            raise Inexact("a cache cannot be read")
        if any(self._holders.is_modellers(getattr(kind, hook, None)) for hook in _HOOKS):
            raise Inexact("a class that copies itself may leave something out")
        if issubclass(kind, BaseDEVS) and self._holders.is_modellers(kind.__hash__):
            raise Inexact("a key would be hashed before it is put back")
        self._vetted.add(kind)


def attributes_of(part: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those in its `__dict__`, and those in its slots."""
    state: Any = object.__getstate__(part)
    return (state[0] or {}, state[1]) if type(state) is tuple else (state or {}, {})


def _refill(part: Any, shape: Shape, values: Iterator[Any]) -> None:
    kind, names, slots = shape
    if kind is not Node and kind is not Port:  # The modeller's code may have done anything to it.
        for name in attributes_of(part)[1]:
            object.__delattr__(part, name)
        if type(part) is not kind:
            object.__setattr__(part, "__class__", kind)
    if kind.__dictoffset__:
        named = vars(part)
        named.clear()
        named.update(zip(names, values, strict=False))
    for name in slots:
        object.__setattr__(part, name, next(values))
