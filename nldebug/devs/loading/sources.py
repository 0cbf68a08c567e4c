"""A model's files as they were first read, so that a replay runs the code that the run did."""

import hashlib
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType

from nldebug.debugger.file_system import DISK, FileSystem
from nldebug.devs.files import hooks


class Sources:
    """A cache of the content and compiled code of a model's files."""

    def __init__(self, files: FileSystem = DISK) -> None:
        self.file_system = files
        self._read: dict[Path, bytes] = {}
        self._code: dict[str, CodeType] = {}
        self._found: dict[tuple[str, ...], ModuleSpec | None] = {}
        PathFinder.invalidate_caches()

    def read(self, path: Path) -> bytes:
        if path not in self._read:
            with hooks.using(None):
                self._read[path] = self.file_system.for_reading(path).read_bytes()
        return self._read[path]

    def compiled(self, file: str) -> CodeType:
        if file not in self._code:
            self._code[file] = compile(self.read(Path(file)), file, "exec", dont_inherit=True)
        return self._code[file]

    def find(self, name: str, path: list[str]) -> ModuleSpec | None:
        if (key := (name, *path)) not in self._found:
            self._found[key] = PathFinder.find_spec(name, path)
        return self._found[key]

    def has_code(self, file: str) -> bool:
        return file in self._code

    def python(self) -> list[bytes]:
        return [self._read[Path(file)] for file in self._code]

    def hashes(self) -> dict[Path, str]:
        """Line endings do not count, as a checkout may change them."""
        return {
            path: hashlib.sha256(b"\n".join(source.splitlines())).hexdigest()[:16]
            for path, source in self._read.items()
        }

    def afresh(self) -> Sources:
        """The same files as they are now. Raises SyntaxError or ValueError for a broken one."""
        fresh = Sources(self.file_system)
        for path in filter(Path.is_file, self._read):
            fresh.read(path)
            if path.suffix == ".py":
                fresh.compiled(str(path))
        return fresh
