"""A question, as a card over the panes. The rest of the window stays alive behind it."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog
from typing import Any

import ttkbootstrap as ttk

from nldebug.ui.parts import Field, Words, on_enter, panel
from nldebug.ui.session_link import SessionLink
from nldebug.ui.theme import BODY, Theme
from nldebug.ui.user import Answer, Asked

WIDTH = 400
MOST_LETTERS = 1200
MOST_LINES = 20
_BROWSERS: dict[str, tuple[str, Callable[..., Any]]] = {
    "file": ("The model asks for a file.", filedialog.askopenfilename),
    "new file": ("The model asks for a file to write.", filedialog.asksaveasfilename),
    "folder": ("The model asks for a folder.", filedialog.askdirectory),
}


class Dialog(tk.Frame):
    """Shows one of the model's questions, until it is answered."""

    def __init__(self, parent: tk.Misc, link: SessionLink, look: Theme, asked: Asked) -> None:
        super().__init__(parent, padx=look.px(2), pady=look.px(2))
        look.follow(self, lambda colors: self.configure(background=colors.blue))
        self._look = look
        self._asked = asked
        question = asked.question
        self._folder = Path(link.session.launch.model).absolute().parent
        self._card = card = panel(self, look, padx=look.px(20), pady=look.px(16))
        card.pack()
        panel(card, look, width=look.px(WIDTH)).pack()
        text = question.text or _BROWSERS.get(question.kind, [""])[0]
        shown = "\n".join(text[:MOST_LETTERS].splitlines()[:MOST_LINES])
        if len(shown) < len(text.rstrip()):
            shown += "…"
        self.text = Words(card, look, shown, wraplength=look.px(WIDTH))
        self.text.pack(fill="x", pady=(0, look.px(12)))
        self._row = panel(card, look)
        self._row.pack(side="bottom", fill="x", pady=(look.px(12), 0))
        self.buttons: dict[str, ttk.Button] = {}
        self._fill()
        self.place(relx=0.5, rely=0.4, anchor="center")
        link.when_done(asked.answer, lambda _: self.destroy())

    @property
    def is_open(self) -> bool:
        return not self._asked.answer.done()

    def _fill(self) -> None:
        question = self._asked.question
        refusal: Answer = {"message": True, "text": None, "choice": None}.get(question.kind, False)
        if question.kind == "choice":
            self.box = box = ttk.Combobox(self._card, state="readonly", values=[*question.choices])
            box.current(0)
            self._take_answers(box, box.current, refusal)
        elif question.kind == "text" or question.kind in _BROWSERS:
            self.field = field = Field(self._card, self._look, font=BODY)
            self._take_answers(field, field.get if question.kind == "text" else self._path, refusal)
        else:
            self._take_answers(self._card, lambda: True, refusal)
        if question.kind in _BROWSERS:
            self._button("Browse…", self._browse).pack_configure(side="left", padx=0)

    def _take_answers(self, focus: tk.Widget, given: Callable[[], Answer], refusal: Answer) -> None:
        kind = self._asked.question.kind
        reply = self._asked.reply
        yes, no = ("Yes", "No") if kind == "yes or no" else ("OK", "Cancel")
        self._button(yes, lambda: reply(given())).configure(bootstyle="primary")
        if kind != "message":
            self._button(no, partial(reply, refusal))
        if focus is not self._card:
            focus.pack(fill="x")
        on_enter(focus, lambda: reply(given()))
        focus.bind("<Escape>", lambda _: reply(refusal))
        focus.focus_set()

    def _button(self, label: str, command: Callable[[], object]) -> ttk.Button:
        self.buttons[label] = button = ttk.Button(self._row, text=label, command=command, width=8)
        button.pack(side="right", padx=(self._look.px(8), 0))
        return button

    def _path(self) -> Answer:
        text = self.field.get().strip()
        return str(self._folder / Path(text).expanduser()) if text else False

    def _browse(self) -> None:
        browse = _BROWSERS[self._asked.question.kind][1]
        if path := browse(parent=self.winfo_toplevel(), initialdir=self._folder):
            self._asked.reply(path)
