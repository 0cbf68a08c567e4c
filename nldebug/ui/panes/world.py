"""The world: cells, sprites and lines."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import ttkbootstrap as ttk

from nldebug.debugger.capabilities import SupportsSnapshots
from nldebug.debugger.display import HasWorld, WorldPicture
from nldebug.debugger.events import Status
from nldebug.debugger.session import Session
from nldebug.debugger.user import Mouse
from nldebug.ui.bus import Previewed, Rewritten, Selected
from nldebug.ui.frame_cache import FrameCache
from nldebug.ui.painting import world as painting
from nldebug.ui.painting.frames import Camera, Frame
from nldebug.ui.pane import Pane
from nldebug.ui.values import moment_of
from nldebug.ui.zoom_canvas import ZoomCanvas

FRAME_SECONDS = 1 / 33
FOLLOWING_ZOOM = 2.5
BYTES_PER_AGENT = 130


class WorldPane(Pane):
    """A picture of the world, in which agents can be selected and followed."""

    title = "World"
    dock = "centre"

    @classmethod
    def suits(cls, session: Session) -> bool:
        return session.can(HasWorld)

    def build(self) -> None:
        self.picture: WorldPicture | None = None
        self.followed: str | None = None
        self._is_live = True
        self._cache: FrameCache[WorldPicture] = FrameCache()
        self._is_previewing = False
        self.canvas = canvas = ZoomCanvas(self.body, self.link, self.look, (0, self.look.px(120)))
        canvas.pack(fill="both", expand=True)
        canvas.compose = self._compose
        canvas.on_drag = lambda: self._follow(None)
        canvas.on_click = self._clicked
        canvas.on_hover = self._hovered
        canvas.on_right_click = lambda x, y: self._clicked(x, y, edit=True)
        self.live_button = self.tool(
            "eye", "Draw while running, or not: it is faster", self._toggle_live
        )
        self.follow_button = self.tool(
            "crosshair", "Follow the selected agent", self._toggle_following
        )
        self.tool("zoom-out", "Zoom out (or turn the wheel)", lambda: canvas.zoom(-1))
        self.tool("zoom-in", "Zoom in (or turn the wheel)", lambda: canvas.zoom(1))
        self.tool("fullscreen", "Show it all", self._fit)
        self._feed = feed = self.link.feed(
            lambda target: (moment_of(target), target.world()),
            self._was_read,
            self.show_error,
            every=FRAME_SECONDS,
            share=0.45,
        )
        feed.is_ready = lambda: not canvas.is_behind and (self._is_live or not self.link.is_running)
        self.link.bus.on(Selected, lambda _: canvas.repaint())
        self.link.bus.on(Previewed, self._previewed)
        self.link.bus.on(Rewritten, lambda event: self._cache.forget_from(event.step))
        ModelMouse(self)

    def _was_read(self, found: tuple[tuple[int, str | None], WorldPicture]) -> None:
        (step, inside), picture = found
        if not (inside or self.session.can(SupportsSnapshots)):
            agents = len(picture.sprites.x) + len(picture.lines.ends) + len(picture.labels)
            pixels = picture.cells.size
            if picture.drawing:
                pixels += math.prod(picture.drawing.size)
            self._cache.add(step, picture, 4 * pixels + BYTES_PER_AGENT * agents)
        if not self._is_previewing:
            self._show(picture)

    def _previewed(self, event: Previewed) -> None:
        self._is_previewing = event.step is not None
        if event.step is None:
            self._follow(self.followed)
            self._feed.refresh()
        elif near := self._cache.around(event.step):
            self.note.say(f"preview: step {near[0][0]:,}")
            self._show(near[0][1])

    def _show(self, picture: WorldPicture) -> None:
        self.picture = picture
        self.canvas.extent = picture.cells.shape[1], picture.cells.shape[0]
        self.canvas.repaint()

    def _compose(self) -> Callable[[Camera], Frame] | None:
        picture = self.picture
        selected = self.link.selected
        density = self.look.density
        if picture is None:
            return None
        if self.followed and (place := picture.naming.place(self.followed)):
            self.canvas.centre = place[0] - picture.left, picture.top - place[1]
        elif self.followed:
            self.note.say(f"{self.followed} is gone")
            self.followed = None
        return lambda camera: painting.paint(picture, camera, selected, density)

    def _entity_at(self, x: float, y: float) -> str | None:
        if self.picture is None:
            return None
        return painting.entity_at(self.picture, self.canvas.camera, x, y, self.look.px(6))

    def _clicked(self, x: float, y: float, edit: bool = False) -> None:
        if name := self._entity_at(x, y):
            self.link.select(name, edit=edit)
        else:
            self.link.select()

    def _hovered(self, x: float, y: float) -> None:
        if name := self._entity_at(x, y):
            self.canvas.describe(name)

    def _toggle_following(self) -> None:
        if self.followed or not self.link.selected:
            was_following = self.followed
            self._follow(None)
            self.note.say("" if was_following else "Click an agent first")
            return
        self.canvas.magnification = (
            self.canvas.magnification or self.canvas.camera.scale * FOLLOWING_ZOOM
        )
        self._follow(self.link.selected[0])
        self.canvas.repaint()

    def _follow(self, name: str | None) -> None:
        self.followed = name
        self.note.say(f"following {name}" if name else "")

    def _fit(self) -> None:
        self._follow(None)
        self.canvas.fit()

    def _toggle_live(self) -> None:
        self._is_live = not self._is_live
        icon = "eye" if self._is_live else "eye-slash"
        ttk.apply_icon(self.live_button, icon, size=13, icon_only=True)


class ModelMouse:
    """The mouse over the world, as the model reads it.

    In a run, a click stays down until a whole step has passed, so that no click is too quick.
    """

    def __init__(self, pane: WorldPane) -> None:
        self._pane = pane
        self._link = pane.link
        canvas = pane.canvas
        self._mouse = Mouse()
        self._held_until: int | None = None
        canvas.can_pan = lambda: not self._link.user.is_watched
        for sequence in ("<Motion>", "<B1-Motion>", "<Leave>"):
            canvas.bind(sequence, self._moved, add=True)
        for sequence in ("<Button-1>", "<Double-Button-1>"):
            canvas.bind(sequence, self._pressed, add=True)
        canvas.bind("<ButtonRelease-1>", lambda _: self._update(down=False), add=True)
        self._link.bus.on(Status, lambda _: self._update())

    def _moved(self, event: Any) -> None:
        canvas = self._pane.canvas
        picture = self._pane.picture
        across, down = canvas.camera.to_picture(event.x, event.y)
        is_over = event.type.name != "Leave" and 0 <= across < canvas.extent[0]
        if picture and is_over and 0 < down <= canvas.extent[1]:
            self._update(x=picture.left + across, y=picture.top - down, inside=True)
        else:
            self._update(inside=False)

    def _pressed(self, event: Any) -> None:
        self._moved(event)
        if self._mouse.inside:
            self._update(down=True)
            self._held_until = self._link.session.step + 2

    def _update(self, **changes: Any) -> None:
        link = self._link
        self._mouse = replace(self._mouse, **changes)
        if not link.is_running or link.status.step >= (self._held_until or 0):
            self._held_until = None
        if self._mouse.down or self._held_until is None:
            link.user.pointer = self._mouse
