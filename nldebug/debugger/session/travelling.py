"""Going back, and to any other moment. Each call can be given up with `pause` or Ctrl-C."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import cast

from nldebug.debugger.capabilities import SupportsReplay, SupportsSmallSteps
from nldebug.debugger.controller import Controller
from nldebug.debugger.events import Intervention, Stop
from nldebug.debugger.history.reverse import ReplayTask, ReverseExecution, SeekResult
from nldebug.debugger.session.core import Core
from nldebug.debugger.session.running import whole_steps
from nldebug.debugger.statements import SupportsStatements
from nldebug.debugger.user import Question
from nldebug.errors import BadInput
from nldebug.outputs import refuse_overwrites
lazy from nldebug.debugger.history import replay_file
lazy from nldebug.debugger.history.replay_file import Recording


class Travelling(Core):
    _last_why: str | None = None

    @property
    def journal_ahead(self) -> list[Intervention]:
        """In the past, the god events and injections that going forward will meet again."""
        return self._debugger.timeline.journal.interventions(ahead=True)

    def back(self, steps: int = 1) -> Stop:
        """Go back by big steps. From inside a step, the first leads to its start."""
        count = whole_steps(steps)
        return self._travel(lambda journeys: journeys.back(count))

    def goto(self, step: int) -> Stop:
        """Go to a step, before or after this one, as it was left. No breakpoint stops this."""
        count = whole_steps(step)
        if count > self.step:
            return self.wait(self._owner.submit("travel", lambda journeys: journeys.goto(count)))
        return self._travel(lambda journeys: journeys.goto(count))

    def step_back(self, *, follow: bool = True) -> Stop:
        """Go back by one statement or phase; with `follow`, to one of the current agent's."""
        if not self.can(SupportsStatements):
            self._require(SupportsSmallSteps, "This model can only go back by whole steps.")
        return self._travel(lambda journeys: journeys.step_back(follow))

    def reverse_continue(self) -> Stop:
        """Go back to the last moment at which one of the breakpoints would have stopped the run."""
        return self._travel(ReverseExecution.reverse_continue)

    def why(self, expression: str, *, frame: int | None = 0) -> Stop:
        """Go back to the last change of a value. Asked again from there, to the one before."""
        followed = self._anchored(expression, frame)
        again = self.last_stop.reason == "change" and followed == self._last_why
        self._last_why = followed
        return self._travel(lambda journeys: journeys.why(followed, again))

    def undo(self) -> Stop:
        """Go back to before the last god event or injection, and forget it and what followed."""
        return self._travel(ReverseExecution.undo)

    def reload(self) -> Stop:
        """Read the model's files again, and run the new code to this step, god events included."""
        self._require(SupportsReplay, "This session keeps no history, which reloading needs.")
        return self.wait(self._owner.submit("travel", ReverseExecution.reload))

    def allow_repeated_effects(self) -> None:
        """Agree to go back even though a replay may write files, or the like, a second time."""
        self._may_repeat_effects = True

    def save(self, path: str | Path) -> None:
        """Write a replay file, which opens this run again at this moment."""

        def write(debugger: Controller) -> None:
            replay_file.write(
                Path(path),
                self.launch,
                debugger.timeline,
                debugger.breakpoints,
                list(self._watches),
            )
            if halt := debugger.timeline.journal.first("halt"):
                debugger.warn(f"{halt.halt_in_words()}, so {path} ends before it.")

        refuse_overwrites({"Saving to": Path(path)}, self.inputs())
        self._ask(write)

    def replay(self, recording: Recording) -> Stop:
        """Take over a recorded run, and go to where it was saved."""
        self._seek_consent(recording.writes)
        self._ask(lambda debugger: recording.load_into(debugger.timeline, debugger.breakpoints))
        self._watches[:] = recording.watches
        return self._travel(ReverseExecution.to_present)

    def _travel(self, way: Callable[[ReverseExecution], ReplayTask[SeekResult]]) -> Stop:
        self._require(SupportsReplay, "This session keeps no history, so it cannot go back.")
        self._seek_consent(
            self._ask(lambda debugger: cast(SupportsReplay, debugger.target).risks().writes)
        )
        return self.wait(cast(Future[Stop], self._owner.submit("travel", way)))

    def _seek_consent(self, risk: str | None) -> None:
        if risk and not self._may_repeat_effects:
            warning = f"The model {risk}. Going back runs it again, and may do so a second time."
            question = Question("yes or no", f"{warning} Go on?")
            if self._ask(lambda _: self.user.ask(question)) is not True:
                raise BadInput(f"{warning} It needs your consent: `allow-repeated-effects`.")
            self._may_repeat_effects = True
