"""What a guard needs from the target, and from an expression."""

from collections.abc import Callable
from types import CodeType
from typing import Protocol

from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.loading.imports import Modules


class Host(Protocol):
    """What a guard needs from the target."""

    def hidden_state(self, modules: Modules) -> HiddenState: ...

    def can_replay(self) -> bool:
        """Whether a change that cannot be put back can be undone by running to here again."""

    def borrow_randomness(self) -> Callable[[], None]:
        """Gives the way to put the global generators back as they are now."""

    def unhalted(self, task: Callable[[], None]) -> None: ...


class Compiled(Protocol):
    """An expression, as a guard needs it."""

    quoted: str
    attributes: set[str]
    """The names of those that it reads."""
    may_give_code: bool
    """Whether its value may hold a function or a generator of its own."""

    def code(self, hooks: object) -> CodeType: ...

    @property
    def code_without_hooks(self) -> CodeType: ...
