"""A picture that can be zoomed, dragged and pointed at.

The picture is one image, painted on another thread. Text lies over it as canvas items, in the
system's own fonts.
"""

import tkinter as tk
from collections.abc import Callable
from typing import Any

from PIL import Image, ImageTk

from nldebug.debugger.target import Entity
from nldebug.ui.painting.frames import Camera, Caption, Frame
from nldebug.ui.parts import Words, on_right_click, on_wheel, panel, truncated
from nldebug.ui.session_link import SessionLink
from nldebug.ui.theme import SMALL, STRONG, Theme
from nldebug.ui.values import brief, own_first

ZOOM_STEP = 1.25
HOVER_MILLISECONDS = 200
MOST_TIP_LINES = 14


class ImageCanvas(tk.Canvas):
    """Shows frames, reusing its image and its text items."""

    def __init__(
        self, parent: tk.Misc, look: Theme, surface: str = "paper", **options: Any
    ) -> None:
        super().__init__(parent, highlightthickness=0, **options)
        look.follow(self, lambda colors: self.configure(background=getattr(colors, surface)))
        self._image = self.create_image(0, 0, anchor="nw")
        self._photo: ImageTk.PhotoImage | None = None
        self._photo_size = self._corner = (0, 0)
        self._items: dict[Caption, int] = {}
        self.frame = Frame(None)
        self.frames_shown = 0

    def show(self, frame: Frame) -> None:
        image = frame.image or Image.new("RGBA", (1, 1))
        if self._photo is None or image.size != self._photo_size:
            self._photo = ImageTk.PhotoImage(image, master=self)
            self._photo_size = image.size
            self.itemconfigure(self._image, image=self._photo)
        else:
            self._photo.paste(image)
        if frame.corner != self._corner:
            self._corner = frame.corner
            self.coords(self._image, *frame.corner)
        before = self._items
        self._items = {
            each: before.pop(each, 0) or self._write(each) for each in dict.fromkeys(frame.captions)
        }
        if before:
            self.delete(*before.values())
        self.frame = frame
        self.frames_shown += 1

    def _write(self, caption: Caption) -> int:
        x, y, text, color, font, anchor = caption
        return self.create_text(x, y, text=text, fill=color, font=font, anchor=anchor)


