"""What experiments and comparisons need to know of NetLogo models."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nldebug.debugger.target import About, Launch, Target, TargetIO
from nldebug.inputs import absolute, files_in, files_named, read_text
from nldebug.netlogo.files import read_model
from nldebug.netlogo.language.lexer import folded, unescape, words
from nldebug.netlogo.language.values import Agent, AgentSet, Opaque, written
lazy from nldebug.debugger.differences import Tolerance
lazy from nldebug.netlogo.engines import EngineChoice
lazy from nldebug.netlogo.target import NetLogoTarget
lazy from nldebug.netlogo.whole_worlds import WholeWorldReader, World, WorldDiffer

_PLURALS = {"turtle": "turtles", "patch": "patches", "link": "links"}


class NetLogoFormalism:
    """The `Formalism` of .nlogo and .nlogox files."""

    has_ticks = True
    runs_python = False
    opening_seconds = 60.0

    def open(self, launch: Launch, io: TargetIO) -> Target:
        return NetLogoTarget(launch, io)

    def needs_java(self, launch: Launch) -> bool:
        model = read_model(Path(launch.model))
        return EngineChoice(launch, model, TargetIO(print, print)).needs_java

    def pinned(self, launch: Launch, about: About) -> Launch:
        return replace(launch, engine=about.engine, netlogo_version=about.versions["netlogo"])

    def code_files(self, model: str) -> list[Path]:
        return list(code_by_file(Path(model)))

    def data_files(self, model: str, values: Iterable[str], code: Iterable[str]) -> set[Path]:
        """Extensions in folders beside the model count too."""
        path = Path(model)
        texts = set(values)
        for each in (*code, *code_by_file(path).values()):
            texts.update(_strings_in(each))
        texts.update(each.value for each in read_model(path).controls if type(each.value) is str)
        found = files_named(texts, [path.parent])
        for jar in path.parent.glob("*/*.jar"):
            if jar.stem == jar.parent.name:
                found.update(files_in(jar.parent))
        return found

    def folded(self, name: str) -> str:
        return folded(name)

    def written(self, value: Any) -> str:
        return written(value)

    def exported(self, value: Any, target: Target) -> Any:
        return _exported(value)

    def world_reader(self, target: Target) -> Callable[[], World]:
        return WholeWorldReader(target).read

    def world_differ(
        self, tolerance: Tolerance, ignore: Collection[str], rename: Mapping[str, str]
    ) -> WorldDiffer:
        return WorldDiffer(tolerance, ignore, rename)


def code_by_file(model: Path) -> dict[Path, str]:
    """The model's code, and that of the files it includes."""
    found = {absolute(model): read_model(model).code.text}
    for file in (queue := list(found)):
        for text in _strings_in(found[file]):
            for folder in (model.parent, file.parent):
                path = absolute(folder / text)
                if text.lower().endswith(".nls") and path not in found and path.is_file():
                    found[path] = read_text(path)
                    queue.append(path)
    return found


def _strings_in(code: str) -> Iterator[str]:
    return (unescape(word.text[1:-1]) for word in words(code) if word.text.startswith('"'))


def _exported(value: Any) -> Any:
    """A value that JSON can hold, with agents written as BehaviorSpace writes them."""
    match value:
        case list():
            return [_exported(item) for item in value]
        case Agent():
            return f"{{{value}}}"
        case AgentSet(name=str(name)):
            return f"{{all-{name}}}" if name == _PLURALS[value.kind] else f"{{breed {name}}}"
        case AgentSet():
            return f"{{{' '.join([_PLURALS[value.kind], *map(_member, value)])}}}"
        case dict() | Opaque():
            return written(value)
    return value


def _member(agent: Agent) -> str:
    key = " ".join(map(str, agent.key))
    if agent.kind == "link":
        return f"[{key} {{{'all-links' if agent.breed == 'link' else f'breed {agent.breed}'}}}]"
    return key if agent.kind == "turtle" else f"[{key}]"
