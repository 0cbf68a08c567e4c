"""The modules of one load of a model, kept apart from those of other loads.

The model's files get an `__import__` of their own. It answers `pypdevs` with our classes, and
keeps the files under a unique prefix, so nothing shadows a real PythonPDEVS, two sessions share
no module, and a reset starts from fresh globals.
"""

import builtins
import operator
import re
import sys
import time
from collections.abc import Callable, Iterable
from functools import reduce
from importlib.machinery import PathFinder
from itertools import count
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from nldebug.devs.kernel.model import AtomicDEVS, BaseDEVS, CoupledDEVS
from nldebug.devs.kernel.simulator import RandomGenerator, Simulator
from nldebug.devs.kernel.structure import INFINITY, DEVSException, Port
from nldebug.devs.loading.sources import Sources


def _ignored(*arguments: object) -> bool:
    """Tracers and loggers do not run, but a script that uses one still loads."""
    return True  # PythonPDEVS logs with `assert debug(...)`.


_MODELLING = (BaseDEVS, AtomicDEVS, CoupledDEVS, Port, DEVSException)
_PYPDEVS: dict[str, dict[str, Any]] = {
    "DEVS": {each.__name__: each for each in _MODELLING},
    "accurate_time": {"time": time.time, "sleep": time.sleep},
    "logger": dict.fromkeys(("debug", "info", "warn", "error", "setLogger"), _ignored),
    "infinity": {"INFINITY": INFINITY},
    "util": {"DEVSException": DEVSException, "runTraceAtController": _ignored},
    "tracer": {"Tracers": type("Tracers", (), {"registerTracer": _ignored})},
    "randomGenerator": {"RandomGenerator": RandomGenerator},
    "simulator": {each.__name__: each for each in (*_MODELLING, Simulator)},
    "minimal": {each.__name__: each for each in (*_MODELLING, Simulator)},
}
_numbers = count(1)
_MARK = "__nldebug_model__"
"""Only the built-ins of a model's code have it."""
_PREFIX = re.compile(r"\b_model\d+\.")

type Imported = tuple[dict[str, ModuleType], dict[str, ModuleType]]


