"""`nldebug debug`: the prompt."""

import sys
from typing import Annotated

from typer import Exit, Option

from nldebug import api
from nldebug.cli import options
from nldebug.cli.exit import ending_clearly
from nldebug.cli.launch_options import LaunchOptions, expand_launch_options
from nldebug.cli.scheduling import Schedule
from nldebug.cli.terminal import Terminal
from nldebug.debugger.repeating import Scheduled, read_json
from nldebug.outputs import check_writable, refuse_overwrites
lazy from nldebug.cli.prompting import prompt
lazy from nldebug.prompt.dispatch import execute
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
    with ending_clearly(), api.load(api.interactive(launch, history_mb), [terminal]) as session:
        terminal.announce(session)
        refuse_overwrites({"--record": record}, session.inputs() if record else [])
        session.timeout_option = timeout
        session.preset_answers(read_json(answers or "{}"))
        for condition in assertions or []:
            session.require(condition)
        has_parted = prompt(session, terminal, begin, record)
    if has_parted and not sys.stdin.isatty():
        raise Exit(1)
