"""A model under the debugger. Every front end, and the Python API, goes through a session."""

import math
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self, cast

lazy import pandas as pd

from nldebug.debugger import describe
from nldebug.debugger.answers import checked_answers
from nldebug.debugger.arguments import column_for, is_array, native, texts
from nldebug.debugger.calls import BlockingCalls
from nldebug.debugger.capabilities import (
    JudgesByEffect,
    SupportsExport,
    SupportsIdleTime,
    SupportsInjection,
    SupportsReplay,
    SupportsSmallSteps,
    SupportsSnapshots,
)
from nldebug.debugger.circumstances import Circumstances
from nldebug.debugger.controller import Controller, TravelPlan
from nldebug.debugger.events import Breakpoint, Event, Intervention, Sampled, Status, Stop
from nldebug.debugger.file_system import SupportsClosingFiles
from nldebug.debugger.history.journal import Entry
from nldebug.debugger.history.reverse import ReverseExecution
from nldebug.debugger.pacer import Clock, checked_scale
from nldebug.debugger.repeating import limit_options
from nldebug.debugger.run import StopCondition
from nldebug.debugger.statements import (
    Listing,
    Place,
    StackFrame,
    StepKind,
    StepRequest,
    SupportsStatements,
)
from nldebug.debugger.stepper import SLICE_SECONDS
from nldebug.debugger.target import (
    About,
    Check,
    Entity,
    Launch,
    Mark,
    Sample,
    Table,
    Target,
    TargetIO,
)
from nldebug.debugger.target_thread import Listener, TargetThread
from nldebug.debugger.travel import TravelPlanner
from nldebug.debugger.used_files import named_files
from nldebug.debugger.user import User
from nldebug.errors import BadInput, ModelError, NldebugError, place_of
from nldebug.outputs import refuse_overwrites, replacing
lazy from nldebug.debugger.history import replay_file
lazy from nldebug.debugger.history.replay_file import Recording


class RunFailed(NldebugError):
    """An error, failed assertion, time-out or parted replay. The session is paused there."""

    def __init__(self, session: Session, stop: Stop) -> None:
        super().__init__(session.explain(stop))
        self.session = session
        self.stop = stop


def whole_steps(steps: float) -> int:
    if not 0 <= steps < math.inf or steps != int(steps):
        raise BadInput(f"The number of steps must be a whole number from 0 up, not {steps}.")
    return int(steps)


