"""What the debugger promises, for every kind of model."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import nldebug

EXAMPLES = Path(__file__).parents[1] / "examples"
NETLOGO = """
globals [total]
to setup clear-all reset-ticks end
to go set total total + random-float 1 tick end
"""
PYTHON = """
import random
from nldebug.devs import AtomicDEVS, CoupledDEVS

class Walker(AtomicDEVS):
    def __init__(self):
        super().__init__("walker")
        self.state = {"total": 0.0}
    def timeAdvance(self):
        return 1
    def intTransition(self):
        return {"total": self.state["total"] + random.random()}

model = CoupledDEVS("root")
model.addSubModel(Walker())
"""
ESIML = """<ESimL>
  <EventClass Name="Tick"/>
  <ItemClass Name="Walker">
    <Property Name="total" DataType="Double"/>
    <EventSink Name="Tick" EventClass="Tick"/>
    <Script>
      var last = 0;
      function OnTick(tick) {
        This.total += last;
        last = Math.random();
        tick.Time += 1;
        Simulation.ScheduleEvent("Tick", tick);
      }
    </Script>
  </ItemClass>
  <Simulation Name="root">
    <Item ItemID="walker" ItemClass="Walker"><Event EventClass="Tick" To="Tick"/></Item>
  </Simulation>
</ESimL>"""
CIRCUIT = """
from nldebug.devs.circuits import *

model = Circuit("root", [
    Clock("clock", out="a", period=2),
    Not("inverter", "a", out="b", delay=0.1),
    Diode("diode", "b", "c"),
    Resistor("resistor", "c", "d", ohms=1000),
    Capacitor("store", "d", "0", farads=0.001),
], tolerance=0.5)
"""


@dataclass(frozen=True)
class Kind:
    """A model with a variable that only grows, and passes 3 in time."""

    suffix: str
    text: str
    owner: str | None
    variable: str
    total: str


KINDS = {
    "netlogo": Kind(".nlogo", NETLOGO, None, "total", "total"),
    "python": Kind(".py", PYTHON, "walker", "total", "find('walker').state['total']"),
    "esiml": Kind(".esiml", ESIML, "walker", "total", "model.walker.state.total"),
    "circuit": Kind(".py", CIRCUIT, "store", "volts", "find('store').state.volts"),
}


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]


@pytest.fixture
def path(kind, model, tmp_path):
    if kind.suffix == ".nlogo":
        return model(kind.text)
    path = tmp_path / f"model{kind.suffix}"
    path.write_text(kind.text)
    return path


@pytest.fixture
def session(path):
    with nldebug.open(path, seed=3, engine="builtin") as session:
        yield session


@pytest.fixture
def trace(session, kind):
    """Takes steps one by one, and gives the time and the total after each."""

    def trace(steps):
        return [(session.advance().time, session.evaluate(kind.total)) for _ in range(steps)]

    return trace


def test_limits(session, kind):
    assert (session.step, session.time) == (0, 0)
    stop = session.run(2)
    assert (stop.reason, stop.step) == ("steps", 2)
    stop = session.run(until=f"{kind.total} > 1")
    assert (stop.reason, session.evaluate(kind.total) > 1) == ("until", True)
    stop = session.run(until_time=30)
    assert (stop.reason, stop.time) == ("time", 30)


def test_the_command_line_gives_the_run_of_a_session(session, kind, path, command):
    session.run(60)
    options = ["--seed", 3, "--engine", "builtin", "--steps", 60, "--report", kind.total, "--json"]
    result = json.loads(command("run", path, *options).out)
    assert (result["steps"], result["time"]) == (60, session.time)
    assert result["reports"] == {kind.total: session.evaluate(kind.total)}


def test_a_breakpoint_stops_at_the_first_step_and_changes_nothing(session, kind, trace):
    plain = trace(150)
    session.reset()
    number = session.break_if(f"{kind.total} > 3").number
    stop = session.run()
    assert stop.reason == "breakpoint"
    assert stop.step == 1 + [total > 3 for _, total in plain].index(True)
    session.delete(number)
    assert trace(150 - stop.step) == plain[stop.step :]


def test_a_failed_assertion_leaves_the_model_to_inspect(session, kind):
    session.require(f"{kind.total} < 3")
    with pytest.raises(nldebug.RunFailed):
        session.run()
    assert session.evaluate(kind.total) >= 3


def test_a_god_event_changes_the_run_and_reset_forgets_it(session, kind, trace):
    plain = trace(40)
    session.reset()
    session.run(5)
    session.set(kind.variable, 100, of=kind.owner)
    assert trace(35)[-1][1] >= 99
    session.reset()
    assert (session.journal, trace(40)) == ([], plain)


@pytest.mark.parametrize("history_mb", [0, 500])
def test_going_back_repeats_the_run_with_its_god_events(path, kind, history_mb):
    with nldebug.open(path, seed=3, engine="builtin", history_mb=history_mb) as session:
        seen = {}
        for step in range(1, 81):
            if step == 30:
                session.set(kind.variable, -2, of=kind.owner)
            seen[step] = session.advance().time, session.evaluate(kind.total)
        assert (session.back(3).time, session.evaluate(kind.total)) == seen[77]
        for step in (10, 55, 1, 80):
            assert (session.goto(step).time, session.evaluate(kind.total)) == seen[step]


def test_a_replay_file_reopens_the_run_in_another_process(session, kind, tmp_path, process):
    session.run(20)
    session.set(kind.variable, -2, of=kind.owner)
    session.run(40)
    session.save(tmp_path / "run.json")
    code = (
        "import nldebug, sys\n"
        "with nldebug.replay(sys.argv[1], engine='builtin') as session:\n"
        "    print(session.step, session.evaluate(sys.argv[2]))"
    )
    out, err = process("-c", code, tmp_path / "run.json", kind.total).communicate()
    assert (out, err) == (f"60 {session.evaluate(kind.total)}\n", "")


def test_ideal_events_lose_clients_and_semi_discrete_ones_do_not(command):
    done = command("compare", EXAMPLES / "two_servers.toml")
    assert done.status == 1
    assert "lost: 1 in A, 0 in B" in done.out
    for duration, seize_first, lost in [(0, 1, 50), (0, 0, 0), (0.001, 1, 0), (0.001, 0, 0)]:
        settings = {"duration": duration, "seize_first": seize_first}
        with nldebug.open(EXAMPLES / "two_servers.py", settings=settings) as session:
            session.run(until_time=100.5)
            assert session.evaluate("model.lost()") == lost
            assert session.evaluate("model.served()") >= 98 - lost
