"""The .nlogox format of NetLogo 7, which is XML."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from nldebug.errors import BadInput
from nldebug.netlogo.files.constants import finite, read_constants
from nldebug.netlogo.files.model import (
    STANDARD_SHAPES,
    Button,
    Control,
    ModelFile,
    Monitor,
    Output,
    Pen,
    Plot,
    View,
    Widget,
    agent_kind,
    read_version,
)
from nldebug.netlogo.language.limits import DEEPEST
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.language.values import Value, number


def read_nlogox(path: Path, text: str) -> ModelFile:
    document = _Document(path, text)
    root = document.root
    if root.tag != "model":
        raise BadInput(f"{path.name} is not a NetLogo model: it holds <{root.tag}>, not <model>.")
    version, is_3d = read_version(path, root.get("version", ""))
    code = root.find("code")
    shapes = [shape.get("name", "") for shape in root.iterfind("turtleShapes/shape")]
    return ModelFile(
        path=path,
        text=document.without(root.find("experiments")),
        is_xml=True,
        version=version,
        is_3d=is_3d,
        code=Source.starting_at(path.name, text_of(code), document.lines.get(code, 1)),
        widgets=list(_widgets(path, document)),
        turtle_shapes=STANDARD_SHAPES if root.find("turtleShapes") is None else shapes,
        link_shapes=[shape.get("name", "") for shape in root.iterfind("linkShapes/shape")],
        has_system_dynamics=bool(root.findall("systemDynamics/*")),
    )


class _Document:
    """An XML tree that knows where its elements stand in the file."""

    def __init__(self, path: Path, text: str) -> None:
        self.lines: dict[Element | None, int] = {}
        self._starts: dict[Element, int] = {}
        self._ends: dict[Element, int] = {}
        self._bytes = text.encode()
        builder = TreeBuilder()
        parser = expat.ParserCreate("utf-8")

        def start(tag: str, attributes: dict[str, str]) -> None:
            if len(self._starts) - len(self._ends) == DEEPEST:
                place = f"{path.name}:{parser.CurrentLineNumber}"
                raise BadInput(f"{place}: elements may be nested {DEEPEST} deep at most.")
            element = builder.start(tag, attributes)
            self.lines[element] = parser.CurrentLineNumber
            self._starts[element] = parser.CurrentByteIndex

        def end(tag: str) -> None:
            self._ends[builder.end(tag)] = parser.CurrentByteIndex

        def refuse_doctype(*_: object) -> None:
            raise BadInput(f"{path.name} has a DOCTYPE, which a NetLogo model never has.")

        parser.StartElementHandler = start
        parser.EndElementHandler = end
        parser.CharacterDataHandler = builder.data
        parser.StartDoctypeDeclHandler = refuse_doctype
        try:
            parser.Parse(self._bytes, True)
        except expat.ExpatError as error:
            raise BadInput(
                f"{path.name}:{error.lineno}: the file is cut short or is not a NetLogo model "
                f"({expat.ErrorString(error.code)})."
            ) from None
        self.root = builder.close()

    def without(self, parent: Element | None) -> str:
        """The document's text with this element emptied."""
        if parent is None or not len(parent):
            return self._bytes.decode()
        return (self._bytes[: self._starts[parent[0]]] + self._bytes[self._ends[parent] :]).decode()


def text_of(element: Element | None) -> str:
    # NetLogo breaks up the end marker of a CDATA section with a private-use character.
    return "" if element is None else (element.text or "").replace("]]\ue000>", "]]>")


def _widgets(path: Path, document: _Document) -> Iterator[Widget]:
    for element in document.root.iterfind("widgets/*"):
        if element.tag in _READERS:
            try:
                corner = int(element.get("y", 0)), int(element.get("x", 0))
                widget = _with_lines(_READERS[element.tag](element), element, document)
                yield replace(widget, corner=corner)
            except ValueError, LookupError:
                place = f"{path.name}:{document.lines[element]}"
                raise BadInput(f"{place}: the widget <{element.tag}> is damaged.") from None


