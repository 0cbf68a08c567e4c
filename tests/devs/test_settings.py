"""`--set` on DEVS models, and the choice between classic and parallel DEVS."""

import json
from textwrap import dedent

import pytest

import nldebug
from nldebug import BadInput, RunFailed

SOURCE = """
from nldebug.devs import AtomicDEVS, Simulator
class Source(AtomicDEVS):
    def __init__(self):
        super().__init__("source")
        self.state = GAP
"""


@pytest.fixture
def write(tmp_path):
    def write_(text, name="m.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(dedent(text))
        return tmp_path / name

    return write_


@pytest.mark.parametrize(
    "top",
    [
        "RATE = 1\nGAP = 1 / RATE",
        "RATE: float = 1\nGAP: float = 1 / RATE",
        "OTHER, (RATE, *REST) = 7, (1, 2)\nGAP = 1 / RATE",
        "SAME = RATE = 1; GAP = SAME / RATE",
        "RATE = 1\nRATE = RATE * 60\nRATE += 1\nGAP = 1 / RATE",
        "GAP = 1 / (RATE := 1)",
        "if False: RATE = 1\nelse: RATE = 2\nGAP = 1 / RATE",
        "try: from absent import RATE\nexcept ImportError: RATE = 1\nGAP = 1 / RATE",
        "for RATE in [1, 2]: GAP = 1 / RATE",
        "from math import e as RATE\nGAP = 1 / RATE",
        "RATE = 1\ndef gap(rate=RATE): return 1 / rate\nGAP = gap()",
        "RATE = 1\nclass Kept: gap = 1 / RATE\nGAP = Kept.gap",
        "RATE = 1\ndef gap():\n RATE = 2\n return RATE / 2\nGAP = gap() / RATE",
        "def configure():\n global RATE, GAP\n RATE = 1\n GAP = 1 / RATE\nconfigure()",
    ],
)
def test_a_global_is_set_before_values_are_derived_from_it(start, write, top):
    session = start(write(top + SOURCE), settings={"RATE": 4})
    assert session.evaluate("model.state, RATE") == (0.25, 4)
    session.reset()
    assert session.evaluate("model.state") == 0.25


@pytest.mark.parametrize(
    "ending",
    [
        "RATE = 1\nGAP = 1 / RATE\nmodel = Source()",
        "if __name__ == '__main__':\n RATE = 1\n GAP = 1 / RATE\n Simulator(Source()).simulate()",
        "RATE = 1\ndef run():\n global GAP; GAP = 1 / RATE\n Simulator(Source()).simulate()\nrun()",
    ],
)
def test_a_file_that_builds_its_own_model_takes_settings(command, write, ending):
    done = command("run", write(SOURCE + ending), "--set", "RATE=4", "--report", "model.state")
    assert (done.status, done.out) == (0, "model.state = 0.25\n")


@pytest.mark.parametrize(
    ("top", "name"),
    [
        ("from params import RATE, GAP", "RATE"),
        ("from params import RATE as R, GAP", "R"),
        ("from params import *", "RATE"),
        ("from params import GAP", "RATE"),
        ("import params\nGAP = params.GAP", "params.RATE"),
        ("from parts import RATE, GAP", "RATE"),
        ("import other, parts\nfrom params import RATE, GAP\nassert other.RATE == 9", "RATE"),
        ("from pack.inner import RATE, GAP", "RATE"),
        ("RATE = 1\nimport other\nGAP = other.RATE / 9 / RATE", "RATE"),
    ],
)
def test_a_helpers_global_is_set_where_it_is_assigned(start, write, top, name):
    write("RATE = 1\nGAP = 1 / RATE", "params.py")
    write("from params import RATE, GAP", "parts.py")
    write("RATE = 9", "other.py")
    write("", "pack/__init__.py")
    write("RATE = 1\nGAP = 1 / RATE", "pack/base.py")
    write("from .base import *", "pack/inner.py")
    assert start(write(top + SOURCE), settings={name: 4}).evaluate("model.state") == 0.25


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("GAP = 1", "neither a global"),
        ("GAP = 1\nif __name__ == '__main__': RATE = 1", "neither a global"),
        ("GAP = RATE = len", "neither a global"),
        ("RATE = 1\nglobals().update(RATE=2)\nGAP = RATE", "changes it to 2"),
        ("import params, other\nGAP = 1", "as params.RATE or other.RATE"),
        ("import params\nparams.RATE = GAP = 3", "changes it to 3"),
        ("import params\nfrom parts import RATE\nGAP = 1", "Set params.RATE instead"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_refused(start, write, top, words):
    write("RATE = 1", "params.py")
    write("from params import RATE", "parts.py")
    write("RATE = 9", "other.py")
    with pytest.raises(BadInput, match=f"Cannot set RATE: .*{words}"):
        start(write(top + SOURCE), settings={"RATE": 4})


def test_an_argument_hides_a_global_unless_that_is_its_default(start, write):
    path = write("""
        from nldebug.devs import AtomicDEVS
        size, rate = 1, 1
        gap = 1 / rate
        class Source(AtomicDEVS):
            def __init__(self, size=2, rate=rate):
                super().__init__("source")
                self.state = size, rate
        """)
    for model in (path, f"{path}:Source"):
        session = start(model, settings={"size": 5, "rate": 4})
        assert session.evaluate("model.state, size, gap") == ((5, 4), 1, 0.25)


def test_a_model_goes_on_changing_a_global_that_was_set(start, write):
    path = write("""
        from nldebug.devs import AtomicDEVS
        COUNT, SEEN = 0, []
        SEEN.append("loaded")
        class Source(AtomicDEVS):
            def __init__(self):
                global COUNT
                super().__init__("source")
                COUNT += 1
            def timeAdvance(self): return 1
            def intTransition(self):
                global COUNT
                COUNT = -1
        """)
    session = start(path, settings={"COUNT": 5, "SEEN": ["given"]})
    session.advance()
    assert session.evaluate("COUNT") == -1
    session.reset()
    assert session.evaluate("COUNT, SEEN") == (6, ["given", "loaded"])


def test_a_failure_keeps_its_line(start, write):
    with pytest.raises(RunFailed, match=r"m\.py:4") as failed:
        start(write("RATE = (\n1\n)\nGAP = 1 / RATE" + SOURCE), settings={"RATE": 0})
    failed.value.session.close()


def test_a_sweep_varies_derived_values(write):
    path = write("RATE = 1\nGAP = 1 / RATE" + SOURCE)
    table = nldebug.experiment(path, vary={"RATE": [1, 2, 10]}, steps=0, reports="model.state")
    assert list(table["model.state"]) == [1, 0.5, 0.1]


MINE = """
from pypdevs.DEVS import AtomicDEVS, CoupledDEVS
from pypdevs.simulator import Simulator
class Truck(AtomicDEVS):
    def __init__(self):
        super().__init__("truck")
        self.out = self.addOutPort("out")
    def timeAdvance(self): return 1
    def outputFnc(self): return {self.out: ["truck", 10]}
class Pile(AtomicDEVS):
    def __init__(self):
        super().__init__("pile")
        self.inp, self.state = self.addInPort("inp"), 0
    def extTransition(self, inputs): return self.state + inputs[self.inp][1]
class Chooses:
    def select(self, imminent): return imminent[0]
class Pit(Chooses, CoupledDEVS):
    def __init__(self):
        super().__init__("pit")
        self.pile = self.addSubModel(Pile())
        for _ in range(2):
            self.connectPorts(self.addSubModel(Truck()).out, self.pile.inp)
class Mine(CoupledDEVS):
    def __init__(self):
        super().__init__("mine")
        self.pit = self.addSubModel(Pit())
"""
CLASSIC, PARALLEL = 60, 30


@pytest.mark.parametrize(
    ("ending", "options", "tonnes"),
    [
        ("", ["--classic"], CLASSIC),
        ("", ["--parallel"], PARALLEL),
        ("    classic = True", [], CLASSIC),
        ("    classic = False", [], PARALLEL),
        ("    classic = True", ["--parallel"], PARALLEL),
        ("    def simSettings(self, simulator): simulator.setClassicDEVS()", [], CLASSIC),
        ("Simulator(Mine()).simulate()", [], PARALLEL),
        ("s = Simulator(Mine()); s.setClassicDEVS(); s.simulate()", [], CLASSIC),
    ],
)
def test_an_option_or_the_model_gives_the_mode(command, write, ending, options, tonnes):
    asked = "--until-time", 3, "--report", "model.pit.pile.state"
    done = command("run", write(MINE + ending), *asked, *options)
    assert (done.status, done.out) == (0, f"model.pit.pile.state = {tonnes}\n")


@pytest.mark.parametrize("verb", ["run", "debug", "experiment"])
def test_select_without_a_mode_is_refused(command, write, verb):
    done = command(verb, write(MINE), *([] if verb == "debug" else ["--steps", 3]))
    assert done.status == 2
    assert "Chooses defines select" in done.err and "--classic or --parallel" in done.err


def test_only_a_select_that_can_take_part_asks_for_the_mode(start, write):
    empty = "class Empty(CoupledDEVS):\n    select = None\n"
    growing = "class Growing(CoupledDEVS):\n    def modelTransition(self, state): pass\n"
    path = write(MINE + empty + growing)
    assert start(f"{path}:Empty").step == 0
    with pytest.raises(BadInput, match="defines select"):
        start(f"{path}:Growing")


def test_a_replay_file_keeps_the_mode(start, write, tmp_path):
    session = start(write(MINE), parallel=True)
    session.advance(3)
    session.save(tmp_path / "run.json")
    assert json.loads((tmp_path / "run.json").read_text())["launch"]["parallel"]
    with nldebug.replay(tmp_path / "run.json") as replayed:
        assert replayed.evaluate("model.pit.pile.state") == PARALLEL


def test_an_esiml_setting_that_a_script_overwrites_is_refused(start, write):
    pytest.importorskip("quickjs")
    text = """<ESimL><ItemClass Name="Tank">
        <Property Name="Rate" DataType="Double" Value="1"/>
        <Property Name="Gap" DataType="Double"/>
        <Script>This.Gap = 1 / This.Rate; This.Rate *= 60;</Script></ItemClass>
        <Simulation Name="run"><Item ItemID="tank" ItemClass="Tank"/></Simulation></ESimL>"""
    path = write(text, "m.esiml")
    session = start(path, settings={"Rate": 4})
    assert session.evaluate("tank.state.Gap, tank.state.Rate") == (0.25, 240)
    with pytest.raises(BadInput, match=r"Cannot set tank\.Gap: the top-level code of Tank"):
        start(path, settings={"tank.Gap": 4})
