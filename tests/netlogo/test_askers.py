"""Both engines name the same agent for an error, and the same askers in its frames."""

import pytest

import nldebug
from nldebug import NldebugError, RunFailed
from tests.modelling import write_model

DECLARATIONS = """
breed [ shops shop ] breed [ people person ] people-own [ age ] patches-own [ soil ]
globals [ shape-number gone result ]
to setup set shape-number -1 populate reset-ticks end
to populate
  clear-turtles random-seed 1
  create-people 4 [ set age 20 ] create-shops 2
  ask person 0 [ create-links-with shops ]
  create-people 1 [ set gone self die ]
end
to-report bad
  report 1 / (ticks - ticks) ; <report>
end
to act
  set result 1 / (ticks - ticks) ; <command>
end
to-report relay
  report sum [ bad ] of shops
end
to-report asking
  ask shop 4 [ act ]
  report 1
end
to-report careful
  carefully [ error "" ] [ act ]
  report 1
end
to-report made report [ -> age ] end
to-report zero report 0 end
to-report same [ x ] report x end
"""
CALLS = [
    "ask people [ act ]",
    "ask people [ carefully [ error 1 ] [ ask shops [ act ] ] ]",
    "ask people [ ask shops [ foreach [ 1 ] [ -> ask patch-here [ act ] ] ] ]",
    "ask people [ ask shops [ act ] ]",
    "ask people [ ask self [ act ] ]",
    "ask people [ ask patch-here [ ask shops-here [ act ] ] ]",
    "ask people [ ask my-links [ act ] ]",
    "ask people [ hatch-shops 1 [ act ] ]",
    "ask patches [ sprout-people 1 [ act ] ]",
    "create-shops 2 [ ask people [ act ] ]",
    "ask person 1 [ create-link-with shop 4 [ act ] ]",
    "ask-concurrent people [ ask shops [ act ] ]",
    "ask people [ ask shops [ without-interruption [ act ] ] ]",
    "ask people [ ask shops [ with-local-randomness [ act ] ] ]",
    "ask people [ foreach sort shops [ s -> ask s [ act ] ] ]",
    "let f [ -> act ] ask people [ ask shops [ run f ] ]",
    'ask people [ run "ask shops [ act ]" ]',
    "set result count people with [ bad > 0 ]",
    "ask people [ set result count link-neighbors with [ bad > 0 ] ]",
    "ask people [ set result [ bad ] of shops ]",
    "ask people [ set result [ bad ] of self ]",
    "ask people [ set result [ bad ] of patch-here ]",
    "ask people [ set result sort-on [ bad ] shops ]",
    "ask people [ set result max-one-of shops [ bad ] ]",
    "ask people [ set result min-n-of 1 shops [ bad ] ]",
    "ask people [ set result shops with-max [ bad ] ]",
    "ask people [ set result all? shops [ bad > 0 ] ]",
    "ask people [ set result one-of other shops with [ bad > 0 ] ]",
    "ask people [ ask shops with [ bad > 0 ] [ fd 1 ] ]",
    "ask people [ ask shops [ set result [ [ bad ] of people ] of patch 1 1 ] ]",
    "ask people [ set result [ relay ] of patch 1 1 ]",
    "ask people [ set result [ asking ] of patch 1 1 ]",
    "ask people [ set result [ careful ] of shops ]",
    "ask people [ set result map [ s -> [ bad ] of s ] sort shops ]",
    "ask people [ set result [ map [ x -> bad ] [ 1 ] ] of shops ]",
    "ask people [ set result sort-by [ [ a b ] -> [ bad ] of a < 1 ] shops ]",
    "let f [ -> bad ] ask people [ set result [ runresult f ] of shops ]",
    'ask people [ set result runresult "[ bad ] of shops" ]',
    "ask people [\n if false [ set result bad ]\n set result [ bad ] of shops\n ]",
]
FAULTS = [
    "ask people [ set result shops with [ 1 / zero > 0 ] ]",
    "ask people [ set result [ 1 / zero ] of shops ]",
    "ask people [ set result [ [ 1 / zero ] of shops ] of patch 1 1 ]",
    "ask people [ set result sort-on [ 1 / zero ] shops ]",
    "ask people [ set result sort-on [ ifelse-value who = 4 [ 1 ] [ true ] ] shops ]",
    "ask people [ set result max-one-of shops [ age ] ]",
    "ask people [ set result shops with [ age > 1 ] ]",
    "ask people [ set result shops with [ same 1 ] ]",
    "ask people [ set result any? shops with [ same 1 ] ]",
    "ask people [ set result count shops with [ same 1 ] > 5 ]",
    "ask people [ set result one-of shops with [ same 1 ] ]",
    "ask people [ set result all? shops [ same 1 ] ]",
    "ask people [ set result [ age ] of shops ]",
    "ask people [ set result [ age ] of shop 4 ]",
    "ask people [ set result [ age ] of same shop 4 ]",
    "ask people [ set result [ age + 1 ] of shop 4 ]",
    "ask people [ set result [ [ age ] of myself ] of shops set result [ age ] of shops ]",
    "ask shops [ set result [ [ age ] of myself ] of people ]",
    "ask people [ set result [ xcor ] of same patch 0 0 ]",
    "ask people [ set result [ xcor + 1 ] of same patches ]",
    "ask people [ set result [ soil ] of same link 0 4 ]",
    "ask people [ set result [ who ] of gone ]",
    "ask people [ set result [ distance gone ] of shops ]",
    "ask people [ ask gone [ fd 1 ] ]",
    "ask people [ ask same patch 0 0 [ fd 1 ] ]",
    "ask people [ ask same patches with [ true ] [ fd 1 ] ]",
    "ask people [ ask turtles [ fd 1 ] ]",
    "ask people [ ask shops [ ask myself [ die ] set result [ who ] of myself ] ]",
    "ask people [ ask shops [ set age 1 ] ]",
    "ask people [ set breed shops set result age ]",
    "ask people [ hatch-shops 1 [ set result age ] ]",
    "ask people [ set result map [ s -> [ age ] of s ] sort shops ]",
    "let f [ -> age ] ask people [ set result [ runresult f ] of shops ]",
    "let f [ -> fd 1 ] ask patch 0 0 [ run f ]",
    "ask people [ set result [ runresult made ] of shops ]",
    "ask person 1 [ set result (list [ murder ] of shop 4 (1 / zero)) ]",
]
SHAPES = CALLS + FAULTS
KILLING = "to-report suicide die report 1 end to-report murder ask myself [ die ] report 1 end"


