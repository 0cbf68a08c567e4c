"""Saved experiments, beside real BehaviorSpace where it is installed."""

import csv
import shlex

import pytest

import nldebug
from tests.experiments import oracle
from tests.experiments.oracle import experiment_xml, experiments_xml
from tests.modelling import chooser, plot, slider, write_model

CODE = """
globals [total looks drawn]
breed [ants ant]
to startup set bonus 1000 end
to setup
  clear-all
  random-seed 7 * behaviorspace-run-number
  create-ants number [ setxy random-xcor random-ycor ]
  reset-ticks
end
to go
  set total total + bonus + rate + random 5
  if ticks >= 2 * number [ stop ]
  ask ants [ fd random-float 1 ]
  tick
end
to-report look set looks looks + 1 report looks end
"""
WIDGETS = [
    slider("number", 2),
    slider("rate", 0.5),
    slider("bonus", 0),
    chooser("mood", "calm", 'very "wild", really'),
    plot("drawing", "pen", "set drawn drawn + 1"),
]
NUMBERS = ["total / 7", "[xcor] of ants", "world-width", "drawn"]
EXPERIMENTS = {
    "rich": {
        "repetitions": 3,
        "steps": 5,
        "preExperiment": "set bonus 0.25",
        "metrics": [*NUMBERS, "look", "random 100"],
        "values": {"rate": (0.1, 0.1, 0.3), "number": [2], "world-width": [7]},
        "parts": [{"number": [1, 3]}, {"rate": [1e-5], "world-width": [9]}],
    },
    "conditional": {
        "repetitions": 2,
        "sequentialRunOrder": False,
        "runMetricsEveryStep": False,
        "runMetricsCondition": "ticks mod 2 = 0",
        "exitCondition": "total > 8",
        "metrics": ["total", "behaviorspace-experiment-name"],
        "values": {"number": [2, 4], "rate": (2, -1, 1)},
    },
    "final": {
        "runMetricsEveryStep": False,
        "metrics": ["total", '(list "a b" true nobody [1])', "total > 9"],
        "values": {"mood": ['"calm"', r'"very \"wild\", really"']},
    },
    "agents": {"steps": 1, "metrics": ["one-of ants", "ants", "n-of 2 patches", "turtles"]},
    "unmeasured": {"steps": 3, "values": {"number": [1, 9]}},
}
# BehaviorSpace writes a spreadsheet so late that the agents in it have died.
LAYOUTS = {"rich": oracle.LAYOUTS, "agents": ["table"]} | dict.fromkeys(
    ["conditional", "final", "unmeasured"], ("table", "spreadsheet")
)


@pytest.fixture(scope="module")
def saved_model(tmp_path_factory, suffix):
    saved = (experiment_xml(suffix, name, **each) for name, each in EXPERIMENTS.items())
    path = tmp_path_factory.mktemp("saved") / f"ants{suffix}"
    return write_model(path, CODE, *WIDGETS, experiments=experiments_xml(*saved))


@pytest.fixture(scope="module")
def corpus_case(tmp_path_factory, version):
    for model in (oracle.CORPUS / version[0]).rglob("Spread of Disease.nlogo*"):
        return model, next(oracle.shortened(model, tmp_path_factory.mktemp("corpus"), 5, 1))[1]
    return None


@pytest.fixture(scope="module")
def theirs(real_netlogo, saved_model, corpus_case):
    folder = saved_model.parent
    lines = [
        ["--model", saved_model, "--experiment", name, *oracle.outputs(folder / name, layouts)]
        for name, layouts in LAYOUTS.items()
    ]
    if corpus_case:
        model, setup_file = corpus_case
        results = oracle.outputs(folder / "corpus")
        lines.append(["--model", model, "--setup-file", setup_file, *results])
    oracle.behaviorspace(real_netlogo, lines)
    return folder


@pytest.mark.parametrize(
    ("name", "engine"), [("rich", "netlogo"), *((name, "builtin") for name in EXPERIMENTS)]
)
def test_files_are_behaviorspaces(name, engine, theirs, saved_model, version, command, tmp_path):
    words = ["--experiment", name, "--engine", engine, "--netlogo", version, "--threads", 2]
    done = command("experiment", saved_model, *words, *oracle.outputs(tmp_path / name))
    assert done.status == 0, done.err
    for layout in LAYOUTS[name]:
        expected = oracle.lines(theirs / name, layout)
        assert len(expected) > 7
        assert oracle.lines(tmp_path / name, layout) == expected


