"""Output and the view, as a headless NetLogo has them."""

from typing import NoReturn

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.registry import primitive, template
from nldebug.netlogo.builtin.runtime.values import text
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import OBSERVER, Logo
from nldebug.netlogo.builtin.unsupported import PICTURES, no_pictures

# These change only the picture, which no primitive can read back.
template("display", "", "pass", switches=True)
template("no-display beep stop-inspecting-dead-agents", "", "pass")
template("clear-drawing cd", "", "w.clear_drawing()", agents="O")
template("stamp", "", "if w.drawing: w.drawing.stamp({me}, False)", agents="TL", switches=True)
template("stamp-erase", "", "if w.drawing: w.drawing.stamp({me}, True)", agents="TL", switches=True)
template("__set-line-thickness", "number", "{0}", agents="T", switches=True)
template("inspect stop-inspecting", "agent", "{0}")


def unavailable(name: str, *inputs: Logo) -> NoReturn:
    raise Unsupported(no_pictures(name.lower()))


# Only a string given to `run` gets this far: see `unsupported`.
template(" ".join(PICTURES), "string", "{unavailable}({name}, {0})", unavailable)

_RIDE = 1
_FOLLOW = 2
_WATCH = 3
template("reset-perspective rp", "", "w.reset_perspective()", switches=True)
for _name, _perspective, _kinds in (
    ("ride", _RIDE, "T"),
    ("follow", _FOLLOW, "T"),
    ("watch", _WATCH, "TPL"),
):
    template(
        _name,
        "turtle" if _kinds == "T" else "agent",
        f"w.set_perspective({_perspective}, {{0}})",
        agents="O",
    )
    template(
        f"{_name}-me",
        "",
        f"w.set_perspective({_perspective}, {{me}})",
        agents=_kinds,
        switches=True,
    )


@primitive("subject", "-> agent|nobody")
def subject(world: World) -> Logo:
    return world.subject if world.subject.id >= 0 else NOBODY


template("__stdout __stderr", "any", "w.model_io.show({text}({0}) + '\\n')", text)
template("wait", "number", "w.model_io.sleep({0})", switches=True)
template("clear-output", "", "w.output = []")


def formatted(style: str, me: Logo, value: Logo) -> str:
    if style == "show":
        return f"{'observer' if me.kind == OBSERVER else text(me)}: {text(value, True)}\n"
    if style == "write":
        return " " + text(value, True)
    return text(value) + "\n" if style == "print" else text(value)


def to_output_area(world: World, printed: str) -> None:
    if world.has_output_area:
        world.output.append(printed)
    world.model_io.show(printed)


for _style in "print", "show", "type", "write":
    _text = f"{{formatted}}({_style!r}, {{me}}, {{0}})"
    template(_style, "any", f"w.model_io.show({_text})", formatted)
    template(
        f"output-{_style}", "any", f"{{to_output_area}}(w, {_text})", formatted, to_output_area
    )
