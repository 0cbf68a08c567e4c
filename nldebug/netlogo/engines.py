"""Choosing the engine that runs a model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from nldebug.debugger.target import About, Console, Launch
from nldebug.errors import BadInput, Unsupported
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.jvm.installations import (
    HOW_TO_INSTALL,
    Installation,
    choose,
    is_version,
    named_home,
)

ENGINES = ("auto", "netlogo", "builtin")
BUILT_IN_VERSIONS = {False: "6.4.0", True: "7.0.4"}
"""By whether the file is a .nlogox."""


@contextmanager
def advising_netlogo() -> Iterator[None]:
    try:
        yield
    except Unsupported as lack:
        advice = f"Real NetLogo can run it: use --engine netlogo. {HOW_TO_INSTALL}"
        raise Unsupported(f"{lack}\n{advice}") from None


class EngineChoice:
    """Made once for a session, so that every reset runs on the same engine."""

    def __init__(self, launch: Launch, model: ModelFile, console: Console) -> None:
        if launch.engine not in ENGINES:
            raise BadInput(f"The engine must be one of {', '.join(ENGINES)}, not {launch.engine}.")
        if launch.engine == "builtin" and launch.netlogo_home:
            raise BadInput("--netlogo-home has no meaning with --engine builtin.")
        self._output: Callable[[str], None] = console.output
        self._notice_once = cache(console.notice)
        self._installation: Installation | None = None
        self._home = launch.netlogo_home
        built_in = BUILT_IN_VERSIONS[model.is_xml]
        built_in_fits = is_version(built_in, launch.netlogo_version)
        if launch.engine != "builtin":
            try:
                self._installation = choose(
                    launch.netlogo_home, model.is_xml, launch.netlogo_version
                )
            except BadInput:
                if launch.engine == "netlogo" or named_home(self._home) or not built_in_fits:
                    raise
        elif not built_in_fits:
            raise BadInput(
                f"The built-in engine runs this file as NetLogo {built_in}, "
                f"not {launch.netlogo_version}."
            )

    @property
    def needs_java(self) -> bool:
        return self._installation is not None

    def open(self, model: ModelFile) -> Engine:
        if self._installation:
            from nldebug.netlogo.jvm.engine import JvmEngine

            return JvmEngine(model, self._installation, self._output, self._notice_once)
        from nldebug.netlogo.builtin import BuiltinEngine

        with advising_netlogo():
            return BuiltinEngine(model, self._output, self._notice_once)

    def about(self, engine: Engine) -> About:
        description = f"NetLogo {engine.version}"
        if self._installation is None:
            description = f"the built-in engine, as {description}"
        options = ["--engine", engine.name, "--netlogo", engine.version]
        options += ["--netlogo-home", str(self._home)] if self._home else []
        return About(engine.name, description, {"netlogo": engine.version}, options)
