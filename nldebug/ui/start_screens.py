"""What the window shows while no model is open: the examples, or why one did not open."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger.statecharts import FOLDER
from nldebug.debugger.target import Launch
from nldebug.errors import Undecided
from nldebug.ui.parts import Field, Words, on_enter, panel, truncated
from nldebug.ui.theme import CODE, STRONG, TITLE, Theme

EXAMPLES = {
    "nlogo_models/market.nlogo": (
        "Market",
        "NetLogo. It has a bug: break for traders if coins < 0, and run.",
    ),
    "nlogo_models/outbreak.nlogo": ("Outbreak", "NetLogo. An infection spreads over a network."),
    "nlogo_models/particles.nlogo": ("Particles", "NetLogo. Particles come, collide and go."),
    "examples/particles.py": (
        "Particles",
        "DEVS. The same, with a model for each particle and a view of its own.",
    ),
    "examples/philosophers.py": ("Philosophers", "DEVS. Diners who share their forks."),
    "examples/lorenz.esiml": ("Lorenz", "ESimL. The Lorenz system, built from blocks."),
    "examples/blinker.py": ("Blinker", "Circuit. An oscillator clocks a three-bit counter."),
}


def example_path(name: str) -> Path:
    """The examples lie beside the statecharts, in the source tree as in the wheel."""
    return FOLDER.parent / name


class WelcomeScreen(tk.Frame):
    """The first screen, which offers the bundled examples."""

    def __init__(
        self,
        parent: tk.Misc,
        look: Theme,
        open_model: Callable[[str], None],
        browse: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        look.follow(self, lambda colors: self.configure(background=colors.paper))
        middle = panel(self, look)
        gap = look.px(8)
        middle.place(relx=0.5, rely=0.46, anchor="center")
        whole = {"column": 0, "columnspan": 2, "sticky": "w"}
        Words(middle, look, "nldebug", font=TITLE).grid(whole)
        about = "Pause, step and question a NetLogo or DEVS model, without changing its run."
        Words(middle, look, about, "faint").grid(whole, pady=(gap // 2, 2 * gap))
        ttk.Button(
            middle, text="Open a model…", bootstyle="primary", icon="folder2-open", command=browse
        ).grid(whole)
        Words(middle, look, "Or try an example", font=STRONG).grid(whole, pady=(4 * gap, gap))
        self.buttons: dict[str, ttk.Button] = {}
        for row, (name, (title, summary)) in enumerate(EXAMPLES.items(), start=4):
            self.buttons[name] = button = ttk.Button(
                middle,
                text=title,
                bootstyle="primary outline",
                command=partial(open_model, str(example_path(name))),
            )
            button.grid(row=row, column=0, sticky="ew", pady=gap // 2)
            Words(middle, look, summary, "faint").grid(row=row, column=1, sticky="w", padx=2 * gap)


MOST_CHOICES = 8
MOST_LINES = 14
_QUESTIONS = {"setup": "Which button sets up {}?", "go": "Which button takes a step of {}?"}


class OpenErrorScreen(tk.Frame):
    """Says why a model did not open, or asks which of its buttons is setup or go."""

    def __init__(
        self,
        parent: tk.Misc,
        look: Theme,
        launch: Launch,
        error: BaseException,
        send: Callable[..., None],
    ) -> None:
        super().__init__(parent)
        look.follow(self, lambda colors: self.configure(background=colors.paper))
        self._look = look
        self._launch = launch
        self._send = send
        self._middle = middle = panel(self, look)
        middle.place(relx=0.5, rely=0.46, anchor="center")
        self.title = Words(middle, look, font=STRONG)
        self.title.grid(columnspan=2, sticky="w", pady=(0, look.px(10)))
        self.buttons: dict[str, ttk.Button] = {}
        name = truncated(Path(launch.model).name, 60)
        if isinstance(error, Undecided):
            self.title.say(_QUESTIONS[error.role].format(name))
            onward = self._offer_choices(error)
        else:
            self.title.say(f"{name} could not be opened")
            onward = self._explain(str(error) or repr(error))
        row = panel(middle, look)
        row.grid(columnspan=2, sticky="w", pady=(look.px(16), 0))
        back = "Back", partial(send, "dismiss")
        for (label, command), style in ((onward, "primary outline"), (back, "ghost")):
            self.buttons[label] = ttk.Button(row, text=label, bootstyle=style, command=command)
            self.buttons[label].pack(side="left", padx=(0, look.px(6)))
        self.place(relwidth=1, relheight=1)

    def _explain(self, why: str) -> tuple[str, Callable[[], None]]:
        text = "\n".join(truncated(line, 400) for line in why.splitlines()[:MOST_LINES])
        self.message = Words(self._middle, self._look, text, "red", wraplength=self._look.px(640))
        self.message.grid(columnspan=2, sticky="w")
        return "Try again", self._open

    def _offer_choices(self, error: Undecided) -> tuple[str, Callable[[], None]]:
        middle = self._middle
        look = self._look

        def choose(code: str) -> None:
            self._open(**{error.role: code})

        left, right = ({"column": each, "sticky": "ew", "pady": look.px(4)} for each in (0, 1))
        for row, (label, code) in enumerate(error.choices[:MOST_CHOICES], 1):
            self.buttons[label] = button = ttk.Button(middle, bootstyle="primary outline")
            button.configure(text=truncated(label, 30), command=partial(choose, code))
            button.grid(left, row=row, padx=(0, look.px(16)))
            shown = truncated(" ".join(code.split()), 60)
            Words(middle, look, shown, "faint", font=CODE).grid(right, row=row)
        Words(middle, look, "Or write the code").grid(left, row=99, padx=(0, look.px(16)))
        self.field = field = Field(middle, look, "or leave it empty", width=40)
        field.grid(right, row=99)
        on_enter(field, lambda: choose(field.get()))
        return "Use this code", lambda: choose(field.get())

    def _open(self, **changes: Any) -> None:
        self._send("open", launch=replace(self._launch, **changes))
