import math
import random
from itertools import pairwise
from pathlib import Path

import numpy
import pytest
from scipy.linalg import expm

import nldebug
from nldebug.devs import DEVSException, Simulator
from nldebug.devs.circuits import (
    And,
    Capacitor,
    Circuit,
    Clock,
    Digital,
    Diode,
    FlipFlop,
    Nand,
    Nor,
    Not,
    Or,
    Resistor,
    Source,
    Xor,
)

BLINKER = Path(__file__).parents[3] / "examples/blinker.py"


def sampled(circuit, times, look):
    simulator, values = Simulator(circuit), []
    for time in times:
        simulator.setTerminationTime(time)
        simulator.simulate()
        values.append(look(circuit))
    return values


def volts(components, times, *nets, **options):
    circuit = Circuit("c", components, **options)
    return numpy.array(sampled(circuit, times, lambda c: [c.voltage(net) for net in nets]))


def waveform(components, net, times):
    levels = sampled(Circuit("c", components), times, lambda circuit: circuit.level(net))
    return "".join("_#"[level] for level in levels)


def counter(delay=0.0):
    """Synchronous, so that a flip-flop that saw its neighbour's new output would miscount."""
    return [
        FlipFlop("f0", d="n0", clock="clock", q="q0", not_q="n0", delay=delay),
        FlipFlop("f1", d="d1", clock="clock", q="q1", delay=delay),
        FlipFlop("f2", d="d2", clock="clock", q="q2", delay=delay),
        Xor("x1", "q0", "q1", out="d1", delay=delay),
        And("carry", "q0", "q1", out="c", delay=delay),
        Xor("x2", "c", "q2", out="d2", delay=delay),
    ]


@pytest.mark.parametrize("delay", [0, 0.1])
@pytest.mark.parametrize(
    ("net", "wave"),
    [
        ("clock", "_#_#_#_#_#_#_#_#_#"),
        ("q0", "_##__##__##__##__#"),
        ("q1", "___####____####___"),
        ("q2", "_______########___"),
    ],
)
def test_a_counters_waveform(net, wave, delay):
    parts = [Clock("clock", out="clock", period=2), *counter(delay)]
    assert waveform(parts, net, numpy.arange(18) + 0.5) == wave


@pytest.mark.parametrize(
    ("gate", "wave"), [(And, "___#"), (Or, "_###"), (Xor, "_##_"), (Nand, "###_"), (Nor, "#___")]
)
def test_truth_tables(gate, wave):
    clocks = [Clock("a", out="a", period=2), Clock("b", out="b", period=4)]
    assert waveform([*clocks, gate("g", "a", "b", out="y")], "y", range(4)) == wave


@pytest.mark.parametrize(
    ("delay", "wave"), [(1, "______##____"), (2, "_______##___"), (2.01, "____________")]
)
def test_a_pulse_shorter_than_the_delay_is_filtered(delay, wave):
    parts = [
        Clock("clock", out="a", period=10),
        Not("late", "a", out="b", delay=2, initial=True),
        And("pulse", "a", "b", out="y", delay=delay),
    ]
    assert waveform(parts, "y", numpy.arange(12) + 0.5) == wave


def test_each_output_has_its_own_pending_change():
    class Two(Digital):
        def outputs(self):
            return self.state.count > 0, self.state.count > 1

        def wake(self):
            self.state.count += 1
            self.wake_in(1)

    def parts():
        two = Two("two", {}, {"a": "a", "b": "b"}, delay=3, count=0)
        two.wake_in(1)
        return [two]

    assert [waveform(parts(), net, range(7)) for net in "ab"] == ["____###", "_____##"]


@pytest.mark.parametrize("tolerance", [0.1, 0.01, 0.002])
def test_an_rc_step_response_is_within_the_tolerance_of_its_closed_form(tolerance):
    parts = [
        Source("v", "in", volts=5, at=0.001),
        Resistor("r", "in", "out", ohms=1000),
        Capacitor("c", "out", "gnd", farads=1e-6),
    ]
    times = numpy.linspace(0, 0.02, 401)
    exact = 5 * (1 - numpy.exp(-numpy.maximum(times - 0.001, 0) / 0.001))
    assert volts(parts, times, "out", tolerance=tolerance)[:, 0] == pytest.approx(
        exact, abs=tolerance
    )


