"""A session's events on a terminal: the model's output, warnings, and a line of progress."""

import shutil
import sys
import threading
import time
from typing import TextIO

from nldebug.debugger.describe import moment
from nldebug.debugger.events import Event, Notice, Output, Status
from nldebug.debugger.session import Session

QUIET_SECONDS = 0.5
REFRESH_SECONDS = 0.1
WORTH_SHOWING_LAG = 0.05


class Terminal:
    def __init__(self, output: TextIO, total_steps: int | None = None) -> None:
        self._output, self._errors = output, sys.stderr
        self._total_steps = total_steps
        self._shows_progress = sys.stderr.isatty()
        self._next_refresh: float | None = None
        self._progress_width = 0
        self._mid_line = False
        self._lock = threading.RLock()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Output):
            self._write(self._output, event.text)
            self._mid_line = not event.text.endswith("\n")
        elif isinstance(event, Notice):
            self.warn(f"nldebug: {event.text}")
        elif isinstance(event, Status) and self._shows_progress:
            self._progress(event)

    def announce(self, session: Session) -> None:
        self.warn(f"{session.launch.model} on {session.about.description}, seed {session.seed}")

    def say(self, text: str) -> None:
        self._line(self._output, text)

    def warn(self, text: str) -> None:
        self._line(self._errors, text)

    def _line(self, stream: TextIO, text: str) -> None:
        with self._lock:
            if self._mid_line:
                self._write(self._output, "\n")
                self._mid_line = False
            self._write(stream, text + "\n")

    def _write(self, stream: TextIO, text: str) -> None:
        with self._lock:
            self._draw("")
            stream.write(text)
            stream.flush()

    def _progress(self, status: Status) -> None:
        now = time.monotonic()
        if status.mode not in ("flat out", "real time", "travelling"):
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
                self._errors.write(f"\r{text:<{self._progress_width}}\r")
                self._errors.flush()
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
