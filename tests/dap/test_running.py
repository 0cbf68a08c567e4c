import pytest

from tests.dap.client import Refused

ENDLESS = 'print "in" while [total >= 0] [ set total total + 1 ]'


def test_stepping_forward_and_back(launched):
    editor = launched(stopOnEntry=True)
    assert (editor.begin()["reason"], editor.where()) == ("entry", "go (observer) first")
    for _ in range(3):
        editor.move("stepIn")
    assert (editor.move("stepIn")["reason"], editor.where()) == ("step", "eat (cow 0) eat")
    stack = editor.stack()
    assert [frame["name"] for frame in stack] == ["eat (cow 0)", "go (cow 0)", "go (observer)"]
    assert editor.ask("stackTrace", threadId=1, startFrame=1, levels=1) == {
        "stackFrames": stack[1:2],
        "totalFrames": 3,
    }
    editor.move("next")
    assert (editor.where(), editor.value("energy")) == ("eat (cow 0) turn", "2")
    editor.move("stepBack")
    assert (editor.where(), editor.value("energy")) == ("eat (cow 0) eat", "0")
    editor.move("stepOut")
    assert editor.stack()[0]["name"] == "go (observer)"
    order = [m.get("event") or m["command"] for m in editor.log]
    assert order[-3:] == ["stepOut", "stopped", "stackTrace"]


def test_reverse_continue(launched):
    editor = launched(steps=5, settings={"portion": 3})
    editor.begin()
    (point,) = editor.break_in(editor.files.library, editor.at("eat", condition="energy = 16"))
    assert editor.move("reverseContinue")["hitBreakpointIds"] == [point["id"]]
    assert (editor.where(), editor.value("ticks")) == ("eat (cow 1) eat", "2")
    editor.move("reverseContinue")
    assert "No breakpoint was hit before" in editor.printed("console")
    editor.move("stepOut")
    assert editor.value("ticks") == "1"


def test_pause_always_has_a_line_to_show(launched):
    editor = launched()
    editor.ask("configurationDone")
    for _ in range(3):
        with pytest.raises(Refused, match="running"):
            editor.stack()
        assert editor.move("pause")["reason"] == "pause"
        assert editor.stack()[0]["line"] > 0
        editor.ask("continue", threadId=1)


def test_pause_inside_a_step_that_never_ends_and_mend_it(launched):
    editor = launched(ENDLESS)
    editor.ask("configurationDone")
    editor.wait_for_output("in\n")
    assert (editor.move("pause")["reason"], editor.where()) == ("pause", "go (observer) extra")
    editor.set(editor.scopes()["Globals"], "total", "-5")
    editor.break_in(editor.files.path, editor.at("tick"))
    editor.move("continue")
    assert editor.where() == "go (observer) tick"


def test_an_error_stops_in_its_frame(launched):
    editor = launched('if ticks = 2 [ ask cow 1 [ eat "hay" ] ]')
    stop = editor.begin()
    assert (stop["reason"], editor.where()) == ("exception", "eat (cow 1) eat")
    assert editor.values(editor.scopes()["Locals"])["amount"] == '"hay"'
    info = editor.ask("exceptionInfo", threadId=1)
    assert "hay" in info["description"] and "--seed 1" in info["details"]["stackTrace"]
    editor.move("stepBack")
    with pytest.raises(Refused, match="has not failed"):
        editor.ask("exceptionInfo", threadId=1)


def test_an_assertion_and_its_replay_file(launched, connect, engine):
    editor = launched(assertions=["total < 3"])
    assert editor.begin()["text"] == "Assertion failed: total < 3"
    editor.type("set portion 7")
    editor.type("save run.json")
    other = connect()
    with pytest.raises(Refused, match="`seed` cannot go with `replay`"):
        other.ask("launch", replay="run.json", seed=2)
    other.ask("launch", replay="run.json", engine=engine)
    other.begin()
    assert other.value("list ticks portion") == "[3 7]"


@pytest.mark.parametrize(
    ("extra", "options", "status"),
    [
        ("if ticks = 3 [ stop ]", {}, 0),
        ('error "no"', {}, 1),
        ('error "no"', {"noDebug": True}, 1),
        ("", {"noDebug": True, "steps": 3}, 0),
    ],
)
def test_the_end(launched, extra, options, status):
    editor = launched(extra, **options)
    if options:
        editor.break_in(editor.files.path, editor.at("first"))
    else:
        editor.ask("setExceptionBreakpoints", filters=[])
    editor.ask("configurationDone")
    assert editor.event("exited")["exitCode"] == status
    editor.event("terminated")
    assert ("Repeat it with" in editor.printed("stderr")) == bool(status)


def test_stopping_at_the_end_to_go_back_from_it(launched):
    editor = launched("if ticks = 3 [ stop ]")
    editor.ask("setExceptionBreakpoints", filters=["end"])
    assert editor.begin()["reason"] == "end"
    editor.move("stepBack")
    assert editor.where() == "go (observer) extra"
    editor.move("continue")
    editor.ask("continue", threadId=1)
    editor.event("terminated")


def test_restart_keeps_a_random_seed_and_survives_a_broken_edit(launched):
    editor = launched("set total random 1000000", seed=None, steps=1)
    editor.begin()
    drawn, library = editor.value("total"), editor.files.library
    good = library.read_text()
    library.write_text(good.replace("rt 1", "trn 1"))
    with pytest.raises(Refused, match=r"lib\.nls:3"):
        editor.ask("restart")
    assert editor.value("total") == drawn
    library.write_text(good)
    editor.ask("continue", threadId=1)
    # The schema takes this for launch or attach, and so, by its `oneOf`, for neither.
    editor.ask("restart", valid=False, arguments=editor.files.launch | {"seed": None, "steps": 1})
    editor.event("stopped")
    assert editor.value("total") == drawn


@pytest.mark.parametrize("extra", [ENDLESS, 'print "in" user-message user-input "name?"'])
def test_disconnect_whatever_the_model_is_doing(launched, extra):
    editor = launched(extra)
    editor.ask("configurationDone")
    editor.wait_for_output("in\n")
    editor.ask("disconnect")
    with pytest.raises(EOFError):
        editor.event("stopped")
