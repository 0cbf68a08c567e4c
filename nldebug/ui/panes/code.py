"""The model's files, with the current line, and breakpoints in the margin."""

import tkinter as tk
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger.display import HasSyntax, Span
from nldebug.debugger.events import Breakpoint, Stop
from nldebug.debugger.session import Session
from nldebug.debugger.statements import Listing, Place, SupportsStatements
from nldebug.debugger.target import Check
from nldebug.errors import BadInput
from nldebug.ui.bus import Pointed, Searched
from nldebug.ui.code_view import LONGEST_LINE, CodeView, Marker
from nldebug.ui.finder import Finder, Match
from nldebug.ui.pane import Pane
from nldebug.ui.parts import Field, Words, icon_button, on_enter, panel, tip
from nldebug.ui.theme import SMALL, STRONG

Files = dict[str, tuple[Listing, Sequence[Sequence[Span]]]]
Located = list[tuple[Place, Breakpoint]]


def _located(target: Any, points: Sequence[Breakpoint]) -> Located:
    found = []
    for point in points:
        with suppress(BadInput):  # An edit has taken its line away.
            if point.check.place:
                found.append((target.locate(point.check.place), point))
    return found


def _marker(point: Breakpoint) -> Marker:
    if not point.enabled:
        return "off"
    if point.check.log:
        return "log"
    return "condition" if point.check.condition else "stop"


