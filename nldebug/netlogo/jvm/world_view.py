"""Reading real NetLogo's world and plots in bulk.

A call from Python for each agent would take longer than a frame. So each column is filled by one
loop that runs inside Java, put together from method handles: that needs no compiler and no jar.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import jpype
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.jvm.machine import java, member, scala_list, scala_values
from nldebug.netlogo.world_view import MOST_LABELS, PenArrays, PlotArrays, WorldArrays

_TURTLE, _LINK, _PATCH = (f"org.nlogo.api.{kind}" for kind in ("Turtle", "Link", "Patch"))
_POINT = "org.nlogo.plot.PlotPoint"
CALLS_TO_SPECIALISE = 130
"""Java gives a method handle code of its own, which it can then inline, after 127 calls."""


class JvmWorldReader:
    """Implements `WorldReader` for a workspace."""

    def __init__(self, workspace: Any) -> None:
        self._workspace = workspace
        self._world = workspace.world()
        self._shapes: dict[tuple[str, ...], Any] = {}

    def keep_drawing(self, model: ModelFile) -> None:
        """NetLogo always does."""

    def world_arrays(self, shapes: Sequence[str], link_shapes: Sequence[str]) -> WorldArrays:
        world = self._world
        turtles, links = (_members(each) for each in (world.turtles(), world.links()))
        return WorldArrays(
            bounds=(world.minPxcor(), world.maxPxcor(), world.minPycor(), world.maxPycor()),
            wraps=(bool(world.wrappingAllowedInX()), bool(world.wrappingAllowedInY())),
            patch_colors=np.array(memoryview(world.patchColors())).view(np.uint32),
            drawing=self._drawing(),
            turtles={
                "who": _column(turtles, _TURTLE, "id"),
                "x": _column(turtles, _TURTLE, "xcor"),
                "y": _column(turtles, _TURTLE, "ycor"),
                "size": _column(turtles, _TURTLE, "size"),
                "heading": _column(turtles, _TURTLE, "heading"),
                "color": _colors(turtles, _TURTLE),
                "hidden": _column(turtles, _TURTLE, "hidden"),
                "breed": _column(turtles, _TURTLE, "getBreed", self._breed_places(False)),
                "shape": _column(turtles, _TURTLE, "shape", self._shape_places(shapes)),
            },
            links={
                "end1": _column(links, _LINK, "end1 id"),
                "end2": _column(links, _LINK, "end2 id"),
                "color": _colors(links, _LINK),
                "thickness": _column(links, _LINK, "lineThickness"),
                "hidden": _column(links, _LINK, "hidden"),
                "breed": _column(links, _LINK, "getBreed", self._breed_places(True)),
                "directed": _column(links, _LINK, "isDirectedLink"),
                "shape": _column(links, _LINK, "shape", self._shape_places(link_shapes)),
            },
            labels={
                "turtles": _labels(turtles, _TURTLE),
                "links": _labels(links, _LINK),
                "patches": self._patch_labels(),
            },
        )

    def plots(self) -> list[PlotArrays]:
        return [
            PlotArrays(
                (float(plot.xMin()), float(plot.xMax())),
                (float(plot.yMin()), float(plot.yMax())),
                [_pen(pen) for pen in scala_list(plot.pens())],
            )
            for plot in scala_list(self._workspace.plotManager().plots())
        ]

    def _drawing(self) -> Image.Image | None:
        drawer = self._world.trailDrawer()
        if drawer.isBlank() or (image := drawer.getDrawing()) is None:
            return None
        pixels = memoryview(image.getRaster().getDataBuffer().getData()).tobytes()
        return Image.frombytes("RGBA", (image.getWidth(), image.getHeight()), pixels, "raw", "BGRA")

    def _patch_labels(self) -> list[tuple[int, str, int]]:
        if not member(self._world, "patchesWithLabels"):
            return []
        return _labels(_members(self._world.patches()), _PATCH)

    def _breed_places(self, of_links: bool) -> Any:
        world = self._world
        program = self._world.program()
        find = world.getLinkBreed if of_links else world.getBreed
        declared = scala_values(program.linkBreeds() if of_links else program.breeds())
        unbreeded = world.links() if of_links else world.turtles()
        return _places([unbreeded, *(find(breed.name()) for breed in declared)])

    def _shape_places(self, shapes: Sequence[str]) -> Any:
        if (names := tuple(shapes)) not in self._shapes:
            self._shapes[names] = _places(names)
        return self._shapes[names]


def _members(agentset: Any) -> Any:
    agents = agentset.agents()
    if not isinstance(agents, java("java.util.Collection")):
        agents = java("java.util.ArrayList")(agentset.toLogoList().toJava())
    return agents.toArray()


def _places(keys: Sequence[Any]) -> Any:
    places = java("java.util.HashMap")()
    for place, key in enumerate(keys):
        places.put(key, java("java.lang.Double").valueOf(float(place)))
    return places


def _colors(agents: Any, kind: str, getter: str = "color") -> NDArray[np.uint32]:
    return _column(agents, kind, f"{getter} argb").astype(np.int32).view(np.uint32)


def _labels(agents: Any, kind: str) -> list[tuple[int, str, int]]:
    labelled = np.flatnonzero(_column(agents, kind, "hasLabel"))[:MOST_LABELS].tolist()
    if not labelled:
        return []
    colors = _colors(agents, kind, "labelColor")
    return [(index, str(agents[index].labelString()), int(colors[index])) for index in labelled]


def _pen(pen: Any) -> PenArrays:
    drawn = pen.points()
    points = jpype.JArray(java("java.lang.Object"))(int(drawn.size()))
    drawn.copyToArray(points)
    columns = np.column_stack([_column(points, _POINT, each) for each in ("x", "y", "isDown")])
    style = int(pen.color()), int(pen.mode()), float(pen.interval())
    return PenArrays(str(pen.name()), *style, columns)


def _column(items: Any, kind: str, getters: str, places: Any = None) -> NDArray[np.float64]:
    """What a chain of getters gives for each item, or the place of that among `places`."""
    if not len(items):
        return np.empty(0)
    numbers = jpype.JArray(jpype.JDouble)(len(items))
    arguments = java("java.util.ArrayList")()
    for each in (numbers, items, places):
        arguments.add(each)
    _filler(kind, getters, places is not None).invokeWithArguments(arguments)
    return np.array(memoryview(numbers))


@cache
def _filler(kind: str, getters: str, looks_up: bool) -> Any:
    """`(numbers, items, places) -> for (i in items) numbers[i] = get(items[i])`"""
    handles = java("java.lang.invoke.MethodHandles")
    typed = java("java.lang.invoke.MethodType")
    lookup = handles.publicLookup()
    object_type = java("java.lang.Object").class_
    table = java("java.util.HashMap").class_
    double = java("java.lang.Double").TYPE
    whole = java("java.lang.Integer").TYPE
    doubles = double.arrayType()
    object_array = object_type.arrayType()

    def method(owner: Any, name: str, *parameters: Any) -> Any:
        return lookup.unreflect(owner.getMethod(name, *parameters))

    def then(first: Any, second: Any) -> Any:
        fitted = second.type().changeParameterType(0, first.type().returnType())
        return handles.filterReturnValue(first, second.asType(fitted))

    get = handles.identity(java(kind).class_)
    for name in getters.split():
        if name == "argb":
            get = then(get, method(java("org.nlogo.api.Color").class_, "getColor", object_type))
        get = then(get, method(get.type().returnType(), "getRGB" if name == "argb" else name))
    if looks_up:
        unknown = jpype.JArray(java("java.lang.Object"))([java("java.lang.Double").valueOf(-1.0)])
        place = handles.insertArguments(
            method(table, "getOrDefault", object_type, object_type), 2, unknown
        )
        get = handles.filterArguments(
            place, 1, get.asType(typed.methodType(object_type, object_type))
        )
    else:
        get = handles.dropArguments(get, 0, table)
    get = handles.explicitCastArguments(get, typed.methodType(double, table, object_type))
    read = handles.collectArguments(get, 1, handles.arrayElementGetter(object_array))
    store = handles.collectArguments(handles.arrayElementSetter(doubles), 2, read)
    # From (numbers, i, places, items, i) to the loop's (i, numbers, items, places).
    looped = typed.methodType(java("java.lang.Void").TYPE, whole, doubles, object_array, table)
    body = handles.permuteArguments(store, looped, 1, 0, 3, 2, 0)
    loop = handles.countedLoop(handles.arrayLength(doubles), None, body)
    nothing = java("java.util.ArrayList")()
    for each in (jpype.JArray(jpype.JDouble)(0), None, None):
        nothing.add(each)
    for _ in range(CALLS_TO_SPECIALISE):
        loop.invokeWithArguments(nothing)
    return loop
