"""Colours, fonts and sizes, in both themes and at any density."""

import tkinter as tk
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from tkinter import font
from typing import Any

import ttkbootstrap as ttk

BODY, SMALL, STRONG, HEADING, SLANTED, CODE, MARKER, TITLE = (
    f"nldebug-{name}" for name in "body small strong heading slanted code marker title".split()
)


@dataclass(frozen=True)
class Palette:
    """A theme's colours: backgrounds (`paper`, `chrome`), lines (`rule`), text and accents."""

    paper: str
    chrome: str
    rule: str
    ink: str
    faint: str
    blue: str
    red: str
    green: str
    amber: str
    purple: str

    def wash(self, color: str, strength: float = 0.14) -> str:
        """A colour thinned with the background."""
        return mixed(self.paper, color, strength)


PALETTES = {
    "light": Palette(
        "#ffffff", "#f3f4f6", "#d9dde3", "#1f2430", "#646c7a",
        "#2563eb", "#d42a2a", "#15883e", "#b86a00", "#8b3fd9",
    ),
    "dark": Palette(
        "#1b1e24", "#242830", "#393f4a", "#e3e6eb", "#99a1af",
        "#6ea3ff", "#ff7b72", "#56d17f", "#f0b545", "#c795ff",
    ),
}  # fmt: skip


def mixed(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(one + (other - one) * share) for one, other in pairs).hex()


def hex_color(argb: int) -> str:
    return f"#{argb & 0xFFFFFF:06x}"


class Theme:
    """The present palette, fonts and density. It restyles its widgets when it changes."""

    def __init__(self, root: ttk.App, theme: str) -> None:
        self._root = root
        self.density: float = ttk.scale_size(root, 100) / 100
        self._followers: list[tuple[tk.Misc, Callable[[Palette], object]]] = []
        self._fonts = _fonts(root)
        self._letter_width = cache(self.width)
        light = PALETTES["light"]
        dark = PALETTES["dark"]
        ttk.Theme(
            name="nldebug",
            primary=light.blue,
            success=light.green,
            info=light.purple,
            warning=light.amber,
            danger=light.red,
            light={"background": light.paper, "foreground": light.ink},
            dark={"background": dark.paper, "foreground": dark.ink},
        ).register()
        self.use(theme)

    def px(self, logical: float) -> int:
        return round(logical * self.density)

    def width(self, text: str, name: str = BODY) -> int:
        return self._fonts[name].measure(text)

    def line_height(self, name: str) -> int:
        return self._fonts[name].metrics("linespace")

    def elided(self, text: str, room: int) -> str:
        """The text, or as much of it as fits before three dots."""
        if sum(map(self._letter_width, text)) <= room:
            return text
        ends = accumulate(map(self._letter_width, "…" + text))
        return text[: max(bisect_right(list(ends), room) - 1, 0)] + "…"

    def follow(self, widget: tk.Misc, restyle: Callable[[Palette], object]) -> None:
        """Style a widget now, and again at each change of theme."""
        self._followers.append((widget, restyle))
        restyle(self.palette)

    def toggle(self) -> None:
        self.use("dark" if self.theme == "light" else "light")

    def use(self, theme: str) -> None:
        self.theme = theme
        self.palette = PALETTES[theme]
        self._root.style.theme_use(f"nldebug-{theme}")
        self._define_styles()
        self._followers = [each for each in self._followers if each[0].winfo_exists()]
        for _, restyle in self._followers:
            restyle(self.palette)

    def _define_styles(self) -> None:
        style = self._root.style
        colors = self.palette
        row = self.line_height(BODY) + self.px(6)
        flat = {"background": colors.paper, "foreground": colors.ink, "borderwidth": 0}
        style.configure("List.Treeview", fieldbackground=colors.paper, rowheight=row, **flat)
        style.layout("List.Treeview", [("Treeview.treearea", {"sticky": "nsew"})])
        style.map(
            "List.Treeview",
            background=[("selected", colors.wash(colors.blue, 0.2))],
            foreground=[("selected", colors.ink)],
        )
        style.configure(
            "List.Treeview.Heading",
            **flat | {"foreground": colors.faint},
            font=SMALL,
            relief="flat",
            padding=self.px(3),
        )
        if "Quiet.thumb" not in style.element_names():
            style.element_create("Quiet.thumb", "from", "default", "thumb")
        for orient, along in (("Vertical", "ns"), ("Horizontal", "ew")):
            name = f"Quiet.{orient}.TScrollbar"
            thumb: Any = "Quiet.thumb", {"sticky": "nsew"}
            style.layout(name, [("Scrollbar.trough", {"sticky": along, "children": [thumb]})])
            style.configure(name, troughcolor=colors.paper, bordercolor=colors.paper, borderwidth=0)
            style.configure(name, background=colors.wash(colors.faint, 0.35), relief="flat")
            style.configure(name, width=self.px(8), arrowsize=self.px(8))
            style.map(name, background=[("active", colors.faint)])
        style.configure("TCombobox", padding=(self.px(5), self.px(2)))
        style.map("List.Treeview.Heading", background=[("active", colors.chrome)])


def _fonts(root: tk.Misc) -> dict[str, font.Font]:
    size = 12 if root.tk.call("tk", "windowingsystem") == "aqua" else 9
    for name in ("TkDefaultFont", "TkTextFont", "TkMenuFont", "TkHeadingFont", "TkTooltipFont"):
        font.nametofont(name, root).configure(size=size)
    plain, fixed = (
        font.nametofont(n, root).actual("family") for n in ("TkTextFont", "TkFixedFont")
    )
    return {
        BODY: font.Font(root, name=BODY, family=plain, size=size),
        SMALL: font.Font(root, name=SMALL, family=plain, size=size - 1),
        STRONG: font.Font(root, name=STRONG, family=plain, size=size, weight="bold"),
        HEADING: font.Font(root, name=HEADING, family=plain, size=size - 1, weight="bold"),
        SLANTED: font.Font(root, name=SLANTED, family=plain, size=size, slant="italic"),
        CODE: font.Font(root, name=CODE, family=fixed, size=size),
        MARKER: font.Font(root, name=MARKER, family=plain, size=size + 3),
        TITLE: font.Font(root, name=TITLE, family=plain, size=size * 2 + 2, weight="bold"),
    }
