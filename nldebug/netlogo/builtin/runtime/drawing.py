"""Pen trails and stamps, as a world keeps them while a window shows it.

No primitive reads them back. They are a log of marks over an image of all earlier ones, so that
a snapshot costs little and memory is bounded.
"""

import zlib
from collections.abc import Callable
from typing import Any

lazy from PIL.Image import Image

from nldebug.netlogo.builtin.runtime.agents import Link, Turtle

MOST_MARKS = 20_000
Mark = tuple[Any, ...]
"""Kind, colour (None erases), x, y, then a "trail" or "link" has the far end and a width, and a
"stamp" has a size, a heading and a shape. A trail's width is in pixels, a link's in patches."""


class Drawing:
    """The marks that pens and stamps have made, over a compressed image of earlier ones."""

    def __init__(self, paint: Callable[[Drawing], Image]) -> None:
        """`paint` is a plain function, which snapshots share."""
        self._paint = paint
        self.clear()

    def clear(self) -> None:
        self.base = b""
        self.marks: list[Mark] = []

    def image(self) -> Image:
        """It is painted over by the next call."""
        return self._paint(self)

    def trail(self, turtle: Turtle, old_x: float, old_y: float, x: float, y: float) -> None:
        """The turtle's pen is not up, and it has moved to a point that is not yet wrapped."""
        if x != old_x or y != old_y:
            color = None if turtle.pen_mode == "erase" else turtle.color
            self._add(("trail", color, old_x, old_y, x, y, turtle.pen_size))

    def stamp(self, agent: Turtle | Link, erases: bool) -> None:
        color = None if erases else agent.color
        if isinstance(agent, Turtle):
            self._add(("stamp", color, agent.x, agent.y, agent.size, agent.heading, agent.shape))
        else:
            start = agent.end1
            end = agent.end2
            self._add(("link", color, start.x, start.y, end.x, end.y, agent.thickness))

    def _add(self, mark: Mark) -> None:
        self.marks.append(mark)
        if len(self.marks) >= MOST_MARKS:
            self.base = zlib.compress(self.image().tobytes(), 1)
            self.marks = []
