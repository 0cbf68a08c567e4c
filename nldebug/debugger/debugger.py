"""The statechart's guards and actions. Everything here runs on the thread that owns the target."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast, get_args

from sismic.interpreter import Interpreter

from nldebug.debugger.breakpoints import Breakpoints
from nldebug.debugger.charts import load_chart
from nldebug.debugger.events import Event, Intervention, Mode, Notice, Sampled, Status, Stop
from nldebug.debugger.pacer import Clock, Pacer
from nldebug.debugger.request import Request
from nldebug.debugger.run import Goal, Run
from nldebug.debugger.target import Advance, Idles, Sample, SmallSteps, Target
from nldebug.errors import BadInput, Halted, ModelError, NldebugError

LONGEST_WAIT = 0.1
"""A real-time wait is broken up, so that listeners see time move on."""

_RUNNING = "The model is running. Pause it first."
_REFUSALS: dict[Mode, str] = {
    "not set up": "Setup did not complete. Mend the model or its settings, then reset.",
    "paused": "The model is not running.",
    "finished": "The model has finished. Reset it, or change it with a god event to go on.",
    "flat out": _RUNNING,
    "real time": _RUNNING,
    "small step": _RUNNING,
}


class Debugger:
    def __init__(self, target: Target, clock: Clock, publish: Callable[[Event], None]) -> None:
        self.target = target
        self.breakpoints = Breakpoints(target, lambda text: publish(Notice(text)))
        self.journal: list[Intervention] = []
        self.sampled: Sequence[str] = ()
        self.samples_must_succeed = False
        self.status = Status()
        self.last_stop = Stop("reset", 0, None)
        self.step_seconds = 0.0
        """How long a step took lately, to tell a slow step from an endless one."""
        self._clock, self._publish, self._pacer = clock, publish, Pacer(clock)
        self._run = Run(target, self.breakpoints, Goal())
        self._requests: list[Request] = []
        self._run_request = self._reset_request = Request("none")
        self._verdict: Stop | Exception | None = None
        self._stops: list[Stop] = []
        self._finished = self._set_up = self._intervened = False
        self._lag = 0.0
        self._meter = _SpeedMeter(clock)
        context = {"debugger": self, "breakpoints": self.breakpoints, "pacer": self._pacer}
        self._chart = Interpreter(load_chart("debugger"), initial_context=context)
        self._chart.execute()

    # The session's loop calls these three.

    def patience(self) -> float | None:
        """How long the loop may wait for a command before the next turn."""
        states = self._chart.configuration
        if "waiting" in states:
            return min(max(self._pacer.wait_for(self._due()), 0), LONGEST_WAIT)
        return 0 if "computing" in states else None

    def turn(self) -> None:
        self._chart.queue("turn").execute()
        self._report()

    def handle(self, request: Request) -> None:
        self._requests.append(request)
        self._chart.queue("wake").queue(request.event, request=request).execute()
        if not request.taken:
            request.fail(BadInput(_REFUSALS[self._mode()]))
        self._report()

    # Guards.

    def must_stop(self) -> bool:
        return self._verdict is not None

    def model_finished(self) -> bool:
        return self._finished

    def is_set_up(self) -> bool:
        return self._set_up

    def has_intervened(self) -> bool:
        return self._intervened

    def is_due(self) -> bool:
        return self._pacer.wait_for(self._due()) <= 0

    # Actions.

    def begin(self, request: Request) -> None:
        goal: Goal = request.arguments[0]
        request.taken = True
        self._run_request, self._run = request, Run(self.target, self.breakpoints, goal)
        self._pacer.set_scale(goal.scale or self._pacer.scale)
        self._finished = False
        self._meter.restart(self.target.steps)
        self._decide(self._run.before_start)

    def advance(self, due_by: float | None = None) -> None:
        def one_slice() -> Stop | None:
            started = self._clock.now()
            limit, checks = self._run.limit(due_by), self._run.checks()
            advance = self.target.advance(limit, checks, self.sampled)
            if advance.steps and advance.error is None:
                self.step_seconds = (self._clock.now() - started) / advance.steps
            return self._judge(advance)

        self._decide(one_slice)

    def advance_to_clock(self) -> None:
        self._lag = -self._pacer.wait_for(self._due())
        self.advance(self._pacer.position())

    def small_step(self) -> None:
        def one_part() -> Stop:
            part = cast(SmallSteps, self.target).small_step(self._run.checks(), self.sampled)
            stop = self._judge(part.advance) if part.advance else None
            return replace(stop or self._run.stop("small step"), small_step=part)

        self._decide(one_part)

    def start_clock(self) -> None:
        self._pacer.start(self.target.pace().now)

    def rescale(self, scale: float) -> None:
        position = min(self._pacer.position(), self._due())
        self._pacer.set_scale(scale)
        self._pacer.start(position)

    def let_time_pass(self) -> None:
        if isinstance(self.target, Idles):
            self.target.idle_until(min(self._pacer.position(), self._due()))

    def end_run(self) -> None:
        verdict, self._verdict, self._lag = self._verdict, None, 0.0
        self._come_to_rest(self._run_request, verdict or self._run.stop("paused"))

    def reply(self, question: Callable[["Debugger"], Any]) -> Any:
        return question(self)

    def intervene(self, description: str, act: Callable[[Any], None]) -> None:
        self._intervened = False
        try:
            act(self.target)
        except (ModelError, Halted):
            self._record(description)  # It may have done part of its work.
            raise
        self._record(description)

    def prepare_reset(self, request: Request) -> None:
        request.taken = True
        self._reset_request = request

    def reset(self) -> None:
        self._run = Run(self.target, self.breakpoints, Goal())
        self._decide(self._set_up_afresh)
        verdict, self._verdict = self._verdict, None
        self._come_to_rest(self._reset_request, verdict or self._run.stop("reset"))

    def sample(self, expressions: Sequence[str], must_succeed: bool) -> None:
        for expression in expressions:
            self.target.accept(expression)
        self.sampled, self.samples_must_succeed = tuple(expressions), must_succeed
        if self.sampled and self._set_up:
            self._publish(Sampled(self.sampled, [self._sample_now()]))

    def value_or_error(self, expression: str) -> Any:
        try:
            return self.target.evaluate(expression)
        except (ModelError, BadInput) as error:
            return error

    def _set_up_afresh(self) -> Stop | None:
        broken: ModelError | Halted | None = None
        try:
            self.target.reset()
        except (ModelError, Halted) as error:
            broken = error
        self.journal = []
        self.breakpoints.forget_hits()
        self._set_up = broken is None
        if broken is not None:
            return replace(self._run.broken_off(broken), abandoned="setup")
        findings = self.target.check([check for check in self._run.checks() if check.assertion])
        return self._judge(Advance(0, findings=findings, samples=[self._sample_now()]))

    def _sample_now(self) -> Sample:
        values = [self.value_or_error(expression) for expression in self.sampled]
        return Sample(self.target.steps, self.target.time, values)

    def _decide(self, work: Callable[[], Stop | None]) -> None:
        """An exception must not escape into the statechart, so it becomes the run's verdict."""
        try:
            self._verdict = work()
        except (ModelError, Halted) as error:
            self._verdict = self._run.broken_off(error)
        except Exception as error:
            self._verdict = error

    def _judge(self, advance: Advance) -> Stop | None:
        self._finished = advance.finished
        if self.sampled and advance.samples:
            self._publish(Sampled(self.sampled, advance.samples))
        stop = self._run.judge(advance, advance.findings)
        if self.samples_must_succeed and advance.samples and not (stop and stop.failure):
            for expression, value in zip(self.sampled, advance.samples[-1].values, strict=True):
                if isinstance(value, NldebugError):
                    return self._run.unanswered(expression, value)
        return stop

    def _come_to_rest(self, request: Request, verdict: Stop | Exception) -> None:
        if isinstance(verdict, Stop):
            request.succeed(verdict)
            self._stops.append(verdict)
        else:
            request.fail(verdict)
            self._stops.append(self._run.stop("paused"))

    def _record(self, description: str) -> None:
        self._intervened = True
        self.journal.append(Intervention(self.target.steps, description))
        self._publish(self.journal[-1])

    def _due(self) -> float:
        pace, end = self.target.pace(), self._run.goal.time
        if isinstance(self.target, Idles) and end is not None:
            return max(min(pace.due, end), pace.now)
        return pace.due if math.isfinite(pace.due) else pace.now

    def _mode(self) -> Mode:
        return cast(Mode, next(s for s in self._chart.configuration if s in get_args(Mode)))

    def _report(self) -> None:
        """Tell listeners and callers, now that the statechart has settled."""
        mode, steps = self._mode(), self.target.steps
        speed = self._meter.read(steps) if mode in ("flat out", "real time") else 0
        self.status = Status(mode, steps, self.target.time, speed, self._pacer.scale, self._lag)
        self._publish(self.status)
        while self._stops:
            self.last_stop = self._stops.pop(0)
            self._publish(self.last_stop)
        self._requests = [request for request in self._requests if not request.deliver()]


class _SpeedMeter:
    """Steps a second, over about the last half second."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.restart(0)

    def restart(self, steps: int, speed: float = 0) -> None:
        self._since, self._steps, self._speed = self._clock.now(), steps, speed

    def read(self, steps: int) -> float:
        elapsed = self._clock.now() - self._since
        if elapsed >= 0.5 and steps > self._steps:
            self.restart(steps, (steps - self._steps) / elapsed)
        return self._speed
