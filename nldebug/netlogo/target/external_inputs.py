"""What a model reads from the clock, the mouse and the user, through the session's input log."""

from collections.abc import Callable, Sequence
from typing import Any

from nldebug.debugger.target import TargetIO
from nldebug.debugger.user import Question, QuestionKind
from nldebug.netlogo.language.values import Value, written

_MOUSE = {"mouse-down?": "down", "mouse-inside?": "inside", "mouse-xcor": "x", "mouse-ycor": "y"}
_QUESTIONS: dict[str, QuestionKind] = {
    "user-message": "message",
    "user-input": "text",
    "user-yes-or-no?": "yes or no",
    "user-one-of": "choice",
    "user-file": "file",
    "user-new-file": "new file",
    "user-directory": "folder",
}


class RecordedInputs:
    """Implements `ExternalInputs`: answers are logged, and a replay gets the same ones."""

    def __init__(self, io: TargetIO) -> None:
        self._io = io
        if io.input_log:
            io.input_log.asked_afresh.add("file-exists?")

    def read(self, name: str, details: Sequence[Value], usual: Callable[[], Value]) -> Value:
        def answer() -> Any:
            if name in _QUESTIONS:
                return self._ask(name, details)
            return self.peek(name, details, usual)

        input_log = self._io.input_log
        given: Any = input_log.read(name, answer) if input_log else answer()
        if given is None:
            return usual()
        return _choices(details)[given] if name == "user-one-of" else given  # type: ignore[no-any-return]

    def peek(self, name: str, details: Sequence[Value], usual: Callable[[], Value]) -> Value:
        if name in _MOUSE:
            part: Value = getattr(self._io.user().mouse(), _MOUSE[name])
            return part
        return usual()

    def _ask(self, name: str, details: Sequence[Value]) -> str | bool | int | None:
        text = _printed(details[0]) if details else ""
        choices = [_printed(choice) for choice in _choices(details)]
        answer = self._io.user().ask(Question(_QUESTIONS[name], text, choices))
        if answer is None and name == "user-message":
            self._io.notice(f"The model says: {text}")
        return answer


def _choices(details: Sequence[Value]) -> list[Value]:
    return details[1] if len(details) > 1 and isinstance(details[1], list) else []


def _printed(value: Value) -> str:
    return value if isinstance(value, str) else written(value)
