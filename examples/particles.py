"""The particle system of Van Mierlo et al., section 3.2: models that come and go.

The NetLogo twin is nlogo_models/particles.nlogo. At the prompt of `nldebug debug`, try
`advance 200`, `inject select 1`, `advance`, `inspect particle1` and `inject delete 1`.
"""

import math
import random
from dataclasses import dataclass
from itertools import combinations

from pypdevs.DEVS import AtomicDEVS, CoupledDEVS
from pypdevs.infinity import INFINITY

FRAME = 1 / 30
SIZE = 41


@dataclass
class Body:
    x: float
    y: float
    vx: float
    vy: float
    radius: float
    frames_left: int
    colour: str = "red"
    selected: bool = False
    until_frame: float = FRAME


def bounce(position, velocity, radius):
    """The velocity along one axis, turned round if it leads into a wall."""
    into_wall = position <= radius if velocity < 0 else position >= SIZE - radius
    return -velocity if into_wall else velocity


class Particle(AtomicDEVS):
    def __init__(self, number, mean_lifetime):
        super().__init__(f"particle{number}")
        self.number = number
        self.collision = self.addInPort("collision")
        self.select = self.addInPort("select")
        self.delete = self.addInPort("delete")
        self.update = self.addOutPort("update")
        radius = random.uniform(0.5, 2)
        x, y = (random.uniform(radius, SIZE - radius) for _ in range(2))
        vx, vy = (random.uniform(-10, 10) for _ in range(2))
        frames = 1 + int(random.expovariate(1 / mean_lifetime) / FRAME)
        self.state = Body(x, y, vx, vy, radius, frames)

    def moved(self):
        """Position and velocity after the coming frame."""
        body = self.state
        vx, vy = bounce(body.x, body.vx, body.radius), bounce(body.y, body.vy, body.radius)
        return body.x + vx * FRAME, body.y + vy * FRAME, vx, vy

    def timeAdvance(self):
        return self.state.until_frame

    def outputFnc(self):
        body = self.state
        if body.frames_left == 1:
            return {self.update: [(self.number,)]}
        return {self.update: [(self.number, *self.moved(), body.radius, body.colour)]}

    def intTransition(self):
        body = self.state
        body.x, body.y, body.vx, body.vy = self.moved()
        body.frames_left -= 1
        body.until_frame = FRAME
        return body

    def extTransition(self, inputs):
        body = self.state
        body.until_frame -= self.elapsed
        for number, vx, vy in inputs.get(self.collision, []):
            if number == self.number and not body.selected:
                body.vx, body.vy = vx, vy
        if self.number in inputs.get(self.select, []):
            body.selected, body.colour, body.vx, body.vy = True, "orange", 0.0, 0.0
        if body.selected and self.number in inputs.get(self.delete, []):
            body.frames_left, body.until_frame = 1, 0
        return body

    def modelTransition(self, state):
        if self.state.frames_left == 0:
            state.setdefault("gone", []).append(self)
        return self.state.frames_left == 0


class PositionManager(AtomicDEVS):
    """Swaps the velocities of particles that touch while they approach each other."""

    def __init__(self):
        super().__init__("positions")
        self.update = self.addInPort("update")
        self.collision = self.addOutPort("collision")
        self.state = {"bodies": {}, "swaps": [], "collisions": 0}

    def timeAdvance(self):
        return 0 if self.state["swaps"] else INFINITY

    def outputFnc(self):
        return {self.collision: self.state["swaps"]}

    def intTransition(self):
        return self.state | {"swaps": []}

    def extTransition(self, inputs):
        bodies = self.state["bodies"]
        for number, *body in inputs[self.update]:
            if body:
                bodies[number] = body
            else:
                bodies.pop(number, None)
        for (m, a), (n, b) in combinations(bodies.items(), 2):
            dx, dy = b[0] - a[0], b[1] - a[1]
            if math.hypot(dx, dy) < a[4] + b[4] and dx * (b[2] - a[2]) + dy * (b[3] - a[3]) < 0:
                a[2:4], b[2:4] = b[2:4], a[2:4]
                self.state["swaps"] += [(m, *a[2:4]), (n, *b[2:4])]
                self.state["collisions"] += 1
        return self.state


class ParticleSpawner(AtomicDEVS):
    """Its state counts the particles that it has asked for."""

    def __init__(self):
        super().__init__("spawner")
        self.state = 0

    def timeAdvance(self):
        return 1.0

    def intTransition(self):
        return self.state + 1

    def modelTransition(self, state):
        state["new"] = self.state
        return True


class Field(CoupledDEVS):
    def __init__(self, mean_lifetime=20.0):
        super().__init__("field")
        self.mean_lifetime = mean_lifetime
        self.selection = self.addInPort("select")
        self.deletion = self.addInPort("delete")
        self.update = self.addOutPort("update")
        self.positions = self.addSubModel(PositionManager())
        self.spawner = self.addSubModel(ParticleSpawner())
        self.particles = {}

    def modelTransition(self, state):
        for particle in state.pop("gone", []):
            self.removeSubModel(self.particles.pop(particle.number))
        if "new" in state:
            particle = self.addSubModel(Particle(state.pop("new"), self.mean_lifetime))
            self.particles[particle.number] = particle
            self.connectPorts(self.selection, particle.select)
            self.connectPorts(self.deletion, particle.delete)
            self.connectPorts(self.positions.collision, particle.collision)
            self.connectPorts(particle.update, self.positions.update)
            self.connectPorts(particle.update, self.update)
        return False

    def population(self):
        return len(self.particles)

    def collisions(self):
        return self.positions.state["collisions"]

    def mean_speed(self):
        speeds = [math.hypot(each.state.vx, each.state.vy) for each in self.particles.values()]
        return sum(speeds) / len(speeds) if speeds else 0
