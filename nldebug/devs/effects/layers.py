"""Saving, comparing and restoring one object, without what it refers to.

An object has a layer for each way in which it holds state: a subclass of `list` has its items and
its attributes.
"""

import _random
import ctypes
import gc
import io
import pickle
from collections import OrderedDict, deque
from enum import Enum
from functools import cached_property, lru_cache, partial
from itertools import chain, count, cycle, islice, repeat
from operator import is_
from types import CellType, FunctionType, LazyImportType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy

from nldebug.devs.effects.caches import CachedFunction, is_bounded_cache
from nldebug.devs.history.digests import is_library_cache
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.history.snapshots import attributes_of, refill
from nldebug.devs.kernel.messages import IMMUTABLE, freeze
from nldebug.devs.kernel.structure import Node
from nldebug.devs.loading.imports import is_models_own

type Content = list[Any]
"""What a layer holds. It is unchanged if it has the same objects, or equal immutable ones."""


class Layer:
    """One way of holding state. This default cannot be restored."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        raise NotImplementedError

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        """Whether the content could be put back exactly."""
        return False

    def matters(self, subject: Any, before: Content, after: Content) -> bool:
        """Whether a difference is a change of state, and not only of a cache."""
        return True

    def changed_name(self, before: Content, after: Content) -> str | None:
        """One of the variables that differ, if they have names."""
        return None


class _Attributes(Layer):
    """An instance's class, dictionary and slots."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        named, slots = attributes_of(subject)
        return [type(subject), len(named), *named, *slots, *named.values(), *slots.values()]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        kind, size, *rest = content
        half = len(rest) // 2
        refill(subject, (kind, tuple(rest[:size]), tuple(rest[size:half])), iter(rest[half:]))
        return True

    def matters(self, subject: Any, before: Content, after: Content) -> bool:
        return not is_same(self._without_caches(before), self._without_caches(after))

    def changed_name(self, before: Content, after: Content) -> str | None:
        return _first_difference(self._state(before), self._state(after))

    def filled_properties(self, before: Content, after: Content) -> list[str]:
        """The cached properties of the model's classes that have gained a value."""
        added = self._state(after).keys() - self._state(before).keys()
        kind = after[0]
        return [name for name in added if isinstance(_member(kind, name), cached_property)]

    def _without_caches(self, content: Content) -> Content:
        return [content[0], *chain.from_iterable(self._state(content).items())]

    def _state(self, content: Content) -> dict[str, Any]:
        kind, _, *rest = content
        half = len(rest) // 2
        pairs = zip(rest[:half], rest[half:], strict=True)
        return {name: value for name, value in pairs if not _is_cache(kind, name)}


class _Namespace(Layer):
    """The variables of one of the model's modules or classes, or of a closure."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return [*chain.from_iterable((hidden_state.held(subject) or {}).items())]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        hidden_state.put_back(subject, self._variables(content))
        return True

    def changed_name(self, before: Content, after: Content) -> str | None:
        return _first_difference(self._variables(before), self._variables(after))

    def _variables(self, content: Content) -> dict[str, Any]:
        return dict(zip(content[::2], content[1::2], strict=True))

    def matters(self, subject: Any, before: Content, after: Content) -> bool:
        """Using a lazy import puts what it imports in its place."""
        if len(before) != len(after):
            return True
        pairs = zip(before, after, strict=True)
        return not all(type(old) is LazyImportType or _is_equal(old, new) for old, new in pairs)


class _Sequence(Layer):
    """The items of a list or a deque."""

    def __init__(self, base: Any) -> None:
        self._base = base

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return list(self._base.__iter__(subject))

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        self._base.clear(subject)
        self._base.extend(subject, content)
        return True


class _Mapping(Layer):
    """The keys and values of a dictionary, in order."""

    def __init__(self, base: Any) -> None:
        self._base = base

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return [*self._base.keys(subject), *self._base.values(subject)]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        half = len(content) // 2
        self._base.clear(subject)
        for key, value in zip(content[:half], content[half:], strict=True):
            self._base.__setitem__(subject, key, value)
        return True


class _Set(Layer):
    """Its later order depends on what it once held, so no change can be taken back."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return list(set.__iter__(subject))


class _Twister(Layer):
    """The state of a `random.Random`."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return [pickle.dumps(_random.Random.getstate(subject))]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        _random.Random.setstate(subject, pickle.loads(content[0]))
        return True


class _BitGenerator(Layer):
    """The state behind a NumPy `Generator`."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return [pickle.dumps(subject.state)]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        subject.state = pickle.loads(content[0])
        return True


class _RandomState(Layer):
    """It keeps a normal number in reserve, beside its bit generator."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return [pickle.dumps(subject.get_state(legacy=False))]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        subject.set_state(pickle.loads(content[0]))
        return True


class _SeedSequence(Layer):
    """Spawning a generator moves it on."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return [subject.n_children_spawned]


