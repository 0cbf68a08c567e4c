"""Mode, step, time, speed, engine and seed, along the window's foot."""

import tkinter as tk

from nldebug.debugger.events import Status
from nldebug.debugger.session import Session
from nldebug.errors import number_text
from nldebug.ui.parts import Words
from nldebug.ui.theme import BODY, SMALL, STRONG, Theme

WORTH_SHOWING_LAG = 0.05


class StatusBar(tk.Frame):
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
        fields["time"].say("" if status.time is None else f"Time {number_text(status.time)}")
        fields["speed"].say(f"{speed:,.{0 if speed >= 10 else 1}f} steps/s" if speed else "")
        is_late = status.lag > WORTH_SHOWING_LAG
        lag = f"{status.lag:.1f} s behind" if is_late else "On time"
        fields["lag"].say(lag if mode == "real time" else "", "amber" if is_late else "faint")
        fields["seed"].say(f"Seed {session.seed}")
        fields["engine"].say(f"On {session.about.description}")
