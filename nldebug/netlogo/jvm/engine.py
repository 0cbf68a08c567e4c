"""The engine that is real NetLogo."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import jpype

from nldebug.debugger.capabilities import Snapshot
from nldebug.errors import BadInput, Failure
from nldebug.netlogo.files.model import ModelFile, WidgetCode
from nldebug.netlogo.jvm.external_io import InputInterceptor
from nldebug.netlogo.jvm.files import JvmFiles
from nldebug.netlogo.jvm.installations import Installation
from nldebug.netlogo.jvm.jobs import Jobs
from nldebug.netlogo.jvm.loading import open_model
from nldebug.netlogo.jvm.loop import Loop
from nldebug.netlogo.jvm.machine import java, new_workspace, scala_list, scala_values
from nldebug.netlogo.jvm.plot_errors import PlotErrors
from nldebug.netlogo.jvm.scope import JvmScope
from nldebug.netlogo.jvm.workspace_reset import WorkspaceReset
from nldebug.netlogo.language.declarations import Breed, Declarations
from nldebug.netlogo.language.lexer import Word, folded, words
from nldebug.netlogo.language.values import ValueHandle
from nldebug.netlogo.probing import EXTERNAL_READS, ExternalInputs, Probes
from nldebug.netlogo.slices import Plan, SliceResult
lazy from nldebug.netlogo.jvm.probes import JvmProbes
lazy from nldebug.netlogo.jvm.world_view import JvmWorldReader
lazy from nldebug.netlogo.world_view import WorldReader


class JvmEngine(JvmScope):
    """Implements `Engine` with one of NetLogo's headless workspaces."""

    name: Literal["netlogo"] = "netlogo"

    def __init__(
        self,
        model: ModelFile,
        installation: Installation,
        output: Callable[[str], None],
        notice: Callable[[str], None],
    ) -> None:
        self.version = installation.version_text
        self._workspace, printed = new_workspace(installation, model.is_3d)
        try:
            sources = open_model(self._workspace, model, installation.version)
            for procedure in scala_values(self._workspace.procedures()):
                sources.named(str(procedure.filename()))
            self.sources = sources.all()
        except BaseException:
            self._dispose()
            raise
        self._files = JvmFiles(self._workspace, model, sources, notice)
        self._world = self._workspace.world()
        self._sources = sources
        self._version = installation.version
        super().__init__(Jobs(self._workspace, sources, printed, output))
        self._jobs.explain = self._files.explain
        self._plot_errors = PlotErrors(self._workspace, model, sources)
        self._jobs.report_plot_errors = self._plot_errors.report
        self.declarations = _declarations(self._world.program())
        self._reset = WorkspaceReset(self._workspace, [source.text for source in self.sources])

    @property
    def ticks(self) -> float | None:
        ticks = float(self._world.ticks())
        return None if ticks == -1 else ticks

    def is_reporter(self, word: str) -> bool:
        return bool(self._workspace.isReporter(word))

    def report_plot_errors(self, listener: Callable[[WidgetCode, Failure], None]) -> None:
        self._plot_errors.listener = listener
        self._plot_errors.report()

    def repeat(
        self,
        plan: Plan,
        saved_values: Sequence[ValueHandle | None],
        steps: int | None,
        wall_seconds: float,
    ) -> SliceResult:
        return Loop(self._jobs, plan, saved_values, steps).run(wall_seconds)

    def probes(self) -> Probes:
        return JvmProbes(self._workspace, self._jobs, self._sources)

    def connect(self, external_inputs: ExternalInputs) -> None:
        interceptor = InputInterceptor(self._workspace, self._jobs, external_inputs, self._files)

        def intercept(code: Sequence[Word], procedure: Any) -> None:
            self._files.prepare_for(code)
            if any(word.text in EXTERNAL_READS for word in code):
                interceptor.intercept(procedure)

        self._jobs.after_compiling = lambda code, procedure: intercept(words(code), procedure)
        for procedure in scala_values(self._workspace.procedures()):
            if body := self._sources.outline.procedures.get(folded(str(procedure.name()))):
                intercept(body.words, procedure)

    def mute(self, muted: bool) -> None:
        self._files.mute(muted)

    def flush_files(self) -> None:
        self._files.flush()

    def close_files(self) -> None:
        self._files.close()

    def snapshot(self) -> None:
        """`export-world` is not exact, so real NetLogo replays from the seed."""

    def restore(self, snapshot: Snapshot) -> None:
        raise AssertionError("Real NetLogo makes no snapshots.")

    def label(self, run_number: int, experiment: str, updates_plots: bool) -> None:
        self._workspace.behaviorSpaceRunNumber(run_number)
        self._workspace.behaviorSpaceExperimentName(experiment)
        if self._version >= (6, 4):  # Before that, BehaviorSpace always updated the plots.
            self._workspace.setShouldUpdatePlots(updates_plots)

    def renew(self) -> bool:
        self.label(0, "", True)
        return self._reset.renew(self.run)

    def world_reader(self) -> WorldReader:
        return JvmWorldReader(self._workspace)

    def export_world(self, path: Path) -> None:
        try:
            with java("java.io.PrintWriter")(str(path), "UTF-8") as writer:
                self._workspace.exportWorld(writer)
                is_cut = writer.checkError()  # Given a name, NetLogo overlooks a full disk.
        except jpype.JException as error:
            raise BadInput(f"NetLogo could not export the world: {error.getMessage()}") from None
        if is_cut:
            raise BadInput("The world could not be written in full. Is the disk full?")

    def halt(self) -> None:
        self._jobs.halt()

    def close(self) -> None:
        self._plot_errors.close()
        try:
            self._files.close()
        finally:
            self._dispose()

    def _dispose(self) -> None:
        with suppress(jpype.JException):
            self._workspace.fileManager().closeAllFiles()
        self._workspace.dispose()
        with suppress(jpype.JException):  # A traceback may keep this engine long after.
            self._workspace.world().clearAll()


def _declarations(program: Any) -> Declarations:
    def names(scala_names: Any) -> list[str]:
        return [folded(str(name)) for name in scala_list(scala_names)]

    breeds = [
        Breed(folded(str(each.name())), folded(str(each.singular())), names(each.owns()), is_link)
        for is_link, table in ((False, program.breeds()), (True, program.linkBreeds()))
        for each in scala_values(table)
    ]
    owned = program.turtlesOwn(), program.patchesOwn(), program.linksOwn()
    turtle, patch, link = map(names, owned)
    return Declarations(names(program.globals()), turtle, patch, link, breeds)
