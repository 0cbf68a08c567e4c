"""A diagram as one image, with its words as captions."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from PIL import Image, ImageDraw

from nldebug.debugger.display import Component, Role
from nldebug.ui.painting.diagram import LONGEST_LABEL, LONGEST_MESSAGE, Box, Diagram, Pin
from nldebug.ui.painting.frames import Camera, Caption, Frame
from nldebug.ui.parts import truncated
from nldebug.ui.theme import Palette

TONES: dict[Role, str] = {
    "internal": "blue",
    "external": "red",
    "confluent": "purple",
    "added": "green",
    "rescheduled": "amber",
}
SMALLEST_TEXT = 0.55
LONGEST_TIME = 8
MOST_BACKGROUND_WIRES = 1500


@dataclass(frozen=True)
class Style:
    """The colours and font of a diagram, and what is highlighted in it."""

    colors: Palette
    family: str
    density: float
    selected: Collection[str]
    pointed: str | None
    """The path of the component or port under the pointer."""


def paint(diagram: Diagram, camera: Camera, style: Style) -> Frame:
    return _Painting(diagram, camera, style).frame()


def _subtitle(component: Component) -> str:
    if component.children is not None:
        return f"{component.left_out:,} inside" if component.left_out else "empty"
    time = component.next_time
    if time is None or math.isinf(time):
        return "passive"
    texts = (f"{time:.{digits}g}" for digits in range(7, 0, -1))
    text = next(text for text in texts if len(text) <= LONGEST_TIME)
    return f"next {text}" if float(text) == time else f"next ~{text}"


class _Painting:
    """Paints one frame of a diagram."""

    def __init__(self, diagram: Diagram, camera: Camera, style: Style) -> None:
        self._diagram = diagram
        self._camera = camera
        self._style = style
        self._colors = style.colors
        self._oversampling = oversampling = 2 if style.density < 2 else 1
        size = camera.width * oversampling, camera.height * oversampling
        self._image = Image.new("RGB", size, style.colors.chrome)
        self._draw = ImageDraw.Draw(self._image)
        self._unit = camera.scale * oversampling
        self._line_width = round(oversampling * style.density)
        self._captions: list[Caption] = []

    def frame(self) -> Frame:
        boxes = [box for box in self._diagram.boxes.values() if self._is_in_view(box)]
        for box in boxes:
            if box.inside:
                self._container(box)
        highlighted = self._background_wires()
        for box in boxes:
            if not box.inside:
                self._card(box)
        for wire, color in highlighted:
            self._wire(wire, color, 2)
        seen = {box.component.path for box in boxes}
        pins = [pin for pin in self._diagram.pins.values() if pin.owner in seen]
        for pin in pins:
            self._pin(pin)
        for pin in pins:
            if pin.port.message is not None:
                self._message(pin)
        return Frame(self._image.reduce(self._oversampling), captions=self._captions)

    def _is_in_view(self, box: Box) -> bool:
        camera = self._camera
        left, top = camera.to_screen(box.x - 8, box.y)
        right, bottom = camera.to_screen(box.x + box.width + 8, box.y + box.height)
        return bool(right > 0 and bottom > 0 and left < camera.width and top < camera.height)

    def _rounded(
        self, box: tuple[float, ...], radius: float, fill: str, outline: str, weight: float = 1
    ) -> None:
        corners = (*self._camera.to_screen(*box[:2]), *self._camera.to_screen(*box[2:]))
        snapped = [round(each) * self._oversampling for each in corners]
        snapped[2:] = max(snapped[2] - 1, snapped[0]), max(snapped[3] - 1, snapped[1])
        self._draw.rounded_rectangle(
            snapped, round(radius * self._unit), fill, outline, round(weight * self._line_width)
        )

    def _write(
        self, x: float, y: float, text: str, color: str, size: float, anchor: str, slant: str = ""
    ) -> None:
        scale = self._camera.scale
        if scale / self._style.density >= SMALLEST_TEXT:
            across, down = self._camera.to_screen(x, y)
            font = self._style.family, -round(size * scale), slant or "roman"
            self._captions.append(Caption(round(across), round(down), text, color, font, anchor))

    def _outline(self, box: Box, fill: str, radius: float) -> None:
        colors = self._colors
        component = box.component
        edges = box.x, box.y, box.x + box.width, box.y + box.height
        if component.path in self._style.selected:
            halo = tuple(edge + by for edge, by in zip(edges, (-4, -4, 4, 4), strict=True))
            self._rounded(halo, radius + 3, colors.wash(colors.amber, 0.25), colors.amber, 2)
        if component.role:
            tone = getattr(colors, TONES[component.role])
            self._rounded(edges, radius, colors.wash(tone, 0.22), tone, 2)
        else:
            self._rounded(
                edges, radius, fill, colors.wash(colors.faint, 0.3 if box.inside else 0.7)
            )

    def _container(self, box: Box) -> None:
        colors = self._colors
        component = box.component
        self._outline(box, colors.paper, 9)
        label = truncated(component.label, LONGEST_LABEL)
        self._write(box.x + 14, box.y + 15, label, colors.ink, 12, "w", "italic")
        if component.left_out:
            more = f"and {component.left_out:,} more"
            self._write(box.x + box.width - 14, box.y + 15, more, colors.faint, 11, "e")

    def _card(self, box: Box) -> None:
        colors = self._colors
        component = box.component
        self._outline(box, colors.chrome, 6)
        x = box.x + box.width / 2
        y = box.y + box.height / 2
        slant = "" if component.children is None else "italic"
        label = truncated(component.label, LONGEST_LABEL)
        self._write(x, y - 8, label, colors.ink, 12, "center", slant)
        tone = colors.ink if component.role == "rescheduled" else colors.faint
        self._write(x, y + 9, _subtitle(component), tone, 11, "center")

    def _background_wires(self) -> list[tuple[tuple[str, str], str]]:
        """Draw the wires that lie behind the cards. Give those that go in front."""
        pins = self._diagram.pins
        picture = self._diagram.picture
        colors = self._colors
        marked = {self._style.pointed, *self._style.selected} - {picture.root.path}
        quiet = colors.wash(colors.faint, 0.45)
        highlighted = []
        for count, wire in enumerate(picture.wires):
            source = pins[wire[0]]
            target = pins[wire[1]]
            if wire in picture.carrying:
                highlighted.append((wire, colors.amber))
            elif not picture.carrying and marked & {*wire, source.owner, target.owner}:
                is_outgoing = marked & {wire[0], source.owner}
                highlighted.append((wire, colors.purple if is_outgoing else colors.green))
            elif count < MOST_BACKGROUND_WIRES:
                self._wire(wire, quiet, 1)
        return highlighted

    def _wire(self, wire: tuple[str, str], color: str, weight: float) -> None:
        corners = (self._camera.to_screen(*corner) for corner in self._diagram.route(wire))
        points = [
            (round(x) * self._oversampling, round(y) * self._oversampling) for x, y in corners
        ]
        width = round(weight * self._line_width)
        for (x1, y1), (x2, y2) in pairwise(points):
            box = min(x1, x2), min(y1, y2), max(x1, x2) + width - 1, max(y1, y2) + width - 1
            self._draw.rectangle(box, color)

    def _pin(self, pin: Pin) -> None:
        x, y = (each * self._oversampling for each in self._camera.to_screen(pin.x, pin.y))
        radius = (6 if pin.port.path == self._style.pointed else 4.5) * self._unit
        color = self._colors.green if pin.port.is_input else self._colors.purple
        self._draw.ellipse((x - radius, y - radius, x + radius, y + radius), color)

    def _message(self, pin: Pin) -> None:
        colors = self._colors
        box = pin.message_box
        # Text lies over the image, so what the message covers has to go.
        (left, top), (right, bottom) = (self._camera.to_screen(*at) for at in (box[:2], box[2:]))
        reach = 30 * self._camera.scale, 4 * self._camera.scale
        self._captions = [
            each
            for each in self._captions
            if not (left - reach[0] < each.x < right + reach[0])
            or not (top - reach[1] < each.y < bottom + reach[1])
        ]
        self._rounded(box, 5, colors.wash(colors.amber, 0.25), colors.amber)
        text = truncated(pin.port.message or "", LONGEST_MESSAGE)
        self._write((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, text, colors.ink, 10, "center")
