"""Errors in the code of real NetLogo's plots and pens."""

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any

import jpype

from nldebug.errors import Failure
from nldebug.netlogo.files.model import ModelFile, Pen, Plot, WidgetCode, plot_code
from nldebug.netlogo.jvm.bytecode import PLOT_LISTENER
from nldebug.netlogo.jvm.machine import java, member, scala_list
from nldebug.netlogo.jvm.sources import Sources
from nldebug.netlogo.jvm.stack import activations, read_failure

_receivers: dict[Any, Callable[[Any, Any], None]] = {}
"""By NetLogo's plot or pen, of all open workspaces."""


class PlotErrors:
    """Collects a workspace's errors on the thread that runs its code, to be reported on another."""

    def __init__(self, workspace: Any, model: ModelFile, sources: Sources) -> None:
        self._manager = workspace.plotManager()
        self._sources = sources
        self._declared: dict[Any, tuple[Plot, Pen | None]] = {}
        self._waiting: deque[tuple[WidgetCode, Failure]] = deque()
        self.listener: Callable[[WidgetCode, Failure], None] = lambda _code, _failure: None
        for plot, declared in zip(scala_list(self._manager.plots()), model.plots, strict=True):
            self._declared[plot] = declared, None
            for pen, declared_pen in zip(scala_list(plot.pens()), declared.pens, strict=True):
                self._declared[pen] = declared, declared_pen
        for part in self._declared:
            self._note_compiler_errors(part)
            _receivers[part] = self._note_runtime_error
        _listen()

    def report(self) -> None:
        while self._waiting:
            self.listener(*self._waiting.popleft())

    def close(self) -> None:
        for part in self._declared:
            _receivers.pop(part, None)

    def _note_compiler_errors(self, part: Any) -> None:
        plot, pen = self._declared[part]
        kind = "Pen" if pen else "Plot"
        for role in ("Setup", "Update"):
            error = getattr(self._manager, f"get{kind}{role}Error")(part)
            if error.isDefined():
                failure = Failure(str(error.get().getMessage()))
                self._waiting.append((plot_code(plot, pen, role == "Setup"), failure))

    def _note_runtime_error(self, part: Any, error: Any) -> None:
        is_setup = False
        failure = Failure(f"NetLogo or an extension failed: {error.toString()}")
        if isinstance(error, java("org.nlogo.nvm.EngineException")):
            context = error.context()
            outermost = next(filter(_runs_plot_code, activations(member(context, "activation"))))
            is_setup = _display_name(outermost).endswith("setup code")
            where = context, error.responsibleInstructionOrNull()
            failure = read_failure(*where, str(error.getMessage()), self._sources, outermost)
        self._waiting.append((plot_code(*self._declared[part], is_setup), failure))


def _display_name(activation: Any) -> str:
    return str(member(activation, "procedure").displayName())


def _runs_plot_code(activation: Any) -> bool:
    return _display_name(activation).startswith("plot '")


@cache
def _listen() -> None:
    def accept(part: Any, error: Any) -> None:
        _receivers[part](part, error.get())

    listener = jpype.JProxy("java.util.function.BiConsumer", dict={"accept": accept})
    setattr(java("org.nlogo.plot.PlotManager"), PLOT_LISTENER, listener)
