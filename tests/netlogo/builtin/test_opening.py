"""Models as people publish them: old, written by hand, or with pictures."""

import re

import pytest

import nldebug
from nldebug.errors import BadInput, Unsupported
from tests.modelling import button, plot, write_model

PICTURE = 'to paint\nif false [ import-pcolors "map.png" ] end '


@pytest.mark.parametrize(
    ("code", "widgets", "options"),
    [
        ("to prepare paint end", [], {"setup": "prepare"}),
        ("", [], {"go": "foreach [ 1 ] [ -> paint ]"}),
        ("to startup paint end", [], {}),
        ("", [plot("map", "pen", "paint")], {}),
    ],
    ids=["setup", "go", "startup", "plot"],
)
def test_a_picture_that_the_run_can_reach_is_refused_on_opening(builtin, code, widgets, options):
    with pytest.raises(Unsupported, match=r"(?s)model.nlogo:2: .*import-pcolors.*--engine netlogo"):
        builtin(PICTURE + code, *widgets, **options)


def test_a_picture_behind_another_button_is_left_alone(builtin):
    assert builtin(PICTURE, button("paint")).run(2).step == 2


def test_a_word_that_meant_something_else_is_refused(tmp_path):
    path = write_model(tmp_path / "old.nlogo", "to go show hsb 9 9 9 end", version="5.1.0")
    with pytest.raises(Unsupported, match=r"old.nlogo:1: .* what hsb meant before NetLogo 5.2"):
        nldebug.open(path, engine="builtin", setup="")


def test_hsb_has_its_present_meaning_from_5_2_on(tmp_path):
    path = write_model(tmp_path / "old.nlogo", "to-report c report hsb 0 0 100 end", version="5.2")
    with nldebug.open(path, engine="builtin", setup="", go="") as session:
        assert session.evaluate("c") == [255, 255, 255]


@pytest.mark.parametrize("sections", [12, 9])
def test_a_model_from_before_netlogo_5_is_told_the_way_forward(tmp_path, sections):
    path = write_model(tmp_path / "old.nlogo", "to setup end to go end", version="4.1")
    path.write_text("@#$#@#$#@".join(path.read_text().split("@#$#@#$#@")[:sections]))
    with pytest.raises(BadInput, match=r"saved by NetLogo 4\.1.*save it in NetLogo 5\.3\.1"):
        nldebug.open(path, engine="builtin")


def test_a_file_without_shapes_has_the_standard_ones(tmp_path, opened, suffix):
    code = 'to setup crt 1 [ set shape "face sad" ] end to go end'
    path = write_model(tmp_path / f"bare{suffix}", code)
    saved = r"<turtleShapes>.*</turtleShapes>|default\ntrue\n0\n.*\n"
    path.write_text(re.sub(saved, "", path.read_text()))
    assert opened(path).evaluate("length shapes") == 38


def test_a_breed_that_redefines_a_primitive_is_named(builtin):
    with pytest.raises(BadInput, match=r"breed \[AGENTS AGENT\] redefines IS-AGENT\?"):
        builtin("breed [ agents agent ]")


@pytest.mark.parametrize(("name", "body"), [("onward", "set n 1 tick"), ("go3", "set n 1")])
def test_a_button_for_one_step_can_be_go(builtin, name, body):
    code = f"globals [ n ] to setup ca reset-ticks tick end to {name} {body} end"
    session = builtin(code, button("setup"), button(name), button("beep"), setup=None, go=None)
    session.run(1)
    assert session.evaluate("n") == 1


def test_a_model_that_only_sets_up_can_be_run_as_advised(builtin):
    code = "to setup ca crt 3 end"
    with pytest.raises(BadInput, match=r"with --go\.\nIf setup .* --go '' --steps 0"):
        builtin(code, button("setup"), setup=None, go=None)
    session = builtin(code, button("setup"), setup=None, go="")
    session.run(0)
    assert session.evaluate("count turtles") == 3


def test_an_operator_as_a_task(tmp_path):
    code = "globals [ less ] to setup set less (runresult task - 5 3) end"
    path = write_model(tmp_path / "old.nlogo", code, version="5.3.1")
    with nldebug.open(path, engine="builtin", go="") as session:
        assert session.evaluate("less") == 2
