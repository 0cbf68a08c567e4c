"""What experiments and comparisons need to know of DEVS models."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from nldebug.debugger.target import About, Launch, Target, TargetIO
from nldebug.inputs import absolute, files_named, model_file
lazy from nldebug.devs.target import DevsTarget


class DevsFormalism:
    """The `Formalism` of .py and .esiml files."""

    has_ticks = False
    runs_python = True
    opening_seconds = 0.0

    def open(self, launch: Launch, io: TargetIO) -> Target:
        return DevsTarget(launch, io)

    def needs_java(self, launch: Launch) -> bool:
        return False

    def pinned(self, launch: Launch, about: About) -> Launch:
        return launch

    def code_files(self, model: str) -> list[Path]:
        return list(_python_code(model_file(model)))

    def data_files(self, model: str, values: Iterable[str], code: Iterable[str]) -> set[Path]:
        path = model_file(model)
        nodes = (node for tree in _python_code(path).values() for node in ast.walk(tree))
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        texts = {*values, *(each for each in constants if isinstance(each, str))}
        return files_named(texts, [path.parent, Path.cwd()])

    def folded(self, name: str) -> str:
        return name

    def written(self, value: Any) -> str:
        return repr(value)

    def exported(self, value: Any, target: Target) -> Any:
        return target.plain(value)


def _python_code(model: Path) -> dict[Path, ast.AST]:
    """The file, and the modules beside it that it imports, directly or not."""
    found: dict[Path, ast.AST] = {}
    for file in (queue := [absolute(model)]):
        found[file] = ast.Module([], [])
        with suppress(SyntaxError, ValueError, OSError):  # Opening the model reports these.
            found[file] = ast.parse(file.read_bytes())
        for node in ast.walk(found[file]):
            for path in _imported(node, file, queue[0].parent):
                if path not in queue and path.is_file():
                    queue.append(path)
    return found


def _imported(node: ast.AST, file: Path, folder: Path) -> Iterator[Path]:
    names: list[str] = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        folder = absolute(file.joinpath(*[".."] * node.level)) if node.level else folder
    for name in names:
        place = folder
        for part in filter(None, name.split(".")):
            yield from (place / f"{part}.py", place / part / "__init__.py")
            place /= part
