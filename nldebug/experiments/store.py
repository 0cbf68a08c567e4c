"""The outcomes so far, on disk: what an experiment resumes from, and writes its results from."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from nldebug.errors import BadInput
from nldebug.experiments.design import SEED
from nldebug.experiments.isolation import facts
from nldebug.experiments.messages import Outcome

_APPLICATION = 0x4E4C4447
_SCHEMA = f"""
    pragma locking_mode = exclusive;
    pragma journal_mode = wal;
    pragma synchronous = normal;
    pragma application_id = {_APPLICATION};
    create table if not exists facts (name primary key, value);
    create table if not exists runs (
        number integer primary key, reason, variables, parameters, json
    );
    create table if not exists waiting (number integer primary key, json);
    {facts.SCHEMA}
"""
_EITHER = """
    select {0} from runs where number = :number
    union all select {0} from waiting where number = :number
"""


class Store:
    """The final outcomes, and apart from them those that wait for their turn.

    One process at a time: a second experiment with the same results file is refused.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        is_new = not path.exists() or not path.stat().st_size
        self._db = sqlite3.connect(path, timeout=0)
        try:
            if (
                not is_new
                and self._db.execute("pragma application_id").fetchone()[0] != _APPLICATION
            ):
                raise sqlite3.DatabaseError
            self._db.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            self._db.close()
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise BadInput(f"Another experiment is writing to {path}.") from None
            if isinstance(error, sqlite3.OperationalError):
                self.close(keep=not is_new)
                raise
            raise BadInput(
                f"{path} is damaged, or is not the progress of an experiment. Move it away."
            ) from None

    def __len__(self) -> int:
        return int(self._db.execute("select count(*) from runs").fetchone()[0])

    def __contains__(self, number: object) -> bool:
        """Whether the run has an outcome, final or waiting."""
        return bool(self._db.execute(_EITHER.format("1"), {"number": number}).fetchone())

    def __iter__(self) -> Iterator[Outcome]:
        return self._read("order by number")

    def get(self, number: int) -> Outcome | None:
        found = self._db.execute(_EITHER.format("json"), {"number": number}).fetchone()
        return found and Outcome.from_json(found[0])

    def has_progress(self) -> bool:
        """Whether a later attempt has anything to go on from."""
        return bool(len(self) or self.waiting_count() or self.fact("has written"))

    def waiting(self) -> Iterator[Outcome]:
        found = self._db.execute("select json from waiting order by number")
        return (Outcome.from_json(text) for (text,) in found)

    def waiting_count(self) -> int:
        return int(self._db.execute("select count(*) from waiting").fetchone()[0])

    def file_facts(self, root: Path) -> facts.FactTable:
        """Its changes are committed with the store's next."""
        return facts.FactTable(self._db, root)

    def failed(self) -> Iterator[Outcome]:
        return self._read(
            "where reason in ('assertion', 'error', 'timeout', 'lost') order by number"
        )

    def reasons(self) -> Counter[str]:
        return Counter(dict(self._db.execute("select reason, count(*) from runs group by reason")))

    def groups(self, *, by_seed: bool) -> Iterator[Group]:
        """The runs that have the same settings. With `by_seed`, a varied seed is one of those."""
        column = "variables" if by_seed else "parameters"
        self._db.execute(f"create index if not exists by_{column} on runs ({column}, number)")
        keys = self._db.execute(f"select {column} from runs group by {column} order by min(number)")
        return (Group(self, column, key) for (key,) in keys)

    def add(self, outcomes: Sequence[Outcome]) -> None:
        waiting = [(each.number, each.to_json()) for each in outcomes if each.access]
        with self._db:
            self._insert([each for each in outcomes if not each.access])
            self._db.executemany("insert into waiting values (?, ?)", waiting)

    def finalise(self, outcome: Outcome | None, **noted: Any) -> None:
        """In one transaction, make a waiting run final and note some facts."""
        if outcome:
            self._db.execute("delete from waiting where number = ?", [outcome.number])
            self._insert([outcome])
        self.note(**noted)

    def forget_waiting(self, number: int) -> None:
        with self._db:
            self._db.execute("delete from waiting where number = ?", [number])

    def clear(self) -> None:
        with self._db:
            for table in ("runs", "waiting", "facts", "file_facts", "written_files"):
                self._db.execute(f"delete from {table}")

    def keep_through(self, number: int) -> None:
        """Forget the runs after this one."""
        with self._db:
            self._db.execute("delete from runs where number > ?", [number])

    def forget_lost(self) -> None:
        with self._db:
            self._db.execute("delete from runs where reason = 'lost'")

    def fact(self, name: str) -> Any:
        found = self._db.execute("select value from facts where name = ?", [name]).fetchone()
        return found and json.loads(found[0])

    def note(self, **noted: Any) -> None:
        pairs = [(name, json.dumps(value, default=vars)) for name, value in noted.items()]
        with self._db:
            self._db.executemany("insert or replace into facts values (?, ?)", pairs)

    def close(self, *, keep: bool) -> None:
        self._db.close()
        if not keep:
            for suffix in ("", "-wal"):
                self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    def _insert(self, outcomes: Sequence[Outcome]) -> None:
        def record(outcome: Outcome) -> tuple[Any, ...]:
            parameters = {name: v for name, v in outcome.settings.items() if name.lower() != SEED}
            keys = json.dumps(outcome.settings), json.dumps(parameters)
            return outcome.number, outcome.reason, *keys, outcome.to_json()

        self._db.executemany("insert into runs values (?, ?, ?, ?, ?)", map(record, outcomes))

    def _read(self, clause: str, *values: Any) -> Iterator[Outcome]:
        found = self._db.execute(f"select json from runs {clause}", values)
        return (Outcome.from_json(text) for (text,) in found)


class Group:
    """Runs with the same settings, in run order. It can be gone through more than once."""

    def __init__(self, store: Store, column: str, key: str) -> None:
        self._store = store
        self._column = column
        self._key = key
        self.settings: dict[str, Any] = json.loads(key)

    def __iter__(self) -> Iterator[Outcome]:
        return self._store._read(f"where {self._column} = ? order by number", self._key)


def transposed(columns: Iterable[Sequence[str]]) -> Iterator[Iterator[tuple[int, str]]]:
    """Each row as its cells with their columns' places, sorted on disk and not in memory."""
    db = sqlite3.connect("")
    try:
        db.execute("create table cells (row, place, text)")
        for place, column in enumerate(columns):
            cells = ((row, place, text) for row, text in enumerate(column))
            db.executemany("insert into cells values (?, ?, ?)", cells)
        ordered = db.execute("select row, place, text from cells order by row, place")
        for _, row_cells in groupby(ordered, key=lambda each: each[0]):
            yield ((place, text) for _, place, text in row_cells)
    finally:
        db.close()
