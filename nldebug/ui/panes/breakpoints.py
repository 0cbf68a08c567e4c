"""Breakpoints: a line to add one, and the list."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger.events import Breakpoint, Stop
from nldebug.debugger.target import Check
from nldebug.prompt.commands.breakpoints import read_check
from nldebug.ui.list_view import ListView, Row
from nldebug.ui.pane import Pane
from nldebug.ui.parts import Field, on_enter, panel, tip

SWITCH, WHEN, HITS, REMOVE = range(4)
CROSS = "\N{MULTIPLICATION SIGN}"
_WHOLE_FORM = re.compile(r"(if|for|at|on birth|on death|on change)(\s|$)")
_LOG = re.compile(r"(?P<place>at .+?) log (?P<log>.+?)(?P<condition> if .+)?")
_HINTS = {"if": "a condition", "at": "a line or procedure", "on change of": "a variable"}
NARROWEST = 3
WIDEST = 12


class BreakpointsPane(Pane):
    """Adds, edits, switches and deletes breakpoints."""

    title = "Breakpoints"
    dock = "bottom"
    share = 1.25

    def build(self) -> None:
        px = self.look.px
        self._points: list[Breakpoint] = []
        self._hit: set[int] = set()
        row = panel(self.body, self.look)
        row.pack(fill="x", padx=px(10), pady=(0, px(4)))
        self.kind = ttk.Combobox(row, state="readonly", width=NARROWEST, values=["if"])
        self.kind.set("if")
        self.kind.pack(side="left")
        self.kind.bind("<<ComboboxSelected>>", lambda _: self._kind_chosen())
        tip(self.kind, "Stop on a condition, at a line, on a change, or at a birth or a death")
        self.field = Field(row, self.look, _HINTS["if"])
        self.field.pack(side="left", fill="both", expand=True, padx=(px(4), 0))
        on_enter(self.field, self._add)
        self.field.on_change = lambda: self.show_error(None)
        self.list_view = list_view = ListView(
            self.body, self.look, "A run stops after the step that makes a condition true."
        )
        list_view.lay_out(
            [(28, "e", False), (60, "w", True), (48, "e", False), (28, "center", False)]
        )
        list_view.pack(fill="both", expand=True)
        list_view.tree.bind("<Button-1>", self._clicked)
        list_view.tree.bind("<Double-Button-1>", self._double_clicked)
        list_view.tree.bind("<space>", lambda _: self._toggle(list_view.chosen()))
        list_view.tree.bind("<Delete>", lambda _: self._delete(list_view.chosen()))
        on_enter(list_view.tree, lambda: self._edit(list_view.chosen()))
        self._groups: Sequence[str] = ()
        self.link.feed(lambda target: (target.groups(), self.session.breakpoints), self._show)
        self.link.bus.on(Stop, self._stopped)

    def _stopped(self, stop: Stop) -> None:
        self._hit = {hit.breakpoint.number for hit in stop.hits}

    def _show(self, found: tuple[Sequence[str], list[Breakpoint]]) -> None:
        groups, self._points = found
        if groups != self._groups:
            self._groups = groups
            forms = ("for {} if", "on birth of {}", "on death of {}")
            kinds = [*_HINTS, *(form.format(group) for form in forms for group in groups)]
            self.kind.configure(values=kinds, height=16)
            spare = self.look.width(max(kinds, key=len)) - self.look.px(20)
            ttk.Style().configure("Wide.TCombobox", postoffset=(0, 0, max(spare, 0), 0))
            self.kind.configure(style="Wide.TCombobox")
        self.list_view.show([self._row(point) for point in self._points])

    def _row(self, point: Breakpoint) -> Row:
        hits = f"{point.hits} hit{'s' * (point.hits > 1)}" if point.hits else ""
        own_file = f"at {Path(self.session.launch.model).name}:"
        text = f"{point.number}  {str(point).replace(own_file, 'at line ', 1)}"
        cells = "\u25cf" if point.enabled else "\u25cb", text, hits, CROSS
        if point.number in self._hit:
            return cells, "changed"
        return cells, "" if point.enabled else "faint"

    def _kind_chosen(self) -> None:
        self.kind.selection_clear()
        self.field.focus_set()
        if (kind := self.kind.get()).startswith(("on birth", "on death")):
            self.kind.set("if")
            self.attempt(lambda: self.session.add_breakpoint(read_check(kind)))
        self.kind.configure(width=min(max(len(self.kind.get()) - 2, NARROWEST), WIDEST))
        self.field.hint.say(_HINTS.get(self.kind.get(), _HINTS["if"]))

    def _add(self) -> None:
        text = self.field.get().strip()
        kind = self.kind.get()
        if text:
            self.attempt(
                lambda: self.session.add_breakpoint(_check(text, kind)), lambda: self.field.put("")
            )

    def _clicked(self, event: Any) -> None:
        row, column = self.list_view.cell_at(event) or (None, None)
        if column == SWITCH:
            self._toggle(row)
        elif column == REMOVE:
            self._delete(row)

    def _double_clicked(self, event: Any) -> str:
        row, column = self.list_view.cell_at(event) or (None, None)
        if column == WHEN:
            self._edit(row)
        elif column == SWITCH:
            self._toggle(row)
        return "break"

    def _toggle(self, row: int | None) -> None:
        if row is not None:
            point = self._points[row]
            self.attempt(lambda: self.session.enable(point.number, not point.enabled))

    def _delete(self, row: int | None) -> None:
        if row is not None:
            number = self._points[row].number
            self.attempt(lambda: self.session.delete(number))

    def _edit(self, row: int | None) -> None:
        if row is None:
            return
        point = self._points[row]

        def accept(text: str) -> None:
            self.attempt(
                lambda: self.session.edit(point.number, _check(text.strip()), once=point.once),
                self.list_view.end_edit,
            )

        self.list_view.edit(row, WHEN, str(point), accept)


def _check(text: str, kind: str = "if") -> Check:
    """From a bare condition, or from anything that may follow `break` at the prompt."""
    text = text.removeprefix("break ")
    if text.startswith("unless "):
        return Check(text.removeprefix("unless "), assertion=True)
    if log := _LOG.fullmatch(text):
        return replace(read_check(log["place"] + (log["condition"] or "")), log=log["log"])
    return read_check(text if _WHOLE_FORM.match(text) else f"{kind} {text}")
