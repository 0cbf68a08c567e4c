"""Where the panes go.

    left | centre | side | right
         |--- bottom ----|
    ---------- strip -----------

A dock with no pane to show takes no room.
"""

import tkinter as tk
from collections.abc import Sequence
from typing import Any

from nldebug.ui.pane import Dock, Pane
from nldebug.ui.session_link import SessionLink
from nldebug.ui.theme import Theme


class Split(tk.PanedWindow):
    """Parts with draggable rules between them, which keep their shares as the window resizes."""

    def __init__(self, parent: tk.Misc, look: Theme, orient: Any, share: float = 1) -> None:
        super().__init__(parent, orient=orient, borderwidth=0, sashwidth=look.px(3), sashpad=0)
        look.follow(self, lambda colors: self.configure(background=colors.rule))
        self.share = share
        self._least = look.px(40)
        self._is_across = orient == "horizontal"
        self.parts: list[Pane | Split] = []
        self._shares: dict[Pane | Split, float] = {}
        self.bind("<Configure>", lambda _: self._resize_parts())
        self.bind("<ButtonRelease-1>", lambda _: self.after_idle(self._keep_shares))

    @property
    def is_shown(self) -> bool:
        return any(part.is_shown for part in self.parts)

    def hold(self, part: Pane | Split) -> None:
        self.parts.append(part)
        self._shares[part] = part.share
        self.add(part, minsize=self._least, stretch="always")

    def arrange(self) -> None:
        for part in self.parts:
            self.paneconfigure(part, hide=not part.is_shown)
            if isinstance(part, Split):
                part.arrange()
        self._resize_parts()

    def destroy(self) -> None:
        self.unbind("<Configure>")  # Tk crashes if a part is configured while it is being removed.
        super().destroy()

    def _length(self, widget: tk.Misc) -> int:
        return widget.winfo_width() if self._is_across else widget.winfo_height()

    def _resize_parts(self) -> None:
        shown = [part for part in self.parts if part.is_shown]
        total = sum(self._shares[part] for part in shown)
        for part in shown:
            length = int(self._length(self) * self._shares[part] / total)
            self.paneconfigure(part, {"width" if self._is_across else "height": length})

    def _keep_shares(self) -> None:
        self.update_idletasks()
        shown = [part for part in self.parts if part.is_shown]
        total = sum(self._shares[part] for part in shown)
        self._shares |= {part: total * self._length(part) / self._length(self) for part in shown}


class Workspace(tk.Frame):
    """Makes the panes that suit a session, and puts each in its dock."""

    def __init__(
        self, parent: tk.Misc, link: SessionLink, look: Theme, kinds: Sequence[type[Pane]]
    ) -> None:
        super().__init__(parent)
        look.follow(self, lambda colors: self.configure(background=colors.rule))
        whole = Split(self, look, "horizontal")
        whole.pack(fill="both", expand=True)

        def split(outer: Split, orient: str, share: float) -> Split:
            inner = Split(outer, look, orient, share)
            outer.hold(inner)
            return inner

        left = split(whole, "vertical", 17.5)
        main = split(whole, "vertical", 60.5)
        upper = split(main, "horizontal", 70)
        docks: dict[Dock, Split] = {
            "left": left,
            "centre": split(upper, "horizontal", 50),
            "side": split(upper, "vertical", 27),
            "bottom": split(main, "horizontal", 30),
            "right": split(whole, "vertical", 22),
        }
        self._panes: list[Pane] = []
        for kind in kinds:
            if not kind.suits(link.session):
                continue
            pane = kind(docks.get(kind.dock, self), link, look)
            self._panes.append(pane)
            if kind.dock == "strip":
                pane.pack(side="bottom", fill="x", pady=(look.px(3), 0), before=whole)
            else:
                pane.on_reveal = whole.arrange
                docks[kind.dock].hold(pane)
        whole.arrange()

    def pane[P: Pane](self, kind: type[P]) -> P:
        return next(pane for pane in self._panes if isinstance(pane, kind))
