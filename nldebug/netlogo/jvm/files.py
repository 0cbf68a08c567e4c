"""Sending real NetLogo's file operations through `ModelFiles`."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jpype

from nldebug.errors import Failure, ModelError
from nldebug.netlogo.files.model import ModelFile, Pen, Plot
from nldebug.netlogo.jvm.file_manager import CLASS_NAME, intercept, reusable_writer, writer_field
from nldebug.netlogo.jvm.machine import java, member, private_field, scala_object
from nldebug.netlogo.jvm.sources import Sources
from nldebug.netlogo.jvm.stack import read_failure
from nldebug.netlogo.language.lexer import Word, words
from nldebug.netlogo.language.purity import unknown_extension
from nldebug.netlogo.model_files import ModelFiles, Origin, Refusal

_MAY_USE_FILES = re.compile(r"file|export-|import|__mkdir|^run(-?result)?$|:(save|load|store|ts-)")
_MOST_WRITERS = 64
_CALLER = re.compile(
    rf"{CLASS_NAME}\.attachPrefix[^,]*, (?:org\.nlogo\.nvm\.[^,]*, )*(?:[^,]*/)?([^(]*)"
)
# A primitive asks for a file's full name and then opens it itself. Its class says what for.
_WRITES = re.compile(r"_export|\$ToFile|\.nw\..*Save")
_READS_TEXT = re.compile(r"_importworld|\.csv\.|\.time\.")
_READS_JSON = re.compile(r"\.table\.")
_READS = re.compile(r"_import|\.nw\..*Load|GISExtensionState|\.bitmap\..*(Load|Import)")


class JvmFiles:
    """The files of one workspace. It is left as it is until some code may use files."""

    def __init__(
        self, workspace: Any, model: ModelFile, sources: Sources, notice: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._usual = workspace.fileManager()
        self._sources = sources
        self._files = ModelFiles(model, notice, self._here)
        self._is_intercepted = False
        self._writers: dict[str, Any] = {}
        self._reusable = java("java.util.concurrent.ConcurrentHashMap")()
        """The writers that Java takes up again, without calling Python, if a file is reopened."""
        self._may_reuse = unknown_extension(sources.all()) is None  # One may move a closed file.
        self._export: tuple[Path, Path, Origin] | None = None
        """The last file that a primitive wrote by itself, if that has not been checked."""
        self._redirected: dict[str, str] = {}
        """The model's own name for each name that NetLogo was given instead."""
        self._error: BaseException | None = None
        """What could not be raised through Java."""
        for plot in model.plots:
            parts: list[Plot | Pen] = [plot, *plot.pens]
            for part in parts:
                self.prepare_for(words(f"{part.setup}\n{part.update}"))

    def prepare_for(self, code: Iterable[Word]) -> None:
        if self._is_intercepted or not any(_MAY_USE_FILES.search(word.text) for word in code):
            return
        self._is_intercepted = True
        methods = {
            "ensureMode": self._for_java(self._open_current),
            "fileExists": self._for_java(lambda name: self._files.exists(_path(name))),
            "deleteFile": self._for_java(self._delete),
            # It may throw no other kind of IOException.
            "attachPrefix": self._for_java(self._locate, "java.net.MalformedURLException"),
        }
        intercept(self._workspace, methods, self._reusable)

    def exists(self, name: str) -> bool:
        return self._files.exists(_path(self._usual.attachPrefix(name)))

    def mute(self, muted: bool) -> None:
        if muted != self._files.is_muted:
            self.close()
            self._files.is_muted = muted

    def flush(self) -> None:
        for writer in list(self._writers.values()):
            with suppress(jpype.JException):  # The cause is in `_error`.
                writer.flush()
        self._release_closed()
        if error := self._take_error():
            raise error
        self._check_export()

    def close(self) -> None:
        self._redirected.clear()
        try:
            self.flush()
        finally:
            self._files.close_all()

    def explain(self, error: ModelError) -> BaseException:
        """What a job's error really was: one of ours, or NetLogo's with the model's own paths."""
        if cause := self._take_error():
            return cause
        message = error.failure.message
        for location, own in self._redirected.items():
            message = message.replace(location, own)
        error.failure = replace(error.failure, message=message)
        return error

    def _take_error(self) -> BaseException | None:
        error = self._error
        self._error = None
        return error

    def _for_java(
        self, method: Callable[..., Any], refusal: str = "java.io.IOException"
    ) -> Callable[..., Any]:
        def called(*arguments: Any) -> Any:
            try:
                self._check_export()
                return method(*arguments)
            except Refusal as error:
                raise java(refusal)(str(error)) from None
            except BaseException as error:
                self._error = self._error or error
                # Neither `carefully` nor a PrintWriter catches this.
                raise java("java.lang.RuntimeException")(str(error)) from None

        return called

    def _open_current(self, mode: Any) -> None:
        file = self._usual.currentFile().get()
        path = _path(file.getAbsolutePath())
        try:
            if mode == scala_object("org.nlogo.core.FileMode$Read"):
                self._open_for_reading(file, path)
            else:
                self._open_for_appending(file, path)
        except OSError, java("java.io.FileNotFoundException"):
            raise Refusal(f"The file {path} cannot be found") from None
        getattr(file, "mode_$eq")(mode)

    def _open_for_reading(self, file: Any, path: Path) -> None:
        stream = java("java.io.FileInputStream")(str(self._files.for_reading_text(path)))
        reader = java("java.io.InputStreamReader")(stream, "UTF-8")
        getattr(file, "reader_$eq")(java("java.io.BufferedReader")(reader))

    def _open_for_appending(self, file: Any, path: Path) -> None:
        """NetLogo's own writer would overlook a full disk. This one hands Python whole buffers."""
        if len(self._writers) >= _MOST_WRITERS:
            self._release_closed()
        self._files.open(path)
        methods = {"write": self._for_java(partial(self._write, path))}
        channel = jpype.JProxy("java.nio.channels.WritableByteChannel", dict=methods)
        stream = java("java.nio.channels.Channels").newOutputStream(channel)
        writer = reusable_writer()(java("java.io.OutputStreamWriter")(stream, "UTF-8"))
        writer_field().set(file, writer)
        self._writers[name := str(file.getAbsolutePath())] = writer
        if self._may_reuse:
            self._reusable.put(name, writer)

    def _write(self, path: Path, buffer: Any) -> int:
        start = buffer.position()
        end = buffer.limit()
        buffer.position(end)
        try:
            self._files.append(path, bytes(buffer.array()[start:end]))
        except OSError as error:  # It is opened only now if the model opened it while muted.
            raise self._files.failure(path, error, self._here()) from None
        self._files.flush(path)
        return int(end - start)

    def _release_closed(self) -> None:
        """Let go of the files that the model has closed."""
        for name in [name for name in self._writers if self._usual.findOpenFile(name).isEmpty()]:
            del self._writers[name]
            self._reusable.remove(name)
            self._files.close(_path(name))

    def _delete(self, name: Any) -> None:
        if self._usual.findOpenFile(name).isDefined():
            raise Refusal("You need to close the file before deletion")
        try:
            self._files.delete(_path(name))
        except OSError:
            raise Refusal("Deletion failed.") from None

    def _locate(self, name: Any) -> str:
        own = str(self._usual.attachPrefix(name))
        path = _path(own)
        try:
            location = self._location(path, _caller())
        except OSError as error:
            raise Refusal(f"{own} ({error.strerror})") from None
        if location == path:
            return own
        self._redirected[str(location)] = own
        return str(location)

    def _location(self, path: Path, caller: str) -> Path:
        if writer := self._writers.get(str(path)):
            writer.flush()
        if _WRITES.search(caller):
            return self._for_export(path)
        if "_mkdir" in caller:
            with suppress(OSError):  # As NetLogo does.
                self._files.make_directories(path)
            return Path(path.anchor)
        if _READS_TEXT.search(caller):
            location = self._files.for_reading_text(path)
        elif _READS_JSON.search(caller):
            location = self._files.for_reading_text(path, skips_mark=True)
        elif _READS.search(caller):
            location = self._files.for_reading(path)
        else:
            return path
        # Then `error-message` has the model's own name for a missing file.
        return location if os.path.exists(location) or os.path.exists(path) else path  # noqa: PTH110

    def _for_export(self, path: Path) -> Path:
        if self._files.is_muted:
            self._files.protect_model(path)
            return Path(self._scratch.name, f"discarded{path.suffix}")
        location = self._files.for_writing(path, "replace")
        self._export = path, location, self._here()
        return location

    def _check_export(self) -> None:
        """NetLogo overlooks a failed write. What cut a file short will refuse another byte too."""
        if self._export is None:
            return
        path, location, origin = self._export
        self._export = None
        is_file = location.is_file()
        if not (is_file or location.is_char_device()) or not os.access(location, os.W_OK):
            return  # NetLogo could not open it, and has said so.
        try:
            with location.open("ab", buffering=0) as file:
                file.write(b"\n" if is_file else b"")
                if is_file:
                    file.truncate(file.tell() - 1)
        except OSError as error:
            raise self._files.failure(path, error, origin) from None

    def _here(self) -> Origin:
        """Only the observer's context can be reached, so inside `ask` the place is the `ask`."""
        context = self._running_context()
        if context is None:
            return Failure
        activation = member(context, "activation")
        address = context.ip

        def failure(message: str) -> Failure:
            instruction = member(activation, "procedure").code()[address]
            then = SimpleNamespace(activation=activation, agent=context.agent)
            return read_failure(then, instruction, message, self._sources)

        return failure

    def _running_context(self) -> Any:
        for job in self._primary_jobs.toArray():
            if job is not None:
                return private_field(job, "contexts").get(job)[0]
        return None

    @cached_property
    def _primary_jobs(self) -> Any:
        manager = member(self._workspace, "jobManager")
        return private_field(manager, "thread").get(manager).primaryJobs()

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="nldebug-")


def _path(name: Any) -> Path:
    return Path(os.path.abspath(str(name).replace("\0", "\ufffd")))  # noqa: PTH100


def _caller() -> str:
    """The class and method that have called the file manager."""
    frames = java("java.lang.Throwable")().getStackTrace()
    found = _CALLER.search(str(java("java.util.Arrays").toString(frames)))
    return found[1] if found else ""
