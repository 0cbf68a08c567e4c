"""The run so far as a track to drag, marked with breakpoint hits and god events."""

import math
import time
import tkinter as tk
from collections.abc import Collection
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger.capabilities import SupportsReplay, SupportsSnapshots
from nldebug.debugger.events import Intervention, Status, Stop
from nldebug.debugger.session import Session
from nldebug.ui.bus import Commanded, Offered, Previewed, Rewritten
from nldebug.ui.commands import REVERSE_STEPS, button_for, enable
from nldebug.ui.pane import Pane
from nldebug.ui.parts import truncated
from nldebug.ui.theme import SMALL

HEIGHT = 42
TRACK = 28
EDGE = 14
SNAP = 4
REDRAW_SECONDS = 0.1
QUICK_SECONDS = 0.2


class TimelinePane(Pane):
    """The buttons that go back, and a handle that goes to any step."""

    title = "Timeline"
    dock = "strip"

    @classmethod
    def suits(cls, session: Session) -> bool:
        return session.can(SupportsReplay)

    def build(self) -> None:
        look = self.look
        link = self.link
        self.heading.pack_forget()
        self.configure(height=look.px(HEIGHT))
        self.hits: dict[int, str] = {}
        self.god_events: dict[int, str] = {}
        self._offered: Collection[str] = ()
        self._wanted_step: int | None = None
        """The step under the handle, from a press until the session has got there."""
        self._sent: int | None = None
        self._pointer: float | None = None
        self._is_held = self._is_stale = False
        self._seek_started_at = math.inf
        self._width = 1
        self.buttons = {
            each.name: button_for(each, self.body, look, self._command) for each in REVERSE_STEPS
        }
        for index, button in enumerate(self.buttons.values()):
            button.pack(side="left", padx=(look.px(1 if index else 7), look.px(1)))
        self.cancel = ttk.Button(self.body, text="Cancel", command=lambda: self._command("pause"))
        self.cancel.configure(padding=(look.px(8), look.px(2)), takefocus=False)
        self.track = track = tk.Canvas(self.body, highlightthickness=0, height=1, cursor="hand2")
        track.pack(side="left", fill="both", expand=True, padx=look.px(6))
        track.bind("<Configure>", self._resized)
        track.bind("<Button-1>", self._pressed)
        track.bind("<B1-Motion>", lambda event: self._drag_to(event.x))
        track.bind("<ButtonRelease-1>", lambda _: self._released())
        track.bind("<Escape>", lambda _: self._give_up())
        track.bind("<Motion>", lambda event: self._hover(event.x))
        track.bind("<Leave>", lambda _: self._hover(None))
        look.follow(self, lambda _: self._draw())
        session = self.session
        link.feed(lambda _: [*session.journal, *session.journal_ahead], self._show_journal)
        link.bus.on(Status, self._status_came)
        link.bus.on(Stop, self._stopped)
        link.bus.on(Rewritten, self._rewritten)
        link.bus.on(Offered, self._was_offered)

    def x_of(self, step: int) -> float:
        edge = self.look.px(EDGE)
        last = max(self.link.status.furthest, 1)
        return edge + (self._width - 2 * edge) * min(step, last) / last

    def _step_at(self, x: float) -> int:
        """The step at a pixel. Near a mark, it snaps to that mark."""
        last = self.link.status.furthest
        mark = min([*self.hits, *self.god_events], key=lambda s: abs(self.x_of(s) - x), default=0)
        if abs(self.x_of(mark) - x) <= self.look.px(SNAP):
            return mark
        share = (x - self.x_of(0)) / max(self.x_of(max(last, 1)) - self.x_of(0), 1)
        return round(min(max(share, 0), 1) * last)

    def _command(self, name: str) -> None:
        self.link.bus.publish(Commanded(name))

    # Marks.

    def _show_journal(self, journal: list[Intervention]) -> None:
        self.god_events = {each.step: each.description for each in journal}
        self._draw_soon()

    def _stopped(self, stop: Stop) -> None:
        for hit in stop.hits:
            if point := hit.breakpoint.number:
                self.hits[stop.step] = f"breakpoint {point}, {hit.breakpoint}"
        if stop.failure and stop.reason != "diverged":
            self.hits[stop.step] = stop.failure.message

    def _rewritten(self, event: Rewritten) -> None:
        self.hits = {step: text for step, text in self.hits.items() if step <= event.step}

    # Dragging. With snapshots the session follows the handle. Without, it goes when that is let go.

    def _pressed(self, event: Any) -> None:
        self.track.focus_set()
        if self.link.status.furthest:
            self._is_held = self.link.is_scrubbing = True
            self._sent = None
            self._command("pause")
            self._drag_to(event.x)

    def _drag_to(self, x: float) -> None:
        if self._is_held and (step := self._step_at(x)) != self._wanted_step:
            self._wanted_step = step
            self._pointer = None
            if not self.session.can(SupportsSnapshots):
                self.link.bus.publish(Previewed(step))
            self._seek()

    def _released(self) -> None:
        self._is_held = False
        self._seek()

    def _give_up(self) -> None:
        self._sent = self._wanted_step
        self._released()

    def _was_offered(self, event: Offered) -> None:
        self._offered = event.names
        enable(self.buttons.items(), event.names)
        self.link.later(0, self._seek)

    def _seek(self) -> None:
        wanted_step = self._wanted_step
        if wanted_step is not None and "goto" in self._offered:
            if wanted_step != self._sent and (
                not self._is_held or self.session.can(SupportsSnapshots)
            ):
                self._sent = wanted_step
                self.link.bus.publish(Commanded("goto", {"step": wanted_step}))
            elif not self._is_held:
                self._wanted_step = None
                self.link.is_scrubbing = False
                self.link.bus.publish(Previewed(None))
        self._draw()

    # Drawing.

    def _resized(self, event: Any) -> None:
        self._width = event.width
        self._draw()

    def _hover(self, x: float | None) -> None:
        self._pointer = x
        self._draw()

    def _draw_soon(self) -> None:
        if not self._is_stale:
            self._is_stale = True
            self.link.later(REDRAW_SECONDS if self.link.is_running else 0, self._draw)

    def _is_seeking(self) -> bool:
        """Whether a seek has gone on long enough to need its progress shown."""
        is_long = time.perf_counter() - self._seek_started_at > QUICK_SECONDS
        return self.link.status.mode == "travelling" and is_long and not self._is_held

    def _status_came(self, status: Status) -> None:
        if status.mode != "travelling":
            self._seek_started_at = math.inf
        elif self._seek_started_at == math.inf:
            self._seek_started_at = time.perf_counter()
            self.link.later(QUICK_SECONDS, self._draw)
        self._draw_soon()

    def _draw(self) -> None:
        track = self.track
        colors = self.look.palette
        px = self.look.px
        status = self.link.status
        self._is_stale = False
        is_seeking = self._is_seeking()
        if is_seeking:
            self.cancel.pack(side="right", padx=px(8), before=track)
        else:
            self.cancel.pack_forget()
        if track["background"] != colors.paper:
            track.configure(background=colors.paper)
        track.delete("all")
        y = px(TRACK)
        start = self.x_of(0)
        reached = self.x_of(status.step)
        end = self.x_of(max(status.furthest, 1))
        bar: dict[str, Any] = {"width": px(4), "capstyle": "round"}
        track.create_line(start, y, end, y, fill=colors.rule, **bar)
        handle = reached if self._wanted_step is None else self.x_of(self._wanted_step)
        track.create_line(start, y, reached if is_seeking else handle, y, fill=colors.blue, **bar)
        for x in {round(self.x_of(step)) for step in self.god_events}:
            corners = x, y + px(3), x + px(5), y + px(11), x - px(5), y + px(11)
            track.create_polygon(corners, fill=colors.purple)
        for x in {round(self.x_of(step)) for step in self.hits}:
            track.create_line(x, y - px(10), x, y + px(10), fill=colors.red, width=px(2))
        grip = handle - px(4), y - px(7), handle + px(4), y + px(7)
        track.create_rectangle(grip, fill=colors.blue, outline=colors.paper, width=px(1))
        self._caption(is_seeking)

    def _caption(self, is_seeking: bool) -> None:
        status = self.link.status
        colors = self.look.palette
        if self._pointer is not None and not is_seeking:
            step = self._step_at(self._pointer)
        elif self._wanted_step is not None:
            step = self._wanted_step
        else:
            step = status.step
        text = f"Step {step:,}" + (f" of {status.furthest:,}" if step < status.furthest else "")
        if is_seeking:
            goal = "" if self._wanted_step is None else f" of {self._wanted_step:,}"
            text = f"Replaying: step {status.step:,}{goal}"
        elif self._pointer is not None or self._is_held:
            marks = (each[step] for each in (self.hits, self.god_events) if step in each)
            text = truncated(": ".join([text, *marks]), 90)
        half = self.look.width(text, SMALL) / 2
        width = self._width
        right = width - half - self.look.px(4)
        x = max(min(self.x_of(step), right), half + self.look.px(4))
        self.track.create_text(x, self.look.px(10), text=text, fill=colors.faint, font=SMALL)
