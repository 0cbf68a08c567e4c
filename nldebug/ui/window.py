"""The window itself. Its modes are in statecharts/window.yaml, which calls the methods here."""

import sys
import time
from concurrent.futures import Future, wait
from pathlib import Path
from tkinter import filedialog
from typing import Any

import ttkbootstrap as ttk

from nldebug import api
from nldebug.debugger.events import Mode, Notice, Status, Stop
from nldebug.debugger.pacer import checked_scale
from nldebug.debugger.statecharts import start_chart
from nldebug.debugger.statements import SupportsStatements
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput, WriteFailed
from nldebug.gc_policy import OnDemandCollector
from nldebug.prompt.table import real_number
from nldebug.ui.bars import Banner, StatusBar, Toolbar, headline
from nldebug.ui.bus import Commanded, Offered, Refused, Said, Searched
from nldebug.ui.commands import bind_keys
from nldebug.ui.dialog import Dialog
from nldebug.ui.driver import Driver
from nldebug.ui.loading import Loaded, load
from nldebug.ui.panes import PANES
from nldebug.ui.parts import panel
from nldebug.ui.session_link import SessionLink
from nldebug.ui.start_screens import OpenErrorScreen, WelcomeScreen
from nldebug.ui.theme import Theme
from nldebug.ui.threads import in_background
from nldebug.ui.user import Asked
from nldebug.ui.workspace import Workspace

PUMP_MILLISECONDS = 6
STATUS_SECONDS = 0.1
SWITCH_SECONDS = 0.0001
"""Tk's thread must win back the interpreter after every call into Tcl. At Python's usual 5 ms,
a model that runs flat out would make each repaint take seconds."""
EXIT_TIMEOUT = 20.0
"""Java cannot be left while it starts, and on a busy machine that takes many seconds."""
FILE_TYPES = [("Models and replays", "*.nlogo *.nlogox *.esiml *.py *.nlreplay"), ("All", "*")]
_MODES = frozenset([*Mode, "stepping", "pausing", "resetting"])
"""The states of the window that the status bar names."""


def _states_in(status: Status) -> tuple[object, ...]:
    return status.mode, status.paused, status.history


