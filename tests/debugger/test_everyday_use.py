"""Mending setup, exact times, conditions on births and deaths, and values from pandas."""

from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

import nldebug
from nldebug import BadInput, RunFailed
from nldebug.prompt.commands.breakpoints import read_check

HOMES = """
globals [homes]
to setup create-turtles homes ask one-of turtles [ set color red ] reset-ticks end
to go ask turtles [ fd 1 ] tick end
"""
HERD = """
breed [cows cow]
cows-own [energy]
to setup clear-all create-cows 4 [ set energy 1 + who ] reset-ticks end
to go
  ask cows [
    set energy energy - 1
    if energy < 0 or (who = 3 and ticks = 2) [ die ]
  ]
  if ticks > 2 [ create-cows 2 [ set energy 10 * who ] ]
  tick
end
"""
FARM = """
from nldebug.devs import AtomicDEVS, CoupledDEVS

class Cow(AtomicDEVS):
    def __init__(self, number):
        super().__init__(f"cow{number}")
        self.state = {"energy": number}

class Farmer(AtomicDEVS):
    def timeAdvance(self):
        return 0.99999999999

    def modelTransition(self, state):
        return True

class Farm(CoupledDEVS):
    def __init__(self):
        super().__init__("farm")
        self.addSubModel(Farmer("farmer"))
        self.cows = [self.addSubModel(Cow(number)) for number in range(3)]

    def modelTransition(self, state):
        self.removeSubModel(self.cows.pop(0))
        self.cows.append(self.addSubModel(Cow(self.cows[-1].state["energy"] + 1)))
        return False
"""


@pytest.fixture
def farm(tmp_path):
    path = tmp_path / "farm.py"
    path.write_text(dedent(FARM))
    return f"{path}:Farm"


def causes(stop):
    return stop.step, [entity for hit in stop.hits for entity in hit.entities]


def test_a_setup_that_was_mended_by_hand_runs_on_and_replays(model, opened, engine, tmp_path):
    with pytest.raises(RunFailed) as raised:
        opened(model(HOMES))
    with raised.value.session as session:
        with pytest.raises(BadInput, match="Setup did not complete"):
            session.advance()
        session.set("homes", 5)
        session.do("setup")
        session.advance(3)
        assert session.advance(3).step == 6
        places = session.evaluate("sort [xcor] of turtles")
        assert session.back(4).step == 2
        assert session.advance(4).step == 6
        assert session.evaluate("sort [xcor] of turtles") == places
        session.save(tmp_path / "mended.nlreplay")
    with nldebug.replay(tmp_path / "mended.nlreplay", engine=engine) as again:
        assert again.advance().step == 7


def test_the_printed_command_mends_setup_too(model, command):
    path = model(HOMES.replace("fd 1", "fd 1 / (2 - ticks)"))
    lines = "set homes 2\ndo setup\ncontinue\n"
    done = command("debug", path, "--engine", "builtin", stdin=lines)
    assert "--after '0: try setup'" in done.out
    after = ["--after", "0: try setup", "--after", "0: set homes 2", "--after", "0: do setup"]
    assert "in step 3" in command("run", path, "--engine", "builtin", *after).err


def test_times_are_shown_exactly(model, command, farm):
    path = model("to setup reset-ticks end to go tick-advance 0.1 end")
    assert "time 0.9999999999999999." in command("run", path, "--engine=builtin", "--steps=10").err
    shown = command("debug", farm, stdin="inspect Farmer\nadvance").out
    assert shown.count("0.99999999999") == 2


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("on death of cows if energy > 0", (3, ["cow 3"])),
        ("on death if who = 1", (3, ["cow 1"])),
        ("on death of cows with [who < 3] if (energy = 0)", (2, ["cow 0"])),
        ("on birth of cows if energy > 60", (5, ["cow 7"])),
        ("on birth if 1 / (who - 2) < 0.4", (4, ["cow 5"])),
    ],
)
def test_a_condition_on_births_and_deaths(model, opened, when, expected):
    session = opened(model(HERD))
    assert str(session.add_breakpoint(read_check(when))) == when
    assert causes(session.run(9)) == expected
    session.goto(expected[0] + 1)
    assert causes(session.reverse_continue()) == expected


@pytest.mark.parametrize("event", ["birth", "death"])
@pytest.mark.parametrize("condition", ["energy", "nothing > 0", ""])
def test_a_bad_condition_on_an_event_is_refused(model, opened, event, condition):
    with pytest.raises(BadInput):
        opened(model(HERD)).break_on(event, "cows", condition)


def test_a_condition_on_births_and_deaths_in_devs(farm, start):
    session = start(farm)
    session.break_on("death", "Cow", "state.energy == 2")
    session.add_breakpoint(read_check("on birth if self.state['energy'] == 7"))
    assert causes(session.run(9)) == (3, ["farm.cow2"])
    assert causes(session.run(9)) == (5, ["farm.cow7"])


def test_an_if_within_brackets_is_not_the_condition():
    check = read_check("on birth of [m for m in atomics if m.state] if time > 1")
    assert (check.among, check.condition) == ("[m for m in atomics if m.state]", "time > 1")


def test_expressions_can_come_as_lists(model, opened):
    session = opened(model(HERD), assertions="count cows > 0")
    frame = session.record(["count cows"], pd.Index(["ticks"]), "1", steps=np.int64(2))
    assert frame["count cows"].tolist() == [4, 4, 3]
    assert list(frame) == ["time", "count cows", "ticks", "1"]
    with pytest.raises(BadInput, match="must be text, not 2"):
        session.record(["ticks"], 2)


def test_each_agent_gets_its_own_value(model, opened, engine, tmp_path):
    session = opened(model(HERD))

    def after(value, of="cows"):
        session.set("energy", value, of=of)
        return session.table("cows")["energy"].tolist()

    energy = session.table("cows")["energy"]
    assert after((energy * 2).sort_values(ascending=False)) == [2, 4, 6, 8]
    assert after(pd.Series([5, 6, 7, 8])) == [5, 6, 7, 8]
    assert after(np.arange(8).reshape(4, 2)) == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert after([1, 2, 3, 4]) == [[1, 2, 3, 4]] * 4
    assert after(np.array([1, 2]), of="cow 0")[0] == [1, 2]
    assert after(np.float32(0.5)) == [0.5] * 4
    assert after(np.array([7, 9]), of="cows with [who > 1]") == [0.5, 0.5, 7, 9]
    for wrong in (np.zeros(3), energy[1:], energy.rename({"cow 0": "cow 9"}), energy.to_frame()):
        with pytest.raises(BadInput):
            after(wrong)
    session.advance()
    session.back()
    session.save(tmp_path / "herd.nlreplay")
    with nldebug.replay(tmp_path / "herd.nlreplay", engine=engine) as again:
        assert again.table("cows")["energy"].tolist() == [0.5, 0.5, 7, 9]


def test_each_devs_model_gets_its_own_value(farm, start, tmp_path):
    session = start(farm)
    session.advance(8)
    energy = session.table("Cow")["state.energy"]
    session.set("energy", energy[::-1] * 10, of="Cow")
    session.set("energy", np.int64(1), of="cow9")
    session.save(tmp_path / "farm.nlreplay")
    with nldebug.replay(tmp_path / "farm.nlreplay") as again:
        assert again.table("Cow")["state.energy"].to_dict() == {
            "farm.cow8": 80,
            "farm.cow9": 1,
            "farm.cow10": 100,
        }
