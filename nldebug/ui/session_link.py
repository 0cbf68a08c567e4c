"""The one way between Tk's thread and a session. Nothing here waits for the model.

Panes do not follow every step. Each has feeds, which ask for the present state when it may have
changed and the last answer has been shown. So a slow pane skips states, and holds nothing up.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import groupby
from typing import Any

from nldebug.debugger.events import Event, Intervention, Output, Status, Stop
from nldebug.debugger.session import Session
from nldebug.errors import Halted
from nldebug.ui.bus import Bus, Framed, Rewritten, Said, Selected
from nldebug.ui.threads import Worker, in_background
from nldebug.ui.user import WindowUser

Failed = Callable[[BaseException], object]
ErrorDisplay = Callable[[BaseException | None], object]
"""Shows an error, or with None stops showing it."""


class Feed[T]:
    """Keeps something up to date.

    While the model runs, it reads once in `every` seconds at most, and less often if reading
    would take more than its `share` of the model's time.
    """

    def __init__(
        self,
        link: SessionLink,
        reading: Callable[[Any], T],
        show: Callable[[T], object],
        failed: ErrorDisplay | None,
        every: float,
        share: float,
    ) -> None:
        self._link = link
        self._reading = reading
        self._show = show
        self._failed = failed
        self._every = every
        self._share = share
        self.is_ready: Callable[[], bool] = lambda: True
        self.needs_setup = True
        self._version: int | None = None
        self._is_asking = self._has_failed = False
        self._due = self._cost = 0.0

    @property
    def is_current(self) -> bool:
        return self._version == self._link.version and not self._is_asking

    def refresh(self) -> None:
        """Read again soon, as the question has changed."""
        self._version = None
        self._due = 0.0

    def poll(self, now: float) -> None:
        link = self._link
        if self._is_asking or self._version == link.version:
            return
        period = max(self._every, self._cost / self._share)
        # A short run is read only at its end.
        is_early = link.is_running and now < max(self._due, link.rested_at + period)
        if is_early or not self.is_ready():
            return
        if link.status.mode == "travelling":  # The states on the way are of no interest.
            return
        self._due = max(self._due, now - period) + period if link.is_running else 0.0
        self._version = link.version
        self._is_asking = True
        link.when_done(link.session.read(self._timed), self._answered, self._unanswered)

    def _timed(self, target: Any) -> T:
        started = time.perf_counter()
        try:
            return self._reading(target)
        finally:
            # One slow reading, such as the first, which compiles, does not set the pace.
            self._cost = min(time.perf_counter() - started, 2 * self._cost + 0.01)

    def _answered(self, answer: T) -> None:
        self._is_asking = False
        if self._has_failed and self._failed:
            self._failed(None)
        self._has_failed = False
        self._show(answer)

    def _unanswered(self, error: BaseException) -> None:
        self._is_asking = False
        if not isinstance(error, Halted) and self._link.status.mode != "not set up":
            self._has_failed = True
            (self._failed or self._link.show_error)(error)


class SessionLink:
    """Carries a session's events and answers to Tk's thread, and the panes' calls to it."""

    def __init__(self, session: Session, events: deque[Event]) -> None:
        """`events` is what the session's listener appends to."""
        self.session = session
        self.bus = Bus()
        self.status = Status()
        self.selected: Sequence[str] = ()
        self.frame = 0
        self.follows = True
        """Whether small steps keep to the current agent."""
        self.is_scrubbing = False
        """Whether the timeline's handle is in use."""
        self.user = session.user = WindowUser(self.post)
        self.version = 0
        """Goes up whenever the model may have changed."""
        self.changed_at = self.rested_at = self._heard_at = time.perf_counter()
        self._events = events
        self._answers: deque[Callable[[], object]] = deque()
        self._awaited = 0
        self._timers: list[tuple[float, Callable[[], object]]] = []
        self._feeds: list[Feed[Any]] = []
        self._commands = Worker("commands")
        self.painter = Worker("painter")
        self.bus.on(Selected, self._remember)
        self.bus.on(Framed, self._remember_frame)

    @property
    def is_running(self) -> bool:
        return not self.status.mode.is_at_rest

    @property
    def is_settled(self) -> bool:
        """Whether everything that was asked has been answered and shown."""
        is_waiting = self._awaited or self._timers or self._events or self._answers
        return not is_waiting and all(feed.is_current for feed in self._feeds)

    def silence(self) -> float:
        """For how many seconds the model has kept the window waiting."""
        return time.perf_counter() - self._heard_at

    def feed[T](
        self,
        reading: Callable[[Any], T],
        show: Callable[[T], object],
        failed: ErrorDisplay | None = None,
        *,
        every: float = 0.25,
        share: float = 0.02,
    ) -> Feed[T]:
        """Call `reading` with the target on its thread, and `show` with the result on Tk's."""
        feed = Feed(self, reading, show, failed, every, share)
        self._feeds.append(feed)
        return feed

    def call[T](
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        *,
        in_turn: bool = True,
    ) -> None:
        """Do something that waits for the session: after earlier calls, or else alongside them."""
        submit = self._commands.submit if in_turn else in_background
        self.follow(submit(work), done, failed)

    def follow[T](
        self,
        command: Future[T],
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """As `when_done`, for a command that may change the model."""

        def finished(result: T) -> None:
            self.touch()
            if done:
                done(result)

        def refused(error: BaseException) -> None:
            self.touch()
            (failed or self.show_error)(error)

        self.when_done(command, finished, refused)

    def when_done[T](
        self, future: Future[T], done: Callable[[T], object], failed: Failed | None = None
    ) -> None:
        def answer() -> None:
            self._awaited -= 1
            if (error := future.exception()) is None:
                done(future.result())
            else:
                (failed or self.show_error)(error)

        self._awaited += 1
        future.add_done_callback(lambda _: self._answers.append(answer))

    def later(self, seconds: float, work: Callable[[], object]) -> None:
        """Unlike a timer of Tk's, this ends with the session."""
        self._timers.append((time.perf_counter() + seconds, work))

    def post(self, event: object) -> None:
        """Publish from any thread."""
        self._answers.append(lambda: self.bus.publish(event))

    def select(self, *names: str, edit: bool = False) -> None:
        self.bus.publish(Selected(names, edit))

    def show_error(self, error: BaseException) -> None:
        self.bus.publish(Said(str(error) or repr(error), "red"))

    def touch(self) -> None:
        self.version += 1
        self.changed_at = time.perf_counter()

    def pump(self) -> None:
        """Deliver what has arrived, and ask for what is out of date."""
        if self.user.is_being_asked or not (self._awaited or self.is_running):
            self._heard_at = time.perf_counter()
        if not self.is_running:
            self.rested_at = time.perf_counter()
        arrived = [self._events.popleft() for _ in range(len(self._events))]
        for kind, run in groupby(arrived, type):
            texts = (event.text for event in run)  # type: ignore[union-attr]
            for event in [Output("".join(texts))] if kind is Output else run:
                self._deliver(event)
        for timer in [each for each in self._timers if each[0] <= time.perf_counter()]:
            self._timers.remove(timer)
            timer[1]()
        self.poll()
        for _ in range(len(self._answers)):
            self._answers.popleft()()

    def poll(self) -> None:
        for feed in self._feeds:
            if self.version or not feed.needs_setup:
                feed.poll(time.perf_counter())

    def close(self) -> Future[None]:
        self._commands.retire()
        self.painter.retire()

        def close() -> None:
            with self.user.away():
                self.session.close()

        return in_background(close)

    def _deliver(self, event: Event) -> None:
        if isinstance(event, Status):
            before = self.status
            self.status = event
            self._heard_at = time.perf_counter()
            if (before.mode, before.step, before.time) != (event.mode, event.step, event.time):
                self.touch()
            if event.furthest < before.furthest:
                self.bus.publish(Rewritten(event.furthest))
        elif isinstance(event, Intervention):
            self.touch()
            self.bus.publish(Rewritten(event.step))
        elif isinstance(event, Stop):
            self.touch()
            self.frame = 0
        self.bus.publish(event)

    def _remember(self, event: Selected) -> None:
        self.selected = tuple(event.names)

    def _remember_frame(self, event: Framed) -> None:
        self.frame = event.number