@pytest.fixture(scope="module")
def sessions(real_netlogo, version, suffix, tmp_path_factory):
    shapes = "\n".join(f"to shape{n}\n{code}\nend" for n, code in enumerate(SHAPES))
    go = "\n".join(f"if shape-number = {n} [ shape{n} ]" for n in range(len(SHAPES)))
    code = f"{DECLARATIONS}{KILLING}\n{shapes}\nto go\n{go}\nend"
    path = write_model(tmp_path_factory.mktemp("askers") / f"askers{suffix}", code)
    with (
        nldebug.open(path, seed=1, engine="netlogo", netlogo_version=version) as real,
        nldebug.open(path, seed=1, engine="builtin") as ours,
    ):
        yield real, ours


def myself(session, frame):
    try:
        return str(session.evaluate("myself", frame=frame))
    except NldebugError:
        return None


def stack(session):
    return [
        (each.place.procedure, each.place.line, each.place.agent, each.asked_by, myself(session, n))
        for n, each in enumerate(session.frames())
    ]


def failure(session):
    with pytest.raises(RunFailed) as raised:
        session.advance()
    found = raised.value.stop.failure
    return found.message, found.line, found.agent, stack(session)


def choose(session, shape):
    session.do(f"populate set shape-number {SHAPES.index(shape)}")


@pytest.mark.parametrize("shape", SHAPES)
def test_an_error_has_the_same_agent_and_frames(sessions, shape):
    real, ours = sessions
    for session in sessions:
        choose(session, shape)
    assert failure(real) == failure(ours)


@pytest.mark.parametrize("shape", CALLS)
def test_a_breakpoint_has_the_same_frames(sessions, shape):
    stacks = []
    for session in sessions:
        choose(session, shape)
        set_here = [session.break_at(procedure) for procedure in ("bad", "act")]
        session.advance()
        stacks.append(stack(session))
        for each in set_here:
            session.delete(each.number)
        assert failure(session)[3] == stacks[-1]
    assert stacks[0] == stacks[1]


def test_a_reporter_in_with_was_asked_by_the_agent_of_the_ask(model, opened):
    go = "ask person 2 [ set result count shops with [ bad > 0 ] ]"
    session = opened(model(f"{DECLARATIONS}to go {go} end"))
    *_, agent, frames = failure(session)
    assert agent == "shop 4"
    assert [frame[2:] for frame in frames] == [
        ("shop 4", "person 2", "person 2"),
        ("person 2", "observer", None),
        ("observer", None, None),
    ]


def test_an_agent_that_fails_when_dead_is_named_so(model, opened):
    session = opened(model(f"{DECLARATIONS}{KILLING} to go ask shop 4 [ print suicide ] end"))
    assert failure(session)[2] == "a dead shop"


def test_a_condition_on_myself_is_asked_of_the_asker(model, opened):
    go = "ask people [ ask shop 4 [ without-interruption [ note ] note ] ]"
    session = opened(model(f"{DECLARATIONS}to note set result 1 end to go {go} end"))
    session.break_at("note", condition="myself = person 1")
    for _ in range(4):
        session.run(2)
        assert session.frames()[0].asked_by == "person 1"
    assert session.step == 1
