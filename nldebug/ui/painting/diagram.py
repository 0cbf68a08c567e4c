"""Where the components of a structure go: in rows, inside their parents."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from nldebug.debugger.display import Component, PortView, StructurePicture

LETTER = 7.2
LONGEST_LABEL = 22
LONGEST_MESSAGE = 18
MESSAGE_HEIGHT = 15
PITCH = 13
HEADER = 30
MARGIN = 36
LANES = 0, -6, 6, -3, 3
GAP_ACROSS = 46
GAP_DOWN = 28


@dataclass
class Box:
    """A component's rectangle, with those of its children."""

    component: Component
    width: float
    height: float
    x: float = 0
    y: float = 0
    floor: float = 0
    """How far below its top its row ends."""
    inside: list[Box] = field(default_factory=list)

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x <= self.width and 0 <= y - self.y <= self.height

    def walk(self) -> Iterator[Box]:
        """This box and all in it, parents first."""
        stack = [self]
        while stack:
            yield (box := stack.pop())
            stack += reversed(box.inside)


@dataclass(frozen=True)
class Pin:
    """A port's position on the edge of its component."""

    port: PortView
    owner: str
    x: float
    y: float
    message_top: float

    @property
    def message_box(self) -> tuple[float, float, float, float]:
        """Beneath the port and its own component, where it hides no other."""
        width = min(len(self.port.message or ""), LONGEST_MESSAGE) * 6.4 + 10
        left = self.x - 8 if self.port.is_input else self.x + 8 - width
        return left, self.message_top, left + width, self.message_top + MESSAGE_HEIGHT


class Diagram:
    """The layout of a structure: its boxes, its pins, and the routes of its wires."""

    def __init__(self, picture: StructurePicture, width: float, height: float) -> None:
        """The rows fill this width, or if there is too much for that, keep to this shape."""
        self.picture = picture
        root = _box(picture.root, width - 2 * PITCH, max(width, 1) / max(height, 1))
        root.x = PITCH
        root.y = 4
        self.extent = root.width + 2 * PITCH, root.height + 8
        self.boxes: dict[str, Box] = {}
        self.pins: dict[str, Pin] = {}
        for box in root.walk():
            self.boxes[box.component.path] = box
            for child in box.inside:
                child.x = child.x + box.x
                child.y = child.y + box.y
            self._pin(box)
        self._degrees = Counter(end for wire in picture.wires for end in wire)
        hubs = dict.fromkeys(map(self._hub, picture.wires))
        self._lanes = {hub: LANES[place % len(LANES)] for place, hub in enumerate(hubs)}

    def route(self, wire: tuple[str, str]) -> list[tuple[float, float]]:
        """Along the gaps between the boxes. The wires that meet at one port share a lane."""
        source = self.pins[wire[0]]
        target = self.pins[wire[1]]
        hub = self._hub(wire)
        lane = self._lanes[hub]
        out = source.x + 14 + lane
        back = target.x - 14 + lane
        start = (source.x, source.y)
        end = (target.x, target.y)
        if 0 < target.x - source.x <= GAP_ACROSS + 1:
            across = out if hub == wire[0] else back
            return [start, (across, source.y), (across, target.y), end]
        is_child = {source: not source.port.is_input, target: target.port.is_input}
        spoke = max((source, target), key=lambda pin: (is_child[pin], pin.port.path != hub))
        box = self.boxes[spoke.owner]
        level = box.y + box.floor + GAP_DOWN / 2 + lane
        return [start, (out, source.y), (out, level), (back, level), (back, target.y), end]

    def _hub(self, wire: tuple[str, str]) -> str:
        return max(wire, key=self._degrees.__getitem__)

    def box_at(self, x: float, y: float) -> Box | None:
        return next((box for box in reversed(self.boxes.values()) if box.holds(x, y)), None)

    def pin_at(self, x: float, y: float) -> Pin | None:
        near = (p for p in self.pins.values() if abs(p.x - x) <= 8 and abs(p.y - y) <= PITCH / 2)
        return next(near, None)

    def message_at(self, x: float, y: float) -> Pin | None:
        for pin in reversed(self.pins.values()):
            left, top, right, bottom = pin.message_box
            if pin.port.message is not None and left <= x <= right and top <= y <= bottom:
                return pin
        return None

    def _pin(self, box: Box) -> None:
        for is_input, x in ((True, box.x), (False, box.x + box.width)):
            side = [each for each in box.component.ports if each.is_input == is_input]
            centred = (box.height - PITCH * (len(side) - 1)) / 2
            first = box.y + (HEADER - 6 if box.inside else centred)
            top = first + PITCH * len(side) if box.inside else box.y + box.height - 2
            for place, port in enumerate(side):
                y = first + place * PITCH
                self.pins[port.path] = Pin(port, box.component.path, x, y, top)
                if port.message is not None:
                    top += MESSAGE_HEIGHT


def _box(component: Component, room: float, aspect: float) -> Box:
    inputs = sum(port.is_input for port in component.ports)
    pins = PITCH * max(inputs, len(component.ports) - inputs)
    width = max(min(len(component.label), LONGEST_LABEL) * LETTER + 22, 104)
    if not component.children:
        return Box(component, width, max(pins + 6, 42))
    room -= 2 * MARGIN
    inside = [_box(child, room, aspect) for child in component.children]
    area = sum((box.width + GAP_ACROSS) * (box.height + GAP_DOWN) for box in inside)
    room = max(room, math.sqrt(area * aspect))
    x = y = bottom = right = 0.0
    for box in inside:
        if x and x + box.width > room:
            x = 0
            y = bottom + GAP_DOWN
        box.x = MARGIN + x
        box.y = HEADER + y
        right = max(right, x + box.width)
        bottom = max(bottom, y + box.height)
        x += box.width + GAP_ACROSS
    for _, row in groupby(inside, lambda box: box.y):
        boxes = list(row)
        for box in boxes:
            box.floor = max(each.height for each in boxes)
    height = max(HEADER + bottom + GAP_DOWN, HEADER + pins)
    return Box(component, max(right + 2 * MARGIN, width + 110), height, inside=inside)
