"""What the window's statechart does to the session."""

from collections.abc import Callable
from contextlib import suppress

from nldebug.debugger.session import RunFailed
from nldebug.debugger.target import SmallSteps
from nldebug.ui.bus import Refused
from nldebug.ui.link import Link

SILENT_SECONDS = 1.0
SLICE_SECONDS = 0.008
"""The world is read between slices, so a slice and a reading must fit in a frame."""


class Driver:
    def __init__(self, link: Link, send: Callable[[str], None]) -> None:
        self._link, self._session, self._send = link, link.session, send

    def has_small_steps(self) -> bool:
        return self._session.can(SmallSteps)

    def is_silent(self) -> bool:
        return self._link.silence() > SILENT_SECONDS

    def start(self, scale: float | None = None) -> None:
        run = self._session.start(realtime=scale, slice_seconds=SLICE_SECONDS)
        self._link.when_done(run, lambda _: None, self._refused)

    def big_step(self) -> None:
        self._link.poll()  # The panes first read the state that the step will be compared with.
        self._link.when_done(self._session.start(1), lambda _: None, self._refused)

    def small_step(self) -> None:
        self._link.poll()
        self._link.when_done(self._session.start_small_step(), lambda _: None, self._refused)

    def change_pace(self, scale: float | None) -> None:
        self._link.call(lambda: self._session.set_scale(scale), failed=self._refused)

    def pause(self) -> None:
        self._session.pause()

    def halt(self) -> None:
        self._link.call(self._session.halt, in_turn=False)

    def reset(self) -> None:
        def reset() -> None:
            self._session.halt()
            with suppress(RunFailed):  # Its stop arrives on the bus.
                self._session.reset()

        def failed(error: BaseException) -> None:
            self._send("was reset")
            self._refused(error)

        self._link.call(reset, lambda _: self._send("was reset"), failed, in_turn=False)

    def _refused(self, error: BaseException) -> None:
        if not isinstance(error, RunFailed):
            self._send(f"is {self._link.status.mode}")
            self._link.bus.publish(Refused(str(error)))
