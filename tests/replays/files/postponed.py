"""Annotations that are never evaluated, sums of floats, and a helper module."""

from __future__ import annotations

import random
from dataclasses import dataclass

import rates
from pypdevs.DEVS import AtomicDEVS

STRIDE = 1
Amount = float


@dataclass
class State:
    total: Amount = 0.0


class Adder(AtomicDEVS):
    def __init__(self):
        super().__init__("adder")
        self.state = State()

    @property
    def total(self) -> Amount:
        return self.state.total

    def timeAdvance(self):
        return random.expovariate(2)

    def intTransition(self):
        rates.SEEN.append(random.gauss(0, 1))
        return State(self.total + STRIDE * sum(rates.SEEN + rates.TENTHS))
