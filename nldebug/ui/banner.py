"""The line that says why the model stopped."""

import tkinter as tk
from collections.abc import Callable

from nldebug.debugger import describe
from nldebug.debugger.events import Stop
from nldebug.debugger.session import Session
from nldebug.debugger.statements import SupportsStatements
from nldebug.errors import place_of
from nldebug.ui.commands import HALT, RELOAD, button_for
from nldebug.ui.parts import fitted
from nldebug.ui.theme import BODY, Palette, Theme


class Banner(tk.Label):
    """Always there and one line high, so that nothing moves when it has news."""

    def __init__(self, parent: tk.Misc, look: Theme, command: Callable[[str], None]) -> None:
        super().__init__(parent, anchor="w", font=BODY, width=1, borderwidth=0)
        self.configure(padx=look.px(12), pady=look.px(5))
        self._look, self.text, self._tone = look, "", "faint"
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
    place = describe.place(stop.place) if stop.place else None
    if stop.hits:
        hit, point = stop.hits[0], stop.hits[0].breakpoint
        what = f"Stopped at breakpoint {point.number} ({point})"
        if point.check.changes and hit.details.keys() >= {"old", "new"}:
            old, new = (fitted(str(hit.details[each]), 40) for each in ("old", "new"))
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
    tone = "amber" if stop.abandoned else "green" if stop.reason == "finished" else "faint"
    return session.explain(stop).splitlines()[-1], tone
