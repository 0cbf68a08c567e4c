"""The options that say how a model is opened, declared once for every command that opens one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

from nldebug.api import choose_seed
from nldebug.cli import options
from nldebug.cli.options import EngineName
from nldebug.debugger.repeating import read_json, read_value
from nldebug.debugger.target import Launch, RawValue, Trial
from nldebug.errors import BadInput


@dataclass(frozen=True, kw_only=True)
class LaunchOptions:
    """The launch options as typed. Each field is an option of the commands that take these."""

    seed: options.Seed = None
    settings: options.Settings = None
    setup: Annotated[
        str | None, Option("--setup", metavar="CODE", help="By default, the setup button's code.")
    ] = None
    go: Annotated[
        str | None, Option("--go", metavar="CODE", help="By default, the go button's code.")
    ] = None
    engine: options.Engine = EngineName.auto
    netlogo_home: options.NetLogoHome = None
    netlogo_version: options.NetLogoVersion = None
    classic: Annotated[bool, Option("--classic", help="Simulate as classic DEVS, with select.")] = (
        False
    )
    parallel: Annotated[
        bool, Option("--parallel", help="Simulate as parallel DEVS, though there is a select.")
    ] = False
    reseed: Annotated[bool, Option("--reseed", help="Seed again after setup.")] = False

    @property
    def changes_model(self) -> bool:
        """Whether an option was given that makes sense for one model only."""
        return any([self.settings, self.setup, self.go, self.classic, self.parallel, self.reseed])

    def launch(self, model: str, as_run: str | None = None) -> Launch:
        settings = dict(map(read_setting, self.settings or []))
        return Launch(
            model=model,
            seed=choose_seed(self.seed),
            settings=settings,
            engine=self.engine.value,
            netlogo_home=self.netlogo_home,
            setup=self.setup,
            go=self.go,
            classic=self.classic,
            parallel=self.parallel,
            reseed=self.reseed,
            netlogo_version=self.netlogo_version,
            trial=None if as_run is None else _read_trial(as_run),
        )


_FIELDS = signature(LaunchOptions).parameters


def expand_launch_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of LaunchOptions in place of the parameter `launch_options`.

    A command may declare a field as a parameter of its own, to word it differently or to have
    other options follow it in the help. The fields keep their order.
    """
    own = signature(command).parameters
    waiting = dict(_FIELDS)
    parameters: list[Parameter] = []
    for name, parameter in own.items():
        if name == "launch_options":
            parameters += waiting.values()
            continue
        while name in waiting:
            earlier = waiting.pop(next(iter(waiting)))
            if earlier.name != name:
                parameters.append(earlier)
        parameters.append(parameter)

    @wraps(command)
    def expanded(**given: Any) -> None:
        launch_options = LaunchOptions(**{name: given[name] for name in _FIELDS})
        others = {name: value for name, value in given.items() if name in own}
        command(launch_options=launch_options, **others)

    vars(expanded)["__signature__"] = signature(command).replace(parameters=parameters)
    return expanded


def read_setting(given: str) -> tuple[str, Any]:
    """The name and value of one `--set`."""
    name, equals, value = given.partition("=")
    if not (name.strip() and equals):
        raise BadInput(f"--set takes NAME=VALUE, not {given}")
    if name.endswith(":"):
        return name.removesuffix(":").strip(), read_value(read_json(value))
    return name.strip(), RawValue(value)


def _read_trial(given: str) -> Trial:
    if not (match := re.fullmatch(r"([0-9]{1,9})(\+plots)?(?::(.*))?", given, re.DOTALL)):
        raise BadInput(f"--as-run takes a run number, such as 3 or 3:NAME, not {given}")
    number, plots, experiment = match.groups()
    return Trial(int(number), experiment, updates_plots=bool(plots) or experiment is None)
