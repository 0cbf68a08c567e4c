import pytest

from tests.dap.client import Refused


@pytest.fixture
def eating(launched):
    """Stopped where cow 1 eats."""

    def start(*extra, **abilities):
        editor = launched(*extra, abilities=abilities)
        editor.break_in(editor.files.library, editor.at("eat", hitCondition="2"))
        editor.begin()
        return editor

    return start


def test_scopes_and_what_they_lead_to(eating):
    editor = eating()
    scopes = editor.scopes()
    assert list(scopes) == ["Locals", "cow 1", "patch 0 0", "Globals", "World"]
    assert list(editor.scopes(3)) == ["Locals", "Globals", "World"]
    assert editor.values(scopes["Locals"]) == {"amount": "2", "(asked by)": "observer"}
    own = editor.values(scopes["cow 1"])
    assert (own["energy"], own["breed"], own["(patch)"]) == ("10", "cows", "patch 0 0")
    assert editor.values(scopes["patch 0 0"])["(turtles)"] == "cow 0, cow 1, cow 2"
    assert editor.values(scopes["Globals"])["portion"] == "2"

    pair = editor.parts(editor.scopes(2)["Locals"])["pair"]
    assert (pair["value"], pair["indexedVariables"]) == ("[1 (cow 2)]", 2)
    cow = editor.parts(pair)["1"]
    assert editor.value(cow["evaluateName"], frame=2) == "(cow 2)"
    assert editor.value(editor.parts(cow)["energy"]["evaluateName"]) == "20"

    cows = editor.parts(scopes["World"])["cows"]
    assert (cows["value"], cows["indexedVariables"]) == ("3 in all", 3)
    assert editor.values(cows, filter="indexed", start=1, count=5) == {
        "1": "(cow 1)",
        "2": "(cow 2)",
    }
    assert editor.values(editor.parts(cows)["0"])["energy"] == "2"

    editor.move("next")
    with pytest.raises(Refused, match="earlier stop"):
        editor.parts(cows)


def test_long_values_are_paged_by_the_editor_or_for_it(eating):
    editor = eating()
    many = editor.parts(editor.scopes()["Globals"])["many"]
    assert (many["indexedVariables"], many["value"][-3:]) == (250, "...")
    assert editor.values(many, filter="indexed", start=248, count=9) == {"248": "248", "249": "249"}
    assert editor.values(many, filter="named") == editor.values(many, start=300, count=1) == {}
    pages = editor.parts(many)
    assert list(pages) == ["[0..99]", "[100..199]", "[200..249]"]
    assert editor.set(pages["[200..249]"], "201", "-1") == "-1"
    assert editor.values(pages["[200..249]"])["201"] == "-1"
    assert editor.value("many", context="clipboard").endswith(" 248 249]")
    huge = editor.ask("evaluate", expression="range 20001", context="watch")
    assert list(editor.parts(huge)) == ["[0..9999]", "[10000..19999]", "[20000..20000]"]


def test_setting_variables_is_a_god_event(eating):
    editor = eating(supportsInvalidatedEvent=True)
    scopes = editor.scopes()
    assert editor.set(scopes["Locals"], "amount", "amount * 50") == "100"
    assert editor.event("invalidated") == {"areas": ["variables"]}
    assert editor.values(scopes["Locals"])["amount"] == "100"
    assert editor.set(scopes["cow 1"], "energy", "energy + who") == "11"
    assert editor.set(scopes["patch 0 0"], "pcolor", "red") == "15"
    assert editor.set(scopes["Globals"], "total", "[[1 2] 3]") == "[[1 2] 3]"
    total = editor.parts(scopes["Globals"])["total"]
    assert editor.set(editor.parts(total)["0"], "1", '"to é"') == '"to é"'
    assert editor.values(total)["0"] == '[1 "to é"]'
    for name, value, message in [
        ("energy", "nonsense", "NONSENSE"),
        ("energy", " ", "Give a value"),
        ("who", "7", "ID number"),
        ("(patch)", "1", "cannot be set"),
        ("absent", "1", "no variable"),
    ]:
        with pytest.raises(Refused, match=message):
            editor.set(scopes["cow 1"], name, value)
    editor.move("next")
    editor.move("stepBack")
    editor.move("next")
    assert editor.value("energy") == "111"


