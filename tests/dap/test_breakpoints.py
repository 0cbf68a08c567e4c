import pytest


def test_lines_conditions_and_procedures(launched):
    editor = launched()
    model, at = editor.files.path, editor.at
    start, moved, nowhere, wrong = editor.break_in(
        model, at("start"), at("comment"), {"line": 1}, at("call", condition="enrgy > 1")
    )
    assert (moved["verified"], moved["line"]) == (True, editor.files.lines["extra"])
    assert not nowhere["verified"] and "no statement" in nowhere["message"]
    assert not wrong["verified"] and "ENRGY" in wrong["message"]
    (stranger,) = editor.break_in(model.with_name("other.nls"), {"line": 2})
    assert "not one of this model's files" in stranger["message"]

    stop = editor.begin()
    assert (stop["hitBreakpointIds"], stop["description"]) == ([start["id"]], "Paused in setup")
    assert editor.move("continue")["hitBreakpointIds"] == [moved["id"]]

    editor.break_in(model)
    editor.break_in(editor.files.library, at("turn", condition="who = 1 and energy > 17"))
    assert editor.move("continue")["reason"] == "breakpoint"
    assert (editor.where(), editor.value("ticks")) == ("eat (cow 1) turn", "3")

    editor.break_in(editor.files.library)
    eat, typo, _ = editor.break_on("EAT", "eet", "if total = 4")
    assert eat["source"]["path"] == str(editor.files.library)
    assert "Did you mean eat" in typo["message"]
    assert editor.move("continue")["reason"] == "function breakpoint"
    assert editor.where() == "eat (cow 2) eat"
    editor.move("continue")
    assert editor.where() == "at step 4, time 4 None"

    found = editor.ask("breakpointLocations", source={"path": "lib.nls"}, line=1, endLine=9)
    assert found["breakpoints"] == [{"line": 2}, {"line": 3}]
    sources = editor.ask("loadedSources")["sources"]
    assert [each["name"] for each in sources] == [model.name, "lib.nls"]


def test_hit_counts(launched):
    editor = launched(stopOnEntry=True)
    editor.break_on("if ticks mod 10 = 0")
    editor.begin()
    for count, expected in {"3": [2, 10], "% 4": [13, 17, 20], "> 8": [28, 29, 30]}.items():
        ticks = []
        for _ in expected:
            # Each time again, as editors do whenever any breakpoint of the file changes.
            editor.break_in(editor.files.path, editor.at("tick", hitCondition=count))
            editor.move("continue")
            ticks.append(int(editor.value("ticks")))
        assert ticks == expected
    for count in ("0", "often", "% 0"):
        (point,) = editor.break_in(editor.files.path, editor.at("tick", hitCondition=count))
        assert "A hit count is like" in point["message"]


def test_log_points_and_the_models_output(launched):
    editor = launched('print (word "é " ticks)', steps=1)
    log = editor.at("turn", logMessage="{self} has {energy + amount}", condition="who > 0")
    _, harmful, counted = editor.break_in(
        editor.files.library,
        log,
        editor.at("eat", logMessage='{runresult "1"}'),
        editor.at("eat", logMessage="x", hitCondition="2"),
    )
    assert "could change the run" in harmful["message"] and not counted["verified"]
    editor.begin()
    assert editor.printed("stdout") == "(cow 1) has 14\n(cow 2) has 24\né 0\n"


@pytest.mark.parametrize(
    ("scope", "name", "where", "change"),
    [
        ("cow 1", "energy", "eat (cow 1) eat", "old: 10\n  new: 12"),
        ("Globals", "total", "go (observer) extra", "old: 0\n  new: 1"),
    ],
)
def test_data_breakpoints(launched, scope, name, where, change):
    editor = launched()
    editor.break_in(editor.files.path, editor.at("call", hitCondition="2"))
    editor.begin()

    def info(scope, name):
        number = editor.scopes()[scope]["variablesReference"]
        return editor.ask("dataBreakpointInfo", variablesReference=number, name=name)

    assert info("Locals", "pair")["dataId"] is None
    assert editor.ask("dataBreakpointInfo", name="nonsense")["dataId"] is None
    wanted = [{"dataId": info(scope, name)["dataId"]}]
    (point,) = editor.ask("setDataBreakpoints", breakpoints=wanted)["breakpoints"]
    stop = editor.move("continue")
    assert (stop["reason"], stop["hitBreakpointIds"]) == ("data breakpoint", [point["id"]])
    assert editor.where() == where
    assert change in editor.printed("console")


def test_breakpoints_may_come_before_the_launch_and_count_lines_from_zero(connect, herd):
    editor, files = connect(linesStartAt1=False, pathFormat="uri"), herd()
    line = files.lines["tick"] - 1
    (point,) = editor.break_in(files.path.as_uri(), {"line": line})
    assert (point["verified"], point["reason"]) == (False, "pending")
    editor.ask("configurationDone")
    editor.ask("launch", **files.launch)
    changed = editor.event("breakpoint")["breakpoint"]
    assert (changed["id"], changed["verified"], changed["line"]) == (point["id"], True, line)
    editor.event("stopped")
    (frame,) = editor.stack()
    assert (frame["line"], frame["source"]["path"]) == (line, files.path.as_uri())


def test_a_condition_that_fails_greys_its_breakpoint(launched):
    editor = launched()
    editor.break_in(editor.files.path, editor.at("tick", condition="1 / (ticks - 2) > 5"))
    editor.begin()
    assert editor.event("breakpoint")["breakpoint"]["verified"] is False
    assert "Division by zero" in editor.printed("stderr")
    editor.type("enable 1")
    assert editor.event("breakpoint")["breakpoint"]["verified"] is True


def test_a_breakpoint_set_during_a_step_that_never_ends_is_hit(launched):
    editor = launched('print "in" while [true] [ ask cows [ eat 1 ] ]')
    editor.ask("configurationDone")
    editor.wait_for_output("in\n")
    (point,) = editor.break_in(editor.files.library, editor.at("turn", condition="who = 2"))
    assert editor.event("stopped")["hitBreakpointIds"] == [point["id"]]


@pytest.mark.parametrize("way", ["restart", "reload"])
def test_lines_of_an_edited_file_wait_for_it_to_be_read_again(launched, way):
    editor = launched(stopOnEntry=True)
    editor.begin()
    library = editor.files.library
    library.write_text("\n" + library.read_text().replace("+ amount", "+ 100"))
    (point,) = editor.break_in(library, {"line": 4})
    assert "has changed" in point["message"]
    editor.ask("restart") if way == "restart" else editor.type("reload")
    assert editor.event("breakpoint")["breakpoint"]["verified"]
    editor.event("stopped")
    editor.move("continue")
    assert (editor.stack()[0]["line"], editor.value("energy")) == (4, "100")


def test_files_saved_on_windows_and_reached_through_a_link(connect, herd, tmp_path):
    editor, files = connect(), herd()
    for file in (files.path, files.library):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "link").symlink_to(tmp_path)
    editor.ask("launch", **files.launch | {"model": files.path.name, "cwd": "link"})
    linked = tmp_path / "link/lib.nls"
    editor.break_in(linked, {"line": files.lines["turn"]})
    editor.begin()
    lines = [frame["line"] for frame in editor.stack()[:2]]
    assert lines == [files.lines["turn"], files.lines["call"]]
    assert editor.stack()[0]["source"]["path"] == str(linked)
