"""`nldebug replay`: a recorded run, at the prompt."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from nldebug import api
from nldebug.cli import options
from nldebug.cli.exit import ending_clearly
from nldebug.cli.terminal import Terminal
lazy from nldebug.cli.prompting import prompt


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
    with ending_clearly():
        session, recording = api.load_recorded(file, model, engine.value, netlogo_home, [terminal])
        with session:
            terminal.announce(session)
            has_parted = prompt(
                session,
                terminal,
                lambda shell: shell.run_and_report(lambda: session.replay(recording)),
            )
    if has_parted:
        raise Exit(1)
