"""What can go wrong, in the user's terms. Each error carries its exit status."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Frame:
    """One entry of a model's call stack."""

    name: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Failure:
    """Where a model failed. The stack starts at the innermost frame."""

    message: str
    file: str | None = None
    line: int | None = None
    agent: str | None = None
    stack: tuple[Frame, ...] = ()


def place_of(file: str, line: int | None) -> str:
    return file if line is None else f"{file}:{line}"


def number_text(number: float) -> str:
    """The shortest text that tells this number from any other, as 1 from 0.9999999999999999."""
    return repr(float(number)).removesuffix(".0")


class NldebugError(Exception):
    """An error whose message is complete: front ends print it without a traceback."""

    exit_status = 1


class BadInput(NldebugError):
    """Wrong usage, an unreadable file, code that does not compile, or a refused command."""

    exit_status = 2


class HasEffects(BadInput):
    """A condition or watch compiles, but could change the run."""


class Absent(BadInput):
    """A breakpoint's entities are not there at this moment, though they may be at another."""


class Undecided(BadInput):
    """Which code is the model's setup, or its go, is for the user to say."""

    def __init__(
        self, message: str, role: str = "", choices: Sequence[tuple[str, str]] = ()
    ) -> None:
        super().__init__(message)
        self.role = role
        self.choices = choices
        """Each button's label, with its code."""


class Unsupported(NldebugError):
    """The built-in engine lacks something that the model needs."""

    exit_status = 3


class ModelError(NldebugError):
    """The model's code, or an expression evaluated in it, failed while running."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    def __str__(self) -> str:
        failure = self.failure
        place = f" ({place_of(failure.file, failure.line)})" if failure.file else ""
        return failure.message + place


class Vanished(ModelError):
    """An expression reached for an entity or variable that does not exist (any more)."""


class OutOfMemory(ModelError):
    """Like a halt, this falls at a place that no replay can find again."""


class WriteFailed(ModelError):
    """Something that the model wrote did not reach its file. A replay does not fail there."""

    is_between_steps = False
    """It showed only on flushing, after a step that had ended well."""


class Diverged(NldebugError):
    """A replay turned out not to be the recorded run."""


class Halted(NldebugError):
    """Running code was abandoned part-way, on request."""

    def __str__(self) -> str:
        return "Halted."


def value_or_error(evaluate: Callable[[str], object], expression: str) -> object:
    """The value of a watched or sampled expression, with its error standing in if it fails."""
    try:
        return evaluate(expression)
    except (ModelError, BadInput) as error:
        return error
