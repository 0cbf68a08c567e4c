"""The commands that a failure prints lead to that failure again."""

import json
import shlex
from textwrap import dedent

import numpy as np
import pytest

import nldebug
from nldebug import RunFailed

COUNTER = """
globals [n fuse note]
to setup clear-all set fuse 100 reset-ticks end
to go
  let gap fuse - n
  set n n + 1
  if 1 / gap = 0 [ stop ]
  tick
end
"""
QUEUE = """
from nldebug.devs import AtomicDEVS

LABEL = ""

class Clock(AtomicDEVS):
    def __init__(self):
        super().__init__("clock")
        self.state = {"count": 0, "fuse": 100}
        self.input = self.addInPort("in")

    def timeAdvance(self):
        return 1.0

    def intTransition(self):
        if self.state["count"] >= self.state["fuse"]:
            raise ValueError(f"burnt {self.state} {LABEL!r} at {self.time_next[0]}")
        return {**self.state, "count": self.state["count"] + 1}

    def extTransition(self, inputs):
        return {**self.state, "fuse": inputs[self.input][0]}
"""


@pytest.fixture
def clock(tmp_path):
    path = tmp_path / "clock.py"
    path.write_text(dedent(QUEUE))
    return path


@pytest.fixture
def repeats(command):
    """Runs both printed commands, and checks that each gives the message."""

    def check(repeat, debug, message, step):
        again = command(*shlex.split(repeat)[1:], "--json")
        failure = json.loads(again.out)["failure"]
        assert (again.status, failure["message"], failure["step"]) == (1, message, step)
        assert message in command(*shlex.split(debug)[1:], stdin="advance\n").out

    return check


@pytest.fixture
def run_repeats(command, repeats):
    def check(*words):
        failure = json.loads(command("run", *words, "--seed", 1, "--json").out)["failure"]
        repeats(failure["repeat"], failure["debug"], failure["message"], failure["step"])
        return failure

    return check


@pytest.fixture
def session_repeats(repeats):
    def check(session):
        with pytest.raises(RunFailed) as raised:
            session.run(200)
        stop = raised.value.stop
        repeat = str(raised.value).partition("Repeat it with: ")[2]
        step = stop.step + (stop.abandoned == "step")
        repeats(repeat, session.repeat_command(stop, "debug"), stop.failure.message, step)
        return step

    return check


@pytest.mark.parametrize(
    "options",
    [
        ["--until", "1 / (3 - n) > 5"],
        ["--steps", 3, "--report", "n", "--report", "1 / (3 - n)"],
        ["--steps", 9, "--report", "1 / (3 - n)", "--csv", "rows.csv"],
    ],
)
def test_an_expression_that_fails(model, engine_options, run_repeats, options, monkeypatch):
    path = model(COUNTER)
    monkeypatch.chdir(path.parent)
    assert run_repeats(path, *engine_options, *options)["step"] == 3


def test_a_report_that_fails_only_at_the_end_time(clock, run_repeats):
    run_repeats(clock, "--until-time", 2.5, "--report", "1 / (time - 2.5)")


def test_a_report_that_an_earlier_one_made_fail(clock, run_repeats):
    reports = ["--report", "model.state.pop('fuse')", "--report", "model.state['fuse']"]
    run_repeats(clock, "--steps", 2, *reports)


@pytest.mark.parametrize("where", ["setup", "go"])
def test_an_endless_loop(model, run_repeats, where):
    other = "go" if where == "setup" else "setup"
    path = model(f"to {where} while [true] [ let x 1 ] end to {other} end")
    failure = run_repeats(path, "--engine", "builtin", "--timeout", 0.2)
    assert failure["message"] == "Timed out after 0.2 s."


def test_a_time_out_that_real_time_caused(clock, command):
    words = ["run", clock, "--realtime", 0.01, "--steps", 5, "--timeout", 0.2, "--json"]
    repeat = json.loads(command(*words).out)["failure"]["repeat"]
    assert json.loads(command(*shlex.split(repeat)[1:], "--json").out)["reason"] == "timeout"


def test_god_events_from_python(model, opened, session_repeats):
    session = opened(model(COUNTER))
    session.advance(2)
    session.set("note", ["it's", np.float64(0.5)])
    with pytest.raises(nldebug.ModelError):
        session.do("set n n + 10 print 1 / (n - n)")
    session.advance(2)
    session.assign("fuse 15 + 2 * last note")
    assert session_repeats(session) == 7


def test_god_events_inside_a_step_and_after_an_error(model, opened, session_repeats, line_of):
    path = model(COUNTER)
    session = opened(path)
    session.break_at(line_of(path, "set n n + 1"), "n = 3", once=True)
    session.run()
    session.do("set gap 0")
    with pytest.raises(RunFailed):
        session.run()
    session.do("set fuse n + gap + 2")
    assert session_repeats(session) == 6


def test_god_events_at_the_prompt(model, command, repeats):
    lines = "advance 2\nset fuse 1\nassert fuse < 50\nset fuse 4\ncontinue\ndo set fuse 9\nwhere"
    done = command("debug", model(COUNTER), "--engine", "builtin", stdin=lines)
    for part in done.out.split("Repeat it with: ")[1:]:
        again = command(*shlex.split(part.splitlines()[0])[1:])
        assert (again.status, "in step 5" in again.err) == (1, True)
    assert done.out.count("Repeat it with") == 2


def test_injections_and_time_between_steps(clock, start, session_repeats):
    session = start(clock)
    session.run(until_time=1.25)
    session.set("count", 3)
    session.inject("in", 5, at=3.5)
    assert session_repeats(session) == 5


@pytest.mark.parametrize("value", ["5", "red", "true", "", 'a "b"\n', [1, "2", [True]], 1e-7])
def test_awkward_settings_in_netlogo(model, opened, session_repeats, value):
    path = model("globals [x] to setup end to go error (word is-string? x x) end")
    session_repeats(opened(path, settings={"x": value}))


@pytest.mark.parametrize("value", ["5", "None", None, (1, "a"), {1: [2]}, float("inf"), "x" * 500])
def test_awkward_settings_in_devs(clock, start, session_repeats, value):
    session_repeats(start(clock, settings={"LABEL": value}))


def test_a_value_that_no_option_can_give_is_named(clock, start):
    session = start(clock, settings={"LABEL": 1j})
    with pytest.raises(RunFailed, match="# No option can give: LABEL=1j"):
        session.run()


def test_answers_to_dialogs(model, command):
    path = model('to setup end to go if user-input "Word?" = "boom" [ error "It blew." ] end')
    done = command("debug", path, "--engine", "builtin", stdin="continue\ncalm\ncalm\nboom\n")
    again = command(*shlex.split(done.out.partition("Repeat it with: ")[2])[1:])
    assert "It blew.\n  observer, in step 3" in again.err


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--after", "soon: do stop"], "--after takes a step"),
        (["--after", "9: set n 1"], "later than --steps 3"),
        (["--after", "1: set nothing 1"], "no global variable named nothing"),
        (["--after", '1: set {"value": 1}'], "needs the keys"),
        (["--answers", "[1]"], "--answers takes JSON"),
        (["--set", "n:=five"], "not JSON"),
    ],
)
def test_mistakes_are_refused(model, command, options, complaint):
    done = command("run", model(COUNTER), "--engine", "builtin", "--steps", 3, *options)
    assert (done.status, complaint in done.err) == (2, True)
