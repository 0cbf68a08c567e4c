"""Comparisons: the example pairs, the rate of false alarms, and their speed."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from scipy import stats

import nldebug
from benchmarks.common import seconds, show
from nldebug.comparing.distribution import replicate
from nldebug.comparing.mapping import overridden, plan_from, read_mapping
from nldebug.comparing.statistics import judge
from nldebug.experiments.listener import ExperimentListener
from nldebug.experiments.options import Options
from tests.comparing.pairs import BUGS, EXAMPLES, with_bug

COMPARISONS, RUNS = 200, 20


def pairs() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in BUGS:
            for b, wanted in ((None, "same"), (with_bug(name, Path(folder)), "different")):
                found = nldebug.compare(
                    b=b, mapping=EXAMPLES / f"{name}.toml", seed=1, engine="builtin"
                )
                what = f"{name}{', with a planted bug' if b else ''} (p = {found.p:.2g})"
                show(what, found.verdict, wanted, found.verdict == wanted)


def false_alarms() -> None:
    """The NetLogo philosophers against themselves. No two comparisons share a seed."""
    changes = {"steps": 30, "seed": 1, "a": {"engine": "builtin"}}
    plan = plan_from(overridden(read_mapping(EXAMPLES / "philosophers.toml"), changes))
    many = replace(plan, runs=2 * RUNS * COMPARISONS)
    _, runs, failures = replicate(many, plan.sides[0], Options(), ExperimentListener())
    assert not failures
    alarms = sum(
        judge(a, b, list(plan.observables), plan.ticks, plan.alpha, 1).verdict == "different"
        for a, b in runs.reshape(COMPARISONS, 2, RUNS, *runs.shape[1:])
    )
    rate = stats.binomtest(alarms, COMPARISONS).proportion_ci()
    print(f"{alarms} false alarms: the rate is between {rate.low:.1%} and {rate.high:.1%}")
    share, stated = alarms / COMPARISONS, plan.alpha
    show(
        f"False alarms in {COMPARISONS} comparisons",
        f"{share:.1%}",
        f"{stated:.0%}",
        share <= stated,
    )


def speed() -> None:
    """The shop against itself on the built-in engine. Start-up is included."""
    shop = str(EXAMPLES / "tested_model/shop.nlogo")

    def in_python(mode: str, steps: int, reports: list[str]) -> None:
        options = {"steps": steps, "observables": reports, "seed": 1, "engine": "builtin"}
        nldebug.compare(shop, shop, mode=mode, **options)

    def as_command(mode: str, steps: int, reports: list[str]) -> None:
        words = [f"--{mode}", f"--steps={steps}", *(f"--report={each}" for each in reports)]
        words += ["--seed=1", "--engine=builtin"]
        command = [sys.executable, "-m", "nldebug", "compare", shop, shop, *words]
        subprocess.run(command, check=True, capture_output=True)

    for mode, steps, reports in (("lockstep", 100, []), ("distribution", 30, ["served"])):
        for name, way in (("command line", as_command), ("Python", in_python)):
            small, large = (seconds(partial(way, mode, n, reports)) for n in (steps, 10 * steps))
            print(f"{mode}, {name}: {steps} steps {small:.1f} s, {10 * steps} steps {large:.1f} s")


def main() -> None:
    for measure in (pairs, false_alarms, speed):
        if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
            measure()


if __name__ == "__main__":
    main()
