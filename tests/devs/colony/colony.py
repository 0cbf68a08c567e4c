"""A model that rebuilds itself, and keeps state wherever Python lets it."""

import random
from collections import deque
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import numpy
import tally
from pypdevs.DEVS import AtomicDEVS, CoupledDEVS

HOME = Path(__file__).parent
trips = 0


class Mood(Enum):
    BUSY = 1
    TIRED = 2


@dataclass
class Life:
    left: int
    mood: Mood = Mood.BUSY
    carried: deque = field(default_factory=deque)


def counter():
    count = 0

    def following():
        nonlocal count
        count += 1
        return count

    return following


class Ant(AtomicDEVS):
    made = 0

    def __init__(self):
        Ant.made += 1
        super().__init__(f"ant{Ant.made}")
        self.food, self.meals = self.addInPort("food"), self.addOutPort("meals")
        self.state, self.number = Life(random.randint(2, 5)), counter()

    def timeAdvance(self):
        return random.choice([0.1, 0.2, 0.3, 1.0])

    def outputFnc(self):
        return {self.meals: [self.number() + len(self.state.carried)]}

    def intTransition(self):
        global trips
        trips += HOME.is_absolute()
        self.state.left -= 1
        self.state.mood = Mood.TIRED if self.state.left < 2 else Mood.BUSY
        tally.SEEN.append(numpy.random.randint(100) + trips)
        return self.state

    def extTransition(self, inputs):
        self.state.carried.append((inputs[self.food], self.elapsed))
        return self.state

    def modelTransition(self, state):
        return self.state.left == 0


class Queen(AtomicDEVS):
    def __init__(self):
        super().__init__("queen")
        self.meals, self.state = self.addInPort("meals"), 0

    def extTransition(self, inputs):
        return self.state + sum(inputs[self.meals])


class Nest(CoupledDEVS):
    def __init__(self):
        super().__init__("nest")
        self.meals, self.queen = self.addInPort("meals"), self.addSubModel(Queen())
        self.connectPorts(self.meals, self.queen.meals)


class Colony(CoupledDEVS):
    def __init__(self):
        super().__init__("colony")
        self.food, self.nest, self.ants = self.addInPort("food"), self.addSubModel(Nest()), []
        self.kinds = ()
        for _ in range(3):
            self.grow()

    def grow(self):
        ant, number = self.addSubModel(Ant()), counter()
        self.ants.append(ant)
        self.connectPorts(self.food, ant.food)
        self.connectPorts(ant.meals, self.nest.meals, lambda meal: meal + number())

    def modelTransition(self, state):
        for ant in [ant for ant in self.ants if ant.state.left == 0]:
            self.ants.remove(ant)
            self.removeSubModel(ant)
            for _ in range(1 + (len(self.ants) < 5 and random.random() < 0.5)):
                self.grow()
        return False


def world(colony):
    ants = [(ant.name, ant.state, ant.time_last, ant.time_next) for ant in colony.ants]
    chance = random.random(), numpy.random.random()
    kinds = len(colony.kinds)
    return str((ants, colony.nest.queen.state, Ant.made, trips, tally.SEEN, chance, kinds))
