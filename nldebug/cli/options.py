"""The options that several commands share: which model to open, how, and when a run ends."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from nldebug.api import choose_seed
from nldebug.debugger.repeating import read_json, read_value
from nldebug.debugger.target import Launch, RawValue, Trial
from nldebug.errors import BadInput


class EngineName(StrEnum):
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
Setup = Annotated[
    str | None, Option("--setup", metavar="CODE", help="By default, the setup button's code.")
]
Go = Annotated[str | None, Option("--go", metavar="CODE", help="By default, the go button's code.")]
Classic = Annotated[bool, Option("--classic", help="Simulate as classic DEVS, with select.")]
Parallel = Annotated[
    bool, Option("--parallel", help="Simulate as parallel DEVS, though there is a select.")
]
Reseed = Annotated[bool, Option("--reseed", help="Seed again after setup.")]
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


def launch_from(
    model: str,
    engine: EngineName,
    netlogo_home: Path | None,
    seed: int | None,
    settings: list[str] | None,
    setup: str | None,
    go: str | None,
    classic: bool,
    netlogo_version: str | None,
    as_run: str | None = None,
    *,
    parallel: bool,
    reseed: bool,
) -> Launch:
    values = dict(map(setting, settings or []))
    return Launch(
        model=model,
        seed=choose_seed(seed),
        settings=values,
        engine=engine.value,
        netlogo_home=netlogo_home,
        setup=setup,
        go=go,
        classic=classic,
        parallel=parallel,
        reseed=reseed,
        netlogo_version=netlogo_version,
        trial=None if as_run is None else _trial(as_run),
    )


def _trial(given: str) -> Trial:
    if not (match := re.fullmatch(r"([0-9]{1,9})(\+plots)?(?::(.*))?", given, re.DOTALL)):
        raise BadInput(f"--as-run takes a run number, such as 3 or 3:NAME, not {given}")
    return Trial(int(match[1]), match[3], bool(match[2]) or match[3] is None)


def setting(given: str) -> tuple[str, Any]:
    name, equals, value = given.partition("=")
    if not (name.strip() and equals):
        raise BadInput(f"--set takes NAME=VALUE, not {given}")
    if name.endswith(":"):
        return name.removesuffix(":").strip(), read_value(read_json(value))
    return name.strip(), RawValue(value)
