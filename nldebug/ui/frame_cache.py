"""Things that were drawn, by step, to show while the timeline is dragged."""

from bisect import bisect_left

MOST_PAGES = 240
MOST_BYTES = 48 * 2**20


class FrameCache[T]:
    """When it is full, it is thinned where its pages lie closest."""

    def __init__(self) -> None:
        self._pages: dict[int, tuple[T, int]] = {}

    def add(self, step: int, page: T, size: int) -> None:
        pages = self._pages
        pages[step] = page, size
        while len(pages) > 2 and (
            len(pages) > MOST_PAGES or sum(size for _, size in pages.values()) > MOST_BYTES
        ):
            steps = sorted(pages)
            triples = zip(steps, steps[1:], steps[2:], strict=False)
            del pages[min((after - before, middle) for before, middle, after in triples)[1]]

    def forget_from(self, step: int) -> None:
        self._pages = {each: page for each, page in self._pages.items() if each < step}

    def around(self, step: int) -> list[tuple[int, T]]:
        """The pages on either side of a step, the nearer first."""
        steps = sorted(self._pages)
        index = bisect_left(steps, step)
        near = sorted(steps[max(index - 1, 0) : index + 1], key=lambda each: abs(each - step))
        return [(each, self._pages[each][0]) for each in near]
