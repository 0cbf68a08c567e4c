"""Dining philosophers, after comparison C4 in Simulation News Europe.

Strategy 0 takes the left chopstick and then waits for the right one, and can deadlock.
Strategy 1 waits until both are free. The NetLogo twin is nlogo_models/philosophers.nlogo.

    nldebug run examples/philosophers.py --until "model.deadlocked()"
"""

import random
from dataclasses import dataclass, field

from pypdevs.DEVS import AtomicDEVS, CoupledDEVS
from pypdevs.infinity import INFINITY

SEATS = 5


@dataclass
class Diner:
    status: str
    left: float
    """Time until the status ends by itself."""
    spent: dict = field(
        default_factory=lambda: dict.fromkeys(("eating", "meditating", "waiting"), 0)
    )


class Philosopher(AtomicDEVS):
    def __init__(self, seat):
        super().__init__(f"philosopher{seat}")
        self.seat = seat
        self.served = self.addInPort("served")
        self.hungry = self.addOutPort("hungry")
        self.done = self.addOutPort("done")
        self.state = Diner("meditating", random.randint(1, 10))

    def timeAdvance(self):
        return self.state.left

    def outputFnc(self):
        return {self.hungry if self.state.status == "meditating" else self.done: [self.seat]}

    def intTransition(self):
        if self.state.status == "meditating":
            return self.become("waiting", INFINITY, self.state.left)
        return self.become("meditating", random.randint(1, 10), self.state.left)

    def extTransition(self, inputs):
        return self.become("eating", random.randint(1, 10), self.elapsed)

    def become(self, status, duration, after):
        self.state.spent[self.state.status] += after
        self.state.status, self.state.left = status, duration
        return self.state

    def spent(self, status, time):
        current = time - self.time_last[0] if self.state.status == status else 0
        return self.state.spent[status] + current


@dataclass
class Cutlery:
    clock: float = 0.0
    holder: list = field(default_factory=lambda: [None] * SEATS)
    clean_at: list = field(default_factory=lambda: [0.0] * SEATS)
    waiting: list = field(default_factory=list)
    """The hungry, longest waiting first."""
    serving: list = field(default_factory=list)


class Chopsticks(AtomicDEVS):
    def __init__(self, strategy, cleaning_time):
        super().__init__("chopsticks")
        self.strategy, self.cleaning_time = strategy, cleaning_time
        self.hungry = self.addInPort("hungry")
        self.done = self.addInPort("done")
        self.serve = [self.addOutPort(f"serve{seat}") for seat in range(SEATS)]
        self.state = Cutlery()

    def next_clean(self):
        return min((t for t in self.state.clean_at if t > self.state.clock), default=INFINITY)

    def timeAdvance(self):
        return 0 if self.state.serving else self.next_clean() - self.state.clock

    def outputFnc(self):
        return {self.serve[seat]: [True] for seat in self.state.serving}

    def intTransition(self):
        self.wake()
        return self.hand_out()

    def confTransition(self, inputs):
        # Whoever gets hungry just as a chopstick becomes clean competes for it too.
        self.wake()
        return self.extTransition(inputs)

    def wake(self):
        if not self.state.serving:
            self.state.clock = self.next_clean()
        self.state.serving = []

    def extTransition(self, inputs):
        state = self.state
        state.clock += self.elapsed
        for seat in inputs.get(self.done, []):
            for stick in (seat, (seat + 1) % SEATS):
                state.holder[stick] = None
                state.clean_at[stick] = state.clock + self.cleaning_time
        state.waiting += inputs.get(self.hungry, [])
        return self.hand_out()

    def hand_out(self):
        state = self.state
        for seat in state.waiting:
            if self.strategy == 0 and self.is_free(seat):
                state.holder[seat] = seat
        for seat in list(state.waiting):
            left, right = seat, (seat + 1) % SEATS
            if (state.holder[left] == seat or self.is_free(left)) and self.is_free(right):
                state.holder[left] = state.holder[right] = seat
                state.waiting.remove(seat)
                state.serving.append(seat)
        return state

    def is_free(self, stick):
        return self.state.holder[stick] is None and self.state.clean_at[stick] <= self.state.clock


class Table(CoupledDEVS):
    def __init__(self, strategy=0, cleaning_time=1.0):
        super().__init__("table")
        if strategy not in (0, 1):
            raise ValueError("strategy must be 0 or 1")
        self.chopsticks = self.addSubModel(Chopsticks(strategy, cleaning_time))
        self.philosophers = [self.addSubModel(Philosopher(seat)) for seat in range(SEATS)]
        for each in self.philosophers:
            self.connectPorts(each.hungry, self.chopsticks.hungry)
            self.connectPorts(each.done, self.chopsticks.done)
            self.connectPorts(self.chopsticks.serve[each.seat], each.served)

    def deadlocked(self):
        return self.chopsticks.state.holder == list(range(SEATS))

    def number(self, status):
        return sum(each.state.status == status for each in self.philosophers)

    def percent(self, status, time):
        total = sum(each.spent(status, time) for each in self.philosophers)
        return 100 * total / (SEATS * time) if time else 0
