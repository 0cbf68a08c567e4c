"""Going back, `why`, `reload` and replay files, on DEVS models."""

import json
import random
import shutil
import time
from pathlib import Path
from textwrap import dedent

import pytest

import nldebug
from nldebug import BadInput, Output, RunFailed

HERE = Path(__file__).parent
COLONY = HERE / "colony" / "colony.py"
WORLD = "world(model)"
CHANGES = [
    lambda session: session.do("model.grow()"),
    lambda session: session.do("tally.SEEN.append(random.random())"),
    lambda session: session.do("Ant.made += 10"),
    lambda session: session.set("state", 3, of="nest.queen"),
    lambda session: session.inject("food", [1, 2]),
    lambda session: session.inject("food", [5], at=session.time + 0.7),
]
ONE = """\
import functools, itertools, random, time
import numpy
from pypdevs.DEVS import *
{top}
class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state = 0
        {setup}
    def timeAdvance(self): return 0.1
    def intTransition(self):
        {step}
        return self.state + 1
"""


@pytest.fixture
def one(tmp_path):
    def write(step="", setup="", top=""):
        (tmp_path / "one.py").write_text(ONE.format(step=step, setup=setup, top=dedent(top)))
        return tmp_path / "one.py"

    return write


def snapshot_of(session):
    return session.read(lambda target: target.snapshot()).result()


def pause_in_real_time(session):
    due = session.read(lambda target: target.pace()).result()
    if due.due - due.now > 0.05:
        run = session.start(realtime=0.0001)
        while session.time == due.now:
            time.sleep(0.002)
            session.evaluate("0")
        session.pause()
        session.wait(run)


@pytest.mark.parametrize("history_mb", [500, 0], ids=["snapshots", "from the seed"])
@pytest.mark.parametrize("seed", range(5))
def test_any_way_to_a_step_gives_the_world_of_a_straight_run(start, seed, history_mb):
    chance, made = random.Random(seed), []
    session = start(COLONY, seed=seed, history_mb=history_mb)
    for _ in range(30):
        move = chance.choice(["advance", "advance", "back", "goto", "phases", "idle", "god", "god"])
        if move == "advance":
            session.advance(chance.randint(1, 12))
        elif move == "back" and session.step:
            session.back(chance.randint(1, 5))
        elif move == "goto":
            session.goto(chance.randint(0, session.step + 5))
        elif move == "phases":
            for _ in range(chance.randint(2, 7)):
                session.small_step()
            chance.choice([session.step_back, session.small_step])()
            chance.choice([session.back, session.advance])()
        elif move == "idle" and chance.random() < 0.5:
            pause_in_real_time(session)
        elif move == "idle":
            session.run(until_time=session.time + chance.random())
        elif move == "god":
            change, here = chance.choice(CHANGES), session.step
            made = [*(each for each in made if each[0] <= here), (here, session.time, change)]
            change(session)
    session.advance()
    straight = start(COLONY, seed=seed, history_mb=None)
    for step, now, change in [each for each in made if each[0] <= session.step]:
        if step > straight.step:
            straight.advance(step - straight.step)
        straight.read(lambda target, now=now: target.idle_until(now)).result()
        change(straight)
    if session.step > straight.step:
        straight.advance(session.step - straight.step)
    assert session.evaluate(WORLD) == straight.evaluate(WORLD)
    assert snapshot_of(session) is not None


