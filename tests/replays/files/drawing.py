"""Generators of its own, of every kind."""

import random

import numpy
from pypdevs.DEVS import AtomicDEVS

STRIDE = 1


class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state = 0
        self.own = random.Random(random.getrandbits(32))
        self.late = random.Random()
        self.late.seed(5)
        self.modern = numpy.random.default_rng(random.getrandbits(32))
        self.older = numpy.random.RandomState(7)
        self.draws = numpy.zeros(5)

    @property
    def total(self):
        return self.state

    def timeAdvance(self):
        return 1

    def intTransition(self):
        self.draws[:3] = self.own.gauss(0, 1), self.late.random(), self.modern.normal()
        self.draws[3:] = self.older.rand(), numpy.random.random()
        return self.state + STRIDE * float(self.draws.max())