class Session:
    """One open model, and the commands that run, stop, inspect and change it.

    Any thread may call a session. Ctrl-C during a call pauses the model, then is raised. A call
    whose name begins with `start` returns at once, with a future for `wait`.

    Inside a step, and after an error, `frame` says whose view to take: 0 is the innermost frame,
    with its agent and locals, and None is the model as a whole.
    """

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
        thread = TargetThread(launch, load, clock or Clock(), list(listeners))
        self._thread = thread
        self._calls = BlockingCalls(thread, self._circumstances)
        # Not through `self`: a cycle would keep a session that was dropped from being closed.
        self._planner = TravelPlanner(lambda: thread.user)
        self._close = weakref.finalize(self, self._thread.close_and_warn)
        self._controller = self._thread.await_loading()

    def close(self) -> None:
        """Also closes the model's files, and raises ModelError if one could not be written."""
        if self._close.detach():
            self._thread.close()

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

    # Where the session stands. None of these waits for the model.

    @property
    def seed(self) -> int:
        return self.launch.seed

    @property
    def about(self) -> About:
        return self._controller.target.about

    @property
    def status(self) -> Status:
        return self._controller.status

    @property
    def step(self) -> int:
        return self.status.step

    @property
    def time(self) -> float | None:
        return self.status.time

    @property
    def last_stop(self) -> Stop:
        return self._controller.last_stop

    @property
    def journal(self) -> list[Intervention]:
        """The god events and injections that led to this moment."""
        return self._controller.timeline.journal.interventions()

    @property
    def breakpoints(self) -> list[Breakpoint]:
        return self._controller.breakpoints.all()

    @property
    def user(self) -> User:
        """Who answers the model's questions and moves its mouse."""
        return self._thread.user

    @user.setter
    def user(self, user: User) -> None:
        self._thread.user = user

    def preset_answers(self, answers: Any) -> None:
        """Answer the model's dialogs and move its mouse as `--answers` says."""
        self._thread.input_log.preset = checked_answers(answers)

    def can(self, ability: type[Any]) -> bool:
        """Whether the session offers one of the optional protocols, such as `SmallSteps`."""
        if ability is SupportsStatements:
            return self._controller.stepper.statements is not None
        if ability is SupportsReplay:
            return self._controller.timeline.keeps_history
        if ability is SupportsSnapshots:
            return self._controller.timeline.has_snapshots
        return isinstance(self._controller.target, ability)

    def format(self, value: Any) -> str:
        """A value as the model's language writes it."""
        return self._controller.target.format(value)

    def plain(self, value: Any) -> Any:
        """A value as JSON can hold it."""
        return self._controller.target.plain(value)

    def explain(self, stop: Stop | None = None) -> str:
        """A stop in words, by default the last one."""
        stop = stop or self.last_stop
        repeat = self.repeat_command(stop) if stop.failure else ""
        return "\n".join(describe.stop(stop, self.seed, repeat, self.journal))

    def repeat_command(self, stop: Stop, verb: Literal["run", "debug"] = "run") -> str:
        """The command line that gets to this stop again."""
        journal = self._controller.timeline.journal
        asserted, causes = self._circumstances.of(
            stop, journal, self.breakpoints, self.can(SupportsIdleTime)
        )
        if self.timeout_option is not None:
            causes = replace(causes, timeout=self.timeout_option)
        return describe.command(verb, self.launch, self.about, stop, asserted, self.format, causes)

    def inputs(self, *code: str) -> set[Path]:
        """The files that the model has used so far, and those that it or this code names."""
        target = self._controller.target
        used = self.protected | self._thread.used_files.paths
        if isinstance(target, SupportsReplay):
            used |= named_files(target.files(), self.launch, code)
        return used

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call the listener, on the model's thread, with every event. Gives the way to end it."""
        listeners = self._thread.listeners
        listeners.append(listener)
        return lambda: listeners.remove(listener) if listener in listeners else None

    def read[T](self, reading: Callable[[Any], T]) -> Future[T]:
        """Call a function with the target, on its thread and while it rests. Returns at once.

        This is the way to an optional protocol. The function must change nothing.
        """
        return self._thread.submit("question", lambda controller: reading(controller.target))

    # Waiting.

    def close_files(self) -> None:
        """At the end of a run: close the model's files, as `close` would, but stay open."""
        if self.can(SupportsClosingFiles):
            self._calls.ask(
                lambda controller: cast(SupportsClosingFiles, controller.target).close_files()
            )

    def on_waiting_thread[T](self, callback: Callable[[], T]) -> T:
        """For a `User`: have whichever thread waits for the session do this. Ctrl-C halts."""
        return cast(T, self._thread.on_waiting_thread(callback))

    def wait(self, run: Future[Stop]) -> Stop:
        """The end of a run that was started. Raises RunFailed if it ended in a failure."""
        stop = self._calls.wait_for_stop(run)
        if stop.failure is not None:
            raise RunFailed(self, stop)
        return stop

    def time_limit(self, seconds: float | None) -> AbstractContextManager[None]:
        """Within this block, whatever still runs after the seconds is stopped, as a failure."""
        return self._calls.time_limit(seconds)

    # Running, stepping and pausing.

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
        slice_seconds: float = SLICE_SECONDS,
    ) -> Future[Stop]:
        """As `run`, but return at once."""
        if until_time is not None and math.isnan(until_time):
            raise BadInput("The time to run until must be a number.")
        scale = None if realtime is None else checked_scale(realtime)
        condition = StopCondition(
            None if steps is None else whole_steps(steps), until_time, until, scale
        )
        condition = replace(condition, slice_seconds=slice_seconds)
        last_step = None if condition.steps is None else self.step + condition.steps
        self._circumstances.limits = limit_options(last_step, until_time, until, realtime)
        return self._thread.submit("run" if scale is None else "run in real time", condition)

    def advance(self, steps: int = 1) -> Stop:
        """Take big steps. From inside a step, the first completes it."""
        return self.run(steps)

    def run_to_mark(self, mark: Mark) -> Stop:
        """Go to a place inside the current step, as the journal notes it."""
        return self.wait(self._thread.submit("run", StopCondition(steps=1, mark=mark)))

    def idle_until(self, time: float) -> None:
        """Let simulated time pass, at most until the next step is due."""
        self._require(SupportsIdleTime, "In this kind of model, no time passes between steps.")
        self._calls.ask(
            lambda controller: cast(SupportsIdleTime, controller.target).idle_until(time)
        )

    def small_step(self, kind: StepKind = "step", *, follow: bool = True) -> Stop:
        """To the next statement or phase: into calls (`step`), over (`next`) or out (`finish`).

        With `follow`, it keeps to the current agent rather than to whoever runs next.
        """
        return self.wait(self.start_small_step(kind, follow=follow))

    def start_small_step(self, kind: StepKind = "step", *, follow: bool = True) -> Future[Stop]:
        if kind not in ("step", "next", "finish"):
            raise BadInput(f"A small step is step, next or finish, not {kind}.")
        if kind == "finish" and self.last_stop.inside is None:
            raise BadInput("No step has been begun. To take a whole one: advance")
        if not self.can(SupportsStatements):
            self._require(
                SupportsSmallSteps, "This model can only be stepped in whole steps: use advance."
            )
            if kind == "finish":
                return self.start(1)
        return self._thread.submit(
            "small step", StopCondition(step_request=StepRequest(kind, follow))
        )

    def pause(self) -> None:
        """Ask for a pause after the current step, and return at once.

        A step that does not end soon is parked at its next statement, where the model has any.
        """
        self._thread.pause()

    def halt(self) -> None:
        """Pause now. A step that can be neither ended nor parked soon is abandoned."""
        self._thread.break_in(self._thread.submit("pause"))

    def set_scale(self, scale: float | None) -> None:
        """Change the pace of the run in progress: a scale of real time, or None for flat out."""
        if scale is not None:
            self._calls.call("scale", checked_scale(scale))
        elif self.status.mode != "flat out":
            self._calls.call("full speed")

    def reset(self) -> Stop:
        """Back to step 0, keeping the seed, settings and breakpoints, and dropping the history."""
        return self.wait(self.start_reset())

    def start_reset(self) -> Future[Stop]:
        self._circumstances.forget_run()
        return self._thread.submit("reset")

    # Going back, and to any other moment. Each can be given up with `pause` or Ctrl-C.

    @property
    def journal_ahead(self) -> list[Intervention]:
        """In the past, the god events and injections that going forward will meet again."""
        return self._controller.timeline.journal.interventions(ahead=True)

    def back(self, steps: int = 1) -> Stop:
        """Go back by big steps. From inside a step, the first leads to its start."""
        return self.wait(self.start_back(steps))

    def start_back(self, steps: int = 1) -> Future[Stop]:
        count = whole_steps(steps)
        return self._travel(self._planner.back(lambda reverse: reverse.back(count)))

    def goto(self, step: int) -> Stop:
        """Go to a step, before or after this one, as it was left. No breakpoint stops this."""
        return self.wait(self.start_goto(step))

    def start_goto(self, step: int) -> Future[Stop]:
        count = whole_steps(step)
        if count > self.step:
            return self._travel(lambda controller: controller.reverse.goto(count))
        return self._travel(self._planner.back(lambda reverse: reverse.goto(count)))

    def step_back(self, *, follow: bool = True) -> Stop:
        """Go back by one statement or phase; with `follow`, to one of the current agent's."""
        return self.wait(self.start_step_back(follow=follow))

    def start_step_back(self, *, follow: bool = True) -> Future[Stop]:
        if not self.can(SupportsStatements):
            self._require(SupportsSmallSteps, "This model can only go back by whole steps.")
        return self._travel(self._planner.back(lambda reverse: reverse.step_back(follow)))

    def reverse_continue(self) -> Stop:
        """Go back to the last moment at which one of the breakpoints would have stopped the run."""
        return self.wait(self.start_reverse_continue())

    def start_reverse_continue(self) -> Future[Stop]:
        return self._travel(self._planner.back(ReverseExecution.reverse_continue))

    def why(self, expression: str, *, frame: int | None = 0) -> Stop:
        """Go back to the last change of a value. Asked again from there, to the one before."""
        return self.wait(self.start_why(expression, frame=frame))

    def start_why(self, expression: str, *, frame: int | None = 0) -> Future[Stop]:
        return self._travel(self._planner.why(expression, frame))

    def undo(self) -> Stop:
        """Go back to before the last god event or injection, and forget it and what followed."""
        return self.wait(self.start_undo())

    def start_undo(self) -> Future[Stop]:
        return self._travel(self._planner.back(ReverseExecution.undo))

    def reload(self) -> Stop:
        """Read the model's files again, and run the new code to this step, god events included."""
        return self.wait(self.start_reload())

    def start_reload(self) -> Future[Stop]:
        self._require(SupportsReplay, "This session keeps no history, which reloading needs.")
        return self._travel(lambda controller: controller.reverse.reload())

    def replay(self, recording: Recording) -> Stop:
        """Take over a recorded run, and go to where it was saved."""
        return self.wait(self.start_replay(recording))

    def start_replay(self, recording: Recording) -> Future[Stop]:
        return self._travel(self._planner.replay(recording, self._watches))

    def allow_repeated_effects(self) -> None:
        """Agree to go back even though a replay may write files, or the like, a second time."""
        self._planner.may_repeat_effects = True

    def save(self, path: str | Path) -> None:
        """Write a replay file, which opens this run again at this moment."""

        def write(controller: Controller) -> None:
            replay_file.write(
                Path(path),
                self.launch,
                controller.timeline,
                controller.breakpoints,
                list(self._watches),
            )
            if halt := controller.timeline.journal.first("halt"):
                controller.warn(f"{halt.halt_in_words()}, so {path} ends before it.")

        refuse_overwrites({"Saving to": Path(path)}, self.inputs())
        self._calls.ask(write)

    # Breakpoints and assertions.

    def break_if(
        self, condition: str, *, among: str | None = None, once: bool = False, skip: int = 0
    ) -> Breakpoint:
        """Stop after a step that leaves the condition true, for the model or for any of a group."""
        return self.add_breakpoint(Check(condition, among), once=once, skip=skip)

    def break_on(
        self,
        event: Literal["birth", "death"],
        among: str | None = None,
        condition: str | None = None,
        *,
        once: bool = False,
        skip: int = 0,
    ) -> Breakpoint:
        """Stop after a step that created, or removed, any of a group that meets the condition."""
        if event not in ("birth", "death"):
            raise BadInput(f"A breakpoint can be on birth or on death, not on {event}.")
        return self.add_breakpoint(Check(condition, among, event), once=once, skip=skip)

    def break_at(
        self, place: int | str, condition: str | None = None, *, once: bool = False, skip: int = 0
    ) -> Breakpoint:
        """Stop before a line, `FILE:LINE` or procedure, if the condition holds for its agent."""
        return self.add_breakpoint(Check(condition, place=str(place)), once=once, skip=skip)

    def log_at(self, place: int | str, expression: str, condition: str | None = None) -> Breakpoint:
        """Print an expression each time a line is reached, and go on."""
        return self.add_breakpoint(Check(condition, place=str(place), log=expression))

    def break_on_change(self, expression: str, *, once: bool = False, skip: int = 0) -> Breakpoint:
        """Stop right after the statement, or the step, that changes the expression's value."""
        return self.add_breakpoint(Check(changes=expression), once=once, skip=skip)

    def require(self, condition: str) -> Breakpoint:
        """Add an assertion: the run fails after a reset or a step that leaves it false."""
        return self.add_breakpoint(Check(condition, assertion=True))

    def add_breakpoint(
        self, check: Check, *, once: bool = False, skip: int = 0, frame: int | None = 0
    ) -> Breakpoint:
        located = self._located(check, frame)
        point = cast(Breakpoint, self._calls.call("add breakpoint", located, once, skip))
        if self.step or self.journal:
            self._circumstances.added_after[point.number] = self.step
        return point

    def delete(self, number: int) -> None:
        self._calls.call("delete breakpoint", number)

    def enable(self, number: int, enabled: bool = True) -> Breakpoint:
        return self._change(number, enabled=enabled)

    def disable(self, number: int) -> Breakpoint:
        return self.enable(number, False)

    def edit(self, number: int, check: Check, *, once: bool = False) -> Breakpoint:
        """Give a breakpoint another question, and switch it on."""
        return self._change(number, check=self._located(check), once=once, enabled=True, hits=0)

    def skip(self, number: int, hits: int) -> Breakpoint:
        """Let the breakpoint pass until it has been hit this many times."""
        return self._change(number, skip=hits)

    # Questions, which change nothing.

    def validate(self, expression: str) -> None:
        """Raise BadInput unless the expression compiles, and HasEffects if it has any."""
        self._calls.ask_in_frame(None, lambda target: target.validate(expression))

    def evaluate(
        self, expression: str, *, frame: int | None = 0, allow_effects: bool = False
    ) -> Any:
        """The value of an expression. What it would change is refused or undone, by default."""

        def evaluate(target: Target) -> Any:
            if not allow_effects:
                target.validate(expression)
            elif isinstance(target, JudgesByEffect):
                return target.evaluate_with_effects(expression)
            return target.evaluate(expression)

        return self._calls.ask_in_frame(frame, evaluate)

    def inspect(self, what: str | None = None, *, frame: int | None = 0) -> Entity | Table:
        """The variables of one entity, of a group, or by default of the model as a whole."""
        return self._calls.ask_in_frame(frame, lambda target: target.inspect(what))

    def table(self, group: str, *, frame: int | None = 0) -> pd.DataFrame:
        """The variables of a group's members, one row for each."""
        found = self.inspect(group, frame=frame)
        if isinstance(found, Entity):
            found = Table([found.name], {name: [value] for name, value in found.variables.items()})
        return pd.DataFrame(dict(found.columns), index=pd.Index(found.names, name="entity"))

    def groups(self) -> Sequence[str]:
        return self._calls.ask(lambda controller: controller.target.groups())

    def names(self) -> Sequence[str]:
        """The model's own words, for completion."""
        return self._calls.ask(lambda controller: controller.target.names())

    def position(self) -> str | None:
        """The phase that comes next, or None between steps."""
        if not self.can(SupportsSmallSteps):
            return None
        return self._calls.ask(
            lambda controller: cast(SupportsSmallSteps, controller.target).position()
        )

    def frames(self) -> Sequence[StackFrame]:
        """The stack inside a step or after an error, innermost first. Empty between steps."""
        return (
            self._ask_statements(lambda target: target.frames())
            if self.can(SupportsStatements)
            else ()
        )

    def locate(self, place: int | str) -> Place:
        """The first statement of a line, `FILE:LINE` or procedure."""
        return self._ask_statements(lambda target: target.locate(str(place)))

    def listings(self) -> Sequence[Listing]:
        """The model's code, by file."""
        return self._ask_statements(lambda target: target.listings())

    def lines_run(self) -> Mapping[str, frozenset[int]]:
        """By file, in a session that was opened with coverage."""
        return self._ask_statements(lambda target: target.lines_run())

    def export_world(self, path: str | Path) -> None:
        self._require(SupportsExport, "This kind of model has no world to export.")
        refuse_overwrites({"Exporting to": Path(path)}, self.inputs())
        with replacing(Path(path)) as draft:
            self._calls.ask(
                lambda controller: cast(SupportsExport, controller.target).export_world(draft)
            )

    @property
    def watched(self) -> list[str]:
        return list(self._watches)

    def watch(self, expression: str, *, frame: int | None = 0) -> str:
        """Gives the watch's text. For a variable of the frame's agent, that names the agent."""
        expression = self._anchored(expression, frame)
        self.validate(expression)
        if expression not in self._watches:
            self._watches.append(expression)
        return expression

    def unwatch(self, expression: str, *, frame: int | None = 0) -> None:
        if expression not in self._watches:
            expression = self._anchored(expression, frame)
        if expression not in self._watches:
            raise BadInput(f"`{expression}` is not being watched.")
        self._watches.remove(expression)

    def watches(self) -> dict[str, Any]:
        """Each watch with its value now. One that fails has its error in place of a value."""
        watched = list(self._watches)
        values = self._calls.ask(lambda controller: controller.stepper.sample(watched).values)
        return dict(zip(watched, values, strict=True))

    def sample(self, expressions: Sequence[str], *, must_succeed: bool = False) -> None:
        """Send these expressions' values to listeners: now, if set up, and after every step."""
        self._calls.ask(lambda controller: controller.sample(texts(expressions), must_succeed))

    def record(
        self, *expressions: str | Iterable[str], steps: int | None = None, **limits: Any
    ) -> pd.DataFrame:
        """Run as `run` does, and give the expressions' values at the start and after each step.

        A value is missing where its expression failed.
        """
        columns = [text for each in expressions for text in texts(each)]
        samples: list[Sample] = []

        def collect(event: Event) -> None:
            if isinstance(event, Sampled):
                samples.extend(event.samples)

        before = self._controller.sampled
        strictly = self._controller.samples_must_succeed
        unsubscribe = self.subscribe(collect)
        try:
            self.sample(columns)
            self.run(steps, **limits)
        finally:
            unsubscribe()
            self.sample(before, must_succeed=strictly)
        rows = [
            [row.time, *(None if isinstance(v, NldebugError) else v for v in row.values)]
            for row in samples
        ]
        index = pd.Index([row.step for row in samples], name="step")
        return pd.DataFrame(rows, index=index, columns=["time", *columns])

    # God events and injection. In the past, each starts a new future.

    def set(self, variable: str, value: Any, *, of: object = None, frame: int | None = 0) -> None:
        """Give a variable a value: the model's own, or that of an entity or of each of a group.

        For a group, a pandas Series or a NumPy array holds one value for each member.
        """
        entity = None if of is None else str(of)
        if entity is not None and is_array(value):
            found = self._calls.ask_in_frame(frame, lambda target: target.inspect(entity))
            if isinstance(found, Table):
                value = column_for(found.names, value, entity)
        arguments = entity, variable, deepcopy(native(value))
        self._intervene(Entry("modify", arguments, frame=frame))

    def assign(self, text: str, *, frame: int | None = 0) -> None:
        """As `set` at the prompt."""
        self._intervene(Entry("assign", (text,), frame=frame))

    def do(self, code: str, *, frame: int | None = 0) -> None:
        """Run any code in the model's language."""
        self._intervene(Entry("do", (code,), frame=frame))

    def inject(self, port: str, value: Any, *, at: float | None = None) -> None:
        """Deliver a value to an input port, now or at a later simulated time."""
        self._require(
            SupportsInjection, "This kind of model has no ports to inject into: use do or set."
        )
        self._calls.call("inject", Entry("inject", (port, deepcopy(native(value)), native(at))))

    def _require(self, ability: type[Any], refusal: str) -> None:
        if not self.can(ability):
            raise BadInput(refusal)

    def _ask_statements[T](self, question: Callable[[SupportsStatements], T]) -> T:
        self._require(SupportsStatements, "This kind of model has no statements to stop at.")
        return self._calls.ask(
            lambda controller: question(cast(SupportsStatements, controller.target))
        )

    def _change(self, number: int, **changes: Any) -> Breakpoint:
        return cast(Breakpoint, self._calls.call("change breakpoint", number, changes))

    def _located(self, check: Check, frame: int | None = 0) -> Check:
        """A line becomes that of its statement. A procedure keeps its name, to survive edits."""
        if check.changes is not None:
            return replace(check, changes=self._anchored(check.changes, frame))
        if (given := check.place) is None:
            return check
        place = self._ask_statements(lambda statements: statements.locate(given))
        if given.lower() == place.procedure:
            return replace(check, place=place.procedure)
        return replace(check, place=place_of(str(place.file), place.line))

    def _intervene(self, entry: Entry) -> None:
        journal = self._controller.timeline.journal
        before = journal.cursor
        try:
            self._calls.call("god event", entry)
        except ModelError:
            self._circumstances.failed_events += journal.entries[before : journal.cursor]
            raise

    def _anchored(self, expression: str, frame: int | None) -> str:
        if not self.can(SupportsStatements):
            return expression
        return self._calls.ask(lambda controller: controller.anchored(expression, frame))

    def _travel(self, plan: TravelPlan) -> Future[Stop]:
        return self._thread.submit("travel", plan)
