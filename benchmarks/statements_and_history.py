"""What stopping inside a step and going back cost, on both NetLogo engines."""

import random
import sys

import psutil

import nldebug
from benchmarks.common import CONDITION, GRASS, library_model, seconds, show
from nldebug import api
from nldebug.debugger.target import Launch

LONG_RUN = 10_000
SEED = 1


def opened(engine: str, *, probes: bool, history: bool) -> nldebug.Session:
    model = str(library_model("Wolf Sheep Predation"))
    budget = api.HISTORY_MB * 2**20 if history else None
    session = api.load(Launch(model, SEED, GRASS, engine, probes=probes, history_budget=budget))
    session.reset()
    return session


def slowdowns(sessions: list[nldebug.Session], steps: int, rounds: int) -> list[float]:
    """Each one's median time beside the first's, over the same stretches, taken in turns."""
    times = [[seconds(lambda s=each: s.run(steps)) for each in sessions] for _ in range(rounds)]
    ratios = [sorted(row[index] / row[0] for row in times) for index in range(len(sessions))]
    return [each[len(each) // 2] for each in ratios]


def statements(engine: str) -> None:
    sessions = [opened(engine, probes=probes, history=False) for probes in (False, True, True)]
    for session in sessions:
        session.break_if(CONDITION)
    sessions[2].break_at("move", "energy < -1000 and who > 0")
    steps = 500 if engine == "netlogo" else 100
    slowdowns(sessions, 2 * steps, 1)
    _, idle, conditional = slowdowns(sessions, steps, 11)
    show("Speed kept with probes but no breakpoints", f"{1 / idle:.0%}", "95%", 1 / idle >= 0.95)
    kept = 1 / conditional
    show("  with a condition on every turtle's line", f"{kept:.0%}", "50%", kept >= 0.5)
    first, *later = (seconds(lambda: sessions[1].small_step(follow=False)) for _ in range(200))
    show("One statement, the first", f"{first * 1000:.0f} ms", "50 ms", first < 0.05)
    show("  worst of the next 199", f"{max(later) * 1000:.0f} ms", "50 ms", max(later) < 0.05)
    for session in sessions:
        session.close()


def history(engine: str) -> None:
    plain, keeping = (opened(engine, probes=True, history=kept) for kept in (False, True))
    if engine == "netlogo":
        plain.run(3000)  # Java warms up.
        plain.reset()
    bare = seconds(lambda: plain.run(LONG_RUN))
    resident = psutil.Process().memory_info().rss
    kept = seconds(lambda: keeping.run(LONG_RUN))
    grown = (psutil.Process().memory_info().rss - resident) / 2**20
    cost = kept / bare - 1
    show(f"History's cost over {keeping.step:,} steps", f"{cost:+.0%}", "15%", cost <= 0.15)
    if engine == "netlogo":
        ratio = seconds(keeping.back) / bare
        show("Going back, beside running there", f"{ratio:.2f} x", "1.2 x", ratio <= 1.2)
        return
    show("  its memory", f"{grown:.0f} MB", f"{api.HISTORY_MB} MB", grown <= api.HISTORY_MB)
    back = max(seconds(keeping.back) for _ in range(20))
    show("back, worst of 20", f"{back * 1000:.0f} ms", "100 ms", back < 0.1)
    steps = random.Random(SEED).sample(range(1, LONG_RUN), 20)
    times = [(seconds(lambda s=step: keeping.goto(s)), seconds(keeping.back)) for step in steps]
    goto, back = map(max, zip(*times, strict=True))
    show("goto anywhere, worst of 20", f"{goto:.2f} s", "1 s", goto < 1)
    show("  back from there, worst of 20", f"{back * 1000:.0f} ms", "100 ms", back < 0.1)


def main() -> None:
    for engine in sys.argv[1:] or ("netlogo", "builtin"):
        print(f"Wolf Sheep Predation with grass, engine {engine}", flush=True)
        statements(engine)
        history(engine)


if __name__ == "__main__":
    main()
