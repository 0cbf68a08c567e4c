"""Stopping inside a step. Lines are found by the marks in their comments."""

import re

import pytest

from nldebug import BadInput, Notice, Output, RunFailed
from nldebug.debugger.target import Check

WORLD = """
    __includes ["lib.nls"]
    globals [total]
    turtles-own [energy]
    to setup
      create-ordered-turtles 3 [ set energy 10 * who ] ; <make>
      reset-ticks ; <start>
    end
    to go
    BODY
      tick ; <tick>
    end
    to-report double [x]
      let result 2 * x ; <double>
      report result ; <report>
    end
"""
LIBRARY = "to eat [amount]\n  set energy energy + amount ; <eat>\n  fd 1 ; <walk>\nend\n"


@pytest.fixture
def world(model, opened, tmp_path):
    def open_(body, **options):
        (tmp_path / "lib.nls").write_text(LIBRARY)
        session = opened(model(WORLD.replace("BODY", body.strip("\n"))), **options)
        session.places = {
            mark: f"{listing.name}:{line}"
            for listing in session.listings()
            for line, text in listing.lines.items()
            for mark in re.findall(r"<([a-z]+)>", text)
        }
        return session

    return open_


def where(session):
    """As `agent@mark`, with `o` for the observer and who numbers for turtles."""
    place = session.last_stop.place
    if place is None:
        return f"step{session.step}"
    mark = re.search(r"<([a-z]+)>", place.code)[1]
    assert session.places[mark] == f"{place.file}:{place.line}"
    return f"{place.agent.replace('observer', 'o').replace('turtle ', '')}@{mark}"


NESTED = """
      ask turtle 0 [ ; <a>
        ask turtle 1 [ ; <b>
          eat 5 ; <c>
        ]
        fd 1 ; <d>
      ]
"""
IN_TURN = """
      foreach sort turtles [ t -> ; <a>
        ask t [ ; <b>
          fd 1 ; <c>
          rt 1 ; <d>
        ]
      ]
"""
SCENARIOS = {
    "into nested asks and an included file": (
        NESTED,
        "step step step step step",
        "o@a 0@b 1@c 1@eat 1@walk",
    ),
    "over an ask": (NESTED, "step step next", "o@a 0@b 0@d"),
    "over a call": (NESTED, "step step step any next", "o@a 0@b 1@c 0@d"),
    "out of a call and an ask": (
        NESTED,
        "step step step step finish finish",
        "o@a 0@b 1@c 1@eat 0@d o@tick",
    ),
    "a reporter procedure": (
        "set total double 2 ; <a>\nset total double 3 ; <b>",
        "step step step step next",
        "o@a o@double o@report o@b o@tick",
    ),
    "an anonymous procedure": (
        "let f [ x ->  ; <a>\nset total x ] ; <b>\n(run f 1) ; <c>",
        "step step step step",
        "o@a o@c o@b o@tick",
    ),
    "foreach is a loop of this frame": (
        IN_TURN,
        "step next next next next",
        "o@a o@b o@b o@b o@tick",
    ),
    "following one agent into the next step": (
        IN_TURN,
        "step step step step step step",
        "o@a o@b 0@c 0@d 0@c 0@d",
    ),
    "following whoever runs next": (
        IN_TURN,
        "any step step step step step step",
        "o@a o@b 0@c 0@d o@b 1@c",
    ),
    "carefully": (
        'carefully [ ; <a>\nerror "x" ; <b>\nset total 1 ] [ ; <c>\nset total 2 ] ; <d>',
        "step next next next",
        "o@a o@b o@d o@tick",
    ),
    "an agent that dies": (
        "ask turtle 1 [ ; <a>\ndie ; <b>\nfd 1 ] ; <c>",
        "step step step",
        "o@a 1@b o@tick",
    ),
    "several statements on a line": (
        "set total 1 let a [1 2] set total 2 ; <a>",
        "step step step step",
        "o@a o@a o@a o@tick",
    ),
    "while stops at each test": (
        "while [total < 2] [ ; <a>\nset total total + 1 ] ; <b>",
        "step next next next next next",
        "o@a o@b o@a o@b o@a o@tick",
    ),
    "a newborn's block": (
        "ask turtle 0 [ ; <a>\nhatch 1 [ ; <b>\nfd 1 ] ; <c>\nrt 1 ] ; <d>",
        "step step step finish",
        "o@a 0@b 3@c 0@d",
    ),
    "an agent that never runs again": (
        "if ticks = 0 [ ask turtle 0 [ ; <a>\nfd 1 ] ] ; <b>",
        "step step step step",
        "o@a o@a 0@b step2",
    ),
}


@pytest.mark.parametrize(("body", "commands", "expected"), SCENARIOS.values(), ids=SCENARIOS)
def test_stepping(world, body, commands, expected):
    session, follow, visited = world(body), True, []
    for command in commands.split():
        if command == "any":
            follow = False
        else:
            session.small_step(command, follow=follow)
            visited.append(where(session))
    assert " ".join(visited) == expected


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


def test_pause_stops_inside_a_step_that_never_ends_and_it_can_be_mended(world):
    session = world('print "in"\nwhile [total >= 0] [ set total total + 1 ] ; <a>')
    session.subscribe(lambda event: isinstance(event, Output) and session.pause())
    assert (session.run().inside, where(session)) == ("step", "o@a")
    session.set("total", -5)
    assert session.advance().step == 1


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