def test_a_floating_capacitor_in_a_ladder_follows_the_exact_solution_and_comes_to_rest():
    parts = [
        Source("v", "in", volts=1),
        Resistor("r1", "in", "a", ohms=1000),
        Capacitor("c1", "a", "0", farads=1e-3),
        Capacitor("c2", "a", "b", farads=1e-3),
        Resistor("r2", "b", "0", ohms=1000),
    ]
    times = [*numpy.linspace(0.1, 10, 40), 1e9]
    states = [1 + expm(numpy.array([[-2, 1], [1, -1]]) * min(t, 99)) @ [-1, -1] for t in times]
    exact = numpy.array([[first, first - second] for first, second in states])
    assert volts(parts, times, "a", "b", tolerance=0.005) == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_a_mesh_of_resistors_agrees_with_nodal_analysis(seed):
    chance, size = random.Random(seed), 6
    matrix, parts = numpy.zeros((size, size)), [Source("v", "n1", volts=10, ohms=50)]
    for a, b in [*pairwise(range(size)), *(chance.sample(range(size), 2) for _ in range(6))]:
        ohms = chance.uniform(100, 10_000)
        parts.append(
            Resistor(f"r{len(parts)}", *(f"n{n}" if n else "0" for n in (a, b)), ohms=ohms)
        )
        matrix[numpy.ix_([a, b], [a, b])] += numpy.array([[1, -1], [-1, 1]]) / ohms
    matrix[1, 1] += 1 / 50
    exact = numpy.linalg.solve(matrix[1:, 1:], [10 / 50, 0, 0, 0, 0])
    assert volts(parts, [1], *(f"n{n}" for n in range(1, size)))[0] == pytest.approx(
        exact, abs=1e-4
    )


@pytest.mark.parametrize("supply", [5, -5, 0.5])
def test_a_bridge_rectifier(supply):
    pairs = [("a", "plus"), ("b", "plus"), ("0", "a"), ("0", "b")]
    parts = [Diode(f"d{n}", *pair) for n, pair in enumerate(pairs)]
    parts += [Source("v", "a", "b", volts=supply), Resistor("load", "plus", "0", ohms=998)]
    expected = max(abs(supply) - 1.4, 0) * 0.998
    assert volts(parts, [1], "plus")[0, 0] == pytest.approx(expected, abs=0.001)


def mixed():
    return [
        Not("inverter", "charge", out="clock"),
        Resistor("slow", "clock", "charge", ohms=10_000),
        Diode("diode", "clock", "cathode"),
        Resistor("fast", "cathode", "charge", ohms=2_200),
        Capacitor("capacitor", "charge", "0", farads=1e-6),
        *counter(),
    ]


def test_any_order_of_components_gives_the_very_same_result():
    times, nets = numpy.linspace(0, 0.05, 50), ("charge", "cathode", "q0", "q1", "q2")
    first = volts(mixed(), times, *nets, tolerance=0.2)
    assert first[:, -1].any()
    for seed in range(4):
        parts = mixed()
        random.Random(seed).shuffle(parts)
        assert (volts(parts, times, *nets, tolerance=0.2) == first).all()


def test_the_examples_period_is_that_of_its_closed_form():
    with nldebug.open(BLINKER, seed=1) as session:
        edges = [session.run(until=f"model.count() == {count}").time for count in (2, 3)]
        # Between the thresholds, towards 0 V through 10 kΩ, and up through both resistors.
        ohms = 1 / (1 / 10_000 + 1 / 2_200)
        aim = ohms * (5 / 10_000 + 4.3 / 2_200)
        period = 1e-6 * (10_000 * math.log(2) + ohms * math.log((aim - 5 / 3) / (aim - 10 / 3)))
        assert edges[1] - edges[0] == pytest.approx(period, rel=0.02)


def test_templates_god_events_and_injection():
    with nldebug.open(BLINKER, seed=1) as session:
        session.run(until="model.count() == 1")
        assert session.inspect("bit0").variables["display"] == "holds 1"
        session.set("q", True, of="bit2")
        session.set("volts", 2.5, of="capacitor")
        session.run(until_time=session.time + 1e-7)
        assert session.evaluate("model.count()") == 5
        assert session.inspect("capacitor").variables["display"].startswith("1e-06 F at 2.5 V")
        assert session.evaluate("model.voltage('charge')") == pytest.approx(2.5, abs=0.001)
        with pytest.raises(nldebug.ModelError, match="ohms of slow must be a number above 0"):
            session.set("ohms", 0, of="slow")
        session.inject("reset", 1)
        session.run(until_time=0.02)
        assert session.evaluate("model.count()") == 0


def test_failure_to_converge_names_the_node(tmp_path, command):
    path = tmp_path / "loop.py"
    path.write_text(
        "from nldebug.devs.circuits import *\n"
        "model = Circuit('c', [Source('v', 'a', volts=1, ohms=1e6),"
        " Resistor('r', 'a', 'b', ohms=1), Resistor('s', 'a', 'b', ohms=1)], max_iterations=20)"
    )
    done = command("run", path)
    assert done.status == 1
    assert "Node a found no balance in 20 iterations" in done.err


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (lambda: [Not("n", "a", out="b")], "Nothing drives net a, which n reads"),
        (lambda: [Not(name, "0", out="b") for name in "mn"], "n drives net b, which is driven"),
        (lambda: [Not("n", "0", out=net) for net in "ab"], "Two components are named n"),
        (lambda: [Not("n", "0", out="a", delay=-1)], "delay of n must be a number from 0 up"),
        (lambda: [Resistor("r", "a", "a", ohms=1)], "Both poles of r are on net a"),
        (lambda: [Not("ring", "a", out="a")], "Time does not advance.*c.ring"),
    ],
)
def test_faulty_circuits(parts, words):
    with pytest.raises(DEVSException, match=words):
        sampled(Circuit("c", parts()), [1], repr)
