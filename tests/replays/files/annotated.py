"""Annotations, dataclasses, enums and named tuples, with names that only they mention."""
# ruff: noqa: UP045, UP046

import random
from abc import ABC, abstractmethod
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property, total_ordering
from typing import ClassVar, Generic, NamedTuple, Optional, TypeVar

from pypdevs.DEVS import AtomicDEVS

T = TypeVar("T")
STRIDE = 1
SCALE: int = 3
Minutes = float
Label = str
SIZES = [SCALE * n for n in range(3)]
Point = namedtuple("Point", "x y")


class Phase(Enum):
    IDLE = auto()
    BUSY = auto()


class Rank(IntEnum):
    LOW = 1
    HIGH = 2


class Ticket(NamedTuple):
    number: int
    rank: Rank = Rank.LOW


@total_ordering
@dataclass(frozen=True)
class Price:
    cents: int

    def __lt__(self, other):
        return self.cents < other.cents


@dataclass(slots=True)
class Clock:
    minutes: Minutes = 0.0


class Box(Generic[T]):
    def __init__(self, item: T) -> None:
        self.item: T = item


class Served(ABC):
    @abstractmethod
    def serve(self) -> None: ...


@dataclass
class State:
    opened: ClassVar[int] = 0
    phase: Phase = Phase.IDLE
    total: int = 0
    last: Optional[Ticket] = None
    queue: deque = field(default_factory=deque)
    seen: Counter = field(default_factory=Counter)
    by_rank: dict = field(default_factory=lambda: defaultdict(list))
    recent: OrderedDict = field(default_factory=OrderedDict)


def named(label: Label) -> Label:
    return label.lower()


class WindowDriver(AtomicDEVS, Served):
    limit: int = 4

    def __init__(self) -> None:
        super().__init__(named("Desk"))
        self.state: State = State()
        self.clock = Clock()
        self.box = Box(Point(0, 0))

    @cached_property
    def price(self) -> Price:
        return Price(random.randint(1, 9))

    @property
    def total(self) -> int:
        return self.state.total

    def timeAdvance(self) -> float:
        return 0.5

    def serve(self) -> None:
        state = self.state
        state.last = Ticket(state.total, random.choice(list(Rank)))
        state.queue.append(state.last)
        state.seen[state.last.rank] += 1
        state.by_rank[state.last.rank].append(max(self.price, Price(5)))
        state.recent[state.total % self.limit] = SIZES[state.total % 3]

    def intTransition(self) -> State:
        State.opened += 1
        self.serve()
        self.clock.minutes += 0.5
        self.box.item = Point(self.total, random.random())
        self.state.phase = Phase.BUSY if self.total % 2 else Phase.IDLE
        self.state.total += STRIDE * random.randint(1, 9)
        return self.state
