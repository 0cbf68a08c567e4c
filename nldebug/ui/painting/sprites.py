"""Shapes as small images: pasted one by one, or in one batch when there are many."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from nldebug.debugger.display import Shape
from nldebug.debugger.shapes import draw_shape

BATCH_THRESHOLD = 1200
LARGEST_IN_BATCH = 28
LARGEST_CACHED = 160
SMALLEST = 2
_WHITE = 0xFFFFFFFF
_BLACK = 0xFF000000


def draw_sprites(
    image: Image.Image,
    shapes: Sequence[Shape],
    shape: NDArray[Any],
    x: NDArray[Any],
    y: NDArray[Any],
    size: NDArray[Any],
    heading: NDArray[Any],
    color: NDArray[Any],
) -> None:
    """Places and sizes are in pixels."""
    if not len(x):
        return
    size = np.clip(np.rint(size), SMALLEST, 20_000).astype(np.intp)
    shape = shape % len(shapes)
    is_batch = len(x) > BATCH_THRESHOLD
    turn = 15 if is_batch else 5
    rotates = np.array([each.rotates for each in shapes])[shape]
    heading = (np.rint(heading / turn).astype(np.intp) * turn % 360) * rotates
    x = np.rint(x).astype(np.intp)
    y = np.rint(y).astype(np.intp)
    columns = [shape, x, y, size, heading, color]
    if is_batch:
        small = size <= LARGEST_IN_BATCH
        if small.all():
            _draw_batch(image, shapes, *columns)
            return
        if small.any():
            _draw_batch(image, shapes, *(column[small] for column in columns))
        columns = [column[~small] for column in columns]
    for kind, across, down, side, angle, tint in zip(*(c.tolist() for c in columns), strict=True):
        if side > LARGEST_CACHED:
            draw_shape(ImageDraw.Draw(image, "RGBA"), shapes[kind], across, down, side, angle, tint)
        else:
            sprite = _sprite(shapes[kind], side, angle, tint)
            image.paste(sprite, (across - sprite.width // 2, down - sprite.height // 2), sprite)


@lru_cache(maxsize=4096)
def _sprite(shape: Shape, size: int, heading: int, color: int) -> Image.Image:
    oversampling = 4 if size <= 48 else 2
    side = 2 * math.ceil(size * (0.71 if heading else 0.5)) + 2
    image = Image.new("RGBA", (side * oversampling, side * oversampling))
    middle = (side * oversampling - 1) / 2
    line = oversampling if size > 12 else oversampling // 2
    draw_shape(
        ImageDraw.Draw(image), shape, middle, middle, size * oversampling, heading, color, line
    )
    return image.reduce(oversampling)


@lru_cache(maxsize=4096)
def _dots(shape: Shape, size: int, heading: int) -> NDArray[np.int64]:
    """A row for each pixel of a shape: x, y, its own colour, and the bits it takes from a tint."""
    dark, light = (
        np.asarray(_sprite(shape, size, heading, each), np.int64) for each in (_BLACK, _WHITE)
    )
    # Edges are made crisper, as faint pixels would cost as much as any.
    down, across = np.nonzero(dark[..., 3] >= min(72, int(dark[..., 3].max())))
    red, green, blue, alpha = dark[down, across].T
    is_tinted = light[down, across, 0] - red > 127
    own = np.minimum(alpha * 3 // 2, 255) << 24 | (red << 16 | green << 8 | blue) * ~is_tinted
    half = len(dark) // 2
    return np.column_stack([across - half, down - half, own, is_tinted * 0xFFFFFF])


@lru_cache(maxsize=8)
def _atlas(variants: tuple[tuple[Shape, int, int], ...], stride: int) -> tuple[NDArray[Any], ...]:
    each = [_dots(*variant) for variant in variants]
    most = max(map(len, each))
    table = np.stack([np.resize(dots, (most, 4)) for dots in each])  # Short ones repeat.
    offsets = table[..., 1] * stride + table[..., 0]
    return offsets, table[..., 2].astype(np.uint32), table[..., 3].astype(np.uint32)


def _draw_batch(image: Image.Image, shapes: Sequence[Shape], *columns: NDArray[Any]) -> None:
    shape, x, y, size, heading, color = columns
    margin = 2 * int(size.max()) + 4
    width = image.width + 2 * margin
    height = image.height + 2 * margin
    keys = (shape * (LARGEST_IN_BATCH + 1) + size) * 360 + heading
    present = np.flatnonzero(np.bincount(keys))
    numbering = np.zeros(present[-1] + 1, np.intp)
    numbering[present] = np.arange(len(present))
    variants = tuple(
        (
            shapes[key // 360 // (LARGEST_IN_BATCH + 1)],
            key // 360 % (LARGEST_IN_BATCH + 1),
            key % 360,
        )
        for key in present.tolist()
    )
    offsets, own, tinted = _atlas(variants, width)
    layer = np.zeros(width * height, np.uint32)
    variant = numbering[keys]
    origin = (y + margin) * width + x + margin
    batch = max(100_000 // offsets.shape[1], 1)
    for start in range(0, len(variant), batch):
        part = slice(start, start + batch)
        kinds = variant[part]
        tints = color[part, None]
        pixels = tinted.take(kinds, 0) & tints | own.take(kinds, 0)
        if tints.min() < _BLACK:
            pixels = (pixels >> 24) * (tints >> 24) // 255 << 24 | pixels & 0xFFFFFF
        layer[(offsets.take(kinds, 0) + origin[part, None]).ravel()] = pixels.ravel()
    overlay = Image.frombuffer("RGBA", (width, height), layer, "raw", "BGRA", 0, 1)
    image.paste(overlay, (-margin, -margin), overlay)
