"""Small widgets that several panes use."""

import tkinter as tk
from collections.abc import Callable, Iterable, Sequence
from tkinter.ttk import Scrollbar
from typing import Any

import ttkbootstrap as ttk

from nldebug.ui.look import BODY, CODE, Look, Palette

Row = tuple[tuple[str, ...], str]
"""Its cells, and a tag: the name of a colour, `changed`, `picked` or nothing."""


def panel(parent: tk.Misc, look: Look, surface: str = "paper", **options: Any) -> tk.Frame:
    frame = tk.Frame(parent, **options)
    look.follow(frame, lambda colors: frame.configure(background=getattr(colors, surface)))
    return frame


class Words(tk.Label):
    """A label that is cheap to set again to what it already says."""

    def __init__(
        self,
        parent: tk.Misc,
        look: Look,
        text: str = "",
        tone: str = "ink",
        surface: str = "paper",
        **options: Any,
    ) -> None:
        usual: dict[str, Any] = {
            "font": BODY,
            "anchor": "w",
            "justify": "left",
            "borderwidth": 0,
            "padx": 0,
        }
        super().__init__(parent, text=text, **usual | options)
        self._look, self._surface = look, surface
        self.text, self._tone = text, tone
        look.follow(self, self._restyle)

    def say(self, text: str, tone: str | None = None) -> None:
        if text != self.text:
            self.text = text
            self.configure(text=text)
        if tone and tone != self._tone:
            self._tone = tone
            self._restyle(self._look.palette)

    def _restyle(self, colors: Palette) -> None:
        surface = self._surface
        background = colors.wash(colors.red) if surface == "alarm" else getattr(colors, surface)
        self.configure(foreground=getattr(colors, self._tone), background=background)


def tip(widget: tk.Misc, text: str) -> ttk.ToolTip:
    width = ttk.scale_size(widget, 340)
    return ttk.ToolTip(widget, text=text, padding=6, delay=450, wraplength=width)


def icon_button(
    parent: tk.Misc, look: Look, icon: str, hint: str, command: Callable[[], object]
) -> ttk.Button:
    """A quiet button for a pane's heading."""
    button = ttk.Button(parent, command=command, bootstyle="ghost", takefocus=False)
    ttk.apply_icon(button, icon, size=13, icon_only=True)
    button.configure(padding=look.px(3))
    tip(button, hint)
    return button


def on_wheel(widget: tk.Misc, turn: Callable[[int, Any], object]) -> None:
    """Call with 1 for each notch towards the user, and -1 for each away."""

    def turned(event: Any) -> str:
        turn(-1 if event.num == 4 or event.delta > 0 else 1, event)
        return "break"

    for sequence in ("<MouseWheel>", "<Button-4>", "<Button-5>"):
        widget.bind(sequence, turned)


def on_right_click(widget: tk.Misc, handler: Callable[[Any], object]) -> None:
    is_mac = widget.tk.call("tk", "windowingsystem") == "aqua" and tk.TkVersion < 8.7
    widget.bind("<Button-2>" if is_mac else "<Button-3>", handler)


def on_enter(widget: tk.Misc, handler: Callable[[], object]) -> None:
    for sequence in ("<Return>", "<KP_Enter>"):
        widget.bind(sequence, lambda _: handler())


def fitted(text: str, characters: int) -> str:
    """On one line, and no longer than this."""
    text = text[: characters + 1].replace("\n", " ")
    return text if len(text) <= characters else text[: max(characters - 1, 0)] + "…"


