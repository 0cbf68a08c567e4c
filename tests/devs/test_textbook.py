"""The kernel against a plain hierarchical simulator, on random models that rebuild themselves."""

import random

import pytest

from nldebug.devs import INFINITY, AtomicDEVS, CoupledDEVS
from nldebug.devs.kernel.phases import Kernel


class Cell(AtomicDEVS):
    def __init__(self, name, seed, classic):
        super().__init__(name)
        self.i, self.o = self.addInPort("i"), self.addOutPort("o")
        self.state, self.single = seed, classic

    def timeAdvance(self):
        return (0, 0.5, 1, 1, 1.5, 2, 3, INFINITY)[self.state % 8]

    def outputFnc(self):
        return {self.o: self.state % 5 if self.single else [self.state % 5]}

    def intTransition(self):
        return (self.state * 31 + 7) % 1009

    def extTransition(self, inputs):
        received = 1 if self.single else sum(inputs[self.i]) + len(inputs[self.i])
        return (self.state * 17 + received + int(2 * self.elapsed)) % 1009

    def modelTransition(self, state):
        return self.state % 6 == 0


class Net(CoupledDEVS):
    def __init__(self, name, seed, classic, depth=3):
        super().__init__(name)
        self.i, self.o = self.addInPort("i"), self.addOutPort("o")
        self.dice, self.single, self.depth, self.made = random.Random(seed), classic, depth, 0
        for _ in range(self.dice.randint(2, 4)):
            self.grow()

    def grow(self):
        self.made += 1
        arguments = f"m{self.made}", self.dice.randrange(1009), self.single
        nested = self.depth > 1 and self.dice.random() < 0.4
        self.addSubModel(Net(*arguments, self.depth - 1) if nested else Cell(*arguments))
        self.rewire()
        self.rewire()

    def rewire(self):
        a, b = self.dice.sample([self, *self.component_set], 2)
        source, target = a.i if a is self else a.o, b.o if b is self else b.i
        if target in source.outline and self.dice.random() < 0.5:
            self.disconnectPorts(source, target)
        else:
            self.connectPorts(source, target, self.dice.choice([None, lambda x: 2 * x + 1]))

    def select(self, children):
        return children[len(children) // 2]

    def modelTransition(self, state):
        if len(self.component_set) > 2 and self.dice.random() < 0.5:
            self.removeSubModel(self.dice.choice(self.component_set))
        self.dice.choice([self.grow, self.rewire])()
        return self.dice.random() < 0.4


def cells(model):
    if isinstance(model, Cell):
        return [model]
    return [cell for child in model.component_set for cell in cells(child)]


def textbook(root, classic):
    """No agenda and no routes: it searches the tree for everything, at every step."""
    last, due, now = {}, {}, 0.0

    def imminent(model):
        return [cell for cell in cells(model) if due[cell] == now]

    def selected(model):
        if isinstance(model, Cell):
            return model
        tied = sorted(filter(imminent, model.component_set), key=lambda child: child.name)
        return selected(model.select(tied))

    def send(port, value):
        for target, z in port.targets.items():
            if isinstance(target.host_DEVS, Cell):
                bags.setdefault(target.host_DEVS, []).append(z(value) if z else value)
            else:
                send(target, z(value) if z else value)

    def restructure(model):
        if isinstance(model, Cell):
            return model in changed and model.modelTransition({})
        asked = [restructure(child) for child in list(model.component_set)]
        return any(asked) and model.modelTransition({})

    changed = set()
    while True:
        for cell in cells(root):
            if cell in changed or cell not in due:
                last[cell], due[cell] = now, now + cell.timeAdvance()
        yield now, {cell.getModelFullName(): (cell.state, due[cell]) for cell in cells(root)}
        now = min(due[cell] for cell in cells(root))
        if now == INFINITY:
            return
        firing, bags = [selected(root)] if classic else imminent(root), {}
        for cell in firing:
            send(cell.o, cell.state % 5)
        for cell in firing:
            cell.state, last[cell] = cell.intTransition(), now
        for cell, bag in bags.items():
            cell.elapsed = now - last[cell]
            cell.state = cell.extTransition({cell.i: bag})
        changed = {*firing, *bags}
        restructure(root)


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_the_kernel_follows_the_textbook(seed, classic):
    root = Net("root", seed, classic)
    kernel = Kernel(root, classic)
    kernel.start()
    for step, expected in enumerate(textbook(Net("root", seed, classic), classic)):
        assert step == 0 or kernel.step()
        found = {cell.getModelFullName(): (cell.state, cell.time_next[0]) for cell in cells(root)}
        assert (kernel.scheduler.now, found) == expected
        if step == 120:
            return
    assert not kernel.step()