class Modules:
    """Imports a model's own files, and holds the modules and classes of one load."""

    def __init__(self, folder: Path, files: Sources | None = None) -> None:
        self.files = files or Sources()
        self.borrowed: dict[int, Any] = {}
        """By id, what the model imported from libraries, which is not its state."""
        self._registered: dict[str, ModuleType] = {}
        self.builtins = {**vars(builtins), "__import__": self._import, _MARK: True}
        self.builtins["__build_class__"] = self._build_class
        self.classes: list[type] = []
        """All that the model has defined, wherever it keeps them."""
        self.revision = 0
        """Grows with each new class or module."""
        self.rewrite: Callable[[str, ModuleType], CodeType | None] = lambda name, module: None
        """Can give other code to run for a module."""
        self._folder = folder
        self._usual_path = set(sys.path)
        self._added_path: list[str] = []
        self._prefix = f"_model{next(_numbers)}"
        self._modules = {"pypdevs": ModuleType("pypdevs")}
        for name, members in _PYPDEVS.items():
            module = self._modules[f"pypdevs.{name}"] = ModuleType(f"pypdevs.{name}")
            vars(module).update(members)
            setattr(self._modules["pypdevs"], name, module)

    def create(self, name: str, file: Path | None) -> ModuleType:
        module = self._modules[name] = ModuleType(f"{self._prefix}.{name}")
        vars(module).update(__builtins__=self.builtins, __package__=name.rpartition(".")[0])
        module.__file__ = None if file is None else str(file)
        self._registered[module.__name__] = module
        self.revision += 1
        self._register()
        return module

    def loaded(self) -> list[ModuleType]:
        return list(self._registered.values())

    def imported(self) -> Imported:
        return dict(self._modules), dict(self._registered)

    def return_to(self, imported: Imported) -> None:
        """Forget what functions have imported since, so that it runs again when they do."""
        self.close()
        self._modules, self._registered = map(dict, imported)
        self._register()

    def anonymous(self, text: str) -> str:
        """The text without what differs between two loads: the prefix and the folder."""
        return text.replace(self._prefix, "").replace(repr(str(self._folder))[1:-1], "")

    def execute(self, name: str) -> None:
        module = self._modules[name]
        if (file := module.__file__) is not None:
            code = self.files.compiled(file)
            exec(self.rewrite(name, module) or code, vars(module))

    def adopt_path(self) -> None:
        """Keep what the model added to `sys.path` for the model alone."""
        self._added_path = self._search_path()[1:]
        sys.path[:] = [entry for entry in sys.path if entry in self._usual_path]

    def close(self) -> None:
        for name in ["", *(f".{name}" for name in self._modules)]:
            sys.modules.pop(self._prefix + name, None)

    def _build_class(self, /, *arguments: Any, **keywords: Any) -> Any:
        kind = builtins.__build_class__(*arguments, **keywords)
        if isinstance(kind, type):
            self.classes.append(kind)
            self.revision += 1
        return kind

    def _register(self) -> None:
        sys.modules.setdefault(self._prefix, ModuleType(self._prefix))
        sys.modules.update(self._registered)  # dataclasses and pickle look for them there.

    def _search_path(self) -> list[str]:
        added = [str(entry) for entry in sys.path if entry not in self._usual_path]
        beside = [str(self._folder / entry) for entry in added]
        # A file inside a package may import that package by its name.
        top = self._folder
        while (top / "__init__.py").exists() and top != top.parent:
            top = top.parent
        return [str(self._folder), *dict.fromkeys([*self._added_path, *added, *beside, str(top)])]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level:
            package = globals.get("__package__") or ""
            if not package:
                raise ImportError("a relative import needs an __init__.py beside the model")
            name = ".".join(filter(None, [package.rsplit(".", level - 1)[0], name]))
        top = name.partition(".")[0]
        if top == "nldebug" or self._load(top) is None:
            library = builtins.__import__(name, globals, locals, fromlist)
            for member in vars(library) if "*" in (fromlist or ()) else fromlist or ():
                value = vars(library).get(member)
                self.borrowed[id(value)] = value
            return library
        module = self._load(name)
        if module is None:
            lack = ", in nldebug's version of PythonPDEVS" if top == "pypdevs" else ""
            raise ModuleNotFoundError(f"No module named {name!r}{lack}", name=name)
        for member in fromlist or ():
            if not hasattr(module, member):
                self._load(f"{name}.{member}")
        return module if fromlist else self._modules[top]

    def _load(self, name: str) -> ModuleType | None:
        """One of the model's own modules, or None if there is no such module."""
        if name in self._modules:
            return self._modules[name]
        parent_name, _, last = name.rpartition(".")
        parent = self._load(parent_name) if parent_name else None
        path = getattr(parent, "__path__", []) if parent_name else self._search_path()
        spec = self.files.find(last, path)
        if spec is None or (spec.origin is not None and not spec.origin.endswith(".py")):
            return None
        if spec.origin is None and parent is None and _is_installed(name):
            return None  # A folder that happens to be named like a library.
        module = self.create(name, Path(spec.origin) if spec.origin else None)
        if spec.submodule_search_locations is not None:
            module.__package__ = name
            module.__path__ = [str(Path(folder, last)) for folder in path]
        try:
            self.execute(name)
        except Exception:
            full_name = f"{self._prefix}.{name}"
            del self._modules[name], self._registered[full_name], sys.modules[full_name]
            raise
        if parent is not None:
            setattr(parent, last, module)
        return module


def plain_sum(items: Iterable[Any], /, start: Any = 0) -> Any:
    """`sum` as it was up to Python 3.11, which did not compensate for the rounding of floats."""
    return reduce(operator.add, items, start)


def is_models_own(kind: type) -> bool:
    return kind.__module__ == "__main__" or _PREFIX.match(kind.__module__) is not None


def is_models_frame(frame: FrameType) -> bool:
    return _MARK in frame.f_builtins


def without_prefix(text: str) -> str:
    """With the model's modules named as the modeller knows them."""
    return _PREFIX.sub("", text)


def _is_installed(name: str) -> bool:
    spec = PathFinder.find_spec(name)
    return name in sys.stdlib_module_names or (spec is not None and spec.origin is not None)
