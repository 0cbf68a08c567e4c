"""Going back, reloading and replay files, and the window as the model's user."""

import pytest

pytest.importorskip("tkinter", reason="this Python has no Tk")

from nldebug.ui.frame_cache import MOST_FRAMES, FrameCache
from nldebug.ui.panes import (
    CodePane,
    ControlsPane,
    PlotsPane,
    TimelinePane,
    WatchesPane,
    WorldPane,
)
from nldebug.ui.start_screens import example_path
from tests.modelling import plot
from tests.ui.test_netlogo import spot

COUNTER = """
    globals [ n ]
    to setup create-turtles 1 reset-ticks end
    to go
      set n n + 1
      ask turtles [ set size n ]
      tick
    end
"""


def hold(desk, step):
    timeline = desk.pane(TimelinePane)
    desk.point(timeline.track, (timeline.x_of(step), 28))
    desk.send("mousedown", 1)


def go_to(desk, step):
    hold(desk, step)
    desk.send("mouseup", 1)
    desk.settle()


def test_dragging_shows_the_past_and_releasing_goes_there(desk, model, on_engine, engine):
    desk = desk(model(COUNTER, plot("total", "n", "plot n")), **on_engine)
    timeline, plots, world = map(desk.pane, (TimelinePane, PlotsPane, WorldPane))
    for line in ("advance 4", "set n 100", "break if ticks = 7", "continue", "advance 3"):
        desk.command(line)
    assert (list(timeline.god_events), list(timeline.hits)) == ([4], [7])

    hold(desk, 9)
    desk.point(timeline.track, (timeline.x_of(6), 28))
    desk.settle()
    assert plots.charts[0].pens[0].points[:, 1].tolist() == [0, 1, 2, 3, 4, 101, 102]
    if engine == "netlogo":
        assert (desk.session.step, "preview" in world.note.text) == (10, True)
        assert world.picture.sprites.size[0] == 96 + int(world.note.text.split()[-1])
    else:
        assert (desk.session.step, world.picture.sprites.size[0]) == (6, 102)
    desk.send("mouseup", 1)
    desk.settle()
    assert (desk.session.step, world.note.text, world.picture.sprites.size[0]) == (6, "", 102)

    go_to(desk, 10)
    desk.press("reverse")
    desk.settle()
    assert (desk.session.step, "breakpoint 1" in desk.window.banner.text) == (7, True)
    desk.keys("shift+F10", "shift+F10")
    desk.command("set n 0")
    assert (list(timeline.god_events), timeline.hits) == ([4, 5], {})
    assert desk.session.status.furthest == 5


def test_a_slow_seek_shows_progress_and_can_be_cancelled(desk, model, on_engine):
    desk = desk(model("to setup end to go wait 0.02 end"), **on_engine)
    timeline = desk.pane(TimelinePane)
    desk.command("advance 2")
    desk.window.command("goto", step=100_000)
    desk.until(lambda: timeline.cancel.winfo_ismapped() and desk.session.step > 4)
    assert "Replaying" in timeline.track.itemcget(timeline.track.find_all()[-1], "text")
    desk.click(timeline.cancel)
    desk.settle()
    assert 4 < desk.session.step < 100_000
    assert not timeline.cancel.winfo_ismapped()


def test_a_devs_run_goes_back_with_its_plotted_watch(desk):
    desk = desk(example_path("examples/philosophers.py"))
    desk.command("watch time")
    desk.click_cell(desk.pane(WatchesPane).list_view, 0, 3)
    desk.command("advance 20")
    series = desk.pane(PlotsPane).series["time"]
    before = series.rows().tolist()
    go_to(desk, 8)
    assert (desk.session.step, desk.session.time) == (8, before[8][1])
    desk.keys("F10", "shift+F11")
    assert (desk.session.step, desk.session.position()) == (8, "schedule")
    assert series.rows().tolist() == before


def test_a_saved_edit_is_offered_and_reloaded(desk, model):
    path = model(COUNTER)
    desk = desk(path)
    desk.command("advance 3")
    offer = desk.window.banner.buttons["reload"]
    assert not offer.winfo_ismapped()
    for text in ("n + + +", "n + 100"):
        model(COUNTER.replace("n + 1", text))
        desk.until(offer.winfo_ismapped)
        desk.click(offer)
        desk.settle()
        assert desk.session.evaluate("n") == (300 if "100" in text else 3)
    assert "n + 100" in desk.pane(CodePane).view.text.get("1.0", "end")
    desk.until(lambda: not offer.winfo_ismapped())


