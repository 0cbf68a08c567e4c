"""Sweeps, their results and summaries, and the hunt for failures."""

import csv
import json
import shlex
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy import stats

import nldebug
from nldebug.api import load_target
from nldebug.debugger.target import Launch, TargetIO
from tests.modelling import plot, slider, text_input


def test_each_run_is_the_run_of_its_seed_on_any_number_of_workers(walk, experiment, tmp_path):
    words = [
        "--vary",
        "walkers=1..3:2",
        "--runs",
        3,
        "--seed",
        5,
        "--steps",
        4,
        "--report",
        "total",
    ]
    one, three = (experiment(walk, *words, "--csv", "-", "--threads", count) for count in (1, 3))
    assert one.out == three.out
    ends = [row for row in csv.DictReader(one.out.splitlines()) if row["step"] == "4"]
    assert [(row["seed"], row["walkers"]) for row in ends] == [
        (str(seed), "1" if seed < 8 else "3") for seed in range(5, 11)
    ]
    for row in ends:
        settings = {"walkers": int(row["walkers"])}
        with nldebug.open(
            walk, seed=int(row["seed"]), settings=settings, engine="builtin"
        ) as alone:
            alone.run(4)
            assert alone.evaluate("total") == int(row["total"])


def test_a_run_leaves_nothing_for_the_next(model, engine, version):
    code = """
        breed [ants ant] globals [kept]
        to setup create-ants 1 end
        to go end
    """
    path = model(code, slider("rate", 3), plot("one", "a", ""), plot("two", "b", ""))
    launch = Launch(str(path), 1, engine=engine, netlogo_version=version)
    state = (
        "(list rate kept world-width patch-size plot-name [list who shape] of ants "
        "[pcolor] of patch 0 0 [count neighbors] of patch max-pxcor 0 random 1000)"
    )
    target = load_target(launch, TargetIO(print, print))
    target.reset()
    fresh = target.evaluate(state)
    for mess in (
        'set rate 9 set kept 1 resize-world -1 1 -1 1 set-patch-size 3 set-current-plot "one" '
        'set-default-shape ants "default" ask patches [ set pcolor red ] reset-ticks',
        "__change-topology false false" if engine == "netlogo" and version < "7" else "",
    ):
        target.execute(mess)
        target.relaunch(replace(launch))
        target.reset()
        assert (target.evaluate(state), target.time) == (fresh, None)
    target.close()


def test_summary_and_plot(walk, tmp_path):
    files = {"summary": tmp_path / "summary.csv", "plot": tmp_path / "plot.svg"}
    frame = nldebug.experiment(
        walk, vary={"walkers": [1, 2]}, seeds=range(5), steps=6, every=3, engine="builtin",
        reports=["total", '"$x^{$"'], files=files, confidence=0.9, threads=1,
    )  # fmt: skip
    assert list(frame["seed"].unique()) == [0, 1, 2, 3, 4]
    summary = pd.read_csv(files["summary"]).set_index(["walkers", "step"])
    assert list(summary.index) == [
        (side_processes, step) for side_processes in (1, 2) for step in (0, 3, 6)
    ]
    totals = frame.query("walkers == 2 and step == 6")["total"]
    interval = stats.t.interval(0.9, 4, totals.mean(), stats.sem(totals))
    assert list(summary.loc[(2, 6), ["n", "mean", "sd", "ci_low", "ci_high"]]) == pytest.approx(
        [5, totals.mean(), totals.std(), *interval]
    )
    assert "walkers = 2" in files["plot"].read_text()


def test_devs_runs_line_up_in_time(clock):
    frame = nldebug.experiment(
        clock, vary={"period": [0.1, 0.25]}, until_time=0.6, every=0.3, reports="model.state",
        threads=1,
    )  # fmt: skip
    assert list(frame["time"]) == [0, 0.3, 0.6] * 2
    assert list(frame["model.state"]) == [0, 3, 6, 0, 1, 2]


def test_with_no_file_the_last_estimates_are_shown(clock, experiment):
    done = experiment(clock, "--vary", "period=1,2", "--until-time", 4, "--report", "model.state")
    assert [line.split() for line in done.out.splitlines()[1:]] == [
        ["1", "model.state", "4", "1", "4"],
        ["2", "model.state", "4", "1", "2"],
    ]


def test_conditions_choose_the_rows_and_end_the_run(walk):
    frame = nldebug.experiment(
        walk, when="ticks mod 3 = 1", until="ticks = 8", reports="ticks", engine="builtin"
    )
    assert list(frame["ticks"]) == [1, 4, 7]
    assert set(frame["reason"]) == {"until"}


