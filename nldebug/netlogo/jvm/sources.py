"""From NetLogo's file names and offsets to the model's files and lines."""

import re
from functools import cached_property
from typing import Any

from nldebug.errors import BadInput
from nldebug.inputs import why_missing
from nldebug.netlogo.files.includes import Includes
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.language.outline import Outline
from nldebug.netlogo.language.source import Source

_SYSTEM_DYNAMICS = "aggregate"


class Sources:
    """The model's code and its included files, by NetLogo's names for them."""

    def __init__(self, file: ModelFile) -> None:
        self._folder = file.path.parent
        self._includes = Includes(file)
        self._as_saved = file.code
        self._by_filename = {"": file.code}

    def compiled_as(self, code: str) -> None:
        saved = self._as_saved
        self._by_filename[""] = saved if code == saved.text else saved.rewritten(code)

    def exists(self, filename: str) -> bool:
        return self._includes.exists(self._folder / filename)

    def named(self, filename: str) -> Source | None:
        """None for the code that NetLogo generates from a System Dynamics diagram."""
        if filename not in self._by_filename and filename != _SYSTEM_DYNAMICS:
            self._by_filename[filename] = self._includes.read(self._folder / filename)
        return self._by_filename.get(filename)

    @cached_property
    def outline(self) -> Outline:
        """Of the sources named so far."""
        return Outline(self.all())

    def all(self) -> list[Source]:
        return list(self._by_filename.values())

    def error(self, compiler_error: Any) -> BadInput:
        filename = str(compiler_error.filename())
        message = str(compiler_error.getMessage())
        if (source := self.named(filename)) is None:
            return BadInput(f"System Dynamics diagram: {message}")
        if missing := re.fullmatch(r"Could not find (.*\.nls)", message):
            message += f".{why_missing(self._folder / missing[1])}"
        return BadInput(f"{source.place(index_of(source, compiler_error.start()))}: {message}")


def index_of(source: Source, java_offset: int) -> int:
    """Java counts a character beyond the basic plane, such as an emoji, as two."""
    if source.text.isascii():
        return max(java_offset, 0)
    units = source.text.encode("utf-16-le")[: 2 * max(java_offset, 0)]
    return len(units.decode("utf-16-le", "ignore"))
