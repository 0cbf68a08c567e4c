"""Things that were drawn, by step, to show while the timeline is dragged."""

from bisect import bisect_left

MOST_FRAMES = 240
MOST_BYTES = 48 * 2**20


class FrameCache[T]:
    """Frames by step. When it is full, it drops frames where they lie closest together."""

    def __init__(self) -> None:
        self._frames: dict[int, tuple[T, int]] = {}

    def add(self, step: int, frame: T, size: int) -> None:
        frames = self._frames
        frames[step] = frame, size
        while len(frames) > 2 and (
            len(frames) > MOST_FRAMES or sum(size for _, size in frames.values()) > MOST_BYTES
        ):
            steps = sorted(frames)
            triples = zip(steps, steps[1:], steps[2:], strict=False)
            del frames[min((after - before, middle) for before, middle, after in triples)[1]]

    def forget_from(self, step: int) -> None:
        self._frames = {each: frame for each, frame in self._frames.items() if each < step}

    def around(self, step: int) -> list[tuple[int, T]]:
        """The frames on either side of a step, the nearer first."""
        steps = sorted(self._frames)
        index = bisect_left(steps, step)
        near = sorted(steps[max(index - 1, 0) : index + 1], key=lambda each: abs(each - step))
        return [(each, self._frames[each][0]) for each in near]
