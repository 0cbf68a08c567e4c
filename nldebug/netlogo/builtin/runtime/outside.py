"""The one door between a run and everything around it.

What a model reads from the clock, the mouse and the user is put to `surroundings`. Whatever it
leaves behind passes through `write`, `delete`, `make_directory` or `show`.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, TYPE_CHECKING

from nldebug.errors import Halted
from nldebug.netlogo.builtin.runtime.signals import LogoError
from nldebug.netlogo.builtin.runtime.values import from_utf16, to_utf16

if TYPE_CHECKING:
    from nldebug.netlogo import probing


def new_seed() -> int:
    return int.from_bytes(os.urandom(4), signed=True)


class Outside:
    """Not part of the run's state, so a snapshot leaves it out."""

    def __init__(self, model: Path, output: Callable[[str], None]) -> None:
        self.model, self._output = model, output
        self.surroundings: probing.Outside | None = None
        self.is_observed = False
        """Whether the running code only looks at the world, so that its reads are not recorded."""
        self.halting = self.is_muted = False
        self._appending: dict[Path, IO[str]] = {}

    def mute(self, muted: bool) -> None:
        self.is_muted = muted
        self.close()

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

    def exists(self, path: Path) -> bool:
        return os.path.exists(path)  # noqa: PTH110  (it takes any name without raising)

    def contents(self, path: Path) -> str:
        self.release(path)
        return to_utf16(path.read_bytes().decode("utf-8-sig", "replace"))

    def write(self, path: Path, text: str, *, append: bool = False) -> None:
        if self.is_muted:
            self._guard(path)
        else:
            self.save(path, text, append=append)

    def save(self, path: Path, text: str, *, append: bool = False) -> None:
        """Write, muted or not."""
        if path not in self._appending or not append:
            self._guard(path)
            self.release(path)
            mode = "a" if append else "w"
            self._appending[path] = path.open(mode, encoding="utf-8")
        self._appending[path].write(from_utf16(text))
        if not append:
            self.release(path)

    def delete(self, path: Path) -> None:
        self._guard(path)
        if not self.is_muted:
            path.unlink()

    def make_directory(self, path: Path) -> None:
        if not self.is_muted:
            path.mkdir(parents=True, exist_ok=True)

    def release(self, path: Path) -> None:
        """Bring what was appended to a file onto the disk."""
        if file := self._appending.pop(path, None):
            file.close()

    def close(self) -> None:
        for path in list(self._appending):
            self.release(path)

    def _guard(self, path: Path) -> None:
        if self.exists(path) and self.exists(self.model) and path.samefile(self.model):
            raise LogoError("The model's own file cannot be changed while it is being debugged.")
