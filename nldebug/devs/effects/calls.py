"""What is known about the functions of Python, and of nldebug, that an expression may call."""

import csv
import gc
import io
import math
import sys
from abc import ABC
from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterable
from types import BuiltinFunctionType, FunctionType, MethodWrapperType
from typing import Any, Generic

from nldebug.devs.effects.hooks import PASSIVE
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import AtomicDEVS, BaseDEVS, CoupledDEVS
from nldebug.devs.loading.imports import is_models_own

_REDUCING = (sum, min, max, any, all, sorted, math.fsum, math.prod, math.dist, math.sumprod)
_COLLECTING = (list, tuple, dict, set, frozenset, frozendict, deque)
_ITERATING = (iter, next, reversed, enumerate, zip, map, filter)
READERS = frozenset(map(id, (*_REDUCING, *_COLLECTING, *_ITERATING)))
"""The ids of the functions that only iterate over their arguments, or call them."""

_CONTAINERS = (list, dict, set, deque, defaultdict, OrderedDict)
_PLAIN_DATA = (*_CONTAINERS, *IMMUTABLE, tuple, frozenset, frozendict)
_READING_METHODS = frozenset(
    """get keys values items index count copy union intersection difference symmetric_difference
    issubset issuperset isdisjoint __len__ __contains__""".split()
)
_READING_FUNCTIONS = frozenset(
    """getModelName getModelFullName getState getPortName getPortFullName type timeAdvance outputFnc
    select find _devs_shown level voltage""".split()
)
_SIMULATING = tuple(f"nldebug.devs.{name}" for name in ("kernel", "esiml", "circuits"))
_HARMLESS_FOR_FILES = ("tell", "fileno", "isatty", "readable", "writable", "seekable")
_BARE = (object, ABC, Generic, BaseDEVS, AtomicDEVS, CoupledDEVS)
_CSV_WRITER = type(csv.writer(io.StringIO()))


def is_method_of_plain_data(function: Any) -> bool:
    """Whether it is a built-in method of a container, a string or a number."""
    if type(function) is not BuiltinFunctionType and type(function) is not MethodWrapperType:
        return False
    owner = function.__self__
    is_formatting = function.__name__ == "format"  # Its fields can read attributes and items.
    return owner is not None and isinstance(owner, _PLAIN_DATA) and not is_formatting


def only_reads(method: Any) -> bool:
    """For a method of plain data."""
    return method.__name__ in _READING_METHODS or not isinstance(method.__self__, _CONTAINERS)


def is_kernels(function: FunctionType) -> bool:
    """Whether it is ours, and so can reach the whole simulation from a model."""
    is_generator = function.__qualname__.startswith("RandomGenerator.")
    return str(function.__module__).startswith(_SIMULATING) and not is_generator


def is_kernels_reader(function: FunctionType) -> bool:
    is_ours = str(function.__module__).startswith("nldebug.devs.")
    return is_ours and function.__name__ in _READING_FUNCTIONS


def is_passive(kind: type) -> bool:
    """Whether reading an instance runs only the model's own code, and code that changes nothing."""
    return all(base in PASSIVE or base in _BARE or is_models_own(base) for base in kind.__mro__)


def writes_to_file(function: Any, arguments: Iterable[Any]) -> bool:
    """Whether a library's function is given a file that is open for writing."""
    owner = getattr(function, "__self__", None)
    if isinstance(owner, csv.DictWriter):
        owner = owner.writer
    if isinstance(owner, _CSV_WRITER):
        writers = [getattr(each, "__self__", None) for each in gc.get_referents(owner)]
        return any(map(_is_open_for_writing, writers))
    if _is_open_for_writing(owner):
        return function.__name__ not in _HARMLESS_FOR_FILES
    return any(map(_is_open_for_writing, arguments))


def _is_open_for_writing(value: Any) -> bool:
    if not isinstance(value, io.IOBase) or isinstance(value, io.StringIO | io.BytesIO):
        return False
    is_console = value in (sys.stderr, sys.__stdout__, sys.__stderr__)
    return not (is_console or value.closed) and value.writable()
