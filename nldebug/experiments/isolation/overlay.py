"""A run's private view of the disk: its own writes, over the files that it found."""

import codecs
import errno
import os
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

from nldebug.debugger.file_system import FileSystem, WriteMode
from nldebug.experiments.isolation import disk
from nldebug.experiments.isolation.access import (
    ABSENT,
    FILE,
    FOLDER,
    Action,
    Change,
    FileAccess,
    FileView,
)
from nldebug.experiments.isolation.observer import Observer

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Bypassed(BaseException):
    """Ends a run that is about to write where the overlay cannot see it."""


@dataclass
class _Entry:
    """What the run has made of one path."""

    action: Action
    staged: Path | None = None
    start: int = 0
    was_deleted: bool = False


class Overlay(FileSystem):
    """Keeps the writes of one run at a time aside, and notes what the run learns of other files."""

    def __init__(self) -> None:
        self.observer = Observer()
        self._entries: dict[Path, _Entry] = {}
        self._stand_ins: dict[Path, Path] = {}
        self._logs: dict[Path, Path] = {}
        """Where appends go. Many models open their log anew for every line."""
        self._folder = Path()
        self._staged_count = 0
        self._bypass: str | None = None
        self._sees_positions = False
        self._allows_bypass = False

    def begin(self, view: FileView, *, sees_positions: bool, allows_bypass: bool) -> None:
        """Start a run.

        Python, unlike NetLogo, sees the position in a file that it appends to: a text encoder
        asks whether it is 0.
        """
        self.observer.begin(view)
        self._entries = {}
        self._stand_ins = {}
        self._logs = {}
        self._folder = Path(view.staging, uuid.uuid4().hex)
        self._staged_count = 0
        self._bypass = None
        self._sees_positions = sees_positions
        self._allows_bypass = allows_bypass

    def finish(self) -> FileAccess:
        """End the run, whose files must be closed."""
        changes = []
        for path in list(self._entries):
            if entry := self._entry(path):
                self._note_byte_order_mark(path, entry)
                staged = entry.staged.name if entry.staged else ""
                changes.append(Change(entry.action, self.observer.key(path), staged, entry.start))
        if not changes:
            self.discard()
        return FileAccess(self.observer.observed(), changes, self._folder.name, self._bypass)

    def forget_bypass(self) -> None:
        self._bypass = None

    def discard(self) -> None:
        self._entries = {}
        if self._staged_count:
            shutil.rmtree(self._folder, ignore_errors=True)

    def for_reading(self, path: Path) -> Path:
        path = self._resolved(path)
        if disk.is_device(path):
            return path
        kind = self._kind(path)
        if kind == FOLDER and path.is_dir():
            return path
        if kind != FILE:
            return self.observer.stand_in(kind)
        entry = self._entry(path)
        if entry is None:
            return self.observer.content(path)
        return self._whole(path, entry)

    def for_status(self, path: Path) -> Path:
        """A stand-in for this path alone, so that `samefile` holds and a log is not copied."""
        path = self._resolved(path)
        entry = self._entry(path)
        if disk.is_device(path) or self._kind(path) != FILE:
            return self.for_reading(path)
        if entry and entry.action == "replace":
            return self._whole(path, entry)
        if self.observer.has_content(path) and self.observer.value("kind", path) == FILE:
            dated = self.observer.content(path)
            size = disk.size_of(dated)
        else:
            dated = path
            size = int(self.observer.value("size", path))
        if entry and entry.staged:
            dated = entry.staged
            size += disk.size_of(dated) - entry.start
        if path not in self._stand_ins:
            self._stand_ins[path] = self._new_file(path)
        return disk.make_hollow(self._stand_ins[path], size, dated)

    def for_testing(self, path: Path) -> Path:
        path = self._resolved(path)
        if disk.is_device(path):
            return path
        return self.observer.stand_in(self._kind(path))

    def for_writing(self, path: Path, mode: WriteMode) -> Path:
        if mode != "append":
            return self._private_file(self._resolved(path), mode)
        if path not in self._logs:
            self._logs[path] = self._private_file(self._resolved(path), mode)
        return self._logs[path]

    def delete(self, path: Path) -> None:
        path = self._in_real_folder(path)
        kind = self._kind(path)
        if kind == ABSENT:
            raise _error(errno.ENOENT, path)
        if kind == FOLDER and not path.is_symlink() and self.list_directory(path):
            raise _error(errno.ENOTEMPTY, path)
        self._entries[path] = _Entry("delete")
        self._logs.clear()

    def make_directory(self, path: Path) -> None:
        path = self._in_real_folder(path)
        if self._kind(path) != ABSENT:
            raise _error(errno.EEXIST, path)
        self._require_writable(path)
        self._entries[path] = _Entry("make folder")

    def rename(self, source: Path, target: Path) -> None:
        source = self._in_real_folder(source)
        target = self._in_real_folder(target)
        kind = self._kind(source)
        if kind == ABSENT:
            raise _error(errno.ENOENT, source)
        if kind == FOLDER or source.is_symlink():
            self._bypass = "renames a folder or a link"
            raise Bypassed
        self._require_writable(target)
        if source != target:
            self._entries[target] = _Entry("replace", self._private_copy(source))
            self._entries[source] = _Entry("delete")
            self._logs.clear()

    def list_directory(self, path: Path) -> list[str]:
        path = self._resolved(path)
        if disk.is_device(path):
            return super().list_directory(path)
        self._require_folder(path, path)
        names = set() if path in self._entries else disk.split(self.observer.value("names", path))
        for each in self._entries:
            if each.parent == path and (entry := self._entry(each)):
                names.add(each.name)
                if entry.action == "delete":
                    names.remove(each.name)
        return sorted(names)

    def bypass(self, reason: str) -> None:
        if not self._allows_bypass:
            self._bypass = reason  # The model may catch even a BaseException.
            raise Bypassed

    def _private_file(self, path: Path, mode: WriteMode) -> Path:
        if disk.is_device(path):
            return path
        self._require_writable(path)
        entry = self._entry(path)
        if entry and entry.staged:
            if mode == "update":
                return self._whole(path, entry)
            if mode == "replace":
                self._entries[path] = _Entry("replace", entry.staged)
            return entry.staged
        staged = self._new_file(path)
        if entry or mode == "replace":
            self._entries[path] = _Entry("replace", staged, was_deleted=entry is not None)
        elif mode == "append":
            self._entries[path] = _Entry("append", staged, self._pad(path, staged))
        else:
            if self._kind(path) == FILE:
                shutil.copyfile(self.observer.content(path), staged)
            self._entries[path] = _Entry("replace", staged)
        return staged

    def _resolved(self, path: Path) -> Path:
        """One path for all the names of a file."""
        path = self._in_real_folder(path)
        return path if path in self._entries or disk.is_device(path) else path.resolve()

    def _in_real_folder(self, path: Path) -> Path:
        if path.name == "..":
            return path.resolve()
        return path.parent.resolve() / path.name

    def _entry(self, path: Path) -> _Entry | None:
        """A private file counts only once the model has created it."""
        entry = self._entries.get(path)
        if entry and entry.staged and not entry.staged.exists():
            return _Entry("delete") if entry.was_deleted else None
        return entry

    def _kind(self, path: Path) -> str:
        entry = self._entry(path)
        if entry is None:
            return self.observer.value("kind", path)
        if entry.action == "delete":
            return ABSENT
        return FOLDER if entry.action == "make folder" else FILE

    def _require_folder(self, folder: Path, blamed: Path) -> None:
        kind = self._kind(folder)
        if kind != FOLDER:
            raise _error(errno.ENOENT if kind == ABSENT else errno.ENOTDIR, blamed)

    def _require_writable(self, path: Path) -> None:
        """Fail now as the disk would, and not when the run is committed."""
        self._require_folder(path.parent, path)
        entry = self._entry(path)
        # Not the whole kind, or every first writer of a file would be in conflict with the second.
        is_folder = entry is None and self.observer.value("is folder", path) == "True"
        if is_folder or (entry and entry.action == "make folder"):
            raise _error(errno.EISDIR, path)
        guarded = path if path.exists() else path.parent
        if entry is None and guarded.exists() and not os.access(guarded, os.W_OK):
            raise _error(errno.EACCES, path)

    def _new_file(self, path: Path) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._staged_count += 1
        return self._folder / f"{self._staged_count}{path.suffix}"

    def _pad(self, path: Path, staged: Path) -> int:
        """Start a private file with a spare byte, if the real one is not empty. Gives its size."""
        if not self._sees_positions or self.observer.seems_empty(path):
            return 0
        self.observer.note("emptiness", path, "False")
        return staged.write_bytes(b"\0")

    def _note_byte_order_mark(self, path: Path, entry: _Entry) -> None:
        """An encoder writes one only into an empty file."""
        if self._sees_positions and entry.action == "append" and entry.staged:
            with entry.staged.open("rb") as file:
                if file.read(4).startswith(_BYTE_ORDER_MARKS):
                    self.observer.note("emptiness", path, "True")

    def _whole(self, path: Path, entry: _Entry) -> Path:
        """The private file, with what came before its appended bytes."""
        assert entry.staged is not None
        if entry.action == "append":
            self._note_byte_order_mark(path, entry)
            appended = entry.staged.read_bytes()[entry.start :]
            # In place, because the model may still have it open.
            with entry.staged.open("wb") as whole:
                if self.observer.value("kind", path) == FILE:
                    with self.observer.content(path).open("rb") as earlier:
                        shutil.copyfileobj(earlier, whole)
                whole.write(appended)
            self._entries[path] = _Entry("replace", entry.staged)
        return entry.staged

    def _private_copy(self, path: Path) -> Path:
        if entry := self._entry(path):
            return self._whole(path, entry)
        return shutil.copyfile(self.observer.content(path), self._new_file(path))


def _error(number: int, path: Path) -> OSError:
    return OSError(number, os.strerror(number), str(path))
