"""The bars around the panes: the toolbar, the banner below it, and the status bar."""

import tkinter as tk
from collections.abc import Callable, Collection
from functools import partial

import ttkbootstrap as ttk

from nldebug.debugger import describe
from nldebug.debugger.events import Status, Stop
from nldebug.debugger.session import Session
from nldebug.debugger.statements import SupportsStatements
from nldebug.errors import number_text, place_of
from nldebug.ui.commands import FILES, HALT, RELOAD, RESET, RUNS, STEPS, THEME, button_for, enable
from nldebug.ui.parts import Words, on_enter, panel, tip, truncated
from nldebug.ui.theme import BODY, SMALL, STRONG, Palette, Theme

SCALES = ("0.1", "0.25", "0.5", "1", "2", "5", "10", "100")


class Toolbar(tk.Frame):
    """The row of commands at the top."""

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
            self.buttons[each.name].configure(text=each.label if width >= self._full_width else "")

    def _scale_box(self, look: Theme, changed: Callable[[], None]) -> ttk.Combobox:
        Words(self, look, "\N{MULTIPLICATION SIGN}", "faint").pack(side="left")
        box = ttk.Combobox(self, values=SCALES, width=4)
        box.set("1")
        box.pack(side="left", padx=(look.px(3), look.px(6)))
        box.bind("<<ComboboxSelected>>", lambda _: changed())
        on_enter(box, changed)
        tip(box, "How many times as fast as real time")
        return box


class Banner(tk.Label):
    """Says why the model stopped. It is always one line high, so that nothing moves."""

    def __init__(self, parent: tk.Misc, look: Theme, command: Callable[[str], None]) -> None:
        super().__init__(parent, anchor="w", font=BODY, width=1, borderwidth=0)
        self.configure(padx=look.px(12), pady=look.px(5))
        self._look = look
        self.text = ""
        self._tone = "faint"
        self.buttons = {each.name: button_for(each, self, look, command) for each in (HALT, RELOAD)}
        self._offer: tuple[str, str] | None = None
        look.follow(self, self._restyle)

    def offer(self, offer: tuple[str, str] | None) -> None:
        """Show one command's button at the end of the line, with these words on it."""
        if offer != self._offer:
            self._offer = offer
            for button in self.buttons.values():
                button.place_forget()
            if offer:
                button = self.buttons[offer[0]]
                button.configure(text=offer[1], padding=(self._look.px(10), 0))
                button.place(relx=1, relheight=1, anchor="ne")

    def say(self, text: str, tone: str = "faint") -> None:
        if (text, tone) != (self.text, self._tone):
            self.text = text
            self._tone = tone
            self._restyle(self._look.palette)

    def _restyle(self, colors: Palette) -> None:
        tone = getattr(colors, self._tone)
        quiet = self._tone == "faint"
        self.configure(
            text=truncated(self.text, 300),
            background=colors.chrome if quiet else colors.wash(tone, 0.18),
            foreground=colors.faint if quiet else colors.ink,
        )


def headline(session: Session, stop: Stop) -> tuple[str, str]:
    """A stop in one line, and its tone. The console has all of it."""
    if failure := stop.failure:
        place = place_of(failure.file, failure.line) if failure.file else None
        where = ", ".join(filter(None, [failure.agent, place]))
        return failure.message + (f"  ({where})" if where else ""), "red"
    place = describe.place(stop.place) if stop.place else None
    if stop.hits:
        hit = stop.hits[0]
        point = stop.hits[0].breakpoint
        what = f"Stopped at breakpoint {point.number} ({point})"
        if point.check.changes and hit.details.keys() >= {"old", "new"}:
            old, new = (truncated(str(hit.details[each]), 40) for each in ("old", "new"))
            what = f"{point.check.changes} went from {old} to {new}"
        caused = f", caused by {describe.names(hit.entities)}" if hit.entities else ""
        at = f" at {hit.details['by']}" if "by" in hit.details else ""
        return what + caused + at, "amber"
    if stop.remark:
        return stop.remark, "blue"
    if place:
        within = "setup" if stop.inside == "setup" else f"step {stop.step + 1:,}"
        return f"Paused inside {within}: {place}", "blue"
    if stop.reason == "reset":
        where = "Click a line's number, or add" if session.can(SupportsStatements) else "Add"
        return f"Set up. {where} a breakpoint below, to say where to stop. Then Run.", "faint"
    if stop.reason == "small step" and stop.small_step:
        return f"Paused after the small step \u201c{stop.small_step.name}\u201d.", "blue"
    if stop.abandoned:
        tone = "amber"
    elif stop.reason == "finished":
        tone = "green"
    else:
        tone = "faint"
    return session.explain(stop).splitlines()[-1], tone


WORTH_SHOWING_LAG = 0.05


class StatusBar(tk.Frame):
    """Mode, step, time, speed, engine and seed, along the bottom."""

    def __init__(self, parent: tk.Misc, look: Theme) -> None:
        super().__init__(parent, padx=look.px(12), pady=look.px(3))
        look.follow(self, lambda colors: self.configure(background=colors.chrome))
        self.fields: dict[str, Words] = {}
        widths = {
            "mode": 12,
            "step": 15,
            "time": 23,
            "seed": 0,  # In a narrow window, the later ones are cut.
            "speed": 18,
            "lag": 14,
            "engine": 0,
        }
        for name, width in widths.items():
            if name == "mode":
                font = STRONG
            elif width:
                font = BODY
            else:
                font = SMALL
            tone = "ink" if name in ("step", "time") else "faint"
            self.fields[name] = field = Words(
                self, look, "", tone, "chrome", font=font, width=width
            )
            if width:
                field.pack(side="left")
            else:
                field.pack(side="right", padx=(look.px(18), 0))

    def show(self, mode: str, session: Session, status: Status) -> None:
        fields = self.fields
        speed = status.steps_per_second
        tones = {"flat out": "green", "real time": "green", "not set up": "red"}
        label = "running" if mode == "flat out" else mode
        fields["mode"].say(f"\u25cf {label.capitalize()}", tones.get(mode, "faint"))
        fields["step"].say(f"Step {status.step:,}")
        fields["time"].say("" if status.time is None else f"Time {number_text(status.time)}")
        fields["speed"].say(f"{speed:,.{0 if speed >= 10 else 1}f} steps/s" if speed else "")
        is_late = status.lag > WORTH_SHOWING_LAG
        lag = f"{status.lag:.1f} s behind" if is_late else "On time"
        fields["lag"].say(lag if mode == "real time" else "", "amber" if is_late else "faint")
        fields["seed"].say(f"Seed {session.seed}")
        fields["engine"].say(f"On {session.about.description}")
