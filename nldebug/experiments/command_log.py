"""What an experiment does to a run besides taking steps, for the command that repeats the run."""

from dataclasses import dataclass

from nldebug.debugger.repeating import Scheduled


@dataclass
class _Stretch:
    """Consecutive steps, each of which was followed by the same commands."""

    first: int
    last: int
    commands: list[str]


class CommandLog:
    """The commands and effectful metrics of one run, in order."""

    def __init__(self) -> None:
        self._stretches: list[_Stretch] = []

    def add(self, step: int, command: str) -> None:
        if not self._stretches or self._stretches[-1].last != step:
            self._join_last_two()
            self._stretches.append(_Stretch(step, step, []))
        self._stretches[-1].commands.append(command)

    def scheduled(self) -> list[Scheduled]:
        self._join_last_two()
        return [
            Scheduled(each.first, command, last_step=each.last if each.last > each.first else None)
            for each in self._stretches
            for command in each.commands
        ]

    def _join_last_two(self) -> None:
        match self._stretches:
            case [*_, a, b] if a.last + 1 == b.first and a.commands == b.commands:
                a.last = b.last
                self._stretches.pop()