class Field(tk.Entry):
    """A flat entry, with a hint while it is empty."""

    def __init__(self, parent: tk.Misc, look: Look, hint: str = "", **options: Any) -> None:
        usual: dict[str, Any] = {
            "font": CODE,
            "relief": "flat",
            "width": 4,
            "borderwidth": look.px(3),
        }
        super().__init__(parent, highlightthickness=look.px(1), **usual | options)
        self.hint = Words(self, look, hint, "faint", cursor="xterm", pady=0)
        self.hint.bind("<Button-1>", lambda _: self.focus_set())
        self.on_change: Callable[[], object] = lambda: None
        self.configure(validate="key", validatecommand=(self.register(self._changing), "%P"))
        self._changing("")
        look.follow(self, self._restyle)

    def put(self, text: str) -> None:
        if text != self.get():
            self.delete(0, "end")
            self.insert(0, text)

    def has_focus(self) -> bool:
        return str(self.tk.call("focus")) == str(self)

    def _changing(self, text: str) -> bool:
        if text or not self.hint.text:
            self.hint.place_forget()
        else:
            self.hint.place(x=4, rely=0.5, anchor="w", relwidth=1, width=-4)
        self.on_change()
        return True

    def _restyle(self, colors: Palette) -> None:
        self.configure(
            background=colors.paper,
            foreground=colors.ink,
            insertbackground=colors.ink,
            highlightbackground=colors.rule,
            highlightcolor=colors.blue,
            selectbackground=colors.wash(colors.blue, 0.3),
            selectforeground=colors.ink,
        )


class Bar(Scrollbar):
    """A scrollbar, laid out by `grid`, that shows only when there is something to scroll."""

    def __init__(self, parent: tk.Misc, command: Callable[..., Any], orient: Any = "vertical"):
        super().__init__(parent, command=command, orient=orient)
        self.configure(style=f"Quiet.{orient.title()}.TScrollbar")

    def set(self, first: float | str, last: float | str) -> None:
        (self.grid_remove if float(first) <= 0 and float(last) >= 1 else self.grid)()
        super().set(first, last)


class Scrolling(tk.Frame):
    """A column, `inside`, that scrolls when it is too tall."""

    def __init__(self, parent: tk.Misc, look: Look) -> None:
        super().__init__(parent)
        self._canvas = canvas = tk.Canvas(self, highlightthickness=0, width=1, height=1)
        bar = Bar(self, canvas.yview)
        canvas.configure(yscrollcommand=bar.set, yscrollincrement=look.px(12))
        fill_with(self, look, canvas, bar)
        look.follow(canvas, lambda colors: canvas.configure(background=colors.paper))
        self.inside = panel(canvas, look)
        self._item = canvas.create_window(0, 0, window=self.inside, anchor="nw")
        for widget in (canvas, self.inside):
            widget.bind("<Configure>", lambda _: self._fit())

    def adopt(self, widget: tk.Misc) -> None:
        """Let the wheel scroll the column from over this widget and all in it."""
        on_wheel(widget, lambda notches, _: self._canvas.yview_scroll(3 * notches, "units"))
        for child in widget.winfo_children():
            self.adopt(child)

    def _fit(self) -> None:
        canvas = self._canvas
        height = max(self.inside.winfo_reqheight(), canvas.winfo_height())
        canvas.itemconfigure(self._item, width=canvas.winfo_width())
        canvas.configure(scrollregion=(0, 0, 1, height))


def fill_with(frame: tk.Frame, look: Look, content: tk.Widget, bar: tk.Widget) -> None:
    look.follow(frame, lambda colors: frame.configure(background=colors.paper))
    content.grid(row=0, column=0, sticky="nsew")
    bar.grid(row=0, column=1, sticky="ns")
    frame.rowconfigure(0, weight=1)
    frame.columnconfigure(0, weight=1)
    frame.grid_propagate(False)


class Listing(tk.Frame):
    """Rows of text, of which only those that changed are set again. A cell can be edited."""

    def __init__(self, parent: tk.Misc, look: Look, empty: str = "") -> None:
        super().__init__(parent)
        self._look = look
        self.tree = tree = ttk.Treeview(self, show="", selectmode="browse", height=1)
        self.bar = Bar(self, tree.yview)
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
        before, self.rows = self.rows, list(rows)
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
        editor, self.editor = self.editor, None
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
