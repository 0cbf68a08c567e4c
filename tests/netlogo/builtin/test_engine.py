"""What is particular to the built-in engine. None of this needs NetLogo or the corpus."""

import copy
import random

import pytest

from nldebug.errors import ModelError, Unsupported
from nldebug.netlogo.builtin import BuiltinEngine
from nldebug.netlogo.files import read_model
from nldebug.netlogo.language.lexer import quote
from nldebug.netlogo.language.numbers import number_text
from tests.modelling import plot, write_model
from tests.netlogo.builtin.programs import DECLARATIONS, program


def failure_of(session, code):
    with pytest.raises(ModelError) as raised:
        session.do(code)
    return raised.value.failure


def test_the_generator_is_netlogos(builtin):
    session = builtin("globals [ g ]")
    session.do("random-seed 42 set g n-values 5 [ random 100 ]")
    assert session.evaluate("g") == [1, 55, 67, 74, 56]
    session.do("random-seed 42 set g random-float 1")
    assert session.evaluate("g") == 0.3745401173314896


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (3.0, "3"),
        (-0.0, "0"),
        (0.001, "0.001"),
        (0.0001, "1.0E-4"),
        (12345678.5, "1.23456785E7"),
        (2.0**53, "9007199254740992"),
        (2e23, "1.9999999999999998E23"),
    ],
)
def test_numbers_print_as_in_netlogo(value, text):
    assert number_text(value) == text


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("extensions [ gis ]", "the gis extension"),
        ("to go hubnet-reset end", "HubNet"),
        ("to go ask turtles [ setxyz 1 2 3 ] end", "3D"),
        ("extensions [ matrix ] to-report f report matrix:rank 0 end", "matrix:rank"),
        (f"to go {'repeat 1 [ ' * 30} tick {'] ' * 30} end", "nested"),
    ],
)
def test_what_it_lacks_is_refused_by_name_on_opening(builtin, code, named):
    with pytest.raises(Unsupported, match=named):
        builtin(code)


@pytest.mark.parametrize("command", ["save", 'run "save"'])
def test_pictures_are_refused_when_used_and_carefully_does_not_hide_it(builtin, command):
    session = builtin('to save carefully [ export-view "a.png" ] [ ] end')
    with pytest.raises(Unsupported, match="export-view"):
        session.do(command)


def test_old_spellings_and_question_marks_work(builtin):
    session = builtin("to-report f report map [ ? -> ? + 1 ] bf se [ 1 2 ] 3 end")
    assert session.evaluate("reduce [ [ ?1 ?2 ] -> ?1 * ?2 ] f") == 12


def test_hostile_names_and_strings_stay_data(builtin):
    text = "'); raise SystemExit #\"\\ {0} \x01 7\x02 \x03 \N{GRINNING FACE}\n"
    session = builtin(
        f"""globals [ __class__ a' w ] turtles-own [ __dict__ world.grid ]
        to import [ None ] set __class__ None set a' {quote(text)} set w [ -> a' ] end"""
    )
    session.do("import 4 crt 1 [ set __dict__ 5 set world.grid 6 fd 1 ]")
    assert session.evaluate("(list __class__ a' [ __dict__ + world.grid ] of turtle 0)") == [
        4,
        text,
        11,
    ]


def test_strings_count_utf16_units(builtin):
    assert builtin().evaluate('length "a\N{GRINNING FACE}"') == 3


@pytest.mark.parametrize(
    "body",
    ["report 1 + f", 'report runresult "f"', "report first sort-by [ [ a b ] -> f ] [ 1 2 ]"],
)
def test_endless_recursion_is_netlogos_error(builtin, body):
    session = builtin(f"to-report f {body} end")
    assert failure_of(session, "show f").message == "stack overflow (recursion too deep)"
    assert session.evaluate("1 + 1") == 2


def test_a_procedure_that_ends_by_calling_itself_is_a_loop(builtin):
    session = builtin("globals [ g ] to more if g = 200000 [ stop ] set g g + 1 more end")
    session.do("more")
    assert session.evaluate("g") == 200000


def test_long_chains_compile(builtin):
    branches = "".join(f"ifelse x = {n} [ report {n} ] [ " for n in range(150))
    session = builtin(
        f"to-report f [ x ] {branches} report {' + '.join('x' * 400)} {']' * 150} end"
    )
    assert session.evaluate("list f 149 f 200") == [149, 80000]


def test_a_failure_names_the_line_of_the_primitive_and_not_of_its_statement(builtin):
    session = builtin("to f [ x ]\nask patch 1 2 [\nshow 1 +\n2 / x\n+ 3 ]\nend\nto g\nf 0\nend")
    failure = failure_of(session, "g")
    assert (failure.message, failure.agent) == ("Division by zero.", "patch 1 2")
    assert [(frame.name, frame.line) for frame in failure.stack] == [("f", 4), ("g", 8)]


