"""Breakpoints, log points and coverage on statements."""

import re

import pytest

from nldebug import BadInput, Notice, Output
from nldebug.debugger.target import Check
from tests.netlogo.marked import LIBRARY, WORLD, where


@pytest.mark.parametrize(
    "condition",
    [
        "who = 2 and ticks = 3",
        "share = 23",
        "portion = 23",
        "any? (turtle-set self) with [share = 23]",
        "not empty? filter [x -> x = share] [23]",
        "random 1 + share = 23",
        "double share = 46",
        "[who] of myself = 0 and share = 23",
    ],
)
def test_a_condition_sees_the_agent_and_its_locals(world, condition):
    body = """
      let now ticks
      ask turtle 0 [ ask other turtles [
        let share 10 * who + now
        foreach (list share) [ portion ->
          eat 1 ; <a>
        ]
      ] ]
    """
    session = world(body)
    session.break_at(session.places["a"], condition)
    stop = session.run(10)
    assert (stop.step, stop.hits[0].entities, stop.inside) == (3, ("turtle 2",), "step")
    assert session.run(7).reason == "steps"


def test_stops_inside_steps_do_not_change_the_run(world, tmp_path):
    body = """
      ask turtles [ rt random 90 eat random 5 if random 9 = 0 [ hatch 1 [ ] ] ]
      ask-concurrent turtles [ fd 2 set energy energy + random 2 ] ; <a>
      set total [x -> x + double 1]
    """
    plain, probed = world(body), world(body)
    plain.run(4)
    probed.break_at("eat", "one-of turtles = self")
    probed.break_at(probed.places["a"])
    probed.log_at(probed.places["walk"], "shuffle [1 2 3]")
    probed.break_on_change("[energy] of turtle 1")
    while probed.step < 4:
        if probed.run(4 - probed.step).inside:
            probed.evaluate("[random 9] of turtles")
            probed.small_step(follow=False)
    exports = []
    for session in (plain, probed):
        session.export_world(tmp_path / "world.csv")
        exports.append((tmp_path / "world.csv").read_text().partition("RANDOM STATE")[2])
    assert exports[0] == exports[1]


def test_a_log_point_prints_and_goes_on(world, events):
    session = world("foreach sort turtles [ t -> ask t [ type who eat 4 ] ]")
    session.log_at("lib.nls:3", "energy + amount", "who > 0")
    assert session.advance().reason == "steps"
    assert "".join(event.text for event in events if isinstance(event, Output)) == (
        "01lib.nls:3 turtle 1: energy + amount = 18\n2lib.nls:3 turtle 2: energy + amount = 28\n"
    )
    assert session.breakpoints[0].hits == 2


def test_a_log_point_can_be_a_text_with_expressions_in_it(world, events):
    session = world("ask turtle 1 [ eat 4 ]")
    log = '{self} {"ate"} {amount}, {1 / (who - 1)} {}'
    session.add_breakpoint(Check(place="eat", log=log, is_template=True))
    session.advance()
    (text,) = (event.text for event in events if isinstance(event, Output))
    assert re.fullmatch(r"\(turtle 1\) ate 4, \(fails: Division by zero.*\) {}\n", text)
    with pytest.raises(BadInput, match="AMONT"):
        session.add_breakpoint(Check(place="eat", log="ate {amont}", is_template=True))


def test_questions_do_not_trip_breakpoints(world):
    session = world("")
    session.break_at("double")
    session.break_if("double ticks = 4")
    session.do("set total double 1")
    assert session.evaluate("double 2") == 4
    assert [hit.breakpoint.number for hit in session.run().hits] == [2]


def test_a_breakpoint_in_setup(world):
    session = world("")
    session.break_at(session.places["start"])
    assert (session.reset().inside, where(session)) == ("setup", "o@start")
    session.do("create-turtles 1")
    assert (session.advance().step, session.evaluate("count turtles")) == (1, 4)


def test_a_breakpoint_between_steps_can_be_added_inside_one(world):
    session = world("set total total + 1 ; <a>")
    session.break_at(session.places["a"], "ticks = 500", once=True)
    assert session.run().step == 500
    session.break_if("total = 501")
    assert session.run().step == 501


def test_a_line_with_no_statement_means_the_next_one(world):
    session = world("; <comment>\n\nset total 1 ; <a>")
    assert session.break_at(session.places["comment"]).check.place == session.places["a"]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (Check(place="1"), "no statement at"),
        (Check(place="999"), "no statement at"),
        (Check(place="other.nls:2"), "not one of the model's files"),
        (Check(place="eet"), "Did you mean eat"),
        (Check("amont > 1", place="eat"), "AMONT"),
        (Check("result > 1", place="double"), "RESULT"),
        (Check(place="eat", log='runresult "1"'), "could change the run"),
    ],
)
def test_bad_breakpoints_are_refused(world, check, message):
    with pytest.raises(BadInput, match=message):
        world("").add_breakpoint(check)


@pytest.mark.parametrize("condition", ["1 / (ticks - 3) > 5", "ifelse-value ticks = 3 [1] [false]"])
def test_a_failing_condition_pauses_there_and_does_not_fail_the_model(world, events, condition):
    session = world("ask turtles [ eat 1 ]")
    session.break_at("eat", condition)
    assert (session.run(9).step, session.breakpoints[0].enabled) == (3, False)
    assert sum(isinstance(event, Notice) for event in events) == 1
    assert session.run(6).reason == "steps"


def test_a_condition_that_suits_only_some_callers_does_not_fail_the_model(world, events):
    session = world("ask turtles [ set energy double 1 ]\nset total double 2")
    session.break_at("double", "energy < 0")
    assert (session.run(2).reason, where(session)) == ("paused", "o@double")
    assert session.run(2).reason == "steps"


def test_coverage(command, model, engine_options, tmp_path, line_of):
    (tmp_path / "lib.nls").write_text(LIBRARY)
    path = model(WORLD.replace("BODY", "if ticks > 5 [\nask turtles [ eat 1 ] ]"))
    out = tmp_path / "lcov.info"
    watched = ["--assert", "double 1 = 2"]
    assert (
        command("run", path, "--steps", 2, "--coverage", out, *watched, *engine_options).status == 0
    )
    main, library = (record.split() for record in out.read_text().split("end_of_record")[:2])
    marks = {"<make>": 1, "<start>": 1, "if ticks": 1, "eat 1": 0, "<tick>": 1, "<double>": 0}
    assert main[1] == f"SF:{path}"
    assert main[2:-3] == [f"DA:{line_of(path, mark)},{ran}" for mark, ran in marks.items()]
    assert library[2:] == ["DA:2,0", "DA:3,0", "LF:2", "LH:0"]


def test_a_stop_at_a_link_maker_does_not_skip_its_block(world):
    session = world(
        "ask turtle 0 [\ncreate-links-with other turtles [ ; <a>\nset total total + 1 ] ]"
    )
    session.break_at(session.places["a"])
    session.run()
    assert (session.advance().step, session.evaluate("total")) == (1, 2)
