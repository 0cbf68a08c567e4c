"""Exact copies of a whole run. What cannot be copied exactly is not copied at all.

The parts of a run, which are its kernel, models, nodes and ports, keep their identity. A snapshot
lists the values of their attributes, and pickles only those that could change in place.
"""

import gc
import io
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from types import MethodType
from typing import Any

import numpy

from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.kernel.iterators import REDUCERS
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.structure import Node, Port
from nldebug.errors import NldebugError

_PARTS = (Node, Port, BaseDEVS, Kernel)
_PLAIN = frozenset({bool, type(None), list, tuple, dict})
_HOOKS = ("__new__", "__del__")
_LIVE_ITERATORS = tuple(
    type(iter(each)) for each in ({0}, {0: 0}.keys(), {0: 0}.values(), {0: 0}.items())
)
_LOWEST_ADDRESS = 2**32
_BYTES_PER_VALUE = 16
_BYTES_PER_PART = 100

Shape = tuple[type, tuple[str, ...], tuple[str, ...]]
"""A part's class, the names in its `__dict__`, and those of its slots."""


class SnapshotError(NldebugError):
    """No exact copy can be made. The message is a sentence that says why."""


class _Uncopyable(Exception):
    """A copy of the value that is being written would not behave as the original does."""


@dataclass
class FrozenRun:
    """A copy of a run: its parts, and the values that their attributes had."""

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
        reader = pickle.Unpickler(io.BytesIO(self.data))
        reader.persistent_load = self.kept.__getitem__  # type: ignore[method-assign]
        gap_values = []
        holdings = []
        while batch := reader.load():
            gap_values += batch[0]
            holdings += batch[1]
        return gap_values, holdings

    def thaw(self, hidden_state: HiddenState) -> Kernel:
        """Put the parts, and the model's code, back as they were."""
        values = self.values.copy()
        gap_values, holdings = self.unpickle()
        for gap, gap_value in zip(self.gaps, gap_values, strict=True):
            values[gap] = gap_value
        remaining = iter(values)
        for part, shape in zip(self.parts, self.shapes, strict=True):
            refill(part, shape, remaining)
        for holder, held in holdings:
            hidden_state.put_back(holder, held)
        return self.parts[0]  # type: ignore[no-any-return]


def freeze(kernel: Kernel, hidden_state: HiddenState) -> FrozenRun:
    """Raises SnapshotError."""
    writer = _Writer(hidden_state)
    try:
        frozen = writer.freeze(kernel)
    except _Uncopyable as error:
        raise SnapshotError(writer.blame(str(error))) from None
    except RecursionError:
        raise SnapshotError(writer.blame("which is nested too deeply to be copied")) from None
    except Exception:
        raise SnapshotError(writer.blame("which Python cannot copy")) from None
    try:
        frozen.unpickle()
    except Exception as error:  # As for a key that contains its dictionary.
        writer.find_unreadable()
        raise SnapshotError(writer.blame(f"whose copy fails with {type(error).__name__}")) from None
    return frozen


