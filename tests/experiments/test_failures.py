"""What an experiment prints: commands that repeat a failure, and estimates of final values."""

import json
import shlex
import statistics

import pytest

import nldebug
from tests.experiments.oracle import experiment_xml, experiments_xml

CODE = """
    globals [n]
    to setup clear-all reset-ticks end
    to go if n = 5 [ error "looked at too often" ] tick end
    to-report looked set n n + 1 report n end
    to-report endless while [ ticks = 2 ] [ ] report 0 end
"""
METER = """
from nldebug.devs import AtomicDEVS

class Meter(AtomicDEVS):
    def __init__(self):
        super().__init__("meter")
        self.state = 0
        self.readings = 0

    def read(self):
        if self.state > 1:
            self.readings += 1
        return self.readings

    def timeAdvance(self):
        return 1

    def intTransition(self):
        assert self.readings < 5, "read too often"
        return self.state + 1
"""


def repeats(command, done, message):
    (failure,) = json.loads(done.out)["failures"]
    assert message in failure["message"]
    again = command(*shlex.split(failure["repeat"])[1:], "--json")
    assert again.status == 1
    assert json.loads(again.out)["failure"]["message"].endswith(failure["message"])
    at_prompt = command(*shlex.split(failure["debug"])[1:], stdin="advance 3\n")
    assert message in at_prompt.out + at_prompt.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["1 / (2 - ticks)"]}, "Division by zero"),
        ({"metrics": ["1 / (9 - ticks)"], "runMetricsEveryStep": False}, "Division by zero"),
        ({"exitCondition": "1 / (3 - ticks) > 5"}, "Division by zero"),
        (
            {
                "metrics": ["n"],
                "runMetricsEveryStep": False,
                "runMetricsCondition": "1 / (1 - ticks) > 0",
            },
            "Division by zero",
        ),
        ({"postRun": "show 1 / n"}, "Division by zero"),
        ({"metrics": ["looked"]}, "looked at too often"),
        ({"exitCondition": "looked > 99"}, "looked at too often"),
        ({"metrics": ["endless"]}, "Timed out after 0.5 s"),
        ({"go": "go set n endless"}, "Timed out after 0.5 s"),
    ],
)
def test_the_printed_commands_repeat_a_failure(
    options, message, model, suffix, experiment, command
):
    path = model(CODE, experiments=experiments_xml(experiment_xml(suffix, steps=9, **options)))
    repeats(command, experiment(path, "--json", "--timeout", 0.5), message)


def test_they_repeat_a_devs_metric_that_fails_between_steps(clock, experiment, command):
    words = ["--until-time", 2, "--every", 0.5, "--report", "1 / (time - 1.5)", "--json"]
    repeats(command, experiment(clock, *words), "division by zero")


def test_a_devs_metric_has_its_effect_once_and_the_commands_repeat_it(
    tmp_path, experiment, command
):
    (path := tmp_path / "meter.py").write_text(METER)
    done = experiment(path, "--steps", 3, "--report", "model.read()", "--csv", "-")
    assert [line.split(",")[-2] for line in done.out.splitlines()[1:]] == ["0", "0", "1", "2"]
    repeats(command, experiment(path, "--report", "model.read()", "--json"), "read too often")


def test_a_failure_names_the_files_that_a_repeat_may_find_changed(model, experiment):
    code = """
        to setup reset-ticks end
        to go if not file-exists? "o.txt" [ file-open "o.txt" file-print 1 error "first" ] end
    """
    done = experiment(model(code), "--steps", 1)
    assert "o.txt, which a repeat may find changed" in done.err


def test_the_printed_estimate_is_of_each_runs_final_value(model, experiment):
    path = model("""
        globals [x]
        to setup clear-all reset-ticks end
        to go set x x + 2 tick if random 4 = 0 [ stop ] end
    """)
    options = {"seeds": range(1, 21), "steps": 99, "reports": "x", "engine": "builtin"}
    finals = nldebug.experiment(path, final=True, **options)
    done = experiment(path, "--seeds", "1..20", "--steps", 99, "--report", "x")
    steps = f"{finals['step'].min()} to {finals['step'].max()}"
    expected = (
        f"x {steps} 20 {statistics.mean(finals['x']):.5g} {statistics.stdev(finals['x']):.4g}"
    )
    assert " ".join(done.out.splitlines()[1].split()).startswith(expected)
