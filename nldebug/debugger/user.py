"""The person that a model can ask, or whose mouse it can read. A front end supplies one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

type QuestionKind = Literal["message", "text", "yes or no", "choice", "file", "new file", "folder"]


@dataclass(frozen=True)
class Question:
    """What a model asks of the user."""

    kind: QuestionKind
    text: str = ""
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Mouse:
    """The state of the mouse, in the model's own coordinates."""

    x: float = 0
    y: float = 0
    down: bool = False
    inside: bool = False


class User:
    """Answers a model's questions and moves its mouse. This default does neither.

    Both methods are called on the thread that is running the model.
    """

    def ask(self, question: Question) -> str | bool | int | None:
        """Text or a path, yes or no, or a choice's index. None if there is no answer."""
        return None

    def mouse(self) -> Mouse:
        return Mouse()
