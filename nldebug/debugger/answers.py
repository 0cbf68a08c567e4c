"""The user's answers to a model, as `--answers` gives them again."""

from collections.abc import Callable
from typing import Any

from nldebug.debugger.input_log import InputLog, Runs
from nldebug.errors import BadInput


class PresetInputLog(InputLog):
    """An input log that asks a question only once its preset answers are used up."""

    def __init__(self) -> None:
        super().__init__()
        self.preset: Runs = {}

    def read(self, question: str, ask: Callable[[], Any]) -> Any:
        if question not in self.preset:
            return super().read(question, ask)
        asked = sum(times for _, times in self.so_far().get(question, []))

        def preset_or_asked() -> Any:
            covered = 0
            for answer, times in self.preset[question]:
                covered += times
                if asked < covered:
                    return answer
            return ask()

        return super().read(question, preset_or_asked)


def given_by_user(runs: Runs) -> Runs:
    """The tracks of dialogs and of the mouse in which somebody did something."""
    given = {}
    for question, track in runs.items():
        answers = [answer for answer, _ in track]
        was_answered = question.startswith("user-") and any(each is not None for each in answers)
        was_moved = question.startswith("mouse-") and any(answers)
        if was_answered or was_moved:
            given[question] = track
    return given


def checked_answers(given: Any) -> Runs:
    try:
        return {
            question: [[answer, int(times)] for answer, times in track]
            for question, track in given.items()
        }
    except AttributeError, TypeError, ValueError, OverflowError:
        raise BadInput('--answers takes JSON such as {"user-input": [["north", 1]]}.') from None
