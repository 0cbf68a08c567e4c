"""An opened model's interface tab, read without changing the run."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from nldebug.errors import BadInput, Failure, HasEffects, ModelError, Unsupported
from nldebug.netlogo.files.model import Control, Monitor, Placed
from nldebug.netlogo.language.values import written
from nldebug.netlogo.target.buttons import observer_code
from nldebug.netlogo.target.loaded_model import LoadedModel
from nldebug.netlogo.target.widget_errors import WidgetErrors
lazy from nldebug.debugger.display import (
    ButtonWidget,
    InputWidget,
    LineStyle,
    MonitorValue,
    PlotData,
    Shape,
    WorldPicture,
)
lazy from nldebug.netlogo import world_view
lazy from nldebug.netlogo.files.shapes import read_link_shapes, read_shapes

_EVALUATION_ERRORS = (BadInput, ModelError, Unsupported)
LONGEST_MONITOR_TEXT = 400


class Interface:
    """Reads the world, the widgets and the plots of one loaded model, for a window to draw.

    It loads nothing until it is asked, so that a headless run starts without NumPy.
    """

    def __init__(self, loaded: LoadedModel, errors: WidgetErrors) -> None:
        self._loaded = loaded
        self._errors = errors
        self._model = loaded.model
        self._engine = loaded.engine
        self._refusals: dict[str, Exception | None] = {}

    def world(self) -> WorldPicture:
        arrays = self._world_reader.world_arrays(list(self._shapes), list(self._link_shapes))
        shapes = list(self._shapes.values())
        styles = list(self._link_shapes.values())
        return world_view.picture(arrays, shapes, styles, self._engine.declarations.breeds)

    def plot_data(self) -> list[PlotData]:
        pairs = zip(self._model.plots, self._world_reader.plots(), strict=True)
        return [world_view.chart(*pair) for pair in sorted(pairs, key=lambda pair: pair[0].corner)]

    def button_widgets(self) -> list[ButtonWidget]:
        found = []
        for button in _in_reading_order(self._model.buttons):
            code = observer_code(button)
            is_step = code.lower().split() == self._loaded.go.lower().split()
            found.append(
                ButtonWidget(" ".join(button.label.split()), code, button.forever, is_step)
            )
        return found

    def input_widgets(self) -> list[InputWidget]:
        controls = _in_reading_order(self._model.controls)
        values: Any = self._engine.observe(f"(list {' '.join(each.name for each in controls)})")
        return [
            InputWidget(control.kind, control.name, value, control.choices, self._bounds(control))
            for control, value in zip(controls, values, strict=True)
        ]

    def monitor_values(self) -> list[MonitorValue]:
        return [self._monitor_value(monitor) for monitor in _in_reading_order(self._model.monitors)]

    @cached_property
    def _world_reader(self) -> world_view.WorldReader:
        return self._engine.world_reader()

    @cached_property
    def _shapes(self) -> dict[str, Shape]:
        return read_shapes(self._model)

    @cached_property
    def _link_shapes(self) -> dict[str, LineStyle]:
        return read_link_shapes(self._model)

    def _bounds(self, control: Control) -> tuple[float, float, float] | None:
        if control.bounds is None:
            return None
        try:
            low, high, increment = map(self._number, control.bounds)
        except (*_EVALUATION_ERRORS, TypeError, ValueError):
            return None
        return low, high, increment

    def _number(self, reporter: str) -> float:
        try:
            return float(reporter)
        except ValueError:
            return float(self._observe(reporter))

    def _monitor_value(self, monitor: Monitor) -> MonitorValue:
        label = " ".join(monitor.label.split())
        try:
            value = self._observe(monitor.code)
        except HasEffects as error:
            return MonitorValue(label, str(error), "disabled")
        except _EVALUATION_ERRORS as error:
            failure = error.failure if isinstance(error, ModelError) else Failure(str(error))
            self._errors.report(monitor.widget_code, failure)
            return MonitorValue(label, str(error), "failed")
        if isinstance(value, float):
            value = round(value, monitor.precision)
        return MonitorValue(
            label, (value if isinstance(value, str) else written(value))[:LONGEST_MONITOR_TEXT]
        )

    def _observe(self, reporter: str) -> Any:
        if reporter not in self._refusals:
            try:
                self._engine.compile(reporter, reporter=True)
                self._loaded.purity.require_pure(reporter)
                self._refusals[reporter] = None
            except (BadInput, Unsupported) as refusal:
                self._refusals[reporter] = refusal
        if known := self._refusals[reporter]:
            raise known.with_traceback(None)
        return self._engine.observe(reporter)


def _in_reading_order[W: Placed](widgets: Iterable[W]) -> list[W]:
    return sorted(widgets, key=lambda widget: widget.corner)
