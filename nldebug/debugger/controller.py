"""The statechart's guards and actions. Everything here runs on the thread that owns the target."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast, get_args

from nldebug.debugger.breakpoints import Breakpoints
from nldebug.debugger.capabilities import SupportsIdleTime, SupportsReplay
from nldebug.debugger.events import (
    Event,
    HistoryState,
    Mode,
    Notice,
    PausedState,
    Sampled,
    Status,
    Stop,
)
from nldebug.debugger.history.journal import Entry
from nldebug.debugger.history.reverse import ReplayTask, ReverseExecution, SeekResult
from nldebug.debugger.history.timeline import Timeline
from nldebug.debugger.pacer import Clock, Pacer, SpeedMeter
from nldebug.debugger.request import Request
from nldebug.debugger.run import Run, StopCondition
from nldebug.debugger.statecharts import start_chart
from nldebug.debugger.stepper import SETUP
from nldebug.debugger.target import AdvanceResult
from nldebug.errors import BadInput, Diverged, Failure, Halted, HasEffects, ModelError, NldebugError

LONGEST_WAIT = 0.1
"""A real-time wait is broken up, so that listeners see time move on."""

type TravelPlan = Callable[[Controller], ReplayTask[SeekResult]]
"""Gives the task that goes to another moment, or raises if that is refused."""

_MODES = frozenset(Mode)
_PAUSED_STATES = frozenset(get_args(PausedState.__value__))
_HISTORY_STATES = frozenset(get_args(HistoryState.__value__))
_REFUSALS: dict[Mode, str] = {
    Mode.NOT_SET_UP: "Setup did not complete. Mend the model or its settings, then reset.",
    Mode.PAUSED: "The model is not running.",
    Mode.FINISHED: "The model has finished. Reset it, or change it with a god event to go on.",
}


def _one_of(wanted: frozenset[str], states: Sequence[str]) -> Any:
    """The active state among those wanted, or None."""
    return next((state for state in states if state in wanted), None)


class Controller:
    """Runs statecharts/debugger.yaml for one target, and supplies its guards and actions."""

    def __init__(self, timeline: Timeline, clock: Clock, publish: Callable[[Event], None]) -> None:
        def warn(text: str) -> None:
            publish(Notice(text))

        self.timeline = timeline
        self.target = timeline.target
        self.stepper = timeline.stepper
        timeline.warn = warn
        self.breakpoints = Breakpoints(self.stepper, warn)
        self.sampled: Sequence[str] = ()
        self.samples_must_succeed = False
        self.status = Status()
        self.last_stop = Stop("reset", 0, None)
        self.step_seconds = 0.0
        """How long a step took lately, to tell a slow step from an endless one."""
        self._clock = clock
        self._publish = publish
        self.warn = warn
        self._pacer = Pacer(clock)
        self._run = Run(self.stepper, self.breakpoints, StopCondition())
        self.reverse = ReverseExecution(timeline, self.breakpoints, warn)
        self._replay_task: ReplayTask[SeekResult] | None = None
        self.requests: list[Request] = []
        """Those that have not been answered yet."""
        self._run_request = self._reset_request = Request("none")
        self._pending_stop: Stop | Exception | None = None
        self._stops: list[Stop] = []
        self._lag = 0.0
        self._meter = SpeedMeter(clock)
        self._chart = start_chart(
            "debugger", controller=self, breakpoints=self.breakpoints, pacer=self._pacer
        )
        self._chart.execute()

    # The session's loop calls these three.

    def poll_timeout(self) -> float | None:
        """How long the loop may wait for a command before the next turn."""
        states = self._chart.configuration
        if "waiting" in states:
            return min(max(self._pacer.wait_for(self._due()), 0), LONGEST_WAIT)
        return 0 if "computing" in states else None

    def turn(self) -> None:
        self._chart.queue("turn").execute()
        self._report()

    def handle(self, request: Request) -> None:
        self.requests.append(request)
        if "waiting" in self._chart.configuration:
            self._chart.queue("wake")
        self._chart.queue(request.event, request=request).execute()
        if not request.taken:
            running = "The model is running. Pause it first."
            request.fail(BadInput(_REFUSALS.get(self._mode(), running)))
        self._report()

    # Guards.

    def must_stop(self) -> bool:
        return self._pending_stop is not None

    def model_finished(self) -> bool:
        return self.timeline.has_finished()

    def is_set_up(self) -> bool:
        return self.stepper.is_set_up

    def has_failed(self) -> bool:
        return self.timeline.has_failed

    def is_inside_step(self) -> bool:
        return self.stepper.is_inside

    def is_due(self) -> bool:
        return self._pacer.wait_for(self._due()) <= 0

    # Actions.

    def begin(self, request: Request) -> None:
        condition: StopCondition = request.arguments[0]
        self._begin(request, condition)
        self._pacer.set_scale(condition.scale or self._pacer.scale)
        if self.stepper.statements:
            self.stepper.statements.set_step_request(condition.step_request)
        self._set_pending_stop(self._run.before_start)

    def plan_travel(self, request: Request) -> None:
        plan: TravelPlan = request.arguments[0]
        try:
            self._replay_task = plan(self)
        except Exception as refusal:
            request.fail(refusal)
            return
        self._begin(request, StopCondition())
        self._chart.queue("travel planned")

    def advance(self, due_by: float | None = None) -> None:
        self._set_pending_stop(lambda: self._slice(due_by))

    def advance_to_clock(self) -> None:
        self._lag = -self._pacer.wait_for(self._due())
        self.advance(self._pacer.position())

    def small_step(self) -> None:
        def one_part() -> Stop | None:
            stop = self._slice(small=True)
            phase = self.stepper.last_phase
            if phase is None:
                return stop
            return replace(stop or self._run.stop("small step"), small_step=phase)

        self._set_pending_stop(one_part)

    def travel(self) -> None:
        def one_slice() -> Stop | None:
            try:
                next(cast(ReplayTask[SeekResult], self._replay_task))
            except StopIteration as end:
                return self._run.arrive(end.value)
            return None

        self._set_pending_stop(one_slice)

    def start_clock(self) -> None:
        self._pacer.start(self.target.pace().now)

    def rescale(self, scale: float) -> None:
        position = min(self._pacer.position(), self._due())
        self._pacer.set_scale(scale)
        self._pacer.start(position)

    def let_time_pass(self) -> None:
        if isinstance(self.target, SupportsIdleTime):
            self.target.idle_until(min(self._pacer.position(), self._due()))

    def end_run(self) -> None:
        if self._replay_task:
            self._replay_task.close()
        if self.stepper.statements:
            self.stepper.statements.set_step_request(None)
        self._replay_task = None
        self._lag = 0.0
        self._finish_run(self._run_request)

    def reply(self, question: Callable[[Controller], Any]) -> Any:
        return question(self)

    def intervene(self, entry: Entry) -> None:
        journal = self.timeline.journal
        before = journal.cursor
        try:
            self.timeline.intervene(entry)
        finally:
            # One that failed may have done part of its work.
            if journal.cursor > before:
                self._chart.queue("changed")
                for made in journal.interventions()[-1:]:
                    self._publish(made)

    def prepare_reset(self, request: Request) -> None:
        request.taken = True
        self._reset_request = request

    def reset(self) -> None:
        self._run = Run(self.stepper, self.breakpoints, StopCondition())
        self._set_pending_stop(self._set_up_afresh)
        self._finish_run(self._reset_request)

    def sample(self, expressions: Sequence[str], must_succeed: bool) -> None:
        for expression in expressions:
            self.target.validate(expression)
        self.sampled = tuple(expressions)
        self.samples_must_succeed = must_succeed
        if self.sampled and self.stepper.is_set_up:
            self._publish(Sampled(self.sampled, [self.stepper.sample(self.sampled)]))

    def anchored(self, expression: str, frame: int | None) -> str:
        """An expression to follow over time. An agent's own variable stays that agent's."""
        if self.stepper.statements is None:
            return expression
        with self.timeline.in_frame(frame):
            return self.stepper.statements.anchored(expression)

    def _begin(self, request: Request, condition: StopCondition) -> None:
        request.taken = True
        self._run_request = request
        self._run = Run(self.stepper, self.breakpoints, condition)
        self._meter.restart(self.target.steps)

    def _slice(self, due_by: float | None = None, *, small: bool = False) -> Stop | None:
        started = self._clock.now()
        limit = self._run.limit(due_by)
        advance = self.timeline.advance(limit, self._run.checks(), self.sampled, small=small)
        if advance.steps and advance.error is None and not self.stepper.is_inside:
            self.step_seconds = (self._clock.now() - started) / advance.steps
        return self._stop_for(advance)

    def _set_up_afresh(self) -> Stop:
        has_run = self.status.mode != "not set up" or self.last_stop.reason != "reset"
        has_changed = has_run and isinstance(self.target, SupportsReplay) and self.target.reread()
        self.timeline.start_afresh()
        self.breakpoints.forget_hits()
        if has_changed:
            self.warn("The model has changed on disk. This is the new version.")
            self.breakpoints.revalidate()
        stop = None
        while stop is None and self.stepper.step == SETUP:
            stop = self._slice()
        return stop or self._run.stop("reset")

    def _set_pending_stop(self, work: Callable[[], Stop | None]) -> None:
        """An exception must not escape into the statechart, so it becomes the run's outcome."""
        try:
            self._pending_stop = work()
        except (ModelError, Halted) as error:
            self._pending_stop = self._run.stop_for_error(error)
        except Diverged as error:
            self._pending_stop = self._run.stop("diverged", failure=Failure(str(error)))
        except Exception as error:
            self._pending_stop = error

    def _stop_for(self, advance: AdvanceResult) -> Stop | None:
        if self.sampled and advance.samples:
            self._publish(Sampled(self.sampled, advance.samples))
        stop = self._run.stop_for(advance)
        if advance.samples:
            self._refuse_effects(advance.samples[-1].values)
        if self.samples_must_succeed and advance.samples and not (stop and stop.failure):
            for expression, value in zip(self.sampled, advance.samples[-1].values, strict=True):
                if isinstance(value, NldebugError):
                    return self._run.stop_for_failed_expression(expression, value)
        return stop

    def _refuse_effects(self, values: Sequence[Any]) -> None:
        """An expression that changes the model is sampled no more, and the run stops to say so."""
        for expression, value in zip(self.sampled, values, strict=True):
            if isinstance(value, HasEffects):
                self.sampled = tuple(each for each in self.sampled if each != expression)
                raise value

    def _finish_run(self, request: Request) -> None:
        outcome = self._pending_stop or self._run.stop("paused")
        self._pending_stop = None
        if isinstance(outcome, Stop):
            request.succeed(outcome)
            self._stops.append(outcome)
        else:
            request.fail(outcome)
            if self.target.steps != self.last_stop.step or not self.stepper.is_set_up:
                self._stops.append(self._run.stop("paused"))

    def _due(self) -> float:
        pace = self.target.pace()
        end = self._run.condition.time
        if isinstance(self.target, SupportsIdleTime) and end is not None:
            return max(min(pace.due, end), pace.now)
        return pace.due if math.isfinite(pace.due) else pace.now

    def _mode(self) -> Mode:
        return Mode(_one_of(_MODES, self._chart.configuration))

    def _follow_history(self) -> None:
        """Tell the statechart where the timeline has got to, if that is news."""
        if self.timeline.has_diverged:
            state = "diverged"
        elif self.timeline.is_replaying:
            state = "past"
        else:
            state = "present"
        if state not in self._chart.configuration:
            self._chart.queue(f"is {state}").execute()

    def _report(self) -> None:
        """Tell listeners and callers, now that the statechart has settled."""
        self._follow_history()
        states = self._chart.configuration
        mode = Mode(_one_of(_MODES, states))
        steps = self.target.steps
        self.status = Status(
            mode=mode,
            step=steps,
            time=self.target.time,
            steps_per_second=0 if mode.is_at_rest else self._meter.read(steps),
            scale=self._pacer.scale,
            lag=self._lag,
            furthest=self.timeline.furthest,
            paused=_one_of(_PAUSED_STATES, states),
            history=_one_of(_HISTORY_STATES, states),
        )
        self._publish(self.status)
        while self._stops:
            self.last_stop = self._stops.pop(0)
            self._publish(self.last_stop)
        self.requests = [request for request in self.requests if not request.deliver()]
