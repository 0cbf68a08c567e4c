"""A run that goes on from a restored snapshot is the run that went on from the original."""

import gc
import json
import os
import shutil
import tracemalloc
from random import Random

import pytest

from nldebug.debugger.target_thread import start_deep_thread
from nldebug.errors import NldebugError
from nldebug.netlogo.builtin.engine import BuiltinEngine
from nldebug.netlogo.files import read_model
from tests.modelling import BOX, PLACE, plot, write_model
from tests.netlogo.builtin.programs import DECLARATIONS, program
from tests.netlogo.builtin.test_corpus import CORPUS

PROGRAMS = range(int(os.environ.get("NLDEBUG_PROGRAMS", "30")))
EVERY_NTH_MODEL = 1 if os.environ.get("NLDEBUG_SLOW") else 40
WIDGETS = [
    plot("Chance", "draws", "plot random 100"),
    (f"OUTPUT\n{BOX}\n12", f'<output {PLACE} fontSize="12"></output>'),
]

# Each pair is code that makes some state, and code whose outcome depends on that state and ends it.
STATES = {
    "order on a patch": (
        "ask turtles [ move-to patch 0 0 ]",
        "note [ [ who ] of turtles-here ] of patch 0 0 ask turtles [ fd 2 ]",
    ),
    "ties": (
        "ask one-of ants [ create-roads-to bees [ tie ] ]",
        "ask ants [ rt 10 fd 0.5 note [ end2 ] of my-links ] clear-links",
    ),
    "direction of links": (
        "ask one-of ants [ create-links-to bees ]",
        "carefully [ ask one-of bees [ create-links-with ants ] ] [ note 1 ] clear-links",
    ),
    "spare Gaussian": ("note random-normal 0 1", "note random-normal 0 1"),
    "plots": (
        'tick tick create-temporary-plot-pen "more" plotxy 30 400 plot-pen-up',
        'plot 5 tick note plot-y-max export-all-plots "plots.csv"',
    ),
    "cleared plots": ("tick tick", "plot-pen-reset tick histogram [ 1 2 2 ]"),
    "output": ('output-print "a"', 'output-print "b"'),
    "shared table": (
        "let t table:make set h (list t t) ask ants [ set load t ]",
        "table:put first h (random 9) 1 note h note [ load ] of ants",
    ),
    "table in itself": (
        "let t table:make table:put t 1 t "
        "set h [ -> table:put table:get t 1 2 3 note table:keys t ]",
        "run h",
    ),
    "agents as keys": (
        "set h table:counts (sentence sort ants (list bees with [ true ] true 1))",
        "note table:get h one-of ants note table:get h bees table:clear h",
    ),
    "array and matrix": (
        "let a array:from-list [ 1 2 ] let m matrix:make-identity 2 set h (list a a m m)",
        "array:set item 0 h 0 random 9 matrix:set item 2 h 0 1 7 note h",
    ),
    "captured variable": (
        "let n 0 set h list [ -> set n n + 1 ] [ -> n ]",
        "run first h note runresult last h",
    ),
    "dead agents": (
        "set h (list one-of bees (bees with [ true ])) ask first h [ set breed ants die ]",
        "note h carefully [ ask first h [ ] ] [ note error-message ] ask bees [ die ]",
    ),
    "own sets": ("set h (list ants patches)", "create-ants 1 note map count h note h"),
    "default shapes": (
        'set-default-shape ants "default" ask ants [ set color [ 1 2 3 ] set label self ]',
        "create-ants 1 ask ants [ set breed bees ]",
    ),
    "world size": ("resize-world -2 3 -1 1 setup", "note max-pxcor resize-world -4 4 -4 4 setup"),
    "patches of an earlier world": (
        "set h patch 1 1 ask h [ set p 77 ] resize-world -3 3 -3 3",
        "note h = patch 1 1 note [ p ] of h ask h [ set p 78 ]",
    ),
    "topology": (
        "TOPOLOGY false true",
        "repeat 2 [ note [ count neighbors ] of patches TOPOLOGY true true ]",
    ),
    "perspective": ("follow one-of ants", "note subject reset-perspective"),
    "read position": (
        'file-open "data.txt" note file-read',
        'note file-read file-close file-open "data.txt" note file-read file-close',
    ),
}


@pytest.fixture
def engine_of(tmp_path, suffix):
    (tmp_path / "data.txt").write_text("1 2 3")

    def open_(code=DECLARATIONS):
        path = write_model(tmp_path / f"model{suffix}", code, *WIDGETS)
        engine = BuiltinEngine(read_model(path), lambda _: None)
        engine.run("random-seed 1 setup")
        return engine

    return open_


def topology(version):
    return "set-topology" if version.startswith("7") else "__change-topology"


