"""The frames of a step that is stopped part-way, and the chosen one's locals."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nldebug.debugger.events import Status
from nldebug.debugger.session import Session
from nldebug.debugger.statements import Place, SupportsStatements
from nldebug.debugger.target import Entity, RawValue
from nldebug.errors import NldebugError
from nldebug.ui.bus import Framed, Pointed
from nldebug.ui.list_view import ListView, Row
from nldebug.ui.pane import Pane
from nldebug.ui.values import brief, editable

NAME, VALUE = range(2)
MOST_FRAMES = 200
INDENT = " " * 6


@dataclass(frozen=True)
class StackEntry:
    """A stack frame, with its locals as text."""

    place: Place
    asked_by: str | None
    locals: dict[str, tuple[str, str]]
    """Each in brief, and in full."""


class StackPane(Pane):
    """Lists the stack's frames, and selects one."""

    title = "Stack"
    dock = "right"
    share = 0.8
    starts_hidden = True

    @classmethod
    def suits(cls, session: Session) -> bool:
        return session.can(SupportsStatements)

    def build(self) -> None:
        self._entries: Sequence[StackEntry] = ()
        self._row_targets: list[tuple[int, str | None]] = []
        """For each row: its frame, and its local if it is one."""
        self.list_view = list_view = ListView(
            self.body, self.look, "Between steps. Stop at a line, or take a small step."
        )
        list_view.lay_out([(165, "w", True), (95, "w", True)])
        list_view.pack(fill="both", expand=True, padx=(self.look.px(6), 0))
        list_view.tree.configure(selectmode="none")
        list_view.tree.bind("<Button-1>", self._clicked)
        list_view.tree.bind("<Double-Button-1>", self._double_clicked)
        list_view.tree.bind("<Up>", lambda _: self._choose(self.link.frame - 1))
        list_view.tree.bind("<Down>", lambda _: self._choose(self.link.frame + 1))
        feed = self.link.feed(self._read, self._show, self.show_error)
        feed.is_ready = lambda: not self.link.is_running
        self.link.bus.on(Framed, self._framed)
        self.link.bus.on(Status, self._status_came)

    def _read(self, target: Any) -> list[StackEntry]:
        return [
            StackEntry(
                frame.place,
                frame.asked_by,
                {n: (brief(self.session, v), target.format(v)) for n, v in frame.locals.items()},
            )
            for frame in target.frames()[:MOST_FRAMES]
        ]

    def _status_came(self, status: Status) -> None:
        if self._entries and status.mode in ("flat out", "real time"):
            self._show(())

    def _show(self, entries: Sequence[StackEntry]) -> None:
        self._entries = entries
        if entries:
            self.reveal()
        self._draw()

    def _framed(self, event: Framed) -> None:
        self.list_view.end_edit()
        self._draw()
        if event.number < len(self._entries) and (agent := self._entries[event.number].place.agent):
            self.link.select(agent)

    def _draw(self) -> None:
        chosen = self.link.frame
        rows: list[Row] = []
        self._row_targets = []
        for number, entry in enumerate(self._entries):
            place = entry.place
            is_chosen = number == chosen
            where = place.procedure + (f", line {place.line}" if place.line else "")
            rows.append(((where, place.agent or ""), "picked" if is_chosen else ""))
            self._row_targets.append((number, None))
            for name, (text, _) in entry.locals.items() if is_chosen else ():
                rows.append(((INDENT + name, text), "blue"))
                self._row_targets.append((number, name))
        self.list_view.show(rows)
        here = self._entries[chosen] if chosen < len(self._entries) else None
        self.note.say(f"asked by {here.asked_by}" if here and here.asked_by else "")
        self.link.bus.publish(Pointed(here.place if here else None))

    def _choose(self, number: int) -> str:
        if 0 <= number < len(self._entries):
            self.link.bus.publish(Framed(number))
            self.list_view.tree.see(str(number))
        return "break"

    def _clicked(self, event: Any) -> None:
        self.list_view.tree.focus_set()
        if cell := self.list_view.cell_at(event):
            number, local = self._row_targets[cell[0]]
            if local is None:
                self._choose(number)

    def _double_clicked(self, event: Any) -> str:
        cell = self.list_view.cell_at(event)
        if cell and (local := self._row_targets[cell[0]][1]):
            self._open(cell[0], self._row_targets[cell[0]][0], local)
        return "break"

    def _open(self, row: int, frame: int, local: str) -> None:
        """Go to the entity that a local holds, or else edit the local."""
        text = self._entries[frame].locals[local][1]

        def entity_held() -> str | None:
            with suppress(NldebugError):
                if isinstance(found := self.session.inspect(local, frame=frame), Entity):
                    return found.name
            return None

        def accept(text: str) -> None:
            self.attempt(
                lambda: self.session.set(local, RawValue(text), frame=frame),
                self.list_view.end_edit,
            )

        def act(entity: str | None) -> None:
            if entity:
                self.link.select(entity)
            elif row < len(self.list_view.rows):
                self.list_view.edit(row, VALUE, editable(text), accept)

        self.link.call(entity_held, act)
