"""Looking at a DEVS model changes nothing, whatever the expression does."""

import re
import sys
from pathlib import Path

import pytest

import nldebug
from nldebug import BadInput, Notice, Output, RunFailed

SHOP = Path(__file__).with_name("looking") / "shop.py"
STATE = "till.state"
STEPS = 8
UNDONE_IN_PLACE = [
    "till.service_time()",
    "till.rng.gauss(0, 1)",
    "till.draw()",
    "till.modern.random()",
    "till.older.normal()",
    "next(ids)",
    "next(till.turns)",
    "[next(till.turns) for _ in range(5)]",
    "next(till.rest)",
    "50 in till.rest",
    "sum(till.few)",
    "[*till.few]",
    "next(till.pairs)",
    "list(itertools.islice(till.rest, 2))",
    "list(map(next, [ids]))",
    "till.following()",
    "counted()",
    "defaulted()",
    "remembered(5.0)",
    "till.groups['new']",
    "till.numbers['new']",
    "till.through_alias()",
    "till.through_view()",
    "till.through_flat()",
    "till.through_buffer()",
    "till.through_record()",
    "till.grid.flat.__setitem__(1, 5)",
    "till.grow_job()",
    "till.take_job()",
    "till.swallow()",
    "till.ticket",
    "getattr(till, 'tick' + 'et')",
    "[each.ticket for each in atomics]",
    "sorted(atomics, key=lambda each: each.ticket)",
    "statistics.mean(each.ticket for each in atomics)",
    "heapq.heappush(till.jobs, Job(0))",
    "random.shuffle(till.jobs) or till.jobs.append(Job(7))",
    "till.recent.move_to_end('a')",
    "till.tally.update('a')",
    "numpy.add(till.grid, 1, out=till.grid)",
    "setattr(till, 'reads', 7)",
    "vars(till).update(reads=7)",
    "exec('till.reads = 7', {'till': till})",
    "Numbered().number",
    "len(till.noisy)",
    "till.noisy == 1",
    "[till.noisy] == [1]",
    "till.noisy[0]",
    "f'{till.noisy}'",
    "model.addSubModel(Till()) and len(model.component_set)",
    "model.removeSubModel(till)",
    "till.removePort(till.out)",
]
UNDONE_BY_REPLAY = [
    "next(till.squares)",
    "till.seen.add(99)",
    "till.buffer.append(1)",
    "till.intTransition()",
]
HARMLESS = [
    "till.doubled",
    "till.first_state",
    "unbounded(5.0), unbounded(time + 1), bounded(5.0), bounded(time + 1), bounded(0.0)",
    "till.summary()",
    "till.restoring()",
    "till.timeAdvance()",
    "till.getModelFullName()",
    "len(model.component_set) + len(till.OPorts)",
    "till.groups.get('new'), 'new' in till.groups, len(till.groups), till.tally['new']",
    "till.seen.add(1)",
    "sorted(till.jobs), max(till.jobs, key=lambda job: job.size), str(till.jobs)",
    "numpy.mean(till.grid), till.grid.sum(), heapq.nsmallest(1, till.jobs)",
    "statistics.mean(each.doubled for each in atomics)",
    "random.random(), numpy.random.random(), random.Random().random()",
    "till.rng.getstate()[0], till.turns, till.squares",
    "(size := len(till.queue)) + size",
    "find('till').state, inputs['till'], 'till' in transitioned",
]


@pytest.fixture(scope="module")
def straight():
    """The states of a run that nobody looks at."""
    with nldebug.open(SHOP, seed=1, listener=lambda event: None) as session:
        return session.record(STATE, steps=STEPS)[STATE].tolist()


def finish(session):
    session.advance(STEPS - session.step)
    return session.evaluate(STATE)


def notices(events):
    return " ".join(event.text for event in events if isinstance(event, Notice))


