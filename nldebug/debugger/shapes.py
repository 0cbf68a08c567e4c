"""A picture's shapes and colours, put on an image."""

import math

from PIL import ImageDraw

from nldebug.debugger.display import SHAPE_SIDE, Shape

OPAQUE = 0xFF000000


def rgba(argb: int) -> tuple[int, int, int, int]:
    return argb >> 16 & 255, argb >> 8 & 255, argb & 255, argb >> 24 & 255


def ink_of(argb: int) -> tuple[int, int, int, int] | int:
    """Pillow draws no line in a tuple that is fully transparent, so erasing takes a number."""
    return rgba(argb) if argb & OPAQUE else 0


def draw_shape(
    draw: ImageDraw.ImageDraw,
    shape: Shape,
    x: float,
    y: float,
    size: float,
    heading: float,
    color: int,
    line: int = 1,
) -> None:
    scale = size / SHAPE_SIDE
    middle = SHAPE_SIDE / 2
    sine, cosine = (scale * turn(math.radians(heading)) for turn in (math.sin, math.cos))

    def placed(across: float, down: float) -> tuple[float, float]:
        across = across - middle
        down = down - middle
        return x + across * cosine - down * sine, y + across * sine + down * cosine

    for stroke in shape.strokes:
        ink = ink_of(color if stroke.color is None else stroke.color & 0xFFFFFF | color & OPAQUE)
        if stroke.kind == "ellipse":
            (left, top), (right, bottom) = stroke.points
            across, down = placed((left + right) / 2, (top + bottom) / 2)
            radius = abs(right - left) * scale / 2
            box = across - radius, down - radius, across + radius, down + radius
            draw.ellipse(box, ink if stroke.filled else None, ink, line)
            continue
        points = [placed(*point) for point in stroke.points]
        if stroke.filled:
            draw.polygon(points, ink)
        else:
            draw.line(points + points[:1], ink, line)
