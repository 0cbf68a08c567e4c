"""Comparisons in distribution: the example pairs, and the rate of false alarms."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from scipy import stats

import nldebug
from benchmarks.common import show
from nldebug.comparing.distribution import replicate
from nldebug.comparing.pairing import overridden, pair, read_mapping
from nldebug.comparing.statistics import judge
from nldebug.experiments.conducting import Audience, Options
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
    pairing = pair(overridden(read_mapping(EXAMPLES / "philosophers.toml"), changes))
    many = replace(pairing, runs=2 * RUNS * COMPARISONS)
    _, runs, failures = replicate(many, pairing.sides[0], Options(), Audience())
    assert not failures
    alarms = sum(
        judge(a, b, list(pairing.observables), pairing.ticks, pairing.alpha, 1).verdict
        == "different"
        for a, b in runs.reshape(COMPARISONS, 2, RUNS, *runs.shape[1:])
    )
    rate = stats.binomtest(alarms, COMPARISONS).proportion_ci()
    print(f"{alarms} false alarms: the rate is between {rate.low:.1%} and {rate.high:.1%}")
    share, stated = alarms / COMPARISONS, pairing.alpha
    show(
        f"False alarms in {COMPARISONS} comparisons",
        f"{share:.1%}",
        f"{stated:.0%}",
        share <= stated,
    )


def main() -> None:
    for measure in (pairs, false_alarms):
        if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
            measure()


if __name__ == "__main__":
    main()