@pytest.mark.parametrize("expression", UNDONE_IN_PLACE + UNDONE_BY_REPLAY)
def test_a_single_look_is_undone_and_a_condition_is_refused(start, straight, expression):
    session = start(SHOP, history_mb=0 if expression in UNDONE_BY_REPLAY else None)
    session.advance(2)
    first = session.format(session.evaluate(expression))
    assert session.format(session.evaluate(expression)) == first
    with pytest.raises(BadInput, match="changes the model"):
        session.break_if(f"[{expression}] is None")
    assert finish(session) == straight[-1]


@pytest.mark.parametrize("expression", HARMLESS)
def test_what_changes_nothing_is_asked_at_every_step(start, straight, expression):
    session = start(SHOP, history_mb=None)
    session.require(f"[{expression}] is not None")
    assert finish(session) == straight[-1]


def test_a_look_gives_the_value_that_the_model_would_get(start):
    looking, doing = start(SHOP), start(SHOP)
    for expression in ("till.service_time()", "next(till.squares)", "till.take_job()"):
        doing.reset()
        doing.do(f"answer = {expression}")
        assert looking.evaluate(expression) == doing.evaluate("answer")
    assert looking.evaluate("till.queue.append(4) or list(till.queue)") == [1, 2, 3, 4]
    assert list(looking.evaluate("(each.ticket for each in atomics)")) == [1]


def test_inspecting_watching_and_showing_change_nothing(start, straight):
    session = start(SHOP)
    session.watch("next(till.squares)")
    session.watch("next(till.squares) + till.ticket")
    session.break_on_change("till.noisy")
    session.advance(2)
    assert [*session.watches().values()] == [4, 5]
    assert session.format(session.inspect("till").variables["noisy"]) == "noisy"
    assert session.inspect("[each for each in atomics if each.ticket]").names == ["shop.till"]
    assert finish(session) == straight[-1]


@pytest.mark.parametrize("call", ["till.late_draw()", "till.late_square()"])
@pytest.mark.parametrize(
    "add",
    [
        lambda session, call: session.break_if(f"{call} < 0"),
        lambda session, call: session.break_if(f"{call} < 0".replace("till", "self"), among="Till"),
        lambda session, call: session.break_on_change(call),
    ],
)
def test_a_breakpoint_is_refused_when_it_first_changes(start, straight, events, add, call):
    session = start(SHOP)
    add(session, call)
    assert session.run(STEPS).step == 3
    assert not session.breakpoints[0].enabled
    assert "is refused" in notices(events)
    assert finish(session) == straight[-1]
    assert (session.goto(4).step, session.evaluate(STATE)) == (4, straight[4])


@pytest.mark.parametrize("call", ["till.late_draw()", "till.late_square()"])
@pytest.mark.parametrize(
    "ask",
    [
        lambda session, call: session.run(STEPS, until=f"{call} < 0"),
        lambda session, call: session.record(call, steps=STEPS),
    ],
)
def test_until_and_record_are_refused_when_they_first_change(start, straight, ask, call):
    session = start(SHOP)
    with pytest.raises(BadInput, match=r"till\.late_.* changes the model"):
        ask(session, call)
    assert session.step == 3
    assert finish(session) == straight[-1]


def test_why_is_refused_and_keeps_the_place(start, straight):
    session = start(SHOP)
    session.advance(6)
    for expression in ("till.ticket", "till.ticket if time == 2 else 0"):
        with pytest.raises(BadInput, match="changes the model"):
            session.why(expression)
        assert session.step == 6
    assert finish(session) == straight[-1]


def test_a_replay_returns_to_the_past_to_a_phase_and_to_an_idle_time(start, straight):
    session = start(SHOP)
    session.advance(5)
    session.goto(3)
    assert session.evaluate("next(till.squares)") == 9
    assert (session.step, session.status.furthest) == (3, 5)
    for _ in range(6):
        session.small_step()
    assert session.evaluate("next(till.squares)") == 16
    assert session.position() == "structure"
    session.run(until_time=6.5)
    assert session.evaluate("next(till.squares), time") == (36, 6.5)
    assert session.evaluate("next(till.squares), time") == (36, 6.5)
    assert finish(session) == straight[-1]


