"""Sets whose order does not matter, and one whose order is the same in any process."""

import random

from pypdevs.DEVS import AtomicDEVS

STRIDE = 1


class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state = 0
        self.names = {"tea", "milk", "rice"}
        self.numbers = set(range(40))
        self.pairs = {frozenset("ab"), (1, "c")}

    @property
    def total(self):
        return self.state

    def timeAdvance(self):
        return 1

    def intTransition(self):
        self.names ^= {random.choice(["tea", "oil", "salt"])}
        self.numbers.add(random.randrange(99))
        return self.state + STRIDE * self.numbers.pop() + len(self.names)
