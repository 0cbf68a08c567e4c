"""The world and the plots as an engine reads them in bulk, and the pictures made from that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from nldebug.debugger.display import (
    Label,
    Lines,
    LineStyle,
    PenData,
    PlotData,
    Shape,
    Sprites,
    WorldPicture,
)
from nldebug.netlogo.files.model import ModelFile, Plot
from nldebug.netlogo.files.shapes import ARROWHEAD
from nldebug.netlogo.language.declarations import Breed

Columns = Mapping[str, NDArray[Any]]
MOST_LABELS = 2000


@dataclass(frozen=True)
class WorldArrays:
    """Agents by column, in order of creation. A breed is 0 for none, else its place from 1."""

    bounds: tuple[int, int, int, int]
    wraps: tuple[bool, bool]
    patch_colors: NDArray[np.uint32]
    drawing: Image | None
    turtles: Columns
    """who, x, y, size, heading, color, hidden, breed, and shape as an index of those asked for."""
    links: Columns
    """end1, end2, color, thickness, hidden, breed, directed and shape."""
    labels: Mapping[str, Sequence[tuple[int, str, int]]]
    """For "turtles", "links" and "patches": index, text and colour, of `MOST_LABELS` at most."""


@dataclass(frozen=True)
class PenArrays:
    """A plot pen's present style and points."""

    name: str
    color: int
    mode: int
    interval: float
    points: NDArray[np.float64]
    """A row of x, y, and whether the pen was down."""


@dataclass(frozen=True)
class PlotArrays:
    """A plot's present ranges and pens."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    pens: Sequence[PenArrays]


class WorldReader(Protocol):
    """An engine's way to read everything visible, without running any NetLogo code."""

    def keep_drawing(self, model: ModelFile) -> None:
        """Until this is called, an engine need not keep pen trails and stamps."""

    def world_arrays(self, shapes: Sequence[str], link_shapes: Sequence[str]) -> WorldArrays: ...

    def plots(self) -> Sequence[PlotArrays]:
        """In the order of the model's file."""


def chart(declared: Plot, plot: PlotArrays) -> PlotData:
    unlisted = {pen.name for pen in declared.pens if not pen.in_legend}
    styles: Any = ("line", "bar", "point")
    pens = [
        PenData(
            pen.name,
            pen.color & 0xFFFFFFFF,
            pen.points,
            styles[pen.mode],
            pen.interval,
            declared.legend and pen.name not in unlisted,
        )
        for pen in plot.pens
    ]
    labels = declared.x_label, declared.y_label
    return PlotData(declared.name, plot.x_range, plot.y_range, pens, *labels)


def picture(
    arrays: WorldArrays,
    shapes: Sequence[Shape],
    styles: Sequence[LineStyle],
    breeds: Sequence[Breed],
) -> WorldPicture:
    min_x, max_x, min_y, max_y = arrays.bounds
    width = max_x - min_x + 1
    height = max_y - min_y + 1
    turtles = arrays.turtles
    links = arrays.links
    first, second = (np.searchsorted(turtles["who"], links[end]) for end in ("end1", "end2"))
    ends = np.column_stack([turtles[axis][end] for end in (first, second) for axis in "xy"])
    for axis, side in enumerate((width, height)):
        if arrays.wraps[axis]:
            ends[:, axis + 2] -= side * np.round((ends[:, axis + 2] - ends[:, axis]) / side)
    # NetLogo draws the breeds in the order of their declaration.
    shown = np.flatnonzero(turtles["hidden"] == 0)
    shown = shown[np.argsort(turtles["breed"][shown], kind="stable")]
    linked = np.flatnonzero(links["hidden"] == 0)
    arrows = np.where(links["directed"] != 0, turtles["size"][second] / 2, np.nan)
    naming = _Naming(arrays, shown, linked, ends, breeds)
    return WorldPicture(
        left=min_x - 0.5,
        top=max_y + 0.5,
        cells=arrays.patch_colors[: width * height].reshape(height, width),
        drawing=arrays.drawing,
        wraps=arrays.wraps,
        sprites=Sprites(
            x=turtles["x"][shown],
            y=turtles["y"][shown],
            size=turtles["size"][shown],
            heading=turtles["heading"][shown],
            color=turtles["color"][shown],
            shape=turtles["shape"][shown].astype(np.intp),
            shapes=[*shapes, ARROWHEAD],
        ),
        lines=Lines(
            ends[linked],
            links["color"][linked],
            links["thickness"][linked],
            arrows[linked],
            links["shape"][linked].astype(np.intp),
            [*styles, LineStyle()],
        ),
        labels=_labels(arrays, ends, width),
        naming=naming,
    )


def _labels(arrays: WorldArrays, ends: NDArray[np.float64], width: int) -> list[Label]:
    min_x, _, _, max_y = arrays.bounds
    turtles = arrays.turtles
    labels = arrays.labels
    found = [
        Label(min_x + index % width, max_y - index // width, text, color)
        for index, text, color in labels["patches"]
    ]
    for index, text, color in labels["links"]:
        if not arrays.links["hidden"][index]:
            x, y = (ends[index, :2] + ends[index, 2:]) / 2
            found.append(Label(x, y, text, color))
    for index, text, color in labels["turtles"]:
        if not turtles["hidden"][index]:
            below = turtles["y"][index] - turtles["size"][index] / 2
            found.append(Label(turtles["x"][index], below, text, color))
    return found


@dataclass(frozen=True)
class _Naming:
    """Implements `Naming` for one picture of the world."""

    arrays: WorldArrays
    shown: NDArray[np.intp]
    linked: NDArray[np.intp]
    ends: NDArray[np.float64]
    breeds: Sequence[Breed]

    def sprite(self, index: int) -> str:
        return self._name(self.arrays.turtles, self.shown[index], "turtle", "who")

    def line(self, index: int) -> str:
        return self._name(self.arrays.links, self.linked[index], "link", "end1", "end2")

    def cell(self, x: float, y: float) -> str:
        return f"patch {int(np.floor(x + 0.5))} {int(np.floor(y + 0.5))}"

    def place(self, name: str) -> tuple[float, float, float] | None:
        breed, *key = name.split() or [""]
        if not all(each.removeprefix("-").isdecimal() for each in key):
            return None
        turtles = self.arrays.turtles
        links = self.arrays.links
        match [int(each) for each in key]:
            case [x, y, *_] if breed == "patch":
                return x, y, 1
            case [who]:
                for index in np.flatnonzero(turtles["who"] == who):
                    return turtles["x"][index], turtles["y"][index], turtles["size"][index]
            case [first, second]:
                for index in np.flatnonzero((links["end1"] == first) & (links["end2"] == second)):
                    middle = (self.ends[index, :2] + self.ends[index, 2:]) / 2
                    return middle[0], middle[1], 0
        return None

    def _name(self, agents: Columns, index: int, kind: str, *key: str) -> str:
        own = [breed.singular for breed in self.breeds if breed.is_link == (kind == "link")]
        breed = [kind, *own][int(agents["breed"][index])]
        return " ".join([breed, *(str(int(agents[each][index])) for each in key)])
