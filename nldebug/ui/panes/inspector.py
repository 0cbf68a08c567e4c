"""One entity's variables: what changed is marked, and editing one is a god event."""

import tkinter as tk
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from nldebug.debugger.capabilities import SupportsReplay
from nldebug.debugger.display import NamesVariables
from nldebug.debugger.events import Stop
from nldebug.debugger.target import Entity, RawValue
from nldebug.errors import BadInput, ModelError
from nldebug.ui.bus import Commanded, Selected, Tabled
from nldebug.ui.list_view import ListView, Row
from nldebug.ui.pane import Pane
from nldebug.ui.parts import Words, fitted, on_enter, on_right_click, panel
from nldebug.ui.theme import SMALL, STRONG
from nldebug.ui.values import brief, editable, moment_of, own_first

Moment = tuple[int, str | None]
NAME, VALUE = range(2)
MOST_CONNECTIONS = 30
MOST_VARIABLES = 300


@dataclass(frozen=True)
class Reading:
    name: str | None
    """None is the model as a whole."""
    title: str
    moment: Moment
    written: dict[str, str]
    briefly: dict[str, str]
    others: list[tuple[str, str]]
    """The entities that it is connected to, each with how."""


def _owner(name: str, target: Any) -> str:
    """The entity of this name, or if the name is that of a port, the entity that has it."""
    try:
        is_entity = isinstance(target.inspect(name), Entity)
    except BadInput, ModelError:
        is_entity = False
    return name if is_entity else name.rpartition(".")[0] or name


