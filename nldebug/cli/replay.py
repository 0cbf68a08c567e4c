"""`nldebug replay`: a recorded run, at the prompt."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nldebug import api
from nldebug.cli import options
from nldebug.cli.terminal import Terminal, leaving_at_ctrl_c


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="From --record, or from `save`.")],
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Where the model is now.")
    ] = None,
    engine: options.Engine = options.EngineName.auto,
    netlogo_home: options.NetLogoHome = None,
) -> None:
    """Open a recorded run at the prompt, where it stopped."""
    from nldebug.prompt.reading import answer_questions, take_commands
    from nldebug.prompt.shell import Shell

    terminal = Terminal(sys.stdout)
    with leaving_at_ctrl_c():
        session, recording = api.load_recorded(file, model, engine.value, netlogo_home, [terminal])
    with session:
        terminal.announce(session)
        shell = Shell(session, terminal.say, terminal.warn)
        answer_questions(shell)
        shell.come_to_rest(lambda: session.replay(recording))
        take_commands(shell)
