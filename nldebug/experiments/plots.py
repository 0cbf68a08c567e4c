"""Plots of means with their bands. They need no display, and leave pyplot's state alone."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nldebug.experiments.design import Design
from nldebug.experiments.summary import Estimate, Series, axis, changing
from nldebug.outputs import xml_text

MOST_LINES = 10
MOST_MARKS = 200
MOST_PANELS = 24
_STYLE: Any = {
    "text.parse_math": False,  # A model's names are text, whatever signs they hold.
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "legend.frameon": False,
}


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure(figsize=(width, height), dpi=120, layout="constrained")


def label(text: str, width: int = 80) -> str:
    return xml_text(textwrap.fill(text, width, max_lines=2, placeholder=" …"))


def write_plot(path: Path, design: Design, series: Sequence[Series], confidence: float) -> None:
    metrics = list(dict.fromkeys(each.metric for each in series))[:MOST_PANELS]
    names = changing(design)
    along = axis(design)
    with figure(9, 0.8 + 2.8 * max(len(metrics), 1)) as drawing:
        said = f"Mean and its {confidence * 100:g}% confidence interval"
        drawing.suptitle(said if metrics else "No run measured a number.", x=0.01, ha="left")
        for place, metric in enumerate(metrics, 1):
            panel = drawing.add_subplot(len(metrics), 1, place)
            panel.set_title(label(metric))
            own = [each for each in series if each.metric == metric]
            if along:
                _over_time(panel, own, names, along)
            else:
                _at_the_end(panel, own, names)
        drawing.savefig(path)


def _named(series: Series, names: Sequence[str]) -> str:
    return label(", ".join(f"{name} = {series.settings.get(name)}" for name in names), 36)


def _interval(estimates: Sequence[Estimate]) -> tuple[list[float], list[float]]:
    lows = [each.mean if each.ci_low is None else each.ci_low for each in estimates]
    return lows, [each.mean if each.ci_high is None else each.ci_high for each in estimates]


def _over_time(panel: Axes, series: Sequence[Series], names: Sequence[str], along: str) -> None:
    lines = []
    for each in series[:MOST_LINES]:
        points: Any = list(each.estimates)
        estimates = list(each.estimates.values())
        marker = "o" if len(points) == 1 else None
        lines += panel.plot(points, [estimate.mean for estimate in estimates], marker=marker)
        panel.fill_between(
            points, *_interval(estimates), color=lines[-1].get_color(), alpha=0.2, lw=0
        )
    panel.set_xlabel(along)
    if names:
        title = f"the first {MOST_LINES} combinations" if len(series) > MOST_LINES else None
        _legend(panel, lines, [_named(each, names) for each in series[:MOST_LINES]], title)


def _at_the_end(panel: Axes, series: Sequence[Series], names: Sequence[str]) -> None:
    """The last parameter runs along the axis, and the others make the lines."""
    curves: dict[str, list[Series]] = {}
    for each in series[:MOST_MARKS]:
        curves.setdefault(_named(each, names[:-1]), []).append(each)
    lines = []
    for curve in list(curves.values())[:MOST_LINES]:
        places: list[Any] = [
            each.settings.get(names[-1]) if names else "all runs" for each in curve
        ]
        is_scale = all(type(place) in (int, float) for place in places)
        places = places if is_scale else [label(str(place), 20) for place in places]
        estimates = [each.estimates[None] for each in curve]
        means = [each.mean for each in estimates]
        reach = [high - mean for high, mean in zip(_interval(estimates)[1], means, strict=True)]
        lines.append(panel.errorbar(places, means, reach, fmt="o-" if is_scale else "o", capsize=3))
    is_cut = len(curves) > MOST_LINES or len(series) > MOST_MARKS
    panel.set_xlabel(label(names[-1] if names else "") + " (first combinations only)" * is_cut)
    if len(names) > 1:
        _legend(panel, lines, list(curves)[:MOST_LINES], None)


def _legend(panel: Axes, lines: Sequence[Any], labels: Sequence[str], title: str | None) -> None:
    panel.legend(lines, labels, title=title, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
