"""Noticing that the model's files have been saved since they were loaded."""

import time
from collections.abc import Mapping
from pathlib import Path

from nldebug.debugger.capabilities import SupportsReplay
from nldebug.ui.session_link import SessionLink

LOOK_SECONDS = 0.5


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:  # Some editors remove a file as they save it.
        return None
    return status.st_mtime_ns, status.st_size


class Edits:
    def __init__(self, link: SessionLink) -> None:
        self._loaded: Mapping[Path, str] = {}
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._edited: list[Path] = []
        self._due = 0.0
        if link.session.can(SupportsReplay):
            feed = link.feed(lambda target: dict(target.files()), self._was_read)
            feed.is_ready = lambda: not link.is_running

    def edited(self) -> list[Path]:
        if time.perf_counter() >= self._due:
            self._due = time.perf_counter() + LOOK_SECONDS
            stamps = self._stamps.items()
            self._edited = [path for path, then in stamps if _stamp(path) not in (then, None)]
        return self._edited

    def were_read(self) -> None:
        """Also where a save changed nothing that the target reads."""
        self._stamps, self._due = {path: _stamp(path) for path in self._loaded}, 0.0

    def _was_read(self, files: Mapping[Path, str]) -> None:
        self._stamps = {
            path: self._stamps[path] if self._loaded.get(path) == digest else _stamp(path)
            for path, digest in files.items()
        }
        self._loaded, self._due = files, 0.0
