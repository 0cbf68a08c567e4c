"""A replay is said to part exactly when it does, and a run without snapshots says why."""

import json
import random
from textwrap import dedent

import pytest

import nldebug
from nldebug import Notice

MODEL = """\
import collections, dataclasses, datetime, decimal, enum, fractions, functools, itertools
import logging, random, re, typing, weakref
import numpy
from pypdevs.DEVS import AtomicDEVS
{top}
class One(AtomicDEVS):
    rate: float = 1
    def __init__(self):
        super().__init__("one")
        self.state = 0
{setup}
    def timeAdvance(self) -> float: return 1
    def intTransition(self):
        n = self.state % 1000
{step}
        return self.state + 1
"""
TYPES = """\
lazy import json
lazy from statistics import fmean
type Count = int
MISSING = sentinel("MISSING")
class Colour(enum.Enum): RED, BLUE = 1, 2
class Pair(typing.NamedTuple):
    left: int
    right: Count = 0
@dataclasses.dataclass(frozen=True)
class Link[T]:
    rest: T
@dataclasses.dataclass(slots=True)
class Job:
    size: int = 0
class Copies:
    count = 0
    def __getstate__(self): Copies.count += 1; return {}
"""
# What is held as `x`, and a statement that uses it.
COPYABLE = [
    ("itertools.cycle([1, 2, 3])", "n += next(x)"),
    ("itertools.cycle(range(4))", "n += next(x)"),
    ("itertools.cycle([])", "n += next(x, 1)"),
    ("itertools.count(3)", "n += next(x)"),
    ("itertools.count(0.5, 2)", "n += int(next(x))"),
    ("itertools.repeat(2, 9)", "n += next(x, 0)"),
    ("iter([1] * 7)", "n += next(x, 0)"),
    ("iter(range(7))", "n += next(x, 0)"),
    ("reversed([1, 2, 3, 4, 5])", "n += next(x, 0)"),
    ("enumerate('abcdefg')", "n += next(x, [0])[0]"),
    ("[]", "x.append(datetime.date.min)"),
    ("[]", "x.append(fractions.Fraction(n % 2, 3))"),
    ("[]", "x.append(re.compile('a'))"),
    ("[]", "x.append(self.timeAdvance)"),
    ("[]", "x.append(repr(object()))"),
    ("[]", "x.append(numpy.dtype(float))"),
    ("[]", "x.append(Pair(n))"),
    ("[None]", "x[0] = functools.reduce(lambda rest, _: Link(rest), range(4), x[0])"),
    ("[MISSING, Colour.RED]", "n += x[0] is MISSING"),
    ("[frozendict(a=[])]", "x[0]['a'].append(n); x[0] |= {n: 1}"),
    ("decimal.Decimal('0.1')", "n += int(x * 10)"),
    ("Job()", "x.size += 1; n += x.size"),
    ("collections.defaultdict(list)", "x[n % 3].append(n)"),
    ("collections.deque(maxlen=3)", "x.append(n); n += x[0]"),
    ("random.Random()", "n += int(x.gauss(9, 3))"),
    ("numpy.random.default_rng()", "n += int(x.integers(9))"),
    ("numpy.arange(6).reshape(2, 3).T", "x += 1; n += int(x.sum())"),
    ("logging.getLogger('one')", "x.debug(n)"),
    ("None", "n += len(json.dumps(n)) + int(fmean([n])) if self.state else 0"),
    ("None", "n += __import__('late').SEVEN if self.state else 0"),
]
UNCOPYABLE = [
    ("{'a', 'b', Colour.RED}", "x.add(str(n))"),
    ("(k for k in range(99))", "n += next(x)"),
    ("itertools.chain([1], itertools.count())", "n += next(x)"),
    ("iter({1: 2, 3: 4}.values())", "n += next(x, 0)"),
    ("functools.cache(lambda k: [k])", "n += x(n % 2)[0]"),
    ("Copies()", "n += Copies.count"),
    ("weakref.WeakSet()", "x.add(loop := Copies()); loop.own = loop"),
    ("{}", "job = Job(); x[id(job)] = job; n += all(id(v) == k for k, v in x.items())"),
]


@pytest.fixture
def holding(tmp_path):
    def write(kinds, top=TYPES):
        setup = [f"self.x{number} = {value}" for number, (value, _) in enumerate(kinds)]
        step = [f"x = self.x{number}; {use}" for number, (_, use) in enumerate(kinds)]
        lines = {"setup": setup, "step": [*step, "self.state += n"]}
        blocks = {name: "\n".join(" " * 8 + line for line in lines[name]) for name in lines}
        (tmp_path / "late.py").write_text("SEVEN = 7\ndef unused(): return MISSING")
        (tmp_path / "one.py").write_text(MODEL.format(top=dedent(top), **blocks))
        return tmp_path / "one.py"

    return write


