import json
from pathlib import Path

import numpy as np
import pytest

import nldebug
from nldebug.comparing import statistics
from nldebug.comparing.statistics import judge, model_distance, probability_functions
from tests.modelling import slider

CODE = """
    globals [x]
    to setup clear-all reset-ticks end
    to go
      set x x + random-normal drift 1
      tick
      if x > 3 [ stop ]
    end
"""


@pytest.fixture
def compare(model, command):
    path = model(CODE, slider("drift", 0))
    words = ["--engine", "builtin", "--distribution", "--steps", 10, "--seed", 1, "--threads", 1]
    return lambda *more: command("compare", path, path, *words, "--report", "x", *more)


def test_the_three_verdicts(compare, tmp_path):
    assert compare().status == 0
    few = compare("--runs", 5)
    assert few.status == 4
    assert "Inconclusive" in few.out
    words = ["--set-b", "drift=0.5", "--report", "random 5", "--html", tmp_path / "r.html"]
    done = compare(*words, "--json")
    found = json.loads(done.out)["observables"]
    assert (done.status, found["x"]["differs"], found["random 5"]["differs"]) == (1, True, False)
    assert found["x"]["effect"] > 0.5
    assert found["x"]["b"]["mean"][-1] > 2, "a finished run keeps its last value"
    assert (tmp_path / "r.html").read_text("utf-8").count("<img") == 2


def test_only_numbers_and_only_whole_runs(compare, model):
    done = compare("--report", "turtles", "--runs", 2)
    assert done.status == 2
    assert "Only numbers" in done.err
    path = model(CODE, slider("drift", 0))
    result = nldebug.compare(
        path, path, mode="distribution", observables="1 / x", engine="builtin", threads=1
    )
    assert (bool(result), result.verdict, result.exit_status) == (False, "failed", 1)


def walks(random, runs=30, scale=1.0):
    """Three observables that depend on each other and on their past; one is mostly zero."""
    walk = random.normal(0, scale, (runs, 20)).cumsum(axis=1)
    return np.stack([walk, walk**2, walk > 4], axis=-1)


def verdict(a, b):
    return judge(a, b, "abc"[: a.shape[2]], range(a.shape[1]), 0.05, 1.0)


def test_false_alarms_keep_to_the_stated_rate(monkeypatch):
    monkeypatch.setattr(statistics, "SHUFFLES", 199)
    random = np.random.default_rng(1)
    ps = np.array([verdict(walks(random), walks(random)).p for _ in range(100)])
    assert np.mean(ps <= 0.05) <= 0.1
    assert 0.35 <= np.mean(ps <= 0.5) <= 0.65, "nor is the test merely timid"


def test_a_change_of_spread_alone_shows():
    random = np.random.default_rng(2)
    found = verdict(walks(random, 60)[..., :1], walks(random, 60, scale=2)[..., :1])
    assert (found.verdict, found.findings[0].aspect) == ("different", "spread")


@pytest.mark.parametrize("runs", [1, 2, 3, 10])
def test_few_runs_are_never_the_same_and_the_advice_is_enough(runs):
    random = np.random.default_rng(3)
    assert verdict(np.ones((runs, 5, 1)), np.ones((runs, 5, 1))).verdict == "inconclusive"
    found = verdict(walks(random, runs), walks(random, runs))
    assert found.verdict == "inconclusive"
    more = walks(random, found.runs_needed)
    assert verdict(more, more).verdict == "same"


def test_rounding_is_no_difference_but_a_constant_offset_is():
    a = np.full((30, 4, 1), 0.3)
    assert verdict(a, a * 0 + (0.1 + 0.2)).verdict == "same"
    coins = np.random.default_rng(4).integers(1, 3, (60, 20, 1)) / 10
    assert verdict(coins, coins * (1 - 1e-15)).p == 1
    found = verdict(a, a + 0.001)
    assert (found.verdict, found.findings[0].effect) == ("different", None)


def test_the_model_distance():
    never, always = np.zeros((4, 3)), np.ones((4, 3))
    assert model_distance(*probability_functions(never, always)) == 1
    half = np.array([[0.0] * 3, [1.0] * 3] * 2)
    assert model_distance(*probability_functions(never, half)) == 0.25
    # States 2 and 3: the sets {1, 0} and {0.5, 0.5} are 0.25 apart, and have two functions each.
    assert model_distance(*probability_functions(never + 2, half + 2)) == 0.125


def test_a_mistake_in_b_shows_before_any_run_of_a(model, command):
    a = model("globals [x] to setup reset-ticks end to go loop [ ] end", name="a")
    b = model("to setup reset-ticks end to go tick end", name="b")
    done = command("compare", a, b, "--distribution", "--report", "x", "--engine", "builtin")
    assert (done.status, done.err) == (2, "nldebug: B: `x`: Nothing named X has been defined.\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_report_that_cannot_be_written_does_not_cost_the_verdict(model, command):
    path = model("to setup reset-ticks end to go tick end")
    words = ["--engine", "builtin", "--steps", 1, "--json", "--html", "/dev/full"]
    result = json.loads(command("compare", path, path, *words).out)
    assert (result["verdict"], result["exit_status"]) == ("same", 2)
