"""What a model file holds, whichever format it was saved in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from nldebug.debugger.file_system import DISK, FileSystem
from nldebug.errors import BadInput
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.language.values import Value

type AgentKind = Literal["observer", "turtle", "patch", "link"]


@dataclass(frozen=True)
class Placed:
    """A widget, which has a position on the interface tab."""

    corner: tuple[int, int] = field(default=(0, 0), kw_only=True, compare=False)
    """Its top and left on the interface tab."""


@dataclass(frozen=True)
class View(Placed):
    """The view widget, which gives the world's size and topology."""

    min_pxcor: int
    max_pxcor: int
    min_pycor: int
    max_pycor: int
    wraps_x: bool
    wraps_y: bool
    patch_size: float
    frame_rate: float


@dataclass(frozen=True)
class Button(Placed):
    """A button, and the kind of agent that runs its code."""

    label: str
    code: str
    forever: bool
    agent: AgentKind


@dataclass(frozen=True)
class Control(Placed):
    """A widget that declares a global variable."""

    kind: Literal["slider", "switch", "chooser", "input"]
    name: str
    value: Value
    choices: Sequence[Value] = ()
    input_type: Literal["number", "color", "string", "reporter", "command"] | None = None
    bounds: tuple[str, str, str] | None = None
    """A slider's minimum, maximum and increment, each a reporter."""


@dataclass(frozen=True)
class WidgetCode:
    """A monitor's reporter, or the setup or update commands of a plot or pen."""

    widget: str
    """As messages name it."""
    text: str
    line: int
    """Where it begins in the model's file."""


@dataclass(frozen=True)
class Monitor(Placed):
    """A widget that shows a reporter's value."""

    label: str
    code: str
    precision: int
    line: int = field(default=0, compare=False, repr=False)

    @property
    def widget_code(self) -> WidgetCode:
        return WidgetCode(f'monitor "{" ".join(self.label.split())}"', self.code, self.line)


@dataclass(frozen=True)
class Pen:
    """One of a plot's pens, as it is saved."""

    name: str
    interval: float
    mode: int
    color: int
    """ARGB, as a signed 32-bit number."""
    in_legend: bool
    setup: str
    update: str
    lines: tuple[int, int] = field(default=(0, 0), compare=False, repr=False)
    """Where its setup and its update code begin in the file."""


@dataclass(frozen=True)
class Plot(Placed):
    """A plot, as it is saved."""

    name: str
    x_label: str
    y_label: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    auto_x: bool
    auto_y: bool
    legend: bool
    setup: str
    update: str
    pens: Sequence[Pen]
    lines: tuple[int, int] = field(default=(0, 0), compare=False, repr=False)
    """Where its setup and its update code begin in the file."""


def plot_code(plot: Plot, pen: Pen | None, is_setup: bool) -> WidgetCode:
    """The code of a pen, or with None of the plot itself."""
    part = pen or plot
    widget = f'plot "{plot.name}"'
    if pen:
        widget += f', pen "{pen.name}"'
    if is_setup:
        return WidgetCode(f"{widget}, setup code", part.setup, part.lines[0])
    return WidgetCode(widget, part.update, part.lines[1])


@dataclass(frozen=True)
class Output(Placed):
    """An output area."""


Widget = View | Button | Control | Monitor | Plot | Output


STANDARD_SHAPES = (
    "default", "airplane", "arrow", "box", "bug", "butterfly", "car", "circle", "circle 2", "cow",
    "cylinder", "dot", "face happy", "face neutral", "face sad", "fish", "flag", "flower", "house",
    "leaf", "line", "line half", "pentagon", "person", "plant", "sheep", "square", "square 2",
    "star", "target", "tree", "triangle", "triangle 2", "truck", "turtle", "wheel", "wolf", "x",
)  # fmt: skip
"""The turtle shapes of a file that has none saved."""


@dataclass(frozen=True)
class ModelFile:
    """The contents of a .nlogo or .nlogox file."""

    path: Path
    """Absolute."""
    text: str
    """The whole file, less its experiments: a broken one must not keep the model from opening."""
    is_xml: bool
    version: tuple[int, ...]
    """Major and minor version of the NetLogo that saved it."""
    is_3d: bool
    code: Source
    widgets: Sequence[Widget]
    turtle_shapes: Sequence[str]
    link_shapes: Sequence[str]
    has_system_dynamics: bool
    files: FileSystem = field(default=DISK, compare=False, repr=False)
    """Where its included files and its data are read and written."""

    @property
    def view(self) -> View:
        return next(widget for widget in self.widgets if isinstance(widget, View))

    @property
    def buttons(self) -> list[Button]:
        return [widget for widget in self.widgets if isinstance(widget, Button)]

    @property
    def controls(self) -> list[Control]:
        return [widget for widget in self.widgets if isinstance(widget, Control)]

    @property
    def monitors(self) -> list[Monitor]:
        return [widget for widget in self.widgets if isinstance(widget, Monitor) and widget.code]

    @property
    def plots(self) -> list[Plot]:
        return [widget for widget in self.widgets if isinstance(widget, Plot)]

    @cached_property
    def plot_codes(self) -> list[WidgetCode]:
        parts = [(plot, pen) for plot in self.plots for pen in (None, *plot.pens)]
        codes = [plot_code(*part, is_setup) for part in parts for is_setup in (True, False)]
        return [code for code in codes if code.text]


def agent_kind(saved: str) -> AgentKind:
    kinds: tuple[AgentKind, ...] = get_args(AgentKind.__value__)
    return kinds[kinds.index(saved.lower())]


def read_version(path: Path, saved: str) -> tuple[tuple[int, ...], bool]:
    """The version in a text like `NetLogo 3D 6.4.0`, and whether it is 3D."""
    match = re.match(r"NetLogo( 3D)? (\d{1,3})\.(\d{1,3})", saved.strip())
    if not match:
        raise BadInput(f"{path.name} is damaged: it does not say which NetLogo saved it.")
    if int(match[2]) < 5:
        raise BadInput(
            f"{path.name} was saved by NetLogo {match[2]}.{match[3]}, which is too old for "
            "NetLogo 6 and 7 and for nldebug. Open and save it in NetLogo 5.3.1 first."
        )
    return (int(match[2]), int(match[3])), bool(match[1])
