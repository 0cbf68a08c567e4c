"""What the elements and the scripts' functions mean."""

import json
import math
import re
from pathlib import Path

import numpy
import pytest
from scipy.integrate import solve_ivp

import nldebug
from nldebug.debugger.events import Output

ROOT = Path(__file__).parents[3]
PAPER = ROOT.parent / "shared/papers/esiml.md"
TICK = '<Event EventClass="Tick" To="Tick" Time="1"/>'


def sender(name, value, more="", kind="Sender"):
    return f"""<Item ItemID="{name}" ItemClass="{kind}" {more}>
      <PropertyValue Name="Value" Value="{value}"/> <Link From="Out" To="r.In"/> {TICK} </Item>"""


def scenario(items, options=""):
    recorder = '<Item ItemID="r" ItemClass="Recorder"/>'
    return f'<Simulation Name="s" {options}>{items}{recorder}</Simulation>'


def lorenz(time, point):
    x, y, z = point
    return numpy.array([10 * (y - x), (25 - z) * x - y, x * y - 2 * z])


@pytest.mark.parametrize(("step", "end", "error"), [(0.001, 1, 0.7), (0.0001, 0.2, 0.07)])
def test_lorenz_agrees_with_independent_integrations(start, step, end, error):
    session = start(ROOT / "examples/lorenz.esiml", settings={"Step": step})
    exact = solve_ivp(lorenz, (0, end), [1, 1, 1], "DOP853", dense_output=True, rtol=1e-10).sol
    euler = numpy.ones(3)
    for time in numpy.linspace(0, end, 21)[1:]:
        for _ in range(round(end / 20 / step)):
            euler = euler + lorenz(0, euler) * step
        session.run(until_time=round(time, 9))
        point = [session.evaluate(f"model.system.{name}.state.Result") for name in "xyz"]
        assert point == pytest.approx(euler, abs=1e-9)
        assert point == pytest.approx(exact(time), abs=error)


@pytest.mark.skipif(not PAPER.exists(), reason="the paper is not beside the repository")
def test_the_papers_integrator_runs_as_printed(esiml, ran):
    printed = re.search(r"(?s)<ItemClass Name=\"Integ.*?</ItemClass>", PAPER.read_text("utf-8"))[0]
    item = """<Item ItemClass = " IntegratorBlock" ItemID = "10">
      <Link From="CurrentValue" To="r.In"/>
      <Event EventClass="Number" To="dValue"><PropertyValue Name="Number" Value="3"/></Event>
    </Item>"""
    value = ran(esiml(printed + scenario(item, 'StartTime = "0" EndTime = "0.2" Batches = "1"')))
    assert value("find('10').state.Result") == pytest.approx(0.6)
    assert value("len(model.r.state.Seen)") == 200


def test_inheritance_prototypes_and_mapping_down(esiml, ran):
    path = esiml(f"""
      <ItemClass Name="Doubler" SuperClass="Sender">
        <Property Name="Value" DataType="Double" Value="2"/>
        <Script>function number() {{
          var e = new Event("Number"); e.Number = 2 * This.Value; return e; }}</Script>
      </ItemClass>
      <ItemPrototype Name="Ten" ItemClass="Doubler">
        <PropertyValue Name="Value" Value="10"/></ItemPrototype>
      <ItemClass Name="Box">
        <Property Name="Level" DataType="Double" Value="100"/>
        <EventSink Name="Tick" EventClass="Tick"/> <EventDispatcher Name="Out" EventClass="Number"/>
        <Item ItemID="1" Name="plain" ItemClass="Doubler"><Link Owns="2"/></Item>
        <Item ItemID="2" Name="ten" ItemPrototype="Ten"/>
        <Item ItemID="3" ItemPrototype="Ten"><PropertyValue Name="Value" From="Level"/></Item>
        {"".join(f'<Link From="This.Tick" To="{n}.Tick"/>' for n in "123")}
        {"".join(f'<Link From="{n}.Out" To="This.Out"/>' for n in "123")}
      </ItemClass>
      {scenario(f'<Item Name="box" ItemClass="Box"><Link From="Out" To="r.In"/>{TICK}</Item>')}""")
    value = ran(path)
    assert value("model.r.state.Seen") == [[1, 4], [1, 20], [1, 200]]
    assert value("model.box.ten.owner") == "plain"
    assert value("isinstance(model.box.ten, Sender)")
    value = ran(path, settings={"Level": 7, "box.ten.Value": 3})
    assert value("model.r.state.Seen") == [[1, 4], [1, 6], [1, 14]]


