"""The functions of `os` that take a path, done through a `FileSystem`."""

import codecs
import errno
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, wraps
from pathlib import Path
from typing import Any, Self

from nldebug.debugger.file_system import FileSystem, WriteMode
from nldebug.devs.files import hooks
from nldebug.devs.files.hooks import Usual

TESTS = ("exists", "lexists", "isfile", "isdir")
"""Of `os.path`."""
_READS = ("listxattr", "getxattr")
_UPDATES = ("chmod", "utime", "truncate")
FUNCTIONS = (
    *(
        "open",
        "stat",
        "lstat",
        "fstat",
        "lseek",
        "access",
        "remove",
        "unlink",
        "rmdir",
        "mkdir",
        "rename",
    ),
    *("replace", "listdir", "scandir", *_READS, *_UPDATES),
)
"""Of `os`. Not every system has them all."""

_WRITING = os.O_WRONLY | os.O_RDWR
_NOT_THE_MODELS = tuple(
    os.path.join(folder, "")  # noqa: PTH118
    for folder in (Path(os.__file__).parent, Path(__file__).parents[2], "/dev", "/proc", "/sys")
)
_LIBRARIES = frozenset(["site-packages", "dist-packages"])
_MARKED_ENCODINGS = ("utf-8-sig", "utf-16", "utf-32")


def models_path(given: object) -> Path | None:
    """The absolute path, unless it is no path, or one of Python's or the system's own files."""
    if not isinstance(given, str | bytes | os.PathLike) or not (name := os.fsdecode(given)):
        return None
    name = os.path.abspath(name)  # noqa: PTH100
    is_library = not _LIBRARIES.isdisjoint(name.split(os.sep))  # noqa: PTH206
    return None if is_library or name.startswith(_NOT_THE_MODELS) or "\0" in name else Path(name)


