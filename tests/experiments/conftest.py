from textwrap import dedent

import pytest

from tests.experiments.clusters import local_cluster
from tests.modelling import slider

WALK = """
    globals [total]
    to setup clear-all create-turtles walkers reset-ticks end
    to go
      ask turtles [ fd random 3 ]
      set total total + random 10
      tick
    end
"""
CLOCK = """
    import os, random, time
    from pathlib import Path
    from pypdevs.DEVS import AtomicDEVS

    class Clock(AtomicDEVS):
        def __init__(self, period=1.0, mischief=""):
            super().__init__("clock")
            self.period, self.mischief, self.state = period, mischief, 0
            self.luck = random.random()

        def timeAdvance(self):
            return self.period

        def intTransition(self):
            if self.mischief == "die" and not Path(__file__).with_name("mended").exists():
                os._exit(9)
            if self.mischief == "die once" and not Path(__file__).with_name("died").exists():
                os.system("")  # Now its writes go straight to the disk, and outlive it.
                Path(__file__).with_name("died").touch()
                os._exit(9)
            if self.mischief == "raise":
                raise ValueError("no luck")
            if self.mischief == "hang":
                10**10**10
            while self.mischief == "wait" and not Path(__file__).with_name("mended").exists():
                time.sleep(0.02)
            with Path(__file__).with_name("log").open("a") as log:
                log.write(f"{self.period}{self.mischief}\\n")
            return self.state + 1
"""


@pytest.fixture
def walk(model):
    return model(WALK, slider("walkers", 3))


@pytest.fixture
def clock(tmp_path):
    path = tmp_path / "clock.py"
    path.write_text(dedent(CLOCK))
    return path


@pytest.fixture
def experiment(command):
    """The command, on the built-in engine unless the words name another."""

    def run(model, *words):
        engine = [] if str(model).endswith(".py") else ["--engine", "builtin"]
        return command("experiment", model, *engine, "--threads", 1, *words)

    return run


@pytest.fixture(scope="module")
def scheduler():
    with local_cluster(workers=2) as cluster:
        yield cluster.scheduler_address
