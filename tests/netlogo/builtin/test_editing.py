"""A list is edited in place only when no one could tell."""

import random
import re
import sys
import threading

import pytest

from nldebug.errors import ModelError
from nldebug.netlogo.builtin.primitives import in_place_lists

EDITS = {
    "lput 9 {0}": [1, 2, 3, 9],
    "fput 9 {0}": [9, 1, 2, 3],
    "se {0} [ 8 9 ]": [1, 2, 3, 8, 9],
    "se 9 {0}": [9, 1, 2, 3],
    "bf {0}": [2, 3],
    "but-last {0}": [1, 2],
    "remove-item 0 {0}": [2, 3],
    "replace-item 1 {0} 9": [1, 9, 3],
    "lput {0} {0}": [1, 2, 3, [1, 2, 3]],
}


@pytest.fixture(autouse=True)
def _short_lists_are_edited_too(monkeypatch):
    monkeypatch.setattr(in_place_lists, "SHORT", 0)


@pytest.mark.parametrize(("edit", "result"), EDITS.items())
def test_an_edit_changes_only_its_own_variable(builtin, edit, result):
    session = builtin(
        f"""globals [ g kept seen ]
        to-report edited [ items ] set items {edit.format("items")} report items end
        to-report of-constant let l [ 1 2 3 ] set l {edit.format("l")} report l end
        to edit set g {edit.format("g")} end"""
    )
    assert session.evaluate("list of-constant of-constant") == [result, result]
    session.do("set g range 4 set g bf g edit")
    assert session.evaluate("g") == result
    session.do("set g (range 1 4) set kept (list g) edit")
    assert session.evaluate("list g kept") == [result, [[1, 2, 3]]]
    session.do("set g (range 1 4) set kept edited g")
    assert session.evaluate("list g kept") == [[1, 2, 3], result]
    session.do("set g (range 1 4) set seen [] foreach g [ x -> set seen lput x seen edit ]")
    assert session.evaluate("seen") == [1, 2, 3]


def test_a_list_that_moves_to_another_variable_during_the_edit_is_kept(builtin):
    session = builtin("globals [ g kept ] to-report move set kept g set g 0 report 9 end")
    session.do("set g range 2 set g replace-item 0 g move")
    assert session.evaluate("list g kept") == [[9, 1], [0, 1]]


def test_a_hatched_turtle_has_a_list_of_its_own(builtin):
    session = builtin("turtles-own [ l ]")
    session.do("crt 1 [ set l range 1 hatch 1 [ set l lput 5 l ] set l fput 7 l ]")
    assert session.evaluate("map [ t -> [ l ] of t ] sort turtles") == [[7, 0], [0, 5]]


def test_strings_and_faults_are_as_without_it(builtin):
    session = builtin("globals [ g ]")
    session.do('set g word "ab" ticks set g bf g set g replace-item 0 g "x"')
    assert session.evaluate("g") == "x0"
    with pytest.raises(ModelError, match="BF got an empty list"):
        session.do("set g range 1 repeat 2 [ set g bf g ]")


USE = """
    set {0} lput 1 {0}  set {0} fput 1 {0}  set {0} (se {0} 1 [ 2 ])
    set {0} replace-item (length {0} - 1) {0} (first {0} + count turtles with [ true ])
    if not empty? {0} and {0} != [] and item 0 {0} <= last {0} [ set {0} remove-item 5 {0} ]
    set {0} but-last {0}
    while [ length {0} > 50000 ] [ set {0} bf {0} ]
"""
PLACES = {
    "global": "set g range 50000 USE(g)",
    "turtle": "ask turtles [ set own range 50000 USE(own) ]",
    "breed": "ask ants [ set load range 50000 USE(load) ]",
    "patch": "ask turtles [ set soil range 50000 USE(soil) ]",
    "local": "let l range 50000 USE(l)",
    "captured": "let l range 50000 let f [ -> USE(l) ] run f",
    "input": "work range 50000",
}


@pytest.mark.parametrize("armed", [False, True])
@pytest.mark.parametrize("place", PLACES)
def test_a_long_list_is_built_and_used_up_without_copies(builtin, place, armed):
    code = f"""breed [ ants ant ] globals [ g ] turtles-own [ own ] ants-own [ load ]
        patches-own [ soil ]
        to unused tick end
        to work [ l ] USE(l) end
        to go {PLACES[place]} end"""
    code = re.sub(r"USE\((\w+)\)", lambda use: f"repeat 20 [ {USE.format(use[1])} ]", code)
    session = builtin(code, setup="create-ants 1", go="go", history_mb=None)
    if armed:
        session.break_at(3)
    answers = []
    is_unshared = in_place_lists.is_unshared.__code__

    def note(frame, event, value):
        if event == "return" and frame.f_code is is_unshared:
            answers.append(value)

    threading.setprofile_all_threads(note)
    try:
        session.advance(1)
    finally:
        threading.setprofile_all_threads(None)
    assert answers[1:] == [True] * (20 * 8 - 1)


