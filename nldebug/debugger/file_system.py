"""The seam through which a model reaches its files."""

import os
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

type WriteMode = Literal["replace", "append", "update"]
"""`replace` starts from an empty file, `append` only adds to it, and `update` may also read it."""


class FileSystem:
    """Decides where a model's file operations land. This default is the disk itself.

    Paths are absolute. A target opens the path that it is given back, in the mode that it named.
    Each method raises the OSError that the disk would.
    """

    def for_reading(self, path: Path) -> Path:
        """Where to read this file's content. The result need not exist."""
        return path

    def for_status(self, path: Path) -> Path:
        """Where to ask for this file's size and dates. No more."""
        return self.for_reading(path)

    def for_writing(self, path: Path, mode: WriteMode) -> Path:
        return path

    def for_testing(self, path: Path) -> Path:
        """Where to ask whether this exists, and whether it is a file or a folder. No more."""
        return path

    def delete(self, path: Path) -> None:
        """A file, or an empty folder."""
        if path.is_dir(follow_symlinks=False):
            path.rmdir()
        else:
            path.unlink()

    def make_directory(self, path: Path) -> None:
        """Make one folder, inside one that exists."""
        path.mkdir()

    def rename(self, source: Path, target: Path) -> None:
        source.replace(target)

    def list_directory(self, path: Path) -> list[str]:
        return os.listdir(path)  # noqa: PTH208  (callers want the names)

    def bypass(self, reason: str) -> None:
        """Called before the model reaches the disk in a way that cannot be redirected.

        The reason completes "The model …", as in "runs another program". If this raises, the
        target must not let the operation happen.
        """


DISK = FileSystem()


@runtime_checkable
class SupportsClosingFiles(Protocol):
    """A target whose model may leave files open. Its `close` and `relaunch` close them too."""

    def close_files(self) -> None:
        """End the run's writing. Raises WriteFailed, once, if something was not written."""


def cannot_write(name: object, error: OSError) -> str:
    return f"Cannot write {name}: {error.strerror or error}."
