"""`nldebug debug` and `nldebug replay`: a session at the prompt."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from nldebug import api
from nldebug.cli import options
from nldebug.cli.exit import TERMINATIONS, clean_exit, handling_signals
from nldebug.cli.launch_options import LaunchOptions, expand_launch_options
from nldebug.cli.scheduling import Schedule
from nldebug.cli.terminal import RUNNING, Terminal
from nldebug.debugger.events import Event, Stop
from nldebug.debugger.repeating import Scheduled, read_json
from nldebug.debugger.session import Session
from nldebug.errors import BadInput
from nldebug.outputs import Attempts, check_writable, refuse_overwrites
lazy from nldebug.prompt.dispatch import execute
lazy from nldebug.prompt.reading import answer_questions, take_commands
lazy from nldebug.prompt.shell import Shell


@expand_launch_options
def debug(
    *,
    model: options.Model,
    steps: Annotated[
        int, Option("--steps", metavar="N", min=0, help="Take this many steps first.")
    ] = 0,
    assertions: options.Assertions = None,
    record: options.Record = None,
    history_mb: options.History = api.HISTORY_MB,
    launch_options: LaunchOptions,
    as_run: options.AsRun = None,
    after: options.After = None,
    answers: options.Answers = None,
    timeout: Annotated[
        float | None, Option("--timeout", metavar="S", help="Fail a command that takes this long.")
    ] = None,
) -> None:
    """Debug a model at a prompt. Commands can come from a pipe, too."""
    scheduled = [Scheduled.read(each) for each in after or []]

    def begin(shell: Shell) -> None:
        if scheduled:
            schedule = Schedule(session, scheduled, session.run, terminal.say)
            shell.run_and_report(lambda: schedule.follow(steps))
            return
        shell.run_and_report(session.reset)
        if steps and session.last_stop.reason == "reset":
            execute(shell, f"advance {steps}")

    terminal = Terminal(sys.stdout)
    launch = launch_options.launch(model, as_run)
    if record:
        check_writable(record)
    with clean_exit(), api.load(api.interactive(launch, history_mb), [terminal]) as session:
        terminal.announce(session)
        refuse_overwrites({"--record": record}, session.inputs() if record else [])
        session.timeout_option = timeout
        session.preset_answers(read_json(answers or "{}"))
        for condition in assertions or []:
            session.require(condition)
        has_diverged = _prompt(session, terminal, begin, record)
    if has_diverged and not sys.stdin.isatty():
        raise Exit(1)


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="From --record, or from `save`.")],
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Where the model is now.")
    ] = None,
    engine: options.Engine = options.EngineName.auto,
    netlogo_home: options.NetLogoHome = None,
) -> None:
    """Open a recorded run at the prompt, where it stopped."""
    terminal = Terminal(sys.stdout)
    with clean_exit():
        session, recording = api.load_recorded(file, model, engine.value, netlogo_home, [terminal])
        with session:
            terminal.announce(session)
            has_diverged = _prompt(
                session,
                terminal,
                lambda shell: shell.run_and_report(lambda: session.replay(recording)),
            )
    if has_diverged:
        raise Exit(1)


class _Terminated(SystemExit):
    """Ends the prompt. The line editor would take a KeyboardInterrupt as a new line."""


def _prompt(
    session: Session, terminal: Terminal, begin: Callable[[Shell], None], record: Path | None = None
) -> bool:
    """Take commands until the user leaves, and say whether a replay diverged meanwhile.

    Ctrl-C only pauses here. Being terminated ends the session, and still writes the record.
    """
    shell = Shell(session, terminal.say, terminal.warn)
    was_terminated = False
    has_diverged = False

    def note_divergence(event: Event) -> None:
        nonlocal has_diverged
        has_diverged |= isinstance(event, Stop) and event.reason == "diverged"

    def pause() -> None:
        raise KeyboardInterrupt

    def terminate() -> None:
        nonlocal was_terminated
        shell.is_open = False
        was_terminated = True
        raise KeyboardInterrupt if session.status.mode in RUNNING else _Terminated

    session.subscribe(note_divergence)
    if record:
        session.protected.add(record)
    try:
        with (
            suppress(_Terminated),
            handling_signals([signal.SIGINT], pause),
            handling_signals(TERMINATIONS, terminate),
        ):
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
    return has_diverged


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
