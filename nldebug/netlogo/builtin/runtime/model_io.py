"""All of a run's input and output.

What a model reads from the clock, the mouse and the user is put to `external_inputs`. Whatever it
leaves behind passes through `files` or `show`.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

from nldebug.errors import Halted
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.model_files import ModelFiles
lazy from nldebug.netlogo import probing


def new_seed() -> int:
    return int.from_bytes(os.urandom(4), signed=True)


def encoded(text: str) -> bytes:
    return from_utf16(text).encode("utf-8", "replace")


class ModelIO:
    """A run's access to files, output and external inputs. Snapshots leave it out."""

    def __init__(self, model: Path, output: Callable[[str], None], files: ModelFiles) -> None:
        self.model = model
        self._output = output
        self.files = files
        self.external_inputs: probing.ExternalInputs | None = None
        self.is_observed = False
        """Whether the running code only looks at the world, so that its reads are not recorded."""
        self.halting = False

    def nanoseconds(self) -> float:
        return float(time.monotonic_ns())

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self.halting and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.02))
        if self.halting:
            raise Halted

    def show(self, text: str) -> None:
        self._output(from_utf16(text))

    def contents(self, path: Path, *, skips_mark: bool = False) -> str:
        """Most of NetLogo's readers take a byte-order mark for part of the text."""
        content = self.files.for_reading_text(path, skips_mark=skips_mark).read_bytes()
        return to_utf16(content.decode("utf-8-sig" if skips_mark else "utf-8", "replace"))


class OpenFile:
    """A file that the model has opened. Its first use decides whether it is read or written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.writing = False
        self.text: str | None = None
        self.position = 0
