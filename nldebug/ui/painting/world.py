"""The part of a world that is in view, as one image."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from nldebug.debugger.display import LineStyle, WorldPicture
from nldebug.debugger.shapes import rgba
from nldebug.ui.painting.frames import Camera, Caption, Frame
from nldebug.ui.painting.lines import curve, dashed
from nldebug.ui.painting.sprites import draw_sprites
from nldebug.ui.parts import truncated
from nldebug.ui.theme import SMALL, hex_color

MOST_CAPTIONS = 150
MOST_RINGS = 200
MOST_SMOOTH_LINES = 3000
LARGEST_RING = 200
RING = "#4de3ff"


def on_screen(world: WorldPicture, camera: Camera, x: Any, y: Any) -> tuple[Any, Any]:
    return camera.to_screen(x - world.left, world.top - y)


def paint(world: WorldPicture, camera: Camera, selected: Sequence[str], density: float) -> Frame:
    rows, columns = world.cells.shape
    right, bottom = camera.to_screen(columns, rows)
    left = max(round(camera.left), 0)
    top = max(round(camera.top), 0)
    size = min(round(right), camera.width) - left, min(round(bottom), camera.height) - top
    if min(size) <= 0:
        return Frame(None)
    inner = Camera(*size, camera.scale, camera.left - left, camera.top - top)
    is_smooth = 0 < len(world.lines.ends) <= MOST_SMOOTH_LINES and density < 2
    oversampling = 2 if is_smooth else 1
    image = _cells_image(world, inner, oversampling)
    _draw_lines(image, world, inner, oversampling, density)
    image = image.reduce(oversampling) if is_smooth else image
    _draw_sprites(image, world, inner)
    for name in selected[:MOST_RINGS]:
        if place := world.naming.place(name):
            across, down = on_screen(world, inner, *place[:2])
            radius = min(round(abs(place[2]) * camera.scale * 0.6 + 6 * density), LARGEST_RING)
            ring = _ring(radius, round(2 * density))
            image.paste(ring, (round(across) - radius, round(down) - radius), ring)
    return Frame(image, (left, top), _captions(world, camera))


def entity_at(world: WorldPicture, camera: Camera, x: float, y: float, reach: float) -> str | None:
    """What is under a pixel: a sprite, else a line, else a cell. `reach` is in pixels."""
    across, down = camera.to_picture(x, y)
    if not (0 <= down < world.cells.shape[0] and 0 <= across < world.cells.shape[1]):
        return None
    x = world.left + across
    y = world.top - down
    reach = reach / camera.scale
    sprites = world.sprites
    ends = world.lines.ends
    distance = np.hypot(sprites.x - x, sprites.y - y)
    near = np.flatnonzero(distance <= np.maximum(sprites.size / 2, reach))[::-1]
    if len(near):
        return world.naming.sprite(int(near[distance[near].argmin()]))
    if len(ends):
        along = ends[:, 2:] - ends[:, :2]
        to_point = np.array([x, y]) - ends[:, :2]
        share = (along * to_point).sum(1) / np.maximum((along**2).sum(1), 1e-12)
        share = share.clip(0, 1)
        swing = 2 * share * (1 - share) * _bows(world) / np.maximum(np.hypot(*along.T), 1e-12)
        nearest = along * share[:, None] + along[:, ::-1] * (-1, 1) * swing[:, None]
        distance = np.hypot(*(to_point - nearest).T)
        if distance.min() <= reach / 2:
            return world.naming.line(int(distance.argmin()))
    return world.naming.cell(x, y)


def _cells_image(world: WorldPicture, camera: Camera, oversampling: int) -> Image.Image:
    rows, columns = world.cells.shape
    cells = Image.frombuffer("RGB", (columns, rows), world.cells.tobytes(), "raw", "BGRX", 0, 1)
    (left, top) = camera.to_picture(0, 0)
    (right, bottom) = camera.to_picture(camera.width, camera.height)
    box = max(left, 0), max(top, 0), min(right, columns), min(bottom, rows)
    image = cells.resize(
        (camera.width * oversampling, camera.height * oversampling), Image.Resampling.NEAREST, box
    )
    if drawing := world.drawing:
        shares = np.divide(box, (columns, rows) * 2)
        left, top, right, bottom = shares * (drawing.size * 2)
        seen = drawing.resize(image.size, Image.Resampling.BILINEAR, (left, top, right, bottom))
        image.paste(seen, mask=seen)
    return image


def _shifts(world: WorldPicture, scale: float) -> list[tuple[float, float]]:
    """Where what crosses an edge shows again, in pixels."""
    rows, columns = world.cells.shape
    across = (0, -columns, columns) if world.wraps[0] else (0,)
    down = (0, -rows, rows) if world.wraps[1] else (0,)
    return [(x * scale, y * scale) for x in across for y in down]


def _in_view(
    world: WorldPicture, camera: Camera, x: NDArray[Any], y: NDArray[Any], reach: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[Any], NDArray[Any]]:
    """The index and place of each visible copy of some things."""
    found = []
    shifts = _shifts(world, camera.scale)
    middle_x = camera.width / 2
    middle_y = camera.height / 2
    in_column = {by: abs(x + (by - middle_x)) < middle_x + reach for by in {s[0] for s in shifts}}
    in_row = {by: abs(y + (by - middle_y)) < middle_y + reach for by in {s[1] for s in shifts}}
    for across, down in shifts:
        seen = np.flatnonzero(in_column[across] & in_row[down])
        found.append((seen, x[seen] + across, y[seen] + down))
    index, x, y = map(np.concatenate, zip(*found, strict=True))
    return index, x, y


def _draw_sprites(image: Image.Image, world: WorldPicture, camera: Camera) -> None:
    sprites = world.sprites
    size = sprites.size * camera.scale
    x, y = on_screen(world, camera, sprites.x, sprites.y)
    index, x, y = _in_view(world, camera, x, y, np.where(size > 0, size * 0.71, -np.inf))
    heading = sprites.heading[index]
    color = sprites.color[index]
    draw_sprites(image, sprites.shapes, sprites.shape[index], x, y, size[index], heading, color)


def _draw_lines(
    image: Image.Image, world: WorldPicture, camera: Camera, oversampling: int, density: float
) -> None:
    lines = world.lines
    if not len(lines.ends):
        return
    x1, y1 = on_screen(world, camera, lines.ends[:, 0], lines.ends[:, 1])
    x2, y2 = on_screen(world, camera, lines.ends[:, 2], lines.ends[:, 3])
    half_x = (x2 - x1) / 2
    half_y = (y2 - y1) / 2
    reach = np.hypot(half_x, half_y) + abs(_bows(world)) * camera.scale / 2 + 1
    index, x, y = _in_view(world, camera, x1 + half_x, y1 + half_y, reach)
    half_x = half_x[index]
    half_y = half_y[index]
    ends = np.column_stack([x - half_x, y - half_y, x + half_x, y + half_y]) * oversampling
    widths = np.clip(lines.thickness[index] * camera.scale, int(density) or 1, 500) * oversampling
    arrows = lines.arrow[index] * camera.scale * oversampling
    draw = ImageDraw.Draw(image, "RGBA")
    styles = [None if style == LineStyle() else style for style in lines.styles]
    columns = ends, lines.color[index], widths.astype(int), arrows, lines.style[index]
    for line, color, width, arrow, kind in zip(*(each.tolist() for each in columns), strict=True):
        if style := styles[kind]:
            cell = camera.scale * oversampling
            pixel = oversampling * density
            for strand in style.strands:
                path = curve(line, style.bow * cell, strand.offset * max(cell, 8 * width))
                for piece in dashed(path, [length * pixel for length in strand.dashes]):
                    draw.line(piece, rgba(color), width)
            line = _last_stretch(curve(line, style.bow * cell, 0), arrow)
        else:
            draw.line(line, rgba(color), width)
        if not math.isnan(arrow):
            draw.polygon(
                _arrowhead(line, arrow, 2 * width + 5 * oversampling * density), rgba(color)
            )


def _bows(world: WorldPicture) -> NDArray[Any]:
    return np.array([style.bow for style in world.lines.styles])[world.lines.style]


def _last_stretch(path: NDArray[Any], before: float) -> list[float]:
    """The chord from where an arrow lies on a curve to its end."""
    outside = np.flatnonzero(abs(path - path[-1]) > before)
    start = path[outside[-1] if len(outside) else 0]
    return [start.real, start.imag, path[-1].real, path[-1].imag]


def _arrowhead(line: Sequence[float], before: float, length: float) -> list[tuple[float, float]]:
    end = complex(*line[2:])
    along = end - complex(*line[:2])
    along /= abs(along) or 1
    tip = end - along * before
    corners = tip, tip - along * length * (1 + 0.45j), tip - along * length * (1 - 0.45j)
    return [(corner.real, corner.imag) for corner in corners]


def _captions(world: WorldPicture, camera: Camera) -> list[Caption]:
    found = []
    for label in reversed(world.labels):
        x, y = on_screen(world, camera, label.x, label.y)
        if 0 <= x < camera.width and 0 <= y < camera.height:
            found.append(
                Caption(
                    round(x), round(y), truncated(label.text, 60), hex_color(label.color), SMALL
                )
            )
    return found[:MOST_CAPTIONS]


@lru_cache(maxsize=32)
def _ring(radius: int, width: int) -> Image.Image:
    side = 6 * radius
    image = Image.new("RGBA", (side, side))
    draw = ImageDraw.Draw(image)
    draw.ellipse((0, 0, side - 1, side - 1), outline="#000000c0", width=3 * width + 6)
    draw.ellipse((3, 3, side - 4, side - 4), outline=RING, width=3 * width)
    return image.reduce(3)
