"""Whether two sets of runs could have come from one model.

Each observable gives many features of a run: its level and its spread, at every tick and over
stretches of ticks, each as a rank among all the runs. The test statistic is the largest
standardised difference of any feature. If the models are alike, whole runs can be dealt to the
sides at random, which gives that statistic's exact distribution however the features depend on
each other (Westfall and Young's max-T).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from nldebug.comparing.verdicts import Band, Finding, Verdict

type Runs = NDArray[np.float64]
"""By run and tick, or by run, tick and observable."""

SHUFFLES = 9999
POWER = 0.8
SIGNIFICANT_DIGITS = 9
"""Beyond these, two ways of doing the same arithmetic differ by rounding alone."""
STRETCHES = (1, 2, 4)
MOST_STATES = 200
BINS = 20
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Judgement:
    """The result of the test in distribution."""

    verdict: Verdict
    p: float
    distance: float
    detectable_effect: float
    runs_needed: int
    findings: Sequence[Finding]


def judge(
    a: Runs, b: Runs, names: Sequence[str], ticks: Sequence[int], alpha: float, margin: float
) -> Judgement:
    runs = len(a)
    pooled = np.concatenate([a, b])
    spans = _spans(len(ticks))
    observed = [_rounded(pooled[:, :, place]) for place in range(len(names))]
    features = [_features(each, spans) for each in observed]
    null = _null_distribution(np.hstack(features), runs)
    findings = []
    functions = []
    for name, values, own in zip(names, observed, features, strict=True):
        scores = np.abs(own[:runs].sum(axis=0))
        p = float((1 + np.sum(null >= scores.max() - 1e-9)) / (1 + len(null)))
        is_spread, span = divmod(int(scores.argmax()), len(spans))
        first, last = spans[span]
        there = values[:, first : last + 1].mean(axis=1)
        functions.append(probability_functions(values[:runs], values[runs:]))
        findings.append(
            Finding(
                name=name,
                differs=p <= alpha,
                p=p,
                aspect="spread" if is_spread else "level",
                ticks=(ticks[first], ticks[last]),
                effect=_hedges_g(there[:runs], there[runs:]),
                cliffs_delta=float(np.sign(there[runs:, None] - there[None, :runs]).mean()),
                distance=model_distance(*functions[-1]),
                a=_band(values[:runs], alpha),
                b=_band(values[runs:], alpha),
            )
        )
    critical = max(float(np.quantile(null, 1 - alpha)), float(stats.norm.isf(alpha / 2)))
    detectable = _detectable(critical, runs)
    verdict: Verdict = "same" if detectable <= margin else "inconclusive"
    # With few runs ranks cannot stray far, so more runs will meet a higher bar than these did.
    varying = max(sum(int(each.any(axis=0).sum()) for each in features), 1)
    highest = max(critical, float(stats.norm.isf(alpha / 2 / varying)))
    return Judgement(
        verdict="different" if any(each.differs for each in findings) else verdict,
        p=min(each.p for each in findings),
        distance=model_distance(*(np.vstack(side) for side in zip(*functions, strict=True))),
        detectable_effect=detectable,
        runs_needed=math.ceil((_detectable(highest, 1) / margin) ** 2) + 1,
        findings=findings,
    )


def probability_functions(a: Runs, b: Runs) -> tuple[Runs, Runs]:
    """For each state of an observable, the share of runs that are in it at each tick.

    True or false has the one state true. Many or fractional values are put into equal bins.
    """
    pooled = np.concatenate([a, b])
    states = np.unique(pooled)
    if len(states) > (MOST_STATES if np.all(states == np.round(states)) else BINS):
        edges = np.linspace(states[0], states[-1], BINS + 1)[1:-1]
        pooled = np.digitize(pooled, edges).astype(float)
        states = np.unique(pooled)
    elif set(states) <= {0, 1}:
        states = np.ones(1)
    shares = [
        np.array([(side == state).mean(axis=0) for state in states])
        for side in (pooled[: len(a)], pooled[len(a) :])
    ]
    return shares[0], shares[1]


def model_distance(a: Runs, b: Runs) -> float:
    """Raczynski's normalised distance between two sets of probability functions, from 0 to 1.

    It is their Hausdorff distance, where that between two functions is the integral of their
    squared difference, divided by the duration and by the number of functions.
    """
    ticks = a.shape[1]
    weights = np.ones(ticks)
    weights[[0, -1]] = 0.5  # The trapezoid rule.
    between = np.array([(b - function) ** 2 @ weights for function in a]) / weights.sum()
    return float(max(between.min(axis=1).max(), between.min(axis=0).max()) / len(a))


def _detectable(critical: float, runs: int) -> float:
    """The shift of a normal observable at one tick, in deviations, that ranks would mostly show."""
    efficiency = 3 / math.pi
    return (critical + float(stats.norm.ppf(POWER))) * math.sqrt(2 / (runs * efficiency))


def _rounded(values: Runs) -> Runs:
    """Make ties of near ties. Ranks would put a side that always rounds down below the other."""
    if np.all(values == np.round(values)):
        return values
    tied = values.copy()
    for column in tied.T:
        order = column.argsort()
        ordered = column[order]
        noise = 10.0**-SIGNIFICANT_DIGITS * np.maximum(np.abs(ordered[1:]), np.median(abs(column)))
        is_new = np.concatenate([[True], np.diff(ordered) > noise])
        column[order] = ordered[is_new][np.cumsum(is_new) - 1]
    return tied


def _spans(ticks: int) -> list[tuple[int, int]]:
    """A small lasting difference shows sooner over a stretch than at any one tick."""
    parts = (part for count in STRETCHES for part in np.array_split(np.arange(ticks), count))
    stretches = dict.fromkeys((int(part[0]), int(part[-1])) for part in parts if len(part) > 1)
    return [*((tick, tick) for tick in range(ticks)), *stretches]


def _features(values: Runs, spans: Sequence[tuple[int, int]]) -> Runs:
    """Scaled so that their sum over either side is a z-score."""
    columns = []
    for measure in (values, np.abs(values - np.median(values, axis=0))):
        ranks = stats.rankdata(measure, axis=0)
        columns += [ranks[:, first : last + 1].sum(axis=1) for first, last in spans]
    centred = np.column_stack(columns)
    centred -= centred.mean(axis=0)
    error = centred.std(axis=0, ddof=1) * math.sqrt(len(values)) / 2
    scaled: Runs = centred / np.where(error > 0, error, 1)
    return scaled


def _null_distribution(features: Runs, runs: int) -> Runs:
    if runs < 2:
        return np.full(SHUFFLES, np.abs(features).max())

    def largest(dealt_to_a: Any, _: Any, axis: int) -> Any:
        chosen = np.zeros((*dealt_to_a.shape[:-1], 2 * runs))
        np.put_along_axis(chosen, dealt_to_a.astype(int), 1, axis=-1)
        return np.abs(chosen @ features).max(axis=-1)

    test = stats.permutation_test(
        np.split(np.arange(2.0 * runs), 2),
        largest,
        vectorized=True,
        n_resamples=SHUFFLES,
        batch=max(_CELLS_AT_ONCE // max(features.shape), 1),
        alternative="greater",
        rng=np.random.default_rng(0),
    )
    return np.asarray(test.null_distribution, dtype=float)


def _hedges_g(a: Runs, b: Runs) -> float | None:
    if np.ptp(a) == 0 == np.ptp(b):
        return 0.0 if a[0] == b[0] else None
    spread = math.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)
    return float((b.mean() - a.mean()) / spread * (1 - 3 / (8 * len(a) - 9)))


def _band(values: Runs, alpha: float) -> Band:
    runs = len(values)
    mean = values.mean(axis=0)
    reach = np.zeros_like(mean)
    if runs > 1:
        reach = stats.t.isf(alpha / 2, runs - 1) * values.std(axis=0, ddof=1) / math.sqrt(runs)
    lines = (mean, mean - reach, mean + reach, *np.quantile(values, [0.05, 0.95], axis=0))
    return Band(*(line.tolist() for line in lines))
