"""A session's events on a terminal: the model's output, warnings, and a line of progress."""

import shutil
import sys
import threading
import time
from typing import TextIO

from nldebug.cli.exit import exit_on_write_error, try_writing
from nldebug.debugger.describe import moment
from nldebug.debugger.events import Event, Notice, Output, Status
from nldebug.debugger.session import Session

QUIET_SECONDS = 0.5
REFRESH_SECONDS = 0.1
WORTH_SHOWING_LAG = 0.05
RUNNING = ("flat out", "real time", "travelling")


class Terminal:
    """A listener that writes a session's events to the terminal. Any thread may call it."""

    def __init__(self, output: TextIO, total_steps: int | None = None) -> None:
        self._output = output
        self._errors = sys.stderr
        self._total_steps = total_steps
        self._shows_progress = sys.stderr.isatty()
        self._next_refresh: float | None = None
        self._progress_width = 0
        self._mid_line = False
        self._lock = threading.RLock()
        self._session: Session | None = None
        self._write_error: OSError | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Output):
            self._write(self._output, event.text)
            self._mid_line = not event.text.endswith("\n")
        elif isinstance(event, Notice):
            self._line(self._errors, f"nldebug: {event.text}")
        elif isinstance(event, Status) and self._write_error and self._session:
            if event.mode in RUNNING:
                self._session.pause()
        elif isinstance(event, Status) and self._shows_progress:
            self._progress(event)

    def announce(self, session: Session) -> None:
        self._session = session
        self.warn(f"{session.launch.model} on {session.about.description}, seed {session.seed}")

    def say(self, text: str) -> None:
        self._line(self._output, text)
        self._exit_if_output_failed()

    def warn(self, text: str) -> None:
        self._line(self._errors, text)
        self._exit_if_output_failed()

    def _exit_if_output_failed(self) -> None:
        if self._write_error:
            exit_on_write_error(self._write_error)

    def _line(self, stream: TextIO, text: str) -> None:
        with self._lock:
            if self._mid_line:
                self._write(self._output, "\n")
                self._mid_line = False
            self._write(stream, text + "\n")

    def _write(self, stream: TextIO, text: str) -> None:
        with self._lock:
            self._draw("")
            self._write_error = try_writing(stream, text) or self._write_error

    def _progress(self, status: Status) -> None:
        now = time.monotonic()
        if status.mode not in RUNNING:
            self._next_refresh = None
            self._draw("")
        elif self._next_refresh is None:
            self._next_refresh = now + QUIET_SECONDS
        elif now >= self._next_refresh and not self._mid_line:
            self._next_refresh = now + REFRESH_SECONDS
            self._draw(progress_text(status, self._total_steps))

    def _draw(self, text: str) -> None:
        with self._lock:
            if text or self._progress_width:
                text = text[: shutil.get_terminal_size().columns - 1]
                try_writing(self._errors, f"\r{text:<{self._progress_width}}\r")
                self._progress_width = len(text)


def progress_text(status: Status, total_steps: int | None = None) -> str:
    parts = [moment(status.step, status.time), f"{status.steps_per_second:,.0f} steps/s"]
    if total_steps and status.steps_per_second:
        left = (total_steps - status.step) / status.steps_per_second
        parts.append(f"{status.step / total_steps:.0%}, {left:,.0f} s left")
    if status.mode == "real time":
        late = f", {status.lag:.1f} s behind" if status.lag > WORTH_SHOWING_LAG else ""
        parts.append(f"real time x{status.scale:g}{late}")
    return " | ".join([*parts, "Ctrl-C stops"])
