"""Making a used workspace as good as a freshly opened one.

Opening a model takes far longer than a short run, and discards the code that Java has optimised.
"""

from collections.abc import Callable
from typing import Any

from nldebug.netlogo.jvm.machine import member, scala_list
from nldebug.netlogo.language.outline import extensions

_EXTENSIONS_WITHOUT_MEMORY = frozenset(["array", "csv", "matrix", "rnd", "string", "table"])


class WorkspaceReset:
    """Remembers, from a fresh workspace, what `clear-all` would not bring back."""

    def __init__(self, workspace: Any, codes: list[str]) -> None:
        self._workspace = workspace
        self._world = workspace.world()
        self._codes = codes
        self._plot = workspace.plotManager().currentPlot()
        self._rarely_changed = self._read_rarely_changed()
        self._dimensions = self._world.getDimensions()
        self._widgets = [
            (name, self._world.getObserverVariableByName(name))
            for name in scala_list(self._world.program().interfaceGlobals())
        ]
        self._is_possible: bool | None = None

    def renew(self, run: Callable[[str], None]) -> bool:
        """False, with nothing promised, if the model must be opened again."""
        if self._is_possible is None:
            self._is_possible = all(
                set(extensions(code)) <= _EXTENSIONS_WITHOUT_MEMORY for code in self._codes
            )
        if not self._is_possible or self._read_rarely_changed() != self._rarely_changed:
            return False
        workspace = self._workspace
        world = self._world
        run("file-close-all clear-all reset-timer")
        if not world.equalDimensions(self._dimensions):
            workspace.setDimensions(self._dimensions)
        world.patchSize(self._dimensions.patchSize())
        world.setUpShapes(True)
        getattr(workspace.plotManager(), "currentPlot_$eq")(self._plot)
        for name, value in self._widgets:
            world.setObserverVariableByName(name, value)
        return True

    def _read_rarely_changed(self) -> tuple[object, ...]:
        """What models seldom change, so that opening again is soon enough."""
        world = self._world
        folder = str(member(self._workspace.fileManager(), "prefix"))
        shapes = world.turtleShapeList().names().size(), world.linkShapeList().names().size()
        return bool(world.wrappingAllowedInX()), bool(world.wrappingAllowedInY()), folder, shapes
