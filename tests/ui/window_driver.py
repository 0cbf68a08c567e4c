"""A screen of its own for the window, and a user at its mouse and keyboard."""

import gc
import os
import subprocess
import time
import tkinter as tk

from PIL import ImageGrab

from nldebug.debugger.target import Launch
from nldebug.ui.panes import ConsolePane, InspectorPane, TimelinePane
from nldebug.ui.window import Window


def start_screen(size="1280x720", dpi=96):
    """Start Xvfb and give its display. It ends with this process, which stays its client."""
    reader, writer = os.pipe()
    options = ["-screen", "0", f"{size}x24", "-dpi", str(dpi), "-nolisten", "tcp", "-terminate"]
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    subprocess.Popen(["Xvfb", "-displayfd", str(writer), *options], pass_fds=[writer], **quiet)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        display = f":{pipe.readline().strip()}"
    tk.Tk(display).destroy()
    return display


_CLOSED = []
"""Kept, as a closed window must not be collected on any thread but its own."""


class WindowDriver:
    """Clicks and keys go through the X server, as a person's do."""

    def __init__(self, model="", theme="light", density=None, view=None, **options):
        launch = Launch(str(model), **{"seed": 1, "engine": "builtin"} | options)
        self.window = Window(launch, theme=theme, density=density, view=view)
        self.root, self.faults = self.window.root, []
        self.root.report_callback_exception = lambda _, error, __: self.faults.append(error)
        try:
            self.until(self.root.winfo_viewable)
            self.root.focus_force()
            self.settle()
        except BaseException:
            self.close()
            raise

    @property
    def session(self):
        return self.window.link.session

    @property
    def console(self):
        return self.pane(ConsolePane).text.get("1.0", "end")

    def pane(self, kind):
        return self.window.workspace.pane(kind)

    def close(self):
        self.window.send("quit")
        self.window.run()
        _CLOSED.append(self)
        gc.collect()

    def wait(self, seconds):
        self.root.after(round(seconds * 1000), self.root.quit)
        self.root.mainloop()
        if self.faults:
            raise self.faults.pop()

    def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, (
                f"Still {self.window.states}: {self.window.banner.text}"
            )
            self.wait(0.01)
        return found

    def is_in(self, state):
        return state in self.window.states

    def settle(self):
        """Wait until the model is at rest, and the window shows it."""

        def is_settled():
            if self.is_in("at rest"):
                return self.window.link.is_settled
            return self.is_in("welcome") or self.is_in("not opened")

        for _ in range(2):
            self.root.update()
            self.wait(0.02)
            self.until(is_settled)

    def send(self, *words):
        sender = subprocess.Popen(["xdotool", *map(str, words)])
        self.until(lambda: sender.poll() is not None)
        self.root.winfo_pointerxy()  # A round trip, after which the events have arrived.
        self.wait(0.01)

    def point(self, widget, at=None):
        x, y = at or (widget.winfo_width() / 2, widget.winfo_height() / 2)
        self.send("mousemove", round(widget.winfo_rootx() + x), round(widget.winfo_rooty() + y))

    def click(self, widget, at=None, button=1, times=1):
        self.point(widget, at)
        self.send("click", "--repeat", times, "--delay", 10, button)

    def click_cell(self, listing, row, column, **how):
        x, y, width, height = listing.tree.bbox(str(row), column)
        self.click(listing.tree, (x + width / 2, y + height / 2), **how)

    def press(self, name):
        bars = self.window.toolbar, self.window.banner, self.pane(TimelinePane)
        self.click(next(bar.buttons[name] for bar in bars if name in bar.buttons))

    def key(self, *keys):
        self.send("key", *keys)

    def keys(self, *keys):
        """Each when the window has come to rest after the one before."""
        for key in keys:
            self.key(key)
            self.settle()

    def dialog(self):
        self.until(lambda: (dialog := self.window.dialog) and dialog.is_open)
        self.root.update()
        return self.window.dialog

    def ask_of_variable(self, variable, choice):
        """Through the inspector's menu."""
        pane = self.pane(InspectorPane)
        row = [cells[0] for cells, _ in pane.list_view.rows].index(variable)
        self.click_cell(pane.list_view, row, 0, button=3)
        self.until(pane.menu.winfo_ismapped)
        self.click(pane.menu, (20, pane.menu.yposition(f"{choice}*") + 6))
        self.settle()

    def type(self, text):
        self.send("type", "--delay", 1, "--", text)

    def enter(self, field, text):
        self.click(field)
        field.delete(0, "end")
        self.type(text)
        self.key("Return")

    def command(self, line):
        self.enter(self.pane(ConsolePane).field, line)
        self.settle()

    def screenshot(self):
        self.root.update()
        self.root.winfo_pointerxy()
        return ImageGrab.grab(xdisplay=os.environ["DISPLAY"])
