"""`run` and `experiment` give one reason for the end of a run."""

import csv
import json

import pytest

CODE = """
    to setup clear-all reset-ticks end
    to go tick if ticks = 4 [ stop ] end
"""


@pytest.mark.parametrize(
    ("limits", "reason", "steps"),
    [
        (["--steps", 3, "--until", "ticks = 3"], "until", 3),
        (["--steps", 0, "--until", "ticks = 0"], "until", 0),
        (["--until", "ticks = 4"], "until", 4),
        (["--steps", 4], "finished", 4),
        (["--steps", 3, "--until-time", 3], "time", 3),
        (["--steps", 3, "--until", "ticks = 3", "--assert", "ticks < 3"], "assertion", 3),
        (["--steps", 3, "--until", "1 / (3 - ticks) < 0"], "error", 3),
        (["--steps", 3, "--assert", "ticks < 3"], "assertion", 3),
    ],
)
def test_both_give_the_same_reason(limits, reason, steps, model, command):
    words = [model(CODE), "--engine", "builtin", "--seed", 1, "--report", "ticks", *limits]
    alone = json.loads(command("run", *words, "--json").out)
    assert (alone["reason"], alone["steps"]) == (reason, steps)
    rows = list(csv.DictReader(command("experiment", *words, "--csv", "-").out.splitlines()))
    assert (rows[-1]["reason"], int(rows[-1]["step"])) == (reason, steps)


def test_a_run_goes_on_after_its_last_measurement(model, experiment):
    words = ["--steps", 3, "--every", 2, "--report", "ticks", "--assert", "ticks < 3", "--json"]
    assert json.loads(experiment(model(CODE), *words).out)["reasons"] == {"assertion": 1}
