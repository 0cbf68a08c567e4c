"""`diffuse`, on arrays. Floating-point sums depend on their order, so the order is NetLogo's.

It adds neighbours four at a time, as two pairs whose make-up differs at the edges of the world.
"""

from typing import Any

import numpy as np

from nldebug.netlogo.builtin.runtime.grid import Grid


def _partners(grid: Grid) -> Any:
    """For each patch, the indices of four sides and four corners. It stands in for missing ones."""
    width, height = int(grid.width), int(grid.height)
    row, column = np.divmod(own := np.arange(width * height), width)
    edge_x, edge_y = (column == 0) | (column == width - 1), (row == 0) | (row == height - 1)
    wall_x, wall_y = edge_x & (not grid.wraps_x), edge_y & (not grid.wraps_y)
    # "Inward" is the one step that is always possible; the opposite step may wrap or be blocked.
    inward_x, inward_y = np.where(column == width - 1, -1, 1), np.where(row == height - 1, -1, 1)

    def at(across: int, down: int) -> Any:
        blocked = (wall_x & (across < 0)) | (wall_y & (down < 0))
        index = (row + down * inward_y) % height * width + (column + across * inward_x) % width
        return np.where(blocked, own, index)

    side_by_side = [at(1, 0), at(-1, 0), at(0, 1), at(0, -1)]
    crossed = [at(1, 0), at(0, 1), at(-1, 0), at(0, -1)]
    by_column = [at(1, 1), at(1, -1), at(-1, 1), at(-1, -1)]
    by_row = [at(1, 1), at(-1, 1), at(1, -1), at(-1, -1)]
    sides = np.where(edge_x & edge_y & (wall_x | wall_y), crossed, side_by_side)
    return np.concatenate([sides, np.where(edge_y & ~wall_x, by_row, by_column)])


def _sum_of_four(a: Any, b: Any, c: Any, d: Any) -> Any:
    low1, high1, low2, high2 = (
        np.minimum(a, b),
        np.maximum(a, b),
        np.minimum(c, d),
        np.maximum(c, d),
    )
    overlap = (low2 < high1) & (low1 < high2)
    return np.where(overlap, (low1 + low2) + (high1 + high2), (low1 + high1) + (low2 + high2))


def diffused(grid: Grid, amounts: list[float], share: float, directions: int) -> list[float]:
    if "partners" not in grid.derived:
        grid.derived["partners"] = _partners(grid)
    old = np.array(amounts)
    around = old[grid.derived["partners"][:directions]]
    with np.errstate(all="ignore"):
        total = _sum_of_four(*around[:4])
        if directions == 8:
            total += _sum_of_four(*around[4:])
        new: list[float] = (old + share * (total / directions - old)).tolist()
    return new