@pytest.mark.parametrize(
    ("top", "setup", "step", "is_copied"),
    [
        ("from random import random as draw", "", "self.state += draw()", True),
        ("ids = itertools.count()", "", "self.state += next(ids)", True),
        ("def note(seen=[]): seen.append(1); return len(seen)", "", "self.state += note()", True),
        ("", "self.f = lambda: self.state", "self.state += self.f()", True),
        ("", "self.g = numpy.random.default_rng(1)", "self.state += self.g.random()", True),
        ("IDLE = 'is idle'", "self.mode = IDLE", "self.state += self.mode is IDLE", True),
        ("END = object()", "self.mode = END", "self.state += self.mode is END", True),
        ("", "", "global n; n = globals().get('n', 0) + 1; self.state += n", True),
        ("with open(__file__) as file: pass", "", "self.state += file.closed", True),
        ("", "", "self.state += hasattr(self, 'late'); self.late = 1", True),
        ("class Two(AtomicDEVS): timeAdvance = lambda _: 1", "", "self.__class__ = Two", True),
        (
            "class Two(AtomicDEVS): __slots__ = ('n',)",
            "self.two = Two()",
            "self.state += getattr(self.two, 'n', 0); self.two.n = 5",
            True,
        ),
        ("", "self.s = {*range(99)}", "self.state += self.s.pop(); self.s.add(1)", False),
        ("", "self.g = (n * n for n in range(99))", "self.state += next(self.g)", False),
        ("", "self.a = numpy.ones(3); self.b = self.a[1:]", "self.a += self.b[0]", False),
        ("f = functools.cache(lambda n: random.random())", "", "self.state += f(1)", False),
    ],
)
def test_a_snapshot_is_exact_or_is_not_taken(start, one, top, setup, step, is_copied):
    session = start(one(step, setup, top))
    states = session.record("model.state", steps=8)["model.state"].tolist()
    for step in (0, 5, 2, 8):
        session.goto(step)
        assert session.evaluate("model.state") == states[step]
    assert (snapshot_of(session) is not None) == is_copied


def test_idling_up_to_an_event_does_not_move_it(start, one):
    plain, idling = start(one()), start(one())
    for _ in range(30):
        idling.read(lambda target: target.idle_until(target.pace().due)).result()
        assert idling.advance().time == plain.advance().time


def test_back_from_a_failed_step_and_on_again(start, one):
    session = start(one("self.state += 0 // (self.state - 3)"))
    with pytest.raises(RunFailed):
        session.run()
    session.step_back()
    assert session.last_stop.small_step.name == "classify"
    assert (session.back().step, session.evaluate("model.state")) == (3, 3)
    session.set("state", 4)
    assert (session.advance(2).step, session.evaluate("model.state")) == (5, 6)


def test_back_and_why_after_a_halt(start, one):
    session = start(one("while self.state == 3: abs(0)"))
    session.advance(3)
    with pytest.raises(RunFailed, match="Timed out"), session.time_limit(0.1):
        session.run()
    assert session.back().step == 3
    assert session.why("model.state").hits[0].details["new"] == "3"


def test_back_to_a_snapshot_shows_no_phase(start, one):
    session = start(one())
    session.small_step()
    assert session.explain(session.back()) == "Now at step 0, time 0."


def test_why_names_the_model_the_transition_and_the_message(start):
    session = start(COLONY)
    eaten = "model.nest.queen.state"
    values = session.record(eaten, steps=40)[eaten]
    for step in reversed(values.index[values.diff() > 0].tolist()[-3:]):
        (hit,) = session.why(eaten).hits
        found = hit.details
        assert (session.step, hit.entities) == (step, ("colony.nest.queen",))
        assert (found["old"], found["new"]) == (str(values[step - 1]), str(values[step]))
        assert found["transition"] == "extTransition"
        assert len(found["message"]["meals"]) == len(found["from"]) > 0
    assert session.why("len(atomics)").hits[0].details["transition"] == "modelTransition"
    assert "not change" in session.explain(session.why("model.name"))


def test_why_picks_one_model_out_of_many_and_sees_into_objects(start):
    session = start(HERE.parents[1] / "examples" / "particles.py")
    session.run(until_time=4.5)
    (hit,) = session.why("[find('particle2').state]").hits
    assert hit.entities == ("field.particle2",)
    assert len(session.evaluate("transitioned")) > 2
    session.inject("select", 2)
    session.advance(9)
    found = session.why("find('particle2').state.colour").hits[0].details
    assert (found["message"], found["from"]) == ({"select": [2]}, ["an injection"])


def test_why_from_inside_a_step_knows_of_that_step(start, one):
    session = start(one())
    session.advance(3)
    for _ in range(7):
        session.small_step()
    assert "in phase transition" in session.explain(session.why("model.state"))
    assert (session.step, session.evaluate("model.state")) == (3, 4)
    assert session.why("model.state").hits[0].details["new"] == "3"


