"""Reading every variable of a NetLogo world, and finding the differences between two worlds."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, cast

from nldebug.debugger.differences import Difference, Tolerance, Unchecked
from nldebug.debugger.target import Entity, Table, Target
from nldebug.errors import BadInput
from nldebug.netlogo.language.values import Agent, AgentSet, plain

GROUPS = ("turtles", "patches", "links")
OBSERVER = "observer"
_PLACE = ("pxcor", "pycor", "pzcor")
_PLOTTED = ("xcor", "ycor")
_ALL = "__nldebug-all"
_EACH = "__nldebug-each"


@dataclass(frozen=True)
class World:
    """All the variables of a NetLogo model at one tick."""

    observer: Mapping[str, Any]
    groups: Mapping[str, Table]
    breeds: Sequence[str]
    names: Collection[str]
    """All that the model declares."""

    def tables(self) -> dict[str, Table]:
        columns = {name: [value] for name, value in self.observer.items()}
        return {OBSERVER: Table([OBSERVER], columns), **self.groups}

    def numbers(self) -> dict[str, Any]:
        turtles = self.groups["turtles"]
        named: dict[str, Any] = {"count turtles": len(turtles.names)}
        for name, column in turtles.columns.items():
            if column and name in _PLOTTED:
                named[f"mean [{name}] of turtles"] = sum(column) / len(column)
        # Widgets come first among the globals, and seldom move.
        return named | dict(reversed(list(self.observer.items())[1:]))


class WholeWorldReader:
    """Reads a target's world again and again."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._corners = None
        self._patches = Table([], {})

    def read(self) -> World:
        target = self._target
        variables = {"ticks": target.time, **cast(Entity, target.inspect(None)).variables}
        groups = {
            group: self._read_patches()
            if group == "patches"
            else cast(Table, target.inspect(group))
            for group in GROUPS
        }
        breeds = [group for group in target.groups() if group not in GROUPS]
        return World(variables, groups, breeds, target.names())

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
        self._corners = corners
        self._patches = cast(Table, self._target.inspect("patches"))
        return self._patches


