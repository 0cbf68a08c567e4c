"""Settings of globals, which take hold as the model's files run, before anything is derived."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from nldebug.devs.loading.imports import Modules
from nldebug.errors import BadInput
lazy from nldebug.devs.loading import assignments


@dataclass(frozen=True)
class _Wanted:
    """A global that a setting is for."""

    setting: str
    module: str | None
    """None for whichever of the model's modules has it."""
    name: str

    def is_in(self, module: str) -> bool:
        return self.module is None or f".{module}".endswith(f".{self.module}")


class GlobalSettings:
    """Gives a global its setting each time that the model's files assign it while they load.

    A bare name is the main file's global, and that of the module which it is imported from. If
    the main file has none, it is a helper module's. `module.NAME` says which.
    """

    def __init__(self, modules: Modules, main: str, values: Mapping[str, Any]) -> None:
        self.is_loading = True
        self._files = modules.files
        self._main = main
        self._values = values
        self._wanted: list[_Wanted] = []
        self._spaces: dict[str, dict[str, Any]] = {}
        self._hooked: dict[tuple[str, str], str] = {}
        """The setting for each module's name and global's name."""
        self._given: dict[tuple[str, str], bool] = {}
        """The globals that have had their setting, and whether their module assigns them itself."""
        self._updated: set[tuple[str, str]] = set()
        if values:
            modules.builtins[assignments.HOOK] = self._assigned
            modules.rewrite = self._rewrite

    def has_set(self, setting: str) -> bool:
        return any(self._hooked[key] == setting for key in self._given)

    def check(self, setting: str) -> None:
        """Refuse a setting that was given to a global, but cannot be trusted to have its effect."""
        given = [key for key in self._given if self._hooked[key] == setting]
        owners = [f"{module}.{name}" for module, name in given if self._given[module, name]]
        if len(owners) > 1 and _Wanted(setting, None, setting) in self._wanted:
            raise BadInput(f"Cannot set {setting}: say which, as {' or '.join(owners)}.")
        value = self._values[setting]
        for module, name in given:
            now = self._spaces[module].get(name, value)
            if now is not value and (module, name) not in self._updated:
                raise BadInput(
                    f"Cannot set {setting}: setup changes it to {now!r:.80} from outside the "
                    f"assignments in {Path(self._spaces[module]['__file__']).name}."
                )

    def _rewrite(self, module_name: str, module: ModuleType) -> CodeType | None:
        self._spaces[module_name] = vars(module)
        if module_name == self._main:
            self._locate(module)
        wanted = [each for each in self._wanted if each.is_in(module_name)]
        if not wanted:
            return None
        found = self._compile(module_name, module, frozenset(each.name for each in wanted))
        for each in wanted:
            self._hooked[module_name, each.name] = each.setting
            for name, source, original in found.imports:
                if name == each.name and each.module is not None:
                    self._follow(each.setting, module, source, original)
        self._updated.update((module_name, name) for name in found.updated)
        return found.code

    def _locate(self, main: ModuleType) -> None:
        bound = self._compile(self._main, main, frozenset(self._values)).bound
        for setting in self._values:
            module, _, name = setting.rpartition(".")
            home = self._main if setting in bound else module or None
            self._wanted.append(_Wanted(setting, home, name))

    def _follow(self, setting: str, importer: ModuleType, source: str, name: str) -> None:
        """The module that a global is imported from may derive values from it too."""
        try:
            source = resolve_name(source, importer.__package__)
        except ImportError:
            return  # The import itself will fail.
        if name in self._spaces.get(source, ()) and (source, name) not in self._hooked:
            raise BadInput(
                f"Cannot set {setting}: it comes from {source}, which has run already. "
                f"Set {source}.{name} instead."
            )
        self._wanted.append(_Wanted(setting, source, name))

    def _compile(self, name: str, module: ModuleType, names: frozenset[str]) -> assignments.Hooked:
        file = str(module.__file__)
        return assignments.hooked(self._files.read(Path(file)), file, name, names)

    def _assigned(self, module: str, name: str, kind: str) -> Any:
        space = self._spaces[module]
        value = self._values[self._hooked[module, name]]
        now = space.get(name)
        is_data = now is value or not (callable(now) or isinstance(now, ModuleType))
        if name in space and is_data and (self.is_loading or kind != assignments.IN_FUNCTION):
            space[name] = value
            is_own = kind != assignments.IMPORT
            self._given[module, name] = is_own or self._given.get((module, name), False)
        return space.get(name)
