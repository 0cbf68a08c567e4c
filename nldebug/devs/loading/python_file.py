"""From `file.py[:Name]` and its settings to a model that is ready to simulate."""

import ast
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from copy import deepcopy
from difflib import get_close_matches
from functools import cached_property
from inspect import isfunction
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy

from nldebug.debugger.file_system import DISK, FileSystem
from nldebug.debugger.target import Launch, RawValue
from nldebug.devs.kernel.model import AtomicDEVS, BaseDEVS, CoupledDEVS
from nldebug.devs.kernel.simulator import HandOver, Simulator, loading
from nldebug.devs.loading.arguments import argument_names
from nldebug.devs.loading.global_settings import GlobalSettings
from nldebug.devs.loading.imports import Modules
from nldebug.errors import BadInput
from nldebug.inputs import read_bytes


def constant(value: Any) -> Any:
    """A typed value is a Python literal, or else plain text."""
    if not isinstance(value, RawValue):
        return value
    words = {"true": True, "false": False, "inf": float("inf")}
    try:
        return ast.literal_eval(value.strip())
    except ValueError, SyntaxError, TypeError:
        return words.get(value.strip(), str(value))


class ModelFile:
    """A Python file that defines a model, and the name of the model in it."""

    def __init__(self, given: str, files: FileSystem = DISK) -> None:
        match = re.fullmatch(r"(.*\.py)(?::(.*))?", given, re.IGNORECASE)
        self._file = given
        self._name: str | None = None
        if match:
            self._file, self._name = match.groups()
        self.path = Path(self._file).absolute()
        try:
            source = read_bytes(Path(self._file), location=files.for_reading(self.path))
            self._tree = ast.parse(source, self._file)
        except (SyntaxError, ValueError) as error:
            raise bad_syntax(error) from None

    def load(self, modules: Modules, launch: Launch) -> tuple[Simulator, dict[str, Any]]:
        """Run the file. Gives the model with its settings, and the file's globals."""
        settings = {name: _own_copy(constant(value)) for name, value in launch.settings.items()}
        early = {} if launch.late_settings else self._for_globals(settings)
        global_settings = GlobalSettings(modules, self._module_name(), early)
        names, script = self._execute(modules)
        source = self._source(names, script)
        arguments = self._arguments(source, names, settings)
        for_globals = [name for name in settings if name not in arguments]
        if launch.late_settings:
            names |= {name: settings[name] for name in for_globals}
            for_globals = []
        if missing := [name for name in _required(source) if name not in arguments]:
            self._require_effect(for_globals, global_settings, source)
            raise BadInput(
                f"{source.__name__} needs {', '.join(missing)}: add --set {missing[0]}=VALUE."
            )
        model = self._build(source, arguments)
        global_settings.is_loading = False
        self._require_effect(for_globals, global_settings, source)
        simulator = script if script and model is script.model else Simulator(model)
        if script:
            simulator.setClassicDEVS(simulator.classic or script.classic)
        return simulator, names

    @cached_property
    def _is_script(self) -> bool:
        """An experiment script usually builds its model under `if __name__ == "__main__"`."""
        return not self._name and any(
            isinstance(node, ast.Attribute) and node.attr == "simulate"
            for node in ast.walk(self._tree)
        )

    def _module_name(self) -> str:
        packages = takewhile(lambda folder: (folder / "__init__.py").exists(), self.path.parents)
        return ".".join(reversed([self.path.stem, *(folder.name for folder in packages)]))

    def _for_globals(self, settings: dict[str, Any]) -> dict[str, Any]:
        if not settings or self._is_script:
            return settings
        hidden = argument_names(self._tree, self._name)
        return {name: value for name, value in settings.items() if name not in hidden}

    def _source(self, names: dict[str, Any], script: Simulator | None) -> Any:
        """The model, or the class or function that makes it."""
        if script is not None and (not self._name or names.get(self._name) is script.model):
            return script.model
        if not self._name:
            return self._only_candidate(names)
        if names.get(self._name) is None:
            raise BadInput(f"{self._file} defines no {self._name}.{self._choices(names)}")
        return names[self._name]

    def _execute(self, modules: Modules) -> tuple[dict[str, Any], Simulator | None]:
        name = self._module_name()
        module = modules.create(name, self.path)
        if self._is_script:
            module.__name__ = "__main__"
        token = loading.set(True)
        arguments = sys.argv
        sys.argv = [self._file]
        try:
            modules.execute(name)
        except HandOver as hand_over:
            return vars(module), hand_over.simulator
        except SyntaxError as error:
            raise bad_syntax(error) from None
        except SystemExit:
            raise BadInput(
                f"{self._file} exits before it has a model to simulate. It gets no command-line "
                "arguments. Name the model's class instead, as FILE.py:Name, and use --set."
            ) from None
        finally:
            loading.reset(token)
            sys.argv = arguments
            modules.adopt_path()
        return vars(module), None

    def _candidates(self, names: dict[str, Any]) -> list[str]:
        """The models that nothing else in the file is built from, coupled ones if there are any."""
        built = [n for n, v in names.items() if isinstance(v, BaseDEVS) and v.parent is None]
        classes = [
            node
            for node in self._tree.body
            if isinstance(node, ast.ClassDef)
            and isinstance(names.get(node.name), type)
            and issubclass(names[node.name], BaseDEVS)
        ]
        parts = {
            node.id
            for whole in classes
            for node in ast.walk(whole)
            if isinstance(node, ast.Name) and node.id != whole.name
        }
        roots = [each.name for each in classes if each.name not in parts]
        return built or [name for name in roots if issubclass(names[name], CoupledDEVS)] or roots

    def _only_candidate(self, names: dict[str, Any]) -> Any:
        candidates = self._candidates(names)
        if len(candidates) == 1:
            return names[candidates[0]]
        if not candidates:
            raise BadInput(f"{self._file} defines no DEVS model.")
        raise BadInput(f"Say which model to run, as {self._file}:Name.{self._choices(names)}")

    def _choices(self, names: dict[str, Any]) -> str:
        candidates = self._candidates(names)
        return f" It has {', '.join(candidates)}." if candidates else ""

    def _build(self, source: Any, arguments: dict[str, Any]) -> BaseDEVS:
        model = source(**arguments) if _is_factory(source) else source
        if not isinstance(model, BaseDEVS):
            raise BadInput(f"{self._file}:{self._name} gives {model!r}, which is not a DEVS model.")
        return model

    def _arguments(
        self, source: Any, names: dict[str, Any], settings: dict[str, Any]
    ) -> dict[str, Any]:
        """The settings that are arguments. The others must be globals."""
        named = _named(source)
        takes_any = any(each.kind is each.VAR_KEYWORD for each in _parameters(source))
        return {
            name: value
            for name, value in settings.items()
            if name in named or (takes_any and name not in names and "." not in name)
        }

    def _require_effect(self, names: list[str], settings: GlobalSettings, source: Any) -> None:
        for name in names:
            if settings.has_set(name):
                settings.check(name)
            elif _is_factory(source):
                raise BadInput(
                    f"Cannot set {name}: it is neither a global of {self._file} nor an argument "
                    f"of {source.__name__}, which takes {', '.join(_named(source)) or 'none'}."
                )
            else:
                raise BadInput(
                    f"Cannot set {name}: it is no global, and {self._file} builds the model "
                    "itself. To give an argument, name a class or a function instead, as "
                    f"{self._file}:{type(source).__name__}."
                )


