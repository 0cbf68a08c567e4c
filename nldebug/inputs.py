"""Reading the files that users name."""

import os
import sys
from collections.abc import Iterable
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


def absolute(path: Path) -> Path:
    """With no `..`, and with its links left as they are."""
    return Path(os.path.normpath(path.absolute()))


def files_in(path: Path) -> list[Path]:
    """This file, or all the files below this folder."""
    return [absolute(each) for each in (path, *path.rglob("*")) if each.is_file()]


def files_named(texts: Iterable[str], folders: Iterable[Path]) -> set[Path]:
    """The files to which any of these texts is a relative path from any of these folders."""
    relative = [text for text in texts if not Path(text).is_absolute()]
    candidates = (absolute(folder / text) for folder in folders for text in relative)
    return set(filter(Path.is_file, candidates))


def model_file(model: str) -> Path:
    """Of `file.py:Name`, the file."""
    file = model.rpartition(":")[0]
    return Path(file if file.lower().endswith((".py", ".esiml")) else model)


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
