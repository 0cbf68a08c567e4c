"""What besides its launch led a run to a stop, in the forms that the command line takes."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from nldebug.debugger import saved_values
from nldebug.debugger.history.journal import Entry
from nldebug.debugger.input_log import Runs
from nldebug.debugger.stepper import SETUP
from nldebug.debugger.target import Mark, RawValue
from nldebug.errors import BadInput

_SCHEDULED = re.compile(
    r"\s*(?P<step>[0-9]{1,18})(?:\.\.(?P<last>[0-9]{1,18}))?"
    r"(?:@(?P<time>[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?))?"
    r"(?: in (?P<mark>\{[^{}]*\}))?(?: frame (?P<frame>[0-9]{1,9}))?\s*:\s*(?P<try>try\s+)?"
    r"(?P<command>(?:do|set|inject|print|assert)\s.+|advance|setup)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Scheduled:
    """A command for the moment when a run has completed `step` steps: the value of `--after`."""

    step: int
    command: str
    """`do`, `set`, `inject`, `print` or `assert` with its text; or `advance`, or `setup`."""
    time: float | None = None
    """How far simulated time has moved on since that step."""
    mark: Mark | None = None
    """A place inside the next step."""
    frame: int | None = None
    may_fail: bool = False
    last_step: int | None = None
    """With this, the command is for every step up to that one too."""

    @classmethod
    def read(cls, text: str) -> Self:
        match = _SCHEDULED.fullmatch(text)
        if match is None:
            raise BadInput(
                f"--after takes a step and a do, set, inject, print or assert, "
                f"as in '3: set speed 2', not {text}"
            )
        return cls(
            step=int(match["step"]),
            command=match["command"],
            time=float(match["time"]) if match["time"] else None,
            mark=read_json(match["mark"]) if match["mark"] else None,
            frame=int(match["frame"]) if match["frame"] else None,
            may_fail=bool(match["try"]),
            last_step=int(match["last"]) if match["last"] else None,
        )

    @classmethod
    def of(cls, entry: Entry, *, may_fail: bool) -> Self:
        """Raises BadInput for an entry of the journal that no option can give."""
        if entry.kind == "error":
            command = "setup" if entry.step == SETUP else "advance"
            return cls(max(entry.step, 0), command, may_fail=True)
        if entry.kind == "halt" or entry.step == SETUP:
            raise BadInput("No command line leads to this moment.")
        return cls(entry.step, _command(entry), entry.idle, entry.mark, entry.frame, may_fail)

    def by_step(self) -> Iterator[Self]:
        for step in range(self.step, max(self.step, self.last_step or 0) + 1):
            yield replace(self, step=step, last_step=None)

    def __str__(self) -> str:
        moment = str(self.step)
        if self.last_step is not None:
            moment += f"..{self.last_step}"
        if self.time:
            moment += f"@{float(self.time)!r}"
        if self.mark is not None:
            moment += f" in {json.dumps(self.mark)}"
        if self.frame is not None:
            moment += f" frame {self.frame}"
        if self.may_fail:
            return f"{moment}: try {self.command}"
        return f"{moment}: {self.command}"


@dataclass(frozen=True)
class Causes:
    """The options, other than those of the launch, that a printed command needs."""

    timeout: float | None = None
    limits: Sequence[str] = ()
    """The options that said how far and how fast to run. They are repeated after a time-out,
    which may fall in another step next time."""
    scheduled: Sequence[Scheduled] = ()
    answers: Runs = field(default_factory=dict)
    """What the user told the model."""
    left_out: Sequence[str] = ()
    """Descriptions of what no option can give."""


def limit_options(
    steps: int | None = None,
    until_time: float | None = None,
    until: str | None = None,
    realtime: float | None = None,
) -> list[str]:
    """For `Causes.limits`."""
    given = {"--steps": steps, "--until-time": until_time, "--until": until, "--realtime": realtime}
    words = []
    for option, value in given.items():
        if value is not None:
            words += [option, str(value)]
    return words


def setting_option(name: str, value: Any) -> str:
    """The value of a `--set` that gives exactly this. Raises BadInput if there is none."""
    if isinstance(value, RawValue):
        return f"{name}={value}"
    encoded = saved_values.encode(value)
    text = json.dumps(encoded, ensure_ascii=False)
    reads_the_same = isinstance(encoded, int | float) and abs(encoded) < math.inf
    return f"{name}={text}" if reads_the_same else f"{name}:={text}"


def read_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        raise BadInput(f"This is not JSON: {text}") from None


def read_value(encoded: Any) -> Any:
    """A value from its JSON form, which is that of a replay file."""
    try:
        return saved_values.decode(encoded)
    except KeyError, TypeError, ValueError:
        raise BadInput(f"There is no value like {json.dumps(encoded)}") from None


def _command(entry: Entry) -> str:
    match entry.kind, entry.arguments:
        case "modify", (entity, variable, value):
            return "set " + _with_value({"variable": variable, "of": entity}, value)
        case "inject", (port, value, time):
            return "inject " + _with_value({"port": port, "at": time}, value)
    return str(entry)


def _with_value(arguments: dict[str, Any], value: Any) -> str:
    given = {name: each for name, each in arguments.items() if each is not None}
    if isinstance(value, RawValue):
        given["typed"] = value
    else:
        given["value"] = saved_values.encode(value)
    return json.dumps(given, ensure_ascii=False, default=float)
