"""The seed decides a DEVS run: its own generators, its sets, and `--reseed`."""

import random
import signal
import sys

import numpy
import psutil
import pytest

import nldebug
from nldebug import hashing

MODEL = """\
import copy, dataclasses, random, tempfile
import numpy as np
from pypdevs.DEVS import *
from pypdevs.randomGenerator import RandomGenerator
{top}
class Walk(AtomicDEVS):
    def __init__(self):
        super().__init__("walk")
        self.state = ()
    def timeAdvance(self): return 1
    def intTransition(self): return (*self.state, {draw})
"""
UNSEEDED = [
    "random.Random()",
    "random.Random(None)",
    "Own()",
    "Holder().rng",
    "RandomGenerator(None)",
    "np.random.default_rng()",
    "np.random.RandomState()",
    "np.random.Generator(np.random.Philox())",
    "np.random.default_rng(np.random.SeedSequence().spawn(2)[1])",
    "random.seed() or random",
    "np.random.seed() or np.random",
]
CLASSES = """
class Own(random.Random):
    def __init__(self): super().__init__()
@dataclasses.dataclass
class Holder:
    rng: random.Random = dataclasses.field(default_factory=random.Random)
"""
SHOP = MODEL.format(top="STOCK = {f'item{n}' for n in range(20)}", draw="''.join(STOCK)")
REPORT = "--seed", 1, "--steps", 1, "--report", "model.state"


@pytest.fixture
def walk(tmp_path):
    def write(top, draw):
        (tmp_path / "walk.py").write_text(MODEL.format(top=top, draw=draw))
        return tmp_path / "walk.py"

    return write


def drawn(session, steps=3):
    session.advance(steps)
    return session.evaluate("model.state")


@pytest.mark.parametrize("made", UNSEEDED)
def test_unseeded_generators_follow_the_seed_and_differ(start, walk, made):
    path = walk(f"{CLASSES}first = {made}", f"first.random(), ({made}).random()")
    values = drawn(start(path))
    assert values == drawn(start(path))
    assert len({*values, *drawn(start(path, seed=2))}) == 12


def test_new_generators_leave_the_global_streams_alone(start, walk):
    made = "random.Random(), np.random.default_rng(), np.random.RandomState()"
    path = walk(made, f"({made}) and random.random(), np.random.random()")
    assert drawn(start(path), 1) == (random.Random(1).random(), numpy.random.RandomState(1).rand())


@pytest.mark.parametrize("history_mb", [0, 100])
def test_generators_made_on_the_way_are_right_after_going_back(start, walk, history_mb):
    top = f"{CLASSES}kept = [Own(), np.random.default_rng()]"
    path = walk(top, "Own().random(), np.random.default_rng().random(), kept[0].random()")
    straight = drawn(start(path, history_mb=None), 8)
    session = start(path, history_mb=history_mb)
    session.advance(3)
    snapshot = session.read(lambda target: target.snapshot()).result()
    session.evaluate("random.Random().random()")
    assert drawn(session, 5) == straight
    session.back(4)
    assert drawn(session, 4) == straight
    session.read(lambda target: target.restore(snapshot)).result()
    assert drawn(session, 1) == straight[:12]


