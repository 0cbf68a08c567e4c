import csv
import json
import shlex
from xml.etree import ElementTree

import pytest

from tests.modelling import chooser, slider, switch, text_input

CODE = """
    globals [free]
    to setup crt 3 reset-ticks print "hello" end
    to go
      ask turtle 2 [ fd 1 / (limit - ticks) ]
      if ticks = 20 [ stop ]
      tick
    end
    to-report fresh crt 1 report count turtles end
"""
WIDGETS = slider("limit", 99), switch("on?", True), chooser("mode", "10", 2), text_input("name", "")


@pytest.fixture
def path(model):
    return model(CODE, *WIDGETS)


@pytest.fixture
def run(command, path, engine_options):
    return lambda *words: command("run", path, "--seed", 1, *engine_options, *words)


def test_json_is_the_only_thing_on_standard_output(run, engine, version):
    done = run("--steps", 5, "--report", "count turtles", "--report", "turtles", "--json")
    result = json.loads(done.out)
    assert result.pop("netlogo").startswith(version[0])
    assert result == {
        "engine": engine,
        "seed": 1,
        "steps": 5,
        "time": 5,
        "reason": "steps",
        "reports": {"count turtles": 3, "turtles": ["turtle 0", "turtle 1", "turtle 2"]},
        "failure": None,
    }
    assert (done.status, "hello" in done.err) == (0, True)


@pytest.mark.parametrize(
    ("words", "reason", "steps", "status"),
    [
        ([], "finished", 21, 0),
        (["--until", "ticks = 4"], "until", 4, 0),
        (["--until-time", 6], "time", 6, 0),
        (["--steps", 2, "--realtime", 1], "steps", 2, 0),
        (["--assert", "ticks < 3"], "assertion", 3, 1),
        (["--assert", "ticks > 0"], "assertion", 0, 1),
        (["--set", "limit=5"], "error", 5, 1),
        (["--steps", 1, "--report", "first sort links"], "error", 1, 1),
        (["--go", "loop [ ]", "--timeout", 0.3], "timeout", 0, 1),
        (["--setup", "loop [ ]", "--timeout", 0.3], "timeout", 0, 1),
    ],
)
def test_reasons_and_exit_statuses(run, words, reason, steps, status):
    done = run("--json", *words)
    result = json.loads(done.out)
    assert (result["reason"], result["steps"], done.status) == (reason, steps, status)
    assert (result["failure"] is not None) == bool(status)


def test_the_printed_commands_repeat_the_failure_and_open_just_before_it(
    run, command, path, line_of
):
    failure = json.loads(run("--set", "limit=5", "--set", "name=it's", "--json").out)["failure"]
    assert (failure["file"], failure["line"]) == (path.name, line_of(path, "fd 1"))
    assert (failure["agent"], failure["step"]) == ("turtle 2", 6)
    again = command(*shlex.split(failure["repeat"])[1:], "--json")
    assert json.loads(again.out)["failure"] == failure
    debugged = command(*shlex.split(failure["debug"])[1:], stdin="print ticks\nadvance")
    assert "\n5\n" in debugged.out and "Division by zero" in debugged.out


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ('name=a "b" ] die [ \\n = ;', 'a "b" ] die [ \\n = ;'),
        ("name=5", "5"),
        ("name=", ""),
        ("mode=10", "10"),
        ("mode=2", 2),
        ("on?=FALSE", False),
        ("limit=1e3", 1000),
        ('free=[1 "a" true]', [1, "a", True]),
        ("free=red", 15),
        ("free=1 crt 5", "1 crt 5"),
        ("free=5;6", "5;6"),
    ],
)
def test_a_setting_is_a_value_and_never_code(run, setting, value):
    name = setting.partition("=")[0]
    done = run("--set", setting, "--steps", 0, "--report", f"list {name} count turtles", "--json")
    assert list(json.loads(done.out)["reports"].values()) == [[value, 3]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "limt=1"], "Did you mean limit"),
        (["--set", "limit"], "NAME=VALUE"),
        (["--assert", "count turtles"], "not true or false"),
        (["--until", "ticks"], "not true or false"),
        (["--assert", "fresh > 0"], "`crt` in fresh"),
        (["--report", "nonsense"], "--report `nonsense`"),
        (["--go", "nonsense"], "--go: "),
        (["--seed", 2**31], "seed must be between"),
        (["--realtime", -1], "above 0"),
        (["--timeout", 0], "above 0"),
        (["--csv", "absent/out.csv"], "no folder absent"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, words, message):
    done = run(*words)
    assert (done.status, done.err.count("nldebug:")) == (2, 1)
    assert message in done.err
    assert json.loads(run("--json", *words).out)["exit_status"] == 2


def test_the_model_file_is_never_written(run, path):
    before = path.read_bytes()
    assert run("--export-world", path).status == 2
    assert path.read_bytes() == before


def test_a_final_report_may_have_effects_but_not_on_the_export(run, tmp_path):
    done = run("--steps", 1, "--report", "fresh", "--export-world", tmp_path / "world.csv")
    assert done.out == "hello\nfresh = 4\n"
    turtles = (tmp_path / "world.csv").read_text().split('"TURTLES"')[1].split('"PATCHES"')[0]
    assert len(turtles.strip().splitlines()) == 1 + 3


def test_csv_has_every_step_and_text_stays_text(run, tmp_path):
    out = tmp_path / "out.csv"
    run(
        "--steps",
        2,
        "--csv",
        out,
        "--set",
        "name==1+1",
        "--report",
        "name",
        "--report",
        "(- ticks)",
    )
    assert list(csv.reader(out.read_text().splitlines())) == [
        ["step", "time", "name", "(- ticks)"],
        ["0", "0", "'=1+1", "0"],
        ["1", "1", "'=1+1", "-1"],
        ["2", "2", "'=1+1", "-2"],
    ]


def test_a_csv_report_that_fails_ends_the_run_and_keeps_the_rows(run, tmp_path):
    done = run("--csv", tmp_path / "out.csv", "--report", "1 / (3 - ticks)", "--json")
    assert (done.status, json.loads(done.out)["steps"]) == (1, 3)
    assert (tmp_path / "out.csv").read_text().splitlines()[-2:] == ["2,2,1", "3,3,"]


def test_bad_input_leaves_an_older_result_alone(run, tmp_path):
    (out := tmp_path / "out.csv").write_text("precious")
    assert run("--csv", out, "--report", "fresh").status == 2
    assert out.read_text() == "precious"


def test_junit(run, tmp_path):
    run("--assert", 'ticks < 2 or name = "<&\x01"', "--junit", tmp_path / "junit.xml")
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("1", "1", "0")
    assert "at step 2, time 2, seed 1" in suite.find("testcase/failure").text


def test_an_assertion_is_first_asked_after_setup(run):
    setup = ["--setup", "setup set free true", "--steps", 1]
    assert run(*setup, "--assert", "free").status == 0
