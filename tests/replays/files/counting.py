"""Iterators of itertools, and a generator."""

import itertools

from pypdevs.DEVS import AtomicDEVS

STRIDE = 1
ids = itertools.count(1)


class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state = 0
        self.turns = itertools.cycle([1, 2, 3])
        self.halves = itertools.count(0.5, 2)
        self.ones = itertools.repeat(1)
        self.letters = itertools.cycle("abcd")
        self.squares = (n * n for n in range(999))
        self.rest = iter([5] * 99)

    @property
    def total(self):
        return self.state

    def timeAdvance(self):
        return 1

    def intTransition(self):
        iterators = ids, self.turns, self.halves, self.ones, self.squares, self.rest
        numbers = [next(each) for each in iterators] + [ord(next(self.letters))]
        return self.state + STRIDE * max(numbers) + min(numbers)
