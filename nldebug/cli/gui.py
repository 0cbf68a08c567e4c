"""`nldebug gui`: the window."""

import signal
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated
lazy from tkinter import TclError

from typer import Argument, Option

from nldebug import api
from nldebug.cli import options
from nldebug.cli.exit import TERMINATIONS, handling_signals
from nldebug.cli.launch_options import LaunchOptions, expand_launch_options
from nldebug.errors import BadInput
lazy from nldebug.ui.loading import is_replay
lazy from nldebug.ui.window import Window

_HEADLESS = "`nldebug debug` and `nldebug run` need no window."


class ThemeName(StrEnum):
    """The values of --theme."""

    light = "light"
    dark = "dark"


@expand_launch_options
def gui(
    *,
    model: Annotated[
        str, Argument(metavar="[MODEL]", help="Or a replay file. With none, examples are offered.")
    ] = "",
    launch_options: LaunchOptions,
    history_mb: options.History = api.HISTORY_MB,
    view: Annotated[
        Path | None,
        Option("--view", metavar="FILE", exists=True, help="A Python file with the model's view."),
    ] = None,
    theme: Annotated[ThemeName, Option("--theme", help="Ctrl+T switches it.")] = ThemeName.light,
    density: Annotated[
        float | None,
        Option("--density", metavar="N", min=0.5, max=4, help="2 draws all at twice the size."),
    ] = None,
) -> None:
    """Debug a model in a window."""
    launch = launch_options.launch(model)
    if not model and (launch_options.changes_model or view):
        raise BadInput(
            "--set, --setup, --go, --classic, --parallel, --reseed and --view need a MODEL."
        )
    if model and not any(Path(each).is_file() for each in (model, model.rpartition(":")[0])):
        raise BadInput(f"Cannot read {model}: there is no such file.")
    try:
        import_module("tkinter")
    except ImportError:
        raise BadInput(
            "This Python has no Tk, which the window needs. Install it (apt install python3-tk, "
            f"dnf install python3-tkinter, or brew install python-tk). {_HEADLESS}"
        ) from None
    if is_replay(model) and (launch_options.seed is not None or launch_options.changes_model):
        raise BadInput(
            "A replay file has its own --seed, --set, --setup, --go, --classic, "
            "--parallel and --reseed."
        )
    try:
        window = Window(
            launch, theme=theme.value, density=density, view=view, history_mb=history_mb
        )
    except TclError as error:
        raise BadInput(
            f"The window cannot open: {error}. Start it on a desktop, or connect with ssh -X. "
            f"{_HEADLESS}"
        ) from None
    with handling_signals([signal.SIGINT, *TERMINATIONS], window.root.quit):
        window.run()
