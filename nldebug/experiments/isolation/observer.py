"""Reading the files that a run did not write itself, and noting what it learnt."""

from pathlib import Path

from nldebug.experiments.isolation import disk
from nldebug.experiments.isolation.access import Aspect, Fact, FileView

UNSTABLE = "?"
"""The value of a fact that changed while the run was looking. No file has it."""


class Observer:
    """Answers from the view's known values, or else from this worker's disk."""

    def __init__(self) -> None:
        self._view = FileView("", "")
        self._copies = disk.Copies(Path())
        self._observed: dict[Fact, str] = {}
        self._paths: dict[Fact, Path] = {}

    def begin(self, view: FileView) -> None:
        self._view = view
        self._observed = {}
        self._paths = {}
        if self._copies.folder != Path(view.copies):
            self._copies = disk.Copies(Path(view.copies))

    def observed(self) -> list[tuple[Fact, str]]:
        return list(self._observed.items())

    def key(self, path: Path) -> str:
        """The path as it is on the user's machine."""
        mount = self._view.mount
        if mount and path.is_relative_to(mount.folder):
            return mount.root + "/".join(path.relative_to(mount.folder).parts)
        return path.as_posix()

    def stand_in(self, kind: str) -> Path:
        return self._copies.stand_in(kind)

    def value(self, aspect: Aspect, path: Path) -> str:
        fact = Fact(aspect, self.key(path))
        value = self._view.known.get(fact)
        if value is None:
            is_content = aspect == "content" and path.is_file()
            value = self._copies.first_seen(path) if is_content else disk.measure(aspect, path)
        self.note(aspect, path, value)
        return value

    def content(self, path: Path) -> Path:
        """Where to read a file that exists."""
        copy = self._copies.place(self.value("content", path), path)
        return copy if copy.exists() else path

    def has_content(self, path: Path) -> bool:
        """Whether a copy stands for this file, whatever is on the disk."""
        return Fact("content", self.key(path)) in self._view.known or self._copies.has(path)

    def seems_empty(self, path: Path) -> bool:
        """A look that is not noted."""
        known = self._view.known.get(Fact("emptiness", self.key(path)))
        return (known or disk.measure("emptiness", path)) == "True"

    def note(self, aspect: Aspect, path: Path, value: str) -> None:
        fact = Fact(aspect, self.key(path))
        if fact.path in self._view.code:
            return
        self._paths[fact] = path
        if self._observed.setdefault(fact, value) != value:
            self._observed[fact] = UNSTABLE

    def is_outdated(self, view: FileView) -> bool:
        """From another thread: whether something that the run has learnt no longer holds."""
        for fact, value in self.observed():
            present = view.known.get(fact) or disk.measure(fact.aspect, self._paths[fact])
            if present != value:
                return True
        return False
