"""The statechart's states, as `Status` tells them, and the calls that return a future."""

import threading

import pytest

from nldebug import BadInput, RunFailed, Status, User
from tests.debugger.test_after_failure import MODEL as COUNTDOWN

NETLOGO = """
globals [n]
to setup clear-all reset-ticks end
to go
  set n n + 1
  let share 1 / (4 - n)
  tick
end
"""
CLOCK = """
import time
from nldebug.devs import AtomicDEVS
class Clock(AtomicDEVS):
    def timeAdvance(self): return 1
    def intTransition(self): return time.perf_counter_ns()
"""
LOGGER = """
from nldebug.devs import AtomicDEVS
class Logger(AtomicDEVS):
    def timeAdvance(self): return 1
    def intTransition(self):
        import subprocess, sys
        subprocess.run([sys.executable, "-S", "-c", ""])
"""


@pytest.fixture
def python_model(start, tmp_path):
    def open_model(code, **options):
        (path := tmp_path / "model.py").write_text(code)
        return start(path, **options)

    return open_model


def states(session):
    status = session.status
    return status.mode, status.paused, status.history


def test_a_paused_session_is_between_steps_inside_one_or_failed(python_model):
    session = python_model(COUNTDOWN)
    assert states(session) == ("paused", "between steps", "present")
    session.small_step()
    assert states(session) == ("paused", "inside a step", "present")
    session.advance()
    assert states(session) == ("paused", "between steps", "present")
    with pytest.raises(RunFailed):
        session.run()
    assert states(session) == ("paused", "failed", "present")
    session.back()
    assert states(session) == ("paused", "between steps", "past")
    session.reset()
    assert states(session) == ("paused", "between steps", "present")


def test_a_god_event_leaves_a_netlogo_step_where_it_was(opened, model):
    session = opened(model(NETLOGO))
    session.small_step()
    session.do("set n 1")
    assert session.status.paused == "inside a step"
    with pytest.raises(RunFailed):
        session.run()
    session.do("set n 5")
    assert session.status.paused == "failed"
    session.advance()
    assert session.status.paused == "between steps"


def test_the_past_ends_at_the_present_or_with_a_god_event(python_model):
    session = python_model(COUNTDOWN)
    session.run(2)
    session.goto(0)
    session.advance()
    assert session.status.history == "past"
    session.advance()
    assert session.status.history == "present"
    session.back()
    assert session.status.history == "past"
    session.do("model.state = 9")
    assert session.status.history == "present"


def test_a_replay_that_leaves_its_record_has_diverged(python_model):
    session = python_model(CLOCK, history_mb=0)
    session.run(3)
    with pytest.raises(RunFailed):
        session.back()
    assert session.status.history == "diverged"
    session.advance()
    assert session.status.history == "present"


def test_only_a_paused_session_has_a_paused_state(python_model):
    events = []
    python_model(COUNTDOWN, listener=events.append).run(2)
    told = {(e.mode, e.mode.is_at_rest, e.paused) for e in events if isinstance(e, Status)}
    assert {("flat out", False, None), ("paused", True, "between steps")} <= told
    assert all((mode == "paused") == (paused is not None) for mode, _, paused in told)


def test_calls_that_go_back_give_futures(python_model):
    session = python_model(COUNTDOWN)
    session.run(2)
    assert session.wait(session.start_back()).step == 1
    assert session.start_why("model.state").result().reason == "change"
    assert session.start_goto(0).result().step == 0
    assert isinstance(session.start_back().exception(), BadInput)
    assert states(session) == ("paused", "between steps", "past")


def test_starting_to_go_back_does_not_wait_for_consent(python_model):
    class SlowUser(User):
        def ask(self, question):
            assert has_returned.wait(30)
            return answers.pop(0)

    has_returned = threading.Event()
    answers = [False, True]
    session = python_model(LOGGER)
    session.user = SlowUser()
    stop = session.advance()
    refused = session.start_back()
    has_returned.set()
    assert "consent" in str(refused.exception())
    assert session.last_stop is stop
    assert session.start_back().result().step == 0
