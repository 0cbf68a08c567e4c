"""Exact copies of a world, kept in memory as bytes.

Bytes have a known size and cost the garbage collector nothing. The pickler keeps the sharing
between values, and agents' variables go to it column by column, so that little Python runs for
each. A snapshot holds references to code, and never leaves the process.
"""

import io
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import PurePath
from types import FunctionType
from typing import Any

from nldebug import gc_policy
from nldebug.debugger.capabilities import Snapshot
from nldebug.netlogo.builtin.nobody import Nobody
from nldebug.netlogo.builtin.runtime.agent_classes import own_slots
from nldebug.netlogo.builtin.runtime.agents import Observer, Patch
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.drawing import Drawing
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.model_io import OpenFile
from nldebug.netlogo.builtin.runtime.ordered_agents import OrderedAgentSet
from nldebug.netlogo.builtin.runtime.plots import Pen
from nldebug.netlogo.builtin.runtime.values import Signature
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import PATCH
from nldebug.netlogo.files import model

_UNCHANGING = (type, FunctionType, Signature, PurePath, Nobody, model.Plot, model.Pen)
_RESTORED_IN_PLACE = (World, Observer, Breed)
"""Compiled code refers to these directly."""
_NOT_COPIED = frozenset(["agent_classes", "model_io", "grid", "patches", "last_times", "deaths"])
_LOGS = {World: "output", Pen: "points", OpenFile: "text", Drawing: "marks"}
"""Attributes that at most grow, so that a snapshot needs only their length."""
_POINTER = 8
_POINT = 140
_OVERHEAD = 1000
"""Bytes."""
_Agents = AgentSet | list[Any]
"""All patches go as their set, which is written as one word."""


@dataclass(frozen=True)
class _Prefix:
    """The part of a growing log that a snapshot includes."""

    log: Sequence[Any]
    length: int


@dataclass(frozen=True)
class _Copy:
    """A snapshot's state: the pickled world, and the objects that it shares with the run."""

    bounds: tuple[int, int, int, int]
    wraps: tuple[bool, bool]
    data: bytes
    shared: list[object]


