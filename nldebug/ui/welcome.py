"""The first screen: the bundled examples."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ttkbootstrap as ttk

from nldebug.debugger.statecharts import FOLDER
from nldebug.ui.parts import Words, panel
from nldebug.ui.theme import STRONG, TITLE, Theme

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


class Welcome(tk.Frame):
    def __init__(
        self,
        parent: tk.Misc,
        look: Theme,
        open_model: Callable[[str], None],
        browse: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        look.follow(self, lambda colors: self.configure(background=colors.paper))
        middle, gap = panel(self, look), look.px(8)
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
