"""The row of commands at the top."""

import tkinter as tk
from collections.abc import Callable, Collection
from functools import partial

import ttkbootstrap as ttk

from nldebug.ui.commands import FILES, RESET, RUNS, STEPS, THEME, button_for, enable
from nldebug.ui.parts import Words, on_enter, panel, tip
from nldebug.ui.theme import Theme

SCALES = ("0.1", "0.25", "0.5", "1", "2", "5", "10", "100")


class Toolbar(tk.Frame):
    def __init__(self, parent: tk.Misc, look: Theme, command: Callable[[str], None]) -> None:
        super().__init__(parent, padx=look.px(6), pady=look.px(4))
        look.follow(self, lambda colors: self.configure(background=colors.paper))
        self.buttons = {THEME.name: button_for(THEME, self, look, command)}
        self.buttons[THEME.name].pack(side="right", padx=look.px(1))
        for group in (FILES, RUNS, STEPS, [RESET]):
            if group is not FILES:
                rule = panel(self, look, "rule", width=look.px(1))
                rule.pack(side="left", fill="y", padx=look.px(6), pady=look.px(4))
            for each in group:
                self.buttons[each.name] = button_for(each, self, look, command)
                self.buttons[each.name].pack(side="left", padx=look.px(1))
                if each.name == "real time":
                    self.scale = self._scale_box(look, partial(command, "rescale"))
        self._full_width = 0
        self.bind("<Configure>", lambda event: self._fit(event.width))

    def enable(self, names: Collection[str]) -> None:
        enable(self.buttons.items(), {*names, THEME.name})

    def _fit(self, width: int) -> None:
        """In a narrow window, the lesser buttons give up their words."""
        self._full_width = max(self._full_width, self.winfo_reqwidth())
        for each in (*FILES, *STEPS[1:], RESET):
            self.buttons[each.name].configure(text=each.label * (width >= self._full_width))

    def _scale_box(self, look: Theme, changed: Callable[[], None]) -> ttk.Combobox:
        Words(self, look, "\N{MULTIPLICATION SIGN}", "faint").pack(side="left")
        box = ttk.Combobox(self, values=SCALES, width=4)
        box.set("1")
        box.pack(side="left", padx=(look.px(3), look.px(6)))
        box.bind("<<ComboboxSelected>>", lambda _: changed())
        on_enter(box, changed)
        tip(box, "How many times as fast as real time")
        return box
