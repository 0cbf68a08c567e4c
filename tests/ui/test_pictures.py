"""What the targets give a window to draw, and what is painted from it."""

import numpy as np
import pytest

pytest.importorskip("tkinter", reason="this Python has no Tk")

from nldebug.netlogo.files import read_model
from nldebug.netlogo.files.shapes import read_shapes
from nldebug.ui.painting.frames import Camera
from nldebug.ui.painting.world import entity_at, paint
from nldebug.ui.start_screens import EXAMPLES, example_path
from tests.modelling import write_model

RED, BLACK = (255, 0, 0), (0, 0, 0)
WIDE = Camera(110, 110, 10)
ARROW = (
    '<polygon color="0" filled="true" marked="true"><point x="150" y="5"/>'
    '<point x="40" y="250"/><point x="260" y="250"/></polygon>'
)


@pytest.fixture
def world_of(opened, model):
    def read(setup, declarations=""):
        path = model(f"{declarations} to setup {setup} end to go end")
        path.write_text(path.read_text().replace("</shape>", f"{ARROW}</shape>"))
        session = opened(path)
        session.read(lambda target: target.keep_drawing()).result()
        session.reset()
        return session.read(lambda target: target.world()).result()

    return read


def test_the_picture_has_what_netlogo_would_draw(world_of):
    world = world_of(
        """create-dogs 1 [ setxy 4 1 set color sky ] create-cats 1 [ setxy -4 1 set size 3 ]
        create-turtles 1 [ ht set label 1 ] ask dog 0 [ create-chase-to cat 1 [ set label [1 2] ] ]
        ask patch -5 5 [ set pcolor red ]""",
        "breed [cats cat] breed [dogs dog] directed-link-breed [chases chase]",
    )
    assert [world.naming.sprite(index) for index in range(len(world.sprites.x))] == [
        "cat 1",
        "dog 0",
    ]
    assert (world.sprites.color[1], world.cells[0, 0]) == (0xFF2D8DBE, 0xFFD73229)
    assert (world.naming.line(0), world.lines.arrow.tolist()) == ("chase 0 1", [1.5])
    assert world.lines.ends.tolist() == [[4, 1, 7, 1]]  # The short way, across the edge.
    assert [label.text for label in world.labels] == ["[1 2]"]


@pytest.mark.parametrize("count", [1, 2000])
def test_a_turtle_turns_and_wraps_alone_and_in_a_crowd(world_of, count):
    world = world_of(f"crt {count} [ setxy 5.4 0 set size 2.5 set heading 90 set color [255 0 0] ]")
    image = paint(world, WIDE, (), 1).image
    tip, behind_it, beside_it = (3, 55), (103, 50), (5, 48)
    assert [image.getpixel(each) for each in (tip, behind_it, beside_it)] == [RED, RED, BLACK]


def test_trails_and_stamps_are_drawn_wrapped_and_erased(world_of):
    world = world_of("""
        crt 1 [ set color [255 0 0] set pen-size 6 set heading 90 setxy 3 3 pen-down jump 5
                pen-up setxy -4 2 pen-erase set ycor 4
                pen-up setxy 0 -3 set size 4 stamp setxy 3 0 stamp set size 5 stamp-erase die ]""")
    image = paint(world, WIDE, (), 1).image
    drawn = [(95, 25), (3, 25), (22, 25), (55, 85)]
    blank = [(55, 25), (15, 25), (85, 55)]
    assert [image.getpixel(each) for each in drawn + blank] == [RED] * 4 + [BLACK] * 3


@pytest.mark.parametrize("command", ["clear-drawing", "clear-all", "resize-world -1 1 -1 1"])
def test_the_drawing_is_cleared(world_of, command):
    world = world_of(f"crt 1 [ pen-down fd 3 ] {command}")
    assert world.drawing is None or not world.drawing.getbbox()


def test_going_back_takes_back_the_trails(opened, model, monkeypatch):
    monkeypatch.setattr("nldebug.netlogo.builtin.runtime.drawing.MOST_MARKS", 25)
    session = opened(model("to setup crt 4 [ pd ] end to go ask turtles [ rt 9 fd 0.5 ] end"))
    session.read(lambda target: target.keep_drawing()).result()
    session.reset()

    def drawing_at(step):
        session.goto(step)
        return session.read(lambda target: target.world().drawing.tobytes()).result()

    drawings = {step: drawing_at(step) for step in (3, 10, 20)}
    assert len(set(drawings.values())) == 3
    assert {step: drawing_at(step) for step in (10, 3, 20)} == drawings


def test_a_world_out_of_view_paints_nothing(world_of):
    world = world_of("crt 1 [ set size 1e9 ] crt 1 [ set size -1 ]")
    assert paint(world, Camera(100, 100, 10, left=500), (), 1).image is None
    assert np.asarray(paint(world, WIDE, ["turtle 0", "gone 9"], 1).image).any()


def test_shapes_are_read_from_both_formats(tmp_path):
    old = tmp_path / "old.nlogo"

    text = write_model(old, "").read_text()
    old.write_text(
        text.replace("Polygon -7500403", "Circle -65536 true false 1 2 3\nOval\nPolygon 0")
    )
    new = write_model(tmp_path / "new.nlogox", "")
    strokes = (
        '<circle x="1" y="2" diameter="3" color="-16776961" filled="true" marked="false"/>'
        f"{ARROW}</shape>"
    )
    new.write_text(new.read_text().replace("</shape>", strokes))
    first, second = (read_shapes(read_model(path))["default"].strokes for path in (old, new))
    assert first == second
    assert [(each.kind, each.color) for each in first] == [
        ("ellipse", 0xFFFF0000),
        ("polygon", None),
    ]


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_offered_example_exists(name):
    assert example_path(name).is_file()


def test_a_link_is_curved_and_dashed_as_its_shape_says(opened, model):
    path = model("""
        to setup
          create-turtles 2 [ setxy (4 * who - 2) 0 ht ]
          ask turtle 0 [ create-link-with turtle 1 [ set shape "arc" set color [255 0 0] ] ]
        end
        to go end
    """)
    text, strands = path.read_text(), [("-0.2", 0), ("0.0", 1), ("0.2", 0)]
    if path.suffix == ".nlogo":
        rows = "".join(f"{x} {on} 4.0 4.0\n" for x, on in strands)
        sections = text.split("@#$#@#$#@\n")
        sections[9] = f"arc\n4.0\n{rows}link direction\ntrue\n0\n"
        path.write_text("@#$#@#$#@\n".join(sections))
    else:
        dashes = '<dash value="4.0"></dash>' * 2
        rows = "".join(f'<line x="{x}" visible="{bool(on)}">{dashes}</line>' for x, on in strands)
        arrow = '<shape name="link direction" rotatable="true" editableColorIndex="0"></shape>'
        parts = f"<lines>{rows.lower()}</lines><indicator>{arrow}</indicator>"
        shapes = f'<linkShapes><shape name="arc" curviness="4.0">{parts}</shape></linkShapes>'
        path.write_text(text.replace("</model>", f"{shapes}</model>"))
    world = opened(path).read(lambda target: target.world()).result()
    is_red = np.asarray(paint(world, WIDE, [], 1).image)[..., 0] > 60
    assert np.flatnonzero(is_red.any(1))[0] == pytest.approx(35, abs=2)  # Two patches north.
    assert 0.3 < is_red.any(0)[35:75].mean() < 0.8
    assert [entity_at(world, WIDE, 55, y, 6) for y in (35, 55)] == ["link 0 1", "patch 0 0"]
