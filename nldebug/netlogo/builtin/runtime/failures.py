"""Runtime errors. Python notices some of them for free; here they get NetLogo's words."""

from typing import NoReturn

from nldebug.errors import Halted
from nldebug.netlogo.builtin.runtime.agents import TurtleOrLink
from nldebug.netlogo.builtin.runtime.signals import LogoError
from nldebug.netlogo.model_files import Refusal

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
    if isinstance(error, AttributeError) and isinstance(agent := error.obj, TurtleOrLink):
        # An agent has slots for the variables of all breeds, but only those of its own are filled.
        for _, variable, _ in agent.world.blueprint.structure.declared:
            if variable.slot == error.name:
                breed = agent.breed.name.upper()
                return f"{breed} breed does not own variable {variable.name.upper()}"
    raise error
