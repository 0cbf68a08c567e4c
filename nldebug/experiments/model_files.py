"""The files that a model consists of: to tell whether it has changed, and to send it away."""

import ast
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from nldebug.errors import BadInput
from nldebug.experiments.behaviorspace.runs import is_netlogo
from nldebug.experiments.messages import ExperimentSpec
from nldebug.inputs import read_text
from nldebug.netlogo.files import read_model
from nldebug.netlogo.language.lexer import unescape, words

MOST_VALUES_SEARCHED = 10**4


def model_file(model: str) -> Path:
    """Of `file.py:Name`, the file."""
    file = model.rpartition(":")[0]
    return Path(file if file.lower().endswith((".py", ".esiml")) else model)


def netlogo_code(model: Path) -> dict[Path, str]:
    """The model's code, and that of the files it includes."""
    found = {_absolute(model): read_model(model).code.text}
    for file in (queue := list(found)):
        for text in strings_in_netlogo(found[file]):
            for folder in (model.parent, file.parent):
                path = _absolute(folder / text)
                if text.lower().endswith(".nls") and path not in found and _is_file(path):
                    found[path] = read_text(path)
                    queue.append(path)
    return found


def code_files(model: str) -> list[Path]:
    path = model_file(model)
    return list(netlogo_code(path) if is_netlogo(model) else _python_code(path))


def data_files(model: str, also_named: Iterable[str]) -> set[Path]:
    """The files that the code or the settings name by a relative path, and local extensions."""
    path, named = model_file(model), set(also_named)
    folders = [path.parent]
    found: set[Path] = set()
    if is_netlogo(model):
        for code in netlogo_code(path).values():
            named.update(strings_in_netlogo(code))
        named.update(each.value for each in read_model(path).controls if type(each.value) is str)
        for jar in path.parent.glob("*/*.jar"):
            found.update(files_in(jar.parent) if jar.stem == jar.parent.name else ())
    else:
        folders.append(Path.cwd())
        nodes = (node for tree in _python_code(path).values() for node in ast.walk(tree))
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        named.update(value for value in constants if isinstance(value, str))
    relative = (text for text in named if not Path(text).is_absolute())
    candidates = (_absolute(folder / text) for text in relative for folder in folders)
    return found.union(filter(_is_file, candidates))


def inputs_of(work: ExperimentSpec, extra: Iterable[Path] = ()) -> tuple[list[Path], set[Path]]:
    """The code, the model's own file first, and the data files that are known by name."""
    design = work.design
    values = [*work.launch.settings.values()]
    for part in design.parts():
        for varied in part.values():
            values += islice(varied, MOST_VALUES_SEARCHED)
    named = [each for each in values if isinstance(each, str)]
    for code in (design.setup, design.go, design.before_experiment, design.after_run):
        named += strings_in_netlogo(code or "")
    data = data_files(work.launch.model, named)
    data.update(file for each in extra for file in files_in(each))
    code_paths = code_files(work.launch.model)
    return code_paths, data.difference(code_paths)


def files_in(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"Cannot send {path}: there is no such file or folder.")
    return [_absolute(each) for each in (path, *path.rglob("*")) if each.is_file()]


def strings_in_netlogo(code: str) -> Iterator[str]:
    return (unescape(word.text[1:-1]) for word in words(code) if word.text.startswith('"'))


def _python_code(model: Path) -> dict[Path, ast.AST]:
    """The file, and the modules beside it that it imports, directly or not."""
    found: dict[Path, ast.AST] = {}
    for file in (queue := [_absolute(model)]):
        found[file] = ast.Module([], [])
        with suppress(SyntaxError, ValueError, OSError):  # Opening the model reports these.
            found[file] = ast.parse(file.read_bytes())
        for node in ast.walk(found[file]):
            for path in _imported(node, file, queue[0].parent):
                if path not in queue and _is_file(path):
                    queue.append(path)
    return found


def _imported(node: ast.AST, file: Path, folder: Path) -> Iterator[Path]:
    names: list[str] = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        folder = _absolute(file.joinpath(*[".."] * node.level)) if node.level else folder
    for name in names:
        place = folder
        for part in filter(None, name.split(".")):
            yield from (place / f"{part}.py", place / part / "__init__.py")
            place /= part


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (it takes any text without raising)
