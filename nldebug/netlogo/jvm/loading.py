"""Opening a model in a workspace, from text in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jpype

from nldebug.errors import BadInput
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.jvm.machine import (
    compiling,
    java,
    private_field,
    scala_list,
    scala_object,
    scala_values,
)
from nldebug.netlogo.jvm.sources import Sources
from nldebug.netlogo.jvm.world_size import RESIZE, guard_resizing
from nldebug.netlogo.language.lexer import folded

_ENVIRONMENT = "org.nlogo.core.CompilationEnvironment"


def open_model(workspace: Any, file: ModelFile, version: tuple[int, ...]) -> Sources:
    try:
        workspace.setModelPath(str(file.path))
    except UnicodeEncodeError:
        raise BadInput(
            f"Java cannot open {file.path}, as that name is not in this locale's encoding. "
            "Rename it, or try LC_ALL=C.UTF-8."
        ) from None
    workspace.setModelType(scala_object("org.nlogo.api.ModelType$Normal"))
    workspace.fileManager().handleModelChange()
    sources = Sources(file)
    try:
        model = _read(workspace, file)
        if file.version < (6,):
            with _environment(workspace, sources) as environment:
                model = _convert(workspace, environment, file, model, version, sources)
        sources.compiled_as(str(model.code()))
        # NetLogo's window opens files of any version. Headless, it looks only at this label.
        private_field(model, "version").set(model, scala_object("org.nlogo.api.Version").version())
        with compiling(generate=True), _reading_includes(workspace, sources):
            workspace.openModel(model, False)
    except java("org.nlogo.core.CompilerException") as error:
        raise sources.error(error) from None
    except java("java.lang.OutOfMemoryError"):
        raise BadInput(f"{file.path.name} needs more memory than Java has.") from None
    except jpype.JException as error:
        reason = error.getMessage() or error.getClass().getSimpleName()
        raise BadInput(f"NetLogo cannot open {file.path.name}: {reason}") from None
    if any(RESIZE in source.text.lower() for source in sources.all()):
        for procedure in scala_values(workspace.procedures()):
            body = sources.outline.procedures.get(folded(str(procedure.name())))
            if body and any(word.text == RESIZE for word in body.words):
                guard_resizing(workspace, procedure)
    return sources


@contextmanager
def _environment(workspace: Any, sources: Sources) -> Iterator[Any]:
    """What the compiler reads included files through: our reader, for its limits and messages."""
    usual = workspace.getCompilationEnvironment()
    refusals = []

    def source(filename: str) -> Any:
        try:
            if sources.exists(name := str(filename)) and (found := sources.named(name)):
                return found.text
        except BadInput as refusal:
            refusals.append(refusal)  # NetLogo would say only that it could not find the file.
            raise
        return usual.getSource(filename)

    methods = {
        "getSource": source,
        "resolvePath": usual.resolvePath,
        "profilingEnabled": usual.profilingEnabled,
    }
    try:
        yield jpype.JProxy(_ENVIRONMENT, dict=methods)
    finally:
        if refusals:
            raise refusals[0] from None


@contextmanager
def _reading_includes(workspace: Any, sources: Sources) -> Iterator[None]:
    """A workspace makes its own environment, so ours is put in on the way to its compiler."""
    if "__includes" not in sources.all()[0].text.lower():
        yield
        return
    field = private_field(workspace, "compiler")
    compiler = field.get(workspace)

    class Compiler:
        """NetLogo's compiler, given our environment for one compilation."""

        def __getattr__(self, name: str) -> Any:
            return getattr(compiler, name)

        def compileProgram(self, *inputs: Any) -> Any:
            field.set(workspace, compiler)
            ours = (environment if isinstance(i, java(_ENVIRONMENT)) else i for i in inputs)
            return compiler.compileProgram(*ours)

    with _environment(workspace, sources) as environment:
        field.set(workspace, jpype.JProxy(str(field.getType().getName()), inst=Compiler()))
        yield


def _read(workspace: Any, file: ModelFile) -> Any:
    # The workspace's own loader knows every section, but its `openFromSource` drops errors.
    loader = workspace.getClass().getDeclaredMethod("loader")
    loader.setAccessible(True)
    extension = "nlogo" + ("x" if file.is_xml else "") + ("3d" if file.is_3d else "")
    return loader.invoke(workspace).readModel(file.text, extension).get()


def _convert(
    workspace: Any,
    environment: Any,
    file: ModelFile,
    model: Any,
    version: tuple[int, ...],
    sources: Sources,
) -> Any:
    formats = scala_object(
        "org.nlogo.fileformat." + ("FileFormat" if version >= (7,) else "package")
    )
    convert = formats.converter(
        workspace.getExtensionManager(),
        workspace.getLibraryManager(),
        environment,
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
