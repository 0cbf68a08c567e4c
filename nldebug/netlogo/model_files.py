"""What a running NetLogo model does with files, for either engine."""

import codecs
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from nldebug.debugger.file_system import WriteMode, cannot_write
from nldebug.errors import Failure, WriteFailed
from nldebug.netlogo.files.model import ModelFile

_CHECKED_BYTES = 2**20

type Origin = Callable[[str], Failure]
"""Makes a message into a failure at the statement that began to write a file."""


class Refusal(Exception):
    """A file operation is not allowed. The engine makes this a runtime error of the model."""


@dataclass(frozen=True)
class _Output:
    """A file that is open for writing."""

    stream: BinaryIO
    origin: Origin


class ModelFiles:
    """One engine's way to the model's `FileSystem`. Paths are the model's own, and absolute.

    A file that cannot be opened raises OSError, which a model may catch with `carefully`.
    Text that is lost raises WriteFailed, which it cannot.
    """

    def __init__(
        self, model: ModelFile, notice: Callable[[str], None], here: Callable[[], Origin]
    ) -> None:
        """`here` is called while a statement runs, and notes where that is."""
        self._model = model.path
        self._system = model.files
        self._notice = notice
        self._here = here
        self.is_muted = False
        """While it is set, no file changes."""
        self._outputs: dict[Path, _Output] = {}
        self._checked: set[Path] = set()

    def exists(self, path: Path) -> bool:
        return os.path.exists(self._system.for_testing(path))  # noqa: PTH110  (any name will do)

    def for_reading(self, path: Path) -> Path:
        self.close(path)
        return self._system.for_reading(path)

    def for_reading_text(self, path: Path, *, skips_mark: bool = False) -> Path:
        """Also tells the user if NetLogo will misread it. Some readers skip a byte-order mark."""
        location = self.for_reading(path)
        if path not in self._checked:
            self._checked.add(path)
            if fault := _misreading(location, skips_mark=skips_mark):
                self._notice(f"{self._name(path)} {fault} Save it as plain UTF-8.")
        return location

    def for_writing(self, path: Path, mode: WriteMode) -> Path:
        self.protect_model(path)
        self.close(path)
        return self._system.for_writing(path, mode)

    def open(self, path: Path, mode: WriteMode = "append") -> None:
        if self.is_muted:
            self.protect_model(path)
            return
        stream = self.for_writing(path, mode).open("ab" if mode == "append" else "wb")
        self._outputs[path] = _Output(stream, self._here())

    def append(self, path: Path, content: bytes) -> None:
        if path not in self._outputs:
            self.open(path)
        if output := self._outputs.get(path):
            try:
                output.stream.write(content)
            except OSError as error:
                raise self._give_up(path, error) from None

    def replace(self, path: Path, content: bytes) -> None:
        self.open(path, "replace")
        self.append(path, content)
        self.close(path)

    def delete(self, path: Path) -> None:
        self.protect_model(path)
        if self.is_muted:  # The first run has deleted it.
            return
        if not self.exists(path):
            raise Refusal("You cannot delete a non-existent file.")
        if self._system.for_testing(path).is_dir():
            raise Refusal("You can only delete files.")
        self.close(path)
        self._system.delete(path)

    def make_directories(self, path: Path) -> None:
        if not (self.is_muted or self.exists(path)):
            self.make_directories(path.parent)
            self._system.make_directory(path)

    def flush(self, path: Path) -> None:
        if output := self._outputs.get(path):
            try:
                output.stream.flush()
            except OSError as error:
                raise self._give_up(path, error) from None

    def close(self, path: Path) -> None:
        """A later `append` opens it again."""
        if output := self._outputs.get(path):
            try:
                output.stream.close()
            except OSError as error:
                raise self._give_up(path, error) from None
            del self._outputs[path]

    def flush_all(self) -> None:
        self._for_each_output(self.flush)

    def close_all(self) -> None:
        self._for_each_output(self.close)

    def protect_model(self, path: Path) -> None:
        with suppress(OSError, ValueError):
            if path.samefile(self._model):
                raise Refusal("The model's own file cannot be changed while it is being debugged.")

    def failure(self, path: Path, error: OSError, origin: Origin) -> WriteFailed:
        return WriteFailed(origin(cannot_write(self._name(path), error)))

    def _for_each_output(self, action: Callable[[Path], None]) -> None:
        """A failure with one file does not keep the others from being written."""
        with ExitStack() as actions:
            for path in self._outputs:
                actions.callback(action, path)

    def _give_up(self, path: Path, error: OSError) -> WriteFailed:
        output = self._outputs.pop(path)
        with suppress(OSError):
            output.stream.close()
        return self.failure(path, error, output.origin)

    def _name(self, path: Path) -> str:
        if path.is_relative_to(self._model.parent):
            return str(path.relative_to(self._model.parent))
        return str(path)


def _misreading(path: Path, *, skips_mark: bool) -> str | None:
    """What is wrong with a text file, in words that follow its name.

    The file is the model's to read, so nothing is mended: that would hide the fault being debugged.
    """
    start = b""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_CHECKED_BYTES)
    if start.startswith(codecs.BOM_UTF8) and not skips_mark:
        return "starts with a byte-order mark, which NetLogo takes for part of the first value."
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return "is not UTF-8 text, so NetLogo will misread some of its characters."
    return None
