"""What an experiment knows of its files, in its progress database."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from nldebug.experiments.isolation.access import Fact

SCHEMA = """
    create table if not exists file_facts (path, aspect, value, primary key (path, aspect));
    create table if not exists written_files (path primary key);
"""


class FactTable:
    """The values that committed runs relied on, and the paths that those runs changed.

    Paths below `root` are kept relative to it, so that the experiment's folder can be moved. The
    caller commits.
    """

    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self._db = db
        self._root = root.as_posix().removesuffix("/") + "/"

    def __iter__(self) -> Iterator[tuple[Fact, str]]:
        rows = self._db.execute("select aspect, path, value from file_facts").fetchall()
        for aspect, path, value in rows:
            yield Fact(aspect, Path(self._root, os.fsdecode(path)).as_posix()), os.fsdecode(value)

    def used_files(self) -> set[Path]:
        """Those that the runs have read or written."""
        read = "select path from file_facts where aspect = 'content'"
        query = f"{read} union select path from written_files"
        return {Path(self._root, os.fsdecode(path)) for (path,) in self._db.execute(query)}

    def get(self, fact: Fact) -> str | None:
        query = "select value from file_facts where path = ? and aspect = ?"
        found = self._db.execute(query, [self._stored(fact.path), fact.aspect]).fetchone()
        return found and os.fsdecode(found[0])

    def set(self, fact: Fact, value: str) -> None:
        query = "insert or replace into file_facts values (?, ?, ?)"
        self._db.execute(query, [self._stored(fact.path), fact.aspect, os.fsencode(value)])

    def is_written(self, path: str) -> bool:
        query = "select 1 from written_files where path = ?"
        return bool(self._db.execute(query, [self._stored(path)]).fetchone())

    def mark_written(self, path: str) -> None:
        """Forget all that was known of the path, as the experiment has changed it."""
        self._db.execute("delete from file_facts where path = ?", [self._stored(path)])
        self._db.execute("insert or ignore into written_files values (?)", [self._stored(path)])

    def _stored(self, path: str) -> bytes:
        """As bytes, because a file's name need not be Unicode."""
        return os.fsencode(f"{path}/".removeprefix(self._root))
