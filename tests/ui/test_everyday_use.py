"""Conditions on deaths, exact times and a model's data, in the window."""

import pytest

pytest.importorskip("tkinter", reason="this Python has no Tk")

from nldebug.ui.panes import BreakpointsPane

HERD = """
    breed [cows cow]
    to setup create-cows 20 file-open (word "data" 1 ".txt") show file-read reset-ticks end
    to go ask min-one-of cows [who] [ die ] tick-advance 0.1 end
"""


def test_a_death_at_an_odd_time_is_not_saved_over_the_data(desk, model, tmp_path, monkeypatch):
    data = tmp_path / "data1.txt"
    data.write_text("7")
    desk = desk(model(HERD))
    desk.enter(desk.pane(BreakpointsPane).field, "on death of cows if who = 9")
    desk.settle()
    desk.press("run")
    desk.until(lambda: desk.session.last_stop.hits)
    desk.settle()
    assert desk.window.status_bar.fields["time"].text == "Time 0.9999999999999999"

    monkeypatch.setattr("tkinter.filedialog.asksaveasfilename", lambda **_: str(data))
    desk.key("ctrl+s")
    desk.until(lambda: "would overwrite" in desk.window.banner.text)
    assert data.read_text() == "7"