def test_a_corpus_experiment_from_a_setup_file(theirs, corpus_case, experiment, tmp_path):
    if not corpus_case:
        pytest.skip("the reference corpus is not beside the repository")
    model, setup_file = corpus_case
    done = experiment(model, "--setup-file", setup_file, *oracle.outputs(tmp_path / "ours"))
    assert done.status == 0
    for layout in oracle.LAYOUTS:
        assert oracle.lines(tmp_path / "ours", layout) == oracle.lines(theirs / "corpus", layout)


def test_the_printed_command_repeats_a_run_of_a_saved_experiment(saved_model, experiment, command):
    words = ["--experiment", "rich", "--assert", "total < 1.5 or behaviorspace-run-number != 10"]
    done = experiment(saved_model, *words, "--table", "-")
    assert done.status == 1
    last = [row for row in csv.reader(done.out.splitlines()) if row[:1] == ["10"]][-1]
    repeat = shlex.split(done.err.partition("Repeat it with: ")[2].partition("\nDebug it")[0])
    again = command(*repeat[1:], "--report", "total / 7", "--report", "world-width")
    assert again.status == 1
    assert again.out == f"look = 1\ntotal / 7 = {last[5]}\nworld-width = 7\n"


def test_commands_run_before_and_after(model, suffix, experiment):
    saved = experiment_xml(
        suffix,
        steps=1,
        repetitions=3,
        preExperiment='print "before"',
        postRun="print behaviorspace-run-number",
        postExperiment='print word "after " behaviorspace-run-number',
    )
    path = model("to setup reset-ticks end to go tick end", experiments=experiments_xml(saved))
    assert experiment(path, "--threads", 2).out.split("\n") == ["before", *"123", "after 3", ""]


def test_options_override_a_saved_experiment(saved_model):
    frame = nldebug.experiment(
        saved_model, "rich", engine="builtin", repetitions=1, settings={"Number": 4}, threads=1,
        reports="count ants", final=True,
    )  # fmt: skip
    assert list(frame["count ants"]) == [4] * 4
    assert list(frame["rate"]) == [0.1, 0.2, 0.3, 1e-5]


def test_listing_and_choosing(saved_model, experiment):
    assert experiment(saved_model, "--list").out.split() == list(EXPERIMENTS)
    for words in ([], ["--experiment", "Rich"]):
        done = experiment(saved_model, *words)
        assert done.status == 2
        assert '--experiment "conditional"' in done.err


def test_older_setup_files_as_editors_save_them(walk, experiment, tmp_path):
    text = (
        '\ufeff<?xml version="1.0" encoding="us-ascii"?>\r\n'
        '<!DOCTYPE experiments SYSTEM "behaviorspace.dtd">\r\n<experiments>\r\n'
        '<experiment name="old" repetitions="1" runMetricsEveryTick="false"><setup>setup</setup>'
        '<go>go</go><final>print "é"</final><timeLimit ticks="4"/><metric>ticks</metric>'
        "</experiment></experiments>"
    )
    (tmp_path / "old.xml").write_bytes(text.encode())
    done = experiment(walk, "--setup-file", tmp_path / "old.xml", "--table", "-")
    assert done.out.splitlines()[7:] == ['"1","4","4"']
    assert "é" in done.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<experiments>\n<experiment>", "setup.xml:2: the experiments are not well-formed"),
        ("<other/>", "holds no <experiment>"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "declares its own XML entities"),
        ("<experiment><stepp/></experiment>", "<stepp> is no part"),
        ('<experiment repetitions="2.5"/>', "repetitions must be a whole number"),
        (experiment_xml(".nlogo", values={"walkers": (1, 0, 5)}), "never arrives"),
        (experiment_xml(".nlogo", values={"walkers": (0, 1e-9, 5)}), "more than the limit"),
        (experiment_xml(".nlogo", values={"walkers": ["many"]}), "not a NetLogo constant"),
        (experiment_xml(".nlogo", values={"walkers": []}), "has no values"),
        (experiment_xml(".nlogo", values={"world-width": [4]}), "world-width cannot be 4"),
        (experiment_xml(".nlogo", values={"walkers": [1, "true"]}), "takes a number, not true"),
        (experiment_xml(".nlogo", go="og"), "The experiment's go: Nothing named OG"),
        (experiment_xml(".nlogo", postRun="og"), "The commands after each run: Nothing named"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_setup_files(text, message, walk, experiment, tmp_path):
    (tmp_path / "setup.xml").write_text(text)
    done = experiment(walk, "--setup-file", tmp_path / "setup.xml", "--table", tmp_path / "t.csv")
    assert done.status == 2
    assert message in done.err
    assert not list(tmp_path.glob("t.csv*"))
