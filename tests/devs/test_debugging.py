"""DEVS models under the debugger, through the Python API."""

import gc
import sys
import time
from pathlib import Path
from statistics import mean

import pytest

import nldebug
from nldebug import BadInput, Notice, Output, RunFailed

EXAMPLES = Path(__file__).parents[2] / "examples"
WORLD = "[(m.name, repr(m.state), m.time_next) for m in atomics]"
PAIR = """\
from pypdevs.DEVS import *
from pypdevs.infinity import INFINITY
class Source(AtomicDEVS):
    def __init__(self):
        super().__init__("source")
        self.out, self.state = self.addOutPort("out"), 1.0
    def timeAdvance(self): return self.state
    def outputFnc(self): return {self.out: [[1]]}
    %s
class Sink(AtomicDEVS):
    def __init__(self, name):
        super().__init__(name)
        self.into, self.state = self.addInPort("into"), []
    def extTransition(self, inputs):
        inputs[self.into][0].append(self.name)
        return inputs[self.into][0]
class Pair(CoupledDEVS):
    def __init__(self):
        super().__init__("pair")
        self.source = self.addSubModel(Source())
        self.a, self.b = self.addSubModel(Sink("a")), self.addSubModel(Sink("b"))
        self.connectPorts(self.source.out, self.a.into)
        self.connectPorts(self.source.out, self.b.into)
"""


@pytest.fixture
def pair(tmp_path):
    sessions = []

    def open_pair(method="", after=""):
        (tmp_path / "pair.py").write_text(PAIR % method + after)
        sessions.append(nldebug.open(tmp_path / "pair.py", seed=1))
        return sessions[-1]

    yield open_pair
    for session in sessions:
        session.close()


def heard(session, kind):
    texts = []
    session.subscribe(lambda event: isinstance(event, kind) and texts.append(event.text))
    return texts


def test_small_steps_watching_and_reset_give_the_run_of_going_flat_out():
    path = EXAMPLES / "particles.py"
    with nldebug.open(path, seed=3) as plain, nldebug.open(path, seed=3) as watched:
        watched.break_if("random.random() > 2")
        trace = plain.record(WORLD, steps=70)[WORLD].tolist()
        for expected in trace[1:]:
            phases = [watched.small_step().small_step.name for _ in range(8)]
            assert watched.evaluate(WORLD) == expected
        assert (phases[0], phases[-1]) == ("imminent", "schedule")
        watched.reset()
        watched.small_step()
        watched.run(70)
        assert watched.evaluate(WORLD) == trace[-1]


def test_each_receiver_has_its_own_message(pair):
    session = pair()
    session.advance()
    assert session.evaluate("model.a.state, model.b.state") == ([1, "a"], [1, "b"])
    assert session.evaluate("inputs['a']['into'], outputs['source']['out']") == ([[1]], [[1]])
    assert "pypdevs" not in sys.modules


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("def intTransition(self): 1 / 0", "ZeroDivisionError.*phase transition, time 1"),
        ("def intTransition(self): return -1", "pair.source returned -1, which is negative"),
        ("def intTransition(self): return float('nan')", "pair.source returned nan"),
        ("def intTransition(self): pass", "pair.source returned None"),
        ("def intTransition(self): return 0", "Time does not advance.*pair.source"),
        ("def outputFnc(self): return {self.parent.a.into: [1]}", "another model's port"),
        ("def outputFnc(self): return [self.out]", "not a dictionary"),
        ("def outputFnc(self): return {self.out: 1}", "--classic"),
        ("def outputFnc(self): self.parent.connectPorts(self.out, self.out)", "Illegal coupling"),
    ],
)
def test_a_broken_model_is_named(pair, method, words):
    with pytest.raises(RunFailed, match=words) as caught:
        pair(method).run()
    failure = caught.value.stop.failure
    assert failure.agent == "pair.source"
    assert all(frame.file.endswith("pair.py") for frame in failure.stack)


