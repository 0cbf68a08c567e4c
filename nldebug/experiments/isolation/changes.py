"""Bringing a run's writes onto the disk, in a way that can be repeated after a crash."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from nldebug.experiments.isolation import disk
from nldebug.experiments.isolation.access import Change


def sizes_before(changes: Sequence[Change]) -> dict[str, int]:
    """Where each append will begin."""
    return {each.path: disk.size_of(Path(each.path)) for each in changes if each.action == "append"}


def apply(changes: Sequence[Change], staged: Path, sizes: dict[str, int]) -> None:
    """Applying the same changes again, whole or after a part, gives the same files."""
    deletions = [each for each in changes if each.action == "delete"]
    others = [each for each in changes if each.action != "delete"]
    for change in sorted(deletions, key=_depth, reverse=True):
        _delete(Path(change.path))
    for change in sorted(others, key=_depth):
        path = Path(change.path)
        is_folder = change.action == "make folder"
        if path.is_dir() != is_folder and not path.is_symlink():
            _delete(path)
        if is_folder:
            path.mkdir(parents=True, exist_ok=True)
        else:
            _write(path, sizes.get(change.path, 0), staged / change.staged, change.start)


def _depth(change: Change) -> int:
    return change.path.count("/")


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        path.rmdir()
    else:
        path.unlink(missing_ok=True)


def _write(path: Path, position: int, staged: Path, start: int) -> None:
    """Into the file that is there, so that its links and permissions stay."""
    path.parent.mkdir(parents=True, exist_ok=True)  # A cluster may have folders that we lack.
    try:
        with staged.open("rb") as source, path.open("ab") as target:
            source.seek(start)
            target.truncate(min(position, target.tell()))
            shutil.copyfileobj(source, target)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
