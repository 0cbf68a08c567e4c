"""Odd things that published models do. Most tests run on both engines."""

import csv

import pytest

from nldebug.errors import BadInput, ModelError

EMPTY = " to setup end to go end"


@pytest.fixture
def on_netlogo_6(suffix):
    if suffix == ".nlogox":
        pytest.skip("this is so only in NetLogo 6")


@pytest.mark.usefixtures("on_netlogo_6")
def test_a_breeds_variable_hides_a_common_one_of_the_same_name(model, opened, tmp_path):
    code = "breed [ oaks oak ] turtles-own [ age ] oaks-own [ age girth ]"
    session = opened(model(code + EMPTY))
    session.do("create-oaks 1 [ set age 7 set girth 2 ] crt 1")
    session.export_world(tmp_path / "world.csv")
    rows = list(csv.reader((tmp_path / "world.csv").read_text().splitlines()))
    start = rows.index(["TURTLES"]) + 1
    own = [row[13:] for row in rows[start : start + 3]]
    assert own == [["age", "age", "girth"], ["0", "7", "2"], ["0", "", ""]]
    with pytest.raises(ModelError, match="TURTLES breed does not own variable AGE"):
        session.do("ask turtle 1 [ set age 1 ]")


@pytest.mark.parametrize("reporter", ["patch-at 1 1", "turtles-at 1 1"])
def test_the_observer_has_no_place_to_look_from(model, opened, reporter):
    with pytest.raises(BadInput, match="turtle/patch-only"):
        opened(model(EMPTY)).do(f"let found {reporter}")


@pytest.mark.usefixtures("on_netlogo_6")
def test_a_breed_may_list_a_variable_twice(model, opened):
    session = opened(model("breed [ oaks oak ] oaks-own [ age Age ]" + EMPTY))
    session.do("create-oaks 1 [ set age 7 ]")
    assert session.evaluate("[ age ] of oaks") == [7]


@pytest.mark.parametrize("variables", ["turtles-own [ age ] oaks-own [ age ]", "oaks-own [ a a ]"])
def test_netlogo_7_refuses_both(builtin, variables):
    with pytest.raises(BadInput, match="There is already a"):
        builtin(f"breed [ oaks oak ] {variables}", suffix=".nlogox")


def test_declarations_come_before_procedures(model, opened):
    with pytest.raises(BadInput, match=r"TO or TO-REPORT expected|GLOBALS cannot be used"):
        opened(model(EMPTY + " globals [ late ]"))


@pytest.mark.usefixtures("on_netlogo_6")
def test_a_drawing_must_exist(model, opened):
    with pytest.raises(ModelError, match=r"import-drawing: .*lost\.png"):
        opened(model(EMPTY)).do('import-drawing "lost.png"')


def test_writing_in_a_folder_that_is_missing(model, opened):
    with pytest.raises(ModelError, match=r"The file .*results\.txt cannot be found"):
        opened(model(EMPTY)).do('file-open "missing/results.txt" file-print 1')


def test_the_variable_of_a_set_may_stand_in_parentheses(model, opened):
    session = opened(model("globals [ g ]" + EMPTY))
    session.do("let l [] set ((l)) lput 1 (l) set (g) l")
    assert session.evaluate("g") == [1]


def test_names_are_exported_as_netlogo_spells_them_and_come_back(model, opened, tmp_path):
    sigma, final = "\N{GREEK SMALL LETTER SIGMA}", "\N{GREEK SMALL LETTER FINAL SIGMA}"
    session = opened(model(f"globals [ größe noise-{sigma} ]" + EMPTY))
    session.do(f'set größe 3 set noise-{sigma} 4 export-world "world.csv"')
    assert f'"grösse","noise-{final}"' in (tmp_path / "world.csv").read_text(encoding="utf-8")
    session.do('clear-all import-world "world.csv"')
    assert session.evaluate(f"list größe noise-{sigma}") == [3, 4]


