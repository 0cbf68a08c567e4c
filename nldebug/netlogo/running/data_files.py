"""Data files that NetLogo will not read as their author sees them.

They are the model's to read, so nldebug mends nothing: that would hide the fault being debugged.
"""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.files.source import Source
from nldebug.netlogo.language.words import unescape

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
_LOOKED_AT = 2**20


def misread_files(model: ModelFile, sources: Sequence[Source]) -> Iterator[str]:
    """A remark on each, among those that the code or a widget names in full."""
    names = [unescape(w.text[1:-1]) for each in sources for w in each.words if w.text[0] == '"']
    names += [control.value for control in model.controls if isinstance(control.value, str)]
    for name in dict.fromkeys(names):
        if name.lower().endswith(_SUFFIXES) and (fault := _fault(model.path.parent / name)):
            yield f"{name} {fault} Save it as plain UTF-8."


def _fault(path: Path) -> str | None:
    start = b""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_LOOKED_AT)
    if start.startswith(codecs.BOM_UTF8):
        return (
            "starts with a byte-order mark. Real NetLogo takes it for part of the first value, "
            "and the built-in engine skips it."
        )
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return "is not UTF-8 text, so NetLogo will misread some of its characters."
    return None
