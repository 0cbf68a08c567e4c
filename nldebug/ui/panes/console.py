"""The prompt's commands, and everything that the model and the debugger say."""

import re
import tkinter as tk
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from os.path import commonprefix

from nldebug.debugger.events import Intervention, Notice, Output, Stop
from nldebug.debugger.session import RunFailed
from nldebug.prompt.dispatch import commands, execute
from nldebug.prompt.shell import Shell
from nldebug.ui.bus import Commanded, Framed, Said
from nldebug.ui.pane import Pane
from nldebug.ui.parts import AutoScrollbar, Field, fill_with, on_enter, panel, truncated
from nldebug.ui.theme import CODE, Palette

MOST_LINES = 5000
MOST_AT_ONCE = 12_000
"""Characters. Of a faster flood, only the end is shown."""
LONGEST_LINE = 1000
LONGEST_FINDING = 140
FLUSH_SECONDS = 0.05
TONES = ("ink", "faint", "red", "amber", "blue", "purple")


class _Shell(Shell):
    """A shell that leaves it to the console to say where a run stopped."""

    def run_and_report(self, run: Callable[[], Stop]) -> None:
        self.frame = 0
        with suppress(RunFailed):  # The console reports every stop, whoever asked for the run.
            run()


class ConsolePane(Pane):
    """A field for the prompt's commands, below all output and messages."""

    title = "Console"
    dock = "bottom"
    share = 1.55

    def build(self) -> None:
        px = self.look.px
        link = self.link
        self.field = field = Field(self.body, self.look, "a command, or help")
        field.pack(side="bottom", fill="x", padx=px(10), pady=(px(4), px(6)))
        holder = panel(self.body, self.look)
        holder.pack(fill="both", expand=True)
        self.text = text = tk.Text(holder, font=CODE, wrap="word", state="disabled")
        bar = AutoScrollbar(holder, text.yview)
        text.configure(yscrollcommand=bar.set)
        fill_with(holder, self.look, text, bar)
        self.look.follow(self, self._restyle)
        self.tool("eraser", "Clear the console", self._clear)
        self._waiting: deque[tuple[str, str]] = deque(maxlen=400)
        self._is_mid_line = False
        self._last_intervention = ""
        self._history: list[str] = []
        self._recalled = 0
        self._shell = _Shell(
            self.session,
            lambda line: link.post(Said(line)),
            lambda why: link.post(Said(why, "red")),
        )
        on_enter(field, self._entered)
        field.bind("<Up>", lambda _: self._recall(-1))
        field.bind("<Down>", lambda _: self._recall(1))
        field.bind("<Tab>", lambda _: self._complete())
        link.bus.on(Said, lambda said: self._say(said.text, said.tone))
        link.bus.on(Notice, lambda notice: self._say(notice.text, "amber"))
        link.bus.on(Output, lambda output: self._write(output.text, "ink"))
        link.bus.on(Intervention, self._intervened)
        link.bus.on(Stop, self._stopped)

    def _entered(self) -> None:
        if not (line := self.field.get().strip()):
            return
        self.field.put("")
        self._history.append(line)
        self._recalled = len(self._history)
        self._say(f"> {line}", "blue")
        self.text.see("end")

        link = self.link
        shell = self._shell
        frame = shell.frame = link.frame
        follows = shell.follows = link.follows

        def done(goes_on: bool) -> None:
            if shell.follows != follows:
                link.follows = shell.follows
            if shell.frame not in (frame, link.frame):
                link.bus.publish(Framed(shell.frame))
            if not goes_on:
                self.link.bus.publish(Commanded("quit"))

        self.link.call(lambda: execute(self._shell, line), done, in_turn=False)

    def _recall(self, by: int) -> None:
        self._recalled = min(max(self._recalled + by, 0), len(self._history))
        self.field.put([*self._history, ""][self._recalled])

    def _complete(self) -> str | None:
        line = self.field.get()
        start = re.split(r"[\s\[\]()]", line)[-1]

        def offer(words: Sequence[str]) -> None:
            fitting = [word for word in words if word.startswith(start)]
            if fitting and self.field.get() == line:
                self.field.put(line + commonprefix(fitting)[len(start) :])  # noqa: RUF071
            if len(fitting) > 1:
                self._say("  ".join(fitting[:40]), "faint")

        if not line:
            return None
        if start == line:
            offer([command.name for command in commands()])
        else:
            self.link.when_done(self.session.read(lambda target: target.names()), offer)
        return "break"

    def _intervened(self, event: Intervention) -> None:
        line = f"At step {event.step}: {event.description}"
        if line != self._last_intervention:  # A button that is held down says it once.
            self._say(line, "purple")
        self._last_intervention = line

    def _stopped(self, stop: Stop) -> None:
        if self.link.is_scrubbing and not stop.failure:
            return
        if stop.failure:
            tone = "red"
        elif stop.hits or stop.abandoned:
            tone = "amber"
        else:
            tone = "faint"
        lines = self.session.explain(stop).splitlines()
        longest = LONGEST_LINE if stop.failure else LONGEST_FINDING
        self._say("\n".join(truncated(line, longest) for line in lines), tone)

    def _say(self, line: str, tone: str) -> None:
        self._last_intervention = ""
        if self._is_mid_line:
            line = "\n" + line
        self._write(line + "\n", tone)

    def _write(self, text: str, tone: str) -> None:
        if not self._waiting:
            self.link.later(FLUSH_SECONDS, self._flush)
        self._waiting.append((text[-2 * MOST_AT_ONCE :], tone))
        self._is_mid_line = not text.endswith("\n")

    def _flush(self) -> None:
        pieces: list[str] = []
        room = MOST_AT_ONCE
        while self._waiting and room > 0:
            words, tone = self._waiting.pop()
            # Tk lays out a line as a whole, and is slow on very long ones.
            pieces[:0] = re.sub(f"(.{{{LONGEST_LINE}}})", "\\1\n", words[-room:]), tone
            room -= len(words)
        if self._waiting or room < 0:
            pieces[:0] = "\n[more output than can be shown]\n", "faint"
        self._waiting.clear()
        text = self.text
        was_at_end = self.text.dlineinfo("end-1c") or not self.text.winfo_ismapped()
        text.configure(state="normal")
        text.insert("end", *pieces)
        text.delete("1.0", f"end-{MOST_LINES}l")
        text.configure(state="disabled")
        if was_at_end or self.link.is_running:
            text.see("end")

    def _clear(self) -> None:
        self.text.configure(state="normal")
        self.text.delete("1.0", "end")
        self.text.configure(state="disabled")

    def _restyle(self, colors: Palette) -> None:
        self.text.configure(background=colors.paper, selectbackground=colors.wash(colors.blue, 0.3))
        self.text.configure(borderwidth=0, highlightthickness=0, padx=self.look.px(10), pady=0)
        for tone in TONES:
            self.text.tag_configure(tone, foreground=getattr(colors, tone))
