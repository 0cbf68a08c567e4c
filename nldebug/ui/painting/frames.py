"""What a painter is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from PIL import Image

from nldebug.ui.theme import BODY


@dataclass(frozen=True)
class Camera:
    """Pixels from a picture's own units, in which y runs down."""

    width: int = 1
    height: int = 1
    scale: float = 1
    left: float = 0
    top: float = 0
    """Where the picture's corner falls on the canvas."""

    def to_screen(self, x: Any, y: Any) -> tuple[Any, Any]:
        return self.left + x * self.scale, self.top + y * self.scale

    def to_picture(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.left) / self.scale, (y - self.top) / self.scale


class Caption(NamedTuple):
    """Text that Tk draws over an image, at a pixel of the canvas."""

    x: float
    y: float
    text: str
    color: str
    font: Any = BODY
    anchor: Any = "center"


@dataclass(frozen=True)
class Frame:
    """A painted image, where its corner goes on the canvas, and its captions."""

    image: Image.Image | None
    corner: tuple[int, int] = (0, 0)
    captions: Sequence[Caption] = ()