def test_a_hunt_names_every_failure(model, experiment, command, tmp_path, line_of):
    code = """
        globals [x]
        to setup clear-all reset-ticks end
        to go
          if kind = 1 [ set x 1 / (3 - ticks) ]
          if kind = 2 [ set x x - random 2 ]
          while [kind = 3] [ ]
          tick
        end
    """
    path, report = model(code, slider("kind", 0)), tmp_path / "junit.xml"
    words = ["--vary", "kind=3,2,1,0", "--steps", 50, "--assert", "x > -3", "--timeout", 1]
    done = experiment(path, *words, "--junit", report, "--json")
    result = json.loads(done.out)
    assert (done.status, result["runs"]) == (1, 4)
    late, false, broken = result["failures"]
    assert [each["reason"] for each in (late, false, broken)] == ["timeout", "assertion", "error"]
    assert (broken["step"], broken["line"]) == (4, line_of(path, "if kind = 1"))
    assert false["debug"] in done.err
    opened = command(*shlex.split(false["debug"])[1:], stdin="print x\nadvance\nprint x\n")
    assert [line for line in opened.out.splitlines() if line.startswith("-")] == ["-2", "-3"]
    suite = ElementTree.parse(report).getroot()[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "2"]
    assert [len(case) for case in suite] == [1, 1, 1, 0]


def test_python_raises_but_keeps_the_results(clock):
    vary = {"mischief": ["", "raise", "", "raise"]}
    with pytest.raises(nldebug.ExperimentFailed, match=r"(?s)1 of 2 runs.*no luck") as raised:
        nldebug.experiment(clock, vary=vary, steps=2, fail_fast=True, threads=2)
    assert list(raised.value.frame["reason"]) == ["steps", "error"]


def test_a_metric_that_fails_says_at_which_step(clock):
    with pytest.raises(nldebug.ExperimentFailed) as raised:
        nldebug.experiment(clock, steps=9, reports="1 / (model.state - 2)")
    assert raised.value.failures[0].fault.step == 2
    assert list(raised.value.frame["step"]) == [0, 1]


def test_text_stays_text(model, experiment, tmp_path):
    code = "to setup reset-ticks end"
    path, files = model(code, text_input("note", "")), ["csv", "table", "junit"]
    words = [word for kind in files for word in (f"--{kind}", tmp_path / kind)]
    words += ["--go", 'error word note "\u0001"']
    experiment(path, "--vary", "note==1+1,<b>&", "--report", "note", "--report", "-1", *words)
    for kind, skipped in (("csv", 0), ("table", 6)):
        rows = list(csv.DictReader((tmp_path / kind).read_text().splitlines()[skipped:]))
        assert [(row["note"], row["'-1"]) for row in rows] == [("'=1+1", "-1"), ("<b>&", "-1")]
    errors = ElementTree.parse(tmp_path / "junit").iter("error")
    assert [each.get("message") for each in errors] == ["=1+1\ufffd", "<b>&\ufffd"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "has no saved experiments"),
        ("--vary walkers", "--vary takes NAME=VALUES"),
        ("--vary walkers=1,,2", "A value is missing"),
        ("--vary walkers=5..1", "never arrives"),
        ("--vary walkers=1..1e6 --vary total=1..1e6", "more than the limit"),
        ("--vary walkers=1,2 --set walkers=3", "both set and varied"),
        ("--vary walker=1,2", "Did you mean walkers?"),
        ("--seeds 1.5", "must be a whole number"),
        ("--seeds 1..3 --runs 2", "either --seeds or --repetitions"),
        ("--every 2", "needs an end"),
        ("--steps 1 --report totl", "`totl`: Nothing named TOTL"),
        ("--steps 1 --until total", "gives 0, not true or false"),
        ("--steps 1 --csv a --table a", "would overwrite the result of --csv"),
        ("--steps 1 --csv m.nlogo", "the name of a model's file"),
        ("--steps 1 --plot p.doc", "ends in .png"),
        ("--steps 1 --summary s.csv", "nothing to summarise"),
        ("--steps 1 --json --csv -", "holds nothing else"),
    ],
)
def test_bad_input(words, message, walk, experiment, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    done = experiment(walk, *words.split())
    assert done.status == 2
    assert message in done.err
    assert list(tmp_path.iterdir()) == [walk]
