"""Plots and their pens. Models can read their ranges, so these grow as NetLogo's do."""

from math import ceil, copysign, floor, log10

from nldebug.netlogo.builtin.runtime.java.strictmath import log
from nldebug.netlogo.builtin.runtime.rounding import rounded_in_binary, rounded_in_decimal
from nldebug.netlogo.files import model

BAR_MODE = 1
BLACK = 0xFF000000


class Pen:
    """A plot pen: its settings and its points."""

    def __init__(self, name: str, declared: model.Pen | None = None) -> None:
        self.name = name
        self.declared = declared
        self.color = BLACK
        self.mode = 0
        self.interval = 1.0
        self.reset()

    def erase(self) -> None:
        self.x = 0.0
        self.down = True
        self.points: list[tuple[float, float, int, bool]] = []
        """x, y, colour, and whether the pen was down. Only ever appended to."""

    def reset(self) -> None:
        self.erase()
        if declared := self.declared:
            self.color = declared.color & 0xFFFFFFFF
            self.mode = declared.mode
            self.interval = float(declared.interval)


class Axis:
    """The range of one axis of a plot, which can grow to take in new points."""

    def __init__(self, limits: tuple[float, float], grows: bool, room: float, version: int) -> None:
        self.low, self.high = map(float, limits)
        self.grows = grows
        self._room = room
        self._version = version

    def include(self, value: float, spare: bool = True) -> None:
        if self.low <= value <= self.high or not self.grows:
            return
        start = self.low if value > self.high else self.high
        span = (value - start) * (self._room if spare else 1)
        if not 1e-300 < abs(span) < 1e300:
            return
        if self._version >= 7:
            bound = _pretty_bound(self.low, self.high, value)
        else:
            bound = rounded_in_binary(start + span, 2 - floor(log(abs(span)) / log(10.0)))
        if value > self.high:
            self.high = bound
        else:
            self.low = bound


def _pretty_bound(low: float, high: float, value: float) -> float:
    """NetLogo 7's new end for an axis: a round span away from the other end."""
    span = (high - low) - (value - low) if value < low else value - low
    magnitude = floor(log10(span))
    unit = 10.0 ** (magnitude - 1) * 2
    round_span = ceil(span / unit) * unit
    bound = (high - low - round_span if value < low else round_span) + low
    return copysign(rounded_in_decimal(abs(bound), 3 - magnitude), bound)


class Plot:
    """A plot's state in a run: its axes, its pens and the current pen."""

    def __init__(self, declared: model.Plot, version: int) -> None:
        self.declared = declared
        self.name = declared.name
        self._version = version
        self.pens = [Pen(pen.name, pen) for pen in declared.pens]
        self.clear()

    def clear(self) -> None:
        self.pens = [pen for pen in self.pens if pen.declared]
        self.pen = self.pens[0] if self.pens else None
        for pen in self.pens:
            pen.reset()
        self.x = Axis(self.declared.x_range, self.declared.auto_x, 1.25, self._version)
        self.y = Axis(self.declared.y_range, self.declared.auto_y, 1.10, self._version)

    def find_pen(self, name: str) -> Pen | None:
        return next((pen for pen in self.pens if pen.name.lower() == name.lower()), None)

    def draw(self, pen: Pen, x: float, y: float) -> None:
        pen.x = x
        pen.points.append((x, y, pen.color, pen.down))
        if pen.down:
            if pen.mode == BAR_MODE:
                self.x.include(x + pen.interval)
            self.x.include(x)
            self.y.include(y)
