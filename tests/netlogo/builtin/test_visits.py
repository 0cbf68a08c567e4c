"""Replay files cross between the engines, so both must make the same visits to the same sites."""

import os

import pytest

from tests.modelling import plot
from tests.netlogo.builtin.programs import DECLARATIONS, program
from tests.netlogo.builtin.visits import visits

PROGRAMS = range(int(os.environ.get("NLDEBUG_PROGRAMS", "4")))
LIBRARY = """
to eat [ amount ] set energy energy + amount if amount > 3 [ stop ] fd 2.5 end
to-report double [ x ] let result 2 * x report result end
"""
RICH = """
__includes [ "lib.nls" ]
globals [ total job ] turtles-own [ energy ]
to setup ; 🐑
  clear-all create-ordered-turtles 3 [ set energy 10 * who ] crt 1 crt 1 [ ] cro 1 reset-ticks
end
to branches [ n ]
  ifelse n = 0 [ set total 1 ] [ ifelse n = 1 [ set total 2 ] [
    ifelse any? turtles with [ who = n ] [ set total 3 ] [ ] ] ]
  (ifelse n = double 0 [ fd 0 ] n = 2 [ bk 3 ] [ rt 1 ])
  if n > 1 [ ]
end
to loops
  let i 0
  while [ i < 2 ] [ set i i + 1 ] while [ false ] [ ]
  repeat 2 [ let twice i * 2 set total twice ] repeat 2 [ ]
  foreach [ 1 2 ] [ x -> let y x set total y ] (foreach [ 1 ] [ 2 ] [ [ a b ] -> set total a + b ])
  foreach [ 1 2 ] print
  let [ p q ] [ 1 2 ] set [ p q ] list q p
  every 0.001 [ set total p ]
  loop [ set i i - 1 if i < 0 [ stop ] ]
end
to asks
  let outer 1
  ask turtles with [ double who < 6 ] [
    let mine who
    branches who
    ask one-of other turtles [ let inner mine + outer eat inner ]
    carefully [ eat 1 error "x" ] [ eat length error-message ]
    with-local-randomness [ eat 2 ] without-interruption [ eat 4 ]
    hatch 1 [ set energy mine die ] hatch 1 hatch 1 [ ]
    create-links-with other turtles [ set total double 1 ] ask my-links [ die ]
    set total [ double who ] of turtle 0
    ask self [ if who = 1 [ stop ] eat 0 ]
    ask patch-here [ sprout 1 [ ask myself [ set pcolor red ] ] ] ask no-turtles [ ]
  ]
  ask-concurrent turtles with [ who < 3 ] [ fd 2 eat outer ]
  ask turtle 1 [ ask turtle 2 [ ask myself [ die ] fd 1 ] fd 1 ]
end
to anonymous [ given ]
  let kept 5
  set job [ x -> set kept kept + x set total double kept ]
  (run job 1)
  foreach [ 3 ] job
  set total map [ x -> double x ] [ 1 2 ]
  set total sort-by [ [ a b ] -> double a < b ] [ 2 1 ]
  run "set total double 3"
end
to elsewhere [ n ] let own n (run job own) ask turtle 0 [ (run job 2) ] end
to countdown if total < 1 [ stop ] set total total - 1 countdown end
to-report factorial [ n ] if n = 0 [ report 1 ] report n * factorial (n - 1) end
to fail let a 1 ask turtle 0 [ let b "x" set total a + double b ] end
to forever loop [ ] end
to go tick end
"""
CALLS = "loops", "asks", "anonymous 1", "set total 2 countdown", "print factorial 2", "fail", "go"


def assert_same(path, version, commands, **options):
    ours = visits(path, "builtin", version, commands, **options)
    real = visits(path, "netlogo", version, commands, **options)
    assert ours[0] == real[0]
    assert len(real[1]) > 20
    assert ours[1] == real[1]


@pytest.mark.usefixtures("real_netlogo")
def test_every_kind_of_statement(model, version, tmp_path):
    (tmp_path / "lib.nls").write_text(LIBRARY)
    assert_same(model(RICH), version, ["random-seed 1 setup", *CALLS, "forever"], most=800)


@pytest.mark.usefixtures("real_netlogo")
def test_calls_whose_place_real_netlogo_does_not_record(model, version, tmp_path):
    (tmp_path / "lib.nls").write_text(LIBRARY)
    path = model(RICH, plot("plot", "pen", "plot double 1"))
    commands = ["random-seed 1 setup", "anonymous 1", "elsewhere 2", "go"]
    assert_same(path, version, commands, frames=1)


@pytest.mark.usefixtures("real_netlogo")
@pytest.mark.parametrize("seed", PROGRAMS)
def test_generated_programs(model, version, seed):
    start, *commands = program(seed, version)
    procedures = {f"part{n}": code for n, code in enumerate(commands) if "run (" not in code}
    code = DECLARATIONS + "".join(f"to {name} {body} end\n" for name, body in procedures.items())
    assert_same(model(code), version, [start, *procedures], most=600)
