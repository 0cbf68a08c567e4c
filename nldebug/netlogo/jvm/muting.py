"""Keeping a replay from writing the model's files a second time."""

import re
import tempfile
from pathlib import Path
from typing import Any

import jpype

from nldebug.netlogo.jvm.machine import java

_FILE_MANAGER = "org.nlogo.nvm.FileManager"
_WRITER = re.compile(r"_export[a-z]*(_\d+|\$.*)?$|\$ToFile\$?$")
"""The classes of `export-*`, plain or generated, and of `csv:to-file`."""
_NEAR = 16


class Muting:
    """Every file that a model opens or names goes through the workspace's file manager."""

    def __init__(self, workspace: Any) -> None:
        self._workspace, self._real = workspace, workspace.fileManager()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def set(self, muted: bool) -> None:
        if muted == (self._scratch is not None):
            return
        if self._scratch:
            self._scratch.cleanup()
        self._scratch = tempfile.TemporaryDirectory(prefix="nldebug-") if muted else None
        owner = self._workspace.getClass()
        while not (
            fields := [f for f in owner.getDeclaredFields() if f.getName() == "fileManager"]
        ):
            owner = owner.getSuperclass()
        fields[0].setAccessible(True)
        fields[0].set(self._workspace, self._stand_in() if muted else self._real)

    def _stand_in(self) -> Any:
        real, interface = self._real, java(_FILE_MANAGER)
        names = (str(method.getName()) for method in interface.class_.getMethods())
        methods = {name: getattr(real, name) for name in names}
        methods |= dict.fromkeys(["deleteFile", "writeOutputObject"], lambda _: None)
        methods["ensureMode"] = lambda mode: real.ensureMode(mode) if str(mode) == "Read" else None
        methods["attachPrefix"] = self._place
        return interface @ jpype.JProxy(interface, dict=methods)

    def _place(self, name: Any) -> Any:
        """Only the caller knows whether it means to write, so that is who is looked at."""
        callers = list(java("java.lang.Thread").currentThread().getStackTrace())[:_NEAR]
        if self._scratch and any(_WRITER.search(str(each.getClassName())) for each in callers):
            return str(Path(self._scratch.name, "discarded" + Path(str(name)).suffix))
        return self._real.attachPrefix(name)
