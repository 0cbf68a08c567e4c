"""Plotting."""

from collections import Counter

from nldebug.netlogo.builtin.primitives.colors import numbers_of_color
from nldebug.netlogo.builtin.primitives.registry import primitive, template
from nldebug.netlogo.builtin.runtime.agents import (
    INFINITESIMAL,
)
from nldebug.netlogo.builtin.runtime.colors import packed
from nldebug.netlogo.builtin.runtime.errors import LogoError, fail
from nldebug.netlogo.builtin.runtime.plots import Axis, Pen, Plot
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import Logo
from nldebug.netlogo.language.numbers import double_text, number_text


def plot(world: World) -> Plot:
    return world.plot or fail(
        "There is no current plot. Please select a current plot using the set-current-plot command."
    )


def pen(world: World) -> Pen:
    return plot(world).pen or fail(f"Plot '{plot(world).name}' has no pens!")


def named_plot(world: World, title: str) -> Plot:
    for candidate in world.plots:
        if candidate.name.lower() == title.lower():
            return candidate
    raise LogoError(f'no such plot: "{title}"')


def set_range(axis: Axis, low: float, high: float) -> None:
    if low >= high:
        raise LogoError(
            "the minimum must be less than the maximum, "
            f"but {double_text(low)} is greater than or equal to {double_text(high)}"
        )
    axis.low = low
    axis.high = high


template("clear-all-plots", "", "w.clear_plots()")
template("clear-plot", "", "{plot}(w).clear()", plot)
template("set-current-plot", "string", "w.plot = {named_plot}(w, {0})", named_plot)
template("plot-name", "-> string", "{plot}(w).name", plot)
template("plot-pen-exists?", "string -> boolean", "{plot}(w).find_pen({0}) is not None", plot)
template("plot-pen-down", "", "{pen}(w).down = True", pen)
template("plot-pen-up", "", "{pen}(w).down = False", pen)
template("plot-pen-reset", "", "{pen}(w).reset()", pen)
template("__plot-pen-hide __plot-pen-show", "", "{pen}(w)", pen)
template("set-plot-background-color", "number|list", "{0}, {plot}(w)", plot)
template("set-plot-pen-interval", "number", "{pen}(w).interval = {0}", pen)
template("autoplot?", "-> boolean", "{plot}(w).x.grows and {plot}(w).y.grows", plot)
for _axis in "xy":
    _part = f"{{plot}}(w).{_axis}"
    template(f"plot-{_axis}-min", "-> number", f"{_part}.low", plot)
    template(f"plot-{_axis}-max", "-> number", f"{_part}.high", plot)
    template(
        f"set-plot-{_axis}-range",
        "number number",
        f"{{set_range}}({_part}, {{inputs}})",
        plot,
        set_range,
    )
    template(f"autoplot{_axis}?", "-> boolean", f"{_part}.grows", plot, version=7)
    template(f"auto-plot-{_axis}-on", "", f"{_part}.grows = True", plot, version=7)
    template(f"auto-plot-{_axis}-off", "", f"{_part}.grows = False", plot, version=7)
template("auto-plot-on", "", "{plot}(w).x.grows = {plot}(w).y.grows = True", plot)
template("auto-plot-off", "", "{plot}(w).x.grows = {plot}(w).y.grows = False", plot)


@primitive("plot", "number")
def plot_next(world: World, y: float) -> None:
    current = plot(world)
    if drawing := current.pen:
        current.draw(drawing, drawing.x + drawing.interval if drawing.points else drawing.x, y)


@primitive("plotxy", "number number")
def plot_xy(world: World, x: float, y: float) -> None:
    current = plot(world)
    if current.pen:
        current.draw(current.pen, x, y)


@primitive("set-current-plot-pen", "string")
def set_current_pen(world: World, title: str) -> None:
    current = plot(world)
    current.pen = current.find_pen(title) or fail(
        f'There is no pen named "{title}" in the current plot'
    )


@primitive("create-temporary-plot-pen", "string")
def create_temporary_pen(world: World, title: str) -> None:
    current = plot(world)
    if not current.find_pen(title):
        current.pens.append(Pen(title))
    set_current_pen(world, title)


@primitive("set-plot-pen-color", "number|list")
def set_pen_color(world: World, name: str, color: Logo) -> None:
    pen(world).color = packed(numbers_of_color(name, color))


@primitive("set-plot-pen-mode", "int")
def set_pen_mode(world: World, mode: int) -> None:
    if not 0 <= mode <= 2:
        raise LogoError(f"{mode} is not a valid plot pen mode (valid modes are 0, 1, and 2)")
    pen(world).mode = mode


@primitive("set-histogram-num-bars", "int")
def set_histogram_bars(world: World, bars: int) -> None:
    if bars < 1:
        raise LogoError(f"You cannot make a histogram with {bars} bars.")
    pen(world).interval = (plot(world).x.high - plot(world).x.low) / bars


@primitive("histogram", "list")
def histogram(world: World, items: list[Logo]) -> None:
    current = plot(world)
    drawing = pen(world)
    low = current.x.low
    width = drawing.interval
    if width <= 0:
        raise LogoError(f"You cannot histogram with a plot-pen-interval of {number_text(width)}.")
    counts = Counter(
        (x - low) / width * (1 + INFINITESIMAL) // 1 for x in items if type(x) is float
    )
    limit = (current.x.high - low) / width // 1
    bars = sorted((bar, float(count)) for bar, count in counts.items() if 0 <= bar < limit)
    drawing.erase()
    current.y.include(max((height for _, height in bars), default=0.0), spare=False)
    for bar, height in bars:
        current.draw(drawing, low + bar * width, height)
