"""Reading the files that users name."""

import sys
from pathlib import Path

from nldebug.errors import BadInput

LARGEST_FILE = 64 * 2**20


def read_bytes(path: Path, largest: int = LARGEST_FILE, *, location: Path | None = None) -> bytes:
    """`location` is where to read it from, if not from the path that messages name."""
    try:
        with (location or path).open("rb") as file:
            content = file.read(largest + 1)  # A pipe or a device does not tell its size.
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.{why_missing(path)}") from None
    except ValueError:
        raise BadInput(f"No file here can be named {str(path)!r}.{why_missing(path)}") from None
    if len(content) > largest:
        raise BadInput(f"{path} is larger than the limit of {largest // 2**20} MB.")
    return content


def read_text(path: Path, largest: int = LARGEST_FILE, *, location: Path | None = None) -> str:
    """Without a byte-order mark, and with plain line ends."""
    try:
        text = read_bytes(path, largest, location=location).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def why_missing(path: Path) -> str:
    """A sentence to add if the file is missing here, though another system would have found it."""
    if (encoding := sys.getfilesystemencoding()) != "utf-8" and not str(path).isascii():
        return f" This locale takes file names to be {encoding}: try LC_ALL=C.UTF-8."
    found = Path(path.anchor)
    try:
        for part in path.as_posix().removeprefix(path.anchor).replace("\\", "/").split("/"):
            alike = (each for each in found.iterdir() if each.name.lower() == part.lower())
            found = found / part if (found / part).exists() else next(alike)
    except OSError, StopIteration:
        return ""
    if found == path:
        return ""
    return f" There is {found}: on this system, letter case counts and only / parts folders."
