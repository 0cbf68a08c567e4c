"""The .nlogo format of NetLogo 5 and 6: twelve sections, and widgets as fixed lists of lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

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
from nldebug.netlogo.language.lexer import terms, unescape
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.language.values import number

SEPARATOR = "@#$#@#$#@"
SECTIONS = 12
CODE = 0
INTERFACE = 1
TURTLE_SHAPES = 3
VERSION = 4
DYNAMICS = 6
EXPERIMENTS = 7
LINK_SHAPES = 9
_INPUT_TYPES: dict[str, Any] = {
    "Number": "number",
    "Color": "color",
    "String": "string",
    "String (reporter)": "reporter",
    "String (commands)": "command",
}


def read_nlogo(path: Path, text: str) -> ModelFile:
    sections = split_sections(text)
    if padded := re.search(f"(?m)^{re.escape(SEPARATOR)}[ \t]+$", text):
        line = text.count("\n", 0, padded.start()) + 1
        raise BadInput(
            f"{path.name}:{line}: the line that ends a section has spaces after it, "
            "and NetLogo cannot read that. Remove the spaces at the ends of the file's lines."
        )
    if len(sections) > VERSION + 1:
        version, is_3d = read_version(path, sections[VERSION])  # Older files have fewer sections.
    if len(sections) <= LINK_SHAPES + 1:
        raise BadInput(
            f"{path.name} is cut short or is not a NetLogo model: "
            f"it has {len(sections)} of the {SECTIONS} sections of a .nlogo file."
        )
    # What follows the link shapes does not affect a run, and editors trim the last line end.
    sections[EXPERIMENTS] = "\n"
    sections[LINK_SHAPES + 1 :] = ["\n0\n", "\n"]
    code = sections[CODE].removeprefix("\n")
    first_line = 1 + len(sections[CODE]) - len(code)
    interface_line = sections[CODE].count("\n") + 1
    shapes = [lines[0] for _, lines in paragraphs(sections[TURTLE_SHAPES])]
    return ModelFile(
        path=path,
        text=SEPARATOR.join(sections),
        is_xml=False,
        version=version,
        is_3d=is_3d,
        code=Source.starting_at(path.name, code.removesuffix("\n"), first_line),
        widgets=list(_widgets(path, sections[INTERFACE], interface_line, is_3d)),
        turtle_shapes=STANDARD_SHAPES if sections[TURTLE_SHAPES] == "\n" else shapes,
        link_shapes=[lines[0] for _, lines in paragraphs(sections[LINK_SHAPES])],
        has_system_dynamics=bool(sections[DYNAMICS].strip()),
    )


def split_sections(text: str) -> list[str]:
    return re.split(f"(?m)^{re.escape(SEPARATOR)}$", text)


def paragraphs(section: str) -> Iterator[tuple[int, list[str]]]:
    """Each run of lines that are not empty, with its offset."""
    for match in re.finditer(r"(?m)(?:^.+\n?)+", section):
        yield match.start(), match[0].removesuffix("\n").split("\n")


def _widgets(path: Path, section: str, first_line: int, is_3d: bool) -> Iterator[Widget]:
    readers = _READERS | ({"GRAPHICS-WINDOW": _view_3d} if is_3d else {})
    for offset, lines in paragraphs(section):
        if lines[0] in ("TEXTBOX", "CC-WINDOW"):
            continue
        line = first_line + section.count("\n", 0, offset)
        try:
            widget = _with_lines(readers[lines[0]](lines), line, line + len(lines))
            yield replace(widget, corner=(int(lines[2]), int(lines[1])))
        except ValueError, LookupError:
            raise BadInput(f"{path.name}:{line}: the widget {lines[0][:40]} is damaged.") from None


def _with_lines(widget: Widget, start: int, end: int) -> Widget:
    """With the lines of its code. A plot's pens are its last lines."""
    if isinstance(widget, Monitor):
        return replace(widget, line=start + 6)
    if isinstance(widget, Plot):
        numbered = enumerate(widget.pens, end - len(widget.pens))
        pens = [replace(pen, lines=(line, line)) for line, pen in numbered]
        return replace(widget, pens=pens, lines=(start + 14, start + 14))
    return widget


def _optional(line: str) -> str:
    return "" if line == "NIL" else line


def _view(lines: list[str]) -> View:
    min_x, max_x, min_y, max_y = map(int, lines[17:21])
    frame_rate = float(lines[25]) if len(lines) > 25 else 30.0
    wraps_x = lines[14] == "1"
    wraps_y = lines[15] == "1"
    return View(min_x, max_x, min_y, max_y, wraps_x, wraps_y, finite(lines[7]), frame_rate)


def _view_3d(lines: list[str]) -> View:
    return _view(lines[:21] + lines[23:])


def _button(lines: list[str]) -> Button:
    code = unescape(_optional(lines[6]))
    return Button(_optional(lines[5]) or code, code, lines[7] == "T", agent_kind(lines[10]))


def _slider(lines: list[str]) -> Control:
    bounds = (lines[7], lines[8], lines[10])
    return Control("slider", lines[6], number(finite(lines[9])), bounds=bounds)


def _chooser(lines: list[str]) -> Control:
    choices = read_constants(lines[7])
    return Control("chooser", lines[6], choices[int(lines[8])], choices)


def _input(lines: list[str]) -> Control:
    input_type = _INPUT_TYPES[lines[9]]
    text = unescape(_optional(lines[6]))
    value = number(finite(text)) if input_type in ("number", "color") else text
    return Control("input", lines[5], value, input_type=input_type)


def _monitor(lines: list[str]) -> Monitor:
    code = unescape(_optional(lines[6]))
    return Monitor(_optional(lines[5]) or code, code, int(lines[7]))


def _setup_and_update(quoted: list[str]) -> tuple[str, str]:
    setup, update = quoted or ['""', '""']
    return unescape(setup[1:-1]), unescape(update[1:-1])


def _pen(line: str) -> Pen:
    name, interval, mode, color, in_legend, *code = terms(line)
    style = float(interval), int(mode), int(color), in_legend == "true"
    return Pen(unescape(name[1:-1]), *style, *_setup_and_update(code))


def _plot(lines: list[str]) -> Plot:
    pens = lines.index("PENS", 14) if "PENS" in lines[14:] else len(lines)
    name, x_label, y_label = map(_optional, lines[5:8])
    min_x, max_x, min_y, max_y = map(float, lines[8:12])
    setup, update = _setup_and_update(terms(lines[14]) if pens > 14 else [])
    return Plot(
        name=name,
        x_label=x_label,
        y_label=y_label,
        x_range=(min_x, max_x),
        y_range=(min_y, max_y),
        auto_x=lines[12] == "true",
        auto_y=lines[12] == "true",
        legend=lines[13] == "true",
        setup=setup,
        update=update,
        pens=[_pen(line) for line in lines[pens + 1 :]],
    )


_READERS: dict[str, Callable[[list[str]], Widget]] = {
    "GRAPHICS-WINDOW": _view,
    "BUTTON": _button,
    "SLIDER": _slider,
    "SWITCH": lambda lines: Control("switch", lines[6], lines[7] == "0"),
    "CHOOSER": _chooser,
    "INPUTBOX": _input,
    "MONITOR": _monitor,
    "PLOT": _plot,
    "OUTPUT": lambda lines: Output(),
}