class _Writer(pickle.Pickler):
    """Makes a `FrozenRun`, and says which variable is to blame if it cannot."""

    dispatch_table: Any = {  # noqa: RUF012
        **pickle.dispatch_table,  # type: ignore[attr-defined]
        **REDUCERS,
        MethodType: lambda method: (MethodType, (method.__func__, method.__self__)),
    }

    def __init__(self, hidden_state: HiddenState) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, 4)
        self._hidden_state = hidden_state
        self._frozen = FrozenRun()
        self._numbers: dict[int, int] = {}
        self._holdings: list[tuple[Any, dict[str, Any]]] = []
        self._shapes: dict[Shape, Shape] = {}
        self._copyable_types: set[type] = set()
        self._arrays: dict[int, Any] = {}
        self._large_numbers: set[int] = set()
        self._current: Any = None
        """The value to blame if writing fails."""

    def freeze(self, kernel: Kernel) -> FrozenRun:
        frozen = self._frozen
        for each in (kernel, *self._hidden_state.modules.loaded()):
            self.persistent_id(each)
        # In batches, as the web of parts is too deep to recurse through.
        while len(frozen.shapes) < len(frozen.parts) or self._holdings:
            gap_values = self._take_apart(frozen.parts[len(frozen.shapes) :])
            holdings = self._holdings
            self._holdings = []
            self.dump((gap_values, holdings))
        self.dump(None)
        self._refuse_ids()
        frozen.data = self._file.getvalue()
        # A model that is removed later stays alive here, with a state of about the same size.
        copies = 2 if kernel.may_restructure else 1
        frozen.size += copies * len(frozen.data) + _BYTES_PER_PART * copies**2 * len(frozen.parts)
        frozen.size += _BYTES_PER_VALUE * (len(frozen.values) + len(frozen.gaps))
        return frozen

    def persistent_id(self, value: Any) -> int | None:
        kind = type(value)
        if kind is int:
            if value > _LOWEST_ADDRESS:
                self._large_numbers.add(value)
            return None
        if kind in _PLAIN or (kind is float and value != inf and value == value):
            return None
        if (number := self._numbers.get(id(value))) is not None:
            return number
        frozen = self._frozen
        if isinstance(value, _PARTS):
            frozen.parts.append(value)
        elif kind in IMMUTABLE or (kind is frozenset and IMMUTABLE.issuperset(map(type, value))):
            frozen.size += sys.getsizeof(value)  # Kept, as models compare too often with `is`.
        elif self._hidden_state.is_holder(value):
            if (held := self._hidden_state.held(value)) is not None:
                self._holdings.append((value, held))
        else:
            self._current = value
            self._require_copyable(kind)
            if isinstance(value, numpy.ndarray):
                owner = value.base if isinstance(value.base, numpy.ndarray) else value
                if self._arrays.setdefault(id(owner), value) is not value:
                    raise _Uncopyable("which shares its memory with another")
            return None
        number = self._numbers[id(value)] = len(frozen.kept)
        frozen.kept.append(value)
        return number

    def _take_apart(self, parts: list[Any]) -> list[Any]:
        """List their attributes, and give those that must be pickled."""
        frozen = self._frozen
        values = self._frozen.values
        known = self._numbers
        first = len(values)
        for part in parts:
            named, slots = attributes_of(part)
            shape = type(part), (*named,), (*slots,)
            if shape not in self._shapes:
                self._shapes[shape] = shape
                self._current = part
                self._require_copyable(type(part))
            frozen.shapes.append(self._shapes[shape])
            values += named.values()
            values += slots.values()
        gap_values = []
        for index, value in enumerate(values[first:], first):
            if (kind := type(value)) is str or kind is bytes:
                frozen.size += len(value)
            elif kind is int:
                if value > _LOWEST_ADDRESS:
                    self._large_numbers.add(value)
            elif kind not in IMMUTABLE and id(value) not in known:
                gap_values.append(value)
                frozen.gaps.append(index)
                values[index] = None
        return gap_values

    def _require_copyable(self, kind: type) -> None:
        if kind in self._copyable_types:
            return
        if issubclass(kind, set | frozenset):
            raise _Uncopyable("whose order a copy would not keep")
        if issubclass(kind, _LIVE_ITERATORS):
            raise _Uncopyable("whose copy would not follow its container")
        if hasattr(kind, "cache_info"):
            raise _Uncopyable("whose cache cannot be read")
        if self._hidden_state.copies_itself(kind):
            raise _Uncopyable("whose own way of copying itself may leave something out")
        for hook in _HOOKS:
            if self._hidden_state.is_modellers(getattr(kind, hook, None)):
                raise _Uncopyable(f"whose own {hook} would run for each copy")
        if issubclass(kind, BaseDEVS) and self._hidden_state.is_modellers(kind.__hash__):
            raise _Uncopyable("whose own __hash__ would run before it is put back")
        self._copyable_types.add(kind)

    def _refuse_ids(self) -> None:
        if not self._large_numbers:
            return
        for address, (_, value) in self.memo.copy().items():
            if address in self._large_numbers:
                self._current = value
                raise _Uncopyable("whose id the model keeps, and a copy would have another")

    def blame(self, reason: str) -> str:
        """Name the value at which writing failed, and the attribute that leads to it."""
        culprit = self._current
        kind = f"an object of type {type(culprit).__name__}"
        if isinstance(culprit, BaseDEVS):
            return f"{culprit._devs.path} is {kind}, {reason}."
        seen: set[int] = set()
        for name, value in self._variables():
            if self._leads_to(value, culprit, seen):
                return f"{name} holds {kind}, {reason}."
        return f"The model holds {kind}, {reason}."

    def find_unreadable(self) -> None:
        """Blame the first variable that cannot be read back."""
        for _, value in self._variables():
            writer = _Writer(self._hidden_state)
            writer.dump(([value], []))
            writer.dump(None)
            writer._frozen.data = writer._file.getvalue()
            try:
                writer._frozen.unpickle()
            except Exception:
                self._current = value
                return

    def _variables(self) -> Iterator[tuple[str, Any]]:
        """Those of the models and holders met so far, each with the name that its author knows."""
        owners = [(p._devs.path, p) for p in self._frozen.parts if isinstance(p, BaseDEVS)]
        for path, model in owners:
            for variables in attributes_of(model):
                for name, value in variables.items():
                    if name == "state":
                        for part, item in getattr(value, "__dict__", {}).items():
                            yield f"{path}.state.{part}", item
                    yield f"{path}.{name}", value
        for holder in self._frozen.kept:
            if self._hidden_state.is_holder(holder):
                owner = getattr(holder, "__name__", "a closure's").rpartition(".")[2]
                for name, value in (self._hidden_state.held(holder) or {}).items():
                    yield f"{owner}.{name}".replace(".cell_contents", " variable"), value

    def _leads_to(self, start: Any, goal: Any, seen: set[int]) -> bool:
        pending = [start]
        while pending:
            value = pending.pop()
            if value is goal:
                return True
            is_inside = not isinstance(value, _PARTS) and not self._hidden_state.is_holder(value)
            if is_inside and id(value) not in seen:
                seen.add(id(value))
                pending += gc.get_referents(value)
        return False


def attributes_of(part: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those in its `__dict__`, and those in its slots."""
    state: Any = object.__getstate__(part)
    return (state[0] or {}, state[1]) if type(state) is tuple else (state or {}, {})


def refill(part: Any, shape: Shape, values: Iterator[Any]) -> None:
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