@pytest.mark.parametrize(
    ("expression", "place"),
    [
        ("till.ticket", "shop.till.reads"),
        ("till.draw()", "shop.till.rng"),
        ("till.through_flat()", "shop.till.grid"),
        ("till.seen.add(99)", "shop.till.seen"),
        ("counted()", "calls"),
        ("remembered(5.0)", "CACHE"),
        ("Numbered()", "Numbered.made"),
    ],
)
def test_a_refusal_names_what_would_change(start, expression, place):
    with pytest.raises(BadInput, match=f"the model, in {place},"):
        start(SHOP, history_mb=None).break_if(f"{expression} is None")


CACHING = """\
import functools, random
from pypdevs.DEVS import AtomicDEVS
@{cache}
def cost(n, scale=1): return scale * random.random()
@{cache}
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
halved = functools.partial(cost, scale=0.5)
class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state, self.log = 0, open("log.txt", "w")
        self.costs = [cost(0), cost(1.5, 2), halved("a")]
    @functools.cached_property
    def limits(self): return [self.state + 10]
    @property
    @{cache}
    def size(self): return self.state
    @{cache}
    def scaled(self, n): return n * self.state
    def timeAdvance(self): return 1
    def intTransition(self): return self.state + 1
"""


@pytest.mark.parametrize(
    "cache", ["functools.cache", "functools.lru_cache", "functools.lru_cache(3, typed=True)"]
)
def test_a_condition_reads_caches_and_fills_none(start, tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "one.py").write_text(CACHING.format(cache=cache))
    session = start(path)
    caches = "[f.cache_info() for f in (cost, fib, One.scaled, One.size.fget)], [*vars(model)]"
    before = session.evaluate(caches)
    for condition in (
        "[cost(0), cost(1.5, 2), halved('a')] == model.costs",
        "cost(model.state + 1) == cost(model.state + 1) and fib(40) == 102334155",
        "max([1, 2], key=fib) == 1 and sum(map(fib, range(5))) == 7",
        "model.limits == [model.state + 10]",
        "model.size == model.state and model.scaled(2) == 2 * model.state",
    ):
        session.require(condition)
    assert session.run(4).step == 4
    assert all(each.enabled for each in session.breakpoints)
    assert session.evaluate(caches) == before


FIELDS = """\
import dataclasses, itertools, random, typing, numpy
from dataclasses import dataclass, field
from pypdevs.DEVS import AtomicDEVS
rng, __ids = random.Random(3), itertools.count()
def next_id(): return next(__ids)
{definition}
class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state = 0
    def new_id(self):
        made = Job().id
        return made.random() if isinstance(made, random.Random) else made
    def timeAdvance(self): return 1
    def intTransition(self): return self.new_id()
"""
FACTORY = "@dataclass\nclass Job: id: int = field(default_factory={})"


@pytest.mark.parametrize(
    "definition",
    [
        FACTORY.format("itertools.count(1).__next__"),
        FACTORY.format("rng.random"),
        FACTORY.format("numpy.random.default_rng(1).random"),
        FACTORY.format("lambda ids=itertools.count(): next(ids)"),
        FACTORY.format("next_id"),
        FACTORY.format("rng.random") + "; noise: float = field(default_factory=numpy.random.rand)",
        FACTORY.format("rng.random") + "\n@dataclass\nclass Job(Job): size: int = 0",
        "@dataclass(slots=True, frozen=True, kw_only=True)\nclass Job: id: object = rng",
        "class Job(typing.NamedTuple): id: object = rng",
    ],
)
def test_the_state_behind_a_fields_default_is_the_models(start, tmp_path, events, definition):
    (path := tmp_path / "one.py").write_text(FIELDS.format(definition=definition))
    expected = start(path).record("model.state", steps=6)["model.state"].tolist()
    session = start(path)
    session.advance(3)
    snapshot = session.read(lambda target: target.snapshot()).result()
    assert session.evaluate("model.new_id()") == expected[4]
    with pytest.raises(BadInput, match="changes the model"):
        session.break_if("model.new_id() < 0")
    session.advance(3)
    session.read(lambda target: target.restore(snapshot)).result()
    assert session.evaluate("model.new_id()") == expected[4]
    session.goto(3)
    session.advance(3)
    assert session.evaluate("model.state") == expected[6]
    assert not notices(events)


