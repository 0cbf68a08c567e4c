"""`import-world`, and the agents and objects that are written in braces."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime.agents import Turtle
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet, Breed
from nldebug.netlogo.builtin.runtime.colors import packed
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.exporting import (
    CELL_WIDTH,
    DIRECTIONS,
    SECTIONS,
    columns,
)
from nldebug.netlogo.builtin.runtime.plots import Pen, Plot
from nldebug.netlogo.builtin.runtime.setters import FIXED, assign, set_breed
from nldebug.netlogo.builtin.runtime.values import ExtensionObject
from nldebug.netlogo.builtin.runtime.world import NO_TICKS, World
from nldebug.netlogo.builtin.syntax.lexer import (
    CompileError,
    Token,
    read_literal,
    read_whole_literal,
)
from nldebug.netlogo.builtin.types import LINK, PATCH, TURTLE, Logo
from nldebug.netlogo.language.lexer import folded

Rows = list[list[str]]
_HEADINGS = {
    "RANDOM STATE",
    "GLOBALS",
    *SECTIONS.values(),
    "DRAWING",
    "OUTPUT",
    "PLOTS",
    "EXTENSIONS",
}
_MISREADINGS = (LookupError, ValueError, TypeError, AttributeError, OverflowError, StopIteration)
"""What comes of a missing value, or one of the wrong kind."""


class Importer:
    """Reads an exported world. As in NetLogo, an agent is made where the file first mentions it."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._objects: dict[tuple[str, int], ExtensionObject] = {}
        self._breeds = {
            name: breed for breed in world.breeds for name in (breed.name, breed.singular)
        }

    def load(self, contents: str) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), len(contents)))
        sections: dict[str, Rows] = {}
        rows: Rows = []
        self._world.clear_all()
        try:
            for cells in csv.reader(io.StringIO(contents, newline="")):
                row = [cell.strip(" \t") for cell in cells]
                if row and row[0] in _HEADINGS and not any(row[1:]):
                    rows = sections[row[0]] = []
                else:
                    rows.append(row if any(row) else [])
            for needed in "GLOBALS", "TURTLES", "PATCHES":
                if needed not in sections:
                    raise LogoError(
                        f"import-world: the file is not a whole exported world: it lacks {needed}. "
                        "It must be UTF-8, with commas between its values."
                    )
            self._load(sections)
        except (*_MISREADINGS, csv.Error) as error:
            raise LogoError(
                f"import-world: the file is not a whole exported world ({error})."
            ) from None

    def _load(self, sections: dict[str, Rows]) -> None:
        world = self._world
        if "RANDOM STATE" in sections:
            world.main_rng.restore(sections["RANDOM STATE"][0][0])
        (settings,) = _records(sections["GLOBALS"])
        edges = ("min-pxcor", "max-pxcor", "min-pycor", "max-pycor")
        min_x, max_x, min_y, max_y = (int(settings[edge]) for edge in edges)
        world.resize((min_x, max_x, min_y, max_y))
        world.ticks = float(settings.get("ticks", NO_TICKS))
        written = self._value(settings.get("directed-links", "0"))
        world.links.directed = next(
            (way for way, name in DIRECTIONS.items() if name == written), None
        )
        world.set_perspective(
            int(settings.get("perspective", 0)), self._value(settings.get("subject", "nobody"))
        )
        self._fill(world.observer, settings)
        for record in _records(sections["TURTLES"]):
            turtle = self._turtle(float(record["who"]))
            set_breed(turtle, self._value(record.get("breed", "{all-turtles}")))
            self._fill(turtle, record)
        for record in _records(sections["PATCHES"]):
            self._fill(world.grid.patch_at(float(record["pxcor"]), float(record["pycor"])), record)
        for record in _records(sections.get("LINKS", [])):
            first, second, breed = [self._value(record[name]) for name in ("end1", "end2", "breed")]
            self._fill(self._link(first.id, second.id, breed), record)
        world.next_who = max(world.next_who, int(settings.get("nextindex", 0)))
        for row in filter(None, sections.get("OUTPUT", [])):
            cells = self._value(row[0])
            world.output.append(cells[:CELL_WIDTH] + cells[CELL_WIDTH + 1 :])
        self._plots(sections.get("PLOTS", []))
        for row in sections.get("EXTENSIONS", []):
            if row and row[0].startswith("{{"):
                self._value(row[0])

    def _value(self, cell: str) -> Logo:
        """A headless NetLogo puts zero for what it cannot read, such as an anonymous procedure."""
        try:
            return read_whole_literal(cell, self.braces)
        except CompileError as error:
            self._world.model_io.show(f"import-world: {cell} is read as 0: {error}\n")
            return 0.0

    def _fill(self, agent: Any, record: dict[str, str]) -> None:
        for variable in columns(self._world, agent.kind):
            settable = variable.name not in FIXED and variable.name != "breed"
            name = variable.name
            if settable and name in record and hasattr(agent, variable.slot):
                assign(agent, variable, self._value(record[name]))

    def _turtle(self, who: float) -> Turtle:
        world = self._world
        if who not in world.turtles.members:
            following = world.next_who
            world.next_who = int(who)
            world.new_turtle(world.turtles, world.grid.columns[0][0], 0.0, 0.0)
            world.next_who = max(following, world.next_who)
        turtle: Turtle = world.turtles.members[who]
        return turtle

    def _link(self, first: float, second: float, breed: Breed) -> Logo:
        world = self._world
        ends = (self._turtle(first), self._turtle(second))
        breed.directed = bool(breed.directed)
        found = world.find_link(breed, first, second)
        return world.new_link(breed, *ends) if found is NOBODY else found

    def braces(self, rest: Iterator[Token]) -> Logo:
        head = next(rest)
        try:
            if head.kind == "{":
                return self._extension_object(head, rest)
            if head.value == "breed":
                breed = self._breeds[next(rest).value]
                next(rest)  # The closing brace.
                return breed
            return self._agents(head.value, self._items(rest))
        except _MISREADINGS:
            raise CompileError(f"{head.name} is not an agentset", head) from None

    def _items(self, rest: Iterator[Token]) -> list[Logo]:
        items = []
        while (token := next(rest)).kind != "}":
            items.append(read_literal(token, rest, self.braces))
        return items

    def _agents(self, word: str, items: list[Logo]) -> Logo:
        world = self._world
        if word.startswith("all-"):
            return world.patches if word == "all-patches" else self._breeds[word[4:]]
        if word == "turtles":
            return AgentSet(TURTLE, [self._turtle(who) for who in items])
        if word == "patches":
            return AgentSet(PATCH, [world.grid.patch_at(*point) for point in items])
        if word == "links":
            return AgentSet(LINK, [self._link(*link) for link in items])
        if word == "patch":
            return world.grid.patch_at(*items)
        breed = self._breeds[word]
        return (
            self._turtle(*items) if breed.kind == TURTLE else self._link(items[0], items[1], breed)
        )

    def _extension_object(self, opening: Token, rest: Iterator[Token]) -> ExtensionObject:
        """`{{table: 3}}` refers to an object, and `{{table: 3: ...}}` also gives its contents."""
        world = self._world
        name = str(next(rest).value).removesuffix(":")
        number = next(rest)
        declared = {token.value for token in world.agent_classes.structure.extensions}
        if (
            name not in declared & {"array", "matrix", "table"}
            or not number.text.rstrip(":").isdigit()
        ):
            raise CompileError("Expected a literal value.", opening)
        serial = int(number.text.rstrip(":"))
        if (name, serial) not in self._objects:
            classes = {each.extension: each for each in ExtensionObject.__subclasses__()}
            made = self._objects[name, serial] = classes[name]()
            made.serial = serial
            world.serials[name] = max(serial + 1, world.serials.get(name, 0))
        items = self._items(rest)
        next(rest)  # The second closing brace.
        if items:
            self._objects[name, serial].fill(items if name == "array" else items[0])
        return self._objects[name, serial]

    def _plots(self, rows: Rows) -> None:
        """Each plot is three blocks: its settings, its pens and their points."""
        world = self._world
        plots = {plot.name: plot for plot in world.plots}
        world.plot = plots.get(rows[0][0] if rows and rows[0] else "", world.plot)
        for start, row in enumerate(rows):
            if row[:1] == ["x min"] and (plot := plots.get(self._value(rows[start - 1][0]))):
                self._plot(plot, iter(rows[start:]))

    def _plot(self, plot: Plot, rows: Iterator[list[str]]) -> None:
        def values(row: list[str]) -> list[Logo]:
            return [self._value(cell) if cell else None for cell in row]

        next(rows)  # The labels of the settings.
        settings = values(next(rows))
        next(rows)  # A blank row.
        next(rows)  # The labels of the pens.
        plot.x.low, plot.x.high, plot.y.low, plot.y.high, plot.x.grows = settings[:5]
        plot.y.grows, current = settings[-4:-2]
        pens = []
        for row in iter(rows.__next__, []):
            name, down, mode, interval, color, x = values(row)[:6]
            pens.append(pen := plot.find_pen(name) or Pen(name))
            pen.down = down
            pen.mode = int(mode)
            pen.interval = interval
            pen.color = packed(color)
            pen.x = x
        plot.pens += [pen for pen in pens if pen not in plot.pens]
        plot.pen = plot.find_pen(current) or plot.pen
        next(rows)  # The names of the pens.
        next(rows)  # The labels of the points.
        for row in iter(rows.__next__, []):
            for index, pen in enumerate(pens):
                if any(cells := row[4 * index : 4 * index + 4]):
                    x, y, color, down = values(cells)
                    pen.points.append((x, y, packed(color), down))


def _records(rows: Rows) -> list[dict[str, str]]:
    names, *records = [row for row in rows if row] or [[]]
    return [
        {folded(name): cell for name, cell in zip(names, row, strict=False) if cell}
        for row in records
    ]
