"""What a target may offer a window to draw. Each protocol is optional, and changes nothing.

A picture is a copy: it stays as it is while the model runs on. Colours are 32 bits of alpha, red,
green and blue.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from PIL.Image import Image

type Numbers = NDArray[np.float64]
type Colors = NDArray[np.uint32]
type Indices = NDArray[np.intp]

SHAPE_SIDE = 300


@dataclass(frozen=True)
class Stroke:
    """Part of a shape, on a square of `SHAPE_SIDE` with y down. An ellipse is given by its box."""

    kind: Literal["polygon", "ellipse", "line"]
    points: tuple[tuple[float, float], ...]
    filled: bool
    color: int | None
    """None takes the colour of whoever has the shape."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A vector shape, which may turn with its sprite's heading."""

    rotates: bool
    strokes: tuple[Stroke, ...]


@dataclass(frozen=True)
class Sprites:
    """Things that move, from back to front. Headings are in degrees, clockwise from north."""

    x: Numbers
    y: Numbers
    size: Numbers
    heading: Numbers
    color: Colors
    shape: Indices
    shapes: Sequence[Shape]


@dataclass(frozen=True)
class Strand:
    """One of the parallel strokes that a line is drawn with."""

    offset: float = 0
    """How far it runs to the left of its line, in cells, when that is thin."""
    dashes: tuple[float, ...] = ()
    """Pixels drawn and skipped, by turns. Empty if it is solid."""


@dataclass(frozen=True)
class LineStyle:
    """How a line is curved, doubled and dashed."""

    bow: float = 0
    """A line is a parabola, whose control point lies this many cells to the left of its middle."""
    strands: tuple[Strand, ...] = (Strand(),)


@dataclass(frozen=True)
class Lines:
    """The links between sprites, with one array for each property."""

    ends: Numbers
    """A row of x1, y1, x2, y2 for each. The second end lies outside the world if the line wraps."""
    color: Colors
    thickness: Numbers
    arrow: Numbers
    """How far before the second end an arrow points, or NaN for none."""
    style: Indices
    styles: Sequence[LineStyle]


@dataclass(frozen=True)
class Label:
    """Text at a point of the world."""

    x: float
    y: float
    text: str
    color: int


class Naming(Protocol):
    """The way between what is drawn and the names of entities."""

    def sprite(self, index: int) -> str: ...

    def line(self, index: int) -> str: ...

    def cell(self, x: float, y: float) -> str: ...

    def place(self, name: str) -> tuple[float, float, float] | None:
        """An entity's x, y and size, if it is in the world."""


@dataclass(frozen=True)
class WorldPicture:
    """Everything that is drawn of a world at one moment."""

    left: float
    top: float
    cells: Colors
    """Squares of side 1, in rows from the top. The world's y runs upwards."""
    drawing: Image | None
    """Trails and stamps, stretched over the cells."""
    wraps: tuple[bool, bool]
    sprites: Sprites
    lines: Lines
    labels: Sequence[Label]
    naming: Naming


@runtime_checkable
class HasWorld(Protocol):
    """The model has a world in two dimensions."""

    def world(self) -> WorldPicture: ...


@runtime_checkable
class HasDrawing(Protocol):
    """The model's agents can leave trails and stamps."""

    def keep_drawing(self) -> None:
        """Keep trails and stamps from now on, which a run that nobody sees has no need of."""


@dataclass(frozen=True)
class InputWidget:
    """A widget that sets one of the model's variables."""

    kind: Literal["slider", "switch", "chooser", "input"]
    name: str
    value: Any
    choices: Sequence[Any] = ()
    bounds: tuple[float, float, float] | None = None
    """A slider's lowest value, highest value and increment, if they can be worked out."""


@dataclass(frozen=True)
class ButtonWidget:
    """A button. `is_step` says that its code is the model's step."""

    label: str
    code: str
    repeats: bool
    is_step: bool


@dataclass(frozen=True)
class MonitorValue:
    """What one of the model's monitors shows."""

    label: str
    text: str
    state: Literal["shown", "failed", "disabled"] = "shown"
    """Unless it is shown, the text says why."""


@dataclass(frozen=True)
class PenData:
    """The points of one pen of a plot."""

    name: str
    color: int | None
    """None leaves the choice to the window."""
    points: Numbers
    """A row of x, y, and whether a line leads to it, for each."""
    style: Literal["line", "bar", "point"] = "line"
    bar_width: float = 1
    in_legend: bool = True


@dataclass(frozen=True)
class PlotData:
    """A plot's axes and pens."""

    title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    pens: Sequence[PenData]
    x_label: str = ""
    y_label: str = ""


@runtime_checkable
class HasInterface(Protocol):
    """The model comes with widgets of its own."""

    def button_widgets(self) -> Sequence[ButtonWidget]: ...

    def input_widgets(self) -> Sequence[InputWidget]: ...

    def monitor_values(self) -> Sequence[MonitorValue]: ...

    def plot_data(self) -> Sequence[PlotData]: ...


@runtime_checkable
class HasStockVariables(Protocol):
    """Some variables are built into the formalism."""

    def stock_variables(self) -> Collection[str]:
        """The variables that entities have in every model. They are listed after its own."""


@runtime_checkable
class NamesVariables(Protocol):
    """A variable that is inspected can be turned into an expression."""

    def expression(self, entity: str | None, variable: str) -> str:
        """What reads one of the variables that `inspect` gives, in the model's language."""


type SpanKind = Literal["comment", "keyword", "command", "reporter", "constant"]
type Span = tuple[int, int, SpanKind]


@runtime_checkable
class HasSyntax(Protocol):
    """The model's code can be highlighted."""

    def spans(self, line: str) -> Sequence[Span]:
        """The stretches of a line of code that have a colour of their own."""


type Role = Literal["internal", "external", "confluent", "added", "rescheduled"]


@dataclass(frozen=True)
class PortView:
    """A port. Its path is what `inject` takes."""

    path: str
    label: str
    is_input: bool
    message: str | None = None
    """What the step in progress has put on it."""


@dataclass(frozen=True)
class Component:
    """An atomic or coupled model in a diagram."""

    path: str
    label: str
    ports: Sequence[PortView]
    children: Sequence[Component] | None = None
    """None if it is atomic."""
    left_out: int = 0
    """How many more children it has."""
    next_time: float | None = None
    role: Role | None = None
    """Its part in the small step just taken."""


@dataclass(frozen=True)
class StructurePicture:
    """A diagram of components and their connections at one moment."""

    root: Component
    wires: Sequence[tuple[str, str]]
    """Each from one port's path to another's."""
    carrying: Collection[tuple[str, str]] = ()
    """The wires along which the small step just taken sent a message."""
    removed: Collection[str] = ()
    caption: str = ""
    """What the small step just taken did."""
    legend: Mapping[Role, str] = field(default_factory=dict)


@runtime_checkable
class HasStructure(Protocol):
    """The model is made of connected components."""

    def structure(
        self, most: int, wanted: Collection[str], folded: Collection[str], after: str | None
    ) -> StructurePicture:
        """About `most` components, the wanted among them, and none inside a folded one.

        `after` names the small step that has just been taken, whose findings are to be marked.
        """
