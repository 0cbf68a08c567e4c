"""Writes small NetLogo models for tests, in either file format."""

from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from nldebug.netlogo.language.lexer import quote

BOX = "0\n0\n100\n30"
PLACE = 'x="0" y="0" width="100" height="30"'


def _line(text):
    return quote(text)[1:-1] or "NIL"


def button(code, label="", forever=False, agent="observer"):
    return (
        f"BUTTON\n{BOX}\n{label or 'NIL'}\n{_line(code)}\n{'T' if forever else 'NIL'}\n1\nT\n"
        f"{agent.upper()}\nNIL\nNIL\nNIL\nNIL\n1",
        f"<button {PLACE} {f'display={quoteattr(label)}' if label else ''} "
        f'forever="{str(forever).lower()}" kind="{agent.title()}" disableUntilTicks="false">'
        f"{escape(code)}</button>",
    )


def slider(name, value, low=0, high=100, step=1):
    return (
        f"SLIDER\n{BOX}\n{name}\n{name}\n{low}\n{high}\n{float(value)}\n{step}\n1\nNIL\nHORIZONTAL",
        f'<slider {PLACE} display="{name}" variable="{name}" min="{low}" max="{high}" '
        f'default="{float(value)}" step="{step}" direction="Horizontal"></slider>',
    )


def switch(name, on):
    return (
        f"SWITCH\n{BOX}\n{name}\n{name}\n{0 if on else 1}\n1\n-1000",
        f'<switch {PLACE} display="{name}" variable="{name}" on="{str(on).lower()}"></switch>',
    )


def chooser(name, *choices):
    written = " ".join(quote(each) if isinstance(each, str) else str(each) for each in choices)
    tagged = "".join(
        f'<choice type="{"string" if isinstance(each, str) else "double"}" '
        f"value={quoteattr(str(each))}></choice>"
        for each in choices
    )
    return (
        f"CHOOSER\n{BOX}\n{name}\n{name}\n{written}\n0",
        f'<chooser {PLACE} display="{name}" variable="{name}" current="0">{tagged}</chooser>',
    )


def text_input(name, value):
    return (
        f"INPUTBOX\n{BOX}\n{name}\n{_line(value)}\n1\n0\nString",
        f'<input {PLACE} variable="{name}" multiline="false" type="string">{escape(value)}</input>',
    )


def monitor(code, label=""):
    return (
        f"MONITOR\n{BOX}\n{label or 'NIL'}\n{_line(code)}\n3\n1\n11",
        f'<monitor {PLACE} {f"display={quoteattr(label)}" if label else ""} precision="3" '
        f'fontSize="11">{escape(code)}</monitor>',
    )


def plot(name, pen, update):
    return (
        f'PLOT\n{BOX}\n{name}\nNIL\nNIL\n0.0\n10.0\n0.0\n10.0\ntrue\nfalse\n"" ""\nPENS\n'
        f'"{pen}" 1.0 0 -16777216 true "" {quote(update)}',
        f'<plot {PLACE} display="{name}" xMin="0.0" xMax="10.0" yMin="0.0" yMax="10.0" '
        'autoPlotX="true" autoPlotY="true" legend="false"><setup></setup><update></update>'
        f'<pen display="{pen}" interval="1.0" mode="0" color="-16777216" legend="true">'
        f"<setup></setup><update>{escape(update)}</update></pen></plot>",
    )


def write_model(path, code, *widgets, radius=5, version=None, frame_rate=30, experiments=""):
    """The code starts on line 1 of a .nlogo file, and on line 3 of a .nlogox file."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".nlogox":
        view = (
            f'<view {PLACE} wrappingAllowedX="true" wrappingAllowedY="true" patchSize="12.0" '
            f'minPxcor="{-radius}" maxPxcor="{radius}" minPycor="{-radius}" maxPycor="{radius}" '
            f'frameRate="{frame_rate}" showTickCounter="true" fontSize="10" updateMode="1"></view>'
        )
        shapes = (
            '<turtleShapes><shape name="default" rotatable="true" editableColorIndex="0"></shape>'
            "</turtleShapes>"
        )
        text = (
            '<?xml version="1.0" encoding="utf-8"?>\n'
            f'<model version="NetLogo {version or "7.0.0"}">\n<code><![CDATA[{code}]]></code>\n'
            f"<widgets>{view}{''.join(xml for _, xml in widgets)}</widgets>\n{shapes}\n"
            f"{experiments}</model>\n"
        )
    else:
        view = (
            f"GRAPHICS-WINDOW\n{BOX}\n-1\n-1\n12.0\n1\n10\n1\n1\n1\n0\n1\n1\n1\n"
            f"{-radius}\n{radius}\n{-radius}\n{radius}\n1\n1\n1\nticks\n{float(frame_rate)}"
        )
        interface = "\n\n".join([view, *(lines for lines, _ in widgets)]) + "\n"
        shapes = "default\ntrue\n0\nPolygon -7500403 true true 150 5 40 250 260 250"
        saved_by = f"NetLogo {version or '6.4.0'}"
        sections = [code, interface, "", shapes, saved_by, "", "", experiments, "", "", "0", ""]
        text = "@#$#@#$#@\n".join(f"{section}\n" if section else "" for section in sections)
    path.write_text(text, encoding="utf-8")
    return path
