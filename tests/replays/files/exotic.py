"""Library objects whose insides differ between versions of Python."""

import datetime
import itertools
from decimal import Decimal
from fractions import Fraction

from pypdevs.DEVS import AtomicDEVS

STRIDE = 1


class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state = 0
        self.numbers = iter(range(1, 999))
        self.joined = itertools.chain([1, 2], itertools.count())
        self.share = Fraction(1, 3)
        self.price = Decimal("0.10")
        self.day = datetime.date(2020, 1, 1)

    @property
    def total(self):
        return self.state

    def timeAdvance(self):
        return 1

    def intTransition(self):
        self.day += datetime.timedelta(1)
        return self.state + STRIDE * next(self.numbers) + next(self.joined)
