"""`diffuse`, on arrays. Floating-point sums depend on their order, so the order is NetLogo's.

The four sides of a patch are added apart from its four corners.
"""

from typing import Any

import numpy as np

from nldebug.netlogo.builtin.runtime.grid import Grid

_HALVING_NETWORK = (0, 1), (2, 3), (0, 3), (1, 2)
"""Putting these pairs in order leaves the smaller two of four in front. It beats `np.sort`."""


def _partners(grid: Grid) -> Any:
    """For each patch, the indices of four sides and four corners. It stands in for missing ones."""
    width = int(grid.width)
    height = int(grid.height)
    row, column = np.divmod(own := np.arange(width * height), width)
    edge_x = (column == 0) | (column == width - 1)
    edge_y = (row == 0) | (row == height - 1)
    wall_x = edge_x & (not grid.wraps_x)
    wall_y = edge_y & (not grid.wraps_y)
    # "Inward" is the one step that is always possible; the opposite step may wrap or be blocked.
    inward_x = np.where(column == width - 1, -1, 1)
    inward_y = np.where(row == height - 1, -1, 1)

    def at(across: int, down: int) -> Any:
        blocked = (wall_x & (across < 0)) | (wall_y & (down < 0))
        index = (row + down * inward_y) % height * width + (column + across * inward_x) % width
        return np.where(blocked, own, index)

    sides = [at(1, 0), at(-1, 0), at(0, 1), at(0, -1)]
    corners = [at(1, 1), at(1, -1), at(-1, 1), at(-1, -1)]
    return np.array(sides + corners)


def _sum_of_four(terms: Any) -> Any:
    """In each column of four terms, the sum of the two smallest plus that of the two largest."""
    rows = list(terms)
    for upper, lower in _HALVING_NETWORK:
        smaller = np.minimum(rows[upper], rows[lower])
        rows[lower] = np.maximum(rows[upper], rows[lower])
        rows[upper] = smaller
    return (rows[0] + rows[1]) + (rows[2] + rows[3])


def diffused(grid: Grid, amounts: list[float], share: float, directions: int) -> list[float]:
    if "partners" not in grid.derived:
        grid.derived["partners"] = _partners(grid)
    old = np.array(amounts)
    around = old[grid.derived["partners"][:directions]]
    with np.errstate(all="ignore"):
        total = _sum_of_four(around[:4])
        if directions == 8:
            total += _sum_of_four(around[4:])
        new: list[float] = (old + share * (total / directions - old)).tolist()
    return new
