"""The window on NetLogo models, through the mouse and the keyboard."""

import pytest

pytest.importorskip("tkinter", reason="this Python has no Tk")

import nldebug
from nldebug.ui.painting.world import on_screen
from nldebug.ui.panes import (
    BreakpointsPane,
    ControlsPane,
    EntitiesPane,
    InspectorPane,
    PlotsPane,
    WatchesPane,
    WorldPane,
)
from nldebug.ui.start_screens import example_path
from tests.modelling import button, chooser, monitor, plot, slider, switch, text_input

WALKERS = """
    globals [ presses ]
    breed [ walkers walker ]
    walkers-own [ energy ]
    to setup
      clear-all
      ask patch -4 4 [ set pcolor [0 0 255] ]
      create-walkers 3 [
        setxy (3 * who - 3) 0 set heading 0 set size 2 set color [255 0 0] set energy 10 * who
      ]
      ask walker 0 [ create-link-with walker 1 [ set color [0 255 0] set thickness 0.2 ] ]
      ask walker 2 [ set label "two" ]
      reset-ticks
    end
    to go
      ask walkers [ set energy energy + 1 ]
      ask walker 2 [ fd 1 ]
      tick
    end
    to-report counted set presses presses + 1 report presses end
"""


def spot(desk, x, y):
    world = desk.pane(WorldPane)
    return on_screen(world.picture, world.canvas.camera, x, y)


def color_at(desk, x, y):
    canvas, (across, down) = desk.pane(WorldPane).canvas, spot(desk, x, y)
    at = canvas.winfo_rootx() + round(across), canvas.winfo_rooty() + round(down)
    return desk.screenshot().getpixel(at)[:3]


def variables(desk):
    return dict(cells for cells, _ in desk.pane(InspectorPane).list_view.rows)


def marked(desk):
    return {cells[0] for cells, tag in desk.pane(InspectorPane).list_view.rows if tag == "changed"}


def test_a_newcomer_finds_the_bug_in_the_first_example(desk):
    desk = desk()
    desk.click(desk.window.welcome.buttons["nlogo_models/market.nlogo"])
    desk.until(lambda: desk.is_in("paused"))
    desk.settle()
    desk.enter(desk.pane(BreakpointsPane).field, "for traders if coins < 0")
    desk.settle()
    desk.press("run")
    desk.until(lambda: desk.session.last_stop.hits)
    desk.settle()

    culprit = desk.session.last_stop.hits[0].entities[0]
    assert culprit in desk.window.banner.text
    assert desk.pane(InspectorPane).name.text == culprit
    assert float(variables(desk)["coins"]) < 0
    assert culprit in [cells[0] for cells, tag in desk.pane(EntitiesPane).list_view.rows if tag]


def test_the_world_is_drawn_and_answers_the_mouse(desk, model, on_engine):
    desk = desk(model(WALKERS), **on_engine)
    world = desk.pane(WorldPane)
    assert color_at(desk, -4, 4) == (0, 0, 255)
    assert color_at(desk, 0, 0.3) == (255, 0, 0)
    assert color_at(desk, -1.5, 0) == (0, 255, 0)
    assert [caption.text for caption in world.canvas.frame.captions] == ["two"]

    desk.point(world.canvas, spot(desk, 0, 0))
    desk.until(world.canvas.tip.winfo_ismapped)
    assert world.canvas.tip_title.text == "walker 1"
    assert "energy:  10" in world.canvas.tip_text.text

    for place, name in {(-4, 4): "patch -4 4", (-1.5, 0): "link 0 1", (3, 0): "walker 2"}.items():
        desk.click(world.canvas, spot(desk, *place))
        desk.settle()
        assert desk.pane(InspectorPane).name.text == name

    scale = world.canvas.camera.scale
    desk.click(world.canvas, button=4)
    desk.settle()
    assert world.canvas.camera.scale > scale
    desk.click(world.follow_button)
    desk.command("advance 2")
    middle = world.canvas.winfo_width() / 2, world.canvas.winfo_height() / 2
    assert spot(desk, 3, 2) == pytest.approx(middle)


def test_the_inspector_marks_changes_and_edits_as_a_god_event(desk, model):
    desk = desk(model(WALKERS))
    inspector = desk.pane(InspectorPane)
    desk.key("F10")
    desk.settle()
    desk.click_cell(desk.pane(EntitiesPane).list_view, 2, 0)
    desk.settle()
    assert marked(desk) == {"energy", "ycor"}
    assert "last step" in inspector.legend.text

    desk.click_cell(inspector.list_view, 0, 1, times=2)
    desk.type("99")
    desk.key("Return")
    desk.settle()
    assert desk.session.evaluate("[energy] of walker 2") == 99
    assert len(desk.session.journal) == 1

    desk.click_cell(inspector.list_view, list(variables(desk)).index("heading"), 1, times=2)
    desk.type("north")
    desk.key("Return")
    desk.settle()
    assert inspector.error_label.winfo_ismapped()
    assert desk.session.evaluate("[heading] of walker 2") == 0