def _with_lines(widget: Widget, element: Element, document: _Document) -> Widget:
    """With the lines of its code."""

    def lines(part: Element) -> tuple[int, int]:
        return document.lines.get(part.find("setup"), 0), document.lines.get(part.find("update"), 0)

    if isinstance(widget, Monitor):
        return replace(widget, line=document.lines[element])
    if isinstance(widget, Plot):
        pairs = zip(widget.pens, element.iterfind("pen"), strict=True)
        pens = [replace(pen, lines=lines(saved)) for pen, saved in pairs]
        return replace(widget, pens=pens, lines=lines(element))
    return widget


def _flag(element: Element, name: str) -> bool:
    return {"true": True, "false": False}[element.attrib[name].lower()]


def _number(element: Element, name: str) -> float:
    return float(element.attrib[name])


def _view(view: Element) -> View:
    min_x, max_x, min_y, max_y = (
        int(view.attrib[name]) for name in ("minPxcor", "maxPxcor", "minPycor", "maxPycor")
    )
    wraps = _flag(view, "wrappingAllowedX"), _flag(view, "wrappingAllowedY")
    patch_size = finite(view.attrib["patchSize"])
    frame_rate = _number(view, "frameRate")
    return View(min_x, max_x, min_y, max_y, *wraps, patch_size, frame_rate)


def _button(button: Element) -> Button:
    code = text_of(button)
    agent = agent_kind(button.attrib["kind"])
    return Button(button.get("display") or code, code, _flag(button, "forever"), agent)


def _slider(slider: Element) -> Control:
    bounds = slider.attrib["min"], slider.attrib["max"], slider.attrib["step"]
    value = number(finite(slider.attrib["default"]))
    return Control("slider", slider.attrib["variable"], value, bounds=bounds)


def _choice(choice: Element) -> Value:
    match choice.attrib["type"]:
        case "string":
            return choice.attrib["value"]
        case "double":
            return number(finite(choice.attrib["value"]))
        case "boolean":
            return _flag(choice, "value")
    return read_constants(text_of(choice))[0]


def _chooser(chooser: Element) -> Control:
    choices = [_choice(choice) for choice in chooser.iterfind("choice")]
    current = choices[int(chooser.attrib["current"])]
    return Control("chooser", chooser.attrib["variable"], current, choices)


def _input(box: Element) -> Control:
    input_type: Any = box.attrib["type"]
    value = number(finite(text_of(box))) if input_type in ("number", "color") else text_of(box)
    return Control("input", box.attrib["variable"], value, input_type=input_type)


def _monitor(monitor: Element) -> Monitor:
    code = text_of(monitor)
    return Monitor(monitor.get("display") or code, code, int(monitor.attrib["precision"]))


def _pen(pen: Element) -> Pen:
    return Pen(
        name=pen.attrib["display"],
        interval=_number(pen, "interval"),
        mode=int(pen.attrib["mode"]),
        color=int(pen.attrib["color"]),
        in_legend=_flag(pen, "legend"),
        setup=text_of(pen.find("setup")),
        update=text_of(pen.find("update")),
    )


def _plot(plot: Element) -> Plot:
    return Plot(
        name=plot.get("display", ""),
        x_label=plot.get("xAxis", ""),
        y_label=plot.get("yAxis", ""),
        x_range=(_number(plot, "xMin"), _number(plot, "xMax")),
        y_range=(_number(plot, "yMin"), _number(plot, "yMax")),
        auto_x=_flag(plot, "autoPlotX"),
        auto_y=_flag(plot, "autoPlotY"),
        legend=_flag(plot, "legend"),
        setup=text_of(plot.find("setup")),
        update=text_of(plot.find("update")),
        pens=[_pen(pen) for pen in plot.iterfind("pen")],
    )


_READERS: dict[str, Callable[[Element], Widget]] = {
    "view": _view,
    "view3d": _view,
    "button": _button,
    "slider": _slider,
    "switch": lambda switch: Control("switch", switch.attrib["variable"], _flag(switch, "on")),
    "chooser": _chooser,
    "input": _input,
    "monitor": _monitor,
    "plot": _plot,
    "output": lambda output: Output(),
}
