"""What the window's statechart does to the session."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from nldebug.debugger.capabilities import SupportsReplay, SupportsSmallSteps
from nldebug.debugger.events import Stop
from nldebug.debugger.history.replay_file import Recording
from nldebug.debugger.request import future_of
from nldebug.debugger.session import RunFailed
from nldebug.debugger.statements import StepKind, SupportsStatements
from nldebug.ui.bus import Refused
from nldebug.ui.session_link import SessionLink

SILENT_SECONDS = 1.0
SLICE_SECONDS = 0.008
"""The world is read between slices, so a slice and a reading must fit in a frame."""


class Driver:
    """The guards and actions of the window's statechart that need a session."""

    def __init__(self, link: SessionLink, send: Callable[[str], None]) -> None:
        self._link = link
        self._session = link.session
        self._send = send
        self.edits = EditWatcher(link)

    def has_small_steps(self) -> bool:
        return self.has_statements() or self._session.can(SupportsSmallSteps)

    def has_statements(self) -> bool:
        return self._session.can(SupportsStatements)

    def rewinds(self) -> bool:
        return self._session.can(SupportsReplay)

    def has_past(self) -> bool:
        status = self._link.status
        is_past_start = status.step > 0 or status.paused in ("inside a step", "failed")
        return self.rewinds() and (is_past_start or status.mode == "not set up")

    def is_edited(self) -> bool:
        return bool(self.edits.edited())

    def is_silent(self) -> bool:
        return self._link.silence() > SILENT_SECONDS

    def start(self, scale: float | None = None) -> None:
        run = self._session.start(realtime=scale, slice_seconds=SLICE_SECONDS)
        self._link.when_done(run, lambda _: None, self._refused)

    def big_step(self) -> None:
        self._link.poll()  # The panes first read the state that the step will be compared with.
        self._link.when_done(self._session.start(1), lambda _: None, self._refused)

    def small_step(self, kind: StepKind) -> None:
        self._link.poll()
        run = self._session.start_small_step(kind, follow=self._link.follows)
        self._link.when_done(run, lambda _: None, self._refused)

    def back(self) -> None:
        self._travel(self._session.start_back)

    def small_back(self) -> None:
        self._travel(lambda: self._session.start_step_back(follow=self._link.follows))

    def reverse(self) -> None:
        self._travel(self._session.start_reverse_continue)

    def goto(self, step: int) -> None:
        self._travel(lambda: self._session.start_goto(step))

    def why(self, expression: str) -> None:
        self._travel(lambda: self._session.start_why(expression))

    def replay(self, recording: Recording) -> None:
        self._travel(lambda: self._session.start_replay(recording))

    def reload(self) -> None:
        self._travel(self._session.start_reload, lambda _: self.edits.were_read())

    def save(self, path: Path, done: Callable[[], object]) -> None:
        self._link.call(lambda: self._session.save(path), lambda _: done(), self._refused)

    def change_pace(self, scale: float | None) -> None:
        self._link.call(lambda: self._session.set_scale(scale), failed=self._refused)

    def pause(self) -> None:
        self._session.pause()

    def halt(self) -> None:
        self._link.call(self._session.halt, in_turn=False)

    def reset(self) -> None:
        def reset() -> None:
            with self._link.user.away():
                self._session.halt()
            with suppress(RunFailed):  # Its stop arrives on the bus.
                self._session.reset()

        def failed(error: BaseException) -> None:
            self._send("was reset")
            self._refused(error)

        def done(_: None) -> None:
            self.edits.were_read()
            self._send("was reset")

        self._link.call(reset, done, failed, in_turn=False)

    def report_status(self) -> None:
        """Tell the window's statechart which states the session's is in."""
        status = self._link.status
        self._send(f"is {status.history}")
        self._send(f"is {status.paused or status.mode}")

    def _travel(
        self, start: Callable[[], Future[Stop]], done: Callable[[Stop], object] | None = None
    ) -> None:
        self._link.follow(future_of(start), done, self._refused)

    def _refused(self, error: BaseException) -> None:
        self.report_status()
        self._link.bus.publish(Refused(str(error)))


POLL_SECONDS = 0.5


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:  # Some editors remove a file as they save it.
        return None
    return status.st_mtime_ns, status.st_size


class EditWatcher:
    """Notices that the model's files have been saved since they were loaded."""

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
            self._due = time.perf_counter() + POLL_SECONDS
            stamps = self._stamps.items()
            self._edited = [path for path, then in stamps if _stamp(path) not in (then, None)]
        return self._edited

    def were_read(self) -> None:
        """Also where a save changed nothing that the target reads."""
        self._stamps = {path: _stamp(path) for path in self._loaded}
        self._due = 0.0

    def _was_read(self, files: Mapping[Path, str]) -> None:
        self._stamps = {
            path: self._stamps[path] if self._loaded.get(path) == digest else _stamp(path)
            for path, digest in files.items()
        }
        self._loaded = files
        self._due = 0.0
