"""The files that a run uses, which no result may replace."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from nldebug.debugger.file_system import FileSystem, WriteMode
from nldebug.debugger.target import Launch

_AROUND_NAMES = re.compile(r"""["'<>\r\n]""")


class UsedFiles(FileSystem):
    """The disk itself, with a note of each file that the model reads or writes."""

    def __init__(self) -> None:
        self.paths: set[Path] = set()

    def for_reading(self, path: Path) -> Path:
        self.paths.add(path)
        return path

    def for_writing(self, path: Path, mode: WriteMode) -> Path:
        self.paths.add(path)
        return path


def named_files(code: Collection[Path], launch: Launch, expressions: Iterable[str]) -> set[Path]:
    """The files of the code, the model's own first, and those that it or an option names.

    The model may not have come to read these yet. A name starts from its folder or the current one.
    """
    options = [*launch.settings.values(), launch.setup, launch.go, *expressions]
    texts = [str(option) for option in options]
    for path in code:
        with suppress(OSError):
            texts.append(path.read_text("utf-8", errors="replace"))
    names = {name for text in texts for name in _AROUND_NAMES.split(text) if "." in name}
    folders = {next(iter(code)).parent, Path()}
    candidates = (folder / name for folder in folders for name in names)
    return {*code, *filter(os.path.isfile, candidates)}
