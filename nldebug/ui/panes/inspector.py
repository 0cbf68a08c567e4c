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
from nldebug.ui.parts import Words, on_enter, on_right_click, panel, truncated
from nldebug.ui.theme import SMALL, STRONG
from nldebug.ui.values import brief, editable, moment_of, own_first

Moment = tuple[int, str | None]
NAME, VALUE = range(2)
MOST_CONNECTIONS = 30
MOST_VARIABLES = 300


@dataclass(frozen=True)
class EntityState:
    """An entity's variables as text, as they were read at one moment."""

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
    """Shows and edits the variables of the selected entity."""

    title = "Inspector"
    dock = "right"
    share = 1.1

    def build(self) -> None:
        look = self.look
        self._now: EntityState | None = None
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
        self.list_view = list_view = ListView(self.body, look, "No variables.")
        list_view.lay_out([(110, "w", True), (150, "w", True)])
        list_view.pack(fill="both", expand=True, padx=(look.px(6), 0))
        list_view.tree.bind("<Double-Button-1>", self._double_clicked)
        on_enter(list_view.tree, lambda: self._open(list_view.chosen()))
        self.menu = tk.Menu(self, tearoff=False)
        on_right_click(list_view.tree, self._right_clicked)
        self.note.say("right-click a value")
        self._feed = self.link.feed(self._read, self._show, self.show_error)
        self.link.bus.on(Selected, self._selected)
        self.link.bus.on(Tabled, self._tabled)
        self.link.bus.on(Stop, self._stopped)

    def _selected(self, event: Selected) -> None:
        self._wants_edit = event.edit
        self.list_view.end_edit()
        self.list_view.tree.selection_set(())
        self.show_error(None)
        self._feed.refresh()

    def _tabled(self, event: Tabled) -> None:
        if self._tables and self._tables[-1].moment == event.moment:
            self._tables.pop()
        self._tables.append(event)

    def _stopped(self, stop: Stop) -> None:
        if stop.reason == "reset":
            self._now = self._before = None
            self._tables.clear()

    def _read(self, target: Any) -> EntityState:
        name = next(iter(self.link.selected), None)
        moment = moment_of(target)
        try:
            entity = target.inspect(name)
        except BadInput, ModelError:
            if name is None:
                raise
            return EntityState(name, f"{name} is gone", moment, {}, {}, [])
        assert isinstance(entity, Entity)
        names = own_first(target, entity.variables)[:MOST_VARIABLES]
        related = {**entity.connections, "contains": entity.children}
        return EntityState(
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

    def _show(self, state: EntityState) -> None:
        last = self._now
        self._now = state
        if last is None or last.name != state.name:
            self._before = self._from_table(state)
        elif last.moment != state.moment:
            self._before = last.moment, last.written
        since, before = self._before or (state.moment, {})
        changed = {name for name, text in state.written.items() if before.get(name, text) != text}
        rows: list[Row] = [
            ((name, text), "changed" if name in changed else "")
            for name, text in state.briefly.items()
        ]
        self.list_view.show(rows + [((how, other), "blue") for how, other in state.others])
        self.name.say(truncated(state.title, 60))
        when = f"since step {since[0]:,}"
        if since[0] == state.moment[0] or (since[1] and state.moment[0] - since[0] == 1):
            when = "since the last stop"
        elif state.moment == (since[0] + 1, None):
            when = "in the last step"
        elif since[0] > state.moment[0]:
            when = f"by step {since[0]:,}"
        self.legend.say(f"\u25a0 changed {when}" if changed else "")
        if self._wants_edit and state.name in self.link.selected[:1] and rows:
            self._wants_edit = False
            self._open(0)

    def _from_table(self, state: EntityState) -> tuple[Moment, dict[str, str]] | None:
        """An entity that was not being inspected may have been in the table of entities."""
        for earlier in reversed(self._tables):
            table = earlier.table
            if earlier.moment != state.moment and state.title in table.names:
                row = table.names.index(state.title)
                values = {name: column[row] for name, column in table.columns.items()}
                # The table shortens or shares other values, so they cannot be compared.
                plain = {n: v for n, v in values.items() if type(v) in (bool, int, float, str)}
                return earlier.moment, {n: self.session.format(v) for n, v in plain.items()}
        return None

    def _double_clicked(self, event: Any) -> str:
        if cell := self.list_view.cell_at(event):
            self._open(cell[0])
        return "break"

    def _right_clicked(self, event: Any) -> None:
        cell = self.list_view.cell_at(event)
        state = self._now
        session = self.session
        if cell is None or state is None or (row := cell[0]) >= len(state.written):
            return
        variable = list(state.written)[row]
        self.list_view.choose(row)
        self.menu.delete(0, "end")
        self.menu.add_command(label="Change…", command=partial(self._open, row))

        def offer(label: str, use: Callable[[str], object]) -> None:
            def chosen() -> None:
                named = session.read(lambda target: target.expression(state.name, variable))
                self.link.when_done(named, use, self.show_error)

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
        self.show_error("Pause first." if self.link.is_running else None)
        self.link.bus.publish(Commanded("why", {"expression": expression}))

    def _open(self, row: int | None) -> None:
        """Edit a variable, or go to a connected entity."""
        if row is None or (state := self._now) is None:
            return
        if row >= len(state.written):
            other = state.others[row - len(state.written)][1]
            self.link.when_done(self.session.read(partial(_owner, other)), self.link.select)
            return
        variable, text = list(state.written.items())[row]
        frame = self.link.frame

        def accept(text: str) -> None:
            self.attempt(
                lambda: self.session.set(variable, RawValue(text), of=state.name, frame=frame),
                self.list_view.end_edit,
            )

        self.list_view.choose(row)
        self.list_view.edit(row, VALUE, editable(text), accept)
