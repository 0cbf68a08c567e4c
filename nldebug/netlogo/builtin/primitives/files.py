"""Reading and writing files."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.interface import formatted
from nldebug.netlogo.builtin.primitives.plots import named_plot
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.errors import LogoError, fail
from nldebug.netlogo.builtin.runtime.model_io import OpenFile, encoded
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.lexer import (
    CompileError,
    Token,
    read_literal,
    read_whole_literal,
    tokens,
)
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import Logo
from nldebug.netlogo.builtin.utf16 import from_utf16
lazy from nldebug.netlogo.builtin.runtime.exporting import exported_plots, exported_world
lazy from nldebug.netlogo.builtin.runtime.importing import Importer

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_SPACE = re.compile(r"\s*")
_ABORTED_IMPORT = (
    "got a fatal error Fatal Error- Invalid CSV File: At line 1: Quoted fields must be followed "
    "by comma or end of line\n\nThe import will now abort.\n"
)


def resolved(world: World, filename: str) -> Path:
    path = from_utf16(filename).replace("\0", "\ufffd")
    return Path(os.path.normpath(world.directory / os.path.expanduser(path)))  # noqa: PTH111


@contextmanager
def _failing_as_netlogo(path: Path, lead: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LogoError(f"{lead}{path} ({error.strerror})") from None


def _current(world: World) -> OpenFile:
    return world.file or fail("No file has been opened.")


def _reading(world: World, more: bool = True) -> tuple[OpenFile, str]:
    file = _current(world)
    if file.writing:
        raise LogoError("You can only use WRITING primitives with this file")
    if file.text is None:
        try:
            file.text = world.model_io.contents(file.path)
        except OSError:
            raise LogoError(f"The file {file.path} cannot be found") from None
    if more and file.position >= len(file.text):
        raise LogoError("The end of file has been reached")
    return file, file.text


def append(world: World, printed: str) -> None:
    file = _current(world)
    if file.text is not None:
        raise LogoError("You can only use READING primitives with this file")
    try:
        world.model_io.files.append(file.path, encoded(printed))
    except OSError:
        raise LogoError(f"The file {file.path} cannot be found") from None
    file.writing = True


for _style in "print", "show", "type", "write":
    template(
        f"file-{_style}",
        "any",
        f"{{append}}(w, {{formatted}}({_style!r}, {{me}}, {{0}}))",
        append,
        formatted,
    )
template("set-current-directory", "string", "w.directory = {resolved}(w, {0})", resolved)
template("home-directory", "-> string", "str({Path}.home())", Path, version=7)


@primitive("file-open", "string")
def file_open(world: World, filename: str) -> None:
    path = resolved(world, filename)
    world.file = world.files.setdefault(path, OpenFile(path))


@primitive("file-flush")
def file_flush(world: World) -> None:
    if world.file:
        world.model_io.files.flush(world.file.path)


@primitive("file-close")
def file_close(world: World) -> None:
    if world.file:
        world.model_io.files.close(world.file.path)
        del world.files[world.file.path]
    world.file = None


@primitive("file-close-all")
def file_close_all(world: World) -> None:
    for file in list(world.files.values()):
        world.file = file
        file_close(world)


@primitive("file-delete", "string")
def file_delete(world: World, filename: str) -> None:
    path = resolved(world, filename)
    if path in world.files:
        raise LogoError("You need to close the file before deletion")
    with _failing_as_netlogo(path):
        world.model_io.files.delete(path)


@primitive("__mkdir", "string")
def make_directory(world: World, filename: str) -> None:
    path = resolved(world, filename)
    with _failing_as_netlogo(path):
        world.model_io.files.make_directories(path)


@primitive("file-at-end?", "-> boolean")
def file_at_end(world: World) -> bool:
    file, contents = _reading(world, more=False)
    return file.position >= len(contents)


@primitive("file-read-line", "-> string")
def file_read_line(world: World) -> str:
    file, contents = _reading(world)
    line = _LINE.match(contents, file.position)
    assert line
    file.position = line.end()
    return line[1]


@primitive("file-read-characters", "int -> string")
def file_read_characters(world: World, count: int) -> str:
    file, contents = _reading(world)
    start = file.position
    file.position = file.position + max(count, 0)
    return contents[start : file.position]


def _braces(world: World) -> Callable[[Iterator[Token]], Logo]:
    return Importer(world).braces


@primitive("file-read", "-> any")
def file_read(world: World) -> Logo:
    file, contents = _reading(world)

    def taken() -> Iterator[Token]:
        for token in tokens(contents, start=file.position):
            space = _SPACE.match(contents, token.offset + len(token.text))
            file.position = space.end() if space else len(contents)
            yield token

    stream = taken()
    try:
        return read_literal(next(stream), stream, lambda rest: _braces(world)(rest))
    except CompileError as error:
        before = contents[: error.token.offset]
        lines = before.split("\n")
        place = f"line number {len(lines)}, character {len(lines[-1]) + 1}"
        world.files.pop(file.path)
        world.file = None
        raise LogoError(f"{error} ({place})") from None


@primitive("read-from-string", "string -> any")
def read_from_string(world: World, source: str) -> Logo:
    try:
        return read_whole_literal(source, lambda rest: _braces(world)(rest))
    except CompileError as error:
        raise LogoError(str(error)) from None


def _export(world: World, name: str, filename: str, contents: str) -> None:
    path = resolved(world, filename)
    with _failing_as_netlogo(path, f"{name.lower()}: "):
        world.model_io.files.replace(path, encoded(contents))


@primitive("export-world", "string")
def export_world(world: World, name: str, filename: str) -> None:
    _export(world, name, filename, exported_world(world))


@primitive("export-plot", "string string")
@primitive("export-all-plots", "string")
def export_plots(world: World, name: str, *inputs: str) -> None:
    *title, filename = inputs
    chosen = named_plot(world, *title) if title else None
    if not world.plots:
        raise LogoError("there are no plots to export")
    _export(world, name, filename, exported_plots(world, chosen))


@primitive("export-output", "string")
def export_output(world: World, name: str, filename: str) -> None:
    if not filename:
        raise LogoError("Can't export to empty pathname.")
    lines = "".join(world.output).split("\n")
    _export(world, name, filename, "".join(f"{line}\n" for line in lines if line))


def load_world(world: World, filename: str) -> None:
    path = resolved(world, filename)
    with _failing_as_netlogo(path, "import-world: "):
        contents = world.model_io.contents(path)
    if contents.startswith('\ufeff"'):  # NetLogo gives up with no runtime error.
        world.clear_all()
        world.model_io.show(_ABORTED_IMPORT)
    else:
        Importer(world).load(contents)


@form("import-world", "string", agents="O")
def import_world(e: Emitter, node: Node) -> None:
    e.program.drop_inferred_types()
    e.line(e.call(load_world, "w", *e.inputs(node)))


@primitive("import-drawing", "string", agents="O")
def import_drawing(world: World, version: int, filename: str) -> None:
    """In NetLogo 7 the name can also be that of a picture saved within the model."""
    if version == 6 and not world.model_io.files.exists(path := resolved(world, filename)):
        raise LogoError(f"import-drawing: {path} (No such file or directory)")
