"""Curved and dashed lines. Points are complex numbers, in pixels with y down."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_DASHES = 500
_SHARES = np.linspace(0, 1, 25)


def curve(line: Sequence[float], bow: float, offset: float) -> NDArray[Any]:
    start = complex(*line[:2])
    along = complex(line[2] - line[0], line[3] - line[1])
    left = -1j * along / (abs(along) or 1)
    aside = offset + 2 * bow * _SHARES * (1 - _SHARES)
    return np.asarray(start + along * _SHARES + left * aside)


def dashed(path: NDArray[Any], dashes: Sequence[float]) -> list[list[float]]:
    """The pieces to draw, each as x, y, x, y and so on. Too many dashes merge into one."""
    along = np.concatenate([[0], np.cumsum(abs(np.diff(path)))])
    if not dashes or along[-1] >= MOST_DASHES * sum(dashes):
        return [path.view(float).tolist()]
    repeats = int(along[-1] / sum(dashes)) + 1
    cuts = np.cumsum([0, *np.tile(dashes, 2 * repeats)])[:-1].reshape(-1, 2)
    ends = np.interp(cuts[cuts[:, 0] < along[-1]].ravel(), along, path)
    pieces: list[list[float]] = ends.view(float).reshape(-1, 4).tolist()
    return pieces
