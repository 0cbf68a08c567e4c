"""Running, stepping and pausing."""

import math
from concurrent.futures import Future
from dataclasses import replace
from typing import cast

from nldebug.debugger.capabilities import SupportsIdleTime, SupportsSmallSteps
from nldebug.debugger.events import Stop
from nldebug.debugger.pacer import checked_scale
from nldebug.debugger.repeating import limit_options
from nldebug.debugger.run import StopCondition
from nldebug.debugger.session.core import Core
from nldebug.debugger.statements import StepKind, StepRequest, SupportsStatements
from nldebug.debugger.stepper import SLICE_SECONDS
from nldebug.debugger.target import Mark
from nldebug.errors import BadInput


def whole_steps(steps: float) -> int:
    if not 0 <= steps < math.inf or steps != int(steps):
        raise BadInput(f"The number of steps must be a whole number from 0 up, not {steps}.")
    return int(steps)


class Running(Core):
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
        goal = StopCondition(
            None if steps is None else whole_steps(steps), until_time, until, scale
        )
        goal = replace(goal, slice_seconds=slice_seconds)
        last_step = None if goal.steps is None else self.step + goal.steps
        self._circumstances.limits = limit_options(last_step, until_time, until, realtime)
        return self._owner.submit("run" if scale is None else "run in real time", goal)

    def advance(self, steps: int = 1) -> Stop:
        """Take big steps. From inside a step, the first completes it."""
        return self.run(steps)

    def run_to_mark(self, mark: Mark) -> Stop:
        """Go to a place inside the current step, as the journal notes it."""
        return self.wait(self._owner.submit("run", StopCondition(steps=1, mark=mark)))

    def idle_until(self, time: float) -> None:
        """Let simulated time pass, at most until the next step is due."""
        self._require(SupportsIdleTime, "In this kind of model, no time passes between steps.")
        self._ask(lambda debugger: cast(SupportsIdleTime, debugger.target).idle_until(time))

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
        return self._owner.submit("small step", StopCondition(motion=StepRequest(kind, follow)))

    def pause(self) -> None:
        """Ask for a pause after the current step, and return at once.

        A step that does not end soon is parked at its next statement, where the model has any.
        """
        self._owner.pause()

    def halt(self) -> None:
        """Pause now. A step that can be neither ended nor parked soon is abandoned."""
        self._owner.break_in(self._owner.submit("pause"))

    def set_scale(self, scale: float | None) -> None:
        """Change the pace of the run in progress: a scale of real time, or None for flat out."""
        if scale is not None:
            self._call("scale", checked_scale(scale))
        elif self.status.mode != "flat out":
            self._call("full speed")

    def reset(self) -> Stop:
        """Back to step 0, keeping the seed, settings and breakpoints, and dropping the history."""
        self._circumstances.forget_run()
        return self.wait(self._owner.submit("reset"))
