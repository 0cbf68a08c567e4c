import pytest

from nldebug import BadInput, Frame, NldebugError, Output, RunFailed
from tests.modelling import button

WANDERING = """
    breed [cats cat]
    turtles-own [energy]
    to setup clear-all create-cats 20 [ set energy random 9 ] reset-ticks end
    to go
      ask cats [
        rt random 90 fd 1
        if random 10 = 0 [ hatch 1 ]
        if random 10 = 0 [ die ]
      ]
      tick
    end
"""


def test_watching_changes_nothing(model, opened, tmp_path):
    path = model(WANDERING)
    plain, watched = opened(path), opened(path)
    plain.run(30)
    watched.require("sum [random 5] of cats >= 0")
    watched.break_if("random-float 1 > 2", among="n-of 3 cats")
    watched.break_on("birth", "cats")
    watched.break_on("death")
    watched.watch("one-of cats")
    watched.sample(["mean [xcor] of cats", "shuffle [1 2 3]"])
    while watched.step < 30:
        watched.run(30 - watched.step)
        watched.watches()
        watched.table("n-of 5 turtles")
    assert watched.evaluate("__random-state") == plain.evaluate("__random-state")
    assert watched.table("turtles").equals(plain.table("turtles"))


@pytest.mark.parametrize(
    "go", ["go", "if ticks = 2 [ stop ] tick"], ids=["in the procedure", "in the button"]
)
def test_stop_in_go_finishes_the_model_and_that_step_counts(model, opened, go):
    code = "to setup reset-ticks end to go if ticks = 2 [ stop ] tick end"
    session = opened(model(code, button(go, "go", forever=True)))
    stop = session.run()
    assert (stop.reason, stop.step, stop.time) == ("finished", 3, 2)
    with pytest.raises(BadInput, match="has finished"):
        session.advance()
    session.do("reset-ticks")
    assert session.advance().step == 4


def test_stop_deeper_down_does_not_finish_the_model(model, opened):
    code = "to setup crt 1 end to go ask turtles [ stop ] rest end to rest stop end"
    assert opened(model(code)).run(5).reason == "steps"


def test_a_model_without_ticks(model, opened):
    session = opened(model("globals [n] to setup end to go set n n + 1 end"))
    stop = session.run(until="n = 4")
    assert (stop.reason, stop.step, stop.time) == ("until", 4, None)
    with pytest.raises(BadInput, match="never ticks"):
        session.run(until_time=10)


def test_fractional_ticks(model, opened):
    session = opened(model("to setup reset-ticks end to go tick-advance 0.25 end"))
    stop = session.run(until_time=1.6)
    assert (stop.reason, stop.step, stop.time) == ("time", 7, 1.75)
    assert session.run(until_time=1).step == 7


def test_a_long_run_ends_on_its_exact_step(model, opened):
    session = opened(model("to setup reset-ticks end to go tick end"))
    assert session.run(200_001).time == 200_001


def test_ask_concurrent_runs_inside_a_step(model, opened):
    code = "to setup cro 2 reset-ticks end to go ask-concurrent turtles [ fd 2 ] tick end"
    session = opened(model(code))
    session.run(2)
    assert session.evaluate("[ycor] of turtle 0") == 4


def test_record_gives_the_value_at_every_step(model, opened):
    code = """
        extensions [table]
        globals [seen]
        to setup set seen table:make reset-ticks end
        to go table:put seen ticks true tick end
    """
    frame = opened(model(code)).record("ticks * 2", "seen", "1 / (ticks - 1)", steps=2)
    assert frame["ticks * 2"].tolist() == [0, 2, 4]
    assert frame["seen"].tolist() == [{}, {0: True}, {0: True, 1: True}]
    assert frame["1 / (ticks - 1)"].isna().tolist() == [False, True, False]
    assert frame["time"].tolist() == frame.index.tolist() == [0, 1, 2]


def test_a_runtime_error_says_where(model, opened, tmp_path, line_of):
    (tmp_path / "move.nls").write_text(
        "to move\n  fd 1\n  fd pace\nend\nto-report pace\n  report 1 / (who + ticks - 11)\nend\n"
    )
    path = model("""
        __includes ["move.nls"]
        breed [ants ant]
        to setup create-ants 10 reset-ticks end
        to go
          foreach [1] [
            ask ants [ move ]
          ]
          tick
        end
    """)
    session = opened(path, seed=5)
    with pytest.raises(RunFailed) as raised:
        session.run()
    stop, failure = raised.value.stop, raised.value.stop.failure
    assert (stop.reason, stop.step, stop.abandoned) == ("error", 2, "step")
    assert (failure.message, failure.agent) == ("Division by zero.", "ant 9")
    assert (failure.file, failure.line) == ("move.nls", 6)
    assert failure.stack == (
        Frame("pace", "move.nls", 6),
        Frame("move", "move.nls", 3),
        Frame("go", path.name, line_of(path, "ask ants")),
    )
    assert "--seed 5 --steps 3" in str(raised.value)
    assert session.evaluate("count ants") == 10
    session.do("ask ants with [who > 6] [ die ]")
    assert session.advance().step == 3


