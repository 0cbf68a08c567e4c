"""The engine that is real NetLogo."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

import jpype

from nldebug.errors import BadInput, ModelError
from nldebug.netlogo.engine import Arguments, Breed, Declarations, Held, Lap, Plan
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.jvm import loop
from nldebug.netlogo.jvm.conversion import to_java, to_python
from nldebug.netlogo.jvm.installations import Installation
from nldebug.netlogo.jvm.jobs import Jobs
from nldebug.netlogo.jvm.loading import open_model
from nldebug.netlogo.jvm.machine import new_workspace, scala_list, scala_values
from nldebug.netlogo.jvm.renewal import Renewal
from nldebug.netlogo.values import Value

if TYPE_CHECKING:
    from nldebug.netlogo.scenery import Scenery

_RESULT = "__nldebug-result"
_NONE: Arguments = MappingProxyType({})


class JvmEngine:
    name: Literal["netlogo"] = "netlogo"

    def __init__(
        self, model: ModelFile, installation: Installation, output: Callable[[str], None]
    ) -> None:
        self.version = installation.version_text
        self._workspace, printed = new_workspace(installation, model.is_3d)
        try:
            sources = open_model(self._workspace, model, installation.version)
            for procedure in scala_values(self._workspace.procedures()):
                sources.named(str(procedure.filename()))
            self.sources = sources.all()
        except BaseException:
            self.close()
            raise
        self._world = self._workspace.world()
        self._jobs = Jobs(self._workspace, sources, printed, output)
        self.declarations = _declarations(self._world.program())
        self._renewal = Renewal(self._workspace, [source.text for source in self.sources])

    @property
    def ticks(self) -> float | None:
        ticks = float(self._world.ticks())
        return None if ticks == -1 else ticks

    def is_reporter(self, word: str) -> bool:
        return bool(self._workspace.isReporter(word))

    def compile(self, code: str, *, reporter: bool, parameters: Sequence[str] = ()) -> None:
        if reporter:
            self._jobs.compile(_storing(code), (_RESULT, *parameters))
        else:
            self._jobs.compile(code, tuple(parameters))

    def run(self, commands: str, arguments: Arguments = _NONE) -> None:
        self._jobs.run(self._jobs.prepare(commands, self._inputs(arguments)), own_generator=False)

    def observe(self, reporter: str, arguments: Arguments = _NONE) -> Value:
        return to_python(self.hold(reporter, arguments).native)

    def hold(self, reporter: str, arguments: Arguments = _NONE) -> Held:
        job = self._jobs.prepare(_storing(reporter), self._inputs({_RESULT: None, **arguments}))
        self._jobs.run(job, own_generator=True)
        return Held(job[_RESULT])

    def repeat(
        self, plan: Plan, memories: Sequence[Held | None], steps: int | None, wall_seconds: float
    ) -> Lap:
        return loop.repeat(self._jobs, plan, memories, steps, wall_seconds)

    def label(self, run_number: int, experiment: str, updates_plots: bool) -> None:
        self._workspace.behaviorSpaceRunNumber(run_number)
        self._workspace.behaviorSpaceExperimentName(experiment)
        self._workspace.setShouldUpdatePlots(updates_plots)

    def renew(self) -> bool:
        self.label(0, "", True)
        return self._renewal.renew(self.run)

    def scenery(self) -> "Scenery":
        from nldebug.netlogo.jvm.scenery import JvmScenery

        return JvmScenery(self._workspace)

    def export_world(self, path: Path) -> None:
        try:
            self._workspace.exportWorld(str(path))
        except jpype.JException as error:
            raise BadInput(f"NetLogo could not export the world: {error.getMessage()}") from None

    def halt(self) -> None:
        self._jobs.halt()

    def close(self) -> None:
        with suppress(jpype.JException, ModelError):
            self._workspace.fileManager().closeAllFiles()
        self._workspace.dispose()

    def _inputs(self, arguments: Arguments) -> dict[str, Any]:
        return {name: to_java(value, self._world) for name, value in arguments.items()}


def _storing(reporter: str) -> str:
    return f"set {_RESULT} ({reporter}\n)"


def _declarations(program: Any) -> Declarations:
    def names(scala_names: Any) -> list[str]:
        return [str(name).lower() for name in scala_list(scala_names)]

    breeds = [
        Breed(str(each.name()).lower(), str(each.singular()).lower(), names(each.owns()), is_link)
        for is_link, table in ((False, program.breeds()), (True, program.linkBreeds()))
        for each in scala_values(table)
    ]
    owned = program.turtlesOwn(), program.patchesOwn(), program.linksOwn()
    turtle, patch, link = map(names, owned)
    return Declarations(names(program.globals()), turtle, patch, link, breeds)
