"""One file's code in colour, with a margin for line numbers and breakpoints."""

import tkinter as tk
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from nldebug.debugger.display import Span
from nldebug.debugger.statements import Listing
from nldebug.ui.parts import AutoScrollbar, on_right_click, on_wheel
from nldebug.ui.theme import CODE, MARKER, Palette, Theme

type Marker = Literal["stop", "condition", "log", "off"]
LONGEST_LINE = 1000
"""Tk lays out a line as a whole, and is slow on very long ones."""
LINES_IN_SIGHT = 3
_INKS = {
    "comment": "faint",
    "keyword": "green",
    "command": "blue",
    "reporter": "purple",
    "constant": "amber",
}


class CodeView(tk.Frame):
    """A read-only text with a margin. It reports clicks by line number."""

    def __init__(self, parent: tk.Misc, look: Theme) -> None:
        super().__init__(parent)
        self._look = look
        self.listing: Listing | None = None
        self.markers: Mapping[int, Marker] = {}
        self.current: int | None = None
        self._tone = "amber"
        self._numbers: list[int] = []
        self._hovered: int | None = None
        self.on_click: Callable[[int], object] = lambda line: None
        self.on_right_click = self.on_click
        self.margin = margin = tk.Canvas(self, highlightthickness=0, height=1, cursor="hand2")
        self.text = text = tk.Text(self, font=CODE, wrap="none", width=1, height=1)
        self._bar = AutoScrollbar(self, text.yview)
        across = AutoScrollbar(self, text.xview, "horizontal")
        text.configure(state="disabled", yscrollcommand=self._scrolled, xscrollcommand=across.set)
        margin.grid(row=0, column=0, sticky="ns")
        text.grid(row=0, column=1, sticky="nsew")
        self._bar.grid(row=0, column=2, sticky="ns")
        across.grid(row=1, column=1, sticky="ew")
        self.rowconfigure(0, weight=1, minsize=1)
        self.rowconfigure(1, minsize=look.px(8))  # So that the bar's coming moves no line.
        self.columnconfigure(1, weight=1)
        margin.bind("<Configure>", lambda _: self._draw_margin())
        margin.bind("<Button-1>", lambda event: self._tell(self.on_click, event.y))
        margin.bind("<Motion>", lambda event: self._hover(self._line_at(event.y)))
        margin.bind("<Leave>", lambda _: self._hover(None))
        for widget in (margin, text):
            on_right_click(widget, lambda event: self._tell(self.on_right_click, event.y))
        on_wheel(margin, lambda notches, _: text.yview_scroll(3 * notches, "units"))
        look.follow(self, self._restyle)

    def show(self, listing: Listing, spans: Sequence[Sequence[Span]]) -> None:
        """`spans` has the colours of each line."""
        text = self.text
        is_same_file = self.listing and self.listing.name == listing.name
        top = text.index("@0,0") if is_same_file else "1.0"
        self.listing = listing
        self._numbers = list(listing.lines)
        ranges: dict[str, list[str]] = defaultdict(list)
        for row, found in enumerate(spans, 1):
            for start, end, kind in found:
                ranges[kind] += [f"{row}.{start}", f"{row}.{end}"]
        text.configure(state="normal")
        text.replace("1.0", "end", "\n".join(x[:LONGEST_LINE] for x in listing.lines.values()))
        for tag, indices in ranges.items():
            text.tag_add(tag, *indices)
        text.configure(state="disabled")
        text.yview(top)
        digits = self._look.width("0" * len(str(max(self._numbers, default=0))), CODE)
        self.margin.configure(width=digits + self._look.px(36))
        self.point_at(None)

    def point_at(self, line: int | None, tone: str = "amber") -> None:
        self.current = line if line in self._numbers else None
        self._tone = tone
        self.text.tag_remove("current", "1.0", "end")
        if self.current is not None:
            row = self._row(self.current)
            self.text.tag_add("current", f"{row}.0", f"{row + 1}.0")
            self.bring_into_sight(self.current)
        self._restyle_current(self._look.palette)

    def bring_into_sight(self, line: int) -> None:
        row = self._row(line)
        text = self.text
        near = (f"{max(row + by, 1)}.0" for by in (-LINES_IN_SIGHT, LINES_IN_SIGHT))
        if not all(map(text.dlineinfo, near)):
            text.yview(f"{max(row - text.winfo_height() // self._line_height() // 2, 1)}.0")
        text.xview_moveto(0)

    def highlight(self, line: int | None, start: int = 0, end: int = 0) -> None:
        self.text.tag_remove("found", "1.0", "end")
        if line is not None:
            row = self._row(line)
            self.text.tag_add("found", f"{row}.{start}", f"{row}.{end}")
            self.bring_into_sight(line)
            self.text.see(f"{row}.{end}")

    def mark(self, markers: Mapping[int, Marker]) -> None:
        if markers != self.markers:
            self.markers = markers
            self._draw_margin()

    def height_of(self, line: int) -> float | None:
        """The middle of a line in the margin, if it is in sight."""
        box = self.text.dlineinfo(f"{self._row(line)}.0")
        return box and box[1] + box[3] / 2

    def _row(self, line: int) -> int:
        return self._numbers.index(line) + 1

    def _line_height(self) -> int:
        return self._look.line_height(CODE) + 2 * self._look.px(1)

    def _line_at(self, y: int) -> int | None:
        row = int(self.text.index(f"@0,{y}").partition(".")[0])
        return self._numbers[row - 1] if row <= len(self._numbers) else None

    def _tell(self, handler: Callable[[int], object], y: int) -> None:
        if (line := self._line_at(y)) is not None:
            handler(line)

    def _hover(self, line: int | None) -> None:
        if line != self._hovered:
            self._hovered = line
            self._draw_margin()

    def _scrolled(self, first: float, last: float) -> None:
        self._bar.set(first, last)
        self._draw_margin()

    def _draw_margin(self) -> None:
        margin = self.margin
        colors = self._look.palette
        px = self._look.px
        margin.delete("all")
        if self.listing is None:
            return
        first = int(self.text.index("@0,0").partition(".")[0])
        right = margin.winfo_width()
        for row, line in enumerate(self._numbers[first - 1 :], first):
            if not (box := self.text.dlineinfo(f"{row}.0")):
                break
            top = box[1]
            height = self._line_height()  # The box of the last line is cut short.
            bottom = top + height
            y = top + height // 2
            has_statement = line in self.listing.statement_lines
            ink = colors.faint if has_statement else colors.wash(colors.faint, 0.5)
            if line == self.current:
                ink = colors.ink
                tone = getattr(colors, self._tone)
                margin.create_rectangle(0, top, right, bottom, fill=self._band(colors), width=0)
                arrow = right - px(9), y - px(4), right - px(3), y, right - px(9), y + px(4)
                margin.create_polygon(arrow, fill=tone)
            margin.create_text(right - px(13), y, text=line, anchor="e", font=CODE, fill=ink)
            signs = {
                "stop": ("\u25cf", colors.red),
                "condition": ("\u25c9", colors.red),
                "log": ("\u25c6", colors.blue),
                "off": ("\u25cb", colors.faint),
                "offer": ("\u25cf", colors.wash(colors.red, 0.35)),
            }
            offer = "offer" if line == self._hovered and has_statement else ""
            if sign := signs.get(self.markers.get(line, offer)):
                margin.create_text(px(12), y, text=sign[0], fill=sign[1], font=MARKER)

    def _band(self, colors: Palette) -> str:
        return colors.wash(getattr(colors, self._tone), 0.2)

    def _restyle_current(self, colors: Palette) -> None:
        self.text.tag_configure("current", background=self._band(colors))
        self._draw_margin()

    def _restyle(self, colors: Palette) -> None:
        text = self.text
        for widget in (self, self.margin, text):
            widget.configure(background=colors.paper)
        text.configure(foreground=colors.ink, borderwidth=0, highlightthickness=0, pady=0)
        text.configure(selectbackground=colors.wash(colors.blue, 0.3), padx=0)
        text.configure(tabs=self._look.width("  ", CODE), tabstyle="wordprocessor")
        text.configure(spacing1=self._look.px(1), spacing3=self._look.px(1))
        for kind, ink in _INKS.items():
            text.tag_configure(kind, foreground=getattr(colors, ink))
        self._restyle_current(colors)
        text.tag_configure("found", background=colors.wash(colors.green, 0.35))
        text.tag_raise("found")
        text.tag_raise("sel")
