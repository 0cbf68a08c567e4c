import gc
import threading

import pytest
from sismic.io import import_from_yaml

from nldebug import BadInput, ModelError, NldebugError, Notice, RunFailed, Status, Stop
from nldebug.debugger.statecharts import FOLDER
from tests.debugger.counter import open_counter


@pytest.fixture
def session():
    with open_counter(end=1000)[0] as session:
        yield session


@pytest.mark.parametrize("chart", sorted(FOLDER.glob("*.yaml")), ids=lambda path: path.name)
def test_every_statechart_is_well_formed(chart):
    assert import_from_yaml(filepath=chart).validate()


@pytest.mark.parametrize(
    ("limits", "reason", "step"),
    [
        ({"steps": 70}, "steps", 70),
        ({"steps": 0}, "steps", 0),
        ({"until": "n == 33"}, "until", 33),
        ({"until": "n == 0"}, "until", 0),
        ({"until_time": 2.5}, "time", 25),
        ({"steps": 5, "until": "n == 33"}, "steps", 5),
        ({}, "finished", 1000),
    ],
)
def test_a_run_ends_at_its_first_limit(session, limits, reason, step):
    stop = session.run(**limits)
    assert (stop.reason, stop.step, session.evaluate("n")) == (reason, step, step)


@pytest.mark.parametrize(
    "limits", [{"steps": -1}, {"steps": 1.5}, {"realtime": 0}, {"until": "n =="}]
)
def test_a_bad_limit_is_refused_and_the_session_goes_on(session, limits):
    with pytest.raises(BadInput):
        session.run(**limits)
    assert session.advance().step == 1


def test_pause_takes_effect_within_a_slice():
    session, _, clock = open_counter()
    clock.alarms[1005.0] = session.pause
    assert session.run().reason == "paused"
    assert 1005 <= clock.now() <= 1005.05


def test_breakpoints_and_god_events_work_while_running(session):
    heard = threading.Event()
    session.do("n = 1001")
    session.subscribe(lambda event: heard.set())
    run = session.start()
    heard.wait()
    with pytest.raises(BadInput, match="Pause it first"):
        session.advance()
    session.break_if("n < 0")
    session.do("n = -10")
    assert (run.result().reason, session.evaluate("n")) == ("breakpoint", -9)


def test_reset_while_running_ends_the_run_and_keeps_the_breakpoints():
    session, _, _ = open_counter()
    session.break_if("n == 2")
    session.run()
    run = session.start()
    assert (session.reset().step, run.result().reason) == (0, "paused")
    assert session.breakpoints[0].hits == 0
    assert session.run().step == 2


def test_hit_counts_skipping_and_once_only(session):
    session.break_if("n % 10 == 0", skip=2)
    session.break_if("n % 7 == 0", once=True)
    assert [session.run().step for _ in range(3)] == [7, 30, 40]
    assert [(point.hits, point.enabled) for point in session.breakpoints] == [(4, True), (1, False)]


def test_toggle_and_delete(session):
    first, second = session.break_if("n % 2 == 0"), session.break_if("n % 2 == 0")
    assert [hit.breakpoint.number for hit in session.run().hits] == [1, 2]
    session.disable(first.number)
    session.delete(second.number)
    assert session.run(10).reason == "steps"
    session.enable(first.number)
    assert session.run().step == 14
    assert session.break_if("False").number == 3
    with pytest.raises(BadInput, match="no breakpoint 2"):
        session.delete(2)


def test_a_breakpoint_on_something_gone_is_disabled_and_the_run_goes_on(session):
    events = []
    session.subscribe(events.append)
    session.do("extra = 1")
    session.break_if("extra > 1")
    session.do("del extra")
    assert (session.run(50).step, session.breakpoints[0].enabled) == (50, False)
    assert sum(isinstance(event, Notice) for event in events) == 1


def test_an_assertion_is_checked_after_reset(session):
    session.require("n > 0")
    assert session.advance(3).step == 3
    with pytest.raises(RunFailed, match="Assertion failed: n > 0\n  at step 0"):
        session.reset()


def test_an_assertion_that_fails_to_run_ends_the_run_the_first_time(session):
    session.require("1 / (n - 4) < 9")
    with pytest.raises(RunFailed, match="division by zero") as raised:
        session.run()
    assert (raised.value.stop.reason, session.step) == ("error", 4)


def test_a_failure_lists_the_god_events_that_led_to_it(session):
    session.advance(2)
    session.do("n = None")
    with pytest.raises(RunFailed, match=r"after step 2: do n = None\nRepeat .* '2.*: do n = None'"):
        session.run()


def test_a_failing_watch_shows_its_error_in_place(session):
    session.watch("1 / n")
    assert isinstance(session.watches()["1 / n"], ModelError)
    session.advance(2)
    assert session.watches() == {"1 / n": 0.5}


def test_listeners_hear_the_status_and_then_the_stop(session):
    events = []
    unsubscribe = session.subscribe(events.append)
    session.advance(2)
    unsubscribe()
    session.advance()
    assert [type(event) for event in events] == [Status, Status, Stop]
    assert [event.mode for event in events[:2]] == ["flat out", "paused"]


def test_a_listener_that_fails_or_calls_back_does_not_end_the_session(session):
    events = []
    session.subscribe(events.append)
    session.subscribe(lambda event: session.evaluate("n"))
    assert session.advance(2).step == 2
    assert sum("cannot wait" in str(event) for event in events) == 1


def test_what_the_target_cannot_do_is_refused(session):
    with pytest.raises(BadInput, match="whole steps"):
        session.small_step()
    with pytest.raises(BadInput, match="no ports"):
        session.inject("in", 1)


def test_closing_mid_run_and_forgetting_both_release_the_target():
    session, target, _ = open_counter()
    run = session.start()
    session.close()
    assert (run.result().reason, target.variables) == ("paused", None)
    with pytest.raises(BadInput, match="closed"):
        session.advance()
    session, target, _ = open_counter()
    del session
    gc.collect()
    assert target.variables is None


def test_cancelling_a_runs_future_does_not_end_the_session(session):
    run = session.start(500)
    assert not run.cancel()
    assert session.wait(run).step == 500


def test_a_fault_that_ends_the_sessions_thread_leaves_nobody_waiting():
    session, target, _ = open_counter()
    target.pace = None
    with pytest.raises(NldebugError, match="broken down"):
        session.run(realtime=1)
    with pytest.raises(BadInput, match="closed"):
        session.run()