class InspectorPane(Pane):
    title = "Inspector"
    dock = "right"
    share = 1.1

    def build(self) -> None:
        look = self.look
        self._now: Reading | None = None
        self._before: tuple[Moment, dict[str, str]] | None = None
        self._tables: deque[Tabled] = deque(maxlen=2)
        self._wants_edit = False
        self.tool("globe2", "Inspect the model as a whole", self.link.select)
        row = panel(self.body, look)
        row.pack(fill="x", padx=look.px(10), pady=(0, look.px(4)))
        self.legend = Words(row, look, "", "amber", font=SMALL)
        self.legend.pack(side="right")
        self.name = Words(row, look, font=STRONG, width=1)
        self.name.pack(side="left", fill="x", expand=True)
        self.listing = listing = ListView(self.body, look, "No variables.")
        listing.lay_out([(110, "w", True), (150, "w", True)])
        listing.pack(fill="both", expand=True, padx=(look.px(6), 0))
        listing.tree.bind("<Double-Button-1>", self._double_clicked)
        on_enter(listing.tree, lambda: self._open(listing.chosen()))
        self.menu = tk.Menu(self, tearoff=False)
        on_right_click(listing.tree, self._right_clicked)
        self.note.say("right-click a value")
        self._feed = self.link.feed(self._read, self._show, self.complain)
        self.link.bus.on(Selected, self._selected)
        self.link.bus.on(Tabled, self._tabled)
        self.link.bus.on(Stop, self._stopped)

    def _selected(self, event: Selected) -> None:
        self._wants_edit = event.edit
        self.listing.end_edit()
        self.listing.tree.selection_set(())
        self.complain(None)
        self._feed.refresh()

    def _tabled(self, event: Tabled) -> None:
        if self._tables and self._tables[-1].moment == event.moment:
            self._tables.pop()
        self._tables.append(event)

    def _stopped(self, stop: Stop) -> None:
        if stop.reason == "reset":
            self._now = self._before = None
            self._tables.clear()

    def _read(self, target: Any) -> Reading:
        name, moment = next(iter(self.link.selected), None), moment_of(target)
        try:
            entity = target.inspect(name)
        except BadInput, ModelError:
            if name is None:
                raise
            return Reading(name, f"{name} is gone", moment, {}, {}, [])
        assert isinstance(entity, Entity)
        names = own_first(target, entity.variables)[:MOST_VARIABLES]
        related = {**entity.connections, "contains": entity.children}
        return Reading(
            name,
            entity.name,
            moment,
            {each: target.format(entity.variables[each]) for each in names},
            {each: brief(self.session, entity.variables[each], 15) for each in names},
            [
                (how, other)
                for how, others in related.items()
                for other in others[:MOST_CONNECTIONS]
            ],
        )

    def _show(self, reading: Reading) -> None:
        last, self._now = self._now, reading
        if last is None or last.name != reading.name:
            self._before = self._from_table(reading)
        elif last.moment != reading.moment:
            self._before = last.moment, last.written
        since, before = self._before or (reading.moment, {})
        changed = {name for name, text in reading.written.items() if before.get(name, text) != text}
        rows: list[Row] = [
            ((name, text), "changed" if name in changed else "")
            for name, text in reading.briefly.items()
        ]
        self.listing.show(rows + [((how, other), "blue") for how, other in reading.others])
        self.name.say(fitted(reading.title, 60))
        when = f"since step {since[0]:,}"
        if since[0] == reading.moment[0] or (since[1] and reading.moment[0] - since[0] == 1):
            when = "since the last stop"
        elif reading.moment == (since[0] + 1, None):
            when = "in the last step"
        elif since[0] > reading.moment[0]:
            when = f"by step {since[0]:,}"
        self.legend.say(f"\u25a0 changed {when}" if changed else "")
        if self._wants_edit and reading.name in self.link.selected[:1] and rows:
            self._wants_edit = False
            self._open(0)

    def _from_table(self, reading: Reading) -> tuple[Moment, dict[str, str]] | None:
        """An entity that was not being inspected may have been in the table of entities."""
        for earlier in reversed(self._tables):
            table = earlier.table
            if earlier.moment != reading.moment and reading.title in table.names:
                row = table.names.index(reading.title)
                values = {name: column[row] for name, column in table.columns.items()}
                # The table shortens or shares other values, so they cannot be compared.
                plain = {n: v for n, v in values.items() if type(v) in (bool, int, float, str)}
                return earlier.moment, {n: self.session.format(v) for n, v in plain.items()}
        return None

    def _double_clicked(self, event: Any) -> str:
        if cell := self.listing.cell_at(event):
            self._open(cell[0])
        return "break"

    def _right_clicked(self, event: Any) -> None:
        cell, reading, session = self.listing.cell_at(event), self._now, self.session
        if cell is None or reading is None or (row := cell[0]) >= len(reading.written):
            return
        variable = list(reading.written)[row]
        self.listing.choose(row)
        self.menu.delete(0, "end")
        self.menu.add_command(label="Change…", command=partial(self._open, row))

        def offer(label: str, use: Callable[[str], object]) -> None:
            def chosen() -> None:
                named = session.read(lambda target: target.expression(reading.name, variable))
                self.link.when_done(named, use, self.complain)

            self.menu.add_command(label=label, command=chosen)

        if session.can(NamesVariables):
            offer("Watch", lambda text: self.attempt(partial(session.watch, text)))
            offer("Stop when it changes", self._stop_on_change)
            if session.can(SupportsReplay):
                offer("Why? Go back to its last change", self._ask_why)
        self.menu.tk_popup(event.x_root + 2, event.y_root + 2)

    def _stop_on_change(self, expression: str) -> None:
        self.attempt(lambda: self.session.break_on_change(expression))

    def _ask_why(self, expression: str) -> None:
        self.complain("Pause first." if self.link.is_running else None)
        self.link.bus.publish(Commanded("why", {"expression": expression}))

    def _open(self, row: int | None) -> None:
        """Edit a variable, or go to a connected entity."""
        if row is None or (reading := self._now) is None:
            return
        if row >= len(reading.written):
            other = reading.others[row - len(reading.written)][1]
            self.link.when_done(self.session.read(partial(_owner, other)), self.link.select)
            return
        variable, text = list(reading.written.items())[row]
        frame = self.link.frame

        def accept(text: str) -> None:
            self.attempt(
                lambda: self.session.set(variable, RawValue(text), of=reading.name, frame=frame),
                self.listing.end_edit,
            )

        self.listing.choose(row)
        self.listing.edit(row, VALUE, editable(text), accept)