def test_hovers_and_watches_change_nothing(eating):
    editor = eating()
    assert editor.value("list who amount") == "[1 2]"
    assert editor.value("random 1000000") == editor.value("random 1000000")
    for text, frame, message in [
        ("amount", 2, "AMOUNT"),
        ('runresult "1"', 1, "could change the run"),
        ("1 / 0", 1, "Division by zero"),
        ("1", 9, "no frame 9"),
    ]:
        with pytest.raises(Refused, match=message):
            editor.value(text, frame, "hover")
    line = editor.files.lines["start"] - 2
    column = editor.files.path.read_text("utf-8").split("\n")[line - 1].index("max-energy") + 6
    place = {"source": {"path": str(editor.files.path)}, "line": line, "column": column}
    found = editor.ask("evaluate", expression="energy", frameId=1, context="hover", **place)
    assert found["result"] == "99"


def test_the_console_takes_expressions_and_the_prompts_commands(eating):
    editor = eating()
    assert editor.type("energy + amount") == editor.type("print energy + amount") == "12"
    assert editor.type("p who", frame=2) == "1"
    editor.type("up", frame=2)
    assert "*2  observer" in editor.type("where", frame=2)
    assert "asked by observer" in editor.type("where")
    editor.type("do ask cows [ set energy 5 ]")
    assert editor.values(editor.scopes()["cow 1"])["energy"] == "5"
    with pytest.raises(Refused, match="put `do` first"):
        editor.type("fd 1")
    with pytest.raises(Refused, match="whole number"):
        editor.type("advance x")

    assert "step 3" in editor.type("advance 3")
    assert editor.event("stopped")["description"] == "Paused at step 3, time 3"
    assert "old: 2" in editor.type("why total")
    assert editor.event("stopped")["reason"] == "data breakpoint"

    def completions(text):
        found = editor.ask("completions", text=text, column=len(text) + 1, frameId=1)
        return [(each["label"], each["length"]) for each in found["targets"]]

    assert completions("adv") == [("advance", 3)]
    assert completions("print [max-e") == [("max-energy", 5)]
    typed = editor.send("evaluate", expression="continue", context="repl")
    editor.event("continued")
    editor.move("pause")
    assert "step" in editor.response(typed)["result"]
    editor.type("quit")
    editor.event("terminated")


def test_code_that_never_ends_is_given_up(eating, monkeypatch):
    editor = eating("tick end to-report spin while [true] [] report 1 end to unused")
    monkeypatch.setattr("nldebug.dap.requests.variables.EVALUATION_SECONDS", 0.1)
    with pytest.raises(Refused, match="Timed out"):
        editor.value("spin")
    monkeypatch.setattr("nldebug.dap.requests.variables.EVALUATION_SECONDS", 60)
    typed = editor.send("evaluate", expression="print spin", context="repl")
    editor.event("continued")
    editor.move("pause")
    with pytest.raises(Refused, match="Halted"):
        editor.response(typed)
    editor.move("next")
    assert editor.where() == "eat (cow 1) turn"


def test_the_console_answers_the_models_questions(launched):
    editor = launched('set total user-one-of "Which?" ["hay" "oats"]', steps=1)
    editor.ask("configurationDone")
    for line in ("straw", "2"):
        editor.wait_for_output("Type the answer")
        editor.type(line)
    editor.event("stopped")
    assert editor.value("total") == '"oats"'
    assert "Which?" in editor.printed("console")


def test_tables_arrays_links_and_the_dead(connect, model, engine, version, line_of):
    path = model("""
        extensions [table array]
        globals [prices slots edge]
        to setup
          set prices table:from-list [["hay" [1 2]]]
          set slots array:from-list [5 6]
          create-turtles 3 [ create-links-with other turtles ]
          set edge link 0 1
        end
        to go
          ask turtle 2 [
            ask turtle 0 [
              ask myself [ die ]
              fd 1 ; <after>
        ] ] end
    """)
    editor = connect()
    editor.ask("launch", model=str(path), engine=engine, netlogo=version)
    editor.break_in(path, {"line": line_of(path, "<after>")})
    editor.begin()
    found = editor.parts(editor.scopes()["Globals"])
    second = editor.parts(editor.parts(found["prices"])['"hay"'])["1"]
    assert editor.value(second["evaluateName"]) == "2"
    assert editor.values(found["slots"]) == {"0": "5", "1": "6"}
    with pytest.raises(Refused, match="cannot be set"):
        editor.set(found["slots"], "0", "1")
    assert editor.set(found["edge"], "thickness", "0.5") == "0.5"
    assert editor.values(found["edge"])["(ends)"] == "turtle 0, turtle 1"
    assert list(editor.scopes(2)) == ["Locals", "Globals", "World"]
    asker = editor.parts(editor.scopes()["Locals"])["(asked by)"]
    assert (asker["value"], editor.parts(asker)) == ("a dead turtle", {})
