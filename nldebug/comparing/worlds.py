"""The differences between two states, be they a few observables or whole NetLogo worlds."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

from nldebug.comparing.pairing import Pairing
from nldebug.comparing.verdicts import Difference
from nldebug.debugger.target import Entity, Table, Target
from nldebug.netlogo.language.text import plain
from nldebug.netlogo.language.values import AgentSet

GROUPS = ("turtles", "patches", "links")
OBSERVER = "observer"
_PLACE = ("pxcor", "pycor", "pzcor")
_ALL, _EACH = "__nldebug-all", "__nldebug-each"


@dataclass(frozen=True)
class World:
    observer: Mapping[str, Any]
    groups: Mapping[str, Table]


class WorldReader:
    def __init__(self, target: Target) -> None:
        self._target, self._corners, self._patches = target, None, Table([], {})

    def read(self) -> World:
        target = self._target
        variables = {"ticks": target.time, **cast(Entity, target.inspect(None)).variables}
        groups = {
            group: self._read_patches()
            if group == "patches"
            else cast(Table, target.inspect(group))
            for group in GROUPS
        }
        return World(variables, groups)

    def _read_patches(self) -> Table:
        """They are most of a world. Their names and places change only with its corners."""
        known = self._patches
        names = [name for name in known.columns if name not in _PLACE]
        columns = " ".join(f"(map [{_EACH} -> [{name}] of {_EACH}] {_ALL})" for name in names)
        found = self._target.evaluate(
            f"first map [{_ALL} -> (list (word first {_ALL} last {_ALL}) {columns})] "
            "(list sort patches)"
        )
        corners = found[0] if isinstance(found, list) else None
        if corners and corners == self._corners:
            return Table(known.names, {**known.columns, **dict(zip(names, found[1:], strict=True))})
        self._corners, self._patches = corners, cast(Table, self._target.inspect("patches"))
        return self._patches


class Differ:
    def __init__(self, pairing: Pairing, warn: Callable[[str], None]) -> None:
        self._pairing, self._warn = pairing, warn
        self._one_sided: set[str] = set()

    def in_observables(self, step: int, a: list[Any], b: list[Any]) -> Iterator[Difference]:
        for (name, tolerance), *values in zip(self._pairing.observables.items(), a, b, strict=True):
            if not self._agree(values[0], values[1], tolerance):
                yield Difference(step, None, name, values[0], values[1])

    def in_worlds(self, step: int, a: World, b: World) -> Iterator[Difference]:
        def observer(world: World) -> Table:
            return Table([OBSERVER], {name: [value] for name, value in world.observer.items()})

        yield from self._in_tables(step, OBSERVER, observer(a), observer(b))
        for group in GROUPS:
            if group not in self._pairing.ignore:
                yield from self._in_tables(step, group, a.groups[group], b.groups[group])

    def _in_tables(self, step: int, group: str, a: Table, b: Table) -> Iterator[Difference]:
        compared = [name for name in a.columns if name not in self._pairing.ignore]
        compared = [name for name in compared if name in b.columns]
        if a.names == b.names:
            self._remark_on(group, a, b)
            compared = [
                name for name in compared if not _identical(a.columns[name], b.columns[name])
            ]
            if not compared:
                return
        rows_a, rows_b = (_rows(group, table) for table in (a, b))
        for key in rows_a | rows_b:
            row_a, row_b = rows_a.get(key), rows_b.get(key)
            entity = b.names[rows_b[key]] if row_a is None else a.names[row_a]
            if row_a is None or row_b is None:
                yield Difference(step, entity, "exists", row_a is not None, row_b is not None)
                continue
            for name in compared:
                values = a.columns[name][row_a], b.columns[name][row_b]
                if not self._agree(*values, self._pairing.tolerance):
                    yield Difference(step, entity, name, *map(plain, values))

    def _remark_on(self, group: str, a: Table, b: Table) -> None:
        """A revision may add a variable of its own without behaving differently."""
        for side, own, other in (("A", a, b), ("B", b, a)):
            for name in own.columns.keys() - other.columns.keys() - self._one_sided:
                self._one_sided.add(name)
                if name not in self._pairing.ignore:
                    self._warn(
                        f"Only {side} has the variable {name} ({group}). It is not compared."
                    )

    def _agree(self, a: Any, b: Any, tolerance: float) -> bool:
        if type(a) in (int, float) and type(b) in (int, float):
            relative = self._pairing.relative_tolerance
            if tolerance or relative:
                return math.isclose(a, b, rel_tol=relative, abs_tol=tolerance) or _both_nan(a, b)
            return a == b or _both_nan(a, b)
        if isinstance(a, list | tuple) and isinstance(b, list | tuple):
            pairs = zip(a, b, strict=False)
            return len(a) == len(b) and all(self._agree(x, y, tolerance) for x, y in pairs)
        if isinstance(a, dict) and isinstance(b, dict):
            return a.keys() == b.keys() and all(self._agree(a[k], b[k], tolerance) for k in a)
        if isinstance(a, AgentSet) and isinstance(b, AgentSet):
            return a.kind == b.kind and set(a) == set(b)
        return type(a) is type(b) and bool(a == b)


def _both_nan(a: float, b: float) -> bool:
    return a != a and b != b


def _identical(a: Any, b: Any) -> bool:
    """A quick look at whole columns. To Python true is 1, so the types must match as well."""
    kinds = list(map(type, a))
    return bool(a == b) and kinds == list(map(type, b)) and not {list, dict}.intersection(kinds)


def _rows(group: str, table: Table) -> dict[str, int]:
    """A turtle is the same turtle when it has the same who number, whatever its breed."""
    keys = (name.rpartition(" ")[2] if group == "turtles" else name for name in table.names)
    return {key: row for row, key in enumerate(keys)}