def exported(engine, folder):
    engine.export_world(folder / "world.csv")
    return (folder / "world.csv").read_text("utf-8").partition("RANDOM STATE")[2]


def course(engine, commands, folder):
    """The world before, each command's error, and the world after."""
    seen = [exported(engine, folder)]
    for code in commands:
        try:
            engine.run(code)
        except NldebugError as error:
            seen.append(f"{code}: {error}")
    return [*seen, exported(engine, folder)]


@pytest.mark.parametrize("name", STATES)
def test_each_kind_of_state_comes_back(engine_of, version, tmp_path, name):
    make, use = (code.replace("TOPOLOGY", topology(version)) for code in STATES[name])
    engine = engine_of()
    engine.run(make)
    snapshot = engine.snapshot()
    before, after = course(engine, [use], tmp_path)
    assert before != after
    for _ in range(2):
        engine.restore(snapshot)
        assert course(engine, [use], tmp_path) == [before, after]
        engine.run("setup")
        engine.close()


@pytest.mark.parametrize("seed", PROGRAMS)
def test_a_generated_program_goes_on_alike_from_any_snapshot(engine_of, version, tmp_path, seed):
    chance, engine = Random(seed), engine_of()
    start, *commands = program(seed, version)
    for pair in chance.sample(sorted(STATES.values()), 4):
        for code in pair:
            place = chance.randint(0, len(commands))
            commands.insert(place, code.replace("TOPOLOGY", topology(version)))
    engine.run(start)
    stretches = [commands[first : first + 4] for first in range(0, len(commands), 4)]
    taken = [(engine.snapshot(), each, course(engine, each, tmp_path)) for each in stretches]
    for snapshot, stretch, expected in chance.choices(taken, k=8):
        engine.restore(snapshot)
        assert course(engine, stretch, tmp_path) == expected
    untouched = engine_of()
    assert course(untouched, [start, *commands], tmp_path)[-1] == taken[-1][2][-1]


def library_models():
    for path in CORPUS.glob("cases.jsonl"):
        for line in path.read_text(encoding="utf-8").splitlines()[::EVERY_NTH_MODEL]:
            yield pytest.param(case := json.loads(line), id=case["model"])


@pytest.mark.skipif(not CORPUS.exists(), reason=f"{CORPUS} is absent")
@pytest.mark.parametrize("case", list(library_models()))
def test_a_library_model_goes_on_alike_from_a_snapshot(case, tmp_path):
    for name in [case["model"], *case.get("files", [])]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(CORPUS / "models" / name, tmp_path / name)
    engine = BuiltinEngine(read_model(tmp_path / case["model"]), lambda _: None)
    steps = [case["go"]] * min(case["steps"], 3)
    course(engine, [f"random-seed {case['seed']}", case["setup"], *steps], tmp_path)
    snapshot = engine.snapshot()
    expected = course(engine, steps, tmp_path)
    engine.run("clear-all")
    engine.restore(snapshot)
    assert course(engine, steps, tmp_path) == expected


def test_a_long_chain_of_values_is_copied_or_passed_over(engine_of):
    engine = engine_of()
    engine.run("repeat 20000 [ set h array:from-list (list h) ]")
    engine.restore(engine.snapshot())
    engine.run("repeat 20000 [ set h array:item h 0 ]")
    assert engine.observe("h") == 0
    engine.run("repeat 60000 [ set h (list h) ]")
    start_deep_thread(lambda: engine.restore(engine.snapshot()), "as in a session").join()
    assert engine.observe("reduce [ [ inner n ] -> first inner ] fput h range 60000") == 0
    engine.run("repeat 500000 [ set h (list h) ]")
    assert engine.snapshot() is None  # This thread's stack is too small.


@pytest.mark.parametrize(
    "go",
    [
        "ask patches [ set p random-float 1 ] ask turtles [ hatch 1 die ]",
        "repeat 200 [ tick output-print ticks ]",
        "plot-pen-reset repeat 500 [ plot random-float 1 ]",
        'file-close file-open "long.txt" set g file-read-characters 1',
    ],
    ids=["agents", "growing plots and output", "redrawn plots", "reopened file"],
)
def test_sizes_add_up_to_the_memory_that_snapshots_keep(engine_of, tmp_path, go):
    (tmp_path / "long.txt").write_text("x" * 100_000)
    engine = engine_of()
    engine.run(go)
    engine.restore(engine.snapshot())
    tracemalloc.start()
    try:
        snapshots = [engine.run(go) or engine.snapshot() for _ in range(20)]
        engine.run("clear-all file-close-all")
        claimed = sum(snapshot.size for snapshot in snapshots)
        gc.collect()
        with_them = tracemalloc.get_traced_memory()[0]
        del snapshots
        engine.snapshot()
        gc.collect()
        kept = with_them - tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.9 * kept < claimed < 1.5 * kept