LIBRARIES = """\
import collections, functools, io, queue
import numpy, pandas
from pypdevs.DEVS import AtomicDEVS
class Base(AtomicDEVS):
    def bump(self): self.state += 1
class Bag(collections.UserDict):
    def __missing__(self, key): self[key] = 0
class One(Base):
    def __init__(self):
        super().__init__("one")
        self.state, self.__hidden = 0, 0
        self.frame = pandas.DataFrame({"a": [1, 2], "b": [3.0, 4.0]})
        self.queue, self.bag, self.text = queue.Queue(), Bag(), io.StringIO("a\\nb")
        self.file, self.later = open(__file__), functools.partial(self.bump)
        self.nested = {"a": collections.defaultdict(int)}
    def bump(self): super().bump()
    def hide(self): self.__hidden += 1
    def fill(self): self.frame.loc[0, "a"] = 9
"""


def test_the_objects_of_libraries_are_judged_by_effect_too(start, tmp_path):
    (path := tmp_path / "one.py").write_text(LIBRARIES)
    session = start(path)
    before = session.read(lambda target: target.digest()).result()
    reading = """one.frame.a.sum(); one.frame[one.frame.a > 1]; one.frame.groupby('a').sum()
        one.queue.qsize(); one.bag.get(1); one.text.getvalue(); one.file.fileno()"""
    changing = """one.fill(); one.frame.pop('a'); one.queue.put(1); one.bag[1]; one.text.read(1)
        one.file.readline(); one.later(); one.hide(); one.nested.a[1]; setattr(One, 'x', 1)
        '{0[a][5]}'.format(one.nested); '%(z)s' % one.nested.a"""
    for expression in re.split("[;\n] +", reading):
        session.break_if(f"[{expression}] is None")
    for expression in re.split("[;\n] +", changing):
        with pytest.raises(BadInput, match="changes the model"):
            session.break_if(f"[{expression}] is None")
    assert session.read(lambda target: target.digest()).result() == before


LOGGING = """\
import csv
from pypdevs.DEVS import AtomicDEVS
class One(AtomicDEVS):
    def __init__(self):
        super().__init__("one")
        self.state, self.numbers, self.seen = 0, (n for n in range(99)), {{0}}
        self.log = {log}
        self.rows = self.log and csv.writer(self.log)
    def timeAdvance(self): return 1
    def spin(self):
        self.state = -1
        while True: pass
    def intTransition(self):
        print("step")
        self.log and self.log.write("step\\n")
        return next(self.numbers) // (self.state != 4)
"""


@pytest.fixture
def logging_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(log="None"):
        Path("one.py").write_text(LOGGING.format(log=log))
        return tmp_path / "one.py"

    return write


def test_a_replay_prints_nothing_again_and_returns_to_a_failure(start, logging_model, events):
    session = start(logging_model())
    with pytest.raises(RunFailed, match="ZeroDivisionError"):
        session.run()
    assert [session.evaluate("next(model.numbers)") for _ in range(2)] == [6, 6]
    assert "".join(each.text for each in events if isinstance(each, Output)) == "step\n" * 6
    assert (session.back().step, session.evaluate("model.state")) == (5, 4)


