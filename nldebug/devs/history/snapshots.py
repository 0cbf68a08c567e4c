"""Exact copies of a whole run. What cannot be copied exactly is not copied at all."""

import io
import pickle
import sys
from dataclasses import dataclass
from math import inf
from types import MethodType
from typing import Any

import numpy

from nldebug.devs.history.holders import Holders
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.structure import Node, Port

_PLAIN = frozenset({int, bool, type(None), list, tuple, dict})
_HOOKS = ("__new__", "__del__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")


class Inexact(Exception):
    """A copy of this would not behave as the original does."""


@dataclass(frozen=True)
class Frozen:
    data: bytes
    kept: list[Any]
    """What the data refers to by number. For a shell, its class."""
    shells: list[int]
    """Models, nodes and ports: made empty and filled later, as their web is too deep to recurse."""
    size: int

    def thaw(self, holders: Holders | None) -> Kernel:
        """A new kernel. With the holders, the model's code gets back what it held too."""
        table, shells = self.kept.copy(), set(self.shells)
        for number in shells:
            table[number] = object.__new__(table[number])
        reader: Any = _Reader(io.BytesIO(self.data))
        reader.table = table
        kernel, _ = reader.load()
        while batch := reader.load():
            for number, content in batch:
                if number in shells:
                    _fill(table[number], content)
                elif holders is not None:
                    holders.put_back(table[number], content)
        return kernel  # type: ignore[no-any-return]


def freeze(kernel: Kernel, holders: Holders) -> Frozen | None:
    file = io.BytesIO()
    writer = _Writer(file, holders)
    try:
        writer.dump((kernel, holders.modules.loaded()))
        while batch := writer.waiting:
            writer.waiting = []
            writer.dump(batch)
        writer.dump(None)
        size = file.tell() + 8 * len(writer.kept) + 40 * len(writer.shells) + writer.text_size
        frozen = Frozen(file.getvalue(), writer.kept, writer.shells, size)
        frozen.thaw(None)  # Some things, such as a key that contains its dictionary, fail here.
    except Exception:
        return None
    return frozen


class _Reader(pickle.Unpickler):
    table: list[Any]

    def persistent_load(self, number: int) -> Any:
        return self.table[number]


class _Writer(pickle.Pickler):
    dispatch_table: Any = {  # noqa: RUF012
        **pickle.dispatch_table,  # type: ignore[attr-defined]
        MethodType: lambda method: (MethodType, (method.__func__, method.__self__)),
    }

    def __init__(self, file: io.BytesIO, holders: Holders) -> None:
        super().__init__(file, 4)
        self.kept: list[Any] = []
        self.shells: list[int] = []
        self.waiting: list[tuple[int, Any]] = []
        self.text_size = 0
        self._holders = holders
        self._numbers: dict[int, int] = {}
        self._vetted: set[type] = set()
        self._arrays: dict[int, Any] = {}

    def persistent_id(self, value: Any) -> int | None:
        kind = type(value)
        if kind in _PLAIN or (kind is float and value != inf and value == value):
            return None
        if (number := self._numbers.get(id(value))) is not None:
            return number
        number = len(self.kept)
        if kind in IMMUTABLE or (kind is frozenset and IMMUTABLE.issuperset(map(type, value))):
            # Models compare with `is` more often than they should.
            self.kept.append(value)
            self.text_size += sys.getsizeof(value)
        elif isinstance(value, Node | Port | BaseDEVS):
            self._vet(kind)
            self.kept.append(kind)
            self.shells.append(number)
            self.waiting.append((number, object.__getstate__(value)))
        elif self._holders.is_holder(value):
            self.kept.append(value)
            if (held := self._holders.held(value)) is not None:
                self.waiting.append((number, held))
        else:
            self._vet(kind)
            if isinstance(value, numpy.ndarray):
                owner = value.base if isinstance(value.base, numpy.ndarray) else value
                if self._arrays.setdefault(id(owner), value) is not value:
                    raise Inexact("arrays that share memory")
            return None
        self._numbers[id(value)] = number
        return number

    def _vet(self, kind: type) -> None:
        if kind in self._vetted:
            return
        if issubclass(kind, set | frozenset):
            raise Inexact("a set's order depends on its past")
        if hasattr(kind, "cache_info"):
            raise Inexact("a cache cannot be read")
        if any(self._holders.is_modellers(getattr(kind, hook, None)) for hook in _HOOKS):
            raise Inexact("a class that copies itself may leave something out")
        self._vetted.add(kind)


def _fill(shell: object, state: Any) -> None:
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    if attributes:
        vars(shell).update(attributes)
    for name, value in slots.items():
        object.__setattr__(shell, name, value)
