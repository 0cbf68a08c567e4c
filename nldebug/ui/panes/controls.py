"""The model's own buttons, sliders, switches, choosers and inputs. Using one is a god event."""

import tkinter as tk
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger.display import ButtonWidget, HasInterface, InputWidget
from nldebug.debugger.events import Stop
from nldebug.debugger.session import Session
from nldebug.debugger.target import RawValue
from nldebug.ui.bus import Commanded
from nldebug.ui.pane import Pane
from nldebug.ui.parts import Field, ScrollingColumn, Words, on_enter, panel, tip, truncated
from nldebug.ui.theme import BODY

REPEAT_SECONDS = 0.05
SHORT_LABEL = 12


class ControlsPane(Pane):
    """The buttons and input widgets of the model's interface."""

    title = "Controls"
    dock = "left"
    starts_hidden = True

    @classmethod
    def suits(cls, session: Session) -> bool:
        return session.can(HasInterface)

    def build(self) -> None:
        self.buttons: dict[str, ttk.Button] = {}
        self.controls: dict[str, Control] = {}
        self._held: set[ButtonWidget] = set()
        self._built: object = None
        self._column: ScrollingColumn | None = None
        self.link.feed(
            lambda target: (target.button_widgets(), target.input_widgets()), self._show, every=0.5
        )
        self.link.bus.on(Stop, self._stopped)

    def set(self, name: str, value: Any) -> None:
        self.attempt(lambda: self.session.set(name, value))

    def _show(self, found: tuple[Sequence[ButtonWidget], Sequence[InputWidget]]) -> None:
        actions, widgets = found
        wanted = actions, [(widget.kind, widget.name, widget.choices) for widget in widgets]
        if wanted != self._built:  # A reset reads the file again.
            self._built = wanted
            self._lay_out(actions, widgets)
        for widget in widgets:
            self.controls[widget.name].update_to(widget)

    def _lay_out(self, actions: Sequence[ButtonWidget], widgets: Sequence[InputWidget]) -> None:
        if self._column:
            self._column.destroy()
        self._column = column = ScrollingColumn(self.body, self.look)
        column.pack(fill="both", expand=True)
        px = self.look.px
        row = panel(column.inside, self.look)
        row.pack(fill="x", padx=px(8), pady=(0, px(4)))
        row.columnconfigure((0, 1), weight=1, uniform="half")
        self.buttons = {}
        place = 0
        for action in actions:
            icon_width = 3 if action.repeats else 0
            span = 1
            if len(action.label) + icon_width > SHORT_LABEL:  # It gets a row of its own.
                span = 2
                place += place % 2
            self.buttons[action.label] = button = ttk.Button(
                row,
                text=truncated(action.label, 26),
                command=partial(self._pressed, action),
                width=1,
            )
            button.configure(padding=px(3))
            if action.repeats:
                ttk.apply_icon(button, "arrow-repeat", size=12)
            button.grid(row=place // 2, column=place % 2, columnspan=span, sticky="ew")
            button.grid_configure(padx=px(2), pady=px(2))
            tip(button, action.code)
            place += span
        self.controls = {
            widget.name: _KINDS[widget.kind](column.inside, self, widget) for widget in widgets
        }
        for control in self.controls.values():
            control.pack(fill="x", padx=px(10), pady=px(3))
        column.adopt(column)
        self.reveal(bool(actions or widgets))

    def _pressed(self, action: ButtonWidget) -> None:
        if action.is_step:
            run = "pause" if self.link.is_running else "real time"
            self.link.bus.publish(Commanded(run if action.repeats else "big step"))
        elif action.repeats:
            self._hold(action, action not in self._held)
            self._repeat(action)
        else:
            self.attempt(lambda: self.session.do(action.code))

    def _hold(self, action: ButtonWidget, held: bool) -> None:
        self._held = self._held | {action} if held else self._held - {action}
        if button := self.buttons.get(action.label):
            button.configure(bootstyle="primary" if held else "neutral")

    def _repeat(self, action: ButtonWidget) -> None:
        def failed(error: BaseException) -> None:
            self._hold(action, False)
            self.show_error(error)

        def again(_: object) -> None:
            self.link.later(REPEAT_SECONDS, lambda: self._repeat(action))

        if action in self._held:
            self.link.call(lambda: self.session.do(action.code), again, failed)

    def _stopped(self, stop: Stop) -> None:
        if stop.reason not in ("steps", "small step"):
            for action in self._held:
                self._hold(action, False)


class Control(tk.Frame):
    """Base of the controls that show and set one of the model's input widgets."""

    def __init__(self, parent: tk.Misc, pane: ControlsPane, widget: InputWidget) -> None:
        super().__init__(parent)
        self.pane = pane
        self.look = pane.look
        self.widget = widget
        self.look.follow(self, lambda colors: self.configure(background=colors.paper))
        self.columnconfigure(0, weight=1)
        name = Words(self, self.look, widget.name, width=1)
        name.grid(row=0, column=0, sticky="ew")
        tip(name, widget.name)
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def show(self) -> None:
        raise NotImplementedError

    def update_to(self, widget: InputWidget) -> None:
        self.widget = widget
        self.show()

    def written(self, value: Any) -> str:
        return value if isinstance(value, str) else self.pane.session.format(value)


class Input(Control):
    """A text field."""

    def build(self) -> None:
        self.add_field(row=1, column=0, sticky="ew", pady=(self.look.px(2), 0))

    def add_field(self, **place: Any) -> None:
        self.field = Field(self, self.look, font=BODY)
        self.field.grid(**place)
        on_enter(self.field, self._entered)
        self.field.bind("<FocusOut>", lambda _: self.show())

    def show(self) -> None:
        if not self.field.has_focus():
            self.field.put(self.written(self.widget.value))

    def _entered(self) -> None:
        self.pane.set(self.widget.name, RawValue(self.field.get()))
        self.pane.focus_set()


class Slider(Input):
    """A slider, with a field for its exact value."""

    def build(self) -> None:
        self.add_field(row=0, column=1)
        self.field.configure(width=5, justify="right", borderwidth=0)
        self._is_held = False
        self._position = tk.DoubleVar(self)
        self.scale = scale = ttk.Scale(self, variable=self._position, command=self._slid, length=1)
        scale.grid(row=1, column=0, columnspan=2, sticky="ew")
        self._shown: InputWidget | None = None
        for sequence in ("<Button-1>", "<B1-Motion>"):
            scale.bind(sequence, self._dragged)
        scale.bind("<ButtonRelease-1>", lambda _: self._let_go())
        for key, notches in (("<Left>", -1), ("<Right>", 1)):
            scale.bind(key, partial(self._nudged, notches))

    def show(self) -> None:
        if self._is_held:
            return
        super().show()
        if (widget := self.widget) != self._shown:
            self._shown = widget
            low, high, _ = widget.bounds or (0, 1, 1)
            self.scale.configure(from_=low, to=high)
            self.scale.state(["!disabled" if widget.bounds else "disabled"])
            self._position.set(widget.value)

    def _snapped(self, value: float) -> float:
        """The nearest of the slider's values, as its decimal increments give it."""
        low, high, increment = self.widget.bounds or (value, value, 0)
        if increment > 0:
            notches = round((value - low) / increment)
            value = float(Decimal(repr(low)) + notches * Decimal(repr(increment)))
        return min(max(value, low), high)

    def _slid(self, _: str) -> None:
        self.field.put(self.written(self._snapped(self._position.get())))

    def _dragged(self, event: Any) -> str:
        if self.widget.bounds:
            self._is_held = True
            self.scale.focus_set()
            self.scale.set(self.scale.get(event.x, event.y))
        return "break"

    def _nudged(self, notches: int, _: object) -> str:
        if self.widget.bounds:
            self._is_held = True
            self.scale.set(self._position.get() + notches * self.widget.bounds[2])
            self._let_go()
        return "break"

    def _let_go(self) -> None:
        if self._is_held:
            self._is_held = False
            self._shown = None
            self.pane.set(self.widget.name, self._snapped(self._position.get()))


class Switch(Control):
    """A switch for true or false."""

    def build(self) -> None:
        self._is_on = is_on = tk.BooleanVar(self)
        self.toggle = ttk.Checkbutton(self, variable=is_on, bootstyle="round toggle")
        self.toggle.configure(command=lambda: self.pane.set(self.widget.name, is_on.get()))
        self.toggle.grid(row=0, column=1)

    def show(self) -> None:
        self._is_on.set(self.widget.value is True)


class Chooser(Control):
    """A list of choices."""

    def build(self) -> None:
        choices = self.widget.choices
        self.box = box = ttk.Combobox(self, state="readonly", width=1)
        box.configure(values=[self.written(choice) for choice in choices])
        box.grid(row=1, column=0, sticky="ew", pady=(self.look.px(2), 0))
        box.bind("<<ComboboxSelected>>", lambda _: self._chosen())
        self._shown: InputWidget | None = None

    def show(self) -> None:
        if self.widget != self._shown:  # Else it could undo a choice that Tk has yet to report.
            self._shown = self.widget
            self.box.set(self.written(self.widget.value))

    def _chosen(self) -> None:
        self._shown = None
        self.pane.set(self.widget.name, self.widget.choices[self.box.current()])


_KINDS: dict[str, type[Control]] = {
    "slider": Slider,
    "switch": Switch,
    "chooser": Chooser,
    "input": Input,
}
