"""Model-specific views: a pane that a modeller writes, on the same bus as the others."""

import runpy
import tkinter as tk
from collections.abc import Callable
from pathlib import Path
from traceback import extract_tb
from typing import Any

from nldebug.errors import BadInput
from nldebug.ui.pane import Pane
from nldebug.ui.session_link import SessionLink
from nldebug.ui.theme import Theme


class View(Pane):
    """Subclass this and write `build`, which puts Tk widgets into `self.body`.

    Every method here returns at once, and every callback runs on Tk's thread.
    """

    title = "View"
    dock = "side"
    share = 1.4

    def __init__(self, parent: tk.Misc, link: SessionLink, look: Theme) -> None:
        try:
            super().__init__(parent, link, look)
        except Exception as error:
            self.show_error(_fault(error))

    def watch(self, expression: str, show: Callable[[Any], object]) -> None:
        """Call `show` with the expression's newest value, up to 30 times a second."""

        def read(target: Any) -> Any:
            target.validate(expression)
            return target.plain(target.evaluate(expression))

        self.link.feed(read, self._guarded(show), self.show_error, every=1 / 30, share=0.1)

    def on[E](self, kind: type[E], handler: Callable[[E], object]) -> None:
        """Call the handler with each event of a kind, such as `Stop` or `Selected`."""
        self.link.bus.on(kind, self._guarded(handler))

    def publish(self, event: object) -> None:
        """Tell the rest of the window something, such as `Selected` or `Commanded`."""
        self.link.bus.publish(event)

    def inject(self, port: str, value: Any) -> None:
        self.attempt(lambda: self.session.inject(port, value))

    def _guarded[E](self, callback: Callable[[E], object]) -> Callable[[E], None]:
        def call(value: E) -> None:
            try:
                callback(value)
            except Exception as error:
                self.show_error(_fault(error))

        return call


def find_views(model: str, given: Path | None) -> list[type[Pane]]:
    """Those in the given file, or for `NAME.py` in a `NAME_view.py` beside it."""
    script, suffix, _ = model.rpartition(".py")
    path = given or Path(f"{script}_view.py")
    if not given and not (suffix and path.is_file()):
        return []
    try:
        defined = runpy.run_path(str(path), run_name="nldebug_view").values()
    except Exception as error:
        raise BadInput(f"The view {path.name} cannot be loaded: {_fault(error)}") from None
    views: list[type[Pane]] = [
        each
        for each in defined
        if isinstance(each, type) and issubclass(each, View)
        if each.__module__ == "nldebug_view"
    ]
    if not views:
        raise BadInput(f"{path.name} defines no subclass of nldebug.ui.view.View.")
    return views


def _fault(error: Exception) -> str:
    """An error in a view, with the line of the modeller's that led to it."""
    ours = str(Path(__file__).parent)
    theirs = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith((ours, "<"))]
    place = f" ({Path(theirs[0].filename).name}:{theirs[0].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{place}"
