"""Reading the built-in engine's world and plots in bulk."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, count, islice
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nldebug.netlogo.builtin.conversion import outward
from nldebug.netlogo.builtin.runtime.colors import packed
from nldebug.netlogo.builtin.runtime.plots import Pen
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import TURTLE
from nldebug.netlogo.scenery import MOST_LABELS, PenScene, PlotScene, Scene
from nldebug.netlogo.text import written


class BuiltinScenery:
    def __init__(self, world: Callable[[], World]) -> None:
        self._world = world
        self._drawn: dict[Pen, tuple[list[Any], NDArray[np.float64]]] = {}

    def scene(self, shapes: Sequence[str]) -> Scene:
        world = self._world()
        turtles, links = list(world.turtles.members.values()), list(world.links.members.values())
        patches = world.grid.patches
        turtle_breeds = [breed for breed in world.breeds if breed.kind == TURTLE]
        link_breeds = [breed for breed in world.breeds if breed.kind != TURTLE]
        return Scene(
            bounds=world.grid.bounds,
            wraps=(world.grid.wraps_x, world.grid.wraps_y),
            patch_colors=_colors(patches),
            turtles={
                **{name: _column(turtles, name) for name in "who x y size heading hidden".split()},
                "color": _colors(turtles),
                "breed": _places(turtles, "breed.index", [each.index for each in turtle_breeds]),
                "shape": _places(turtles, "shape", shapes),
            },
            links={
                "end1": _column(links, "end1.who"),
                "end2": _column(links, "end2.who"),
                "color": _colors(links),
                "thickness": _column(links, "thickness"),
                "hidden": _column(links, "hidden"),
                "breed": _places(links, "breed.index", [each.index for each in link_breeds]),
                "directed": _column(links, "breed.directed"),
            },
            labels={
                "turtles": _labels(turtles),
                "links": _labels(links),
                "patches": _labels(patches),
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

    def _extended(self, pen: Pen) -> tuple[list[Any], NDArray[np.float64]]:
        """A pen's list only grows, so only its new points are converted."""
        source, known = self._drawn.get(pen, (None, np.empty((0, 3))))
        known = known if source is pen.points else known[:0]
        new = np.array(pen.points[len(known) :], float).reshape(-1, 4)[:, (0, 1, 3)]
        return pen.points, np.concatenate([known, new])


def _column(agents: Sequence[Any], name: str) -> NDArray[np.float64]:
    return np.fromiter(map(attrgetter(name), agents), float, len(agents))


def _places(agents: Sequence[Any], name: str, keys: Sequence[Any]) -> NDArray[np.intp]:
    found = list(map(attrgetter(name), agents))
    places = {key: keys.index(key) if key in keys else -1 for key in set(found)}
    if len(places) == 1:
        return np.full(len(found), places[found[0]], np.intp)
    return np.fromiter(map(places.__getitem__, found), np.intp, len(found))


@cache
def _palette() -> NDArray[np.uint32]:
    return np.array([packed((tenths + 0.5) / 10) for tenths in range(1400)], np.uint32)


def _colors(agents: Sequence[Any]) -> NDArray[np.uint32]:
    try:
        return _palette()[(_column(agents, "color") * 10).astype(np.intp) % 1400]
    except (TypeError, ValueError):  # Some are lists of red, green and blue.
        return np.fromiter((packed(agent.color) for agent in agents), np.uint32, len(agents))


def _labels(agents: Sequence[Any]) -> list[tuple[int, str, int]]:
    labels = list(map(attrgetter("label"), agents))
    if labels.count("") == len(labels):
        return []
    found = []
    for index in islice(compress(count(), (each != "" for each in labels)), MOST_LABELS):
        value = outward(labels[index])
        text = value if isinstance(value, str) else written(value)
        found.append((index, text, packed(agents[index].label_color)))
    return found
