"""DEVS models under the debugger, through the Python API."""

import gc
import sys
import time
from pathlib import Path
from statistics import mean

import numpy
import pytest

import nldebug
from nldebug import BadInput, Notice, Output, RunFailed
from nldebug.debugger.target import RawValue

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
def test_a_condition_that_changes_the_model_is_refused(pair, expression):
    session = pair("def bump(self): self.state += 1")
    session.advance()
    with pytest.raises(BadInput, match="changes the model"):
        session.break_if(f"{expression} == 0")
    assert session.evaluate("model.a.state, model.source.state") == ([1, "a"], 1)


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


@pytest.mark.parametrize("draw", ["numpy.random.normal()", "numpy.random.random()", "1"])
def test_a_condition_that_draws_leaves_numpys_numbers_to_the_run(pair, draw):
    method = f"def intTransition(self): return 1 + {draw} ** 2"
    plain, watched = pair(method, "import numpy"), pair(method, "import numpy")
    watched.break_if("numpy.random.normal() > 99")
    numpy.random.seed(5)
    assert [watched.advance().time for _ in range(9)] == [plain.advance().time for _ in range(9)]
    assert numpy.random.random() == numpy.random.RandomState(5).random()


def test_a_model_is_reached_by_its_name_and_a_breakpoint_on_it_ends_with_it(pair):
    session = pair(after="        self.addSubModel(Sink('c')).state = {'n': 4}")
    notices = heard(session, Notice)
    assert session.evaluate("c.state.n, pair.c.state['n'], model.c.name") == (4, 4, "c")
    with pytest.raises(BadInput, match="Did you mean source"):
        session.evaluate("sorce.state")
    session.break_if("c.state.n > 5")
    session.do("pair.removeSubModel(c)")
    assert session.run(2).reason == "steps"
    assert "is disabled" in notices[0]


@pytest.mark.parametrize(
    ("place", "reading"),
    [("a.state.n", "a.state['n']"), ("a.n", "a.state['n']"), ("N", "N"), ("size", "model.size")],
)
def test_set_takes_what_inspect_shows_and_globals(pair, place, reading):
    session = pair(after="        self.a.state, self.size = {'n': 0}, 0\nN = 0")
    session.assign(f"{place} = 7")
    assert session.evaluate(reading) == 7


@pytest.mark.parametrize("place", ["source.stat", "source.stat.n", "a.state[3]", "nothing"])
def test_a_mistyped_set_in_the_past_keeps_the_future(pair, place):
    session = pair()
    session.advance(2)
    session.assign("source.state = 5")
    session.back()
    with pytest.raises(BadInput):
        session.assign(f"{place} = 1")
    assert session.goto(3).time == 7


def test_a_typed_injection_can_be_an_object_of_the_models(pair):
    session = pair(after="class Job(list):\n    pass")
    session.inject("a.into", RawValue("Job([5])"))
    session.advance()
    assert session.evaluate("type(a.state) is Job and a.state") == [5, "a"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("inputs['into']", "are ports, not their names"),
        ("inputs[self.addInPort('late')]", "at which something arrived: into"),
        ("inputs[self.into].size", "pass --classic"),
        ("self.parent.source.elapsed.real", "no attribute 'real' \\(phase"),
        ("self.parent.addSubModel(Source)", "Source is a class"),
    ],
)
def test_a_usual_mistake_gets_a_hint(pair, line, words):
    with pytest.raises(RunFailed, match=words):
        pair(after=f"Sink.extTransition = lambda self, inputs: {line}").run()


def test_a_misspelt_method_is_noticed(pair):
    session = pair("def intTransistion(self): pass\n    def outputFnc2(self): pass")
    notices = heard(session, Notice)
    session.reset()
    assert notices == ["Source has intTransistion, but no intTransition. Is it misspelt?"]


def test_a_script_that_exits_for_want_of_arguments_is_explained(pair):
    with pytest.raises(BadInput, match="exits before it has a model"):
        pair(after="import sys\nlen(sys.argv) > 1 or sys.exit()")


def test_a_file_saved_as_utf_16_is_told_so(tmp_path):
    (tmp_path / "pair.py").write_text(PAIR % "", encoding="utf-16")
    with pytest.raises(BadInput, match="save it as UTF-8"):
        nldebug.open(tmp_path / "pair.py")


def test_an_advance_too_small_to_move_the_clock_is_a_standstill(pair):
    session = pair("def intTransition(self): return 1e-15")
    with pytest.raises(RunFailed, match="Time does not advance"):
        session.run()
    session.assign("source.state = 2")
    assert session.advance().time == 3


SHY = """
class Shy:
    def __init__(self): self._count, self.friends = 0, []
    def __str__(self): return "shy"
shy, *web = [Shy() for _ in range(30)]
for each in web: each.friends = [*web]
"""


def test_a_change_is_seen_in_what_a_states_own_text_leaves_out(pair):
    session = pair("def intTransition(self): shy._count += 1; return 1", SHY)
    session.break_on_change("shy", once=True)
    (hit,) = session.run(5).hits
    assert (session.step, hit.details["new"]) == (1, "Shy(_count=1, friends=[])")
    session.advance(2)
    (hit,) = session.why("shy").hits
    assert (session.step, hit.details["new"]) == (3, "Shy(_count=3, friends=[])")


def test_a_web_of_objects_is_written_without_taking_every_way_through_it(pair):
    session = pair("def intTransition(self): web[7]._count += 1; return 1", SHY)
    session.break_on_change("web[0]")
    assert session.run(5).step == 1