def test_simultaneous_events_go_by_priority_then_by_place_in_the_file(esiml, ran):
    items = [("a", 1, ""), ("b", 2, 'Priority="5"'), ("c", 3, 'Priority="-1"'), ("d", 4, "")]
    value = ran(esiml(scenario("".join(sender(*item) for item in items))))
    assert value("[number for _, number in model.r.state.Seen]") == [2, 1, 4, 3]


@pytest.mark.parametrize(("verb", "order"), [("Send", [1, 2]), ("Post", [2, 1])])
def test_what_is_sent_overtakes_other_events_and_what_is_posted_does_not(esiml, ran, verb, order):
    path = esiml(f"""
      <ItemClass Name="Relay" SuperClass="Sender">
        <EventSink Name="In" EventClass="Number"/>
        <Script>function OnIn(e) {{ Simulation.{verb}Event("Out", e); }}</Script>
      </ItemClass>
      {
        scenario(f'''
        <Item ItemID="a" ItemClass="Sender" Priority="2"><Link From="Out" To="b.In"/>{TICK}</Item>
        <Item ItemID="b" ItemClass="Relay"><Link From="Out" To="r.In"/></Item>
        {sender("c", 2, "Priority='1'")}''')
    }""")
    assert ran(path)("[number for _, number in model.r.state.Seen]") == order


def test_posted_and_scheduled_events_wait_for_their_time(scripted, ran):
    path = scripted("""
        var late = number(); late.Time = 2.5; late.Number = 9; PostEvent("Out", late);
        var tick = new Event("Tick"); tick.time = 0.5; ScheduleEvent("Tick", tick);
        tick.Time = 11; ScheduleEvent("Tick", tick);""")
    assert ran(path)("model.r.state.Seen") == [[0.5, 1], [1, 1], [2, 1], [2.5, 9]]


@pytest.mark.parametrize(("down", "reached"), [("true", [0, 1, 1]), ("false", [1, 1, 0])])
@pytest.mark.parametrize("delay", [0, 2])
def test_broadcasts_reach_unfixed_sinks_below_or_above(esiml, ran, down, reached, delay):
    path = esiml(f"""
      <ItemClass Name="Radio" SuperClass="Sender"><Script>function OnTick() {{
        var e = number(); e.Time += {delay}; Simulation.BroadcastEvent(e, {down}); }}</Script>
      </ItemClass>
      <ItemClass Name="Wired" SuperClass="Recorder">
        <EventSink Name="In" EventClass="Number" LinkFixed="True"/></ItemClass>
      <ItemClass Name="Cellar"><Item ItemID="r" ItemClass="Recorder"/></ItemClass>
      <ItemClass Name="House">
        <Item ItemID="radio" ItemClass="Radio">{TICK}</Item> <Item ItemID="r" ItemClass="Recorder"/>
        <Item ItemID="wired" ItemClass="Wired"/> <Item ItemID="cellar" ItemClass="Cellar"/>
      </ItemClass>
      {scenario('<Item ItemID="house" ItemClass="House"/>')}""")
    value = ran(path)
    names = ["r", "house.r", "house.cellar.r", "house.wired"]
    seen = [value(f"model.{name}.state.Seen") for name in names]
    assert seen == [[[1 + delay, 1]] * times for times in [*reached, 0]]


WALKER = """<ItemClass Name="Walker" SuperClass="Sender"><Script>
  OnTick(new Event("Tick"));
  function OnTick(tick) {
    This.Value += Math.random(); SendEvent("Out", number());
    tick.Time += 1; ScheduleEvent("Tick", tick);
  }</Script></ItemClass>"""
WALK = '<Item ItemID="w" ItemClass="Walker"><Link From="Out" To="r.In"/></Item>'


