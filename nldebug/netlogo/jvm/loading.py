"""Opening a model in a workspace, from text in memory."""

from typing import Any

import jpype

from nldebug.errors import BadInput
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.jvm.machine import compiling, java, private_field, scala_list, scala_object
from nldebug.netlogo.jvm.sources import Sources


def open_model(workspace: Any, file: ModelFile, version: tuple[int, ...]) -> Sources:
    workspace.setModelPath(str(file.path))
    workspace.setModelType(scala_object("org.nlogo.api.ModelType$Normal"))
    workspace.fileManager().handleModelChange()
    sources = Sources(file)
    try:
        model = _read(workspace, file)
        if file.version < (6,):
            model = _convert(workspace, file, model, version, sources)
        sources.compiled_as(str(model.code()))
        # NetLogo's window opens files of any version. Headless, it looks only at this label.
        private_field(model, "version").set(model, scala_object("org.nlogo.api.Version").version())
        with compiling(generate=True):
            workspace.openModel(model, False)
    except java("org.nlogo.core.CompilerException") as error:
        widget = _widget_at_fault(workspace, error)
        raise (
            BadInput(f"{widget}: {error.getMessage()}") if widget else sources.error(error)
        ) from None
    except java("java.lang.OutOfMemoryError"):
        raise BadInput(f"{file.path.name} needs more memory than Java has.") from None
    except jpype.JException as error:
        reason = error.getMessage() or error.getClass().getSimpleName()
        raise BadInput(f"NetLogo cannot open {file.path.name}: {reason}") from None
    return sources


def _read(workspace: Any, file: ModelFile) -> Any:
    # The workspace's own loader knows every section, but its `openFromSource` drops errors.
    loader = workspace.getClass().getDeclaredMethod("loader")
    loader.setAccessible(True)
    extension = "nlogo" + ("x" if file.is_xml else "") + ("3d" if file.is_3d else "")
    return loader.invoke(workspace).readModel(file.text, extension).get()


def _convert(
    workspace: Any, file: ModelFile, model: Any, version: tuple[int, ...], sources: Sources
) -> Any:
    formats = scala_object(
        "org.nlogo.fileformat." + ("FileFormat" if version >= (7,) else "package")
    )
    convert = formats.converter(
        workspace.getExtensionManager(),
        workspace.getLibraryManager(),
        workspace.getCompilationEnvironment(),
        workspace,
        formats.defaultAutoConvertables(),
        workspace.world().program().dialect(),
    )
    result = convert.apply(model, java("java.nio.file.Paths").get(str(file.path)))
    for failed in scala_list(result.errors()) if result.hasErrors() else []:
        cause = failed.errors().head()
        if failed.componentDescription() == "code tab" and hasattr(cause, "filename"):
            sources.compiled_as(str(result.model().code()))
            raise BadInput(f"{sources.error(cause)} (met in converting a NetLogo 5 model)")
    return result.model()


def _widget_at_fault(workspace: Any, error: Any) -> str | None:
    plots = workspace.plotManager()
    for plot in scala_list(plots.plots()):
        if _is(error, plots.getPlotSetupError(plot), plots.getPlotUpdateError(plot)):
            return f'plot "{plot.name()}"'
        for pen in scala_list(plot.pens()):
            if _is(error, plots.getPenSetupError(pen), plots.getPenUpdateError(pen)):
                return f'plot "{plot.name()}", pen "{pen.name()}"'
    return None


def _is(error: Any, *options: Any) -> bool:
    return any(option.isDefined() and option.get().equals(error) for option in options)