@pytest.mark.parametrize("change", ["set g true", 'run "set g true"', "put true"])
def test_checks_that_inference_dropped_return_when_later_code_needs_them(builtin, change):
    session = builtin(
        """globals [ g later ] to put [ x ] set g x end
        to-report next report g + 1 end to keep put 1 set later [ -> g + 1 ] end"""
    )
    session.do("keep")
    assert session.evaluate("g + next") == 3
    session.do(change)
    for code in "g + 1", "next", "runresult later":
        message = failure_of(session, f"show {code}").message
        assert message == "+ expected input to be a number but got the TRUE/FALSE true instead."


def test_overflow_is_an_error_even_if_later_arithmetic_would_hide_it(builtin):
    session = builtin("to-report f [ x ] report 1 / (x * x) end")
    assert "too large" in failure_of(session, "show f 1e200").message


def test_an_edited_include_is_read_again(builtin, tmp_path):
    for answer in 1, 2:
        (tmp_path / "part.nls").write_text(f"to-report f report {answer} end")
        assert builtin('__includes [ "part.nls" ]').evaluate("f") == answer


def test_a_model_cannot_overwrite_its_own_file(builtin, tmp_path):
    session = builtin()
    before = (tmp_path / "model.nlogo").read_bytes()
    for code in 'export-world "model.nlogo"', 'file-delete "model.nlogo"':
        assert "own file" in failure_of(session, code).message
    assert (tmp_path / "model.nlogo").read_bytes() == before


def test_sort_by_is_a_stable_sort(builtin):
    session, draw = builtin(), random.Random(0)
    for size in 0, 1, 31, 32, 200, 900:
        keys = [key for _ in range(size) for key in [draw.randrange(40)] * draw.choice([1, 1, 9])]
        pairs = [[key, index] for index, key in enumerate(keys[:size])]
        code = f"sort-by [ [ a b ] -> first a < first b ] {str(pairs).replace(',', '')}"
        assert session.evaluate(code) == sorted(pairs)


def exported(session, path):
    session.export_world(path)
    return path.read_text(encoding="utf-8").splitlines()[3:]


def test_an_imported_world_exports_as_it_was(builtin, tmp_path):
    session = builtin(DECLARATIONS, plot("Ants", "all", "plot count ants"), setup="setup")
    session.do(
        """ask ants [ create-road-to one-of bees [ set k both-ends ] set u my-links ] tick
        set g table:from-list (list (list "a, \\"b" array:from-list (list ant 1 nobody)))
        set h matrix:make-identity 2 watch ant 2"""
    )
    before = exported(session, tmp_path / "before.csv")
    session.do('clear-all import-world "before.csv"')
    assert exported(session, tmp_path / "after.csv") == before


def test_a_damaged_world_file_is_a_runtime_error(builtin, tmp_path):
    (tmp_path / "cut.csv").write_text('"GLOBALS"\n"min-pxcor"\n')
    assert "not a whole exported world" in failure_of(builtin(), 'import-world "cut.csv"').message


def test_extension_primitives(builtin):
    session = builtin("extensions [ csv matrix rnd table ]")
    for code, value in {
        'csv:from-string "1,a\\n\\"b,c\\",TRUE"': [[1, "a"], ["b,c", True]],
        'csv:to-row [ 1.5 "a,b" ]': '1.5,"a,b"',
        "matrix:inverse matrix:from-row-list [ [ 0 2 ] [ 4 0 ] ]": [[0, 0.25], [0.5, 0]],
        "matrix:det (matrix:make-identity 2 matrix:* 3)": 9,
        "rnd:weighted-n-of-list 2 [ 0 3 0 4 0 0 ] [ w -> w ]": [3, 4],
        "table:to-list table:counts [ 1 true 1 ]": [[1, 2], [True, 1]],
    }.items():
        assert session.evaluate(code, allow_effects=True) == value, code


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_of_the_world_goes_on_as_the_original_does(tmp_path, seed):
    engine = BuiltinEngine(read_model(write_model(tmp_path / "m.nlogo", DECLARATIONS)), print)
    start, *commands = program(seed, "6")
    engine.run(f"{start} let n 0 set h [ -> set n n + 1 note n ]")
    kept, endings = copy.deepcopy(engine._machine.world), []
    for _ in range(2):
        engine.run("run h run h")
        for code in commands:
            engine.run(f"carefully [ {code} ] [ note error-message ]")
        endings.append(engine.observe("(list __random-state log-book [ xcor ] of turtles)"))
        engine._machine.bind(kept)
    assert endings[0] == endings[1]
