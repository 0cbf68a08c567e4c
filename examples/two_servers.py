"""Two servers in a row with no buffers, after the semi-discrete events that were proposed in
Simulation News Europe 35/36.

A client arrives in each unit of time, and each service takes one unit, so nobody need be lost.
But a client tries to seize a server at the very instant at which that is released. If seizing is
an ideal event and happens to come first, it fails. A semi-discrete event lasts a short
`duration`, and keeps trying for that long, so the order no longer matters.

    nldebug compare examples/two_servers.toml
"""

from dataclasses import dataclass, field

from nldebug.devs import INFINITY, AtomicDEVS, CoupledDEVS

TRIES = 10  # How often a semi-discrete event checks its condition again.


class Arrivals(AtomicDEVS):
    def __init__(self):
        super().__init__("arrivals")
        self.state = 1
        self.out = self.addOutPort("out")

    def timeAdvance(self):
        return 1.0

    def outputFnc(self):
        return {self.out: [self.state]}

    def intTransition(self):
        return self.state + 1


@dataclass
class Desk:
    now: float = 0.0
    client: int | None = None
    served: int = 0
    lost: int = 0
    events: list = field(default_factory=list)  # Time, what happens, client, tries left.


class Server(AtomicDEVS):
    def __init__(self, name, duration, seize_first):
        super().__init__(name)
        self.state = Desk()
        self.duration, self.seize_first = duration, seize_first
        self.door, self.out = self.addInPort("door"), self.addOutPort("out")

    def timeAdvance(self):
        return max(self.state.events[0][0] - self.state.now, 0) if self.state.events else INFINITY

    def outputFnc(self):
        _, what, client, _ = self.state.events[0]
        return {self.out: [client]} if what == "release" else {}

    def intTransition(self):
        desk = self.state
        desk.now, what, client, tries = desk.events.pop(0)
        if what == "release":
            desk.client = None
            desk.served += 1
        else:
            self.seize(client, tries)
        return desk

    def extTransition(self, inputs):
        self.state.now += self.elapsed
        for client in inputs[self.door]:
            self.seize(client, TRIES if self.duration else 0)
        return self.state

    def confTransition(self, inputs):
        if not self.seize_first:
            return super().confTransition(inputs)
        due = self.state.events[0]
        self.elapsed = due[0] - self.state.now
        self.extTransition(inputs)
        return self.intTransition()

    def seize(self, client, tries):
        desk = self.state
        if desk.client is None:
            desk.client = client
            self.plan(1.0, "release", client, 0)
        elif tries:
            self.plan(self.duration / TRIES, "seize", client, tries - 1)
        else:
            desk.lost += 1

    def plan(self, delay, *event):
        # Rounding keeps events that are meant to be simultaneous so.
        self.state.events.append((round(self.state.now + delay, 9), *event))
        self.state.events.sort(key=lambda each: each[0])


class TwoServers(CoupledDEVS):
    def __init__(self, duration=0.0, seize_first=True):
        super().__init__("line")
        arrivals = self.addSubModel(Arrivals())
        self.first = self.addSubModel(Server("first", duration, seize_first))
        self.second = self.addSubModel(Server("second", duration, seize_first))
        self.connectPorts(arrivals.out, self.first.door)
        self.connectPorts(self.first.out, self.second.door)

    def lost(self):
        return self.first.state.lost + self.second.state.lost

    def served(self):
        return self.second.state.served