class Window:
    """The main window, with the guards and actions of its statechart that need no session."""

    def __init__(
        self,
        template: Launch,
        *,
        theme: str = "light",
        density: float | None = None,
        view: Path | None = None,
        history_mb: float = api.HISTORY_MB,
    ) -> None:
        """Opens the template's model, if it names one. Its engine serves later models too."""
        self._template = template
        self._view = view
        self._history_mb = history_mb
        self._usual_switch = sys.getswitchinterval()
        self.root = root = ttk.App("nldebug", scaling=density and density * 4 / 3)
        sys.setswitchinterval(SWITCH_SECONDS)
        self._collector = OnDemandCollector()
        self.look = look = Theme(root, theme)
        width = min(look.px(1440), root.winfo_screenwidth())
        root.geometry(f"{width}x{min(look.px(860), root.winfo_screenheight())}")
        root.minsize(min(look.px(860), width), look.px(480))
        self.toolbar = Toolbar(root, look, self.command)
        self.banner = Banner(root, look, self.command)
        self.status_bar = StatusBar(root, look)
        self.toolbar.pack(fill="x")
        self.banner.pack(fill="x")
        self.status_bar.pack(side="bottom", fill="x")
        self._body = panel(root, look)
        self._body.pack(fill="both", expand=True)
        self.welcome = WelcomeScreen(self._body, look, self.open, lambda: self.command("open"))
        self.welcome.place(relwidth=1, relheight=1)
        self.link: SessionLink | None = None
        self.workspace: Workspace | None = None
        self.scale = 1.0
        self._loading: Future[Loaded] | None = None
        self.dialog: Dialog | None = None
        self._offered: set[str] | None = None
        self._closings: list[Future[Any]] = []
        self._headline = ("", "faint")
        self._notice = ""
        self._reported: Status | None = None
        self._status_due = 0.0
        self._is_executing = False
        self._chart = start_chart("window", window=self)
        root.protocol("WM_DELETE_WINDOW", lambda: self.send("quit"))
        bind_keys(root, self.command)
        root.bind("<Control-q>", lambda _: self.send("quit"))
        root.bind("<Control-f>", lambda _: self.command("find"))
        # Registered once: `after` would make and delete a command of Tcl's at every call.
        self._schedule_pump = "after", PUMP_MILLISECONDS, root.register(self._pump)
        self._timer = root.tk.call(self._schedule_pump)
        self._execute()
        if template.model:
            self.send("open", launch=template)

    @property
    def states(self) -> list[str]:
        return list(self._chart.configuration)

    def run(self) -> None:
        """Until the window is closed, and its model with it."""
        try:
            self.root.mainloop()
        finally:
            self.send("quit")
            ended, _ = wait(self._closings, EXIT_TIMEOUT)
        for each in ended:
            if isinstance(error := each.exception(), WriteFailed):
                raise error

    def send(self, event: str, **details: Any) -> None:
        self._chart.queue(event, **details)
        self._execute()

    def command(self, name: str, **details: Any) -> None:
        """What a button or a shortcut does."""
        if name == "theme":
            self.look.toggle()
        elif name == "quit":
            self.root.quit()
        elif name == "find":
            if self.link:
                self.link.bus.publish(Searched())
        elif name == "open":
            if name in self._enabled_commands() and (path := self._ask_for_model()):
                self.open(path)
        elif name == "save":
            if name in self._enabled_commands() and (path := self._ask_where_to_save()):
                self.send(name, path=Path(path))
        elif name not in ("real time", "rescale") or self._read_scale():
            self.send(name, **details)

    def open(self, model: str) -> None:
        given = self._template
        launch = Launch(
            model,
            api.choose_seed(None) if given.model else given.seed,
            engine=given.engine,
            netlogo_home=given.netlogo_home,
            netlogo_version=given.netlogo_version,
        )
        self.send("open", launch=launch)

    # The statechart's guards and actions.

    def has_session(self) -> bool:
        return self.link is not None

    def show_welcome(self) -> None:
        self.welcome.tkraise()

    def show_open_error(self, error: BaseException) -> None:
        self._headline = "", "faint"
        self.error_screen = OpenErrorScreen(self._body, self.look, self._launch, error, self.send)

    def hide_open_error(self) -> None:
        self.error_screen.destroy()

    def load(self, launch: Launch) -> None:
        if self.link:
            self.link.session.pause()
        self._headline = f"Opening {Path(launch.model).name}…", "blue"
        self._launch = launch
        view = self._view if launch.model == self._template.model else None
        self._loading = in_background(lambda: load(launch, view, self._history_mb))

    def adopt(self, loaded: Loaded) -> None:
        session = loaded.session
        self._offered = None
        self._close_session()
        self.link = link = SessionLink(session, loaded.events)
        self._chart.context["driver"] = driver = Driver(link, self.send)
        link.bus.on(Status, self._on_status)
        link.bus.on(Stop, self._on_stop)
        link.bus.on(Notice, lambda notice: setattr(self, "_notice", notice.text))
        link.bus.on(Commanded, lambda event: self.command(event.name, **event.details))
        link.bus.on(Asked, self._on_question)
        link.bus.on(Refused, lambda event: self._refuse(event.text))
        self.workspace = Workspace(self._body, link, self.look, [*loaded.views, *PANES])
        self.workspace.place(relwidth=1, relheight=1)
        self.root.title(f"{Path(session.launch.model).name} \u2013 nldebug")
        self._headline = "Setting up…", "faint"
        link.poll()  # The code shows even if setup never ends.
        if loaded.recording:
            self.resume()
            self.send("replay", recording=loaded.recording)
        else:
            driver.reset()

    def save(self, path: Path) -> None:
        def saved() -> None:
            self._headline = f"Wrote {path}. Open it here, or with nldebug replay.", "green"

        self._chart.context["driver"].save(path, saved)

    def resume(self) -> None:
        self.send("was reset")

    def report_status(self) -> None:
        assert self.link is not None
        self._reported = self.link.status
        self._chart.context["driver"].report_status()

    def close(self) -> None:
        self.root.tk.call("after", "cancel", self._timer)
        self._close_session()
        if loading := self._loading:
            self._closings.append(in_background(lambda: loading.result().session.close()))
        self.root.destroy()
        self._collector.close()
        sys.setswitchinterval(self._usual_switch)

    # The rest.

    def _close_session(self) -> None:
        if self.link and self.workspace:
            self._closings.append(self.link.close())
            self.workspace.destroy()

    def _pump(self) -> None:
        self._timer = self.root.tk.call(self._schedule_pump)
        if self._loading and self._loading.done():
            loading = self._loading
            self._loading = None
            if error := loading.exception():
                self.send("not loaded", error=error)
            else:
                self.send("loaded", loaded=loading.result())
        if self.link:
            self.link.pump()
        if time.perf_counter() >= self._status_due:
            self._collector.collect_if_grown()
            self._execute()

    def _execute(self) -> None:
        if self._is_executing:  # An action has sent an event, which is taken next.
            return
        self._is_executing = True
        try:
            self._chart.execute()
        finally:
            self._is_executing = False
        if not self._chart.final:
            self._show_state()

    def _show_state(self) -> None:
        self._status_due = time.perf_counter() + STATUS_SECONDS
        states = self.states
        link = self.link
        if (offered := self._enabled_commands()) != self._offered:
            self._offered = offered
            self.toolbar.enable(offered)
            if link:
                link.bus.publish(Offered(offered))
        message = self._headline
        offer = None
        if link and link.user.is_being_asked:
            message = "Waiting for your answer.", "blue"
        elif link and "silent" in states:
            does = "shows where" if link.session.can(SupportsStatements) else "abandons its code"
            waited = f"The model has not answered for {link.silence():.0f} s."
            message = (f"{waited} If it is stuck, Halt {does}.", "amber")
            offer = ("halt", "Halt")
        elif "edited" in states and "reload" in offered:
            names = [path.name for path in self._chart.context["driver"].edits.edited()]
            offer = ("reload", f"{names[0]} has changed: reload") if names else None
        self.banner.say(*message)
        self.banner.offer(offer)
        if link and (mode := next((each for each in states if each in _MODES), None)):
            self.status_bar.show(mode, link.session, link.status)

    def _enabled_commands(self) -> set[str]:
        chart = self._chart
        return {
            transition.event
            for state in self.states
            for transition in chart.statechart.transitions_from(state)
            if transition.event and eval(transition.guard or "True", dict(chart.context))
        }

    def _on_status(self, status: Status) -> None:
        before = self._reported
        if before is None or status.mode != before.mode:
            if status.mode == "travelling":
                self._headline = "Going there. Pause gives up.", "faint"
            elif not status.mode.is_at_rest and "stepping" not in self.states:
                self._headline = "Running. Pause, or wait for a breakpoint.", "faint"
        if before is None or _states_in(status) != _states_in(before):
            self.report_status()

    def _on_stop(self, stop: Stop) -> None:
        assert self.link is not None
        self._headline = headline(self.link.session, stop)
        notice = self._notice
        self._notice = ""
        if notice and stop.reason == "paused":  # It is the cause, such as a condition that failed.
            self._headline = notice, "amber"
        if stop.reason == "reset":
            self._collector.collect_and_freeze()
        agents = [name for hit in stop.hits for name in hit.entities]
        if stop.failure and stop.failure.agent:
            agents = agents or [stop.failure.agent]
        if stop.place and stop.place.agent:
            agents = agents or [stop.place.agent]
        if stop.reason == "change" and self.link.selected:
            agents = [self.link.selected[0], *agents]  # Keep the value that was asked about.
        if agents:
            self.link.select(*dict.fromkeys(agents))
        self.report_status()

    def _on_question(self, asked: Asked) -> None:
        assert self.link is not None and self.workspace is not None
        self.dialog = Dialog(self.workspace, self.link, self.look, asked)

    def _refuse(self, text: str) -> None:
        assert self.link is not None
        self._headline = text, "red"
        self.link.bus.publish(Said(text, "red"))

    def _read_scale(self) -> bool:
        try:
            self.scale = checked_scale(real_number(self.toolbar.scale.get(), "The scale"))
        except BadInput as error:
            self._headline = str(error), "red"
            return False
        return True

    def _ask_for_model(self) -> str:
        return filedialog.askopenfilename(parent=self.root, filetypes=FILE_TYPES) or ""

    def _ask_where_to_save(self) -> str:
        assert self.link is not None
        launch = self.link.session.launch
        name = f"{Path(launch.model).stem}-seed-{launch.seed}.nlreplay"
        ask = filedialog.asksaveasfilename
        return ask(parent=self.root, initialfile=name, defaultextension=".nlreplay") or ""