class WorldDiffer:
    """Finds differences, and notes what it could not compare. B is read under A's names."""

    def __init__(
        self, tolerance: Tolerance, ignore: Collection[str], rename: Mapping[str, str]
    ) -> None:
        self._tolerance = tolerance
        self._rename = rename
        self._old_names = {new: old for old, new in rename.items()}
        self._ignored = {*ignore, *(self._old_name(name) for name in ignore)}
        self._links: tuple[Table, Table] = (Table([], {}), Table([], {}))
        self._unmatched_breeds: set[str] = set()
        self.unchecked: set[Unchecked] = set()

    def differences(self, step: int, a: World, b: World) -> Iterator[Difference]:
        self._check_renames(a, b)
        self._unmatched_breeds = set(a.breeds) ^ set(map(self._old_name, b.breeds))
        tables_a = a.tables()
        tables_b = {group: self._under_old_names(table) for group, table in b.tables().items()}
        self._links = tables_a["links"], tables_b["links"]
        for group in tables_a:
            if group == OBSERVER or group not in self._ignored:
                kept_a = self._without_ignored(tables_a[group])
                kept_b = self._without_ignored(tables_b[group])
                yield from self._in_tables(step, group, kept_a, kept_b)

    def _old_name(self, name: str) -> str:
        return self._old_names.get(name, name)

    def _check_renames(self, a: World, b: World) -> None:
        for old, new in self._rename.items():
            if old not in a.names:
                raise BadInput(f"Cannot rename {old}: A has no such variable or breed.")
            if new not in b.names:
                raise BadInput(f"Cannot rename {old}: B has no variable or breed named {new}.")
            if old in b.names and old not in self._old_names:
                raise BadInput(f"Cannot rename {old}: B has that name too.")

    def _under_old_names(self, table: Table) -> Table:
        if not self._old_names:
            return table
        columns = {self._old_name(name): column for name, column in table.columns.items()}
        if "breed" in columns:
            columns["breed"] = list(map(self._old_name, columns["breed"]))
        return Table(table.names, columns)

    def _without_ignored(self, table: Table) -> Table:
        """Leaves out the members of ignored breeds, and the variables that only they have."""
        breeds = table.columns.get("breed", ())
        if self._ignored.isdisjoint(breeds):
            return table
        kept = [breed not in self._ignored for breed in breeds]
        columns = {name: list(compress(column, kept)) for name, column in table.columns.items()}
        used = {name: own for name, own in columns.items() if own.count(None) < len(own)}
        return Table(list(compress(table.names, kept)), used)

    def _in_tables(self, step: int, group: str, a: Table, b: Table) -> Iterator[Difference]:
        compared = self._shared_variables(group, a, b)
        if a.names == b.names:
            compared = [
                name for name in compared if not _identical(a.columns[name], b.columns[name])
            ]
            if not compared:
                return
        rows_a = self._rows(group, a)
        rows_b = self._rows(group, b)
        for key in rows_a | rows_b:
            row_a = rows_a.get(key)
            row_b = rows_b.get(key)
            entity = b.names[rows_b[key]] if row_a is None else a.names[row_a]
            if row_a is None or row_b is None:
                yield Difference(step, entity, "exists", row_a is not None, row_b is not None)
                continue
            for name in compared:
                values = a.columns[name][row_a], b.columns[name][row_b]
                if self._tolerance.agree(*values, self._equal):
                    continue
                if name == "breed" and self._unmatched_breeds.issuperset(values):
                    # It may only have been renamed.
                    self.unchecked.add(Unchecked("a", "breeds", values[0]))
                    self.unchecked.add(Unchecked("b", "breeds", values[1]))
                else:
                    yield Difference(step, entity, name, *map(plain, values))

    def _shared_variables(self, group: str, a: Table, b: Table) -> list[str]:
        only_a = a.columns.keys() - b.columns.keys() - self._ignored
        only_b = b.columns.keys() - a.columns.keys() - self._ignored
        if a.names and b.names:
            self.unchecked.update(Unchecked("a", group, name) for name in only_a)
            self.unchecked.update(Unchecked("b", group, name) for name in only_b)
        return [name for name in a.columns if name in b.columns and name not in self._ignored]

    def _rows(self, group: str, table: Table) -> dict[Hashable, int]:
        """A turtle is known by its who number, whatever its breed. A link's breed counts."""
        keys: Sequence[Hashable] = [name.partition(" ")[2] for name in table.names]
        if group == "links" and table.names:
            breeds = map(self._matched_breed, table.columns["breed"])
            keys = list(zip(breeds, keys, strict=True))
            if len(set(keys)) < len(keys):  # Several unmatched breeds join the same turtles.
                keys = list(zip(table.columns["breed"], keys, strict=True))
        return {key: row for row, key in enumerate(keys)}

    def _matched_breed(self, breed: str) -> str | None:
        return None if breed in self._unmatched_breeds else breed

    def _identities(self, agents: Iterable[Agent], links: Table) -> set[Hashable]:
        singulars = (name.partition(" ")[0] for name in links.names)
        plurals: dict[str, str] = {}
        found: set[Hashable] = set()
        for agent in agents:
            breed = None
            if agent.kind == "link":
                plurals = plurals or dict(zip(singulars, links.columns["breed"], strict=True))
                breed = self._matched_breed(plurals[agent.breed])
            found.add((agent.kind, breed, agent.key))
        return found

    def _equal(self, a: Any, b: Any) -> bool:
        if isinstance(a, AgentSet) and isinstance(b, AgentSet):
            return a.kind == b.kind and self._are_same_agents(a, b)
        if isinstance(a, Agent) and isinstance(b, Agent):
            return self._are_same_agents([a], [b])
        return bool(a == b)

    def _are_same_agents(self, a: Iterable[Agent], b: Iterable[Agent]) -> bool:
        if set(a) == set(b):
            return True
        return self._identities(a, self._links[0]) == self._identities(b, self._links[1])


def _identical(a: Any, b: Any) -> bool:
    """A quick look at whole columns. To Python true is 1, so the types must match as well."""
    kinds = list(map(type, a))
    return bool(a == b) and kinds == list(map(type, b)) and not {list, dict}.intersection(kinds)
