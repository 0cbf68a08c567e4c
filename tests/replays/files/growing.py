"""Structural change, transfer functions, closures and an input port."""

import random

from pypdevs.DEVS import AtomicDEVS, CoupledDEVS

STRIDE = 1
births = 0


def doubler():
    calls = 0

    def double(value):
        nonlocal calls
        calls += 1
        return 2 * value + calls

    return double


class Cell(AtomicDEVS):
    def __init__(self):
        global births
        births += 1
        super().__init__(f"cell{births}")
        self.out = self.addOutPort("out")
        self.state = random.randint(2, 4)

    def timeAdvance(self):
        return random.choice([0.3, 0.7, 1.1])

    def outputFnc(self):
        return {self.out: [STRIDE * self.state]}

    def intTransition(self):
        return self.state - 1

    def modelTransition(self, state):
        return self.state == 0


class Sink(AtomicDEVS):
    def __init__(self):
        super().__init__("sink")
        self.into = self.addInPort("into")
        self.state = 0

    def extTransition(self, inputs):
        return self.state + sum(inputs[self.into])


class Dish(CoupledDEVS):
    def __init__(self):
        super().__init__("dish")
        self.food = self.addInPort("food")
        self.sink = self.addSubModel(Sink())
        self.connectPorts(self.food, self.sink.into)
        self.cells = []
        self.grow()
        self.grow()

    @property
    def total(self):
        return self.sink.state

    def grow(self):
        self.cells.append(self.addSubModel(Cell()))
        self.connectPorts(self.cells[-1].out, self.sink.into, doubler())

    def modelTransition(self, state):
        for cell in [cell for cell in self.cells if cell.state == 0]:
            self.cells.remove(cell)
            self.removeSubModel(cell)
            self.grow()
        return False
