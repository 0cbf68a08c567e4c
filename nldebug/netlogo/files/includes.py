"""The files that `__includes` names, read for either engine."""

import os
from pathlib import Path

from nldebug.errors import BadInput
from nldebug.inputs import read_text
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.language.limits import MOST_CODE, MOST_INCLUDES
from nldebug.netlogo.language.source import Source


class Includes:
    """Reads each included file once, within the limits on their number and size."""

    def __init__(self, model: ModelFile) -> None:
        self._folder = model.path.parent
        self._size = len(model.code.text)
        self._files = model.files
        self.sources: dict[Path, Source] = {}

    def exists(self, path: Path) -> bool:
        return os.path.isfile(self._files.for_reading(path))  # noqa: PTH113  (it never raises)

    def text(self, path: Path) -> str:
        return read_text(path, MOST_CODE, location=self._files.for_reading(path))

    def read(self, path: Path) -> Source:
        if path not in self.sources:
            name = Path(os.path.relpath(path, self._folder)).as_posix()
            if len(self.sources) == MOST_INCLUDES:
                raise BadInput(f"{name}: a model may include {MOST_INCLUDES:,} files at most.")
            source = Source.starting_at(name, self.text(path))
            source.check(self._size)
            self.sources[path] = source
            self._size += len(source.text)
        return self.sources[path]
