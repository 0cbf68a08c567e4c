"""Opening and closing a session, where it stands, and how its calls reach the model's thread."""

import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self, cast

from nldebug.debugger import describe
from nldebug.debugger.answers import checked_answers
from nldebug.debugger.capabilities import SupportsIdleTime, SupportsReplay, SupportsSnapshots
from nldebug.debugger.circumstances import Circumstances
from nldebug.debugger.controller import Controller
from nldebug.debugger.events import Breakpoint, Intervention, Status, Stop
from nldebug.debugger.file_system import SupportsClosingFiles
from nldebug.debugger.pacer import Clock
from nldebug.debugger.statements import SupportsStatements
from nldebug.debugger.target import About, Launch, Target, TargetIO
from nldebug.debugger.target_thread import SHORTEST_GRACE, Listener, TargetThread
from nldebug.debugger.used_files import named_files
from nldebug.debugger.user import User
from nldebug.errors import BadInput, Failure, Frame, Halted, NldebugError
lazy from nldebug.debugger.session import Session


class RunFailed(NldebugError):
    """An error, failed assertion, time-out or parted replay. The session is paused there."""

    def __init__(self, session: Session, stop: Stop) -> None:
        super().__init__(session.explain(stop))
        self.session = session
        self.stop = stop


class Core:
    def __init__(
        self,
        launch: Launch,
        load: Callable[[TargetIO], Target],
        listeners: Sequence[Listener] = (),
        clock: Clock | None = None,
    ) -> None:
        """Load the model. It is not set up until `reset`."""
        self.launch = launch
        self.timeout_option: float | None = None
        """The `--timeout` that the command line was given, for printed commands."""
        self.protected: set[Path] = set()
        """Files besides the model's that `save` and `export_world` must not replace."""
        self._watches: list[str] = []
        self._circumstances = Circumstances()
        self._may_repeat_effects = False
        self._time_limit: tuple[float, float] | None = None
        self._owner = TargetThread(launch, load, clock or Clock(), list(listeners))
        self._close = weakref.finalize(self, self._owner.close_and_warn)
        self._debugger = self._owner.await_loading()

    def close(self) -> None:
        """Also closes the model's files, and raises ModelError if one could not be written."""
        if self._close.detach():
            self._owner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self._close()  # A failed write must not hide the exception.

    def __repr__(self) -> str:
        place = describe.moment(self.step, self.time)
        return f"<Session {self.launch.model}, seed {self.seed}: {self.status.mode}, {place}>"

    # None of these waits for the model.

    @property
    def seed(self) -> int:
        return self.launch.seed

    @property
    def about(self) -> About:
        return self._debugger.target.about

    @property
    def status(self) -> Status:
        return self._debugger.status

    @property
    def step(self) -> int:
        return self.status.step

    @property
    def time(self) -> float | None:
        return self.status.time

    @property
    def last_stop(self) -> Stop:
        return self._debugger.last_stop

    @property
    def journal(self) -> list[Intervention]:
        """The god events and injections that led to this moment."""
        return self._debugger.timeline.journal.interventions()

    @property
    def breakpoints(self) -> list[Breakpoint]:
        return self._debugger.breakpoints.all()

    @property
    def user(self) -> User:
        """Who answers the model's questions and moves its mouse."""
        return self._owner.user

    @user.setter
    def user(self, user: User) -> None:
        self._owner.user = user

    def preset_answers(self, answers: Any) -> None:
        """Answer the model's dialogs and move its mouse as `--answers` says."""
        self._owner.tape.preset = checked_answers(answers)

    def can(self, ability: type[Any]) -> bool:
        """Whether the session offers one of the optional protocols, such as `SmallSteps`."""
        if ability is SupportsStatements:
            return self._debugger.stride.statements is not None
        if ability is SupportsReplay:
            return self._debugger.timeline.keeps_history
        if ability is SupportsSnapshots:
            return self._debugger.timeline.has_snapshots
        return isinstance(self._debugger.target, ability)

    def format(self, value: Any) -> str:
        """A value as the model's language writes it."""
        return self._debugger.target.format(value)

    def plain(self, value: Any) -> Any:
        """A value as JSON can hold it."""
        return self._debugger.target.plain(value)

    def explain(self, stop: Stop | None = None) -> str:
        """A stop in words, by default the last one."""
        stop = stop or self.last_stop
        repeat = self.repeat_command(stop) if stop.failure else ""
        return "\n".join(describe.stop(stop, self.seed, repeat, self.journal))

    def repeat_command(self, stop: Stop, verb: Literal["run", "debug"] = "run") -> str:
        """The command line that gets to this stop again."""
        journal = self._debugger.timeline.journal
        asserted, causes = self._circumstances.of(
            stop, journal, self.breakpoints, self.can(SupportsIdleTime)
        )
        if self.timeout_option is not None:
            causes = replace(causes, timeout=self.timeout_option)
        return describe.command(verb, self.launch, self.about, stop, asserted, self.format, causes)

    def inputs(self, *code: str) -> set[Path]:
        """The files that the model has used so far, and those that it or this code names."""
        target = self._debugger.target
        used = self.protected | self._owner.used_files.paths
        if isinstance(target, SupportsReplay):
            used |= named_files(target.files(), self.launch, code)
        return used

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call the listener, on the model's thread, with every event. Gives the way to end it."""
        listeners = self._owner.listeners
        listeners.append(listener)
        return lambda: listeners.remove(listener) if listener in listeners else None

    def read[T](self, reading: Callable[[Any], T]) -> Future[T]:
        """Call a function with the target, on its thread and while it rests. Returns at once.

        This is the way to an optional protocol. The function must change nothing.
        """
        return self._owner.submit("question", lambda debugger: reading(debugger.target))

    # These wait.

    def wait(self, run: Future[Stop]) -> Stop:
        """The end of a run that was started. Raises RunFailed if it ended in a failure."""
        in_time = self._await(run)
        stop = run.result()
        if not in_time and stop.reason == "paused":
            stop = replace(stop, reason="timeout", failure=self._time_out_at(stop))
        if stop.failure is not None:
            raise RunFailed(cast("Session", self), stop)
        return stop

    def close_files(self) -> None:
        """At the end of a run: close the model's files, as `close` would, but stay open."""
        if self.can(SupportsClosingFiles):
            self._ask(lambda debugger: cast(SupportsClosingFiles, debugger.target).close_files())

    def on_waiting_thread[T](self, errand: Callable[[], T]) -> T:
        """For a `User`: have whichever thread waits for the session do this. Ctrl-C halts."""
        return cast(T, self._owner.on_waiting_thread(errand))

    @contextmanager
    def time_limit(self, seconds: float | None) -> Iterator[None]:
        """Within this block, whatever still runs after the seconds is stopped, as a failure."""
        if seconds is not None and not seconds > 0:
            raise BadInput(f"The time limit must be above 0 seconds, not {seconds:g}.")
        outer = self._time_limit
        self._time_limit = outer if seconds is None else (seconds, time.monotonic() + seconds)
        try:
            yield
        finally:
            self._time_limit = outer

    def _require(self, ability: type[Any], refusal: str) -> None:
        if not self.can(ability):
            raise BadInput(refusal)

    def _ask[T](self, question: Callable[[Controller], T]) -> T:
        return cast(T, self._call("question", question))

    def _ask_statements[T](self, question: Callable[[SupportsStatements], T]) -> T:
        self._require(SupportsStatements, "This kind of model has no statements to stop at.")
        return self._ask(lambda debugger: question(cast(SupportsStatements, debugger.target)))

    def _in_frame[T](self, frame: int | None, question: Callable[[Target], T]) -> T:
        def ask(debugger: Controller) -> T:
            with debugger.timeline.in_frame(frame):
                return question(debugger.target)

        return self._ask(ask)

    def _anchored(self, expression: str, frame: int | None) -> str:
        """An expression to follow over time. An agent's own variable stays that agent's."""
        if not self.can(SupportsStatements):
            return expression
        return self._in_frame(
            frame, lambda target: cast(SupportsStatements, target).anchored(expression)
        )

    def _call(self, event: str, *arguments: Any) -> Any:
        future = self._owner.submit(event, *arguments)
        if not self._await(future) and isinstance(future.exception(), Halted):
            raise NldebugError(self._out_of_time())
        return future.result()

    def _await(self, future: Future[Any]) -> bool:
        """Wait for an answer, and force one at Ctrl-C or the time limit. False at the limit."""
        try:
            if self._owner.wait(future, self._time_limit[1] if self._time_limit else None):
                return True
        except KeyboardInterrupt:
            self._owner.break_in(future)
            raise
        self._owner.break_in(future, SHORTEST_GRACE)
        return False

    def _time_out_at(self, stop: Stop) -> Failure:
        if stop.place is None:
            return Failure(self._out_of_time())
        frames = self.read(lambda target: target.frames()).result()
        stack = tuple(Frame(f.place.procedure, f.place.file, f.place.line) for f in frames)
        place = stop.place
        return Failure(self._out_of_time(), place.file, place.line, place.agent, stack)

    def _out_of_time(self) -> str:
        assert self._time_limit is not None
        self._circumstances.timeout = self._time_limit[0]
        return f"Timed out after {self._time_limit[0]:g} s."
