"""Stopping at the statement that changes a value."""

import pytest

from nldebug import BadInput
from nldebug.debugger.target import Check
from tests.netlogo.marked import where


@pytest.mark.parametrize(
    ("watched", "agent", "mark", "old", "new"),
    [
        ("[energy] of turtle 1", "turtle 1", "eat", "10", "15"),
        ("[energy] of turtle 2", "turtle 2", "a", "20", "(does not exist)"),
        ("[ycor] of turtle 0", "turtle 0", "b", "0", "2"),
        ("sum [energy] of turtles", "turtle 1", "eat", "30", "35"),
        ("total", "observer", "c", "0", "4"),
    ],
)
def test_a_watchpoint_names_the_statement_and_the_agent(world, watched, agent, mark, old, new):
    body = """
      if ticks = 2 [
        ask turtle 1 [ eat 5 ]
        ask turtle 0 [
          fd 2 ; <b>
          ask turtle 2 [ die ] ; <a>
        ]
        set total double 2 ; <c>
      ]
    """
    session = world(body)
    session.break_on_change(watched)
    (hit,) = session.run(5).hits
    assert (session.step, hit.entities) == (2, (agent,))
    assert (hit.details["old"], hit.details["new"]) == (old, new)
    assert hit.details["by"].startswith(session.places[mark] + ":")
    if mark != "a":
        assert where(session).endswith(f"@{mark}")


CHURN = """
    extensions [table]
    globals [total leader notes]
    breed [cats cat]
    breed [dogs dog]
    turtles-own [energy friend]
    cats-own [lives]
    patches-own [food]
    links-own [age]
    to setup
      set notes table:make
      create-cats 4 [ set lives 9 ]
      ask cat 0 [ create-link-with cat 1 ]
      reset-ticks
    end
    to go
      ask turtles [
        set energy deeper 2
        set food food + random 2
        set friend one-of other turtles
        if random 3 = 0 [ rt random 360 fd 1 ]
        if random 5 = 0 [ set breed one-of (list cats dogs) ]
        if random 5 = 0 and count turtles < 7 [ hatch 1 [ set energy 50 ] ]
        if random 14 = 0 [ die ]
        table:put notes (random 2) random 2
      ]
      ask links [ set age age + 1 ]
      if ticks = 1 [ create-cats 1 ]
      if random 2 = 0 [ set leader one-of turtles set total total + 1 ]
      if random 3 = 0 [ diffuse food 0.5 ]
      tick
    end
    to-report deeper [n]
      if n > 0 [ set energy deeper (n - 1) ]
      report energy + random 2
    end
"""
VARIABLES = [
    "total",
    "leader",
    "notes",
    "[energy] of turtle 1",
    "[energy] of turtle 4",
    "[friend] of turtle 2",
    "[lives] of cat 3",
    "[food] of patch 0 0",
    "[food] of turtle 1",
    "[age] of link 0 1",
]


@pytest.mark.parametrize("variable", VARIABLES)
def test_a_watched_variable_misses_nothing_that_a_look_at_every_statement_sees(
    model, opened, variable
):
    def changes(expression):
        session, found = opened(model(CHURN), seed=3, history_mb=None), []
        session.break_on_change(expression)
        while session.step < 5:
            found += [(hit.entities, hit.details) for hit in session.run(5 - session.step).hits]
        return found

    seen = changes(variable)
    assert seen
    assert seen == changes(f"first (list ({variable}))")


def test_a_watchpoint_that_is_set_at_its_statement_stops_right_after_it(world):
    session = world("ask turtle 1 [ eat 5 ]")
    session.break_at("eat", once=True)
    session.run()
    session.break_on_change("energy")
    assert (session.run().hits[0].details["new"], where(session)) == ("15", "1@eat")


@pytest.mark.parametrize(
    ("watched", "statement"),
    [("notes", "table:put notes 1 walk"), ("[food] of patch 0 1", "set food walk")],
)
def test_a_statement_that_calls_a_procedure_is_the_one_to_blame(model, opened, watched, statement):
    code = f"""
        extensions [table] globals [notes] patches-own [food]
        to setup set notes table:make crt 1 [ set heading 0 ] end
        to go ask turtles [
          {statement}
        ] end
        to-report walk fd 1 report 3 end
    """
    session = opened(model(code))
    session.break_on_change(watched)
    stop = session.run(1)
    assert (stop.inside, stop.hits[0].details["by"].endswith(statement)) == ("step", True)


def test_a_watchpoint_that_is_set_at_a_death_stops_at_the_next_statement(world):
    session = world("ask turtle 1 [\ndie ] ; <a>\nset total 1 ; <b>")
    session.break_at(session.places["a"], once=True)
    session.run()
    session.break_on_change("energy")
    assert (session.run().hits[0].entities, where(session)) == (("turtle 1",), "o@b")


def test_a_variable_is_that_of_the_chosen_frames_agent(world):
    session = world("ask turtle 0 [ ask turtle 1 [ eat 5 ] ]")
    session.break_at("eat")
    session.run()
    point = session.add_breakpoint(Check(changes="energy"), frame=2)
    assert point.check.changes == session.watch("energy", frame=2) == "[energy] of turtle 0"
    session.unwatch("energy", frame=2)
    with pytest.raises(BadInput, match="only in this call"):
        session.watch("[who] of myself")
    assert session.watched == []
