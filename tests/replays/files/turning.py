"""A cycle, in a model that could be copied."""

import itertools

from pypdevs.DEVS import AtomicDEVS

STRIDE = 1


class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state = 0
        self.turns = itertools.cycle([1, 2, 3])

    @property
    def total(self):
        return self.state

    def timeAdvance(self):
        return 1

    def intTransition(self):
        return self.state + STRIDE * next(self.turns)
