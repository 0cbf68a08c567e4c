"""Reading the built-in engine's world and plots in bulk."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from nldebug.netlogo.builtin.conversion import outward
from nldebug.netlogo.builtin.drawing import Drawing
from nldebug.netlogo.builtin.easel import FINENESS, Easel
from nldebug.netlogo.builtin.runtime.colors import packed
from nldebug.netlogo.builtin.runtime.plots import Pen
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import TURTLE
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.files.shapes import read_shapes
from nldebug.netlogo.scenery import MOST_LABELS, PenScene, PlotScene, Scene
from nldebug.netlogo.text import written

_NUMBERS = ("who", "x", "y", "size", "heading", "hidden")


def _numbers(values: list[Any]) -> NDArray[np.float64]:
    return np.fromiter(values, float, len(values))


class BuiltinScenery:
    def __init__(self, world: Callable[[], World]) -> None:
        self._world = world
        self._drawn: dict[Pen, tuple[list[Any], NDArray[np.float64]]] = {}
        self._columns: dict[str, tuple[list[Any], NDArray[Any]]] = {}
        self._last_drawing: tuple[object, int, Image | None] = None, 0, None

    def keep_drawing(self, model: ModelFile) -> None:
        easel = Easel(self._world(), read_shapes(model))
        self._world().drawing = Drawing(lambda drawing: easel.painted(drawing))

    def scene(self, shapes: Sequence[str], link_shapes: Sequence[str]) -> Scene:
        world, column = self._world(), self._column
        turtles: list[Any] = list(world.turtles.members.values())
        links: list[Any] = list(world.links.members.values())
        patches = world.grid.patches
        turtle_breeds = [breed.index for breed in world.breeds if breed.kind == TURTLE]
        link_breeds = [breed.index for breed in world.breeds if breed.kind != TURTLE]
        # This runs once a frame, and waits mostly for memory. So each turtle is visited once.
        flat: list[Any] = []
        for it in turtles:
            flat += (it.who, it.x, it.y, it.size, it.heading, it.hidden,
                     it.color, it.breed.index, it.shape, it.label)  # fmt: skip
        *numbers, colors, breeds, shaped, labels = (flat[start::10] for start in range(10))
        return Scene(
            bounds=world.grid.bounds,
            wraps=(world.grid.wraps_x, world.grid.wraps_y),
            patch_colors=column("pcolor", [each.color for each in patches], _colors),
            drawing=self._drawing(),
            turtles={
                **{name: column(name, each) for name, each in zip(_NUMBERS, numbers, strict=True)},
                "color": column("color", colors, _colors),
                "breed": _places(breeds, turtle_breeds),
                "shape": _places(shaped, shapes),
            },
            links={
                "end1": column("end1", [each.end1.who for each in links]),
                "end2": column("end2", [each.end2.who for each in links]),
                "color": column("link color", [each.color for each in links], _colors),
                "thickness": column("thickness", [each.thickness for each in links]),
                "hidden": column("link hidden", [each.hidden for each in links]),
                "breed": _places([each.breed.index for each in links], link_breeds),
                "directed": column("directed", [each.breed.directed for each in links]),
                "shape": _places([each.shape for each in links], link_shapes),
            },
            labels={
                "turtles": _labels(turtles, labels),
                "links": _labels(links, [each.label for each in links]),
                "patches": _labels(patches, [each.label for each in patches]),
            },
        )

    def plots(self) -> list[PlotScene]:
        plots = self._world().plots
        self._drawn = {pen: self._extended(pen) for plot in plots for pen in plot.pens}
        return [
            PlotScene(
                (plot.x.low, plot.x.high),
                (plot.y.low, plot.y.high),
                [
                    PenScene(pen.name, pen.color, pen.mode, pen.interval, self._drawn[pen][1])
                    for pen in plot.pens
                ],
            )
            for plot in plots
        ]

    def _drawing(self) -> Image | None:
        drawing = self._world().drawing
        if not (drawing and (drawing.base or drawing.marks)):
            return None
        marks, length, image = self._last_drawing
        if marks is not drawing.marks or length != len(drawing.marks):
            image = drawing.image().reduce(FINENESS)
            self._last_drawing = drawing.marks, len(drawing.marks), image
        return image

    def _column(
        self, name: str, values: list[Any], convert: Callable[[list[Any]], Any] = _numbers
    ) -> NDArray[Any]:
        """Most columns are as they were in the last frame, and comparing beats converting."""
        if name not in self._columns or self._columns[name][0] != values:
            self._columns[name] = values, convert(values)
        return self._columns[name][1]

    def _extended(self, pen: Pen) -> tuple[list[Any], NDArray[np.float64]]:
        """A pen's list only grows, so only its new points are converted."""
        source, known = self._drawn.get(pen, (None, np.empty((0, 3))))
        known = known if source is pen.points else known[:0]
        new = np.array(pen.points[len(known) :], float).reshape(-1, 4)[:, (0, 1, 3)]
        return pen.points, np.concatenate([known, new])


def _places(found: list[Any], keys: Sequence[Any]) -> NDArray[np.intp]:
    is_uniform = bool(found) and found.count(found[0]) == len(found)
    distinct = found[:1] if is_uniform else set(found)
    places = {key: keys.index(key) if key in keys else -1 for key in distinct}
    if is_uniform:
        return np.full(len(found), places[found[0]], np.intp)
    return np.fromiter(map(places.__getitem__, found), np.intp, len(found))


@cache
def _palette() -> NDArray[np.uint32]:
    return np.array([packed((tenths + 0.5) / 10) for tenths in range(1400)], np.uint32)


def _colors(colors: list[Any]) -> NDArray[np.uint32]:
    try:
        return _palette()[(_numbers(colors) * 10).astype(np.intp) % 1400]
    except (TypeError, ValueError):  # Some are lists of red, green and blue.
        return np.fromiter(map(packed, colors), np.uint32, len(colors))


def _labels(agents: Sequence[Any], labels: list[Any]) -> list[tuple[int, str, int]]:
    if labels.count("") == len(labels):
        return []
    found = []
    for index in islice(compress(count(), (each != "" for each in labels)), MOST_LABELS):
        value = outward(labels[index])
        text = value if isinstance(value, str) else written(value)
        found.append((index, text, packed(agents[index].label_color)))
    return found