def notices(events):
    return [event.text for event in events if isinstance(event, Notice)]


def digest(session):
    return session.read(lambda target: target.digest()).result()


@pytest.mark.parametrize("kind", COPYABLE, ids=lambda kind: " ".join(kind))
def test_a_copy_has_the_digest_of_its_original_at_every_later_step(start, holding, events, kind):
    path = holding([kind])
    straight = start(path, history_mb=None)
    copied = start(path)

    def copy(target):
        target.restore(target.snapshot())

    for _ in range(10):
        copied.read(copy).result()
        assert digest(copied) == digest(straight)
        straight.advance()
        copied.advance()
    assert not notices(events)


@pytest.mark.parametrize("seed", range(12))
def test_no_way_through_a_run_is_said_to_part(start, holding, tmp_path, seed):
    chance = random.Random(seed)
    kinds = chance.sample(COPYABLE, 6) + (chance.sample(UNCOPYABLE, 4) if seed % 2 else [])
    path = holding(kinds)
    states = start(path, history_mb=None).record("model.state", steps=30)["model.state"].tolist()
    session = start(path)
    for step in [24, 30, 24, *chance.choices(range(31), k=8)]:
        session.goto(step)
        session.evaluate("json.dumps(model.state), fmean([1])")
        assert session.evaluate("model.state") == states[step]
    session.save(tmp_path / "run.nlreplay")
    with nldebug.replay(tmp_path / "run.nlreplay") as again:
        assert again.evaluate("model.state") == states[step]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("itertools.cycle([1, 2])", "itertools.cycle([1, 3])"),
        ("itertools.count(1)", "itertools.count(2)"),
        ("iter([1, 2])", "iter([1, 3])"),
        ("fractions.Fraction(1, 3)", "fractions.Fraction(1, 4)"),
        ("Link(Link([1]))", "Link(Link([2]))"),
        ("Pair(1)", "Pair(2)"),
        ("frozendict(a=1)", "frozendict(a=2)"),
        ("[[]] * 2", "[[], []]"),
    ],
)
def test_different_states_have_different_digests(start, holding, one, other):
    assert digest(start(holding([(one, "pass")]))) != digest(start(holding([(other, "pass")])))


@pytest.mark.parametrize(
    ("value", "top", "words"),
    [
        ("{'stock': [{1}]}", "", "one.x0 holds an object of type set"),
        ("(k for k in [1])", "", "one.x0 holds an object of type generator"),
        ("itertools.chain([1])", "", "one.x0 holds an object of type chain"),
        ("0", "SEEN = {1}", "one.SEEN holds an object of type set"),
        ("0", "class Job: SEEN = {1}", "Job.SEEN holds an object of type set"),
    ],
)
def test_a_run_without_snapshots_says_why_once(start, holding, events, value, top, words):
    session = start(holding([(value, "pass")], top))
    session.advance(5)
    session.back()
    session.reset()
    (notice,) = notices(events)
    assert "replays from the seed" in notice
    assert words in notice


def test_a_snapshot_that_does_not_fit_is_explained_unless_none_were_wanted(start, holding, events):
    start(holding([]), history_mb=0)
    assert not notices(events)
    start(holding([]), history_mb=0.001)
    assert "--history-mb" in notices(events)[0]


@pytest.mark.parametrize(
    ("recorded", "words"), [("5", "start Python with PYTHONHASHSEED=5"), ("random", "was not set")]
)
def test_a_replay_that_parts_for_the_hash_seed_says_so(holding, process, tmp_path, recorded, words):
    path = holding([("{*map(str, range(30))}", "n += int(''.join(x))")], "")
    file = tmp_path / "run.nlreplay"
    record = f"s = nldebug.open({str(path)!r}); s.advance(3); s.save({str(file)!r})"
    process("-c", f"import nldebug; {record}", env={"PYTHONHASHSEED": recorded}).communicate()
    replay = f"import nldebug; nldebug.replay({str(file)!r})"
    _, error = process("-c", replay, env={"PYTHONHASHSEED": "6"}).communicate()
    assert "parts from the recorded run at step 1" in error
    assert words in error
    assert json.loads(file.read_text())["version"] == 1
