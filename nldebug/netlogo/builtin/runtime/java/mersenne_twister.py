"""NetLogo's Mersenne Twister. Python's has the same core, so only seeding and scaling are ours."""

from collections.abc import Callable, Iterator, Sequence
from math import sqrt
from random import Random
from typing import Any

from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime.java.strictmath import log
from nldebug.netlogo.language.numbers import double_text

_NEVER_REJECTED = 2**31 - 2**24
"""No bound below 2**24 rejects a 31-bit draw that is less than this."""


class MersenneTwister:
    """A random number generator that gives the same draws as NetLogo's."""

    __slots__ = ("_source", "bits", "has_spare", "signed_words", "spare")
    bits: Callable[[int], int]
    """The top bits of the next word."""

    def __init__(self, seed: int, *, signed_words: bool) -> None:
        self.signed_words = signed_words
        """NetLogo 6 sign-extends the lower word of a 64-bit draw; NetLogo 7 does not."""
        self._source = Random(0)
        self.bits = self._source.getrandbits
        self.seed(seed)

    def seed(self, seed: int) -> None:
        words = [word := seed & 0xFFFFFFFF]
        words += [
            word := (1812433253 * (word ^ word >> 30) + n) & 0xFFFFFFFF for n in range(1, 624)
        ]
        self._load(words, 624, 0.0, False)

    def _load(self, words: Sequence[int], index: int, spare: float, has_spare: bool) -> None:
        self._own_source().setstate((3, (*words, index), None))
        self.spare = spare
        self.has_spare = has_spare

    def _own_source(self) -> Random:
        if self.bits == self._first_bits:
            shared = self._source
            self._source = Random(0)
            self._source.setstate(shared.getstate())
            self.bits = self._source.getrandbits
        return self._source

    def _first_bits(self, count: int) -> int:
        return self._own_source().getrandbits(count)

    def borrow(self) -> MersenneTwister:
        """A copy that costs nothing until it draws. The original must rest while it is in use."""
        copy = MersenneTwister.__new__(MersenneTwister)
        copy._source = self._source
        copy.bits = copy._first_bits
        copy.signed_words = self.signed_words
        copy.spare = self.spare
        copy.has_spare = self.has_spare
        return copy

    def copy(self) -> MersenneTwister:
        copy = self.borrow()
        copy._own_source()
        return copy

    def __getstate__(self) -> tuple[object, ...]:
        return self._source.getstate(), self.signed_words, self.spare, self.has_spare

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        words, self.signed_words, self.spare, self.has_spare = state
        self._source = Random(0)
        self._source.setstate(words)
        self.bits = self._source.getrandbits

    def save(self) -> str:
        *words, index = self._source.getstate()[1]
        signed = " ".join([str(word - (word >> 31 << 32)) for word in words])
        flag = str(self.has_spare).lower()
        return f"0 0 -1727483681 {index} {double_text(self.spare)} {flag} {signed}"

    def restore(self, text: str) -> None:
        _, _, _, index, spare, flag, *words = text.split()
        self._load([int(w) & 0xFFFFFFFF for w in words], int(index), float(spare), flag == "true")

    def next_int(self, bound: int) -> int:
        """Java's `nextInt`."""
        draw = self.bits(31)
        if not bound & (bound - 1):
            return bound * draw >> 31
        while draw - draw % bound + bound > 0x80000000:
            draw = self.bits(31)
        return draw % bound

    def _redraw(self, draw: int, bound: int) -> int:
        return self.next_int(bound) if draw - draw % bound + bound > 0x80000000 else draw % bound

    def next_long(self, bound: int) -> float:
        """Java's `nextLong`, as `random` uses it."""
        bits = self.bits
        while True:
            high = bits(32)
            low = bits(31)
            if low >= 0x40000000 and self.signed_words:
                high = high - 1 if high else 0xFFFFFFFF
            draw = high << 31 | low
            if high < 0xFF000000 or draw - draw % bound + bound <= 1 << 63:
                return float(draw % bound)

    def next_double(self) -> float:
        return (self.bits(26) * 134217728.0 + self.bits(27)) / 9007199254740992.0

    def point_in_disc(self) -> tuple[float, float, float]:
        """Its coordinates, and its squared distance from the centre."""
        while True:
            x, y = 2 * self.next_double() - 1, 2 * self.next_double() - 1
            if 0 < (square := x * x + y * y) < 1:
                return x, y, square

    def next_gaussian(self) -> float:
        if self.has_spare:
            self.has_spare = False
            return self.spare
        x, y, square = self.point_in_disc()
        scale = sqrt(-2 * log(square) / square)
        self.spare = y * scale
        self.has_spare = True
        return x * scale

    def sample[T](self, items: Sequence[T], count: int) -> list[T]:
        """Some of the items, in their own order."""
        chosen = []
        left = len(items)
        next_int = self.next_int
        for item in items:
            if not count:
                break
            if next_int(left) < count:
                chosen.append(item)
                count -= 1
            left -= 1
        return chosen

    def shuffled(self, agents: Sequence[Any], skips_dead: bool = True) -> Iterator[Any]:
        """The living agents in the order of `ask`, always drawn one agent ahead.

        The draws interleave with those of the agents' own code, so the timing matters. A stored
        agentset `skips_dead` members at once; a breed notices them only when their turn comes.
        """
        pool = [*agents]
        bits = self.bits
        waiting = NOBODY
        position = 0
        left = len(pool)
        for first in pool:
            if left & (fewer := left - 1):
                draw = bits(31)
                index = position + (
                    draw % left if draw < _NEVER_REJECTED else self._redraw(draw, left)
                )
            elif fewer:
                index = position + bits(fewer.bit_length())
            else:
                break
            agent = pool[index]
            pool[index] = first
            position = position + 1
            left = fewer
            if skips_dead and agent.id < 0:
                continue
            if waiting.id >= 0:
                yield waiting
            waiting = agent
        if waiting.id >= 0:
            yield waiting
        if left and first.id >= 0:
            yield first
