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


def test_pause_stops_inside_a_step_that_never_ends_and_it_can_be_mended(world):
    session = world('print "in"\nwhile [total >= 0] [ set total total + 1 ] ; <a>')
    session.subscribe(lambda event: isinstance(event, Output) and session.pause())
    assert (session.run().inside, where(session)) == ("step", "o@a")
    session.set("total", -5)
    assert session.advance().step == 1
