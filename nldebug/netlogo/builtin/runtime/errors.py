"""The exceptions that pass through compiled code, and NetLogo's words for those of Python."""

from typing import NoReturn

from nldebug.errors import Halted
from nldebug.netlogo.builtin.types import Logo
from nldebug.netlogo.model_files import Refusal


class LogoError(Exception):
    """A runtime error in NetLogo's wording. `carefully` catches it."""


class ExtensionError(LogoError):
    """A runtime error in an extension's primitive."""

    def __init__(self, message: str) -> None:
        super().__init__(f"Extension exception: {message}")


class TurnOver(Exception):
    """The running agent died or stopped: its part in the innermost `ask` has ended."""


class Exit(Exception):
    """`stop`, or `report` with a value, leaving an anonymous command for whoever ran it."""

    def __init__(self, value: Logo = None) -> None:
        self.value = value


CAUGHT = (LogoError, Refusal, ZeroDivisionError, AttributeError, RecursionError)
"""What `carefully` catches."""


def fail(message: str) -> NoReturn:
    raise LogoError(message)


def halted() -> NoReturn:
    raise Halted


def message_of(error: BaseException) -> str:
    """Raises the error again if it is a fault of the engine and not of the model."""
    if isinstance(error, LogoError | Refusal):
        return str(error)
    if isinstance(error, ZeroDivisionError):
        return "Division by zero."
    if isinstance(error, RecursionError):
        return "stack overflow (recursion too deep)"
    if isinstance(error, AttributeError) and hasattr(error.obj, "breed"):
        agent: Logo = error.obj
        # An agent has slots for the variables of all breeds, but only those of its own are filled.
        for _, variable, _ in agent.world.agent_classes.structure.declared:
            if variable.slot == error.name:
                breed = agent.breed.name.upper()
                return f"{breed} breed does not own variable {variable.name.upper()}"
    raise error
