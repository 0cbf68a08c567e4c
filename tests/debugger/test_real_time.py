import pytest
from pytest import approx

from nldebug import BadInput, Status
from tests.debugger.counter import open_counter


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_computing_time_causes_no_drift(scale):
    session, target, _ = open_counter(cost=0.03)
    session.run(300, realtime=scale)
    assert target.started == approx([step / 10 / scale for step in range(300)], abs=1e-6)


def test_the_scale_changes_mid_run_with_no_jump():
    session, target, clock = open_counter()
    clock.alarms[1000.25] = lambda: session._thread.submit("scale", 2.0)
    session.run(6, realtime=1)
    assert target.started == approx([0, 0.1, 0.2, 0.275, 0.325, 0.375], abs=1e-6)


def test_resuming_after_a_pause_causes_no_burst():
    session, target, clock = open_counter()
    clock.alarms[1000.25] = session.pause
    assert session.run(realtime=1).step == 3
    clock.time = 1060.0
    session.run(3, realtime=1)
    assert target.started[3:] == approx([60, 60.1, 60.2], abs=1e-6)


def test_a_model_that_cannot_keep_up_shows_its_lag():
    events = []
    session, _, _ = open_counter(cost=0.15, listeners=[events.append])
    session.run(21, realtime=1)
    lags = [event.lag for event in events if isinstance(event, Status)]
    assert max(lags) == approx(19 * 0.05)
    assert session.status.lag == 0


def test_one_slow_step_is_made_up_for():
    session, target, clock = open_counter()
    clock.alarms[1000.1005] = lambda: setattr(clock, "time", clock.time + 0.35)
    session.run(10, realtime=1)
    assert target.started[2] > 0.45
    assert target.started[5:] == approx([0.5, 0.6, 0.7, 0.8, 0.9], abs=1e-6)


def test_switching_between_flat_out_and_real_time():
    session, _, _ = open_counter()
    with pytest.raises(BadInput, match="not running"):
        session.set_scale(2)
    run = session.start()
    session.set_scale(3)
    assert (session.status.mode, session.status.scale) == ("real time", 3)
    session.set_scale(None)
    assert session.status.mode == "flat out"
    session.pause()
    assert run.result().reason == "paused"
