"""From `file.esiml[:Name]` and its settings to a model that is ready to simulate."""

import builtins
import re
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nldebug.debugger.file_system import DISK, FileSystem
from nldebug.debugger.target import Launch
from nldebug.devs.esiml import document
from nldebug.devs.kernel.simulator import Simulator
from nldebug.devs.loading.imports import Modules
from nldebug.errors import BadInput
from nldebug.inputs import read_bytes
lazy from nldebug.devs.esiml.building import Builder

_NAMED = re.compile(r"(.*\.esiml)(?::([^/\\]*))?", re.IGNORECASE)


def is_esiml(given: str) -> bool:
    return _NAMED.fullmatch(given) is not None


class EsimlFile:
    """An ESimL file, and the name of the Simulation to run in it."""

    def __init__(self, given: str, files: FileSystem = DISK) -> None:
        """Finds every fault that needs no script to run, so that a reload can refuse the file."""
        match = _NAMED.fullmatch(given)
        assert match is not None
        self._file = match[1]
        self._name = match[2]
        self.path = Path(self._file).absolute()
        if find_spec("quickjs") is None:
            raise BadInput("ESimL needs a JavaScript engine: pip install 'nldebug[esiml]'")
        location = files.for_reading(self.path)
        self._build(read_bytes(Path(self._file), document.LARGEST_FILE, location=location), {})

    def load(self, modules: Modules, launch: Launch) -> tuple[Simulator, dict[str, Any]]:
        """Gives the model with its settings, and the names that expressions see."""
        return self._build(modules.files.read(self.path), launch.settings)

    def _build(
        self, content: bytes, settings: Mapping[str, Any]
    ) -> tuple[Simulator, dict[str, Any]]:
        root = document.parse(content, self._file)
        builder = Builder(root, self._scenario(root), settings)
        return builder.simulator(), {**builder.types, "__builtins__": vars(builtins)}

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
