"""A list with columns, which most panes are made of."""

import tkinter as tk
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ttkbootstrap as ttk

from nldebug.ui.parts import AutoScrollbar, Field, Words, fill_with, on_enter
from nldebug.ui.theme import Palette, Theme

Row = tuple[tuple[str, ...], str]
"""Its cells, and a tag: the name of a colour, `changed`, `picked` or nothing."""


class ListView(tk.Frame):
    """Rows of text, of which only those that changed are set again. A cell can be edited."""

    def __init__(self, parent: tk.Misc, look: Theme, empty: str = "") -> None:
        super().__init__(parent)
        self._look = look
        self.tree = tree = ttk.Treeview(self, show="", selectmode="browse", height=1)
        self.bar = AutoScrollbar(self, tree.yview)
        tree.configure(style="List.Treeview", yscrollcommand=self.bar.set)
        fill_with(self, look, tree, self.bar)
        self.rows: list[Row] = []
        self.editor: Field | None = None
        self.empty = Words(tree, look, empty, "faint", justify="center", anchor="center")
        self.bind("<Configure>", lambda e: self.empty.configure(wraplength=e.width - look.px(24)))
        self._widths: dict[int, int] = {}
        tree.bind("<Configure>", lambda _: self.after_idle(self._fit_cells), add=True)
        look.follow(self, self._restyle)
        self._show_emptiness()

    def lay_out(self, columns: Iterable[tuple[float, Any, bool]]) -> None:
        """Each column's width, anchor, and whether it stretches."""
        columns = list(columns)
        self.tree.configure(columns=[f"c{index}" for index in range(len(columns))])
        self._widths = {index: 0 for index, column in enumerate(columns) if column[2]}
        for index, (width, anchor, stretch) in enumerate(columns):
            self.tree.column(index, width=self._look.px(width), anchor=anchor, stretch=stretch)

    def show(self, rows: Sequence[Row]) -> None:
        before = self.rows
        self.rows = list(rows)
        for index, (cells, tag) in enumerate(rows):
            if index >= len(before):
                self.tree.insert("", "end", str(index))
            elif before[index] == (cells, tag):
                continue
            # As a tuple, the cells reach Tcl as a list, whatever characters they hold.
            self.tk.call(self.tree, "item", index, "-values", self._cut(cells), "-tags", tag)
        if len(before) > len(rows):
            self.tree.delete(*map(str, range(len(rows), len(before))))
        if bool(before) != bool(rows):
            self._show_emptiness()

    def cell_at(self, event: Any) -> tuple[int, int] | None:
        row = self.tree.identify_row(event.y)
        column = self.tree.identify_column(event.x)
        return (int(row), int(column[1:]) - 1) if row and column else None

    def chosen(self) -> int | None:
        return next(map(int, self.tree.selection()), None)

    def choose(self, row: int) -> None:
        self.tree.selection_set(str(row))
        self.tree.focus(str(row))

    def edit(self, row: int, column: int, text: str, accept: Callable[[str], object]) -> None:
        """Enter hands over the new text. The editor stays until `end_edit`, or Escape."""
        self.end_edit()
        self.tree.see(str(row))
        self.tree.update_idletasks()
        if not (box := self.tree.bbox(str(row), column)):
            return
        self.editor = editor = Field(self.tree, self._look, borderwidth=1)
        editor.put(text)
        editor.selection_range(0, "end")
        editor.place(x=box[0], y=box[1], width=box[2], height=box[3])
        editor.focus_set()
        on_enter(editor, lambda: accept(editor.get()))
        for sequence in ("<Escape>", "<FocusOut>"):
            editor.bind(sequence, lambda _: self.end_edit())

    def end_edit(self) -> None:
        editor = self.editor
        self.editor = None
        if editor:
            if editor.has_focus():
                self.tree.focus_set()
            editor.destroy()

    def _fit_cells(self) -> None:
        if not self.winfo_exists():
            return
        widths = {index: int(self.tree.column(index, "width")) for index in self._widths}
        if widths != self._widths:
            self._widths = widths
            for index, (cells, _) in enumerate(self.rows):
                self.tk.call(self.tree, "item", index, "-values", self._cut(cells))

    def _cut(self, cells: tuple[str, ...]) -> tuple[str, ...]:
        """In a column that stretches, text that does not fit ends in dots. Tk would just cut it."""
        return tuple(
            self._look.elided(text, width - self._look.px(10))
            if (width := self._widths.get(index))
            else text
            for index, text in enumerate(cells)
        )

    def _show_emptiness(self) -> None:
        if self.rows:
            self.empty.place_forget()
        else:
            self.empty.place(relx=0.5, rely=0.5, anchor="center")

    def _restyle(self, colors: Palette) -> None:
        for tone in ("faint", "red", "blue"):
            self.tree.tag_configure(tone, foreground=getattr(colors, tone))
        self.tree.tag_configure("changed", background=colors.wash(colors.amber, 0.2))
        self.tree.tag_configure("picked", background=colors.wash(colors.blue, 0.2))
