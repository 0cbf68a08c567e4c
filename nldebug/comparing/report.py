"""A comparison as one HTML file that needs nothing else."""

import base64
import io
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nldebug.comparing.verdicts import Comparison, Finding, brief
from nldebug.experiments.plots import figure
from nldebug.outputs import replacing, xml_text

COLOURS = {"A": "#0072b2", "B": "#d55e00"}


def write_report(comparison: Comparison, path: Path) -> None:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["brief"] = brief
    template = files("nldebug.comparing").joinpath("report.html").read_text("utf-8")
    ticks = comparison.plan.ticks
    first = comparison.first_difference
    plots = {each.name: _bands(each, ticks) for each in comparison.findings}
    for name, line in comparison.traces.items():
        moves = len({value for _, *values in line for value in values}) > 1
        if moves or comparison.plan.observables:
            plots[name] = _trace(line, first.step if first else None)
    page = environment.from_string(template).render(
        it=comparison, plan=comparison.plan, plots=plots
    )
    with replacing(path) as draft:
        draft.write_text(xml_text(page), encoding="utf-8")


def _bands(finding: Finding, ticks: Sequence[int]) -> str:
    with figure(6, 3) as drawing:
        panel = drawing.add_subplot()
        marker = "o" if len(ticks) == 1 else None
        for (side, colour), band in zip(COLOURS.items(), (finding.a, finding.b), strict=True):
            panel.fill_between(ticks, band.p05, band.p95, color=colour, alpha=0.1, lw=0)
            panel.fill_between(ticks, band.ci_low, band.ci_high, color=colour, alpha=0.3, lw=0)
            style = "-" if side == "A" else "--"
            panel.plot(ticks, band.mean, color=colour, label=side, ls=style, marker=marker)
        if finding.differs:
            panel.axvspan(*finding.ticks, ymax=0.025, color="black", lw=3)
        return _finished(drawing, panel)


def _trace(line: Sequence[tuple[int, float, float]], differs_at: int | None) -> str:
    with figure(6, 3) as drawing:
        panel = drawing.add_subplot()
        ticks, a, b = zip(*line, strict=True)
        last = {"marker": "o", "markevery": [-1]}
        panel.plot(ticks, a, color=COLOURS["A"], label="A", lw=2.5, **last)  # type: ignore[arg-type]
        panel.plot(ticks, b, "--", color=COLOURS["B"], label="B", ms=4, **last)  # type: ignore[arg-type]
        if differs_at is not None:
            panel.axvline(differs_at, color="black", lw=1, ls=":")
        return _finished(drawing, panel)


def _finished(drawing: Figure, panel: Axes) -> str:
    panel.set_xlabel("tick")
    panel.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    picture = io.BytesIO()
    drawing.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
