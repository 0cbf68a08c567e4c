"""Seeding again, after setup, every generator that a model has."""

import gc
import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

import numpy
from numpy.random import BitGenerator, RandomState, SeedSequence

from nldebug.devs.debugging import entropy, randomness
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.simulator import RandomGenerator
from nldebug.devs.loading.imports import Modules


def reseed(model: BaseDEVS, modules: Modules, seed: int) -> None:
    """A generator's new seed follows from its state, so that only equal generators stay equal."""
    for value in _reachable(model, modules):
        _reseed(value, seed)
    randomness.seed_globals(seed)


def _reseed(value: Any, seed: int) -> None:
    kind = type(value)
    if issubclass(kind, random.Random) and not issubclass(kind, random.SystemRandom):
        value.seed(entropy.derive(seed, value.getstate()))
    elif issubclass(kind, BitGenerator):
        value.state = kind(entropy.derive(seed, pickle.dumps(value.state, 4))).state
    elif issubclass(kind, RandomState):
        value.set_state(value.get_state(legacy=False) | {"has_gauss": 0})
    elif issubclass(kind, SeedSequence):
        # It gives the seeds of the generators that are spawned later.
        derived = entropy.derive(seed, value.pool.tolist())
        SeedSequence.__init__(value, **value.state | {"entropy": derived})
    elif issubclass(kind, RandomGenerator):
        value.seed = entropy.derive(seed, value.seed)


def _reachable(model: BaseDEVS, modules: Modules) -> Iterator[Any]:
    """All that the model and its modules refer to, but not through a library's globals."""
    own = [vars(module) for module in modules.loaded()]
    seen = {id(each) for each in (modules.builtins, sys.stdout, sys.stderr, sys.modules, *own)}
    for module in list(sys.modules.values()):
        with suppress(AttributeError):
            seen.add(id(object.__getattribute__(module, "__dict__")))
    pending: list[Any] = [model, *own]
    seen.add(id(model))
    while pending:
        value = pending.pop()
        parts = gc.get_referents(value)
        if issubclass(type(value), numpy.ndarray) and value.dtype == object:
            parts += list(value.flat)
        for part in parts:
            if id(part) not in seen and not issubclass(type(part), ModuleType | FrameType):
                seen.add(id(part))
                pending.append(part)
        yield value