def test_a_change_breakpoint_fires_in_big_steps_and_in_small_ones(start, one):
    session = start(one())
    session.break_on_change("model.state // 3")
    assert session.run().step == 3
    session.set("state", 8)
    stops = [session.small_step() for _ in range(8)]
    assert [bool(stop.hits) for stop in stops] == [False] * 7 + [True]
    assert stops[-1].hits[0].details["transition"] == "intTransition"
    assert session.reverse_continue().step == 3


def test_the_loaded_code_stays_until_reload(start, one, tmp_path):
    (helper := tmp_path / "helper.py").write_text("STRIDE = 1")
    session = start(one("import helper; self.state += helper.STRIDE"), history_mb=0)
    session.advance(5)
    helper.write_text("STRIDE = (")
    with pytest.raises(BadInput, match=r"helper\.py:1"):
        session.reload()
    helper.unlink()
    assert (session.back().step, session.evaluate("model.state")) == (4, 8)
    helper.write_text("STRIDE = 9")
    assert (session.reload().step, session.evaluate("model.state")) == (4, 40)


def test_going_back_asks_first_if_the_model_wrote_a_file(start, one, tmp_path, events):
    log = tmp_path / "log"
    session = start(one(f"print('hi'); self.state > 2 and open({str(log)!r}, 'a').close()"))
    session.advance(2)
    session.back()
    session.advance(4)
    assert "".join(each.text for each in events if isinstance(each, Output)) == "hi\n" * 5
    session.save(tmp_path / "run.nlreplay")
    log.unlink()
    for go in (session.back, lambda: nldebug.replay(tmp_path / "run.nlreplay")):
        with pytest.raises(BadInput, match=r"writes .*log"):
            go()
    assert not log.exists()
    session.allow_repeated_effects()
    assert session.back().step == 4


@pytest.mark.parametrize(
    ("reading", "words"),
    [
        ("int(Path(__file__).with_name('n').read_text())", "reads .*n"),
        ("time.time_ns()", "reads the clock"),
        ("random.SystemRandom().random()", "the system's randomness"),
    ],
)
def test_a_replay_that_parts_says_where_and_why(start, one, tmp_path, reading, words):
    (tmp_path / "n").write_text("1")
    path = one(f"if self.state == 2: self.read = {reading}", top="from pathlib import Path")
    session = start(path, history_mb=0)
    session.advance(6)
    (tmp_path / "n").write_text("2")
    with pytest.raises(RunFailed, match=rf"parts from the recorded run at step 3\. .*{words}"):
        session.back()


def test_a_replay_file_opens_in_another_folder_and_process(start, tmp_path, process, command):
    shutil.copytree(COLONY.parent, tmp_path / "mine")
    session = start(tmp_path / "mine" / COLONY.name)
    session.do("model.kinds = {'red', 'black', 'fire', model.nest}")
    for change in CHANGES:
        session.run(until_time=session.time + 1.3)
        change(session)
    session.advance(5)
    session.save(tmp_path / "mine" / "run.nlreplay")
    file = (tmp_path / "mine").rename(tmp_path / "yours") / "run.nlreplay"
    assert list(json.loads(file.read_text())["files"]) == ["colony.py", "tally.py"]
    child = process("-m", "nldebug", "replay", file, env={"PYTHONHASHSEED": "77"})
    out, err = child.communicate(f"print {WORLD}")
    assert session.evaluate(WORLD) in out, out + err
    assert "changed" not in err and "parts" not in out
    file.with_name("tally.py").write_text("SEEN = [1]")
    done = command("replay", file)
    assert "tally.py has changed" in done.err and "in setup" in done.out


def test_the_seed_decides_numpy_also_after_a_relaunch(one):
    path = one("self.state += numpy.random.random()")
    runs = []
    for seed in (1, 2, 1):
        with nldebug.open(path, seed=seed) as session:
            session.advance(3)
            runs.append(session.evaluate("model.state"))
    assert runs[0] == runs[2] != runs[1]
    table = nldebug.experiment(
        path, seeds=[1, 2], steps=3, final=True, reports=["model.state"], threads=1
    )
    assert table["model.state"].tolist() == runs[:2]
