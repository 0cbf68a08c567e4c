"""`nldebug debug`: the prompt."""

import sys
from typing import Annotated

from typer import Option

from nldebug import api
from nldebug.cli import options
from nldebug.cli.terminal import Terminal, leaving_at_ctrl_c
from nldebug.outputs import check_writable


def debug(
    model: options.Model,
    steps: Annotated[
        int, Option("--steps", metavar="N", min=0, help="Take this many steps first.")
    ] = 0,
    assertions: options.Assertions = None,
    record: options.Record = None,
    history_mb: options.History = api.HISTORY_MB,
    seed: options.Seed = None,
    settings: options.Settings = None,
    setup: options.Setup = None,
    go: options.Go = None,
    engine: options.Engine = options.EngineName.auto,
    netlogo_home: options.NetLogoHome = None,
    netlogo_version: options.NetLogoVersion = None,
    classic: options.Classic = False,
    as_run: options.AsRun = None,
) -> None:
    """Debug a model at a prompt. Commands can come from a pipe, too."""
    from nldebug.prompt.reading import answer_questions, take_commands
    from nldebug.prompt.shell import Shell

    terminal = Terminal(sys.stdout)
    launch = options.launch_from(
        model, engine, netlogo_home, seed, settings, setup, go, classic, netlogo_version, as_run
    )
    if record:
        check_writable(record)
    with leaving_at_ctrl_c():
        session = api.load(api.interactive(launch, history_mb), [terminal])
    with session:
        terminal.announce(session)
        for condition in assertions or []:
            session.require(condition)
        shell = Shell(session, terminal.say, terminal.warn)
        answer_questions(shell)
        shell.come_to_rest(session.reset)
        if steps and session.last_stop.reason == "reset":
            shell.execute(f"advance {steps}")
        try:
            take_commands(shell)
        finally:
            if record:
                session.save(record)
