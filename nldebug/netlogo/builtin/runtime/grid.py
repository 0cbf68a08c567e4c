"""The patches, and the geometry of the four topologies."""

from collections.abc import Callable
from math import ceil, degrees, floor, fmod, pi, sqrt
from typing import Any

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime.agents import Patch, snap_to_zero
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.java.strictmath import atan2
from nldebug.netlogo.builtin.runtime.values import number_in_message

MOST_PATCHES = 2**24 - 1
_CACHED_PATCHES = 4_000_000
PATCH_DIAGONAL = 1.415
"""As NetLogo rounds it."""

_N = (0, 1)
_E = (1, 0)
_S = (0, -1)
_W = (-1, 0)
_NE = (1, 1)
_SE = (1, -1)
_SW = (-1, -1)
_NW = (-1, 1)
_AROUND = (_N, _E, _S, _W, _NE, _SE, _SW, _NW)
_CLOCKWISE = (_N, _NE, _E, _SE, _S, _SW, _W, _NW)
_SECOND_RING = (
    (0, 2), (2, 0), (0, -2), (-2, 0), (1, 2), (2, 2), (2, 1), (2, -1),
    (2, -2), (1, -2), (-1, -2), (-2, -2), (-2, -1), (-2, 1), (-2, 2), (-1, 2),
)  # fmt: skip


def wrap(position: float, low: float, high: float) -> float:
    if position >= high:
        return low + fmod(position - high, high - low)
    if position < low:
        inside = high - fmod(low - position, high - low)
        return inside if inside < high else low
    return position


def bearing(east: float, north: float) -> float:
    if east == 0.0:
        return 0.0 if north > 0.0 else 180.0
    if north == 0.0:
        return 90.0 if east > 0.0 else 270.0
    return (270.0 + degrees(pi + atan2(-north, east))) % 360.0