class ZoomCanvas(ImageCanvas):
    """An image canvas with a camera, the mouse's gestures, and a tooltip."""

    def __init__(
        self, parent: tk.Misc, link: SessionLink, look: Theme, scales: tuple[float, float]
    ) -> None:
        """`scales` bounds the scale at which a whole picture is fitted."""
        super().__init__(parent, look, "chrome", width=1, height=1)
        self._link = link
        self._look = look
        self._scales = scales
        self.camera = Camera()
        self.magnification: float | None = None
        """None fits the whole picture."""
        self.centre: tuple[float, float] | None = None
        self.extent = 1.0, 1.0
        self.compose: Callable[[], Callable[[Camera], Frame] | None] = lambda: None
        """Gives the function that paints the next frame, on the painter's thread."""
        self.on_click: Callable[[float, float], object] = lambda x, y: None
        self.on_double_click = self.on_right_click = self.on_hover = self.on_click
        self.on_drag: Callable[[], object] = lambda: None
        self.on_leave = self.on_drag
        self.can_pan: Callable[[], bool] = lambda: True
        self.is_behind = self._is_painting = self._has_dragged = False
        self._pointer = (0, 0)
        self._hover_timer = ""
        self._hover_number = 0
        self.tip = panel(self, look, "rule", padx=1, pady=1)
        self.tip_title, self.tip_text = (
            Words(self.tip, look, font=font, padx=look.px(8), pady=look.px(3))
            for font in (STRONG, SMALL)
        )
        self.tip_title.pack(fill="x")
        self._bind_mouse()
        look.follow(self, lambda _: self.repaint())

    def repaint(self) -> None:
        """Paint the newest state next. Whatever came between is dropped."""
        self.is_behind = self._is_painting
        if self._is_painting or (paint := self.compose()) is None:
            return
        camera = self._next_camera()
        self._is_painting = True

        def painted(frame: Frame | BaseException) -> None:
            self._is_painting = False
            if self.is_behind:
                self.repaint()
            if isinstance(frame, Frame):
                self.camera = camera
                self.show(frame)
            else:
                self._link.show_error(frame)

        self._link.when_done(self._link.painter.submit(lambda: paint(camera)), painted, painted)

    def fit(self) -> None:
        self.magnification = self.centre = None
        self.repaint()

    def zoom(self, notches: int, at: tuple[float, float] | None = None) -> None:
        """Closer for a positive number, keeping the point `at` where it is."""
        camera = self._next_camera()
        middle = camera.width / 2, camera.height / 2
        at = at or middle
        fixed = camera.to_picture(*at)
        least = min(self._fitting_scale(), self._whole_scale()) / 2
        self.magnification = scale = min(
            max(camera.scale * ZOOM_STEP**notches, least), self._scales[1] * 3
        )
        self.centre = fixed[0] + (middle[0] - at[0]) / scale, fixed[1] + (middle[1] - at[1]) / scale
        self.repaint()

    def describe(self, name: str) -> None:
        """Show an entity's variables and connections beside the pointer."""
        hover_number = self._hover_number
        session = self._link.session

        def read(target: Any) -> str:
            entity = target.inspect(name)
            if not isinstance(entity, Entity):
                return ""
            variables = entity.variables
            lines = [f"{n}:  {brief(session, variables[n])}" for n in own_first(target, variables)]
            joined = [f"{label}:  {', '.join(to[:9])}" for label, to in entity.connections.items()]
            return "\n".join([*lines[: MOST_TIP_LINES - min(len(joined), 5)], *joined])

        def show(text: str) -> None:
            if hover_number == self._hover_number:
                self.explain(name, text)

        self._link.when_done(session.read(read), show, lambda _: None)

    def explain(self, title: str, text: str) -> None:
        self.tip_title.say(truncated(title, 60))
        self.tip_text.say("\n".join(truncated(x, 60) for x in text.splitlines()[:MOST_TIP_LINES]))
        if text:
            self.tip_text.pack(fill="x")
        else:
            self.tip_text.pack_forget()
        self.tip.update_idletasks()
        (x, y) = self._pointer
        gap = self._look.px(14)
        width = self.tip.winfo_reqwidth()
        height = self.tip.winfo_reqheight()
        fits = x + gap + width < self.winfo_width() or x < self.winfo_width() / 2
        top = max(min(y + gap, self.winfo_height() - height), 0)
        self.tip.place(x=x + gap if fits else x - gap - width, y=top)

    def destroy(self) -> None:
        self._forget_hover()
        super().destroy()

    def _whole_scale(self) -> float:
        margin = 2 * self._look.px(8)
        width = self.winfo_width() - margin
        height = self.winfo_height() - margin
        return max(min(width / self.extent[0], height / self.extent[1]), 1e-3)

    def _fitting_scale(self) -> float:
        return min(max(self._whole_scale(), self._scales[0]), self._scales[1])

    def _next_camera(self) -> Camera:
        width = self.winfo_width()
        height = self.winfo_height()
        scale = self.magnification or self._fitting_scale()
        if self.centre:
            x, y = (min(max(at, 0), end) for at, end in zip(self.centre, self.extent, strict=True))
            return Camera(width, height, scale, width / 2 - x * scale, height / 2 - y * scale)
        left = (width - self.extent[0] * scale) / 2
        top = (height - self.extent[1] * scale) / 2
        margin = self._look.px(8)
        return Camera(width, height, scale, round(max(left, margin)), round(max(top, margin)))

    def _bind_mouse(self) -> None:
        self.bind("<Configure>", lambda _: self.repaint())
        self.bind("<Button-1>", self._pressed)
        self.bind("<B1-Motion>", self._dragged)
        self.bind("<ButtonRelease-1>", lambda e: self._has_dragged or self.on_click(e.x, e.y))
        self.bind("<Double-Button-1>", lambda event: self.on_double_click(event.x, event.y))
        self.bind("<Motion>", self._moved)
        self.bind("<Leave>", lambda _: self._left())
        on_right_click(self, self._right_clicked)
        on_wheel(self, lambda notches, event: self.zoom(-notches, (event.x, event.y)))

    def _left(self) -> None:
        self._forget_hover()
        self.on_leave()

    def _right_clicked(self, event: Any) -> None:
        self._forget_hover()
        self.on_right_click(event.x, event.y)

    def _pressed(self, event: Any) -> None:
        self._forget_hover()
        self.focus_set()
        self._pointer = (event.x, event.y)
        self._has_dragged = False

    def _dragged(self, event: Any) -> None:
        across = event.x - self._pointer[0]
        down = event.y - self._pointer[1]
        if self._has_dragged or (abs(across) + abs(down) > self._look.px(5) and self.can_pan()):
            camera = self._next_camera()
            self.magnification = camera.scale
            self.centre = camera.to_picture(camera.width / 2 - across, camera.height / 2 - down)
            self._pointer = (event.x, event.y)
            self._has_dragged = True
            self.on_drag()
            self.repaint()

    def _moved(self, event: Any) -> None:
        self._forget_hover()
        self._pointer = event.x, event.y
        self._hover_timer = self.after(HOVER_MILLISECONDS, self.on_hover, event.x, event.y)

    def _forget_hover(self) -> None:
        self._hover_number += 1
        self.tip.place_forget()
        if self._hover_timer:
            self.after_cancel(self._hover_timer)
            self._hover_timer = ""
