"""The frames of a parked or failed step, and god events in them."""

import pytest

from nldebug import BadInput, RunFailed


def stack(session):
    return [
        (frame.place.procedure, frame.place.agent, frame.asked_by, dict(frame.locals))
        for frame in session.frames()
    ]


DEEP = """
      let outer 1
      if true [ let hidden 0 ]
      ask turtle 0 [ ; <a>
        let mine 2
        foreach [3] [ item3 ->
          carefully [
            ask turtle 1 [ let inner item3 + mine eat inner ] ; <b>
          ] [ ]
        ]
      ]
      set total total + outer
"""


def test_where_shows_each_frames_agent_asker_and_locals(world):
    session = world(DEEP)
    session.break_at("eat")
    session.run()
    assert stack(session) == [
        ("eat", "turtle 1", "turtle 0", {"amount": 5}),
        ("go", "turtle 1", "turtle 0", {"outer": 1, "mine": 2, "item3": 3, "inner": 5}),
        ("go", "turtle 0", "observer", {"outer": 1, "mine": 2, "item3": 3}),
        ("go", "observer", None, {"outer": 1}),
    ]
    lines = [f"{frame.place.file}:{frame.place.line}" for frame in session.frames()]
    assert lines == [session.places[mark] for mark in ("eat", "b", "b", "a")]


def test_the_stack_of_a_reporter_run_for_other_agents(world):
    session = world("ask turtle 0 [ set total [double who] of turtle 2 ]")
    session.break_at("double")
    session.run()
    assert [frame[:3] for frame in stack(session)] == [
        ("double", "turtle 2", "turtle 0"),
        ("go", "turtle 0", "observer"),
        ("go", "observer", None),
    ]


def test_questions_and_god_events_in_any_frame(world):
    session = world(DEEP)
    session.break_at("eat")
    session.run()
    assert session.evaluate("(list who amount [who] of myself)") == [1, 5, 0]
    assert session.evaluate("(list who map [x -> x + mine] [1])", frame=2) == [0, [3]]
    assert session.inspect("self", frame=2).name == "turtle 0"
    with pytest.raises(BadInput, match="AMOUNT"):
        session.evaluate("amount", frame=1)
    with pytest.raises(BadInput, match="no frame 4"):
        session.evaluate("1", frame=4)
    session.assign("amount 100")
    session.set("outer", 7, frame=3)
    session.do("set mine 9", frame=2)
    session.do("create-turtles 1")
    assert session.evaluate("mine", frame=1) == 9
    assert session.advance().step == 1
    assert session.evaluate("(list [energy] of turtle 1 total count turtles)") == [110, 7, 4]


def test_a_runtime_error_stops_in_the_failing_frame(world):
    session = world('let word1 "x"\nask turtle 2 [ let part 1 set total part + double word1 ]')
    with pytest.raises(RunFailed):
        session.advance()
    assert stack(session) == [
        ("double", "turtle 2", "observer", {"x": "x"}),
        ("go", "turtle 2", "observer", {"word1": "x", "part": 1}),
        ("go", "observer", None, {"word1": "x"}),
    ]
    assert session.evaluate("list x energy") == ["x", 20]


def test_the_stack_of_a_reporter_that_the_observer_has_others_run(world):
    session = world("set total [double who] of turtle 2")
    session.break_at("double")
    session.run()
    assert [frame[:3] for frame in stack(session)] == [
        ("double", "turtle 2", "observer"),
        ("go", "observer", None),
    ]


@pytest.mark.parametrize(
    ("event", "total"),
    [("die", 10), ("ask turtle 1 [ die ]", 10), ("ask myself [ die ]", 1), ("clear-turtles", 0)],
)
def test_an_agent_killed_by_a_god_event_does_no_more(world, event, total):
    body = "ask turtle 0 [ ask turtle 1 [ eat 1 set total total + 1 ] fd 1 set total total + 10 ]"
    session = world(body)
    session.break_at("eat")
    session.run()
    session.do(event)
    assert (session.advance().step, session.evaluate("total")) == (1, total)


@pytest.mark.parametrize(
    ("event", "frame"), [('set total "x"', 0), ('set energy "x"', 0), ('set share "x"', 2)]
)
def test_a_god_event_can_give_a_new_type_inside_a_step(world, event, frame):
    session = world("let share 1\nask turtle 0 [ eat 1 ]\nset total total * share")
    session.break_at("eat")
    session.run()
    session.do(event, frame=frame)
    with pytest.raises(RunFailed, match='expected input to be a number but got the string "x"'):
        session.advance()


def test_a_local_with_a_new_type_is_minded_in_later_steps(world):
    session = world("let share 1\nif ticks > 0 [ print total * 2 ]\nset total share ; <a>")
    session.break_at(session.places["a"], once=True)
    session.run()
    session.do("set share [1]", frame=0)
    with pytest.raises(RunFailed, match="expected input to be a number but got the list"):
        session.run(2)


def test_an_anonymous_procedure_shares_the_local_that_is_set(world):
    session = world("let share 1\nlet f [ -> share ]\nset total runresult f ; <a>")
    session.break_at(session.places["a"])
    session.run()
    session.set("share", 5, frame=0)
    assert (session.advance().step, session.evaluate("total")) == (1, 5)
