"""The person at the window, as the model and the session see them."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from nldebug.debugger.user import Mouse, Question, User

type Answer = str | bool | int | None
ATTENTION_SECONDS = 1.0


@dataclass(frozen=True)
class Asked:
    """A question on the bus. Whoever asked waits for `reply`."""

    question: Question
    answer: Future[Answer] = field(default_factory=Future)

    def reply(self, answer: Answer) -> None:
        with suppress(InvalidStateError):
            self.answer.set_result(answer)


class WindowUser(User):
    """Puts the model's questions on the bus, and gives it the mouse."""

    def __init__(self, post: Callable[[Asked], None]) -> None:
        self.pointer = Mouse()
        self._post = post
        self._open: list[Asked] = []
        self._absences = 0
        self._looked_at = -math.inf

    @property
    def is_being_asked(self) -> bool:
        return bool(self._open)

    @property
    def is_watched(self) -> bool:
        """Whether the model has just read the mouse."""
        return time.perf_counter() - self._looked_at < ATTENTION_SECONDS

    def ask(self, question: Question) -> Answer:
        asked = Asked(question)
        self._open.append(asked)
        try:
            if self._absences:
                return None
            self._post(asked)
            return asked.answer.result()
        finally:
            self._open.remove(asked)

    def mouse(self) -> Mouse:
        self._looked_at = time.perf_counter()
        return self.pointer

    @contextmanager
    def away(self) -> Iterator[None]:
        """Questions get no answer, so that the model can be stopped."""
        self._absences += 1
        for asked in list(self._open):
            asked.reply(None)
        try:
            yield
        finally:
            self._absences -= 1
