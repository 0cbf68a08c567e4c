"""A verdict claims no more than was checked."""

import json
from pathlib import Path

import pytest

import nldebug
from nldebug import BadInput

FARM = """
breed [cows cow]
undirected-link-breed [ropes rope]
cows-own [milk]
ropes-own [strength]
patches-own [grass]
globals [total best]
to setup
  create-cows 3
  ask cow 0 [ create-ropes-with other cows ]
  set best (list cow 1 rope 0 1 cows with [who > 0])
  reset-ticks
end
to go
  ask cows [ set milk random 10 ]
  ask ropes [ set strength ticks ]
  ask patches [ set grass ticks ]
  set total total + sum [milk] of cows
  tick
end
"""


@pytest.fixture
def revised(model):
    """The farm, and a version of it with some words replaced."""

    def write(*replacements):
        code = FARM
        for old, new in replacements:
            code = code.replace(old, new)
        return model(FARM, name="a"), model(code, name="b")

    return write


def compare(paths, **options):
    return nldebug.compare(*paths, **{"engine": "builtin", "steps": 3, "seed": 1} | options)


def test_later_seeds_are_tried(revised, command, engine_options):
    paths = revised(("  tick\n", "  if ticks = 0 and total = 13 [ set total -1 ]\n  tick\n"))
    words = ["compare", *paths, *engine_options, "--steps", 3, "--json"]
    result = json.loads(command(*words, "--seed", 1, "--runs", 40).out)
    seed = result["seed"]
    assert (result["verdict"], seed > 2) == ("different", True)
    assert f"--seed {seed} " in result["commands"]["b"]
    assert f"on seed {seed}." in compare(paths, runs=40).headline
    assert f"on {seed - 1} seeds from 1" in compare(paths, runs=seed - 1).headline


def test_runs_that_finish_early_are_all_compared(revised):
    sides = [{"model": path, "go": "if total > 30 [ stop ] go"} for path in revised()]
    found = compare(sides, steps=500, runs=3)
    assert (found.verdict, found.steps < 10) == ("same", True)


def test_every_kind_of_name_can_go_unchecked(revised, tmp_path):
    words = {"total": "tally", "milk": "yield", "grass": "hay", "strength": "pull"}
    paths = revised(*words.items(), ("cow", "heifer"), ("rope", "bond"))
    found = compare(paths, html=tmp_path / "report.html")
    assert (found.verdict, found.exit_status, bool(found)) == ("inconclusive", 4, False)
    renames = words | {"cows": "heifers", "ropes": "bonds"}
    unchecked = {(each["side"], each["name"]) for each in found.as_json()["unchecked"]}
    assert unchecked == {("a", old) for old in renames} | {("b", new) for new in renames.values()}
    assert "Only B has the breed heifers." in (tmp_path / "report.html").read_text()
    assert compare(paths, rename=renames)


def test_a_renamed_variable_is_really_compared(revised, command, tmp_path):
    paths = revised(("total + sum", "1 + total + sum"), ("total", "tally"))
    words = ["compare", *paths, "--engine", "builtin", "--steps", 3]
    assert command(*words).status == 4
    done = command(*words, "--rename", "Total=tally")
    assert (done.status, "total of observer" in done.out) == (1, True)
    (tmp_path / "map.toml").write_text('rename = { total = "tally" }')
    assert command(*words, "--map", tmp_path / "map.toml").status == 1
    assert command(*words, "--ignore", "total").status == 4
    done = command(*words, "--ignore", "total", "--ignore", "tally")
    assert (done.status, "apart from total, tally" in done.out) == (0, True)


def test_an_ignored_breed_takes_its_variables_along(revised):
    extra = "breed [dogs dog] dogs-own [bark] breed [cows"
    paths = revised(("breed [cows", extra), ("  reset-ticks", "create-ordered-dogs 1 reset-ticks"))
    assert compare(paths, steps=0).verdict == "different"
    assert compare(paths, steps=0, ignore=["dogs"])


def test_the_verdict_says_how_often_it_looked(revised):
    assert "at every multiple of 3 through" in compare(revised(), every=3).headline


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"alpha": 0.1}, "--alpha is only for a comparison in distribution"),
        ({"observables": ["total"], "ignore": ["milk"]}, "only for a lockstep of whole worlds"),
        ({"observables": ["total"], "mode": "distribution", "tolerance": 1}, "for a lockstep"),
        ({"rename": {"totl": "total"}}, "A has no such variable"),
        ({"rename": {"total": "tally"}}, "B has no variable or breed named tally"),
        ({"rename": {"total": "best", "milk": "best"}}, "renamed to one"),
    ],
)
def test_options_that_would_do_nothing_are_refused(revised, options, complaint):
    with pytest.raises(BadInput, match=complaint):
        compare(revised(), **options)


def test_the_report_on_standard_output(revised, command):
    words = ["compare", *revised(), "--engine", "builtin", "--steps", 1, "--html", "-"]
    done = command(*words)
    assert done.out.startswith("<!DOCTYPE html>")
    assert done.out.rstrip().endswith("</html>")
    assert "Same" in done.err
    assert "cannot share" in command(*words, "--json").err


@pytest.mark.parametrize("mode", ["lockstep", "distribution"])
@pytest.mark.parametrize("name", ['"data1.txt"', '(word "data" 1 ".txt")'])
def test_the_report_spares_data(revised, tmp_path, mode, name):
    reading = f"file-open {name} set total file-read file-close reset-ticks"
    paths = revised(("reset-ticks", reading))
    data = Path(tmp_path, "data1.txt")
    data.write_text("0")
    with pytest.raises(BadInput, match="would overwrite"):
        compare(paths, mode=mode, observables=["total"], runs=2, html=data)
    assert data.read_text() == "0"


def test_what_a_model_writes_in_lockstep_arrives(tmp_path):
    code = """
from pathlib import Path
from nldebug.devs import AtomicDEVS
log = open(Path(__file__).with_suffix(".log"), "w")
class Clock(AtomicDEVS):
    def timeAdvance(self):
        return 1
    def intTransition(self):
        print("tick", file=log)
"""
    paths = [tmp_path / "a.py", tmp_path / "b.py"]
    for path in paths:
        path.write_text(code)
    assert nldebug.compare(*paths, observables=["time"], steps=4, runs=2)
    assert [path.with_suffix(".log").read_text() for path in paths] == ["tick\n" * 4] * 2
