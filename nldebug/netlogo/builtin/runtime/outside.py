"""The one door between a run and everything around it.

Whatever a model reads that its seed does not decide passes through `read`, and whatever it leaves
behind passes through `write`, `delete`, `make_directory` or `show`. The answers are those of a
headless NetLogo.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Literal

from nldebug.errors import Halted
from nldebug.netlogo.builtin.runtime.signals import LogoError
from nldebug.netlogo.builtin.runtime.values import from_utf16, to_utf16
from nldebug.netlogo.builtin.types import Logo

Question = Literal[
    "clock", "date-and-time", "new-seed", "mouse-down?", "mouse-inside?", "mouse-xcor",
    "mouse-ycor", "user-message", "user-input", "user-one-of", "user-yes-or-no?", "user-file",
    "user-new-file", "user-directory",
]  # fmt: skip


def _date_and_time() -> str:
    now = time.time()
    return time.strftime(f"%I:%M:%S.{int(now % 1 * 1000):03} %p %d-%b-%Y", time.localtime(now))


_ANSWERS: dict[Question, Callable[[], Logo]] = {
    "clock": time.monotonic,
    "date-and-time": _date_and_time,
    "new-seed": lambda: float(int.from_bytes(os.urandom(4), signed=True)),
    "mouse-down?": bool,
    "mouse-inside?": bool,
    "mouse-xcor": float,
    "mouse-ycor": float,
    "user-message": bool,
}


class Outside:
    """Not part of the run's state: a copy of a world shares it."""

    def __init__(self, model: Path, output: Callable[[str], None]) -> None:
        self.model, self._output = model, output
        self.halting = False
        self._appending: dict[Path, IO[str]] = {}

    def __deepcopy__(self, memo: object) -> "Outside":
        return self

    def read(self, question: Question, *details: Logo) -> Logo:
        if question not in _ANSWERS:
            raise LogoError("You can't get user input headless.")
        return _ANSWERS[question]()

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
        path.unlink()

    def make_directory(self, path: Path) -> None:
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
