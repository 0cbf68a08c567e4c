"""Measuring facts on a disk, and keeping copies of the files that were read."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from nldebug.experiments.isolation.access import ABSENT, FILE, FOLDER, Aspect

MOST_COPIED_BYTES = 512 * 2**20
_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")


def measure(aspect: Aspect, path: Path) -> str:
    """The value of a fact. A path that is no file has no content, and no size."""
    match aspect:
        case "kind":
            return kind_of(path)
        case "is folder":
            return str(path.is_dir())
        case "content":
            return digest_of(path) if path.is_file() else ""
        case "size":
            return str(size_of(path))
        case "emptiness":
            return str(size_of(path) == 0)
        case "names":
            return joined(each.name for each in path.iterdir()) if path.is_dir() else ""


def kind_of(path: Path) -> str:
    if path.is_dir():
        return FOLDER
    return FILE if path.exists() else ABSENT


def size_of(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def make_hollow(path: Path, size: int, dated: Path) -> Path:
    """A file of this size that takes no room, with the dates of another."""
    with path.open("wb") as file:
        file.truncate(size)
    if dated.exists():
        status = dated.stat()
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return path


def joined(names: Iterable[str]) -> str:
    return "/".join(sorted(names))


def split(names: str) -> set[str]:
    return set(filter(None, names.split("/")))


def is_device(path: Path) -> bool:
    """A device, a pipe or the like, which has no content to copy or to keep aside."""
    if path.as_posix().startswith(_SYSTEM_FOLDERS) and not path.is_relative_to("/dev/shm"):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


class Copies:
    """Copies of input files, named by their content, in a folder that several processes share."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._room = MOST_COPIED_BYTES
        self._first_copies: dict[Path, str] = {}
        self._digests: dict[Path, tuple[tuple[int, ...], str]] = {}

    def place(self, digest: str, original: Path) -> Path:
        """Where the copy is, if there is one. Some readers go by a file's suffix."""
        return self.folder / (digest + original.suffix)

    def stand_in(self, kind: str) -> Path:
        """Some path of this kind."""
        if kind == FOLDER:
            return self.folder
        if kind == FILE and not (self.folder / FILE).exists():
            (self.folder / FILE).touch()
        return self.folder / kind

    def has_room_for(self, path: Path) -> bool:
        return size_of(path) <= self._room

    def add(self, path: Path) -> str:
        """Copy the file as it is now, and give its digest."""
        draft = self.folder / uuid.uuid4().hex
        shutil.copyfile(path, draft)
        status = path.stat()
        os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
        self._room -= status.st_size
        digest = digest_of(draft)
        if self.place(digest, path).exists():
            draft.unlink()
        else:
            draft.replace(self.place(digest, path))
        return digest

    def has(self, path: Path) -> bool:
        return path in self._first_copies

    def first_seen(self, path: Path) -> str:
        """The digest of the file as it was first read. One too large to copy is taken as it is."""
        digest = self._first_copies.get(path)
        if digest and self.place(digest, path).exists():
            return digest
        if not self.has_room_for(path):
            return self.present_digest(path)
        self._first_copies[path] = self.add(path)
        return self._first_copies[path]

    def present_digest(self, path: Path) -> str:
        """The file is read again only if its size or dates have changed."""
        status = path.stat()
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if path not in self._digests or self._digests[path][0] != signature:
            self._digests[path] = (signature, digest_of(path))
        return self._digests[path][1]
