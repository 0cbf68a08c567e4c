"""What a model has read from outside: the clock, the mouse, the user."""

from collections.abc import Callable, Mapping
from typing import Any

type Runs = dict[str, list[list[Any]]]
"""For each question, its answers in order as `[answer, how many times]`."""
type Cursor = Mapping[str, tuple[int, int]]
"""For each question, a run and how much of it has been read."""


class InputLog:
    """Answers are JSON values. Each question has a track of its own, so repeats take no room."""

    def __init__(self) -> None:
        self.runs: Runs = {}
        self._cursor: dict[str, tuple[int, int]] = {}
        self.asked_afresh: set[str] = set()
        """Questions whose answers a run changes itself, so that a reload must not keep them."""
        self.is_replaying = False
        self.ran_out: str | None = None
        """A question that a replay asked more often than the recorded run."""

    def read(self, question: str, ask: Callable[[], Any]) -> Any:
        track = self.runs.setdefault(question, [])
        index, used = self._cursor.get(question, (0, 0))
        if index + 1 < len(track) and used == track[index][1]:
            index = index + 1
            used = 0
        if not track or used == track[index][1]:
            if self.is_replaying:
                self.ran_out = question
                return track[-1][0] if track else ask()
            answer = ask()
            if not track or repr(track[-1][0]) != repr(answer):
                track.append([answer, 0])
                index = len(track) - 1
                used = 0
            track[-1][1] += 1
        self._cursor[question] = index, used + 1
        return track[index][0]

    def tell(self) -> Cursor:
        return dict(self._cursor)

    def seek(self, cursor: Cursor) -> None:
        self._cursor = dict(cursor)
        self.ran_out = None

    def cut(self) -> None:
        """Forget what has not been read yet."""
        self.runs = self.so_far()

    def forget_outdated(self) -> None:
        """Keep only the answers that hold for a new run too."""
        self.runs = {q: track for q, track in self.runs.items() if q not in self.asked_afresh}

    def so_far(self) -> Runs:
        return {
            question: [*self.runs[question][:index], [self.runs[question][index][0], used]]
            for question, (index, used) in self._cursor.items()
        }
