"""Scaled real time: the straight line between the wall clock and the model's seconds."""

import math
import time
from queue import Empty, SimpleQueue

from nldebug.errors import BadInput


class Clock:
    """The wall clock. Tests put one of their own in its place."""

    def now(self) -> float:
        return time.perf_counter()

    def wait[T](self, inbox: SimpleQueue[T], seconds: float | None) -> T | None:
        """The next item, or None once the seconds have passed."""
        try:
            return inbox.get(timeout=seconds)
        except Empty:
            return None


def checked_scale(scale: float) -> float:
    if not 0 < scale < math.inf:
        raise BadInput(f"The scale must be a number above 0, not {scale:g}.")
    return scale


class Pacer:
    """Every deadline counts from one start, so the time that steps take causes no drift."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._wall_start = self._model_start = 0.0
        self.scale = 1.0

    def set_scale(self, scale: float) -> None:
        self.scale = scale

    def start(self, model_seconds: float) -> None:
        self._wall_start = self._clock.now()
        self._model_start = model_seconds

    def position(self) -> float:
        """Where the model should be by now."""
        return self._model_start + (self._clock.now() - self._wall_start) * self.scale

    def wait_for(self, model_seconds: float) -> float:
        """Seconds on the wall clock until the model should be there; negative when late."""
        deadline = self._wall_start + (model_seconds - self._model_start) / self.scale
        return deadline - self._clock.now()


class SpeedMeter:
    """Steps a second, over about the last half second."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.restart(0)

    def restart(self, steps: int, speed: float = 0) -> None:
        self._since = self._clock.now()
        self._steps = steps
        self._speed = speed

    def read(self, steps: int) -> float:
        elapsed = self._clock.now() - self._since
        if steps < self._steps:
            self.restart(steps)
        elif elapsed >= 0.5 and steps > self._steps:
            self.restart(steps, (steps - self._steps) / elapsed)
        return self._speed
