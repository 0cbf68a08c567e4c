"""File access for a model whose writes cannot all be seen."""

from pathlib import Path

from nldebug.debugger.file_system import FileSystem, WriteMode
from nldebug.experiments.isolation import disk
from nldebug.experiments.isolation.access import Change, Fact, FileAccess, FileView


class DirectAccess(FileSystem):
    """Leaves all but the model's code on the disk, and notes what a resume has to check."""

    def __init__(self) -> None:
        self._view = FileView("", "")
        self._copies = disk.Copies(Path())
        self._observed: dict[Fact, str] = {}
        self._written: set[str] = set()

    def begin(self, view: FileView) -> None:
        self._view = view
        self._copies.folder = Path(view.copies)
        self._observed = {}
        self._written = set()

    def finish(self) -> FileAccess:
        changes = [Change("replace", path) for path in self._written]
        return FileAccess(list(self._observed.items()), changes)

    def for_reading(self, path: Path) -> Path:
        fact = Fact("content", _key(path))
        if fact.path in self._view.code:
            return self._copies.place(self._view.known[fact], path.resolve())
        if fact.path not in self._written and path.is_file() and not disk.is_device(path):
            self._observed.setdefault(fact, self._copies.present_digest(path))
        return path

    def for_writing(self, path: Path, mode: WriteMode) -> Path:
        self._written.add(_key(path))
        return path

    def delete(self, path: Path) -> None:
        self._written.add(_key(path))
        super().delete(path)

    def rename(self, source: Path, target: Path) -> None:
        self._written.update([_key(source), _key(target)])
        super().rename(source, target)


def _key(path: Path) -> str:
    return path.resolve().as_posix()
