"""What a guard over expressions needs from the target, and from the history above it."""

from collections.abc import Callable
from functools import partial

from nldebug.debugger.capabilities import Replayer
from nldebug.devs.debugging import randomness
from nldebug.devs.debugging.model_context import ModelContext
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.loading.imports import Modules


class GuardHost:
    """Gives guards the target's context and replayer, across all loads of the model."""

    def __init__(self, context: ModelContext) -> None:
        self.replayer: Replayer | None = None
        """None for a bare target, which has no history."""
        self._context = context

    def hidden_state(self, modules: Modules) -> HiddenState:
        return HiddenState(modules, self._context)

    def can_replay(self) -> bool:
        return self.replayer is not None and self.replayer.can_replay_to_here()

    def borrow_randomness(self) -> Callable[[], None]:
        return partial(randomness.restore, randomness.state())

    def unhalted(self, task: Callable[[], None]) -> None:
        self._context.shield(task)
