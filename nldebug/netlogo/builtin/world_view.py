"""Reading the built-in engine's world and plots in bulk."""

import struct
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, count, islice
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from nldebug.netlogo.builtin.conversion import to_python
from nldebug.netlogo.builtin.drawing_layer import FINENESS, DrawingLayer
from nldebug.netlogo.builtin.runtime.colors import packed
from nldebug.netlogo.builtin.runtime.drawing import Drawing
from nldebug.netlogo.builtin.runtime.plots import Pen
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import TURTLE
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.files.shapes import read_shapes
from nldebug.netlogo.language.values import written
from nldebug.netlogo.world_view import MOST_LABELS, Columns, PenArrays, PlotArrays, WorldArrays


def _numbers(values: list[Any]) -> NDArray[np.float64]:
    return np.frombuffer(struct.pack(f"{len(values)}d", *values))


def _six_columns(looks: list[Any]) -> list[list[Any]]:
    """Six values for each agent, as six columns."""
    return [looks[start::6] for start in range(6)]


class BuiltinWorldReader:
    """Gives the world and its plots as arrays for the window, converting only what changed."""

    def __init__(self, world: Callable[[], World]) -> None:
        self._world = world
        self._drawn: dict[Pen, tuple[list[Any], NDArray[np.float64]]] = {}
        self._conversions: dict[str, tuple[list[Any], Any]] = {}
        self._last_drawing: tuple[object, int, Image | None] = None, 0, None

    def keep_drawing(self, model: ModelFile) -> None:
        layer = DrawingLayer(self._world(), read_shapes(model))
        self._world().drawing = Drawing(lambda drawing: layer.painted(drawing))

    def world_arrays(self, shapes: Sequence[str], link_shapes: Sequence[str]) -> WorldArrays:
        world = self._world()
        patches = self._world().grid.patches
        turtles, turtle_labels = self._turtles(world, shapes)
        links, link_labels = self._links(world, link_shapes)
        return WorldArrays(
            bounds=world.grid.bounds,
            wraps=(world.grid.wraps_x, world.grid.wraps_y),
            patch_colors=self._converted("pcolor", [each.color for each in patches], _colors),
            drawing=self._drawing(),
            turtles=turtles,
            links=links,
            labels={
                "turtles": _labels(world.turtles.living(), turtle_labels),
                "links": _labels(world.links.living(), link_labels),
                "patches": _labels(patches, [each.label for each in patches]),
            },
        )

    def plots(self) -> list[PlotArrays]:
        plots = self._world().plots
        self._drawn = {pen: self._extended(pen) for plot in plots for pen in plot.pens}
        return [
            PlotArrays(
                (plot.x.low, plot.x.high),
                (plot.y.low, plot.y.high),
                [
                    PenArrays(pen.name, pen.color, pen.mode, pen.interval, self._drawn[pen][1])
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

    def _turtles(self, world: World, shapes: Sequence[str]) -> tuple[Columns, list[Any]]:
        """This runs once a frame, and waits mostly for memory. So each turtle is visited once."""
        turtles = world.turtles.living()
        converted = self._converted
        places: list[float] = []
        looks: list[Any] = []
        for it in turtles:
            places += (it.x, it.y, it.heading)
            looks += (it.size, it.hidden, it.color, it.breed, it.shape, it.label)
        x, y, heading = _numbers(places).reshape(-1, 3).T.copy()
        size, hidden, color, breed, shape, label = converted("turtles", looks, _six_columns)
        breeds = [each for each in world.breeds if each.kind == TURTLE]
        return {
            "who": converted("who", turtles, lambda _: _numbers([it.who for it in turtles])),
            "x": x,
            "y": y,
            "heading": heading,
            "size": converted("size", size, _numbers),
            "hidden": converted("hidden", hidden, _numbers),
            "color": converted("color", color, _colors),
            "breed": converted("breed", breed, lambda _: _places(breed, breeds)),
            "shape": converted("shape", shape, lambda _: _places(shape, shapes)),
        }, label

    def _links(self, world: World, shapes: Sequence[str]) -> tuple[Columns, list[Any]]:
        links = world.links.living()
        converted = self._converted
        looks: list[Any] = []
        for it in links:
            looks += (it.thickness, it.hidden, it.color, it.breed, it.shape, it.label)
        thickness, hidden, color, breed, shape, label = converted("links", looks, _six_columns)
        breeds = [each for each in world.breeds if each.kind != TURTLE]
        places = converted("link breed", breed, lambda _: _places(breed, breeds))
        return {
            "end1": converted("end1", links, lambda _: _numbers([it.end1.who for it in links])),
            "end2": converted("end2", links, lambda _: _numbers([it.end2.who for it in links])),
            "thickness": converted("thickness", thickness, _numbers),
            "hidden": converted("link hidden", hidden, _numbers),
            "color": converted("link color", color, _colors),
            "breed": places,
            "directed": np.array([bool(each.directed) for each in breeds])[places],
            "shape": converted("link shape", shape, lambda _: _places(shape, shapes)),
        }, label

    def _converted[T](self, name: str, values: list[Any], convert: Callable[[list[Any]], T]) -> T:
        """Most lists are as they were in the last frame, and comparing beats converting."""
        last, result = self._conversions.get(name, (None, None))
        if last is not values and last != values:
            result = convert(values)
        self._conversions[name] = values, result
        return cast(T, result)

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
    except struct.error:  # Some are lists of red, green and blue.
        return np.fromiter(map(packed, colors), np.uint32, len(colors))


def _labels(agents: Sequence[Any], labels: list[Any]) -> list[tuple[int, str, int]]:
    if labels.count("") == len(labels):
        return []
    found = []
    for index in islice(compress(count(), (each != "" for each in labels)), MOST_LABELS):
        value = to_python(labels[index])
        text = value if isinstance(value, str) else written(value)
        found.append((index, text, packed(agents[index].label_color)))
    return found