def _own_copy(value: Any) -> Any:
    """The model may change it in place, and the next run must not see that."""
    return deepcopy(value) if isinstance(value, list | dict | set | numpy.ndarray) else value


def _is_factory(source: Any) -> bool:
    return callable(source) and not isinstance(source, BaseDEVS)


def _parameters(source: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(source).parameters.values()) if _is_factory(source) else []


def _named(source: Any) -> dict[str, inspect.Parameter]:
    variadic = (inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL)
    return {each.name: each for each in _parameters(source) if each.kind not in variadic}


def _required(source: Any) -> list[str]:
    return [name for name, each in _named(source).items() if each.default is each.empty]


def bad_syntax(error: Exception) -> BadInput:
    hint = ". If it was saved as UTF-16, save it as UTF-8." if "null bytes" in str(error) else ""
    if isinstance(error, SyntaxError) and error.filename:
        return BadInput(f"{error.filename}:{error.lineno}: {error.msg}{hint}")
    return BadInput(f"The model is not Python source: {error}{hint}")


_METHODS = (
    "timeAdvance outputFnc intTransition extTransition confTransition modelTransition".split()
)


def misspellings(modules: Iterable[ModuleType]) -> Iterator[str]:
    """A misspelt method is no error in Python: the model just inherits one that does nothing."""
    kinds = {
        kind: None
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, BaseDEVS)
    }
    for kind in kinds:
        for name, member in vars(kind).items():
            if not isfunction(member) or name in _METHODS or name[0] == "_":
                continue
            for meant in get_close_matches(name, _METHODS, 1, 0.85):
                if getattr(kind, meant, None) is getattr(AtomicDEVS, meant):
                    yield f"{kind.__name__} has {name}, but no {meant}. Is it misspelt?"
