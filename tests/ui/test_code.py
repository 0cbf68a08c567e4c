"""Stopping inside a step: the code pane, the stack, and the inspector's questions."""

import pytest

pytest.importorskip("tkinter", reason="this Python has no Tk")

from nldebug.ui.panes import BreakpointsPane, CodePane, InspectorPane, StackPane
from nldebug.ui.start_screens import example_path

PAIR = """
    __includes [ "parts.nls" ]
    turtles-own [ energy ]
    to setup create-turtles 2 [ set energy 10 ] reset-ticks end
    to go
      let cost 3 ; "a comment"
      ask turtles [
        spend cost
        fd 1
      ]
      tick
    end
"""
PARTS = "to spend [ amount ]\n  set energy energy - amount\n  rt 1 / energy\nend\n"


@pytest.fixture
def pair(model, tmp_path):
    (tmp_path / "parts.nls").write_text(PARTS)
    return model(PAIR)


def click_margin(desk, line, button=1):
    view = desk.pane(CodePane).view
    view.bring_into_sight(line)
    desk.settle()
    desk.click(view.margin, (10, view.height_of(line)), button=button)
    desk.settle()


def position(desk):
    code = desk.pane(CodePane)
    return code.file.get(), code.view.current


def stack(desk):
    return [
        tuple(cell.strip() for cell in cells) for cells, _ in desk.pane(StackPane).list_view.rows
    ]


def test_the_planted_bug_is_found_from_the_margin(desk, on_engine):
    desk = desk(example_path("nlogo_models/market.nlogo"), **on_engine)
    inspector = desk.pane(InspectorPane)
    click_margin(desk, 32, button=3)
    desk.type("coins - price - fee < 0")
    desk.keys("Return", "F5")
    assert desk.pane(CodePane).view.markers == {32: "condition"}
    assert position(desk) == ("market.nlogo", 32)
    culprit = inspector.name.text
    assert stack(desk)[0] == ("buy-from, line 32", culprit)
    price = dict(stack(desk))["price"]
    assert desk.session.evaluate(f"[coins] of {culprit}") == int(price)

    desk.keys("F9")
    assert position(desk) == ("market.nlogo", 33)
    assert [cells for cells, tag in inspector.list_view.rows if tag == "changed"] == [
        ("coins", "-1")
    ]
    desk.keys("shift+F11")
    assert position(desk) == ("market.nlogo", 32)
    assert dict(cells for cells, _ in inspector.list_view.rows)["coins"] == price


def test_stepping_goes_through_files_and_frames(desk, pair, on_engine, line_of):
    desk = desk(pair, **on_engine)
    call, code = line_of(pair, "spend cost"), desk.pane(CodePane)
    click_margin(desk, call)
    desk.keys("F5")
    agent = desk.pane(InspectorPane).name.text
    click_margin(desk, call)
    assert (desk.session.breakpoints, code.view.markers) == ([], {})
    desk.keys("F11")
    assert position(desk) == ("parts.nls", 2)

    listing = desk.pane(StackPane).list_view
    desk.click_cell(listing, 1, 1, times=2)
    desk.until(lambda: listing.editor)
    desk.type("4")
    desk.keys("Return")
    assert stack(desk)[1] == ("amount", "4")
    desk.click_cell(listing, 3, 0)
    desk.settle()
    assert position(desk) == (pair.name, call - 1)
    assert desk.pane(InspectorPane).name.text == "observer"
    desk.command("print cost * 111")
    assert "\n333\n" in desk.console
    desk.command("frame 0")
    assert position(desk) == ("parts.nls", 2)

    desk.keys("F7")
    assert position(desk) == (pair.name, call + 1)
    assert desk.session.evaluate("energy") == 6
    desk.click(code.follow)
    desk.keys("F11")
    assert position(desk) == (pair.name, call)
    assert desk.pane(InspectorPane).name.text != agent