def test_the_models_own_widgets_work(desk, model, on_engine):
    widgets = [
        button("setup"),
        button("go", forever=True),
        button("set presses presses + 1", "count"),
        slider("pace", 5, 0, "2 * 5", 0.1),
        switch("on?", False),
        chooser("kind", "a b", "c"),
        text_input("greeting", "hi"),
        monitor("sum [energy] of walkers / 7"),
        monitor("counted"),
        plot("total", "energy", "plot sum [energy] of walkers"),
    ]
    desk = desk(model(WALKERS, *widgets), **on_engine)
    controls, plots = desk.pane(ControlsPane), desk.pane(PlotsPane)
    scale = controls.controls["pace"].scale
    desk.click(scale, (scale.winfo_width() - 1, 5))
    desk.key("Left")
    desk.click(controls.controls["on?"].toggle)
    desk.click(controls.controls["kind"].box)
    desk.key("Down", "Return")
    desk.enter(controls.controls["greeting"].field, '"] die [')
    desk.click(controls.buttons["count"])
    desk.command("advance 2")

    settings = desk.session.evaluate("(list pace on? kind greeting presses)")
    assert settings == [9.9, True, "c", '"] die [', 1]
    assert len(desk.session.journal) == 6
    assert [value.text for value, _ in plots.monitors] == ["5.143", "disabled"]
    assert plots.charts[0].pens[0].points[:, 1].tolist() == [30, 33, 36]
    desk.click(controls.buttons["go"])
    desk.until(lambda: desk.is_in("real time") and desk.session.step > 3)
    desk.click(controls.buttons["go"])
    desk.settle()


def test_watching_in_the_window_changes_no_run(desk, on_engine):
    path = example_path("nlogo_models/outbreak.nlogo")
    desk = desk(path, **on_engine)
    desk.command("watch one-of turtles")
    desk.click(desk.pane(WorldPane).canvas)
    for _ in range(4):
        desk.key("F10")
        desk.settle()
    state = "(list random 1000000 [(word who state)] of turtles)"
    with nldebug.open(path, seed=1, **on_engine) as unwatched:
        unwatched.run(4)
        assert desk.session.evaluate(state) == unwatched.evaluate(state)


def test_breakpoints_are_added_edited_toggled_and_deleted(desk, model):
    desk = desk(model(WALKERS))
    pane = desk.pane(BreakpointsPane)
    desk.enter(pane.field, "tiks > 3")
    desk.settle()
    assert "TIKS" in pane.error_label.text.upper()
    assert pane.field.get() == "tiks > 3"

    desk.enter(pane.field, "ticks > 3")
    desk.settle()
    assert not pane.error_label.winfo_ismapped()
    desk.click_cell(pane.list_view, 0, 1, times=2)
    desk.type("ticks = 7")
    desk.key("Return")
    desk.settle()
    desk.key("F5")
    desk.settle()
    assert desk.window.status_bar.fields["step"].text == "Step 7"

    desk.click_cell(pane.list_view, 0, 0)
    desk.settle()
    assert not desk.session.breakpoints[0].enabled
    desk.click_cell(pane.list_view, 0, 3)
    desk.settle()
    assert desk.session.breakpoints == []


def test_a_watch_is_plotted_at_every_step_and_fails_in_place(desk, model):
    desk = desk(model(WALKERS))
    pane = desk.pane(WatchesPane)
    desk.enter(pane.field, "counted")
    desk.settle()
    assert "could change the run" in pane.error_label.text
    desk.enter(pane.field, "6 / (3 - ticks)")
    desk.settle()
    desk.click_cell(pane.list_view, 0, 3)
    desk.command("advance 3")
    cells, tone = pane.list_view.rows[0]
    assert ("Division by zero." in cells[2], tone) == (True, "red")

    desk.command("advance")
    series = desk.pane(PlotsPane).series["6 / (3 - ticks)"]
    assert series.rows()[:, :2].tolist() == [[0, 2], [1, 3], [2, 6], [4, -6]]
    desk.key("ctrl+r")
    desk.settle()
    assert series.rows()[:, :2].tolist() == [[0, 2]]

    desk.click_cell(pane.list_view, 0, 0)
    desk.settle()
    assert (desk.session.watched, len(pane.list_view.rows)) == ([], 1)
    desk.click_cell(pane.list_view, 0, 4)
    desk.settle()
    assert pane.list_view.rows == []


