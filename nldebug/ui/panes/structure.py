"""The structure: components, ports and connections, and what each small step did to them."""

from collections.abc import Callable
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger import describe
from nldebug.debugger.capabilities import SupportsInjection
from nldebug.debugger.display import HasStructure, StructurePicture
from nldebug.debugger.session import Session
from nldebug.debugger.target import RawValue
from nldebug.prompt.table import real_number
from nldebug.ui.bus import Said, Selected
from nldebug.ui.painting import structure as painting
from nldebug.ui.painting.diagram import Diagram, Pin
from nldebug.ui.painting.frames import Camera, Frame
from nldebug.ui.pane import Pane
from nldebug.ui.parts import Field, Words, icon_button, on_enter, panel, truncated
from nldebug.ui.theme import BODY, SMALL, STRONG
from nldebug.ui.zoom_canvas import ZoomCanvas

MOST_COMPONENTS = 200
HINT = "Click a green port to inject. Right-click a model to change it."


class StructurePane(Pane):
    """A diagram of components, in which an input port can be clicked to inject."""

    title = "Structure"
    dock = "centre"

    @classmethod
    def suits(cls, session: Session) -> bool:
        return session.can(HasStructure)

    def build(self) -> None:
        look = self.look
        link = self.link
        self.picture: StructurePicture | None = None
        self.diagram: Diagram | None = None
        self._folded: frozenset[str] = frozenset()
        self._pointed: str | None = None
        self._port = ""
        self._must_centre = False
        self._family = ttk.nametofont(BODY).actual("family")
        self._footer = panel(self.body, look, padx=look.px(10), pady=look.px(3))
        self._footer.pack(side="bottom", fill="x")
        self._keys = {role: Words(self._footer, look, font=SMALL) for role in painting.TONES}
        self.caption = Words(self._footer, look, HINT, "faint", width=1)
        self.caption.pack(side="left", fill="x", expand=True)
        self.canvas = canvas = ZoomCanvas(
            self.body, link, look, (0.72 * look.density, 1.1 * look.density)
        )
        canvas.pack(fill="both", expand=True)
        canvas.compose = self._compose
        canvas.on_leave = lambda: self._point_at(None)
        canvas.on_click = self._clicked
        canvas.on_double_click = self._double_clicked
        canvas.on_hover = self._hovered
        canvas.on_right_click = self._right_clicked
        self._build_form()
        self.tool("zoom-out", "Zoom out (or turn the wheel)", lambda: canvas.zoom(-1))
        self.tool("zoom-in", "Zoom in (or turn the wheel)", lambda: canvas.zoom(1))
        self.tool("fullscreen", "Back to the start", canvas.fit)
        self._feed = link.feed(self._read, self._show, self.show_error, every=0.2)
        self._feed.is_ready = lambda: not canvas.is_behind
        link.bus.on(Selected, self._selected)

    def _build_form(self) -> None:
        look = self.look
        self._form = form = panel(self.body, look, padx=look.px(10), pady=look.px(4))
        self._form_title = Words(form, look, font=STRONG)
        self.value = Field(form, look, "value")
        self.time = Field(form, look, "now", width=8)
        button = ttk.Button(form, text="Inject", bootstyle="primary", command=self._inject)
        button.configure(padding=(look.px(10), look.px(2)))
        close = icon_button(form, look, "x-lg", "Close (Escape)", self._close_form)
        for each in (
            self._form_title,
            self.value,
            Words(form, look, "at"),
            self.time,
            button,
            close,
        ):
            each.pack(side="left", fill="x", expand=each is self.value, padx=(0, look.px(6)))
        for field in (self.value, self.time):
            on_enter(field, self._inject)
            field.bind("<Escape>", lambda _: self._close_form())

    def _read(self, target: Any) -> StructurePicture:
        wanted = self.link.selected[:MOST_COMPONENTS]
        stop = self.session.last_stop
        is_fresh = self.session.status.mode.is_at_rest and not stop.abandoned
        after = stop.small_step.name if stop.small_step and is_fresh else None
        picture: StructurePicture = target.structure(MOST_COMPONENTS, wanted, self._folded, after)
        return picture

    def _show(self, picture: StructurePicture) -> None:
        self.picture = picture
        removed = f" Removed: {describe.names(list(picture.removed))}." if picture.removed else ""
        self.caption.say(picture.caption + removed or HINT, "ink" if picture.caption else "faint")
        for role, key in self._keys.items():
            text = f"\u25a0 {picture.legend[role]}" if role in picture.legend else ""
            if text != key.text:
                key.say(text, painting.TONES[role])
                if text:
                    key.pack(side="right", padx=(self.look.px(8), 0))
                else:
                    key.pack_forget()
        self.canvas.repaint()

    def _compose(self) -> Callable[[Camera], Frame] | None:
        if self.picture is None:
            return None
        canvas = self.canvas
        look = self.look
        room = (each / look.density - 16 for each in (canvas.winfo_width(), canvas.winfo_height()))
        self.diagram = diagram = Diagram(self.picture, *room)
        canvas.extent = diagram.extent
        if self._must_centre and (box := diagram.boxes.get(next(iter(self.link.selected), ""))):
            self._must_centre = False
            x, y = canvas.camera.to_screen(box.x, box.y)
            if not (0 <= x < canvas.camera.width - 40 and 0 <= y < canvas.camera.height - 20):
                canvas.centre = box.x + box.width / 2, box.y + box.height / 2
        selected = set(self.link.selected)
        style = painting.Style(look.palette, self._family, look.density, selected, self._pointed)
        return lambda camera: painting.paint(diagram, camera, style)

    def _selected(self, _: Selected) -> None:
        self._must_centre = True
        self._feed.refresh()

    def _under(self, x: float, y: float) -> tuple[Pin | None, Pin | None, str | None]:
        """The port, the port whose message, and the component that are under a pixel."""
        if (diagram := self.diagram) is None:
            return None, None, None
        at = self.canvas.camera.to_picture(x, y)
        box = diagram.box_at(*at)
        return diagram.pin_at(*at), diagram.message_at(*at), box.component.path if box else None

    def _point_at(self, path: str | None) -> None:
        if path != self._pointed:
            self._pointed = path
            self.canvas.repaint()

    def _hovered(self, x: float, y: float) -> None:
        pin, sender, path = self._under(x, y)
        if sender:
            self.canvas.explain(sender.port.path, sender.port.message or "")
        elif pin and self.picture:
            port = pin.port.path
            lines = [f"from {source}" for source, target in self.picture.wires if target == port]
            lines += [f"to {target}" for source, target in self.picture.wires if source == port]
            kind = "input" if pin.port.is_input else "output"
            self.canvas.explain(f"{pin.port.label} ({kind})", "\n".join(lines) or "not connected")
        elif path and self.diagram and (box := self.diagram.boxes[path]):
            is_on_title = self.canvas.camera.to_picture(x, y)[1] - box.y < 26
            path = path if is_on_title or not box.inside else None
            if path:
                self.canvas.describe(path)
        self._point_at(pin.port.path if pin else path)

    def _clicked(self, x: float, y: float) -> None:
        pin, sender, path = self._under(x, y)
        if sender:
            self.link.bus.publish(Said(f"{sender.port.path}: {sender.port.message}"))
        elif pin and pin.port.is_input and self.session.can(SupportsInjection):
            self._port = pin.port.path
            self._form_title.say(truncated(self._port, 40))
            self._form.pack(side="bottom", fill="x", before=self.canvas)
            self._form.after_idle(self.value.focus_set)
            self._footer.pack_forget()
        elif path:
            self.link.select(path)
        else:
            self.link.select()

    def _double_clicked(self, x: float, y: float) -> None:
        if path := self._under(x, y)[2]:
            self._folded ^= {path}
            self._feed.refresh()

    def _right_clicked(self, x: float, y: float) -> None:
        if path := self._under(x, y)[2]:
            self.link.select(path, edit=True)

    def _inject(self) -> None:
        port = self._port
        value = RawValue(self.value.get())
        time = self.time.get().strip()

        def inject() -> None:
            self.session.inject(port, value, at=real_number(time, "The time") if time else None)

        self.attempt(inject, self._close_form)

    def _close_form(self) -> None:
        self.show_error(None)
        self._footer.pack(side="bottom", fill="x", before=self.canvas)
        self._form.pack_forget()
        self.canvas.focus_set()
