"""Copies of messages, so that a receiver that changes one affects nobody else."""

import io
import pickle
from enum import Enum
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

from nldebug.devs.kernel.iterators import REDUCERS
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.structure import DEVSException, Node, Port, Transfer

IMMUTABLE: frozenset[type] = frozenset({int, float, str, bool, bytes, complex, type(None)})
_BY_REFERENCE = (BaseDEVS, Port, Node, type, FunctionType, ModuleType, Enum)
_COPY_HOOKS = ("__new__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__")
_all_immutable = IMMUTABLE.issuperset


def carry(values: list[Any], transfers: tuple[Transfer, ...] | None) -> list[Any]:
    """A bag as it arrives at the end of a route."""
    if transfers is None and len(values) > 1 and _all_immutable(map(type, values)):
        return values.copy()
    bag = []
    for value in values:
        value = duplicate(value)
        if transfers is not None:
            for transfer in transfers:
                value = transfer(value)
            value = duplicate(value)  # A transfer function may hand the same object to everyone.
        bag.append(value)
    return bag


def duplicate(value: Any) -> Any:
    """A deep copy, in which models, ports, classes and functions are still themselves."""
    kind: Any = type(value)
    if kind in IMMUTABLE:
        return value
    if kind is tuple or kind is list:
        if _all_immutable(map(type, value)):
            return value[:]
    elif kind is dict:
        for key in value:  # For a message's few items, a loop is faster than `map`.
            if type(key) not in IMMUTABLE or type(value[key]) not in IMMUTABLE:
                break
        else:
            return value.copy()
    elif _is_record(kind) and _all_immutable(map(type, value.__dict__.values())):
        clone = object.__new__(kind)
        clone.__dict__.update(value.__dict__)
        return clone
    try:
        data, shared = freeze(value)
        return _MessageUnpickler(data, shared).load()
    except Exception as error:
        raise DEVSException(
            f"A message of type {kind.__name__} cannot be copied for its receiver: {error}"
        ) from None


def freeze(value: Any) -> tuple[bytes, dict[int, Any]]:
    """A value's content as bytes, and the objects in it that stand for themselves."""
    file = io.BytesIO()
    pickler = _MessagePickler(file)
    pickler.dump(value)
    return file.getvalue(), pickler.shared


@lru_cache(maxsize=256)
def _is_record(kind: type) -> bool:
    """Whether an instance is no more than its `__dict__`."""
    return (
        kind.__dictoffset__ != 0
        and not hasattr(kind, "__slots__")
        and not issubclass(kind, _BY_REFERENCE)
        and all(getattr(kind, hook, None) is getattr(object, hook, None) for hook in _COPY_HOOKS)
    )


class _MessagePickler(pickle.Pickler):
    """Pickles a message, keeping models, ports, classes and functions by reference."""

    def reducer_override(self, value: Any) -> Any:
        reducer = REDUCERS.get(type(value))
        return NotImplemented if reducer is None else reducer(value)

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.shared: dict[int, Any] = {}

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in IMMUTABLE or not isinstance(value, _BY_REFERENCE):
            return None
        self.shared[id(value)] = value
        return id(value)


class _MessageUnpickler(pickle.Unpickler):
    """Unpickles a message, putting back the objects that were kept by reference."""

    def __init__(self, data: bytes, shared: dict[int, Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._shared = shared

    def persistent_load(self, key: int) -> Any:
        return self._shared[key]
