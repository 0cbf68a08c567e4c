"""A field that looks for text in the model's files."""

import re
import tkinter as tk
from collections.abc import Callable, Iterable
from typing import NamedTuple

from nldebug.debugger.statements import Listing
from nldebug.ui.parts import Field, Words, icon_button, on_enter
from nldebug.ui.theme import SMALL, Theme


class Match(NamedTuple):
    """Where the text was found: a file, a line, and columns in it."""

    file: str
    line: int
    start: int
    end: int


class Finder(tk.Frame):
    """The search field below the code, with its count of matches."""

    def __init__(
        self,
        parent: tk.Misc,
        look: Theme,
        listings: Callable[[], Iterable[Listing]],
        show: Callable[[Match | None], object],
    ) -> None:
        super().__init__(parent, padx=look.px(10), pady=look.px(4))
        look.follow(self, lambda colors: self.configure(background=colors.chrome))
        self._listings = listings
        self._show = show
        self._place = 0
        icon_button(self, look, "x", "Close (Esc)", self.close).pack(side="right")
        self.count = Words(self, look, "", "faint", "chrome", font=SMALL, padx=look.px(8))
        self.count.pack(side="right")
        self.field = field = Field(self, look, "find in all files")
        field.pack(fill="x")
        self._text = ""
        field.bind("<KeyRelease>", lambda _: self._typed())
        on_enter(field, lambda: self._move(1))
        field.bind("<Shift-Return>", lambda _: self._move(-1))
        field.bind("<Escape>", lambda _: self.close())

    def open(self, above: tk.Misc) -> None:
        self.pack(side="bottom", fill="x", before=above)
        self.field.selection_range(0, "end")
        self.field.focus_set()

    def close(self) -> None:
        self._text = ""
        self.pack_forget()
        self.master.focus_set()
        self._show(None)

    def _typed(self) -> None:
        if self.field.get() != self._text:
            self._move(0)

    def _move(self, by: int) -> None:
        text = self.field.get()
        wanted = re.compile(re.escape(text), re.IGNORECASE)
        matches = [
            Match(listing.name, number, *found.span())
            for listing in (self._listings() if text else ())
            for number, line in listing.lines.items()
            for found in wanted.finditer(line)
        ]
        if matches and text == self._text:
            self._place = (self._place + by) % len(matches)
        else:
            self._place = 0
        self._text = text
        if matches:
            self.count.say(f"{self._place + 1} of {len(matches):,}")
            self._show(matches[self._place])
        else:
            self.count.say("none" if text else "")
            self._show(None)