def test_what_a_library_does_once_does_not_change_the_run(start, walk, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "lottery.py").write_text(
        "import functools, random\nrandom.Random()\n@functools.cache\ndef once(): random.Random()"
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    path = walk("import lottery; lottery.once()", "random.Random().random()")
    assert drawn(start(path)) == drawn(start(path))
    del sys.modules["lottery"]


def test_the_callers_own_generators_are_left_to_the_system(start, walk):
    heard = []

    def hear(event=None):
        heard.extend([random.Random().random(), numpy.random.default_rng().random()])

    for _ in range(2):
        drawn(start(walk("", "print('a')"), listener=hear))
        hear()
    assert len(set(heard)) == len(heard) > 4


def test_a_set_of_models_has_one_order(start, walk):
    top = """
class Early(AtomicDEVS):
    def __init__(self, name):
        EARLY.add(self)
        super().__init__(name)
        assert self in EARLY
EARLY = set()
def order():
    models = {AtomicDEVS(n) for n in range(30)} | {Early(n) for n in range(30, 60)}
    return [each.name for each in models]
"""
    path = f"{walk(top, 'order()')}:Walk"
    session = start(path)
    first = drawn(session)
    assert drawn(start(path)) == first
    session.back(2)
    assert drawn(session, 2) == first


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("random.seed(42)", "random.random()"),
        ("np.random.seed(42)", "np.random.random()"),
        ("draw = random.Random(42).random", "draw()"),
        ("class Kept: rng = {'a': [np.random.default_rng(42)]}", "Kept.rng['a'][0].random()"),
        ("rng = np.random.RandomState(42); rng.normal()", "rng.normal()"),
        ("def draw(rng=RandomGenerator(42)): return rng.random()", "draw()"),
        ("root = np.random.SeedSequence(42)", "np.random.default_rng(root.spawn(1)[0]).random()"),
    ],
)
def test_reseed_reaches_every_generator(start, walk, top, draw):
    path = walk(top, draw)
    assert drawn(start(path)) == drawn(start(path, seed=2))
    values = drawn(start(path, reseed=True))
    assert values == drawn(start(path, reseed=True))
    assert len({*values, *drawn(start(path, seed=2, reseed=True))}) == 6


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.delenv(hashing.VARIABLE, raising=False)
    (tmp_path / "shop.py").write_text(SHOP)
    return tmp_path / "shop.py"


def test_the_command_and_its_workers_agree_on_the_order_of_strings(process, shop):
    def order(*words, **env):
        return process(*words, "run", shop, *REPORT, env=env).communicate()[0]

    table = nldebug.experiment(shop, seed=1, steps=1, final=True, reports="model.state[0]")
    usual = order("-m", "nldebug")
    assert table["model.state[0]"][0] in usual
    assert order("-m", "nldebug", PYTHONHASHSEED="random") == usual
    assert order("-E", "-m", "nldebug") == usual
    assert order("-m", "nldebug", PYTHONHASHSEED="5") not in (usual, "")


WITHOUT_EXEC = (
    "from nldebug import __main__, restarting; restarting._CAN_EXEC = False; __main__.main()"
)


@pytest.mark.parametrize("start_up", [("-m", "nldebug"), ("-c", WITHOUT_EXEC)])
def test_starting_again_keeps_pipes_status_and_signals(process, shop, start_up):
    child = process(*start_up, "debug", shop)
    assert (
        hashing.DEFAULT in child.communicate("print __import__('os').getenv('PYTHONHASHSEED')")[0]
    )
    assert process(*start_up, "run", shop, "--set", "absent=1").wait() == 2
    child = process(*start_up, "run", shop, "--until", "False")
    assert "seed" in child.stderr.readline()
    family = [psutil.Process(child.pid), *psutil.Process(child.pid).children()]
    child.send_signal(signal.SIGTERM)
    assert child.wait() == 130
    child.communicate()  # The pipes close only when all who hold them have ended.
    assert len(family) == 1 + (start_up[0] == "-c")


@pytest.mark.parametrize(
    ("words", "starts_again"),
    [
        ("run m.nlogo", False),
        ("replay netlogo.json", False),
        ("compare netlogo.toml", False),
        ("--version", False),
        ("replay devs.json", True),
        ("compare m.nlogo m.py:Root", True),
        ("compare mixed.toml", True),
        ("gui m.nlogo", True),
        ("dap", True),
    ],
)
def test_only_a_command_that_may_open_devs_starts_again(process, shop, words, starts_again):
    files = {
        "netlogo.json": '{"format": "nldebug replay", "files": {"m.nlogo": ""}}',
        "devs.json": '{"format": "nldebug replay", "files": {"m.py": ""}}',
        "netlogo.toml": "a.model = 'a.nlogo'\nb.model = 'b.nlogox'",
        "mixed.toml": "a.model = 'a.nlogo'\nb.model = 'b.py'",
    }
    for name, text in files.items():
        shop.with_name(name).write_text(text)
    code = "from nldebug import restarting as r; r.fix_hash_seed(); print(r.hashing.is_fixed())"
    given = [shop.with_name(each) if each in files else each for each in words.split()]
    assert process("-c", code, *given).communicate()[0] == f"{starts_again}\n"
