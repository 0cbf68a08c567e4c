"""What must be settled before going back: the user's consent, and what `why` is to follow."""

from collections.abc import Callable
from typing import cast

from nldebug.debugger.capabilities import SupportsReplay
from nldebug.debugger.controller import Controller, TravelPlan
from nldebug.debugger.history.reverse import ReplayTask, ReverseExecution, SeekResult
from nldebug.debugger.user import Question, User
from nldebug.errors import BadInput
lazy from nldebug.debugger.history.replay_file import Recording


class TravelPlanner:
    """Makes the plans that `travel` events carry. The statechart calls them on its own thread.

    That is why no caller has to wait, even while the user is being asked.
    """

    def __init__(self, user: Callable[[], User]) -> None:
        self._user = user
        self.may_repeat_effects = False
        self._last_why: str | None = None

    def back(self, task: Callable[[ReverseExecution], ReplayTask[SeekResult]]) -> TravelPlan:
        """For any task that replays steps which have run before."""

        def plan(controller: Controller) -> ReplayTask[SeekResult]:
            self._require_replay(controller)
            return task(controller.reverse)

        return plan

    def why(self, expression: str, frame: int | None) -> TravelPlan:
        def plan(controller: Controller) -> ReplayTask[SeekResult]:
            followed = controller.anchored(expression, frame)
            is_again = controller.last_stop.reason == "change" and followed == self._last_why
            self._last_why = followed
            self._require_replay(controller)
            return controller.reverse.why(followed, is_again)

        return plan

    def replay(self, recording: Recording, watches: list[str]) -> TravelPlan:
        """The recording's watches replace those in the list."""

        def plan(controller: Controller) -> ReplayTask[SeekResult]:
            self._require_consent(recording.writes)
            recording.load_into(controller.timeline, controller.breakpoints)
            watches[:] = recording.watches
            self._require_replay(controller)
            return controller.reverse.to_present()

        return plan

    def _require_replay(self, controller: Controller) -> None:
        if not controller.timeline.keeps_history:
            raise BadInput("This session keeps no history, so it cannot go back.")
        self._require_consent(cast(SupportsReplay, controller.target).risks().writes)

    def _require_consent(self, risk: str | None) -> None:
        if not risk or self.may_repeat_effects:
            return
        warning = f"The model {risk}. Going back runs it again, and may do so a second time."
        if self._user().ask(Question("yes or no", f"{warning} Go on?")) is not True:
            raise BadInput(f"{warning} It needs your consent: `allow-repeated-effects`.")
        self.may_repeat_effects = True