def test_a_large_table_is_filtered_sorted_and_scrolled(desk, model):
    code = """
        turtles-own [ rank ]
        to setup create-turtles 5000 [ set rank (who * 7) mod 5000 ] end
        to go end
    """
    desk = desk(model(code))
    pane = desk.pane(EntitiesPane)
    assert len(pane.list_view.tree.get_children()) < 30
    desk.enter(pane.filter, "rank < 100")
    x, _, width, _ = pane.list_view.tree.bbox("0", 1)
    desk.click(pane.list_view.tree, (x + width / 2, 8))
    desk.settle()
    assert pane.note.text == "100 of 5,000"
    assert [cells[1] for cells, _ in pane.list_view.rows[:3]] == ["0", "1", "2"]
    desk.click_cell(pane.list_view, 0, 0)
    desk.key("End")
    desk.settle()
    assert pane.list_view.rows[-1][0][1] == variables(desk)["rank"] == "99"


def test_a_failure_says_where_and_selects_the_agent(desk, model, line_of):
    path = model("""
        to setup create-turtles 3 end
        to go print "{[$hello"
          ask turtle 1 [ fd 1 / xcor ]
        end
    """)
    desk = desk(path)
    desk.press("big step")
    desk.settle()
    assert "Division by zero" in desk.window.banner.text
    assert f"{path.name}:{line_of(path, '1 / xcor')}" in desk.window.banner.text
    assert desk.pane(InspectorPane).name.text == "turtle 1"
    assert "{[$hello\n" in desk.console


def test_a_hung_step_leaves_the_window_alive_and_can_be_halted(desk, model):
    desk = desk(model("to setup end to go loop [ ] end"))
    desk.key("F5")
    desk.until(lambda: desk.is_in("silent"))
    desk.key("ctrl+t")
    assert desk.window.look.theme == "dark"
    desk.press("halt")
    desk.settle()
    assert "Paused inside step 1: observer in go" in desk.window.banner.text


def test_the_toolbar_follows_the_statechart(desk, model):
    desk = desk(model(WALKERS))
    toolbar, steps = desk.window.toolbar, ("big step", "small step", "next")

    def enabled():
        return {name for name, each in toolbar.buttons.items() if each.instate(["!disabled"])}

    assert enabled() == {"open", "save", "run", "real time", "reset", "theme", *steps}
    desk.enter(toolbar.scale, "fast")
    desk.press("real time")
    desk.until(lambda: "must be a number" in desk.window.banner.text, seconds=10)
    assert (desk.is_in("paused"), "must be a number" in desk.window.banner.text) == (True, True)
    desk.enter(toolbar.scale, "2")
    desk.press("real time")
    desk.until(lambda: desk.session.status.mode == "real time")
    assert desk.session.status.scale == 2
    assert enabled() - {"halt"} == {"open", "run", "pause", "reset", "theme"}
    desk.press("run")
    desk.until(lambda: desk.session.status.mode == "flat out" and desk.session.step)
    desk.press("reset")
    desk.settle()
    assert (desk.session.step, desk.is_in("paused")) == (0, True)


def test_a_model_that_does_not_open_costs_nothing(desk, model):
    broken = model("to go fd end", name="broken")
    desk = desk(broken)
    assert broken.name in desk.window.error_screen.message.text
    broken.write_text(broken.read_text().replace("fd end", "end to setup end"))
    desk.click(desk.window.error_screen.buttons["Try again"])
    desk.until(lambda: desk.is_in("paused"))
    broken = model("to go fd end", name="broken")
    desk.window.open(str(model(WALKERS)))
    desk.settle()
    desk.command("advance 2")
    desk.window.open(str(broken))
    desk.settle()
    desk.click(desk.window.error_screen.buttons["Back"])
    desk.keys("F10")
    assert desk.session.step == 3


def test_the_user_says_which_buttons_are_setup_and_go(desk, model):
    code = "to few ca crt 1 end to many ca crt 9 end to walk ask turtles [ fd 1 ] end"
    desk = desk(model(code, button("few"), button("many")))
    desk.click(desk.window.error_screen.buttons["many"])
    desk.until(lambda: desk.is_in("not opened") and "step" in desk.window.error_screen.title.text)
    desk.settle()
    desk.enter(desk.window.error_screen.field, "walk")
    desk.until(lambda: desk.is_in("paused"))
    desk.keys("F10")
    assert (desk.session.step, desk.session.evaluate("count turtles")) == (1, 9)