class CodePane(Pane):
    """Shows one of the model's files, and sets breakpoints at its lines."""

    title = "Code"
    dock = "centre"
    share = 1.05

    @classmethod
    def suits(cls, session: Session) -> bool:
        return session.can(SupportsStatements)

    def build(self) -> None:
        self._files: Files = {}
        self._points: Located = []
        self._place: Place | None = None
        self._has_failed = False
        self._edited = ""
        self._shown: object = None
        self._follows = tk.BooleanVar(self, self.link.follows)
        self.follow = ttk.Checkbutton(self.tools, text="Follow agent", variable=self._follows)
        self.follow.configure(command=self._follow_toggled, takefocus=False)
        self.follow.pack(side="right", padx=self.look.px(6))
        tip(self.follow, "Small steps keep to the current agent, rather than to whoever runs next")
        self.file = ttk.Combobox(self.heading, state="readonly", width=1, takefocus=False)
        self.file.bind("<<ComboboxSelected>>", lambda _: self._open(self.file.get()))
        self.view = view = CodeView(self.body, self.look)
        view.pack(fill="both", expand=True)
        view.on_click = self._toggle
        view.on_right_click = self._edit
        self._build_form()
        self.finder = Finder(self.body, self.look, self._listings, self._found)
        self.tool("search", "Find  (Ctrl+F)", lambda: self.finder.open(view))
        self.link.bus.on(Searched, lambda _: self.finder.open(view))
        feed = self.link.feed(self._read_files, self._show_files, self.show_error)
        feed.is_ready = lambda: not (self._files and self.link.is_running)
        feed.needs_setup = False
        self.link.feed(lambda target: _located(target, self.session.breakpoints), self._show_points)
        self.link.bus.on(Stop, self._stopped)
        self.link.bus.on(Pointed, self._pointed)

    def _build_form(self) -> None:
        look = self.look
        px = self.look.px
        self.form = form = panel(self.body, look, "chrome", padx=px(10), pady=px(6))
        form.columnconfigure(1, weight=1)
        self._form_title = Words(form, look, "", "ink", "chrome", font=STRONG)
        self._form_title.grid(row=0, column=0, columnspan=2, sticky="w")
        icon_button(form, look, "x", "Close (Esc)", form.pack_forget).grid(
            row=0, column=1, sticky="e"
        )
        self.condition = Field(form, look, "always")
        self.log = Field(form, look, "a value to print, without stopping")
        for row, (label, field) in enumerate([("Only if", self.condition), ("Log", self.log)], 1):
            Words(form, look, label, "faint", "chrome", font=SMALL).grid(row=row, sticky="w")
            field.grid(row=row, column=1, sticky="ew", padx=(px(8), 0), pady=px(2))
            on_enter(field, self._accept)
            field.bind("<Escape>", lambda _: form.pack_forget())

    def _listings(self) -> list[Listing]:
        return [listing for listing, _ in self._files.values()]

    def _found(self, match: Match | None) -> None:
        if match and match.file != self.file.get():
            self._open(match.file)
        if match:
            self.view.highlight(match.line, match.start, match.end)
        else:
            self.view.highlight(None)

    def _read_files(self, target: Any) -> Files | None:
        listings = list(target.listings())
        if listings == self._listings():
            return None
        spans = target.spans if isinstance(target, HasSyntax) else lambda _: ()
        return {
            each.name: (each, [spans(line[:LONGEST_LINE]) for line in each.lines.values()])
            for each in listings
        }

    def _show_files(self, files: Files | None) -> None:
        if not files:
            return
        self._files = files
        self.file.configure(values=list(files))
        if len(files) > 1:
            self.note.pack_forget()
            self.file.pack(side="left", fill="x", expand=True, padx=(0, self.look.px(6)))
        wanted = self._place.file if self._place else self.file.get()
        self._open(wanted if wanted and wanted in files else next(iter(files)))

    def _open(self, name: str) -> None:
        self.file.set(name)
        self.file.selection_clear()
        self.note.say(name)
        self.form.pack_forget()
        self.view.show(*self._files[name])
        self._show_points(self._points)
        self._point()

    def _show_points(self, points: Located) -> None:
        self._points = points
        name = self.file.get()
        self._follows.set(self.link.follows)  # The console can change it too.
        ordered = sorted(points, key=lambda each: each[1].enabled)
        self.view.mark({at.line or 0: _marker(point) for at, point in ordered if at.file == name})

    def _follow_toggled(self) -> None:
        self.link.follows = self._follows.get()

    def _stopped(self, stop: Stop) -> None:
        self._has_failed = stop.reason == "error"
        self._shown = None

    def _pointed(self, event: Pointed) -> None:
        now = event.place, self.link.frame, self._has_failed
        if now == self._shown:
            return
        self._shown = now
        self._place = event.place
        file = event.place and event.place.file
        if file and file in self._files and file != self.file.get():
            self._open(file)
        else:
            self._point()

    def _point(self) -> None:
        place = self._place
        line = place.line if place and place.file == self.file.get() else None
        if self.link.frame:
            tone = "blue"
        elif self._has_failed:
            tone = "red"
        else:
            tone = "amber"
        self.view.point_at(line, tone)

    def _points_at(self, where: str) -> tuple[Place, list[Breakpoint]]:
        """Waits. A line with no statement of its own stands for the next one."""
        place = self.session.locate(where)
        points = self.session.breakpoints
        located = self.session.read(lambda target: _located(target, points)).result()
        return place, [p for at, p in located if (at.file, at.line) == (place.file, place.line)]

    def _toggle(self, line: int) -> None:
        where = f"{self.file.get()}:{line}"

        def toggle() -> None:
            _, points = self._points_at(where)
            for point in points:
                self.session.delete(point.number)
            if not points:
                self.session.break_at(where)

        self.attempt(toggle)

    def _edit(self, line: int) -> None:
        where = f"{self.file.get()}:{line}"

        def show(found: tuple[Place, list[Breakpoint]]) -> None:
            place, points = found
            check = points[0].check if points else Check()
            self._edited = where
            self.show_error(None)
            self._form_title.say(f"At line {place.line}")
            self.condition.put(check.condition or "")
            self.log.put(check.log or "")
            self.form.pack(side="bottom", fill="x", before=self.view)
            self.condition.focus_set()
            self.update_idletasks()
            self.view.bring_into_sight(line)

        self.link.call(lambda: self._points_at(where), show, self.show_error)

    def _accept(self) -> None:
        where = self._edited
        condition, log = (field.get().strip() or None for field in (self.condition, self.log))

        def change() -> None:
            if points := self._points_at(where)[1]:
                check = replace(points[0].check, condition=condition, log=log)
                self.session.edit(points[0].number, check, once=points[0].once)
            else:
                self.session.add_breakpoint(Check(condition, place=where, log=log))

        def close() -> None:
            self.form.pack_forget()
            self.view.text.focus_set()

        self.attempt(change, close)
