"""What every pane has: a heading, room for tools, a body, and a place for its own errors."""

import tkinter as tk
from collections.abc import Callable
from typing import ClassVar, Literal

import ttkbootstrap as ttk

from nldebug.debugger.session import Session
from nldebug.ui.parts import Words, icon_button, panel, truncated
from nldebug.ui.session_link import SessionLink
from nldebug.ui.theme import HEADING, SMALL, Theme

type Dock = Literal["left", "centre", "side", "strip", "bottom", "right"]


class Pane(tk.Frame):
    """Base of the panes. A subclass names its title and dock, and writes `build`."""

    title: str
    dock: ClassVar[Dock]
    share: ClassVar[float] = 1
    """Its size, against the other panes of its dock."""
    starts_hidden: ClassVar[bool] = False

    @classmethod
    def suits(cls, session: Session) -> bool:
        """Whether the target can do what this pane needs."""
        return True

    def __init__(self, parent: tk.Misc, link: SessionLink, look: Theme) -> None:
        super().__init__(parent)
        self.link = link
        self.session = link.session
        self.look = look
        self.is_shown = not self.starts_hidden
        self.on_reveal: Callable[[], object] = lambda: None
        self.pack_propagate(False)
        self.heading = heading = panel(self, look, height=look.px(28))
        heading.pack_propagate(False)
        heading.pack(fill="x")
        self._title = Words(heading, look, self.title.upper(), "faint", font=HEADING)
        self._title.pack(side="left", padx=look.px(10))
        self.tools = panel(heading, look)
        self.tools.pack(side="right", padx=(0, look.px(4)))
        self.note = Words(heading, look, "", "faint", font=SMALL, width=1)
        self.note.pack(side="left", fill="x", expand=True)
        self.error_label = Words(self, look, "", "red", "alarm", padx=look.px(10), pady=look.px(4))
        self.error_label.bind("<Button-1>", lambda _: self.show_error(None))
        self.bind(
            "<Configure>", lambda e: self.error_label.config(wraplength=e.width - look.px(20))
        )
        self.body = panel(self, look)
        self.body.pack(fill="both", expand=True)
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def tool(self, icon: str, hint: str, command: Callable[[], object]) -> ttk.Button:
        button = icon_button(self.tools, self.look, icon, hint, command)
        button.pack(side="left")
        return button

    def reveal(self, shown: bool = True) -> None:
        if shown != self.is_shown:
            self.is_shown = shown
            self.on_reveal()

    def show_error(self, error: BaseException | str | None) -> None:
        """Show why something that was asked for here failed, or with None stop showing it."""
        text = "" if error is None else truncated(str(error), 240)
        if text != self.error_label.text:
            self.error_label.say(text)
            if text:
                self.error_label.pack(side="bottom", fill="x", before=self.body)
            else:
                self.error_label.pack_forget()

    def attempt(self, work: Callable[[], object], done: Callable[[], object] | None = None) -> None:
        """Ask the session for a change. A refusal is shown in this pane."""

        def succeeded(_: object) -> None:
            self.show_error(None)
            if done:
                done()

        self.link.call(work, succeeded, self.show_error)
