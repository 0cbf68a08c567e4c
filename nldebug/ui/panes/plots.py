"""The model's own monitors and plots, and the watches that are plotted over time."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nldebug.debugger.capabilities import SupportsSnapshots
from nldebug.debugger.display import HasInterface, MonitorValue, PenData, PlotData
from nldebug.debugger.events import Sampled
from nldebug.debugger.target import Sample
from nldebug.ui.bus import Plotted, Previewed, Rewritten
from nldebug.ui.frame_cache import FrameCache
from nldebug.ui.painting import charts as painting
from nldebug.ui.painting.frames import Frame
from nldebug.ui.pane import Pane
from nldebug.ui.parts import ScrollingColumn, Words, panel, tip, truncated
from nldebug.ui.theme import SMALL, STRONG
from nldebug.ui.values import is_number, moment_of
from nldebug.ui.zoom_canvas import ImageCanvas

MOST_POINTS = 2**20
HEIGHTS = 140, 230


class Series:
    """One watch's values. Past `MOST_POINTS`, every other one of those so far is dropped."""

    def __init__(self) -> None:
        self._rows = np.empty((1024, 4))
        """Time or step, value, whether the value before was a number too, and step."""
        self._count = 0
        self._is_joined = False

    def extend(self, samples: Sequence[Sample], column: int) -> None:
        """In the past, the samples take the place of their steps, and the later ones stay."""
        later = self.rows()[len(self.rows(samples[-1].step)) :].copy()
        self.forget_after(samples[0].step - 1)
        new = []
        for sample in samples:
            value = sample.values[column]
            is_plottable = is_number(value) and abs(value) < math.inf
            if is_plottable:
                time = math.nan if sample.time is None else sample.time
                new.append((time, value, self._is_joined, sample.step))
            self._is_joined = is_plottable
        self._append(np.concatenate([np.reshape(new, (-1, 4)), later]))

    def forget_after(self, step: int) -> None:
        self._count = len(self.rows(step))

    def rows(self, until: float = math.inf) -> Any:
        rows = self._rows[: self._count]
        return rows[: bisect_right(rows[:, 3], until)]

    def _append(self, new: Any) -> None:
        if self._count + len(new) > len(self._rows):
            kept = self._rows[: self._count : 2 if self._count >= MOST_POINTS else 1]
            self._rows = np.concatenate([kept, np.empty((len(kept) + len(new), 4))])
            self._count = len(kept)
        self._rows[self._count : self._count + len(new)] = new
        self._count += len(new)


def _between(step: int, near: Sequence[tuple[int, Sequence[PlotData]]]) -> Sequence[PlotData]:
    """The charts at a step, from those on either side. A line is taken to grow evenly."""
    if len(near) < 2 or near[0][0] == step:
        return near[0][1]
    (first, earlier), (last, later) = sorted(near, key=lambda frame: frame[0])

    def cut(then: PlotData, chart: PlotData) -> PlotData:
        lengths = {pen.name: len(pen.points) for pen in then.pens}
        traces = []
        for pen in chart.pens:
            ends = lengths.get(pen.name, 0), len(pen.points)
            kept = round(np.interp(step, (first, last), ends)) if pen.style == "line" else None
            traces.append(replace(pen, points=pen.points[:kept]))
        return replace(chart, pens=traces)

    return [cut(*pair) for pair in zip(earlier, later, strict=False)]


def _chart_of(title: str, rows: Any) -> PlotData:
    if not len(rows):
        return PlotData(title, (0, 1), (0, 1), [])
    times = rows[:, 0]
    is_timed = bool(np.all(times[1:] >= times[:-1]) and (times[-1] > times[0] or rows[-1, 3] == 0))
    points = rows[:, [0 if is_timed and not np.isnan(times[0]) else 3, 1, 2]]
    (first, low) = points[:, :2].min(0)
    (last, high) = points[:, :2].max(0)
    pen = PenData(title, None, points, in_legend=False)
    x_range = first, last if last > first else first + 1
    return PlotData(title, x_range, (low, high), [pen], "time" if is_timed else "step")


