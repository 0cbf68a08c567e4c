"""The one table of commands, from which come dispatch, help, completion and the docs."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import getdoc
from os.path import expanduser

from nldebug.errors import BadInput
from nldebug.prompt.shell import Shell

type Handler = Callable[[Shell, str], None]


@dataclass(frozen=True)
class Command:
    """One command of the prompt. Its handler's docstring is its help."""

    name: str
    arguments: str
    aliases: tuple[str, ...]
    handler: Handler

    @property
    def usage(self) -> str:
        return f"{self.name} {self.arguments}".strip()

    @property
    def help(self) -> str:
        return getdoc(self.handler) or ""

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]

    def run(self, shell: Shell, arguments: str) -> None:
        needed = bool(self.arguments) and not self.arguments.startswith("[")
        if (needed and not arguments) or (arguments and not self.arguments):
            raise BadInput(f"Write: {self.usage}")
        self.handler(shell, arguments)


class Group:
    """The commands under one heading of `help`."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.commands: list[Command] = []

    def command(self, usage: str, *aliases: str) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            name, _, arguments = usage.partition(" ")
            self.commands.append(Command(name, arguments, aliases, handler))
            return handler

        return declare


def whole_number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise BadInput(f"{what} must be a whole number, not `{text}`.")
    return int(text)


def file_name(text: str) -> str:
    return expanduser(text.strip("\"'"))  # noqa: PTH111 (Path's raises for an unknown user)


def real_number(text: str, what: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise BadInput(f"{what} must be a number, not `{text}`.") from None