class _Array(Layer):
    """The shape and the items of a NumPy array."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        array = numpy.asarray(subject)
        if array.dtype == object:
            return [str(array.shape), *array.flat]
        return [str(array.shape), array.tobytes()]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        array = numpy.asarray(subject)
        shape, *items = content
        if shape != str(array.shape) or not array.flags.writeable:
            return False
        if array.dtype == object:
            array[...] = numpy.fromiter(items, object).reshape(array.shape)
        elif array.dtype.hasobject:
            return False
        else:
            array[...] = numpy.frombuffer(items[0], array.dtype).reshape(array.shape)
        return True


class _Memory(Layer):
    """An iterator or a file that is written in C shows its position only in its memory."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        size = type(subject).__basicsize__ - _HEADER
        return [ctypes.string_at(id(subject) + _HEADER, size), *gc.get_referents(subject)]

    def write(self, subject: Any, content: Content, hidden_state: HiddenState) -> bool:
        if type(subject) not in _SELF_CONTAINED:
            return False
        memory, *referents = content
        replaced = gc.get_referents(subject)
        for each in referents:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(each))
        ctypes.memmove(id(subject) + _HEADER, memory, len(memory))
        for each in replaced:
            ctypes.pythonapi.Py_DecRef(ctypes.py_object(each))
        return True


class _BoundedCache(Layer):
    """An `lru_cache` with a size. One without keeps a dictionary, which has a layer of its own."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        return [subject.cache_info().misses] if is_bounded_cache(subject) else []


class _Pickled(Layer):
    """A library's class that can pickle itself knows best what is state and what is cache."""

    def read(self, subject: Any, hidden_state: HiddenState) -> Content:
        try:
            data, shared = freeze(subject)
        except Exception:
            return []
        return [data, *shared.values()]


_HEADER = object.__basicsize__
_SAMPLES: Any = ([0], (0,), range(1), "a", {0: 0}, {0: 0}.values(), {0: 0}.items())
_SELF_CONTAINED = frozenset(
    {count, cycle, repeat, islice, *(type(iter(each)) for each in _SAMPLES)}
)
"""Iterators whose memory holds only numbers, and references that the garbage collector lists."""

ATTRIBUTES = _Attributes()
PICKLED = _Pickled()
_NAMESPACE = _Namespace()
_MEMORY = _Memory()
_BY_BASE: dict[type, Layer] = {
    list: _Sequence(list),
    deque: _Sequence(deque),
    OrderedDict: _Mapping(OrderedDict),
    dict: _Mapping(dict),
    set: _Set(),
    _random.Random: _Twister(),
    numpy.random.BitGenerator: _BitGenerator(),
    numpy.random.RandomState: _RandomState(),
    numpy.random.SeedSequence: _SeedSequence(),
    numpy.ndarray: _Array(),
    CachedFunction: _BoundedCache(),
}
_TRANSPARENT = (
    tuple,
    frozenset,
    frozendict,
    partial,
    SimpleNamespace,
    Enum,
    numpy.random.Generator,
)
"""Their state is that of the objects they refer to, however they pickle."""
_PICKLING = ("__reduce__", "__reduce_ex__", "__getstate__")


def layers_of(subject: Any) -> tuple[Layer, ...]:
    kind: Any = type(subject)
    return _layers_of_kind(kind)


@lru_cache(maxsize=1024)
def _layers_of_kind(kind: Any) -> tuple[Layer, ...]:
    if issubclass(kind, ModuleType | type | CellType):
        return (_NAMESPACE,)
    has_attributes = kind.__dictoffset__ != 0 or hasattr(kind, "__slots__")
    layers = [ATTRIBUTES] if has_attributes else []
    for base, layer in _BY_BASE.items():
        if issubclass(kind, base):
            return (layer, *layers)
    following = getattr(kind, "__next__", None)
    if following is not None and not isinstance(following, FunctionType):
        return (PICKLED,) if kind in (io.StringIO, io.BytesIO) else (_MEMORY, *layers)
    return (PICKLED,) if _pickles_itself(kind) else tuple(layers)


def is_opaque(subject: Any) -> bool:
    """Whether it is saved whole, as an array or an object that pickles itself is."""
    return isinstance(subject, numpy.ndarray) or PICKLED in layers_of(subject)


def is_same(before: Content, after: Content) -> bool:
    if len(before) != len(after):
        return False
    is_identical = all(map(is_, before, after, strict=True))
    return is_identical or all(map(_is_equal, before, after, strict=True))


def cached_values(subject: Any) -> list[Any]:
    """The values of those attributes that are a library's caches."""
    kind = type(subject)
    named = attributes_of(subject)[0]
    return [value for name, value in named.items() if is_library_cache(kind, name)]


def _is_equal(old: Any, new: Any) -> bool:
    return old is new or (type(old) is type(new) and type(old) in IMMUTABLE and old == new)


def _first_difference(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    for name in old | new:
        if name not in old or name not in new or not _is_equal(old[name], new[name]):
            return name
    return None


def _member(kind: type, name: str) -> Any:
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)


def _is_cache(kind: type, name: str) -> bool:
    return (kind is Node and name == "lists") or is_library_cache(kind, name)


def _pickles_itself(kind: type) -> bool:
    if issubclass(kind, _TRANSPARENT) or kind is MethodType or kind.__module__ == "builtins":
        return kind is bytearray
    libraries = [base for base in kind.__mro__[:-1] if not is_models_own(base)]
    if any(issubclass(base, BaseException) for base in libraries):
        return False
    return any(hook in vars(base) for base in libraries for hook in _PICKLING)
