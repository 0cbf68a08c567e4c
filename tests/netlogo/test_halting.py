"""Code that was abandoned part-way cannot be replayed, and that loses no history unannounced."""

import threading

import pytest

from nldebug import BadInput, NldebugError, Notice, RunFailed
from nldebug.prompt.asking import TextUser

ASKS_IN_STEP_4 = """
    globals [n]
    to setup end
    to go set n n + 1 if n = 4 [ let name user-input "Name?" ] end
"""


def press_ctrl_c(_prompt):
    raise KeyboardInterrupt


@pytest.fixture
def halted(model, opened):
    """Step 4 was halted at its question, after it had counted. With no snapshots to go by."""
    session = opened(model(ASKS_IN_STEP_4), history_mb=0)
    session.user = TextUser(session, lambda _: None, press_ctrl_c, asks_again=False)
    with pytest.raises(KeyboardInterrupt):
        session.run()
    assert (session.last_stop.abandoned, session.last_stop.failure) == ("step", None)
    session.user = TextUser(session, lambda _: None, lambda _: "Ada", asks_again=False)
    return session


def test_a_halted_step_with_nothing_after_it_is_simply_run_again(halted):
    halted.back(2)
    assert (halted.advance(4).step, halted.evaluate("n")) == (6, 6)
    assert (halted.goto(1).step, halted.goto(6).step) == (1, 6)


def test_what_followed_a_halt_is_given_up_only_at_the_second_try(halted):
    halted.advance(3)
    halted.set("n", 100)
    halted.goto(1)
    with pytest.raises(BadInput, match="Step 4 was halted part-way"):
        halted.goto(5)
    with pytest.raises(RunFailed, match="forgets the one that reached step 6"):
        halted.advance(5)
    assert (halted.step, halted.status.furthest, len(halted.journal_ahead)) == (3, 6, 1)
    assert (halted.advance(2).step, halted.evaluate("n"), halted.journal_ahead) == (5, 5, [])


def test_no_search_leads_through_a_halted_step(halted):
    halted.advance()
    halted.break_if("n = 1")
    for search in (halted.step_back, halted.reverse_continue, lambda: halted.why("n")):
        with pytest.raises(BadInput, match="Go to step 3 or before it"):
            search()
        assert (halted.step, halted.evaluate("n")) == (4, 5)


def test_undo_does_not_replay_through_a_halt(halted):
    halted.set("n", 7)
    with pytest.raises(BadInput, match="Step 4 was halted"):
        halted.undo()
    assert (halted.step, halted.evaluate("n"), len(halted.journal)) == (3, 7, 1)


def test_a_replay_file_says_that_it_ends_before_the_halt(halted, events, tmp_path):
    halted.advance(2)
    halted.save(tmp_path / "run.nlreplay")
    assert "ends before it" in [each.text for each in events if isinstance(each, Notice)][-1]


def test_undo_takes_back_a_god_event_that_was_halted(model, opened):
    session = opened(model("globals [n] to setup end to go end"))
    session.set("n", 1)
    session.advance(2)
    with pytest.raises(NldebugError, match="Timed out"), session.time_limit(0.1):
        session.do("loop [ set n n + 1 ]")
    assert session.journal[-1].description == "do loop [ set n n + 1 ] (halted part-way)"
    with pytest.raises(BadInput, match="may be the cause"):
        session.why("n")
    assert (session.undo().step, session.evaluate("n"), len(session.journal)) == (2, 1, 1)


def test_consent_can_be_given_in_text_from_any_thread(start, tmp_path):
    (path := tmp_path / "writer.py").write_text(
        "from nldebug.devs import AtomicDEVS\n"
        "class Writer(AtomicDEVS):\n"
        "    def timeAdvance(self): return 1\n"
        "    def intTransition(self): open(__file__ + '.log', 'w').close()\n"
    )
    session = start(path)
    session.user = TextUser(session, lambda _: None, lambda _: "yes", asks_again=False)
    session.advance(2)
    caller = threading.Thread(target=session.back, daemon=True)
    caller.start()
    caller.join(30)
    assert session.step == 1
