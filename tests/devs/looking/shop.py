"""Every kind of state that an expression could change, and a run that depends on them all."""

import functools
import heapq
import itertools
import random
import statistics
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from functools import cached_property as once

import numpy
from pypdevs.DEVS import AtomicDEVS, CoupledDEVS

CACHE = {}
calls = 0
ids = itertools.count(1)


def remembered(key):
    if key not in CACHE:
        CACHE[key] = random.random()
    return CACHE[key]


def counted():
    global calls
    calls += 1
    return calls


def defaulted(seen=[]):  # noqa: B006
    seen.append(1)
    return len(seen)


def counter():
    count = 0

    def following():
        nonlocal count
        count += 1
        return count

    return following


def squares():
    for number in itertools.count():
        yield number * number


@functools.cache
def unbounded(key):
    return random.random()


@functools.lru_cache(4)
def bounded(key):
    return random.random()


@dataclass(order=True)
class Job:
    made = 0
    size: int
    notes: list = field(default_factory=list)


class Numbered:
    made = 0

    def __init__(self):
        Numbered.made += 1
        self.number = Numbered.made


class Noisy:
    """Each of its operators leaves a mark."""

    def __init__(self):
        self.uses = 0

    def __len__(self):
        self.uses += 1
        return 1

    def __eq__(self, other):
        self.uses += 1
        return True

    def __repr__(self):
        self.uses += 1
        return "noisy"

    def __getitem__(self, index):
        self.uses += 1
        return index


class Till(AtomicDEVS):
    def __init__(self):
        super().__init__("till")
        self.state = 0
        self.out = self.addOutPort("out")
        self.rng = random.Random(random.getrandbits(32))
        self.modern = numpy.random.default_rng(random.getrandbits(32))
        self.older = numpy.random.RandomState(3)
        self.draw = self.rng.random
        self.turns = itertools.cycle([1, 2, 3])
        self.rest = iter(range(10**6))
        self.few = iter([1, 2, 3] * 20)
        self.pairs = zip(itertools.count(), itertools.count(5), strict=False)
        self.squares = squares()
        self.following = counter()
        self.groups = defaultdict(list)
        self.numbers = defaultdict(itertools.count().__next__)
        self.queue = deque([1, 2, 3])
        self.jobs = [Job(2), Job(1)]
        self.seen = {1, 2}
        self.recent = OrderedDict(a=1, b=2)
        self.tally = Counter()
        self.grid = numpy.zeros(4)
        self.records = numpy.zeros(2, [("size", int)])
        self.buffer = bytearray(2)
        self.noisy = Noisy()
        self.reads = 0

    @property
    def ticket(self):
        self.reads += 1
        return self.reads

    @property
    def doubled(self):
        return 2 * self.state

    @once
    def first_state(self):
        return self.state

    def service_time(self):
        return self.rng.randint(1, 100) + int(self.modern.integers(100))

    def through_alias(self):
        queue = self.queue
        queue += [9]
        return len(queue)

    def through_view(self):
        view = self.grid[1:]
        view[0] += 1
        return view[0]

    def through_flat(self):
        self.grid[1:].flat[0] += 5

    def through_buffer(self):
        self.grid.data[0] += 5

    def through_record(self):
        self.records[0]["size"] += 5

    def grow_job(self):
        self.jobs[0].notes += [1]
        return 1

    def take_job(self):
        job = self.jobs.pop()
        job.size += 5
        return job.size

    def swallow(self):
        try:
            return self.ticket // 0
        except BaseException:
            return 0

    def late_draw(self):
        return self.rng.random() if self.time_last[0] >= 3 else 0

    def late_square(self):
        return next(self.squares) if self.time_last[0] >= 3 else 0

    def summary(self):
        """Changes only what it has made itself."""
        sizes = []
        distinct = set()
        by_size = defaultdict(list)
        for index, job in enumerate(self.jobs):
            sizes.append(job.size + index)
            distinct.add(job.size)
            by_size[job.size].append(job)
        heapq.heapify(sizes)
        scratch = numpy.zeros(2)
        scratch[0] = Job(3).size
        ring = Job(1)
        ring.notes.append(ring)
        match self.jobs:
            case [Job(size=size), *_]:
                return size + len(distinct) + sizes[0] + scratch.sum()

    def restoring(self):
        self.queue.append(1)
        return self.queue.pop()

    def timeAdvance(self):
        return 1

    def intTransition(self):
        step = self.time_last[0]
        numbers = [
            *(self.service_time(), self.older.normal(), self.rng.gauss(0, 1), random.random()),
            *(next(self.turns), next(self.rest), next(self.few, 0), sum(next(self.pairs))),
            *(next(self.squares), next(ids), self.following(), counted(), defaulted()),
            *(remembered(step), unbounded(step), bounded(step), self.numbers[step]),
            *(len(self.groups), len(self.queue), len(self.seen), len(self.tally), self.reads),
            *(self.jobs[-1].size, len(self.jobs[0].notes), [*self.recent.values()][0]),  # noqa: RUF015
            self.records["size"].sum(),
            *(self.grid.sum(), sum(self.buffer), self.noisy.uses, Numbered.made),
            *(self.first_state if step > 4 else 0, len(self.parent.component_set), len(self.ports)),
        ]
        return float(statistics.fmean(numbers)) + self.state


class Shop(CoupledDEVS):
    def __init__(self):
        super().__init__("shop")
        self.till = self.addSubModel(Till())
