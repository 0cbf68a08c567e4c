"""A list is edited in place only when no one could tell."""

import tracemalloc

import pytest

from nldebug.errors import ModelError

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


def test_a_long_list_is_built_and_used_up_without_copies(builtin):
    session = builtin("globals [ g ]", history_mb=None)
    edits = "set g lput 1 g while [ length g > 100000 ] [ set g bf g ] set g replace-item 0 g 1"
    session.do(f"set g range 100000 {edits}")
    tracemalloc.start()
    try:
        session.do(f"repeat 3 [ {edits} ]")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 8 * 100_000