def test_code_is_coloured_and_a_log_point_prints(desk, pair, line_of):
    desk = desk(pair)
    code = desk.pane(CodePane)

    def colored(kind):
        ends = code.view.text.tag_ranges(kind)
        return {code.view.text.get(*pair) for pair in zip(ends[::2], ends[1::2], strict=True)}

    assert colored("comment") == {'; "a comment"'}
    assert colored("keyword") == {"__includes", "turtles-own", "to", "end"}
    assert colored("constant") == {'"parts.nls"', "2", "10", "3", "1"}
    assert {"ask", "fd"} <= colored("command")
    click_margin(desk, 1 + line_of(pair, "__includes"))
    assert "no statement" in code.error_label.text

    line = line_of(pair, "fd 1")
    click_margin(desk, line, button=3)
    desk.enter(code.log, "energi")
    desk.settle()
    assert "ENERGI" in code.error_label.text.upper()
    desk.enter(code.log, "energy * 101")
    desk.keys("F10")
    assert (code.view.markers, desk.console.count("707"), desk.session.step) == (
        {line: "log"},
        2,
        1,
    )
    desk.click_cell(desk.pane(BreakpointsPane).list_view, 0, 1, times=2)
    desk.keys("End")
    desk.type(" if who = 1")
    desk.keys("Return", "F10")
    assert desk.console.count("404") == 1


def test_an_error_is_shown_in_its_frame(desk, pair, on_engine):
    desk = desk(pair, **on_engine)
    desk.command("do ask turtle 1 [ set energy 3 ]")
    desk.keys("F10")
    view, colors = desk.pane(CodePane).view, desk.window.look.palette
    assert position(desk) == ("parts.nls", 3)
    assert view.text.tag_cget("current", "background") == colors.wash(colors.red, 0.2)
    assert stack(desk)[:2] == [("spend, line 3", "turtle 1"), ("amount", "3")]


def test_the_inspector_sets_a_watchpoint_and_asks_why(desk, pair, on_engine):
    desk = desk(pair, **on_engine)
    desk.command("advance 2")
    desk.window.link.select("turtle 1")
    desk.settle()
    desk.ask_of_variable("energy", "Why")
    assert "[energy] of turtle 1 went from 7 to 4" in desk.window.banner.text
    assert (desk.session.step, position(desk)[0]) == (1, "parts.nls")
    desk.ask_of_variable("energy", "Stop")
    desk.keys("F5")
    assert "went from 4 to 1" in desk.window.banner.text


def test_pause_parks_a_step_that_never_ends(desk, model, on_engine, line_of):
    path = model("globals [ done ]\nto setup end\nto go\nwhile [ done = 0 ] [ ]\nend")
    desk = desk(path, **on_engine)
    desk.key("F10")
    desk.until(lambda: desk.is_in("silent"))
    desk.keys("F8")
    assert position(desk) == (path.name, line_of(path, "while"))
    desk.command("set done 1")
    desk.keys("F10")
    assert (desk.session.step, position(desk)[1]) == (1, None)


def test_text_is_found_in_every_file(desk, pair):
    desk = desk(pair)
    code = desk.pane(CodePane)
    desk.key("ctrl+f")
    desk.type("nothing")
    assert code.finder.count.text == "none"
    desk.key("ctrl+a")
    desk.type("SPEND")
    assert (code.finder.count.text, code.file.get()) == ("1 of 2", pair.name)
    desk.key("Return")
    assert (code.finder.count.text, code.file.get()) == ("2 of 2", "parts.nls")
    assert code.view.text.get("found.first", "found.last") == "spend"


def test_a_failing_line_at_the_end_of_a_long_file_comes_into_sight(desk, model):
    desk = desk(model("to setup end\n" + "; filler\n" * 200 + "to go error 1 end"))
    desk.keys("F10")
    view = desk.pane(CodePane).view
    assert view.height_of(view.current)


def test_the_code_shows_while_setup_waits(desk, model):
    desk = desk()
    desk.window.open(str(model('to setup user-message "Ready?" end to go end')))
    desk.dialog()
    desk.until(lambda: "Ready?" in desk.pane(CodePane).view.text.get("1.0", "end"))


def test_the_banner_says_why_a_failing_condition_paused_the_run(desk, model):
    desk = desk(model("to setup reset-ticks end to go tick end"))
    desk.command("break if 1 / (3 - ticks) > 9")
    desk.keys("F5")
    assert "Division by zero" in desk.window.banner.text
