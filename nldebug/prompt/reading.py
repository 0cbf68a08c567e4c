"""Where commands and answers come from: a terminal, with history and completion, or a pipe."""

import io
import sys

from nldebug.prompt.asking import TextUser
from nldebug.prompt.dispatch import execute
from nldebug.prompt.shell import Shell
lazy from nldebug.prompt.editing import typed_lines


def answer_questions(shell: Shell) -> None:
    """In a pipe, the line after the command is the answer."""
    if isinstance(sys.stdin, io.TextIOWrapper) and not _is_terminal():
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    shell.session.user = TextUser(shell.session, shell.say, _read_line, asks_again=_is_terminal())


def take_commands(shell: Shell) -> None:
    lines = typed_lines(shell) if _is_terminal() else sys.stdin
    for line in lines:
        if not execute(shell, line):
            return


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _read_line(prompt: str) -> str | None:
    try:
        return input(prompt if _is_terminal() else "")
    except EOFError:
        return None
