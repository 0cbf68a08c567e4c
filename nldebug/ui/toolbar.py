"""The commands, the line that says why the model stopped, and the status bar."""

import tkinter as tk
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import ttkbootstrap as ttk

from nldebug.debugger import describe
from nldebug.debugger.events import Status, Stop
from nldebug.debugger.session import Session
from nldebug.errors import place_of
from nldebug.ui.look import BODY, SMALL, STRONG, Look, Palette
from nldebug.ui.parts import Words, fitted, on_enter, panel, tip

SCALES = ("0.1", "0.25", "0.5", "1", "2", "5", "10", "100")
WORTH_SHOWING_LAG = 0.05


@dataclass(frozen=True)
class Command:
    name: str
    """Its event in the statechart."""
    label: str
    icon: str
    key: str
    hint: str

    @property
    def sequence(self) -> str:
        return f"<Control-{self.key[-1].lower()}>" if "+" in self.key else f"<{self.key}>"


COMMANDS = (
    Command("open", "Open", "folder2-open", "Ctrl+O", "Open a model"),
    Command("run", "Run", "fast-forward-fill", "F5", "Run as fast as possible"),
    Command("real time", "Real time", "play-fill", "F6", "Run in real time, times the scale"),
    Command("pause", "Pause", "pause-fill", "F8", "Pause after this step"),
    Command("big step", "Step", "skip-end-fill", "F10", "Take one big step"),
    Command("small step", "Small step", "arrow-return-right", "F11", "Take one part of a step"),
    Command("reset", "Reset", "arrow-counterclockwise", "Ctrl+R", "Back to step 0, same seed"),
    Command("halt", "Halt", "x-octagon-fill", "F12", "Abandon the code that is running"),
)
THEME = Command("theme", "", "circle-half", "Ctrl+T", "Switch between light and dark")
_STARTS_GROUP = ("run", "big step", "reset")


class Toolbar(tk.Frame):
    def __init__(self, parent: tk.Misc, look: Look, command: Callable[[str], None]) -> None:
        super().__init__(parent, padx=look.px(6), pady=look.px(4))
        look.follow(self, lambda colors: self.configure(background=colors.paper))
        self.buttons: dict[str, ttk.Button] = {}
        self._enabled: Collection[str] | None = None
        for each in (*COMMANDS, THEME):
            if each.name in _STARTS_GROUP:
                rule = panel(self, look, "rule", width=look.px(1))
                rule.pack(side="left", fill="y", padx=look.px(6), pady=look.px(4))
            style = {"run": "primary ghost", "real time": "primary ghost", "halt": "danger"}
            self.buttons[each.name] = button = ttk.Button(
                self,
                text=each.label,
                bootstyle=style.get(each.name, "ghost"),
                command=partial(command, each.name),
                takefocus=False,
                padding=(look.px(8), look.px(4)),
            )
            if each.name != "halt":
                look.follow(button, partial(_legible_when_disabled, str(button["style"])))
            ttk.apply_icon(button, each.icon, size=15, icon_only=not each.label)
            button.pack(side="right" if each is THEME else "left", padx=look.px(1))
            tip(button, f"{each.hint}  ({each.key})")
            self.winfo_toplevel().bind(each.sequence, partial(_pressed, command, each.name))
            if each.name == "real time":
                self.scale = self._scale_box(look, partial(command, "rescale"))
        self.unbind_all("<F10>")  # Tk would look for a menu bar.

    def enable(self, names: Collection[str]) -> None:
        if names == self._enabled:
            return
        self._enabled = names
        for each in COMMANDS:
            self.buttons[each.name].state(["!disabled" if each.name in names else "disabled"])
        if "halt" in names:
            self.buttons["halt"].pack(side="left", padx=8)
        else:
            self.buttons["halt"].pack_forget()

    def _scale_box(self, look: Look, changed: Callable[[], None]) -> ttk.Combobox:
        Words(self, look, "\N{MULTIPLICATION SIGN}", "faint").pack(side="left")
        box = ttk.Combobox(self, values=SCALES, width=4)
        box.set("1")
        box.pack(side="left", padx=(look.px(3), look.px(6)))
        box.bind("<<ComboboxSelected>>", lambda _: changed())
        on_enter(box, changed)
        tip(box, "How many times as fast as real time")
        return box


