"""The files as the committed runs left them: what each later run is validated against."""

import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from nldebug.errors import BadInput
from nldebug.experiments.isolation import changes, disk
from nldebug.experiments.isolation.access import ABSENT, FILE, Aspect, Fact, FileAccess, FileView
from nldebug.experiments.isolation.facts import FactTable
from nldebug.experiments.isolation.observer import UNSTABLE
from nldebug.outputs import refuse_overwrites

_OF_A_FILE: tuple[Aspect, ...] = ("kind", "is folder", "content", "size", "emptiness")


class CommittedFiles:
    """Validates runs in their turn, and applies their writes to the user's disk."""

    def __init__(
        self,
        table: FactTable,
        copies: Path,
        staging: Path,
        results: dict[str, Path],
    ) -> None:
        """`results` holds every file that the experiment itself writes, by its option."""
        self._table = table
        self._copies = disk.Copies(copies)
        self._staging = staging
        self._results = results
        self._own = {path.resolve() for path in (staging, *results.values())}
        self._began = time.time()
        self._code: frozenset[str] = frozenset()
        self._model = ""
        self._known: dict[Fact, str] = {}
        """What workers are told, because their own disk may say otherwise."""
        self._bundled: set[Fact] = set()
        self._temporary_copies: dict[str, Path] = {}
        self._read_directly: set[str] = set()
        self._has_direct_run = False
        self.is_direct = False
        self.is_remote = False
        """The workers have a disk of their own, with a bundle of the frozen files on it."""

    def changed_input(self) -> Path | None:
        """A file that is no longer what the kept runs found, or left for later runs to read."""
        facts = dict(self._table)
        read = [Path(fact.path) for fact in facts if fact.aspect == "content"]
        data_types = {(path.parent, path.suffix) for path in read}
        for fact, value in facts.items():
            path = Path(fact.path)
            if fact.aspect == "names":
                # Later runs get the old listing. Only what looks like data is worth a refusal.
                for name in sorted(disk.split(self._measure(fact)) ^ disk.split(value)):
                    if (path, Path(name).suffix) in data_types:
                        return path / name
                continue
            is_input = fact.aspect == "content" or not self._table.is_written(fact.path)
            if is_input and self._measure(fact) != value:
                return path
        return None

    def freeze(self, code: Collection[Path], data: Iterable[Path]) -> dict[Path, Path]:
        """Copy the inputs that are known by name. Gives the place to read each from."""
        self._model = _key(next(iter(code)))
        self._code = frozenset(_key(path) for path in code if path.is_file())
        places = {}
        for path in filter(Path.is_file, (*code, *data)):
            key = _key(path)
            places[path] = path
            is_wanted = key in self._code or self._copies.has_room_for(path)
            if is_wanted and not self._table.is_written(key):
                digest = self._copies.add(Path(key))
                places[path] = self._copies.place(digest, Path(key))
                for fact, value in {Fact("kind", key): FILE, Fact("content", key): digest}.items():
                    self._table.set(fact, value)
                    self._known[fact] = value
                    self._bundled.add(fact)
            elif key in self._code:
                self._code -= {key}
        return places

    def view(self, turn: int) -> FileView:
        known = dict(self._known)
        if self.is_remote:
            known = {fact: value for fact, value in known.items() if fact not in self._bundled}
        copies = str(self._copies.folder)
        return FileView(copies, str(self._staging), known, self._code, self.is_direct, turn)

    def conflict(self, access: FileAccess) -> Path | None:
        """A file that the run saw wrongly. Workers are told the truth from now on."""
        if self.is_direct:
            return None
        wrong = None
        for fact, seen in access.observed:
            expected = self._expected(fact, seen)
            if expected != seen:
                self._announce(fact, expected)
                wrong = wrong or Path(fact.path)
        return wrong

    def is_outdated(self, access: FileAccess) -> bool:
        """Whether a run that still waits for its turn saw something that is known to be wrong."""
        return any(self._known.get(fact, seen) != seen for fact, seen in access.observed)

    def check(self, access: FileAccess) -> None:
        """Refuse a run that uses a results file, or writes the model's own."""
        touched = [Path(fact.path) for fact, _ in access.observed if fact.aspect == "content"]
        for change in access.changes:
            touched.append(Path(change.path))
            if change.path == self._model:
                raise BadInput(f"The model writes its own file, {change.path}.")
        if clashes := [path for path in touched if path in self._own]:
            refuse_overwrites(self._results, clashes)

    def apply(self, access: FileAccess, sizes: dict[str, int]) -> None:
        """Make a run's changes, and bring the facts up to date. It can be repeated."""
        if self.is_direct:
            self._note_direct(access)
            return
        changes.apply(access.changes, self._staging / access.folder, sizes)
        observed = {fact for fact, _ in access.observed}
        for change in access.changes:
            self._forget(change.path, observed)
            listing = Fact("names", Path(change.path).parent.as_posix())
            if (names := self._table.get(listing)) is not None:
                others = disk.split(names) - {Path(change.path).name}
                added = [] if change.action == "delete" else [Path(change.path).name]
                self._table.set(listing, disk.joined([*others, *added]))
                if listing in self._known:
                    self._known[listing] = disk.joined([*others, *added])

    def discard(self, access: FileAccess) -> None:
        if access.folder:
            shutil.rmtree(self._staging / access.folder, ignore_errors=True)

    def has_staged(self, access: FileAccess) -> bool:
        folder = self._staging / access.folder
        return all((folder / each.staged).exists() for each in access.changes if each.staged)

    def accept_unseen_writes(self) -> None:
        """Take a named file that has changed, and that no run reads, to be the model's output."""
        for fact, value in self._table:
            is_input = fact.path in self._code or fact.path in self._read_directly
            if not is_input and self._measure(fact) != value:
                self._table.mark_written(fact.path)

    def changed_since(self, access: FileAccess) -> list[str]:
        """The files that a run looked at, and that it or an earlier run has written."""
        written = {change.path for change in access.changes}
        paths = {fact.path for fact, _ in access.observed if fact.aspect != "is folder"}
        changed = (path for path in paths if path in written or self._table.is_written(path))
        return sorted(path for path in changed if not Path(path).is_dir())

    def _expected(self, fact: Fact, seen: str) -> str:
        """What the run should have seen. The first run to look at an input fixes it."""
        if (known := self._table.get(fact)) is not None:
            return known
        path = Path(fact.path)
        expected = self._measure(fact)
        if not self._table.is_written(fact.path):
            if self.is_remote and seen != UNSTABLE and disk.kind_of(path) == ABSENT:
                return seen  # If there is such a file, only the cluster has it.
            if fact.aspect == "content" and seen != expected and self._has_copy(seen, path):
                expected = seen  # It was edited after the run had read it.
            elif fact.aspect == "content" and self._was_edited(path):
                raise _edited(path)
        self._table.set(fact, expected)
        return expected

    def _announce(self, fact: Fact, value: str) -> None:
        path = Path(fact.path)
        if fact.aspect == "content" and value and not self._has_copy(value, path):
            if not path.is_file() or self._copies.add(path) != value:
                raise _edited(path)
            self._temporary_copies[fact.path] = self._copies.place(value, path)
        self._known[fact] = value
        self._bundled.discard(fact)

    def _forget(self, path: str, observed: Collection[Fact]) -> None:
        """A run has changed this path. What it looked at there, the next run will look at too."""
        self._table.mark_written(path)
        if copy := self._temporary_copies.pop(path, None):
            self._drop_copy(copy, path)
        for fact in (Fact(aspect, path) for aspect in _OF_A_FILE):
            was_known = self._known.pop(fact, None) is not None
            if fact in observed:
                value = self._measure(fact)
                self._table.set(fact, value)
                if was_known:
                    self._announce(fact, value)

    def _drop_copy(self, copy: Path, path: str) -> None:
        """A file that every run reads and extends would otherwise fill the disk with versions."""
        others = (value for fact, value in self._known.items() if fact.path != path)
        if not any(copy.name.startswith(value) for value in others if value):
            with suppress(OSError):  # Windows keeps a file that a worker has open.
                copy.unlink()

    def _note_direct(self, access: FileAccess) -> None:
        """A file that stayed as it was through the first run that read it is an input."""
        for change in access.changes:
            self._table.mark_written(change.path)
        for fact, seen in access.observed:
            if self._table.is_written(fact.path):
                continue
            path = Path(fact.path)
            if fact.path in self._read_directly:
                if not (
                    path.is_file()
                    and self._table.get(fact) == seen == self._copies.present_digest(path)
                ):
                    raise BadInput(
                        f"{path} has changed since the experiment began. Put it back to go on. If "
                        "the model itself rewrites it, remove it before you start."
                    )
            elif not path.is_file() or self._was_edited(path):
                self._table.mark_written(fact.path)
            else:
                self._table.set(fact, seen)
                self._read_directly.add(fact.path)
        if access.observed and not self._has_direct_run:
            self._has_direct_run = True
            self.accept_unseen_writes()

    def _measure(self, fact: Fact) -> str:
        path = Path(fact.path)
        value = disk.measure(fact.aspect, path)
        if fact.aspect == "names":
            return disk.joined(name for name in disk.split(value) if path / name not in self._own)
        return value

    def _has_copy(self, digest: str, path: Path) -> bool:
        return bool(digest) and self._copies.place(digest, path).is_file()

    def _was_edited(self, path: Path) -> bool:
        # A date in the future is a clock's fault, not an edit.
        return path.is_file() and self._began < path.stat().st_mtime <= time.time()


def _key(path: Path) -> str:
    return path.resolve().as_posix()


def _edited(path: Path) -> BadInput:
    return BadInput(f"{path} has changed since the experiment began, and no copy of it was kept.")
