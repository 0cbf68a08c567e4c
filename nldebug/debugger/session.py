"""A model under the debugger. Every front end, and the Python API, goes through a session."""

import math
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, cast

from nldebug.debugger import describe
from nldebug.debugger.debugger import Debugger
from nldebug.debugger.events import Breakpoint, Event, Intervention, Sampled, Status, Stop
from nldebug.debugger.owner import SHORTEST_GRACE, Listener, Owner
from nldebug.debugger.pacer import Clock, checked_scale
from nldebug.debugger.run import Goal
from nldebug.debugger.target import (
    About,
    Check,
    Console,
    Entity,
    Exports,
    Injects,
    Launch,
    Sample,
    SmallSteps,
    Table,
    Target,
)
from nldebug.errors import BadInput, Failure, Halted, NldebugError
from nldebug.outputs import replacing

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class RunFailed(NldebugError):
    """An error, a failed assertion or a time-out. The session is paused with the world intact."""

    def __init__(self, session: "Session", stop: Stop) -> None:
        super().__init__(session.explain(stop))
        self.session = session
        self.stop = stop


class Session:
    """Any thread may call a session. Ctrl-C during a call pauses the model, then is raised."""

    def __init__(
        self,
        launch: Launch,
        load: Callable[[Console], Target],
        listeners: Sequence[Listener] = (),
        clock: Clock | None = None,
    ) -> None:
        """Load the model. It is not set up until `reset`."""
        self.launch = launch
        self._watches: list[str] = []
        self._time_limit: tuple[float, float] | None = None
        self._owner = Owner(load, clock or Clock(), list(listeners))
        self._close = weakref.finalize(self, self._owner.close)
        self._owner.wait(self._owner.loaded)
        self._debugger = self._owner.debugger

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = describe.moment(self.step, self.time)
        return f"<Session {self.launch.model}, seed {self.seed}: {self.status.mode}, {place}>"

    # Where it stands. None of these waits for the model.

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
        """The god events and injections since the last reset."""
        return list(self._debugger.journal)

    @property
    def breakpoints(self) -> list[Breakpoint]:
        return self._debugger.breakpoints.all()

    def can(self, ability: type[Any]) -> bool:
        """Whether the target has one of the optional protocols, such as `SmallSteps`."""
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
        return "\n".join(describe.stop(stop, self.seed, self.repeat_command(stop), self.journal))

    def repeat_command(self, stop: Stop, verb: Literal["run", "debug"] = "run") -> str:
        """The command line that gets to this stop again, god events aside."""
        asserted = [p.check for p in self.breakpoints if p.check.assertion and p.enabled]
        return describe.command(verb, self.launch, self.about, stop, asserted, self.format)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call the listener, on the session's thread, with every event. Gives the way to end it."""
        listeners = self._owner.listeners
        listeners.append(listener)
        return lambda: listeners.remove(listener) if listener in listeners else None

    # Running.

    def run(
        self,
        steps: int | None = None,
        *,
        until: str | None = None,
        until_time: float | None = None,
        realtime: float | None = None,
    ) -> Stop:
        """Run to a limit, a breakpoint or the model's end. Raises RunFailed if the model fails."""
        return self.wait(self.start(steps, until=until, until_time=until_time, realtime=realtime))

    def start(
        self,
        steps: int | None = None,
        *,
        until: str | None = None,
        until_time: float | None = None,
        realtime: float | None = None,
    ) -> Future[Stop]:
        """As `run`, but return at once."""
        if steps is not None and (steps < 0 or steps != int(steps)):
            raise BadInput(f"The number of steps must be a whole number from 0 up, not {steps}.")
        if until_time is not None and math.isnan(until_time):
            raise BadInput("The time to run until must be a number.")
        scale = None if realtime is None else checked_scale(realtime)
        goal = Goal(None if steps is None else int(steps), until_time, until, scale)
        return self._owner.submit("run" if scale is None else "run in real time", goal)

    def wait(self, run: Future[Stop]) -> Stop:
        """The end of a run that `start` began."""
        in_time = self._await(run)
        stop = run.result()
        if not in_time and stop.reason == "paused":
            stop = replace(stop, reason="timeout", failure=Failure(self._out_of_time()))
        if stop.failure is not None:
            raise RunFailed(self, stop)
        return stop

    def advance(self, steps: int = 1) -> Stop:
        """Take big steps."""
        return self.run(steps)

    def small_step(self) -> Stop:
        self._require(SmallSteps, "This model can only be stepped in whole steps: use advance.")
        return self.wait(self._owner.submit("small step", Goal()))

    def pause(self) -> None:
        """Ask for a pause after the current step, and return at once."""
        self._owner.submit("pause")

    def halt(self) -> None:
        """Pause now, abandoning the current step if it does not end soon."""
        self._owner.break_in(self._owner.submit("pause"))

    def set_scale(self, scale: float | None) -> None:
        """Change the pace of the run in progress: a scale of real time, or None for flat out."""
        if scale is not None:
            self._call("scale", checked_scale(scale))
        elif self.status.mode != "flat out":
            self._call("full speed")

    def reset(self) -> Stop:
        """Back to step 0, keeping the seed, settings and breakpoints."""
        return self.wait(self._owner.submit("reset"))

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

    # Breakpoints and watches.

    def break_if(
        self, condition: str, *, among: str | None = None, once: bool = False, skip: int = 0
    ) -> Breakpoint:
        """Stop after a step that leaves the condition true, for the model or for any of a group."""
        return self.add_breakpoint(Check(condition, among), once=once, skip=skip)

    def break_on(
        self,
        event: Literal["birth", "death"],
        among: str | None = None,
        *,
        once: bool = False,
        skip: int = 0,
    ) -> Breakpoint:
        """Stop after a step that created, or removed, any of a group."""
        if event not in ("birth", "death"):
            raise BadInput(f"A breakpoint can be on birth or on death, not on {event}.")
        return self.add_breakpoint(Check(among=among, event=event), once=once, skip=skip)

    def require(self, condition: str) -> Breakpoint:
        """Add an assertion: the run fails after a reset or a step that leaves it false."""
        return self.add_breakpoint(Check(condition, assertion=True))

    def add_breakpoint(self, check: Check, *, once: bool = False, skip: int = 0) -> Breakpoint:
        return cast(Breakpoint, self._call("add breakpoint", check, once, skip))

    def delete(self, number: int) -> None:
        self._call("delete breakpoint", number)

    def enable(self, number: int, enabled: bool = True) -> Breakpoint:
        return cast(Breakpoint, self._call("change breakpoint", number, {"enabled": enabled}))

    def disable(self, number: int) -> Breakpoint:
        return self.enable(number, False)

    def edit(self, number: int, check: Check, *, once: bool = False) -> Breakpoint:
        """Give a breakpoint another question, and switch it on."""
        changes = {"check": check, "once": once, "enabled": True, "hits": 0}
        return cast(Breakpoint, self._call("change breakpoint", number, changes))

    def skip(self, number: int, hits: int) -> Breakpoint:
        """Let the breakpoint pass until it has been hit this many times."""
        return cast(Breakpoint, self._call("change breakpoint", number, {"skip": hits}))

    def watch(self, expression: str) -> None:
        self.accept(expression)
        if expression not in self._watches:
            self._watches.append(expression)

    def unwatch(self, expression: str) -> None:
        if expression not in self._watches:
            raise BadInput(f"`{expression}` is not being watched.")
        self._watches.remove(expression)

    @property
    def watched(self) -> list[str]:
        return list(self._watches)

    def watches(self) -> dict[str, Any]:
        """Each watch with its value now. One that fails has its error in place of a value."""
        watched = list(self._watches)
        return self._ask(lambda debugger: {each: debugger.value_or_error(each) for each in watched})

    def sample(self, expressions: Sequence[str], *, must_succeed: bool = False) -> None:
        """Send these expressions' values to listeners: now, if set up, and after every step."""
        self._ask(lambda debugger: debugger.sample(expressions, must_succeed))

    def record(self, *expressions: str, steps: int | None = None, **limits: Any) -> "pd.DataFrame":
        """Run as `run` does, and give the expressions' values at the start and after each step.

        A value is missing where its expression failed.
        """
        import pandas as pd

        samples: list[Sample] = []

        def collect(event: Event) -> None:
            if isinstance(event, Sampled):
                samples.extend(event.samples)

        before, strictly = self._debugger.sampled, self._debugger.samples_must_succeed
        unsubscribe = self.subscribe(collect)
        try:
            self.sample(expressions)
            self.run(steps, **limits)
        finally:
            unsubscribe()
            self.sample(before, must_succeed=strictly)
        rows = [
            [row.time, *(None if isinstance(v, NldebugError) else v for v in row.values)]
            for row in samples
        ]
        index = pd.Index([row.step for row in samples], name="step")
        return pd.DataFrame(rows, index=index, columns=["time", *expressions])

    # Looking.

    def accept(self, expression: str) -> None:
        """Raise BadInput unless the expression compiles, and HasEffects if it has any."""
        self._ask(lambda debugger: debugger.target.accept(expression))

    def evaluate(self, expression: str, *, allow_effects: bool = False) -> Any:
        """The value of an expression. One that could change the world is refused by default."""

        def evaluate(debugger: Debugger) -> Any:
            if not allow_effects:
                debugger.target.accept(expression)
            return debugger.target.evaluate(expression)

        return self._ask(evaluate)

    def inspect(self, what: str | None = None) -> Entity | Table:
        """The variables of one entity, of a group, or by default of the model as a whole."""
        return self._ask(lambda debugger: debugger.target.inspect(what))

    def table(self, group: str) -> "pd.DataFrame":
        """The variables of a group's members, one row for each."""
        import pandas as pd

        found = self.inspect(group)
        if isinstance(found, Entity):
            found = Table([found.name], {name: [value] for name, value in found.variables.items()})
        return pd.DataFrame(dict(found.columns), index=pd.Index(found.names, name="entity"))

    def groups(self) -> Sequence[str]:
        return self._ask(lambda debugger: debugger.target.groups())

    def names(self) -> Sequence[str]:
        """The model's own words, for completion."""
        return self._ask(lambda debugger: debugger.target.names())

    def position(self) -> str | None:
        """The small step that comes next, or None between steps."""
        if not self.can(SmallSteps):
            return None
        return self._ask(lambda debugger: cast(SmallSteps, debugger.target).position())

    def read(self, reading: Callable[[Any], T]) -> Future[T]:
        """Call a function with the target, on its thread and between steps. Returns at once.

        This is the way to an optional protocol. The function must change nothing.
        """
        return self._owner.submit("question", lambda debugger: reading(debugger.target))

    def export_world(self, path: str | Path) -> None:
        self._require(Exports, "This kind of model has no world to export.")
        with replacing(Path(path)) as draft:
            self._ask(lambda debugger: cast(Exports, debugger.target).export_world(draft))

    # God events and injection.

    def set(self, variable: str, value: Any, *, of: object = None) -> None:
        """Give a variable a value: the model's own, or that of an entity or of each of a group."""
        entity = None if of is None else str(of)
        words = f"set {variable}{f' of {entity}' if entity else ''} to {value!r}"
        self._call("god event", words, lambda target: target.modify(entity, variable, value))

    def assign(self, text: str) -> None:
        """As `set` at the prompt."""
        self._call("god event", f"set {text}", lambda target: target.assign(text))

    def do(self, code: str) -> None:
        """Run any code in the model's language."""
        self._call("god event", f"do {code}", lambda target: target.execute(code))

    def inject(self, port: str, value: Any, *, at: float | None = None) -> None:
        """Deliver a value to an input port, now or at a later simulated time."""
        self._require(Injects, "This kind of model has no ports to inject into: use do or set.")
        words = f"inject {port} {value!r}" + ("" if at is None else f" at {at}")
        self._call("inject", words, lambda target: target.inject(port, value, at))

    def _require(self, ability: type[Any], refusal: str) -> None:
        if not self.can(ability):
            raise BadInput(refusal)

    def _ask(self, question: Callable[[Debugger], T]) -> T:
        return cast(T, self._call("question", question))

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

    def _out_of_time(self) -> str:
        assert self._time_limit is not None
        return f"Timed out after {self._time_limit[0]:g} s."