def _legible_when_disabled(style: str, colors: Palette) -> None:
    ttk.Style().map(style, foreground=[("disabled", colors.wash(colors.faint, 0.55))])


def _pressed(command: Callable[[str], None], name: str, _: object) -> str:
    command(name)
    return "break"


class Banner(tk.Label):
    """Always there and one line high, so that nothing moves when it has news."""

    def __init__(self, parent: tk.Misc, look: Look) -> None:
        super().__init__(parent, anchor="w", font=BODY, width=1, borderwidth=0)
        self.configure(padx=look.px(12), pady=look.px(5))
        self._look, self.text, self._tone = look, "", "faint"
        look.follow(self, self._restyle)

    def say(self, text: str, tone: str = "faint") -> None:
        if (text, tone) != (self.text, self._tone):
            self.text, self._tone = text, tone
            self._restyle(self._look.palette)

    def _restyle(self, colors: Palette) -> None:
        tone, quiet = getattr(colors, self._tone), self._tone == "faint"
        self.configure(
            text=fitted(self.text, 300),
            background=colors.chrome if quiet else colors.wash(tone, 0.18),
            foreground=colors.faint if quiet else colors.ink,
        )


def headline(session: Session, stop: Stop) -> tuple[str, str]:
    """A stop in one line, and its tone. The console has all of it."""
    if failure := stop.failure:
        place = place_of(failure.file, failure.line) if failure.file else None
        where = ", ".join(filter(None, [failure.agent, place]))
        return failure.message + (f"  ({where})" if where else ""), "red"
    if stop.hits:
        hit = stop.hits[0]
        caused = f", caused by {describe.names(hit.entities)}" if hit.entities else ""
        return f"Stopped at breakpoint {hit.breakpoint.number} ({hit.breakpoint}){caused}", "amber"
    if stop.reason == "reset":
        return "Set up. Add a breakpoint below to say what should never happen, then Run.", "faint"
    if stop.reason == "small step" and stop.small_step:
        return f"Paused after the small step \u201c{stop.small_step.name}\u201d.", "blue"
    tone = "amber" if stop.abandoned else "green" if stop.reason == "finished" else "faint"
    return session.explain(stop).splitlines()[-1], tone


class StatusBar(tk.Frame):
    def __init__(self, parent: tk.Misc, look: Look) -> None:
        super().__init__(parent, padx=look.px(12), pady=look.px(3))
        look.follow(self, lambda colors: self.configure(background=colors.chrome))
        self.fields: dict[str, Words] = {}
        widths = {
            "mode": 12,
            "step": 15,
            "time": 18,
            "speed": 18,
            "lag": 14,
            "engine": 0,
            "seed": 0,
        }
        for name, width in widths.items():
            font = STRONG if name == "mode" else BODY if width else SMALL
            tone = "ink" if name in ("step", "time") else "faint"
            self.fields[name] = field = Words(
                self, look, "", tone, "chrome", font=font, width=width
            )
            field.pack(side="left" if width else "right", padx=0 if width else (look.px(18), 0))

    def show(self, mode: str, session: Session, status: Status) -> None:
        fields, speed = self.fields, status.steps_per_second
        tones = {"flat out": "green", "real time": "green", "not set up": "red"}
        label = "running" if mode == "flat out" else mode
        fields["mode"].say(f"\u25cf {label.capitalize()}", tones.get(mode, "faint"))
        fields["step"].say(f"Step {status.step:,}")
        fields["time"].say("" if status.time is None else f"Time {status.time:,.8g}")
        fields["speed"].say(f"{speed:,.{0 if speed >= 10 else 1}f} steps/s" if speed else "")
        is_late = status.lag > WORTH_SHOWING_LAG
        lag = f"{status.lag:.1f} s behind" if is_late else "On time"
        fields["lag"].say(lag if mode == "real time" else "", "amber" if is_late else "faint")
        fields["seed"].say(f"Seed {session.seed}")
        fields["engine"].say(f"On {session.about.description}")
