"""A drawing's marks, painted on an image that covers the world."""

import math
import zlib
from collections.abc import Iterator, Mapping

from PIL import Image, ImageDraw

from nldebug.debugger.display import Shape
from nldebug.debugger.shapes import draw_shape, ink_of
from nldebug.netlogo.builtin.runtime.colors import packed
from nldebug.netlogo.builtin.runtime.drawing import Drawing, Mark
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.files.shapes import ARROWHEAD

FINENESS = 2
"""Pixels to one of NetLogo's, each way. Averaging them smooths the edges."""
LONGEST_SIDE = 2400
MOST_WRAPS = 100
"""Of one line around the world."""


class DrawingLayer:
    """The image of a drawing. It is kept between frames, and only new marks are painted."""

    def __init__(self, world: World, shapes: Mapping[str, Shape]) -> None:
        self._world = world
        self._shapes = shapes
        self._marks: list[Mark] | None = None

    def painted(self, drawing: Drawing) -> Image.Image:
        if drawing.marks is not self._marks:
            self._begin(drawing.base)
            self._marks = drawing.marks
            self._done = 0
        grid = self._world.grid
        scale = self._scale
        for kind, color, x, y, *rest in drawing.marks[self._done :]:
            ink = 0 if color is None else packed(color)
            across, down = (x - grid.left) * scale, (grid.top - y) * scale
            if kind == "stamp":
                self._stamp(across, down, ink, *rest)
                continue
            east, north = rest[0] - x, rest[1] - y
            if kind == "link":
                east = math.remainder(east, grid.width) if grid.wraps_x else east
                north = math.remainder(north, grid.height) if grid.wraps_y else north
            width = max(rest[2] * (scale if kind == "link" else self._pixel), FINENESS)
            self._line(across, down, east * scale, -north * scale, ink, width)
        self._done = len(drawing.marks)
        return self._image

    def _begin(self, base: bytes) -> None:
        grid = self._world.grid
        patch_size = self._world.patch_size
        self._scale = min(FINENESS * patch_size, LONGEST_SIDE / max(grid.width, grid.height))
        self._pixel = self._scale / patch_size
        width, height = (max(round(side * self._scale), 1) for side in (grid.width, grid.height))
        self._image = Image.new("RGBA", (width, height))
        if base:
            self._image.frombytes(zlib.decompress(base))
        self._draw = ImageDraw.Draw(self._image)

    def _stamp(self, x: float, y: float, ink: int, size: float, heading: float, name: str) -> None:
        shape = self._shapes.get(name, ARROWHEAD)
        size = min(size * self._scale, 4 * LONGEST_SIDE)
        for across, down in self._copies(x, y, size, size) if size > 0 else ():
            draw_shape(
                self._draw, shape, across, down, size, heading * shape.rotates, ink, FINENESS
            )

    def _line(self, x: float, y: float, right: float, down: float, ink: int, width: float) -> None:
        wide, high = self._image.size
        color = ink_of(ink)
        width = min(width, LONGEST_SIDE)
        if width <= 2 * FINENESS and 0 <= x + right <= wide and 0 <= y + down <= high:
            self._draw.line((x, y, x + right, y + down), color, round(width))  # Most are such.
            return
        if not math.isfinite(right + down):
            return
        radius = width / 2
        pieces = int(max(abs(right) / wide, abs(down) / high)) + 1
        right, down = right / pieces / 2, down / pieces / 2
        for piece in range(1, 2 * min(pieces, MOST_WRAPS), 2):
            middle = (x + piece * right) % wide, (y + piece * down) % high
            for a, b in self._copies(*middle, abs(right) + radius, abs(down) + radius):
                ends = (a - right, b - down), (a + right, b + down)
                self._draw.line(ends, color, round(width))
                for c, d in ends if width > 2 * FINENESS else ():
                    self._draw.ellipse((c - radius, d - radius, c + radius, d + radius), color)

    def _copies(
        self, x: float, y: float, across: float, down: float
    ) -> Iterator[tuple[float, float]]:
        """Where a thing shows that reaches this far from its middle, in a world that may wrap."""
        grid = self._world.grid
        wide, high = self._image.size
        for column in _places(x, across, wide) if grid.wraps_x else (x,):
            for row in _places(y, down, high) if grid.wraps_y else (y,):
                yield column, row


def _places(middle: float, reach: float, side: int) -> tuple[float, ...]:
    return (middle,) if reach <= middle <= side - reach else (middle - side, middle, middle + side)
