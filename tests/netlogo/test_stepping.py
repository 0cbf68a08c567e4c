"""Stepping by statement, and pausing inside a step."""

import pytest

from nldebug import Output
from tests.netlogo.marked import where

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


CROWD = """
      create-turtles 150 ; <a>
      ask turtles [ ; <b>
        eat 1 ; <c>
        ask patch-here [ set pcolor double 1 ] ; <d>
      ]
      ask turtle 0 [ eat 2 ] ; <e>
"""


def test_stepping_over_a_crowd_ends_where_it_would_over_a_few(world):
    session = world(CROWD)
    visited = [where(session) for kind in ("step", "next", "next") if session.small_step(kind)]
    session.do("set total 5")
    visited += [where(session) for _ in range(2) if session.small_step()]
    assert visited == ["o@a", "o@b", "o@e", "0@e", "0@eat"]
    session.step_back(follow=False)
    session.step_back(follow=False)
    assert (where(session), session.evaluate("total")) == ("o@e", 5)


def test_a_breakpoint_and_a_followed_agent_are_met_in_a_crowd(world):
    session = world(CROWD)
    session.break_at("eat", "count turtles with [energy mod 10 = 1] = 100", once=True)
    assert [session.small_step("next").reason for _ in range(3)][-1] == "breakpoint"
    session.small_step("finish")
    assert where(session).endswith("@d")
    session.small_step("finish")
    assert where(session) == "o@e"


def test_an_agent_is_followed_past_a_crowd(world):
    body = """
      create-turtles 600
      ask turtle 0 [
        rt 1 ; <a>
      ]
      foreach reverse sort turtles [ t -> ask t [
        eat 1 ; <b>
      ] ]
    """
    session = world(body)
    session.break_at(session.places["a"], once=True)
    session.run()
    visited = [where(session) for _ in range(2) if session.small_step()]
    assert (visited, session.evaluate("[energy] of turtle 1")) == (["0@b", "0@eat"], 11)


def test_next_over_a_crowd_that_runs_the_same_procedure(model, opened):
    code = """
        to setup crt 300 end
        to go ask turtle 0 [ set label total ] end
        to-report total
          let below sum [total] of other turtles with [[who] of myself = 0]
          report below + 1
        end
    """
    session = opened(model(code))
    session.break_at("total", "who = 0", once=True)
    session.run()
    place = session.small_step("next").place
    assert (session.step, place.agent, place.code.strip()) == (0, "turtle 0", "report below + 1")


def test_pause_stops_inside_a_step_that_never_ends_and_it_can_be_mended(world):
    session = world('print "in"\nwhile [total >= 0] [ set total total + 1 ] ; <a>')
    session.subscribe(lambda event: isinstance(event, Output) and session.pause())
    assert (session.run().inside, where(session)) == ("step", "o@a")
    session.set("total", -5)
    assert session.advance().step == 1