def test_an_endless_loop_is_halted(pair):
    session = pair("def intTransition(self):\n        while True: pass")
    with pytest.raises(RunFailed, match="Timed out"), session.time_limit(0.1):
        session.run()
    with pytest.raises(BadInput, match="Go back, or reset"):
        session.advance()
    assert session.reset().step == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda session: session.set("state", 5.0, of="source"),
        lambda session: session.assign("source.state = 5.0"),
        lambda session: session.do("model.source.state = 5.0"),
    ],
)
def test_a_god_event_restarts_only_its_model(pair, change):
    session = pair()
    session.run(until_time=1.5)
    change(session)
    assert session.inspect("source").variables["elapsed"] == 0
    assert session.inspect("a").variables["elapsed"] == 0.5
    assert session.advance().time == 6.5


def test_what_depends_on_a_removed_model_is_dropped_with_a_notice(pair):
    session = pair()
    notices = heard(session, Notice)
    session.inject("a.into", [7], at=0.5)
    session.inject("a.into", [8], at=2.5)
    session.break_if("model.a.state == [9]")
    assert session.advance().time == 0.5
    assert session.evaluate("model.a.state") == [7, "a"]
    session.do("model.removeSubModel(model.a)")
    assert session.run(3).time == 3
    assert "Dropped the injection" in notices[0]
    assert "pair.a has been removed" in notices[1]


def test_a_pause_in_a_real_time_wait_leaves_time_moved_on(pair):
    session = pair()
    run = session.start(realtime=0.001)
    while session.time == 0:
        time.sleep(0.01)
    session.pause()
    stop = session.wait(run)
    assert stop.step == 0 < stop.time < 1


def test_prints_reach_the_console_and_a_run_without_events_finishes(pair):
    session = pair("def intTransition(self): return print('hello') or INFINITY")
    printed = heard(session, Output)
    assert session.run().reason == "finished"
    assert "".join(printed) == "hello\n"


def test_a_script_hands_over_its_model_and_settings(pair):
    script = "from pypdevs.simulator import Simulator\nsim = Simulator(Pair())\n"
    session = pair(after=script + "sim.setTerminationTime(3)\nsim.simulate()\n1 / 0")
    stop = session.run()
    assert (stop.reason, stop.time) == ("finished", 3)


@pytest.mark.parametrize("expression", ["model.a.state.pop()", "model.source.bump()"])
def test_a_question_that_changes_the_model_is_refused(pair, expression):
    with pytest.raises(BadInput, match="could change"):
        pair("def bump(self): self.state += 1").evaluate(expression)


def test_particles_are_born_selected_deleted_and_freed():
    with nldebug.open(EXAMPLES / "particles.py", seed=1, history_mb=0) as session:
        session.break_on("birth", "Particle", once=True)
        assert session.run().hits[0].entities == ("field.particle1",)
        session.inject("select", 1)
        session.inject("delete", 1, at=1.5)
        session.run(until_time=1.4)
        state = session.evaluate("find('particle1').state")
        assert (state.colour, state.vx, state.vy) == ("orange", 0, 0)
        session.run(until_time=1.6)
        assert session.evaluate("model.population()") == 0
        session.run(until_time=40.5)
        kind = session.evaluate("Particle")
        gc.collect()
        alive = sum(type(each) is kind for each in gc.get_objects())
        assert alive == session.evaluate("model.population()") < 39


def test_a_breakpoint_catches_the_deadlock():
    with nldebug.open(EXAMPLES / "philosophers.py", seed=1) as session:
        session.break_if("model.deadlocked()")
        assert session.run(50_000).reason == "breakpoint"
        assert session.evaluate("model.number('waiting')") == 5


def test_strategy_one_eats_as_long_as_it_meditates():
    with nldebug.open(EXAMPLES / "philosophers.py", seed=1, settings={"strategy": 1}) as session:
        assert session.run(until_time=5000).reason == "time"
        shares = session.evaluate("[model.percent(s, time) for s in ('eating', 'meditating')]")
        assert shares == pytest.approx([mean(shares)] * 2, rel=0.05)