def _on_path(method: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a handler of a method that takes the usual function, the path, and the path as given.

    It runs with the hooks off. A call that it cannot take is left to the audit hook.
    """

    @wraps(method)
    def handler(self: Redirection, usual: Usual, /, *arguments: Any, **options: Any) -> Any:
        given, *rest = arguments or [options.pop("path", os.curdir)]
        path = models_path(given)
        if path is None or any(v is not None for k, v in options.items() if k.endswith("dir_fd")):
            return usual(given, *rest, **options)
        with hooks.using(None):
            try:
                return method(self, usual, path, given, *rest, **options)
            except OSError as error:
                error.filename = os.fspath(given)
                raise

    return handler


class Redirection:
    """Handlers for the hooks. Where the file system is the disk, each does just as usual."""

    def __init__(self, files: FileSystem) -> None:
        self._files = files
        self._appended: dict[Path, Path] = {}
        """The model's path for each location that holds only the end of a file."""

    def handlers(self) -> dict[str, Callable[..., Any]]:
        """What the file system leaves as it is needs none."""
        found = {"os.open": self._open, "os.stat": self._stat, "os.lstat": self._stat}
        found |= {"os.fstat": self._fstat, "os.lseek": self._lseek}
        found |= {f"os.{name}": self._test for name in (*TESTS, "access")}
        found |= {f"os.{name}": self._read for name in _READS}
        found |= {f"os.{name}": self._update for name in _UPDATES}
        optional: dict[str, dict[str, Callable[..., Any]]] = {
            "delete": {"remove": self._remove, "unlink": self._remove, "rmdir": self._rmdir},
            "make_directory": {"mkdir": self._mkdir},
            "rename": {"rename": self._rename, "replace": self._rename},
            "list_directory": {"listdir": self._listdir, "scandir": self._scandir},
        }
        for method, by_name in optional.items():
            if getattr(type(self._files), method) is not getattr(FileSystem, method):
                found |= {f"os.{name}": handler for name, handler in by_name.items()}
        return found

    def open_file(
        self, usual: Usual, file: Any, mode: str = "r", *rest: Any, **options: Any
    ) -> Any:
        """The built-in `open`. With an opener, the file keeps the name that the model gave."""
        options |= dict(
            zip(
                ("buffering", "encoding", "errors", "newline", "closefd", "opener"),
                rest,
                strict=False,
            )
        )
        if (path := models_path(file)) is None or options.get("opener"):
            return usual(file, mode, **options)
        encoding = codecs.lookup(options.get("encoding") or "utf-8").name
        # These write a byte-order mark only into an empty file, so they must see what is there.
        needs_content = encoding in _MARKED_ENCODINGS
        locations = []

        def opener(name: Any, flags: int) -> int:
            locations.append(self._location(path, flags, needs_content=needs_content))
            return os.open(name if locations[0] == path else locations[0], flags, 0o666)

        with hooks.using(None):
            try:
                opened = usual(file, mode, **options | {"opener": opener})
            except OSError as error:
                error.filename = os.fspath(file)
                raise
        if "a" in mode and "+" not in mode and not needs_content and locations[0] != path:
            # Weak, so that a file which the model drops is closed at once, as usual.
            opened.tell = partial(self._tell, weakref.ref(opened), path)
            opened.seek = partial(self._seek, weakref.ref(opened), path)
        return opened

    def _tell(self, reference: Callable[[], Any], path: Path) -> int:
        """Models ask `file.tell() == 0` before writing a header. Only the whole file can say."""
        reference().flush()
        with hooks.using(None):
            return self._files.for_status(path).stat().st_size

    def _seek(self, reference: Callable[[], Any], path: Path, offset: int, whence: int = 0) -> int:
        file = reference()
        position: int = type(file).seek(file, offset, whence)
        return position if whence == os.SEEK_SET else self._tell(reference, path) + offset

    def _fstat(self, usual: Usual, fd: int) -> Any:
        return self._status_of_whole(usual(fd))

    def _lseek(self, usual: Usual, fd: int, position: int, whence: int, /) -> Any:
        reached = usual(fd, position, whence)
        if whence == os.SEEK_SET:
            return reached
        with hooks.using(None):
            part = os.fstat(fd)
        return reached + self._status_of_whole(part).st_size - part.st_size

    def _status_of_whole(self, status: os.stat_result) -> os.stat_result:
        """That of the whole file, if this is the status of what a run has appended to it."""
        with hooks.using(None):
            for location, path in self._appended.items():
                with suppress(FileNotFoundError):
                    if os.path.samestat(status, location.stat()):
                        return self._files.for_status(path).stat()
        return status

    def _location(self, path: Path, flags: int, *, needs_content: bool = False) -> Path:
        if not flags & (_WRITING | os.O_CREAT):
            return self._files.for_reading(path)
        mode: WriteMode = "update"
        if flags & os.O_CREAT and not (flags & os.O_EXCL or needs_content):
            if flags & os.O_TRUNC:
                mode = "replace"
            elif flags & os.O_APPEND and not flags & os.O_RDWR:
                mode = "append"
        location = self._files.for_writing(path, mode)
        if mode == "append" and location != path:
            self._appended[location] = path
        return location

    @_on_path
    def _open(
        self, usual: Usual, path: Path, given: Any, flags: int, *rest: Any, **options: Any
    ) -> Any:
        if self._files.for_testing(path).is_dir():  # What is then done inside it is audited.
            return usual(given, flags, *rest, **options)
        return usual(_or_given(self._location(path, flags), path, given), flags, *rest, **options)

    @_on_path
    def _test(self, usual: Usual, path: Path, given: Any, *rest: Any, **options: Any) -> Any:
        return usual(_or_given(self._files.for_testing(path), path, given), *rest, **options)

    @_on_path
    def _stat(self, usual: Usual, path: Path, given: Any, **options: Any) -> Any:
        location = self._files.for_testing(path)
        if location.is_file():
            location = self._files.for_status(path)
        return usual(_or_given(location, path, given), **options)

    @_on_path
    def _read(self, usual: Usual, path: Path, given: Any, *rest: Any, **options: Any) -> Any:
        return usual(_or_given(self._files.for_reading(path), path, given), *rest, **options)

    @_on_path
    def _update(self, usual: Usual, path: Path, given: Any, *rest: Any, **options: Any) -> Any:
        if self._files.for_testing(path).is_dir():
            self._files.bypass("changes a folder's attributes")
            return usual(given, *rest, **options)
        location = self._files.for_writing(path, "update")
        return usual(_or_given(location, path, given), *rest, **options)

    @_on_path
    def _remove(self, usual: Usual, path: Path, given: Any, **options: Any) -> None:
        if self._files.for_testing(path).is_dir(follow_symlinks=False):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        self._files.delete(path)

    @_on_path
    def _rmdir(self, usual: Usual, path: Path, given: Any, **options: Any) -> None:
        if self._files.for_testing(path).is_file():
            raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
        self._files.delete(path)

    @_on_path
    def _mkdir(self, usual: Usual, path: Path, given: Any, *rest: Any, **options: Any) -> None:
        self._files.make_directory(path)

    def _rename(self, usual: Usual, src: Any, dst: Any, **options: Any) -> None:
        source = models_path(src)
        target = models_path(dst)
        if source is None or target is None or any(fd is not None for fd in options.values()):
            usual(src, dst, **options)
            return
        with hooks.using(None):
            self._files.rename(source, target)

    @_on_path
    def _listdir(self, usual: Usual, path: Path, given: Any) -> list[Any]:
        names = self._files.list_directory(path)
        return list(map(os.fsencode, names)) if isinstance(given, bytes) else names

    def _scandir(self, usual: Usual, path: Any = os.curdir) -> Any:
        if models_path(path) is None:
            return usual(path)
        return _Entries([_Entry(os.fspath(path), name) for name in self._listdir(usual, path)])


def _or_given(location: Path, path: Path, given: Any) -> Any:
    """A path with `..` after a link means something else once it has been made absolute."""
    return given if location == path else location


class _Entry:
    """Like `os.DirEntry`, which cannot be made. Each question goes through the hooks."""

    def __init__(self, folder: Any, name: Any) -> None:
        self.name = name
        self.path = os.path.join(folder, name)  # noqa: PTH118

    def __fspath__(self) -> Any:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())  # noqa: PTH112

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())  # noqa: PTH113

    def is_symlink(self) -> bool:
        with hooks.using(None):  # A link is made only on the disk itself.
            return os.path.islink(self.path)  # noqa: PTH114

    def is_junction(self) -> bool:
        return os.path.isjunction(self.path)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)  # noqa: PTH116

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino


class _Entries:
    """What `os.scandir` gives."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
