"""The options that several commands share. Those that open a model are in `launch_options`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class EngineName(StrEnum):
    """The values of --engine."""

    auto = "auto"
    netlogo = "netlogo"
    builtin = "builtin"


Model = Annotated[
    str, Argument(metavar="MODEL", help="A .nlogo, .nlogox, file.esiml[:Name] or file.py[:Name].")
]
Engine = Annotated[
    EngineName,
    Option("--engine", help="auto takes an installed NetLogo, else the built-in engine."),
]
NetLogoHome = Annotated[
    Path | None,
    Option("--netlogo-home", metavar="DIR", help="The NetLogo to use; also NETLOGO_HOME."),
]
NetLogoVersion = Annotated[
    str | None,
    Option("--netlogo", metavar="VERSION", help="The version of NetLogo, such as 7 or 6.4.0."),
]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="By default, one at random.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A widget, global or constructor argument."),
]
AsRun = Annotated[
    str | None,
    Option("--as-run", metavar="N[:NAME]", help="Be run N of a sweep or a saved experiment."),
]
After = Annotated[
    list[str] | None,
    Option("--after", metavar="STEP:COMMAND", help="A do, set, inject, print or assert."),
]
Answers = Annotated[
    str | None, Option("--answers", metavar="JSON", help="For the model's dialogs and mouse.")
]
History = Annotated[
    float, Option("--history-mb", metavar="MB", min=0, help="Memory for going back quickly.")
]
Record = Annotated[
    Path | None, Option("--record", metavar="FILE", help="Write a replay file at the end.")
]
Assertions = Annotated[
    list[str] | None,
    Option("--assert", metavar="COND", help="Must hold after setup and after every step."),
]
Steps = Annotated[
    int | None, Option("--steps", metavar="N", min=0, help="End a run after this many steps.")
]
UntilTime = Annotated[
    float | None, Option("--until-time", metavar="T", help="End a run at this tick or time.")
]
Until = Annotated[
    str | None, Option("--until", metavar="COND", help="End a run once this is true.")
]
Timeout = Annotated[
    float | None, Option("--timeout", metavar="S", help="Fail a run after this many seconds.")
]
Threads = Annotated[
    int | None,
    Option(
        "--threads", "--workers", metavar="N", min=1, help="Runs at once; by default, all cores."
    ),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as one object, and nothing else.")]


def file(option: str, help: str) -> Any:
    return Option(option, metavar="FILE", help=help)
