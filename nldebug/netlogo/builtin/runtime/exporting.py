"""The files of `export-world` and `export-plot`."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime.colors import unpacked
from nldebug.netlogo.builtin.runtime.plots import Plot
from nldebug.netlogo.builtin.runtime.values import ExtensionObject, text
from nldebug.netlogo.builtin.runtime.world import VERSIONS, World
from nldebug.netlogo.builtin.syntax.nodes import Variable
from nldebug.netlogo.builtin.types import LINK, OBSERVER, PATCH, TURTLE, Logo

DIRECTIONS = {True: "DIRECTED", False: "UNDIRECTED", None: "NEITHER"}
SECTIONS = {TURTLE: "TURTLES", PATCH: "PATCHES", LINK: "LINKS"}
CELL_WIDTH = 10_000


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _labels(*labels: str) -> str:
    return ",".join(map(_quoted, labels))


def _data(*values: Logo) -> str:
    """None leaves a cell empty."""
    return ",".join(["" if value is None else _quoted(text(value, True, True)) for value in values])


def _file(world: World, kind: str, body: Iterable[str]) -> str:
    heading = f"export-{kind} data (NetLogo {VERSIONS[world.version]})"
    written = time.strftime("%m/%d/%Y %H:%M:%S:000 %z")
    lines = [*map(_quoted, (heading, world.model_io.model.name, written)), "", *body]
    return "\n".join(lines) + "\n"


def columns(world: World, kind: int) -> list[Variable]:
    structure = world.agent_classes.structure
    of_breeds = (v for breed in structure.breeds if breed.kind == kind for v in breed.variables)
    return list(dict.fromkeys([*structure.variables[kind], *of_breeds]))


def column_name(variable: Variable) -> str:
    """NetLogo keeps names in capitals, and to Java a sigma after a hyphen can end a word."""
    return re.sub(r"(?<=[^\W\d_][-_])\u03c3$", "\u03c2", variable.name.upper().lower())


def _values(agent: Any, variables: Sequence[Variable]) -> list[Logo]:
    return [getattr(agent, variable.slot, None) for variable in variables]


def _by_name(variables: Iterable[Variable]) -> list[Variable]:
    return sorted(variables, key=lambda variable: variable.name.upper())


def exported_world(world: World) -> str:
    variables = _by_name(columns(world, OBSERVER))
    stored = [_values(world.observer, variables)]
    # The view lets go of a turtle that dies, but not of a link.
    perspective = 0 if world.subject.kind == TURTLE and world.subject.id < 0 else world.perspective
    subject = world.subject if perspective else NOBODY
    lines = [_quoted("RANDOM STATE"), _quoted(world.main_rng.save()), "", _quoted("GLOBALS")]
    fixed = (
        "min-pxcor max-pxcor min-pycor max-pycor perspective subject nextIndex directed-links ticks"
    )
    lines.append(_labels(*fixed.split(), *map(column_name, variables)))
    numbers = map(float, (*world.grid.bounds, perspective))
    direction = DIRECTIONS[world.links.directed]
    lines += [
        _data(*numbers, subject, float(world.next_who), direction, world.ticks, *stored[0]),
        "",
    ]
    for agents in world.turtles, world.patches, world.links:
        variables = columns(world, agents.kind)
        rows = [_values(agent, variables) for agent in agents.living()]
        lines += [
            _quoted(SECTIONS[agents.kind]),
            _labels(*map(column_name, variables)),
        ]
        lines += [*(_data(*row) for row in rows), ""]
        stored += rows
    lines.append("")
    if world.has_output_area:
        output = "".join(world.output)
        cells = [output[start : start + CELL_WIDTH] for start in range(0, len(output), CELL_WIDTH)]
        lines += [
            _quoted("OUTPUT"),
            *(_data(",".join(cells[n : n + 2])) for n in range(0, len(cells), 2)),
        ]
    lines += [_quoted("PLOTS"), _quoted(world.plot.name if world.plot else "")]
    for plot in world.plots:
        lines += [*_plot(world, plot), ""]
    return _file(world, "world", [*lines, _quoted("EXTENSIONS"), "", *_extensions(world, stored)])


def _extensions(world: World, stored: list[Logo]) -> Iterator[str]:
    found: dict[ExtensionObject, None] = {}
    waiting = [stored] if world.agent_classes.structure.extensions else []
    while waiting:
        for value in waiting.pop():
            if type(value) is list:
                waiting.append(value)
            elif isinstance(value, ExtensionObject) and value not in found:
                found[value] = None
                waiting.append(value.contents())
    for extension in sorted({made.extension for made in found}):
        yield _quoted(extension)
        for made in sorted(found, key=lambda made: made.serial):
            if made.extension == extension:
                yield _quoted(f"{{{{{extension}: {made.serial}: {made.text(True)}}}}}")
        yield ""


def _plot(world: World, plot: Plot) -> Iterator[str]:
    yield _data(plot.name)
    limits = "x min", "x max", "y min", "y max"
    yield _labels(*limits, "autoplot?", "current pen", "legend open?", "number of pens")
    yield _data(
        *(plot.x.low, plot.x.high, plot.y.low, plot.y.high, plot.x.grows and plot.y.grows),
        *(plot.pen.name if plot.pen else "", plot.declared.legend, float(len(plot.pens))),
    )
    yield from ("", _labels("pen name", "pen down?", "mode", "interval", "color", "x"))
    for pen in plot.pens:
        yield _data(pen.name, pen.down, float(pen.mode), pen.interval, unpacked(pen.color), pen.x)
    yield from ("", ",,,,".join(_data(pen.name) for pen in plot.pens))
    yield _labels(*("x", "y", "color", "pen down?") * len(plot.pens))
    for points in zip_longest(*(pen.points for pen in plot.pens)):
        yield ",".join(_data(*p[:2], unpacked(p[2]), p[3]) if p else ",,," for p in points)


def exported_plots(world: World, only: Plot | None) -> str:
    settings = _by_name(variable for variable in columns(world, OBSERVER) if variable.control)
    lines = [_quoted("MODEL SETTINGS"), _labels(*(variable.name for variable in settings))]
    lines += [_data(*_values(world.observer, settings)), ""]
    for plot in [only] if only else world.plots:
        lines += [*_plot(world, plot), *[""] * (not only)]
    return _file(world, "plot" if only else "plots", lines)
