"""A chart as one image, with its words as captions."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from nldebug.debugger.display import PenData, PlotData
from nldebug.ui.painting.frames import Caption, Frame
from nldebug.ui.parts import truncated
from nldebug.ui.theme import SMALL, STRONG, Palette, hex_color, mixed

OVERSAMPLING = 2
MOST_MARKS = 4000
LETTER = 6.4
"""About how wide a small letter is, at density 1."""


def paint(chart: PlotData, width: int, height: int, colors: Palette, density: float) -> Frame:
    letter = LETTER * density
    line = 15 * density
    title = truncated(chart.title, int(width / (8 * density)) - 2)
    captions = [Caption(10 * density, 0.7 * line, title, colors.ink, STRONG, "w")]
    inks = [_ink(pen, colors) for pen in chart.pens]
    x = 10 * density
    y = 1.75 * line
    listed = [pair for pair in zip(chart.pens, inks, strict=True) if pair[0].in_legend][:8]
    for pen, ink in listed:
        name = truncated(pen.name, 20)
        length = (len(name) + 3.5) * letter
        if x + length > width and x > 10 * density:
            x = 10 * density
            y = y + 0.9 * line
        captions.append(Caption(x, y, "\u25cf", ink, SMALL, "w"))
        captions.append(Caption(x + 2 * letter, y, name, colors.faint, SMALL, "w"))
        x += length
    if chart.y_label and not listed:
        captions.append(Caption(x, y, truncated(chart.y_label, 30), colors.faint, SMALL, "w"))
    top = round(y + (0.9 if listed or chart.y_label else 0) * line)
    x_range = _widened(chart.x_range)
    y_range = _widened(chart.y_range)
    y_ticks = {tick: _short(tick) for tick in _ticks(*y_range)}
    left = round(12 * density + max([3, *map(len, y_ticks.values())]) * letter)
    size = round(width - left - 12 * density), round(height - top - 1.4 * line)
    if min(size) < 8:
        return Frame(None, captions=captions)

    def place(x: Any, y: Any) -> tuple[Any, Any]:
        across = (x - x_range[0]) / (x_range[1] - x_range[0]) * (size[0] - 1)
        down = (y_range[1] - y) / (y_range[1] - y_range[0]) * (size[1] - 3) + 1
        return np.clip(across, -1e5, 1e5) * OVERSAMPLING, np.clip(down, -1e5, 1e5) * OVERSAMPLING

    image = Image.new("RGB", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), colors.paper)
    draw = ImageDraw.Draw(image)
    for tick, text in y_ticks.items():
        level = round(place(0, tick)[1] / OVERSAMPLING)
        rule = 0, level * OVERSAMPLING, image.width, level * OVERSAMPLING + 1
        draw.rectangle(rule, colors.wash(colors.rule, 0.7))
        captions.append(Caption(left - 5 * density, top + level, text, colors.faint, SMALL, "e"))
    below = top + size[1] + 0.65 * line
    for text, at, anchor in (
        (_short(x_range[0]), 0, "w"),
        (truncated(chart.x_label, max(int(size[0] / letter) - 12, 0)), size[0] / 2, "center"),
        (_short(x_range[1]), size[0], "e"),
    ):
        captions.append(Caption(left + at, below, text, colors.faint, SMALL, anchor))
    for pen, ink in zip(chart.pens, inks, strict=True):
        _draw_pen(draw, pen, ink, place, size[0], round(1.5 * OVERSAMPLING * density), colors)
    return Frame(image.reduce(OVERSAMPLING), (left, top), captions)


def _draw_pen(
    draw: ImageDraw.ImageDraw,
    pen: PenData,
    ink: str,
    place: Callable[[Any, Any], tuple[Any, Any]],
    columns: int,
    width: int,
    colors: Palette,
) -> None:
    points = pen.points
    if pen.style == "line" and len(points) > 1:
        for run in _runs(_thinned(points, columns)):
            draw.line(np.column_stack(place(run[:, 0], run[:, 1])).ravel().tolist(), ink, width)
        return
    points = points[:: len(points) // MOST_MARKS + 1]
    points = points[(points[:, 2] != 0) | (pen.style == "line")]
    across, down = place(points[:, 0], points[:, 1])
    if pen.style == "bar":
        ends, floor = place(points[:, 0] + pen.bar_width, 0)
        for x, y, end in zip(across.tolist(), down.tolist(), ends.tolist(), strict=True):
            box = min(x, end), min(y, floor), max(x, end), max(y, floor)
            draw.rectangle(box, colors.wash(ink, 0.45), ink, OVERSAMPLING)
    else:
        for x, y in zip(across.tolist(), down.tolist(), strict=True):
            draw.ellipse((x - width, y - width, x + width, y + width), ink)


def _thinned(points: NDArray[Any], columns: int) -> NDArray[Any]:
    """Of each stretch of a long line, the lowest and highest points, so that no spike is lost."""
    stretch = len(points) // (2 * columns)
    if stretch < 3:
        return points
    starts = np.arange(len(points) // stretch) * stretch
    heights = points[: len(starts) * stretch, 1].reshape(-1, stretch)
    rest = np.arange(len(starts) * stretch - 1, len(points))
    lifts = np.flatnonzero(points[:, 2] == 0)[:MOST_MARKS]
    kept = [starts[:1], starts + heights.argmin(1), starts + heights.argmax(1), lifts, rest]
    thinned: NDArray[Any] = points[np.unique(np.concatenate(kept))]
    return thinned


def _runs(points: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (run for run in np.split(points, np.flatnonzero(points[:, 2] == 0)) if len(run) > 1)


def _ink(pen: PenData, colors: Palette) -> str:
    """The trace's colour, moved towards the text's if it would vanish on this background."""
    if pen.color is None:
        return colors.blue
    ink = hex_color(pen.color)
    contrast = abs(_brightness(ink) - _brightness(colors.paper))
    return ink if contrast > 70 else mixed(ink, colors.ink, 0.85 if contrast < 35 else 0.3)


def _brightness(color: str) -> float:
    red, green, blue = bytes.fromhex(color[1:])
    return 0.3 * red + 0.59 * green + 0.11 * blue


def _widened(limits: tuple[float, float]) -> tuple[float, float]:
    low, high = (min(max(each, -1e300), 1e300) for each in limits)
    room = max(abs(low) * 1e-6, 1)
    return (low, high) if high - low > abs(low) * 1e-12 + 1e-300 else (low - room, low + room)


def _ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 4
    unit = 10.0 ** math.floor(math.log10(rough))
    gap = next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough)
    return [gap * each for each in range(math.ceil(low / gap), math.floor(high / gap + 1e-9) + 1)]


def _short(value: float) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if 10 * size <= abs(value) < 1e4 * size:
            return f"{value / size:.4g}{letter}"
    return f"{value + 0.0:.5g}"
