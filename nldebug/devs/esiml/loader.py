"""From `file.esiml[:Name]` and its settings to a model that is ready to simulate."""

import builtins
import re
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nldebug.devs.esiml import document
from nldebug.errors import BadInput

if TYPE_CHECKING:
    from nldebug.devs.imports import Modules
    from nldebug.devs.simulator import Simulator


_NAMED = re.compile(r"(.*\.esiml)(?::([^/\\]*))?", re.IGNORECASE)


def is_esiml(given: str) -> bool:
    return _NAMED.fullmatch(given) is not None


class EsimlFile:
    def __init__(self, given: str) -> None:
        match = _NAMED.fullmatch(given)
        assert match is not None
        self._file, self._name = match[1], match[2]
        self.path = Path(self._file).absolute()
        if find_spec("quickjs") is None:
            raise BadInput("ESimL needs a JavaScript engine: pip install 'nldebug[esiml]'")
        self._scenario(document.parse(document.read(self._file), self._file))

    def load(
        self, modules: "Modules", settings: Mapping[str, Any]
    ) -> tuple["Simulator", dict[str, Any]]:
        """Gives the model with its settings, and the names that expressions see."""
        from nldebug.devs.esiml.building import Builder

        content = modules.files.read(self.path)
        root = document.parse(content, self._file)
        builder = Builder(root, self._scenario(root), settings)
        return builder.simulator(), {"__builtins__": vars(builtins), **builder.types}

    def _scenario(self, root: document.Element) -> document.Element:
        scenarios = root.named("Simulation")
        if not scenarios:
            raise root.fault("There is no Simulation to run.")
        if self._name and self._name not in scenarios:
            raise root.unknown("Simulation", self._name, scenarios)
        if not self._name and len(scenarios) > 1:
            names = ", ".join(scenarios)
            raise BadInput(f"Say which Simulation to run, as {self._file}:Name. It has {names}.")
        return scenarios[self._name or next(iter(scenarios))]