@pytest.mark.parametrize(
    "statement",
    [
        "ask turtles with [broken] [ fd 1 ]",
        "print map [x -> broken] [1]",
        'run "print broken"',
        "while [broken] [ ]",
    ],
)
def test_the_stack_through_blocks(model, opened, line_of, statement):
    path = model(
        f"to setup crt 1 end\nto go\n  fine\n  {statement}\nend\n"
        "to fine end\nto-report broken\n  report first sort no-turtles\nend"
    )
    with pytest.raises(RunFailed) as raised:
        opened(path).advance()
    assert [(frame.name, frame.line) for frame in raised.value.stop.failure.stack] == [
        ("broken", line_of(path, "report first")),
        ("go", line_of(path, statement)),
    ]


def test_an_error_in_a_stored_reporter_points_at_its_text(model, opened, tmp_path):
    (tmp_path / "lib.nls").write_text("\nto setup\n  set f [x -> 1 / x]\nend\n")
    path = model('__includes ["lib.nls"] globals [f]\nto go print (runresult f 0) end')
    with pytest.raises(RunFailed) as raised:
        opened(path).advance()
    failure = raised.value.stop.failure
    assert (failure.file, failure.line, failure.stack[-1].name) == ("lib.nls", 3, "go")


def test_endless_recursion_is_an_error(model, opened):
    code = "to setup end to go print down end to-report down report 1 + down end"
    with pytest.raises(RunFailed, match="recursion too deep") as raised:
        opened(model(code)).advance()
    assert len(str(raised.value).splitlines()) < 30


def test_user_input_with_nobody_to_answer(model, opened):
    with pytest.raises(RunFailed, match="user input"):
        opened(model('to setup end to go print user-input "Name?" end')).advance()


@pytest.mark.parametrize(
    "endless", ["loop [ ]", "ask turtles [ loop [ carefully [ fd 1 ] [ ] ] ]", "while [true] [ ]"]
)
def test_a_time_limit_parks_an_endless_step_and_says_where(model, opened, line_of, endless):
    path = model(f"to setup crt 1 reset-ticks end\nto go if ticks = 2 [\n{endless}\n] tick end")
    session = opened(path)
    session.run(2)
    with pytest.raises(RunFailed, match="Timed out") as raised, session.time_limit(0.05):
        session.run()
    stop = raised.value.stop
    assert (stop.reason, stop.step, stop.failure.line) == ("timeout", 2, line_of(path, endless))
    assert session.reset().step == 0


def test_a_time_limit_abandons_a_step_that_cannot_be_parked(model, opened):
    session = opened(model("to setup reset-ticks end to go if ticks = 0 [ wait 1000 ] tick end"))
    with pytest.raises(RunFailed, match="Timed out"), session.time_limit(0.05):
        session.run()
    session.do("tick")
    assert session.advance(2).time == 3


def test_a_time_limit_gets_out_of_an_endless_expression(model, opened):
    session = opened(model("to setup end to go end to-report never loop [ ] report 0 end"))
    with pytest.raises(NldebugError, match="Timed out"), session.time_limit(0.05):
        session.evaluate("never")
    assert session.evaluate("1 + 1") == 2


def test_each_session_has_its_own_world_and_output(model, opened):
    path = model("to setup reset-ticks end to go tick type ticks end")
    heard = [], []
    sessions = [opened(path, listener=each.append) for each in heard]
    runs = [session.start(steps) for session, steps in zip(sessions, (3, 5), strict=True)]
    assert [run.result().time for run in runs] == [3, 5]
    printed = ["".join(e.text for e in each if isinstance(e, Output)) for each in heard]
    assert printed == ["123", "12345"]


def test_closing_completes_the_files_that_the_model_left_open(model, opened, tmp_path):
    session = opened(model('to setup file-open "out.txt" end to go file-print 7 end'))
    session.run(2)
    session.close()
    assert (tmp_path / "out.txt").read_text() == "7\n7\n"


def test_a_listener_that_asks_while_the_model_prints_is_refused(model, opened, events):
    session = opened(model("to setup end to go print 1 end"))
    session.subscribe(lambda event: isinstance(event, Output) and session.evaluate("1"))
    assert session.advance().step == 1
    assert any("cannot wait" in getattr(event, "text", "") for event in events)


def test_the_repeat_command_passes_an_earlier_error(model, opened):
    session = opened(model("globals [n] to setup end to go set n n + 1 print 1 / (n mod 3) end"))
    with pytest.raises(RunFailed) as first:
        session.run()
    assert "--after" not in str(first.value)
    with pytest.raises(RunFailed, match="--after '2: try advance' --steps 5"):
        session.run()
