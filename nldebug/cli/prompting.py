"""A session at the prompt, for `debug` and `replay`."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nldebug.cli.exit import TERMINATIONS, handling
from nldebug.cli.terminal import RUNNING, Terminal
from nldebug.debugger.events import Event, Stop
from nldebug.debugger.session import Session
from nldebug.errors import BadInput
from nldebug.outputs import Attempts
from nldebug.prompt.reading import answer_questions, take_commands
from nldebug.prompt.shell import Shell


class _Leave(SystemExit):
    """The line editor lets this pass, and would take a KeyboardInterrupt as a new line."""


def prompt(
    session: Session, terminal: Terminal, begin: Callable[[Shell], None], record: Path | None = None
) -> bool:
    """Take commands until the user leaves, and say whether a replay parted meanwhile.

    Ctrl-C only pauses here. Being terminated ends the session, and still writes the record.
    """
    shell = Shell(session, terminal.say, terminal.warn)
    was_terminated = False
    has_parted = False

    def note_parting(event: Event) -> None:
        nonlocal has_parted
        has_parted |= isinstance(event, Stop) and event.reason == "diverged"

    def pause() -> None:
        raise KeyboardInterrupt

    def terminate() -> None:
        nonlocal was_terminated
        shell.is_open, was_terminated = False, True
        raise KeyboardInterrupt if session.status.mode in RUNNING else _Leave

    session.subscribe(note_parting)
    if record:
        session.protected.add(record)
    try:
        with suppress(_Leave), handling([signal.SIGINT], pause), handling(TERMINATIONS, terminate):
            answer_questions(shell)
            with session.time_limit(session.timeout_option):
                begin(shell)
            if shell.is_open:
                take_commands(shell)
    finally:
        if record:
            _save(shell, record, can_ask=sys.stdin.isatty() and not was_terminated)
    if was_terminated:
        raise KeyboardInterrupt
    return has_parted


def _save(shell: Shell, record: Path, *, can_ask: bool) -> None:
    session = shell.session
    session.protected.discard(record)
    attempts = Attempts()
    try:
        session.save(attempts.sparing("--record", record, session.inputs()))
    except BadInput as error:
        if can_ask:
            shell.warn(f"{error} `save FILE` can write it elsewhere before you leave.")
            shell.is_open = True
            take_commands(shell)
        raise
    if attempts.error:
        raise attempts.error
