import pytest

from tests.dap.client import Refused

CLOCKS = """
from dataclasses import dataclass, field
from pypdevs.DEVS import AtomicDEVS, CoupledDEVS

@dataclass
class Face:
    beats: int = 0
    seen: dict = field(default_factory=lambda: {"at": [0]})

class Clock(AtomicDEVS):
    def __init__(self, trouble):
        super().__init__("clock")
        self.state, self.trouble, self.out = Face(), trouble, self.addOutPort("out")

    def timeAdvance(self):
        return 1

    def intTransition(self):
        self.state.beats += 1
        if self.state.beats == 3:
            print("third")
            exec(self.trouble)  # <trouble>
        return self.state

class Room(CoupledDEVS):
    def __init__(self, trouble=""):
        super().__init__("room")
        self.clock = self.addSubModel(Clock(trouble))
"""


@pytest.fixture
def room(connect, tmp_path):
    def launch(trouble="", **configuration):
        editor = connect()
        editor.path = tmp_path / "room.py"
        editor.path.write_text(CLOCKS)
        editor.ask("launch", model="room.py:Room", settings={"trouble": trouble}, **configuration)
        return editor

    return launch


def test_phases_are_the_steps(room):
    editor = room(stopOnEntry=True)
    (line,) = editor.break_in(editor.path, {"line": 19})
    assert "stops at phases" in line["message"]
    assert editor.begin()["reason"] == "entry"
    editor.move("next")
    assert editor.stack()[0]["name"] == "before phase select"
    assert editor.values(editor.scopes()["Phase imminent"])["imminent"] == "['room.clock']"
    editor.move("stepOut")
    assert editor.type("model.clock.state.beats") == "1"
    editor.break_on("if time >= 4")
    assert editor.move("continue")["reason"] == "function breakpoint"
    assert editor.printed("stdout") == "third\n"
    editor.move("stepBack")
    assert editor.stack()[0]["name"] == "before phase schedule"


def test_components_can_be_opened_set_and_watched(room):
    editor = room(steps=1)
    editor.begin()
    clock = editor.parts(editor.parts(editor.scopes()["Model"])["(children)"])["0"]
    assert editor.set(clock, "state.beats", "40 + 2") == "42"
    seen = editor.parts(editor.parts(clock)["state.seen"])["'at'"]
    assert editor.set(seen, "0", "'x'") == "'x'"
    state = editor.ask("evaluate", expression="model.clock.state", context="watch")
    assert editor.values(state) == {"beats": "42", "seen": "{'at': ['x']}"}
    assert editor.set(state, "beats", "50") == "50"
    with pytest.raises(Refused, match="cannot be set"):
        editor.set(clock, "elapsed", "1")
    assert "room.clock" in editor.values(editor.scopes()["World"]).values()
    number = clock["variablesReference"]
    info = editor.ask("dataBreakpointInfo", variablesReference=number, name="state.beats")
    editor.ask("setDataBreakpoints", breakpoints=[{"dataId": info["dataId"]}])
    assert editor.move("continue")["reason"] == "data breakpoint"
    assert editor.value(info["dataId"]) == "51"


def test_an_exception_shows_its_python_stack(room, line_of):
    editor = room("1 / 0")
    assert "ZeroDivisionError" in editor.begin()["text"]
    (frame,) = editor.stack()
    assert (frame["name"], frame["line"]) == ("Clock.intTransition", line_of(editor.path, "<trou"))
    assert frame["source"]["path"] == str(editor.path)
    assert editor.values(editor.scopes()["room.clock"])["state.beats"] == "3"
    editor.move("continue")
    assert "cannot go on" in editor.printed("stderr")


def test_a_transition_that_never_ends_is_abandoned_at_the_second_pause(room, monkeypatch):
    monkeypatch.setattr("nldebug.dap.driver.SHORT_WAIT", 0.05)
    editor = room("while True: pass")
    editor.ask("configurationDone")
    editor.wait_for_output("third")
    editor.send("setFunctionBreakpoints", breakpoints=[{"name": "if time > 9"}])
    editor.ask("pause", threadId=1)
    editor.wait_for_output("Pause again")
    assert editor.move("pause")["reason"] == "pause"
    assert "Halted part-way" in editor.printed("console")
