"""Choosing the engine that runs a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from nldebug.debugger.target import About, Launch, TargetIO
from nldebug.errors import BadInput, Unsupported
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.jvm.installations import (
    HOW_TO_INSTALL,
    Installation,
    Unusable,
    consider,
    find_installations,
    is_version,
    named_home,
)
lazy from nldebug.netlogo.builtin import BuiltinEngine
lazy from nldebug.netlogo.jvm.engine import JvmEngine

ENGINES = ("auto", "netlogo", "builtin")
BUILT_IN_VERSIONS = {False: "6.4.0", True: "7.0.4"}
"""By whether the file is a .nlogox."""


@contextmanager
def advising_netlogo() -> Iterator[None]:
    try:
        yield
    except Unsupported as lack:
        problems = {each: each.problem() for each in find_installations()}
        advice = "Real NetLogo can run it: use --engine netlogo."
        if not problems:
            advice += f" {HOW_TO_INSTALL}"
        elif all(problems.values()):
            advice += "".join(f"\n{each} cannot be used. {why}" for each, why in problems.items())
        raise Unsupported(f"{lack}\n{advice}") from None


class EngineChoice:
    """Made once for a session, so that every reset runs on the same engine."""

    def __init__(self, launch: Launch, model: ModelFile, io: TargetIO) -> None:
        if launch.engine not in ENGINES:
            raise BadInput(f"The engine must be one of {', '.join(ENGINES)}, not {launch.engine}.")
        if launch.engine == "builtin" and launch.netlogo_home:
            raise BadInput("--netlogo-home has no meaning with --engine builtin.")
        self._launch = launch
        self._output = io.output
        self._notice_once = cache(io.notice)
        self._is_xml = model.is_xml
        self._installation: Installation | None = None
        self._failed: dict[Installation, str] = {}
        self._passed_over: list[str] = []
        built_in = BUILT_IN_VERSIONS[model.is_xml]
        self._built_in_fits = is_version(built_in, launch.netlogo_version)
        if launch.engine != "builtin":
            self._choose()
        elif not self._built_in_fits:
            raise BadInput(
                f"The built-in engine runs this file as NetLogo {built_in}, "
                f"not {launch.netlogo_version}."
            )

    @property
    def needs_java(self) -> bool:
        return self._installation is not None

    def open(self, model: ModelFile) -> Engine:
        try:
            return self._open(model)
        finally:
            for reason in self._passed_over:
                self._notice_once(reason)

    def _open(self, model: ModelFile) -> Engine:
        while self._installation:
            try:
                return JvmEngine(model, self._installation, self._output, self._notice_once)
            except Unusable as error:
                self._failed[self._installation] = str(error)
                self._choose()
        with advising_netlogo():
            return BuiltinEngine(model, self._output, self._notice_once)

    def _choose(self) -> None:
        launch = self._launch
        choice = consider(launch.netlogo_home, self._is_xml, launch.netlogo_version, self._failed)
        is_demanded = launch.engine == "netlogo" or named_home(launch.netlogo_home)
        if choice.installation is None and (is_demanded or not self._built_in_fits):
            self._passed_over = []
            raise choice.refusal
        self._installation = choice.installation
        self._passed_over = choice.passed_over

    def about(self, engine: Engine) -> About:
        description = f"NetLogo {engine.version}"
        if self._installation is None:
            description = f"the built-in engine, as {description}"
        options = ["--engine", engine.name, "--netlogo", engine.version]
        if home := self._launch.netlogo_home:
            options += ["--netlogo-home", str(home)]
        return About(engine.name, description, {"netlogo": engine.version}, options)