class PlotsPane(Pane):
    """A column of monitors and plots."""

    title = "Plots"
    dock = "left"
    share = 1.25
    starts_hidden = True

    def build(self) -> None:
        self._column = column = ScrollingColumn(self.body, self.look)
        column.pack(fill="both", expand=True)
        self._tiles = panel(column.inside, self.look)
        self._tiles.pack(fill="x", padx=self.look.px(8))
        self.monitors: list[tuple[Words, Any]] = []
        self._labels: list[str] = []
        self.canvases: list[ImageCanvas] = []
        self.series: dict[str, Series] = {}
        self.charts: Sequence[PlotData] = ()
        self._is_painting = self._is_behind = False
        self._cache: FrameCache[Sequence[PlotData]] = FrameCache()
        self._step = 0
        self._is_previewing = False
        if has_charts := self.session.can(HasInterface):
            self.link.feed(lambda target: target.monitor_values(), self._show_readouts)
        self._feed = self.link.feed(
            lambda target: (moment_of(target), target.plot_data() if has_charts else ()),
            self._was_read,
        )
        self._feed.is_ready = lambda: not self._is_painting
        self.link.bus.on(Plotted, self._plotted)
        self.link.bus.on(Sampled, self._sampled)
        self.link.bus.on(Previewed, self._previewed)
        self.link.bus.on(Rewritten, self._rewritten)
        column.inside.bind("<Configure>", lambda _: self._feed.refresh(), add=True)
        column.bind("<Configure>", lambda _: self._feed.refresh())
        self.look.follow(self, lambda _: self._feed.refresh())

    def _plotted(self, event: Plotted) -> None:
        self.series = {each: self.series.get(each) or Series() for each in event.expressions}
        self._feed.refresh()

    def _sampled(self, event: Sampled) -> None:
        for column, expression in enumerate(event.expressions):
            if series := self.series.get(expression):
                series.extend(event.samples, column)

    def _rewritten(self, event: Rewritten) -> None:
        self._cache.forget_from(event.step)
        for series in self.series.values():
            series.forget_after(event.step)

    def _was_read(self, found: tuple[tuple[int, str | None], Sequence[PlotData]]) -> None:
        (step, _), charts = found
        if not self.session.can(SupportsSnapshots):
            size = sum(pen.points.nbytes for chart in charts for pen in chart.pens)
            self._cache.add(step, charts, size)
        if not self._is_previewing:
            self._step = step
            self._show_charts(charts)

    def _previewed(self, event: Previewed) -> None:
        self._is_previewing = event.step is not None
        self.note.say("" if event.step is None else f"preview: step {event.step:,}")
        if event.step is None:
            self.link.touch()
            return
        self._step = event.step
        near = self._cache.around(event.step)
        for value, _ in self.monitors:
            value.say("…", "faint")
        self._show_charts(_between(event.step, near) if near else self.charts)

    def _show_readouts(self, readouts: Sequence[MonitorValue]) -> None:
        if (labels := [each.label for each in readouts]) != self._labels:
            self._labels = labels
            self._lay_tiles()
        for (value, hint), readout in zip(self.monitors, readouts, strict=True):
            shown = {"shown": truncated(readout.text, 40), "failed": "N/A", "disabled": "disabled"}
            value.say(shown[readout.state], "ink" if readout.state == "shown" else "faint")
            hint.text = f"{readout.label}\n{readout.text}"

    def _lay_tiles(self) -> None:
        look = self.look
        labels = self._labels
        for old in self._tiles.winfo_children():
            old.destroy()
        across = 3 if len(labels) % 3 == 0 and max(map(len, labels), default=0) <= 8 else 2
        across = min(across, len(labels)) or 1
        self._tiles.columnconfigure(tuple(range(across)), weight=1, uniform="tile")
        self.monitors = []
        for index, label in enumerate(labels):
            tile = panel(self._tiles, look, "chrome", padx=look.px(7), pady=look.px(4))
            tile.grid(row=index // across, column=index % across, sticky="nsew")
            tile.grid_configure(padx=look.px(2), pady=look.px(2))
            name = Words(tile, look, truncated(label, 40), "faint", "chrome", font=SMALL, width=1)
            name.pack(fill="x")
            name.bind("<Configure>", lambda event: event.widget.configure(wraplength=event.width))
            value = Words(tile, look, "", "ink", "chrome", font=STRONG, width=1)
            value.pack(side="bottom", fill="x")
            self.monitors.append((value, tip(value, label)))
        self._column.adopt(self._column)
        self.reveal(bool(labels or self.canvases))

    def _show_charts(self, charts: Sequence[PlotData]) -> None:
        self.charts = charts
        self._is_behind = self._is_painting
        if self._is_painting:
            return
        count = len(self.series) + len(charts)
        look = self.look
        while len(self.canvases) > count:
            self.canvases.pop().destroy()
        while len(self.canvases) < count:
            self.canvases.append(ImageCanvas(self._column.inside, look, width=1, height=1))
            self.canvases[-1].pack(fill="x", pady=(look.px(4), 0))
            self._column.adopt(self._column)
        self.reveal(bool(count or self._labels))
        if not count:
            return
        room = (self._column.winfo_height() - self._tiles.winfo_reqheight()) // count - look.px(5)
        height = min(max(room, look.px(HEIGHTS[0])), look.px(HEIGHTS[1]))
        details = self._column.inside.winfo_width(), height, look.palette, look.density
        watched = [(title, series.rows(self._step)) for title, series in self.series.items()]

        def paint() -> list[Frame]:
            every = [*(_chart_of(*each) for each in watched), *charts]
            return [painting.paint(chart, *details) for chart in every]

        def show(frames: list[Frame]) -> None:
            self._is_painting = False
            for canvas, frame in zip(self.canvases, frames, strict=True):
                if canvas.winfo_reqheight() != height:
                    canvas.configure(height=height)
                canvas.show(frame)
            if self._is_behind:
                self._show_charts(self.charts)

        def failed(error: BaseException) -> None:
            self._is_painting = False
            self.show_error(error)

        self._is_painting = True
        self.link.when_done(self.link.painter.submit(paint), show, failed)
