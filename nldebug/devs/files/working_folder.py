"""The working folder of a model that calls `os.chdir`."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


class WorkingFolder:
    """Makes the model's folder the process's only while the model's code runs."""

    def __init__(self) -> None:
        self.path: Path | None = None
        """None unless this run has changed it."""
        self._outside: Path | None = None
        """The folder to return to, while the model's is in force."""

    @property
    def is_entered(self) -> bool:
        return self._outside is not None

    def change(self, usual: Callable[..., None], *arguments: Any, **options: Any) -> None:
        """The handler of `os.chdir` and `os.fchdir`."""
        self._outside = self._outside or Path.cwd()
        usual(*arguments, **options)
        self.path = Path.cwd()

    def enter(self) -> None:
        if self.path is not None and self._outside is None:
            self._outside = Path.cwd()
            with suppress(FileNotFoundError):  # The model may have removed it.
                os.chdir(self.path)

    def leave(self) -> None:
        if self._outside is not None:
            os.chdir(self._outside)
            self._outside = None
