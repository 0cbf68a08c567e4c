"""The exceptions that travel through compiled code."""

from nldebug.netlogo.builtin.types import Logo


class LogoError(Exception):
    """A runtime error in NetLogo's wording. `carefully` catches it."""


class ExtensionError(LogoError):
    def __init__(self, message: str) -> None:
        super().__init__(f"Extension exception: {message}")


class TurnOver(Exception):
    """The running agent died or stopped: its part in the innermost `ask` has ended."""


class Exit(Exception):
    """`stop`, or `report` with a value, leaving an anonymous command for whoever ran it."""

    def __init__(self, value: Logo = None) -> None:
        self.value = value