@pytest.mark.parametrize("count", [lambda _: 1, lambda item: 2 * sys.getrefcount(item)])
def test_counts_that_are_not_as_expected_mean_copying(monkeypatch, count):
    assert in_place_lists.is_unshared([[1.0]])
    monkeypatch.setattr(in_place_lists, "getrefcount", count)
    assert not in_place_lists.is_unshared([[1.0]])


SHARING = [
    "set {a} {b}",
    "set {a} range 9",
    "set {a} [ 1 2 3 4 5 6 ]",
    "note {a}",
    "note (list {a} edit-all {a})",
    "set {a} edited {b}",
    "note (list {a} edited {a} {a})",
    "set {a} replace-item 0 {a} edit-all",
    "set {a} (se {a} edit-all)",
    "set {a} lput (length edited {a}) {a}",
    "foreach {a} [ x -> note x EDIT ]",
    "note map [ x -> edit-all ] {a}",
    "let copy{n} {a} EDIT note copy{n}",
    "(run [ x -> EDIT note x ] {a})",
    "carefully [ set {a} remove-item 99 {a} ] [ note {a} ]",
    "hatch 1 [ EDIT note own die ]",
    "table:put shelf 0 {a} EDIT note table:get shelf 0",
]
VARIABLES = ["g", "h", "own", "load", "soil", "l", "input"]
FORMS = [
    "lput 7 {0}",
    "fput 8 {0}",
    "se {0} 9",
    "(se {0} [ 1 ] 2)",
    "bf {0}",
    "bl {0}",
    "remove-item 1 {0}",
    "replace-item 1 {0} 5",
    "lput (length {0}) {0}",
]


def sharing_model(seed):
    draw = random.Random(seed)

    def edit(name=None):
        name = name or draw.choice(VARIABLES)
        form = draw.choice(FORMS).format(name)
        return f"if length {name} > 2 and length {name} < 14 [ set {name} {form} ]"

    lines = []
    for n in range(25):
        a, b = draw.sample(VARIABLES, 2)
        line = draw.choice(SHARING).format(a=a, b=b, n=n)
        lines += [line.replace("EDIT", edit(a)), edit(a), edit(b), edit()]
    return f"""extensions [ table ] breed [ ants ant ] globals [ g h notes shelf ]
        turtles-own [ own ] ants-own [ load ] patches-own [ soil ]
        to unused tick end
        to note [ x ] set notes (word notes x) end
        to-report edited [ items ] {edit("items")} {edit("items")} report items end
        to-report edit-all {" ".join(map(edit, VARIABLES[:5]))} report 0 end
        to work [ input ] let l range 7 {" ".join(lines)} note (list {" ".join(VARIABLES)}) end
        to go set notes "" ask ants [ let mine range 8 work mine note mine ] tick end
        to setup
          set shelf table:make set g range 5 set h g reset-ticks
          create-ants 1 [ set own range 6 set load range 7 set soil range 8 ]
        end"""


@pytest.mark.parametrize("seed", range(12))
def test_editing_gives_the_run_that_copying_gives(builtin, monkeypatch, seed):
    def notes(code):
        session = builtin(code, setup="setup", go="go")
        if seed % 2:
            session.break_at(3)  # The careful version of each procedure then runs.
        seen = []
        for _ in range(3):
            session.advance(1)
            seen.append(session.evaluate("notes"))
        session.goto(1)
        session.advance(2)
        return [*seen, session.evaluate("notes")]

    edited = notes(sharing_model(seed))
    monkeypatch.setattr(in_place_lists, "_EDITS", {})
    assert edited == notes(sharing_model(seed) + " ; not the cached program")


def test_a_watchpoint_keeps_the_list_as_it_was(builtin):
    session = builtin("globals [ g ]\nto go set g lput 1 g end", setup="set g range 2", go="go")
    session.break_on_change("g")
    for old, new in ("[0 1]", "[0 1 1]"), ("[0 1 1]", "[0 1 1 1]"):
        (hit,) = session.run(5).hits
        assert (hit.details["old"], hit.details["new"]) == (old, new)
