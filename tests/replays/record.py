"""Made the replay files in files/, and expected.json. Run it there, with 74be1e3 on Python 3.11.

A process can start only one Java, so it takes the engine, and the version of real NetLogo.
"""

import json
import sys
import time
from pathlib import Path

import nldebug

FURTHER = 10
EXPECTED = Path("expected.json")


def record(name, model, total="model.total", steps=23, meddle=None, **options):
    with nldebug.open(model, seed=1, **options) as session:
        session.advance(5)
        if meddle:
            meddle(session)
        session.goto(steps)
        session.watch(total)
        session.save(f"{name}.nlreplay")
        values = [session.evaluate(total)]
        session.advance(FURTHER)
        values.append(session.evaluate(total))
    expected = json.loads(EXPECTED.read_text()) if EXPECTED.exists() else {}
    expected[name] = {"step": steps, "values": values}
    EXPECTED.write_text(json.dumps(expected, indent=1, sort_keys=True) + "\n")


def feed(session):
    session.do("model.grow()")
    session.inject("food", 100)
    session.advance(3)
    session.set("state", 7, of="sink")
    session.assign("births = 40")
    session.inject("food", 1000, at=session.time + 9)
    session.break_if("model.total < 0")


def skip_a_turn(session):
    session.run(until_time=5.5)
    session.do("next(model.turns)")


def go_back_and_forth(session):
    """The last digest is then of a copy of the cycle, which differed from the original's."""
    session.goto(21)
    time.sleep(0.2)  # It earns the time for a snapshot.
    session.advance(1)
    session.advance(1)
    session.back()
    session.do("pass")


def scatter(session):
    session.do("ask turtles [ setxy random-xcor random-ycor ]")
    session.set("load", 3, of="turtle 1")


if sys.argv[1] == "devs":
    for each in ("annotated", "postponed", "drawing", "sets", "exotic"):
        record(each, f"{each}.py")
    record("growing", "growing.py", meddle=feed)
    record("counting", "counting.py", steps=22, meddle=skip_a_turn)
    record("rewound", "turning.py", steps=24, meddle=go_back_and_forth)
    record("derived", "derived.py", settings={"RATE": 10})
    record("clock", "clock.esiml", "model.clock.state.Total")
else:
    engine, version = sys.argv[1:]
    path = "ants.nlogox" if version == "7" else "ants.nlogo"
    chosen = {"engine": engine, "netlogo_version": version}
    record(f"{engine}{version}", path, "total", meddle=scatter, **chosen)
