"""What is particular to stopping inside a step on the built-in engine."""

import pytest

from nldebug import BadInput, Output, RunFailed, api
from nldebug.debugger.target import Launch
from tests.modelling import plot
from tests.netlogo.builtin.programs import DECLARATIONS, program

ENDLESS = """
globals [ total unread ] turtles-own [ energy ]
to eat [ amount ] set energy energy + amount end
to store [ amount ] set energy amount end
to go
  let share 1
  print "in"
  while [ total >= 0 ] [ set total total + share ]
  set unread sum [ energy ] of turtles * share
end
"""


@pytest.fixture
def paused(builtin):
    session = builtin(ENDLESS, setup="crt 2", go="go")
    session.subscribe(lambda event: isinstance(event, Output) and session.pause())
    assert session.run().inside == "step"
    return session


@pytest.mark.parametrize(
    ("event", "name"),
    [
        ('set total "x"', "total"),
        ("set share [ 1 ]", "share"),
        ("ask turtles [ store true ]", "energy"),
        ('ask turtles [ set energy "x" ]', "energy"),
        ('run "set total []"', "total|energy"),
    ],
)
@pytest.mark.parametrize("attempts", [1, 2])
def test_a_paused_step_refuses_a_new_type_and_is_unchanged(paused, event, name, attempts):
    for _ in range(attempts):
        with pytest.raises(BadInput, match=f"({name}) a new type"):
            paused.do(f"set unread 9 {event}", frame=0)
    assert paused.evaluate("unread") == 0
    paused.set("total", -5)
    assert paused.advance().step == 1


def test_a_paused_step_takes_what_it_can(paused):
    paused.do('set unread "x" ask turtles [ eat 2 ]')
    paused.set("share", 3, frame=0)
    with pytest.raises(BadInput, match="total"):
        paused.set("total", "x")
    paused.assign("total -50")
    assert (paused.advance().step, paused.evaluate("unread")) == (1, 12)


def test_a_pause_knows_the_types_that_an_earlier_stop_in_the_step_brought(builtin):
    code = f"{ENDLESS} to outer\nset total length (word unread) * 0\ngo\nend"
    session = builtin(code, setup="crt 2", go="outer")
    session.break_at("outer", once=True)
    session.run()
    session.do('set unread "x"')
    session.subscribe(lambda event: isinstance(event, Output) and session.pause())
    assert session.run().place.procedure == "go"
    session.do("set unread word unread 1")
    assert session.evaluate("unread") == "x1"


def test_an_agent_killed_while_it_waits_for_an_answer(builtin):
    code = "to go ask turtle 0 [ fd [ reach ] of turtle 1 ] end to-report reach report 1 end"
    session = builtin(code, setup="crt 2", go="go")
    session.break_at("reach")
    session.run()
    session.do("ask myself [ die ]")
    with pytest.raises(RunFailed, match="That turtle is dead"):
        session.advance()


def test_a_stop_in_a_plots_code_keeps_the_plots_generator(builtin):
    code = "to-report noise\nreport random 100\nend"
    plain, stopping = (builtin(code, plot("p", "pen", "plot noise")) for _ in range(2))
    stopping.break_at("noise")
    stopping.run()
    stopping.evaluate("random 5")
    stopping.do("")
    states = [(each.advance().step, each.evaluate("__random-state")) for each in (plain, stopping)]
    assert states[0] == states[1]


@pytest.mark.parametrize("seed", range(8))
def test_sessions_with_and_without_probes_run_alike_side_by_side(builtin, tmp_path, seed):
    start, *commands = program(seed, "6")
    body = " ".join(f"carefully [ {each} ] [ note error-message ]" for each in commands)
    code = f"{DECLARATIONS} to act {body} end"
    idle, armed = (builtin(code, setup=start, go="act") for _ in range(2))
    armed.break_at("note", 'value = "never"')
    launch = Launch(str(tmp_path / "model.nlogo"), 1, {}, "builtin", setup=start, go="act")
    with api.load(launch) as plain:
        plain.reset()
        states = [
            (each.advance().step, each.evaluate("(list __random-state log-book)"))
            for each in (plain, idle, armed)
        ]
    assert states[0] == states[1] == states[2]
