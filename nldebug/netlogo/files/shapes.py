"""The geometry of a model's shapes. Only a window needs it, so it is read on demand."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from xml.etree.ElementTree import Element, fromstring

from nldebug.debugger.display import LineStyle, Shape, Strand, Stroke
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.files.nlogo import LINK_SHAPES, TURTLE_SHAPES, paragraphs, split_sections

OPAQUE = 0xFF000000
ARROWHEAD = Shape(
    True, (Stroke("polygon", ((150, 10), (45, 255), (150, 205), (255, 255)), True, None),)
)
"""Stands in for a shape that the file does not draw."""


def read_shapes(model: ModelFile) -> dict[str, Shape]:
    if model.is_xml:
        found = fromstring(model.text).iterfind("turtleShapes/shape")
        return {
            each.get("name", ""): _shape(each.get("rotatable") == "true", each, _from_element)
            for each in found
        }
    return {
        lines[0]: _shape(lines[1:2] == ["true"], lines[3:], _from_line)
        for _, lines in paragraphs(split_sections(model.text)[TURTLE_SHAPES])
    }


def read_link_shapes(model: ModelFile) -> dict[str, LineStyle]:
    """A damaged one is left out, as it does not affect the run."""
    styles = {}
    for element in fromstring(model.text).iterfind("linkShapes/shape") if model.is_xml else ():
        with suppress(ValueError, LookupError):
            shown = element.iterfind("lines/line[@visible='true']")
            strands = [[line.attrib["x"], *(d.attrib["value"] for d in line)] for line in shown]
            styles[element.attrib["name"]] = _style(element.attrib["curviness"], strands)
    for _, lines in () if model.is_xml else paragraphs(split_sections(model.text)[LINK_SHAPES]):
        with suppress(ValueError, LookupError):
            rows = map(str.split, lines[2:5])
            styles[lines[0]] = _style(lines[1], [[x, *rest] for x, on, *rest in rows if on == "1"])
    return styles


def _style(curviness: str, strands: Iterable[Sequence[str]]) -> LineStyle:
    """Each strand is its offset, then its dashes."""
    bow = float(curviness)
    rows = [tuple(map(float, each)) for each in strands]
    if not all(abs(number) < 1e6 for row in [(bow,), *rows] for number in row):
        raise ValueError(curviness)
    return LineStyle(bow, tuple(Strand(row[0], row[1:] if any(row[2::2]) else ()) for row in rows))


def _shape[T](rotates: bool, parts: Iterable[T], read: Callable[[T], Stroke]) -> Shape:
    strokes = []
    for part in parts:
        with suppress(ValueError, LookupError):  # A damaged stroke does not affect the run.
            strokes.append(read(part))
    return Shape(rotates, tuple(strokes)) if strokes else ARROWHEAD


def _from_line(line: str) -> Stroke:
    kind, color, *words = line.lower().split()
    filled = kind != "line" and words.pop(0) == "true"
    numbers = [int(word) for word in words[1:]]
    return _stroke(kind, numbers, filled, None if words[0] == "true" else int(color))


def _from_element(part: Element) -> Stroke:
    if part.tag == "polygon":
        texts = [point.attrib[axis] for point in part for axis in "xy"]
    else:
        names = "x y diameter" if part.tag == "circle" else "startX startY endX endY"
        texts = [part.attrib[name] for name in names.split()]
    color = None if part.get("marked") == "true" else int(part.attrib["color"]) >> 8  # From RGBA.
    return _stroke(part.tag, [int(text) for text in texts], part.get("filled") == "true", color)


def _stroke(kind: str, numbers: Sequence[int], filled: bool, rgb: int | None) -> Stroke:
    color = None if rgb is None else rgb & 0xFFFFFF | OPAQUE
    if kind == "circle":
        x, y, diameter = numbers
        return Stroke("ellipse", ((x, y), (x + diameter, y + diameter)), filled, color)
    if kind == "rectangle":
        left, top, right, bottom = numbers
        numbers = left, top, right, top, right, bottom, left, bottom
    points = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    if len(points) < 2:
        raise ValueError(kind)
    return Stroke("line" if kind == "line" else "polygon", points, filled, color)
