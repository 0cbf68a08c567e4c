"""The `nldebug` command."""

import io
import sys
from collections.abc import Callable
from typing import Annotated
lazy from importlib.metadata import version

import typer

from nldebug.cli.compare import compare
from nldebug.cli.dap import dap
from nldebug.cli.debug import debug, replay
from nldebug.cli.doctor import doctor
from nldebug.cli.exit import refusal, try_writing
from nldebug.cli.experiment import experiment
from nldebug.cli.gui import gui
from nldebug.cli.run import run
from nldebug.errors import NldebugError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # NetLogo's brackets in help texts are not markup.
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (run, debug, gui, experiment, compare, replay, dap, doctor):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"nldebug {version('nldebug')}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A debugger for NetLogo and DEVS simulations."""


def build_command() -> Callable[..., object]:
    """This is where typer loads pydantic."""
    return typer.main.get_command(app)


def main(command: Callable[..., object] = app) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        command(prog_name="nldebug")
    except (NldebugError, OSError) as error:
        try_writing(sys.stdout, "")
        try_writing(sys.stderr, f"nldebug: {refusal(error)}\n")
        sys.exit(refusal(error).exit_status)