def test_a_replay_file_is_saved_and_opened(desk, model, tmp_path, line_of, monkeypatch):
    path, file = model(COUNTER), tmp_path / "bug.nlreplay"
    desk = desk(path)
    for line in ("set n 50", f"break {line_of(path, 'ask')} if n = 53", "continue"):
        desk.command(line)
    monkeypatch.setattr("tkinter.filedialog.asksaveasfilename", lambda **_: str(file))
    desk.key("ctrl+s")
    desk.until(file.exists)
    desk.settle()

    cut = tmp_path / "cut.nlreplay"
    cut.write_bytes(file.read_bytes()[:-40])
    desk.window.open(str(cut))
    desk.settle()
    assert "cut.nlreplay" in desk.window.error_screen.message.text
    first = desk.session
    desk.window.open(str(file))
    desk.settle()
    assert desk.session is not first
    assert desk.session.evaluate("n") == 53
    assert desk.pane(CodePane).view.current == line_of(path, "ask")


def test_a_click_selects_a_netlogo_particle_and_is_replayed(desk, on_engine):
    desk = desk(example_path("nlogo_models/particles.nlogo"), **on_engine)
    desk.command("do create-particles 1 [ appear setxy 3 4 take-velocity 0 0 set frames-left -1 ]")
    desk.key("F6")
    desk.until(lambda: desk.is_in("real time") and desk.session.step)
    desk.click(desk.pane(WorldPane).canvas, spot(desk, 3, 4))
    desk.until(lambda: not desk.window.link.user.pointer.down)
    desk.keys("F8")
    selected, end = "[who] of particles with [ selected? ]", desk.session.step
    assert desk.session.evaluate(selected) == [0]
    go_to(desk, 0)
    assert desk.session.evaluate(selected) == []
    desk.command(f"goto {end}")
    desk.click(desk.pane(ControlsPane).buttons["delete-selected"])
    desk.settle()
    assert desk.session.evaluate("particle 0 = nobody") is True


def test_the_models_questions_are_dialogs(desk, model, on_engine, tmp_path):
    code = """
        globals [ answers ]
        to setup end
        to go
          user-message "Ready [exit]"
          set answers (list user-input "Name?" user-yes-or-no? "Sure?" user-one-of "Which?" [ 1 2 ]
            user-new-file user-file)
        end
    """
    desk = desk(model(code), **on_engine)
    desk.key("F10")
    assert desk.dialog().text.text == "Ready [exit]"
    desk.key("Return")
    desk.enter(desk.dialog().field, "Ada")
    desk.click(desk.dialog().buttons["No"])
    desk.click(desk.dialog().box)
    desk.key("Down", "Return", "Return")
    desk.enter(desk.dialog().field, "out.txt")
    desk.click(desk.dialog().buttons["Cancel"])
    desk.settle()
    answers = ["Ada", False, 2, str(tmp_path / "out.txt"), False]
    assert desk.session.evaluate("answers") == answers
    desk.keys("shift+F10", "F10")
    assert desk.session.evaluate("answers") == answers

    desk.key("F10")
    dialog = desk.dialog()
    desk.keys("ctrl+r")
    assert (dialog.winfo_exists(), desk.session.step) == (False, 0)
    desk.key("F10")
    desk.dialog()  # The window must close with a question open.


def test_going_back_asks_before_it_repeats_an_effect(desk, tmp_path):
    (tmp_path / "writer.py").write_text(
        "from pypdevs.DEVS import AtomicDEVS\n"
        "class Writer(AtomicDEVS):\n"
        "    def __init__(self): super().__init__('writer'); self.state = {'n': 0}\n"
        "    def timeAdvance(self): return 1.0\n"
        "    def intTransition(self):\n"
        f"        with open({str(tmp_path / 'log')!r}, 'a') as log: log.write('x')\n"
        "        return {'n': self.state['n'] + 1}\n"
    )
    desk = desk(tmp_path / "writer.py")
    desk.command("advance 3")
    for answer, step in (("No", 3), ("Yes", 2)):
        desk.press("back")
        desk.click(desk.dialog().buttons[answer])
        desk.settle()
        assert desk.session.step == step
    desk.ask_of_variable("state.n", "Why")
    assert "went from 1 to 2" in desk.window.banner.text


def test_a_full_album_keeps_both_ends_and_is_thinned_evenly():
    album = FrameCache()
    for step in range(2000):
        album.add(step, None, 1)
    nearest = [album.around(step)[0][0] for step in range(2000)]
    assert (nearest[0], nearest[-1], len(set(nearest))) == (0, 1999, MOST_FRAMES)
    assert max(abs(step - kept) for step, kept in enumerate(nearest)) < 2000 / MOST_FRAMES * 2


def test_the_window_is_told_the_states_of_the_session(desk, model):
    desk = desk(model(COUNTER.replace("size n", "size 1 / (3 - n)")), engine="builtin")
    for line, states in [
        ("step", {"inside a step", "present"}),
        ("advance 2", {"between steps", "present"}),
        ("advance", {"failed", "present"}),
        ("back", {"between steps", "past"}),
    ]:
        desk.command(line)
        assert states <= set(desk.window.states)
