"""Small widgets that several panes use."""

import tkinter as tk
from collections.abc import Callable
from tkinter.ttk import Scrollbar
from typing import Any

import ttkbootstrap as ttk

from nldebug.ui.theme import BODY, CODE, Palette, Theme


def panel(parent: tk.Misc, look: Theme, surface: str = "paper", **options: Any) -> tk.Frame:
    frame = tk.Frame(parent, **options)
    look.follow(frame, lambda colors: frame.configure(background=getattr(colors, surface)))
    return frame


class Words(tk.Label):
    """A label that is cheap to set again to what it already says."""

    def __init__(
        self,
        parent: tk.Misc,
        look: Theme,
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
        self._look = look
        self._surface = surface
        self.text = text
        self._tone = tone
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
    parent: tk.Misc, look: Theme, icon: str, hint: str, command: Callable[[], object]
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


def truncated(text: str, characters: int) -> str:
    """On one line, and no longer than this."""
    text = text[: characters + 1].replace("\n", " ")
    return text if len(text) <= characters else text[: max(characters - 1, 0)] + "…"


class Field(tk.Entry):
    """A flat entry, with a hint while it is empty."""

    def __init__(self, parent: tk.Misc, look: Theme, hint: str = "", **options: Any) -> None:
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


class AutoScrollbar(Scrollbar):
    """A scrollbar, laid out by `grid`, that shows only when there is something to scroll."""

    def __init__(self, parent: tk.Misc, command: Callable[..., Any], orient: Any = "vertical"):
        super().__init__(parent, command=command, orient=orient)
        self.configure(style=f"Quiet.{orient.title()}.TScrollbar")

    def set(self, first: float | str, last: float | str) -> None:
        if float(first) <= 0 and float(last) >= 1:
            self.grid_remove()
        else:
            self.grid()
        super().set(first, last)


class ScrollingColumn(tk.Frame):
    """A column, `inside`, that scrolls when it is too tall."""

    def __init__(self, parent: tk.Misc, look: Theme) -> None:
        super().__init__(parent)
        self._canvas = canvas = tk.Canvas(self, highlightthickness=0, width=1, height=1)
        bar = AutoScrollbar(self, canvas.yview)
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


def fill_with(frame: tk.Frame, look: Theme, content: tk.Widget, bar: tk.Widget) -> None:
    look.follow(frame, lambda colors: frame.configure(background=colors.paper))
    content.grid(row=0, column=0, sticky="nsew")
    bar.grid(row=0, column=1, sticky="ns")
    frame.rowconfigure(0, weight=1)
    frame.columnconfigure(0, weight=1)
    frame.grid_propagate(False)
