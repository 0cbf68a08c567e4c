"""A function breakpoint on a birth or a death takes the editor's condition."""


def test_a_condition_on_a_death(launched):
    editor = launched(extra="ask min-one-of cows [who] [ die ]")
    wanted = {"name": "on death of cows", "condition": "energy > 5"}
    (point,) = editor.ask("setFunctionBreakpoints", breakpoints=[wanted])["breakpoints"]
    assert point["verified"]
    assert editor.begin()["hitBreakpointIds"] == [point["id"]]
    assert editor.value("ticks") == "2"
