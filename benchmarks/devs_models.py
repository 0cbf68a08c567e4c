"""The DEVS benchmark models, for nldebug and for PythonPDEVS alike."""

import random
import statistics

try:
    from pypdevs.DEVS import AtomicDEVS, CoupledDEVS
except ImportError:
    from nldebug.devs import AtomicDEVS, CoupledDEVS

INFINITY = float("inf")


class Stone(AtomicDEVS):
    def __init__(self, name):
        super().__init__(name)
        self.i, self.o = self.addInPort("i"), self.addOutPort("o")
        self.state = INFINITY

    def timeAdvance(self):
        return self.state

    def outputFnc(self):
        return {self.o: [0]}

    def intTransition(self):
        return INFINITY

    def extTransition(self, inputs):
        return 0.0


class Pulse(Stone):
    def timeAdvance(self):
        return 1.0


class Layer(CoupledDEVS):
    def __init__(self, kind, width, depth):
        super().__init__(f"layer{depth}")
        self.i, self.i2 = self.addInPort("i"), self.addInPort("i2")
        self.o, self.o2 = self.addOutPort("o"), self.addOutPort("o2")
        inner = self.addSubModel(Layer(kind, width, depth - 1) if depth > 1 else Stone("core"))
        self.connectPorts(self.i, inner.i)
        self.connectPorts(inner.o, self.o)
        if kind == "HO" and depth > 1:
            self.connectPorts(self.i, inner.i2)
        previous = None
        for index in range(width - 1 if depth > 1 else 0):
            stone = self.addSubModel(Stone(f"stone{index}"))
            self.connectPorts(self.i2 if kind == "HO" else self.i, stone.i)
            if kind != "LI" and previous:
                self.connectPorts(previous.o, stone.i)
            if kind == "HO":
                self.connectPorts(stone.o, self.o2)
            previous = stone


class DEVStone(CoupledDEVS):
    """One event enters at every whole time."""

    def __init__(self, kind, width=100, depth=20):
        super().__init__("devstone")
        pulse, top = self.addSubModel(Pulse("pulse")), self.addSubModel(Layer(kind, width, depth))
        self.connectPorts(pulse.o, top.i)
        self.connectPorts(pulse.o, top.i2)


class Reporter(AtomicDEVS):
    def __init__(self, number, done):
        super().__init__(f"reporter{number}")
        self.o = self.addOutPort("o")
        self.state = done

    def timeAdvance(self):
        return 0.5 + random.random()

    def outputFnc(self):
        return {self.o: [1]}

    def intTransition(self):
        return self.state + 1

    def modelTransition(self, state):
        if self.state < 10:
            return False
        state.setdefault("spent", []).append(self)
        return True


class Hub(AtomicDEVS):
    def __init__(self):
        super().__init__("hub")
        self.i = self.addInPort("i")
        self.state = 0

    def extTransition(self, inputs):
        return self.state + len(inputs[self.i])


class Star(CoupledDEVS):
    def __init__(self, size):
        super().__init__("star")
        self.hub, self.made = self.addSubModel(Hub()), 0
        for number in range(size):
            self.add(number % 10)

    def add(self, done):
        self.made += 1
        self.connectPorts(self.addSubModel(Reporter(self.made, done)).o, self.hub.i)

    def modelTransition(self, state):
        for reporter in state.pop("spent"):
            self.removeSubModel(reporter)
            self.add(0)
        return False


class Sleeper(Reporter):
    """It is on the agenda, for a time of its own that never comes."""

    def timeAdvance(self):
        return 1e9 * (1 + random.random())


class Planner(Pulse):
    def modelTransition(self, state):
        return True


class House(CoupledDEVS):
    def __init__(self, number):
        super().__init__(f"house{number}")
        self.o = self.addOutPort("o")
        for each in range(2):
            self.connectPorts(self.addSubModel(Sleeper(each, 0)).o, self.o)


class Town(CoupledDEVS):
    """At every whole time, a house makes way for a new one, with its port at the hub."""

    def __init__(self, size):
        super().__init__("town")
        self.hub, self.made = self.addSubModel(Hub()), 0
        self.connectPorts(self.addSubModel(Planner("planner")).o, self.hub.i)
        self.houses = [self.build() for _ in range(size // 2)]

    def build(self):
        self.made += 1
        house, port = self.addSubModel(House(self.made)), self.hub.addInPort(f"i{self.made}")
        self.connectPorts(house.o, port)
        self.connectPorts(house.o, self.hub.i)
        return house, port

    def modelTransition(self, state):
        place = random.randrange(len(self.houses))
        house, port = self.houses[place]
        self.removeSubModel(house)
        self.hub.removePort(port)
        self.houses[place] = self.build()
        return False


class Machine(AtomicDEVS):
    def __init__(self, number):
        super().__init__(f"machine{number}")
        self.state = 0
        self.recent = [0, 1, 2]

    def timeAdvance(self):
        return random.uniform(0.5, 1.5)

    def intTransition(self):
        return self.state + 1


class Workshop(CoupledDEVS):
    """Machines that work alone, one in each step, and methods for conditions to call."""

    def __init__(self, size=10):
        super().__init__("workshop")
        self.machines = [self.addSubModel(Machine(number)) for number in range(size)]
        self.first = self.machines[0]

    def is_stuck(self):
        return len(self.machines) > 0 and self.machines[0].state < 0

    def busy(self):
        return sum(machine.state % 2 for machine in self.machines)

    def mean_of_first(self):
        return statistics.fmean(self.first.recent)
