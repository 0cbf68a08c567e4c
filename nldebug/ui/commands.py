"""The window's commands, each with its button and its key."""

import tkinter as tk
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial

import ttkbootstrap as ttk

from nldebug.ui.parts import tip
from nldebug.ui.theme import Palette, Theme


@dataclass(frozen=True)
class Command:
    """A command of the window, with the label, icon and key of its button."""

    name: str
    """Its event in the statechart."""
    label: str
    icon: str
    key: str
    hint: str
    style: str = "ghost"

    @property
    def sequence(self) -> str:
        *held, key = self.key.replace("Ctrl", "Control").split("+")
        return f"<{'-'.join([*held, key if len(key) > 1 else key.lower()])}>"


_BLUE = "primary ghost"
FILES = (
    Command("open", "Open", "folder2-open", "Ctrl+O", "Open a model or a replay file"),
    Command("save", "Save replay", "floppy", "Ctrl+S", "Write a file that opens this run here"),
)
RUNS = (
    Command("run", "Run", "fast-forward-fill", "F5", "Run as fast as possible", _BLUE),
    Command("real time", "Real time", "play-fill", "F6", "Run in real time, to scale", _BLUE),
    Command("pause", "Pause", "pause-fill", "F8", "Pause after this step, or inside a long one"),
)
STEPS = (
    Command("big step", "Step", "skip-end-fill", "F10", "Take one big step"),
    Command("small step", "Small step", "arrow-return-right", "F11", "One statement, or phase"),
    Command("next", "Next", "arrow-down", "F9", "One statement, with all that it calls and asks"),
    Command("finish", "Finish", "arrow-bar-up", "F7", "Run to the end of this procedure or ask"),
)
RESET = Command("reset", "Reset", "arrow-counterclockwise", "Ctrl+R", "Back to step 0, same seed")
REVERSE_STEPS = (
    Command("reverse", "Reverse", "rewind-fill", "Shift+F5", "Back to the last breakpoint hit"),
    Command("back", "Back", "skip-start-fill", "Shift+F10", "Back one big step"),
    Command("small back", "Small back", "arrow-return-left", "Shift+F11", "Back one small step"),
)
HALT = Command("halt", "Halt", "x-octagon-fill", "F12", "Stop the code that is running", "danger")
RELOAD = Command(
    "reload", "Reload", "arrow-repeat", "Ctrl+L", "Run the new code to this step", "primary"
)
THEME = Command("theme", "", "circle-half", "Ctrl+T", "Switch between light and dark")
COMMANDS = (*FILES, *RUNS, *STEPS, RESET, *REVERSE_STEPS, HALT, RELOAD, THEME)


def bind_keys(root: tk.Misc, command: Callable[[str], None]) -> None:
    def pressed(name: str, _: object) -> str:
        command(name)
        return "break"

    for each in COMMANDS:
        root.bind(each.sequence, partial(pressed, each.name))
    root.unbind_all("<F10>")  # Tk would look for a menu bar.
    root.unbind_class("Entry", "<Control-t>")  # It would also swap two letters.
    root.event_delete("<<LineStart>>", "<Control-a>")  # On X11, Tk has the keys of Emacs.
    root.event_add("<<SelectAll>>", "<Control-a>")


def button_for(
    each: Command, parent: tk.Misc, look: Theme, command: Callable[[str], None]
) -> ttk.Button:
    button = ttk.Button(
        parent,
        text=each.label,
        bootstyle=each.style,
        command=partial(command, each.name),
        takefocus=False,
        padding=(look.px(8), look.px(4)),
    )
    if "ghost" in each.style:
        look.follow(button, partial(_legible_when_disabled, str(button["style"])))
    ttk.apply_icon(button, each.icon, size=15, icon_only=not each.label)
    tip(button, f"{each.hint}  ({each.key})")
    return button


def enable(buttons: Iterable[tuple[str, ttk.Button]], names: Collection[str]) -> None:
    for name, button in buttons:
        button.state(["!disabled" if name in names else "disabled"])


def _legible_when_disabled(style: str, colors: Palette) -> None:
    ttk.Style().map(style, foreground=[("disabled", colors.wash(colors.faint, 0.55))])