@pytest.mark.parametrize(
    "expression",
    [
        "next(model.numbers)",
        "model.seen.add(5)",
        "model.log.write('look')",
        "print('look', file=model.log)",
        "model.rows.writerow(['look'])",
        "open('log.txt', 'w').close()",
    ],
)
def test_what_would_leave_a_mark_on_a_file_is_refused_before(start, logging_model, expression):
    session = start(logging_model("open('log.txt', 'a')"))
    session.advance(2)
    with pytest.raises(BadInput, match="Use do"):
        session.evaluate(expression)
    session.advance(2)
    assert session.evaluate("model.state, model.seen") == (3, {0})
    session.close()
    assert Path("log.txt").read_text() == "step\n" * 4


def test_no_replay_is_risked_for_a_model_that_reads_the_clock(start, logging_model):
    session = start(logging_model("__import__('time').time() and None"))
    with pytest.raises(BadInput, match="Use do"):
        session.evaluate("next(model.numbers)")
    session.advance(2)
    assert session.evaluate("model.state") == 1


def test_a_look_that_is_halted_is_undone(start, logging_model):
    session = start(logging_model())
    with pytest.raises(nldebug.NldebugError, match="Timed out"), session.time_limit(0.05):
        session.evaluate("model.spin()")
    assert session.evaluate("model.state") == 0


def test_a_change_that_nothing_can_undo_ends_the_run(start):
    session = start(SHOP, history_mb=None)
    with pytest.raises(BadInput, match="cannot be undone"):
        session.evaluate("till.buffer.append(1)")
    with pytest.raises(BadInput, match="cannot go on"):
        session.advance()
    assert session.reset().step == 0


@pytest.mark.parametrize("call", ["till.late_draw()", "till.late_square()"])
@pytest.mark.parametrize(
    "words",
    [
        ["run", "--until", "{} < 0"],
        ["run", "--assert", "{} >= 0"],
        ["run", "--report", "{}", "--csv", "out.csv"],
        ["experiment", "--seeds", "1..2", "--threads", "1", "--final", "--until", "{} < 0"],
    ],
)
def test_with_no_history_the_command_is_refused(command, tmp_path, monkeypatch, words, call):
    monkeypatch.chdir(tmp_path)
    verb, *options = [word.format(call) for word in words]
    done = command(verb, SHOP, "--steps", STEPS, *options)
    assert done.status == 2
    assert call in done.err


def test_a_report_at_the_end_may_have_effects(command):
    reports = ["next(till.squares)", "next(till.squares) + 0"]
    done = command("run", SHOP, "--steps", 2, "--report", reports[0], "--report", reports[1])
    assert done.out.splitlines() == [f"{reports[0]} = 4", f"{reports[1]} = 9"]
    table = nldebug.experiment(SHOP, seeds=[1], steps=2, final=True, reports=reports, threads=1)
    assert table[reports].to_numpy().tolist() == [[4, 9]]


@pytest.mark.parametrize(
    "condition", ["model.first() < 0", "model.cells[0].state < 0", "model.size < 0"]
)
def test_the_work_for_a_condition_does_not_grow_with_the_model(start, tmp_path, condition):
    (path := tmp_path / "many.py").write_text(
        "from pypdevs.DEVS import *\n"
        "class Many(CoupledDEVS):\n"
        "    def __init__(self, n):\n"
        "        super().__init__('many')\n"
        "        self.cells = [self.addSubModel(AtomicDEVS(f'c{i}')) for i in range(n)]\n"
        "        self.cells[0].state = 1\n"
        "    size = property(lambda self: len(self.cells))\n"
        "    def first(self):\n"
        "        states = []\n"
        "        states.append(self.cells[0].state)\n"
        "        return max(states)\n"
    )

    def calls(target):
        events = []
        target.evaluate(condition)
        sys.setprofile(lambda *event: events.append(None))
        target.evaluate(condition)
        sys.setprofile(None)
        return len(events)

    small, large = (start(path, settings={"n": n}).read(calls).result() for n in (2, 500))
    assert large < 2 * small