class Grid:
    """The world's patches and edges, with distances and headings that respect its wrapping."""

    def __init__(
        self,
        bounds: tuple[int, int, int, int],
        wraps: tuple[bool, bool],
        make: Callable[..., Patch],
    ) -> None:
        self.bounds = min_x, max_x, min_y, max_y = bounds
        self.min_x, self.max_x, self.min_y, self.max_y = map(float, bounds)
        self.left = min_x - 0.5
        self.right = max_x + 0.5
        self.bottom = min_y - 0.5
        self.top = max_y + 0.5
        self.width = self.right - self.left
        self.height = self.top - self.bottom
        if self.width * self.height > MOST_PATCHES:
            raise Unsupported(f"The built-in engine cannot hold more than {MOST_PATCHES} patches.")
        xs = [float(x) for x in range(min_x, max_x + 1)]
        points = ((x, y) for y in map(float, range(max_y, min_y - 1, -1)) for x in xs)
        self.patches = [make(index, x, y) for index, (x, y) in enumerate(points)]
        """Row by row from the top left."""
        upwards = [self.patches[start :: len(xs)][::-1] for start in range(len(xs))]
        columns = [column[-min_y:] + column[:-min_y] for column in upwards]
        self.columns = columns[-min_x:] + columns[:-min_x]
        """Indexed by pxcor and pycor: negative ones count from the end."""
        self.set_wrapping(*wraps)

    def set_wrapping(self, wraps_x: bool, wraps_y: bool) -> None:
        self.wraps_x = wraps_x
        self.wraps_y = wraps_y
        self.derived: dict[object, Any] = {}
        """What primitives have worked out from the geometry alone."""
        self._cached = 0
        for patch in self.patches:
            patch.neighbors = patch.neighbors4 = None

    def wrapped(self, x: float, y: float) -> tuple[float, float] | None:
        """The point inside the world, or None if it lies beyond a wall."""
        if not self.left <= x < self.right:
            if not self.wraps_x:
                return None
            x = wrap(x, self.left, self.right)
        if not self.bottom <= y < self.top:
            if not self.wraps_y:
                return None
            y = wrap(y, self.bottom, self.top)
        return x, y

    def patch_at(self, x: float, y: float) -> Any:
        """A patch, or nobody."""
        if not (self.left <= x < self.right and self.bottom <= y < self.top):
            point = self.wrapped(x, y)
            if point is None:
                return NOBODY
            x, y = point
        return self.columns[floor(x + 0.5)][floor(y + 0.5)]

    def patch_along(self, origin: Any, step: tuple[float, float], distance: float) -> Any:
        east, north = step
        if -1e-14 < east * north < 1e-14:
            east, north = snap_to_zero(east), snap_to_zero(north)
        return self.patch_at(origin.x + distance * east, origin.y + distance * north)

    def _offset(self, patch: Patch, offsets: tuple[tuple[int, int], ...]) -> list[Patch]:
        x = patch.x
        y = patch.y
        patch_at = self.patch_at
        return [p for dx, dy in offsets if (p := patch_at(x + dx, y + dy)) is not NOBODY]

    def _adjacent(self, patch: Patch, count: int) -> list[Patch]:
        found = self._offset(patch, _AROUND[:count])
        if self.width < 3 or self.height < 3:
            return [other for other in dict.fromkeys(found) if other is not patch]
        return found

    def neighbors(self, patch: Patch) -> list[Patch]:
        patch.neighbors = found = patch.neighbors or self._adjacent(patch, 8)
        return found

    def neighbors4(self, patch: Patch) -> list[Patch]:
        patch.neighbors4 = found = patch.neighbors4 or self._adjacent(patch, 4)
        return found

    def distance(self, x1: float, y1: float, x2: float, y2: float) -> float:
        dx, dy = abs(x1 - x2), abs(y1 - y2)
        if self.wraps_x and dx + dx > self.width:
            dx = self.width - dx
        if self.wraps_y and dy + dy > self.height:
            dy = self.height - dy
        return sqrt(dx * dx + dy * dy)

    def towards(self, x1: float, y1: float, x2: float, y2: float, wrapping: bool = True) -> float:
        if x1 == x2 and y1 == y2:
            point = f"({number_in_message(x1)},{number_in_message(y1)})"
            raise LogoError(f"No heading is defined from a point {point} to that same point.")
        east, north = x2 - x1, y2 - y1
        if wrapping and (self.wraps_x or self.wraps_y):
            if self.wraps_x and not -self.width <= east + east < self.width:
                east = wrap(east, self.width / -2, self.width / 2)
            if self.wraps_y and not -self.height <= north + north < self.height:
                north = wrap(north, self.height / -2, self.height / 2)
            if north == 0:
                return 90.0 if east > 0 else 270.0
        return bearing(east, north)

    def patches_around(self, centre: Patch, radius: float) -> list[Patch]:
        """The patches that a circle about a point of the centre may touch, in NetLogo's order."""
        reach = ceil(min(radius, self.width + self.height) * 2) / 2 or 2.0
        found: list[Patch] | None = self.derived.get((centre.id, reach))
        if found is None:
            found = self._far(centre, reach) if reach > 2 else self._near(centre, reach)
            self.remember((centre.id, reach), found)
        return found

    def remember(self, key: object, patches: list[Patch]) -> None:
        self._cached += len(patches) + 20
        if self._cached > _CACHED_PATCHES:
            self.derived.clear()
            self._cached = 0
        self.derived[key] = patches

    def _near(self, centre: Patch, reach: float) -> list[Patch]:
        inner = [centre, *self.neighbors(centre)]
        if reach <= 1:
            return inner
        whole = inner + self._offset(centre, _SECOND_RING)
        if len(set(whole)) == 25:
            return whole
        return list(
            dict.fromkeys(p for one in inner for p in [one, *self._offset(one, _CLOCKWISE)])
        )

    def _far(self, centre: Patch, reach: float) -> list[Patch]:
        width = int(self.width)
        height = int(self.height)
        limit = reach + PATCH_DIAGONAL
        row, column = divmod(centre.id, width)
        span = int(reach) + 1
        if self.wraps_y:
            rows = sorted({(row + d) % height for d in range(-span, span + 1)})
        else:
            rows = list(range(max(row - span, 0), min(row + span + 1, height)))
        found: list[Patch] = []
        for other in rows:
            dy = min(abs(other - row), height - abs(other - row) if self.wraps_y else height)
            half = min(span, int(sqrt(limit * limit - dy * dy)))
            start = other * width
            low = column - half
            high = column + half + 1
            if self.wraps_x and high - low >= width:
                low = 0
                high = width
            if self.wraps_x and high > width:
                found += self.patches[start : start + high - width]
            found += self.patches[start + max(low, 0) : start + min(high, width)]
            if self.wraps_x and low < 0:
                found += self.patches[start + width + low : start + width]
        return found