def test_start_and_end(esiml, ran):
    path = esiml(WALKER + scenario(WALK, 'StartTime="5" EndTime="7"'))
    assert ran(path)("[time for time, _ in model.r.state.Seen]") == [5, 6, 7]
    assert ran(path, settings={"EndTime": 5})("len(model.r.state.Seen)") == 1


def test_each_batch_has_its_own_chances_and_its_own_end(esiml, ran):
    value = ran(esiml(WALKER + scenario(WALK, 'Batches="8" EndCondition="w.Value > 6"')))
    walks = value("[[number for _, number in batch.r.state.Seen] for batch in model.component_set]")
    assert [walk[-2] <= 6 < walk[-1] for walk in walks] == [True] * 8
    assert len({walk[0] for walk in walks}) == 8
    assert len(set(map(len, walks))) > 1
    assert value("model.batch3.ended") == len(walks[2]) - 1


def test_random_numbers_follow_the_seed_and_are_uniform(scripted, ran):
    path = scripted("This.Data = Array.from({length: 2000}, Math.random);")
    draws = [ran(path, seed=seed)("model.a.state.Data") for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
    assert sorted(draws[0]) == pytest.approx(numpy.linspace(0, 1, 2000), abs=0.04)


def test_variables_and_odd_values_outlive_a_call_and_go_back(scripted, start):
    path = scripted("""
        var unset, best = Infinity; const queue = []; let calls = 0;
        const helper = () => 1;
        This.Count = 2 ** 40; This.Text = 'é "\\n\\u0000😀';
        function OnTick(tick) {
          queue.push(number()); calls++; This.Count++; This.Text += "!"; This.Value = NaN;
          This.Data = {best, calls, unset: unset === undefined};
          if (calls == 2) SendEvent("Out", queue.shift());
        }""")
    session = start(path)
    for _ in range(2):
        session.run()
        state = session.inspect("a").variables
        assert state["state.Data"] == {"best": math.inf, "calls": 2, "unset": True}
        assert (state["state.Count"], state["state.Text"]) == (2**40 + 2, 'é "\n\0😀!!')
        assert session.evaluate("model.r.state.Seen") == [[2, 1]]
        session.goto(1)
        assert session.evaluate("model.a.variables['calls']") == 1


def test_console_log_is_the_models_output(scripted, ran, events):
    ran(scripted('function OnTick(e) { console.log("at", e.time, [This.Value], e); }'))
    printed = "".join(each.text for each in events if isinstance(each, Output))
    assert printed.splitlines()[0] == 'at 1 [1] {"EventClass":"Tick","Time":1}'


def test_god_events_and_injections_are_typed(scripted, start):
    session = start(scripted(""))
    session.set("Value", 4, of="a")
    with pytest.raises(nldebug.BadInput, match="Value is of type Double, so it cannot be 'x'"):
        session.set("Value", "x", of="a")
    session.inject("r.In", 7, at=1.5)
    session.inject("r.In", {"Number": 8}, at=3)
    session.run()
    assert session.evaluate("model.r.state.Seen") == [[1, 4], [1.5, 7], [2, 4], [3, 8]]
    session.inject("r.In", {"Numbr": 8})
    with pytest.raises(nldebug.RunFailed, match="Did you mean Number"):
        session.run()


def test_a_named_scenario_from_the_command_line(esiml, command):
    path = esiml(scenario(sender("a", 1)) + '<Simulation Name="other"/>')
    assert "It has s, other." in command("run", path).err
    done = command(
        "run", f"{path}:s", "--set", "Value=3", "--report", "model.r.state.Seen", "--json"
    )
    assert json.loads(done.out)["reports"] == {"model.r.state.Seen": [[1, 3]]}
    assert "Did you mean Value?" in command("run", f"{path}:s", "--set", "Valu=3").err
    assert "a model's file" in command("run", f"{path}:s", "--csv", path, "--report", "time").err


def test_reload_takes_an_edit_and_refuses_a_broken_one(scripted, start):
    session = start(scripted("This.Value = 2;"))
    scripted("This.Value = ;")
    with pytest.raises(nldebug.BadInput, match="SyntaxError"):
        session.reload()
    scripted("This.Value = 3;")
    assert session.evaluate("model.a.state.Value") == 2
    session.reload()
    assert session.evaluate("model.a.state.Value") == 3
