"""Data files that NetLogo will not read as their author sees them.

They are the model's to read, so nldebug mends nothing: that would hide the fault being debugged.
"""

import codecs
from contextlib import suppress
from pathlib import Path

_LOOKED_AT = 2**20


def misreading(path: Path, *, skips_mark: bool) -> str | None:
    """What is wrong with a text file, in words that follow its name."""
    start = b""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_LOOKED_AT)
    if start.startswith(codecs.BOM_UTF8) and not skips_mark:
        return "starts with a byte-order mark, which NetLogo takes for part of the first value."
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return "is not UTF-8 text, so NetLogo will misread some of its characters."
    return None
