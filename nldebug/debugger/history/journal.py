"""Everything besides the launch that decides a run, in order, and a cursor into it."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from nldebug.debugger.capabilities import SupportsInjection
from nldebug.debugger.events import Intervention
from nldebug.debugger.input_log import InputLog
from nldebug.debugger.target import Mark, RawValue, Target


@dataclass(frozen=True)
class Moment:
    """After this many steps, and then at a mark inside the next, or where that one failed."""

    step: int
    mark: Mark | None = None
    failed: bool = False

    @property
    def is_between_steps(self) -> bool:
        return self.mark is None and not self.failed

    @property
    def steps_begun(self) -> int:
        return self.step + (not self.is_between_steps)


@dataclass(frozen=True)
class Entry:
    """A god event or injection, a step that ended in an error or a halt, or the present.

    The present is the last entry while the session is in the past. Its argument is a digest.
    A halt's argument, if it has one, describes the god event that was halted.
    """

    kind: Literal["do", "assign", "modify", "inject", "error", "halt", "present"]
    arguments: tuple[Any, ...] = ()
    step: int = 0
    mark: Mark | None = None
    frame: int | None = None
    idle: float | None = None
    """How far simulated time had moved on since the last step."""

    @property
    def is_intervention(self) -> bool:
        return bool(self.arguments) and self.kind != "present"

    def halted(self) -> Entry:
        return replace(self, kind="halt", arguments=(str(self),))

    def halt_in_words(self) -> str:
        what = f"`{self.arguments[0]}`" if self.arguments else f"Step {self.step + 1}"
        return f"{what} was halted part-way, which cannot be replayed"

    def perform(self, target: Target) -> None:
        # The model may change what it is given, and a replay must give it the same again.
        if self.kind == "inject":
            cast(SupportsInjection, target).inject(*deepcopy(self.arguments))
        elif self.kind == "modify":
            target.modify(*deepcopy(self.arguments))
        else:
            (target.execute if self.kind == "do" else target.assign)(*self.arguments)

    def __str__(self) -> str:
        match self.kind, self.arguments:
            case "modify", (entity, variable, value):
                return f"set {variable}{f' of {entity}' if entity else ''} to {_as_given(value)}"
            case "inject", (port, value, time):
                return f"inject {port} {_as_given(value)}" + ("" if time is None else f" at {time}")
            case "halt", (description,):
                return f"{description} (halted part-way)"
        return " ".join([self.kind.replace("assign", "set"), *map(str, self.arguments)])


def _as_given(value: Any) -> str:
    return value if isinstance(value, RawValue) else repr(value)


class Journal:
    """A run's entries in order. Those before the cursor have led to this moment."""

    def __init__(self, input_log: InputLog) -> None:
        self.input_log = input_log
        self.entries: list[Entry] = []
        self.cursor = 0

    @property
    def ahead(self) -> Entry | None:
        """The next entry to replay. There is one exactly while the session is in the past."""
        return self.entries[self.cursor] if self.cursor < len(self.entries) else None

    def ends_in_halt(self) -> bool:
        """Ahead lies one halt, and nothing was done after it."""
        halts = [
            i for i, each in enumerate(self.entries) if each.kind == "halt" and i >= self.cursor
        ]
        return halts == [len(self.entries) - 2] and self.entries[-1].step == self.entries[-2].step

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.cursor += 1

    def cut(self) -> None:
        del self.entries[self.cursor :]
        self.input_log.cut()

    def first(self, kind: Literal["error", "halt"]) -> Entry | None:
        """The earliest of its kind on the way to this moment."""
        return next((entry for entry in self.entries[: self.cursor] if entry.kind == kind), None)

    def interventions(self, *, ahead: bool = False) -> list[Intervention]:
        entries = self.entries[self.cursor :] if ahead else self.entries[: self.cursor]
        return [Intervention(max(e.step, 0), str(e)) for e in entries if e.is_intervention]
