"""From `file.py[:Name]` and its settings to a model that is ready to simulate."""

import ast
import inspect
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nldebug.debugger.target import Typed
from nldebug.devs.kernel.model import BaseDEVS, CoupledDEVS
from nldebug.devs.kernel.simulator import HandOver, Simulator, loading
from nldebug.devs.loading.imports import Modules
from nldebug.errors import BadInput
from nldebug.inputs import read_bytes


def constant(value: Any) -> Any:
    """A typed value is a Python literal, or else plain text."""
    if not isinstance(value, Typed):
        return value
    words = {"true": True, "false": False, "inf": float("inf")}
    try:
        return ast.literal_eval(value.strip())
    except ValueError, SyntaxError, TypeError:
        return words.get(value.strip(), str(value))


class ModelFile:
    def __init__(self, given: str) -> None:
        match = re.fullmatch(r"(.*\.py)(?::(.*))?", given, re.IGNORECASE)
        self._file: str = match[1] if match else given
        self._name: str | None = match[2] if match else None
        self.path = Path(self._file).absolute()
        try:
            self._tree = ast.parse(read_bytes(Path(self._file)), self._file)
        except (SyntaxError, ValueError) as error:
            raise bad_syntax(error) from None

    def load(
        self, modules: Modules, settings: Mapping[str, Any]
    ) -> tuple[Simulator, dict[str, Any]]:
        """Run the file. Gives the model with its settings, and the file's globals."""
        names, script = self._execute(modules)
        if script is not None and (not self._name or names.get(self._name) is script.model):
            source = script.model
        elif not self._name:
            source = self._only_candidate(names)
        elif (source := names.get(self._name)) is None:
            raise BadInput(f"{self._file} defines no {self._name}.{self._choices(names)}")
        model = self._build(source, names, {k: constant(v) for k, v in settings.items()})
        if script is not None and model is script.model:
            return script, names
        simulator = Simulator(model)
        simulator.classic |= script is not None and script.classic
        return simulator, names

    def _execute(self, modules: Modules) -> tuple[dict[str, Any], Simulator | None]:
        packages = []
        for folder in self.path.parents:
            if not (folder / "__init__.py").exists():
                break
            packages.append(folder.name)
        module = modules.create(".".join([*packages[::-1], self.path.stem]), self.path)
        # An experiment script usually builds its model under `if __name__ == "__main__"`.
        if not self._name and any(
            isinstance(node, ast.Attribute) and node.attr == "simulate"
            for node in ast.walk(self._tree)
        ):
            module.__name__ = "__main__"
        token, arguments, sys.argv = loading.set(True), sys.argv, [self._file]
        try:
            modules.execute(module)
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

    def _build(self, source: Any, names: dict[str, Any], settings: dict[str, Any]) -> BaseDEVS:
        if isinstance(source, BaseDEVS):
            if settings:
                raise BadInput(
                    f"Cannot set {', '.join(settings)}: {self._file} builds the model itself. "
                    f"Name a class or a function instead, as {self._file}:{type(source).__name__}."
                )
            return source
        model = source
        if callable(source):
            model = source(**self._arguments(source, names, settings))
        if not isinstance(model, BaseDEVS):
            raise BadInput(f"{self._file}:{self._name} gives {model!r}, which is not a DEVS model.")
        return model

    def _arguments(
        self, source: Any, names: dict[str, Any], settings: dict[str, Any]
    ) -> dict[str, Any]:
        """The settings that are arguments. The others must be globals, and are set here."""
        everything = inspect.signature(source).parameters.values()
        named = {p.name: p for p in everything if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        takes_any = any(p.kind is p.VAR_KEYWORD for p in everything)
        arguments = {}
        for name, value in settings.items():
            if name in named or (takes_any and name not in names):
                arguments[name] = value
            elif name in names and not callable(names[name]):
                names[name] = value
            else:
                raise BadInput(
                    f"Cannot set {name}: it is neither a global of {self._file} nor an argument "
                    f"of {source.__name__}, which takes {', '.join(named) or 'none'}."
                )
        missing = [n for n, p in named.items() if p.default is p.empty and n not in arguments]
        if missing:
            raise BadInput(
                f"{source.__name__} needs {', '.join(missing)}: add --set {missing[0]}=VALUE."
            )
        return arguments


def bad_syntax(error: Exception) -> BadInput:
    hint = ". If it was saved as UTF-16, save it as UTF-8." if "null bytes" in str(error) else ""
    if isinstance(error, SyntaxError) and error.filename:
        return BadInput(f"{error.filename}:{error.lineno}: {error.msg}{hint}")
    return BadInput(f"The model is not Python source: {error}{hint}")
