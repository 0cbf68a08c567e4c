"""Writing results so that nothing is lost: not an older result, and never the model."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from nldebug.errors import BadInput

STANDARD_OUTPUT = Path("-")
_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_MODEL_SUFFIXES = (".nlogo", ".nlogo3d", ".nlogox", ".nlogox3d", ".nls", ".py", ".esiml")


class CannotWrite(BadInput):
    """The disk failed, as when it is full."""


def check_writable(path: Path) -> None:
    """Refuse now what would otherwise fail after a long run."""
    if path == STANDARD_OUTPUT:
        raise BadInput("This cannot go to standard output. Name a file in place of -.")
    place = path.resolve()
    if place.suffix.lower() in _MODEL_SUFFIXES:
        raise BadInput(f"Will not write results to {path}: that is the name of a model's file.")
    if place.is_dir():
        raise BadInput(f"Cannot write {path}: it is a folder.")
    if _is_device(path):
        return
    if not place.parent.is_dir():
        raise BadInput(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(place.parent, os.W_OK):
        raise BadInput(f"Cannot write {path}: its folder is read-only.")
    if place.exists() and not os.access(place, os.W_OK):
        raise BadInput(f"Cannot write {path}: it is read-only.")


def check_results(results: Mapping[str, Path]) -> None:
    """Refuse results, each under its option, that cannot be written or that share a place."""
    for path in results.values():
        if path != STANDARD_OUTPUT:
            check_writable(path)
    refuse_overwrites(results, [])


def refuse_overwrites(results: Mapping[str, Path | None], inputs: Iterable[Path]) -> None:
    """Raise BadInput if a result would replace an input or another result, by any of its names.

    Each result is under the words that asked for it, such as `--csv`.
    """
    taken = {
        _identity(path): f"{path}, which the run uses as an input or writes itself"
        for path in inputs
    }
    for option, path in results.items():
        if path is None or (path != STANDARD_OUTPUT and _is_device(path)):
            continue
        identity = path if path == STANDARD_OUTPUT else _identity(path)
        if identity in taken and path == STANDARD_OUTPUT:
            raise BadInput(f"{option} - cannot share standard output with {taken[identity]}.")
        if identity in taken:
            raise BadInput(f"{option} {path} would overwrite {taken[identity]}.")
        taken[identity] = f"the result of {option}"


def _identity(path: Path) -> Hashable:
    """Equal for all the names of one file, whether it exists yet or not."""
    place = Path(os.path.realpath(path))
    try:
        found = place.stat()
    except OSError:
        return os.path.normcase(place)
    return found.st_dev, found.st_ino


@contextmanager
def replacing(path: Path, instead: Callable[[], Path] | None = None) -> Iterator[Path]:
    """A draft to write, which takes the path's place in one move if the block succeeds.

    `instead` is asked at that moment, and may give another file in the same folder.
    """
    check_writable(path)
    place = path.resolve()
    try:
        beside = None if _is_device(path) else place.parent
        with tempfile.TemporaryDirectory(prefix=".nldebug-", dir=beside) as folder:
            draft = Path(folder, "draft" + place.suffix)
            yield draft
            if beside:
                put_in_place(draft, instead().resolve() if instead else place)
            else:
                with draft.open("rb") as written, path.open("wb") as device:
                    shutil.copyfileobj(written, device)
    except OSError as error:
        raise CannotWrite(f"Cannot write {path}: {error.strerror}.") from None


def put_in_place(draft: Path, place: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())  # Some disks report only now that they are full.
    draft.replace(place)


class Attempts:
    """Collects failed writes, so that the other files and the result are still given."""

    def __init__(self) -> None:
        self._faults: list[str] = []

    @property
    def error(self) -> BadInput | None:
        return BadInput(" ".join(self._faults)) if self._faults else None

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self._faults.append(str(error))

    @contextmanager
    def result(self, option: str, path: Path, inputs: Collection[Path]) -> Iterator[Path]:
        """Gives the file to write for a result that the user wanted at this path."""
        with self.writing():
            if path != STANDARD_OUTPUT:
                yield self.sparing(option, path, inputs)
                return
            with tempfile.TemporaryDirectory(prefix="nldebug-") as folder:
                draft = Path(folder, "result")
                yield draft
                sys.stdout.flush()
                sys.stdout.buffer.write(draft.read_bytes())
                sys.stdout.flush()

    def sparing(self, option: str, path: Path, inputs: Collection[Path]) -> Path:
        """The path, or a free name beside it if the run turned out to use that file."""
        try:
            refuse_overwrites({option: path}, inputs)
        except BadInput as error:
            place = path.resolve()
            names = (place.with_stem(f"{place.stem}-{number}") for number in count(1))
            path = next(name for name in names if not os.path.lexists(name))
            self._faults.append(f"{error} The result is in {path} instead.")
        return path


def cell(text: str) -> str:
    """Text for a CSV file that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()