class Snapshotter:
    """Takes snapshots of one world, and restores them in place."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._counted: dict[int, _Prefix] = {}
        """By identity, how much of each log is in the size of an earlier snapshot."""
        self._restored_logs: set[int] = set()
        """Logs that a restore made: new lists of items that have been counted."""

    @gc_policy.suspended()
    def snapshot(self) -> Snapshot | None:
        world = self._world
        file = io.BytesIO()
        writer = _Writer(file, world)
        try:
            writer.write()
        except RecursionError:  # Lists nested many thousands deep.
            return None
        grid = world.grid
        copy = _Copy(grid.bounds, (grid.wraps_x, grid.wraps_y), file.getvalue(), writer.shared)
        logs = [each for each in copy.shared if isinstance(each, _Prefix)]
        size = len(copy.data) + sys.getsizeof(copy.shared) + sum(map(self._growth, logs))
        self._counted = {id(each.log): each for each in logs}
        self._restored_logs = set()
        return Snapshot(copy, size + _OVERHEAD)

    @gc_policy.suspended()
    def restore(self, snapshot: Snapshot) -> None:
        world = self._world
        copy = snapshot.state
        assert isinstance(copy, _Copy)
        world.model_io.files.close_all()
        world.clear_turtles()
        if copy.bounds != world.grid.bounds:
            world.lay_patches(copy.bounds, copy.wraps)
        elif copy.wraps != (world.grid.wraps_x, world.grid.wraps_y):
            world.grid.set_wrapping(*copy.wraps)
        reader = _Reader(copy, world)
        reader.read()
        self._counted = {id(log): _Prefix(log, len(log)) for log in reader.logs}
        self._restored_logs = {id(log) for log in reader.logs if isinstance(log, list)}

    def _growth(self, prefix: _Prefix) -> int:
        log = prefix.log
        counted = self._counted.get(id(prefix.log))
        if isinstance(log, str):
            return 0 if counted else sys.getsizeof(log)
        new = log[counted.length if counted else 0 :]
        is_text = bool(new) and isinstance(new[0], str)
        items = sum(map(sys.getsizeof, new)) if is_text else _POINT * len(new)
        return items + _POINTER * len(log if id(log) in self._restored_logs else new)


def _shared(index: int) -> None:
    """This and the next three stand in the data for lookups that the reader supplies."""


def _patch(index: int) -> None: ...


def _all_patches() -> None: ...


def _blank(kind: type) -> None: ...


_LOOKUPS = (_shared, _patch, _all_patches, _blank)


class _Writer(pickle.Pickler):
    """Pickles a world. An object is written blank and filled later, so no chain runs deep."""

    def __init__(self, file: io.BytesIO, world: World) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._world = world
        self._patches = world.grid.patches
        self._turtle_and_link_classes = world.agent_classes.turtle, world.agent_classes.link
        self._unfilled: list[object] = [world, world.observer, *world.breeds]
        self.shared: list[object] = []

    def write(self) -> None:
        self.dump(
            [
                (agents, {slot: list(map(attrgetter(slot), _members(agents))) for slot in slots})
                for agents, slots in _tables(self._world)
            ]
        )
        while batch := self._unfilled:
            self._unfilled = []
            self.dump([(each, _attributes(each)) for each in batch])
        self.dump(None)

    def reducer_override(self, thing: Any) -> Any:
        """Called once for each object that is not a number, string or plain container."""
        kind = type(thing)
        if kind in self._turtle_and_link_classes and thing.id >= 0:
            return _blank, (kind,)  # Filled from the columns.
        if isinstance(thing, Patch) and self._patches[thing.id : thing.id + 1] == [thing]:
            return _patch, (thing.id,)
        if thing is self._world.patches:
            return _all_patches, ()
        if kind is AgentSet:
            return AgentSet, (thing.kind, thing.agents, thing.name)
        if kind is OrderedAgentSet:
            return list, (list(thing),)
        if kind is MersenneTwister or thing in _LOOKUPS:
            return NotImplemented
        if isinstance(thing, (_Prefix, *_UNCHANGING, *_RESTORED_IN_PLACE)):
            self.shared.append(thing)
            return _shared, (len(self.shared) - 1,)
        self._unfilled.append(thing)
        return _blank, (kind,)


class _Reader(pickle.Unpickler):
    """Unpickles a snapshot into the world that it was taken of."""

    def __init__(self, copy: _Copy, world: World) -> None:
        super().__init__(io.BytesIO(copy.data))
        self._world = world
        self._copy = copy
        self.logs: list[Sequence[Any]] = []

    def read(self) -> None:
        for agents, columns in self.load():
            members = _members(agents)
            for slot, column in columns.items() if members else ():
                deque(
                    map(getattr(type(members[0]), slot).__set__, members, column, strict=True),
                    maxlen=0,
                )
        while batch := self.load():
            for thing, attributes in batch:
                for name, value in attributes.items():
                    setattr(thing, name, value)

    def find_class(self, module: str, name: str) -> Any:
        lookups: dict[str, Callable[..., object]] = {
            _shared.__name__: self._shared,
            _patch.__name__: self._world.grid.patches.__getitem__,
            _all_patches.__name__: lambda: self._world.patches,
            _blank.__name__: object.__new__,
        }
        return lookups[name]

    def _shared(self, index: int) -> object:
        thing = self._copy.shared[index]
        if not isinstance(thing, _Prefix):
            return thing
        self.logs.append(log := thing.log[: thing.length])
        return log


def _tables(world: World) -> Iterator[tuple[_Agents, Iterable[str]]]:
    """The living agents, in groups with the slots that all of them have."""
    agent_classes = world.agent_classes
    variables = world.agent_classes.structure.variables
    yield world.patches, ("color", "label", "label_color", *own_slots(variables[PATCH]))
    yield list(dict.fromkeys(map(attrgetter("patch"), world.turtles.living()))), ["turtles"]
    for superset, kind in (world.turtles, agent_classes.turtle), (world.links, agent_classes.link):
        built_in = [slot for base in kind.__mro__[1:-1] for slot in base.__slots__]
        yield superset.living(), (*built_in, *own_slots(variables[superset.kind]))
    for breed in world.breeds:
        yield breed.living(), breed.slots


def _members(agents: _Agents) -> list[Any]:
    return agents.agents if isinstance(agents, AgentSet) else agents


def _attributes(thing: object) -> dict[str, Any]:
    state: Any = thing.__getstate__()
    attributes = dict((state[1] if isinstance(state, tuple) else state) or {})
    if isinstance(thing, World):
        attributes = {name: each for name, each in attributes.items() if name not in _NOT_COPIED}
    if (name := _LOGS.get(type(thing))) and (log := attributes[name]):
        attributes[name] = _Prefix(log, len(log))
    return attributes
