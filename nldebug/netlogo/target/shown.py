"""The part of the NetLogo target that a window draws: the world, the widgets and the plots."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from nldebug.netlogo.target.loaded_model import LoadedModel
from nldebug.netlogo.target.statements.writers import BUILT_IN_VARIABLES
from nldebug.netlogo.target.widget_errors import WidgetErrors

if TYPE_CHECKING:
    from nldebug.debugger.display import (
        ButtonWidget,
        InputWidget,
        MonitorValue,
        PlotData,
        Span,
        WorldPicture,
    )
    from nldebug.netlogo.target.interface import Interface


class Shown:
    """Loads nothing until a window asks, so that a headless run starts without NumPy."""

    _opened: LoadedModel
    _widget_errors: WidgetErrors
    _interface: Interface | None = None
    _keeps_drawing = False

    def keep_drawing(self) -> None:
        self._keeps_drawing = True
        self._opened.engine.scenery().keep_drawing(self._opened.model)

    def world(self) -> WorldPicture:
        return self._shown().world()

    def actions(self) -> Sequence[ButtonWidget]:
        return self._shown().actions()

    def knobs(self) -> Sequence[InputWidget]:
        return self._shown().knobs()

    def readouts(self) -> Sequence[MonitorValue]:
        return self._shown().readouts()

    def charts(self) -> Sequence[PlotData]:
        return self._shown().charts()

    def stock_variables(self) -> Collection[str]:
        return BUILT_IN_VARIABLES

    def expression(self, entity: str | None, variable: str) -> str:
        return variable if entity in (None, "observer") else f"[{variable}] of {entity}"

    def spans(self, line: str) -> Sequence[Span]:
        from nldebug.netlogo.target.highlighting import spans

        return spans(line)

    def _shown(self) -> Interface:
        from nldebug.netlogo.target.interface import Interface

        if self._interface is None or self._interface.opened is not self._opened:
            self._interface = Interface(self._opened, self._widget_errors)
        return self._interface
