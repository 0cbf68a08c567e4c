"""The csv extension."""

import csv
import io
from pathlib import Path

from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.files import resolved
from nldebug.netlogo.builtin.primitives.registry import form, primitive
from nldebug.netlogo.builtin.runtime.errors import ExtensionError
from nldebug.netlogo.builtin.runtime.model_io import encoded
from nldebug.netlogo.builtin.runtime.values import text
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.lexer import read_number
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import LIST, STRING, Logo

_BOOLEANS = {"true": True, "false": False}


def _cell_value(cell: str) -> Logo:
    try:
        return read_number(cell.rstrip() if "." in cell or "e" in cell.lower() else cell)
    except ValueError:
        return _BOOLEANS.get(cell.lower(), cell)


@primitive("csv:from-string", "string* -> list")
def from_string(source: str, delimiter: str = ",", *_: str) -> list[Logo]:
    csv.field_size_limit(max(csv.field_size_limit(), len(source)))
    try:
        rows = csv.reader(io.StringIO(source, newline=""), delimiter=delimiter[:1], strict=True)
        return [[_cell_value(cell) for cell in row] for row in rows if row]
    except (csv.Error, TypeError, ValueError) as error:
        raise ExtensionError(str(error)) from None


@primitive("csv:from-row", "string* -> list")
def from_row(source: str, *delimiter: str) -> Logo:
    return next(iter(from_string(source, *delimiter)), [""])


@primitive("csv:from-file", "string* -> list")
def from_file(world: World, filename: str, *delimiter: str) -> list[Logo]:
    path = resolved(world, filename)
    try:
        return from_string(world.model_io.contents(path), *delimiter)
    except OSError:
        raise ExtensionError(f"Couldn't find file: {path}") from None


def _needs_quotes(cell: str, is_first: bool, delimiter: str) -> bool:
    if not cell:
        return is_first
    odd_start = cell[0] <= "#" or (is_first and not (cell[0].isascii() and cell[0].isalnum()))
    return (
        odd_start or cell[-1] <= " " or any(mark in cell for mark in ("\n", "\r", '"', delimiter))
    )


@primitive("csv:to-row", "list string* -> string", default=1)
def to_row(items: list[Logo], delimiter: str = ",", *_: str) -> str:
    cells = [
        '"' + cell.replace('"', '""') + '"'
        if _needs_quotes(cell, index == 0, delimiter[:1])
        else cell
        for index, cell in enumerate(map(text, items))
    ]
    return delimiter[:1].join(cells).strip(" \t\r\n")


@primitive("csv:to-string", "list string* -> string", default=1)
def to_string(rows: list[Logo], *delimiter: str) -> str:
    for row in rows:
        if type(row) is not list:
            raise ExtensionError(
                f"Expected a list of lists, but {text(row)} was one of the elements."
            )
    return "\n".join(to_row(row, *delimiter) for row in rows)


def write_rows(world: World, path: Path, rows: list[Logo], *delimiter: str) -> None:
    try:
        world.model_io.files.replace(path, encoded(to_string(rows, *delimiter) + "\n" * bool(rows)))
    except OSError:
        raise ExtensionError(f"Couldn't create file: {path}") from None


@form("csv:to-file", "string list string*", default=2)
def to_file(e: Emitter, node: Node) -> None:
    """NetLogo empties the file before it evaluates the rows."""
    path = e.store(e.call(resolved, "w", e.operand(node.args[0], STRING)))
    delimiter = [e.store(e.operand(arg, STRING)) for arg in node.args[2:3]]
    e.line(e.call(write_rows, "w", path, "[]"))
    e.line(e.call(write_rows, "w", path, e.operand(node.args[1], LIST), *delimiter))
