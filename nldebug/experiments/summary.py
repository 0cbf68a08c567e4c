"""Mean, spread and confidence interval of each metric over the repetitions."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TextIO

lazy from scipy.special import stdtrit

from nldebug.experiments import tidy
from nldebug.experiments.design import Design
from nldebug.experiments.store import Store


class Estimate(NamedTuple):
    """One run gives no deviation and no interval."""

    n: int
    mean: float
    sd: float | None
    ci_low: float | None
    ci_high: float | None
    min: float
    max: float


@dataclass(frozen=True)
class Series:
    """One metric under one combination of values, by step or time. The key None is the end."""

    settings: Mapping[str, Any]
    metric: str
    estimates: Mapping[float | None, Estimate]


class _Tally:
    """Welford's running mean and sum of squares."""

    def __init__(self) -> None:
        self.n = 0
        self.mean = 0.0
        self.squares = 0.0
        self.low = math.inf
        self.high = -math.inf

    def add(self, value: float) -> None:
        self.n += 1
        distance = value - self.mean
        self.mean += distance / self.n
        self.squares += distance * (value - self.mean)
        self.low = min(self.low, value)
        self.high = max(self.high, value)

    def estimate(self, confidence: float) -> Estimate:
        if self.n < 2:
            return Estimate(self.n, self.mean, None, None, None, self.low, self.high)
        sd = math.sqrt(self.squares / (self.n - 1))
        reach = _student(self.n - 1, confidence) * sd / math.sqrt(self.n)
        interval = self.mean - reach, self.mean + reach
        return Estimate(self.n, self.mean, sd, *interval, self.low, self.high)


@lru_cache(maxsize=1024)
def _student(freedom: int, confidence: float) -> float:
    return float(stdtrit(freedom, (1 + confidence) / 2))


def axis(design: Design) -> str | None:
    return None if design.only_at_end else "time" if design.is_timed else "step"


def summarise(design: Design, store: Store, confidence: float) -> Iterator[Series]:
    """Of numbers and booleans. A run that failed is left out: its values are not to be trusted."""
    along = axis(design)
    for group in store.groups(by_seed=False):
        tallies: list[dict[Any, _Tally]] = [defaultdict(_Tally) for _ in design.metrics]
        for outcome in group:
            for row in () if outcome.fault else outcome.rows:
                point = along and getattr(row, along)
                for by_point, value in zip(tallies, row.values, strict=True):
                    if _is_number(value):
                        by_point[point].add(value + 0)
        for metric, by_point in zip(design.metrics, tallies, strict=True):
            if by_point:
                points = sorted(by_point)
                estimates = {point: by_point[point].estimate(confidence) for point in points}
                yield Series(group.settings, metric, estimates)


@dataclass(frozen=True)
class Final:
    """One metric under one combination of values, from each run's last measurement."""

    settings: Mapping[str, Any]
    metric: str
    estimate: Estimate
    earliest: float
    """The step or time at which the shortest of these runs was last measured."""
    latest: float


def finals(design: Design, store: Store, confidence: float) -> Iterator[Final]:
    """As `summarise`, but runs of different lengths each count with their own final value."""
    along = axis(design) or "step"
    for group in store.groups(by_seed=False):
        tallies = [(_Tally(), _Tally()) for _ in design.metrics]
        for outcome in group:
            for row in () if outcome.fault else outcome.rows[-1:]:
                for (values, ends), value in zip(tallies, row.values, strict=True):
                    if _is_number(value):
                        values.add(value + 0)
                        ends.add(getattr(row, along))
        for metric, (values, ends) in zip(design.metrics, tallies, strict=True):
            if values.n:
                yield Final(
                    group.settings, metric, values.estimate(confidence), ends.low, ends.high
                )


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def header(design: Design) -> list[str]:
    along = axis(design)
    return [*tidy.columns(design)[0], "metric", *([along] if along else []), *Estimate._fields]


def records(design: Design, series: Series) -> Iterator[Sequence[Any]]:
    start = [*map(series.settings.get, design.parameters), series.metric]
    for point, estimate in series.estimates.items():
        yield [*start, *([] if point is None else [point]), *estimate]


def write_summary(file: TextIO, design: Design, store: Store, confidence: float) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(tidy.text, header(design)))
    for series in summarise(design, store, confidence):
        writer.writerows(map(tidy.text, record) for record in records(design, series))


def changing(design: Design) -> list[str]:
    """The parameters that have more than one value, and so tell combinations apart."""

    def some_values(name: str) -> set[str]:
        return {repr(value) for part in design.parts() for value in part.get(name, [None])[:2]}

    return [name for name in design.parameters if len(some_values(name)) > 1]
