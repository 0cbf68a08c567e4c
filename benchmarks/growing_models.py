"""Models in two sizes, for timing each feature of a front end, and the table of those times."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nldebug.netlogo.jvm.installations import find_installations
from tests.modelling import write_model

SIZES = (2_000, 20_000)
TOWN = """
globals [ ledger ]
breed [ people person ]
people-own [ wealth visits ]
to setup
  clear-all
  create-people {size} [ setxy random-xcor random-ycor set wealth random 100 set visits [] ]
  ask people [ create-link-with person ((who + 1) mod {size}) [ hide-link ] ]
  set ledger n-values {size} [ 0 ]
  reset-ticks
end
to go
  ask people [ shop ]
  if ticks = 10 [ audit ]
  tick
end
to shop
  forward 0.5
  set wealth wealth + random 3 - 1
  set visits (list pxcor pycor)
end
to audit
  set ledger [ wealth ] of people
end
"""
RULE = "to-report rule-{0} [ x ]\n  if x > {0} [ report x - wealth ]\n  report x + {0}\nend\n"
RING = """
from nldebug.devs import AtomicDEVS, CoupledDEVS

class Post(AtomicDEVS):
    def __init__(self, number):
        super().__init__(f"post{{number}}")
        self.i, self.o = self.addInPort("i"), self.addOutPort("o")
        self.period, self.state = 1 + number % 7, 0
    def timeAdvance(self):
        return self.period
    def outputFnc(self):
        return {{self.o: [1]}}
    def extTransition(self, inputs):
        return self.state + 1

class Ring(CoupledDEVS):
    def __init__(self):
        super().__init__("ring")
        self.posts = [self.addSubModel(Post(number)) for number in range({size})]
        for post, following in zip(self.posts, self.posts[1:]):
            self.connectPorts(post.o, following.i)
"""


@dataclass(frozen=True)
class Case:
    model: str
    engine: str
    breakpoint: str
    """It is hit in about the tenth step."""
    group: str
    expression: str
    """It reads every agent."""
    variable: str
    """Of one agent. It changes every few steps."""
    god_event: str


def _case(folder: str, engine: str, size: int) -> Case:
    if engine == "devs":
        (path := Path(folder, f"ring{size}.py")).write_text(RING.format(size=size))
        total = "sum(post.state for post in model.posts)"
        one = "model.posts[8].state"
        return Case(f"{path}:Ring", "auto", "if time >= 10", "atomics", total, one, f"{one} = 5")
    code = TOWN.format(size=size) + "".join(map(RULE.format, range(size // 40)))
    path = write_model(Path(folder, f"town{size}.nlogo"), code, radius=int(size**0.5 / 2))
    total, one, change = "sum [wealth] of people", "[wealth] of person 9", "ask person 9 [ fd 1 ]"
    return Case(str(path), engine, "audit", "people", total, one, change)


def engines() -> list[str]:
    return sys.argv[1:] or ["builtin", *(["netlogo"] if find_installations() else []), "devs"]


def show_table(measure: Callable[[Case], Mapping[str, float]]) -> None:
    """`measure` gives the seconds that each feature takes."""
    with TemporaryDirectory() as folder:
        columns = {
            f"{engine} {size:,}": measure(_case(folder, engine, size))
            for engine in engines()
            for size in SIZES
        }
    print(f"{'ms, by engine and number of agents':<36}", *(f"{each:>14}" for each in columns))
    for feature in next(iter(columns.values())):
        print(f"{feature:<36}", *(f"{1000 * each[feature]:>14,.0f}" for each in columns.values()))