def test_a_csv_file_is_made_before_its_rows_are_worked_out(model, opened):
    session = opened(model("extensions [ csv ]" + EMPTY))
    before = session.evaluate("__random-state")
    with pytest.raises(ModelError, match="Couldn't create file"):
        session.do('csv:to-file "missing/rows.csv" (list (list random 9))')
    assert session.evaluate("__random-state") == before
    session.do('(csv:to-file "rows.csv" (list (list 1 file-exists? "rows.csv")) ";")')
    assert session.evaluate('(csv:from-file "rows.csv" ";")', allow_effects=True) == [[1, True]]


def test_in_radius_nowrap_takes_turtles_across_an_edge_if_their_patch_is_close(model, opened):
    session = opened(model(EMPTY))
    session.do("crt 4 [ setxy (max-pxcor + who) 0 ]")
    assert session.evaluate("sort [ [ who ] of turtles in-radius-nowrap 3.5 ] of turtle 0") == [
        0,
        1,
        2,
    ]
    across = "[ patches in-radius-nowrap 3.5 ] of turtle 0"
    assert session.evaluate(f"all? {across} [ pxcor > 0 ]")


@pytest.mark.parametrize(("angle", "seen"), [(89.9999999, 1), (90, 3), (360, 8)])
def test_the_edge_of_a_cone_is_within_it(model, opened, angle, seen):
    session = opened(model(EMPTY))
    session.do("cro 1")
    ahead = f"[ neighbors in-cone 1.5 {angle} ] of turtle 0"
    assert session.evaluate(f"count {ahead}") == seen


def test_a_dead_turtle_has_no_links_and_gets_none(model, opened):
    session = opened(model("globals [ gone ]" + EMPTY))
    session.do("crt 2 set gone turtle 1 ask gone [ create-link-with turtle 0 die ]")
    session.do("ask turtle 0 [ create-link-with gone ]")
    asked = "(list link-neighbor? gone (out-link-to gone = nobody) count my-links)"
    assert session.evaluate(f"[ {asked} ] of turtle 0") == [False, True, 0]
    with pytest.raises(ModelError, match="expected input to be an agent but got NOBODY"):
        session.do("set gone nobody ask turtle 0 [ show link-neighbor? gone ]")


def test_a_link_to_a_dead_turtle_sorts_early(model, opened):
    session = opened(model("globals [ both ]" + EMPTY))
    session.do("crt 3 ask turtle 0 [ create-links-with other turtles ] set both sort links")
    session.do("ask turtle 2 [ die ]")
    assert session.evaluate("last both < first both")


@pytest.mark.parametrize(("wanted", "spent"), [(-1, ""), (9, "ask turtles [ ]")])
def test_a_weighted_choice_that_fails_weighs_nothing(model, opened, wanted, spent):
    session = opened(model("extensions [ rnd ]" + EMPTY))
    session.do(f"crt 3 random-seed 1 {spent}")
    expected = session.evaluate("__random-state")
    with pytest.raises(ModelError, match=r"negative|Requested 9"):
        session.do(f"random-seed 1 show rnd:weighted-n-of {wanted} turtles [ random 5 ]")
    assert session.evaluate("__random-state") == expected


def test_a_breed_on_turtles_that_share_a_patch_is_counted_again_for_each(model, opened, suffix):
    code = """breed [ oaks oak ] globals [ some counts ] to setup create-oaks 3 set some oaks end
        to go set counts (list count oaks-on oaks count oaks-on some count turtles-on oaks) end"""
    session = opened(model(code))
    session.run(1)
    assert session.evaluate("counts") == ([9, 3, 3] if suffix == ".nlogox" else [9, 9, 9])


def test_the_view_lets_go_of_a_turtle_that_dies(model, opened, tmp_path):
    session = opened(model(EMPTY))
    session.do("crt 1 [ follow-me die ]")
    session.export_world(tmp_path / "world.csv")
    rows = list(csv.reader((tmp_path / "world.csv").read_text().splitlines()))
    names, values = rows[rows.index(["GLOBALS"]) + 1 :][:2]
    assert values[names.index("perspective")] == "0"
