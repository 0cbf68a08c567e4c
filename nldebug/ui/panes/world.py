"""The world: cells, sprites and lines."""

from collections.abc import Callable

import ttkbootstrap as ttk

from nldebug.debugger.pictures import HasWorld, WorldPicture
from nldebug.debugger.session import Session
from nldebug.ui.bus import Selected
from nldebug.ui.painting import world as painting
from nldebug.ui.painting.frames import Camera, Frame
from nldebug.ui.pane import Pane
from nldebug.ui.stage import Stage

FRAME_SECONDS = 1 / 33
FOLLOWING_ZOOM = 2.5


class WorldPane(Pane):
    title = "World"
    dock = "stage"

    @classmethod
    def suits(cls, session: Session) -> bool:
        return session.can(HasWorld)

    def build(self) -> None:
        self.picture: WorldPicture | None = None
        self.followed: str | None = None
        self._is_live = True
        self.stage = stage = Stage(self.body, self.link, self.look, (0, self.look.px(120)))
        stage.pack(fill="both", expand=True)
        stage.compose, stage.on_drag = self._compose, lambda: self._follow(None)
        stage.on_click, stage.on_hover = self._clicked, self._hovered
        stage.on_right_click = lambda x, y: self._clicked(x, y, edit=True)
        self.live_button = self.tool("eye", "Draw while running, or not: it is faster", self._blink)
        self.follow_button = self.tool(
            "crosshair", "Follow the selected agent", self._follow_or_not
        )
        self.tool("zoom-out", "Zoom out (or turn the wheel)", lambda: stage.zoom(-1))
        self.tool("zoom-in", "Zoom in (or turn the wheel)", lambda: stage.zoom(1))
        self.fit_button = self.tool("fullscreen", "Show it all", self._fit)
        feed = self.link.feed(
            lambda target: target.world(),
            self._show,
            self.complain,
            every=FRAME_SECONDS,
            share=0.45,
        )
        feed.is_ready = lambda: not stage.is_behind and (self._is_live or not self.link.is_running)
        self.link.bus.on(Selected, lambda _: stage.repaint())

    def _show(self, picture: WorldPicture) -> None:
        self.picture = picture
        self.stage.extent = picture.cells.shape[1], picture.cells.shape[0]
        self.stage.repaint()

    def _compose(self) -> Callable[[Camera], Frame] | None:
        picture, selected, density = self.picture, self.link.selected, self.look.density
        if picture is None:
            return None
        if self.followed and (place := picture.naming.place(self.followed)):
            self.stage.centre = place[0] - picture.left, picture.top - place[1]
        elif self.followed:
            self.note.say(f"{self.followed} is gone")
            self.followed = None
        return lambda camera: painting.paint(picture, camera, selected, density)

    def _entity_at(self, x: float, y: float) -> str | None:
        if self.picture is None:
            return None
        return painting.entity_at(self.picture, self.stage.camera, x, y, self.look.px(6))

    def _clicked(self, x: float, y: float, edit: bool = False) -> None:
        name = self._entity_at(x, y)
        self.link.select(*[name] if name else [], edit=edit and bool(name))

    def _hovered(self, x: float, y: float) -> None:
        if name := self._entity_at(x, y):
            self.stage.describe(name)

    def _follow_or_not(self) -> None:
        if self.followed or not self.link.selected:
            was_following = self.followed
            self._follow(None)
            self.note.say("" if was_following else "Click an agent first")
            return
        self.stage.magnification = (
            self.stage.magnification or self.stage.camera.scale * FOLLOWING_ZOOM
        )
        self._follow(self.link.selected[0])
        self.stage.repaint()

    def _follow(self, name: str | None) -> None:
        self.followed = name
        self.note.say(f"following {name}" if name else "")

    def _fit(self) -> None:
        self._follow(None)
        self.stage.fit()

    def _blink(self) -> None:
        self._is_live = not self._is_live
        icon = "eye" if self._is_live else "eye-slash"
        ttk.apply_icon(self.live_button, icon, size=13, icon_only=True)
