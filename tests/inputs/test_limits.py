"""Up to each limit a model works, and past it comes a refusal that names the limit."""

import pytest

from nldebug import BadInput, ModelError, RunFailed, Unsupported
from nldebug.debugger.target import RawValue
from tests.modelling import slider, write_model


def setting_up(code, head=""):
    return f"{head} globals [g] to go end\nto setup\n{code}\nend"


@pytest.mark.parametrize(
    ("expression", "limit", "message"),
    [
        (lambda n: "(" * n + "1" + ")" * n, 200, "nested 200 deep"),
        (lambda n: "length " + "[" * n + "]" * n, 200, "nested 200 deep"),
        (lambda n: "1" + " * (1)" * n, 1000, "1,000 operators"),
    ],
    ids=["parentheses", "list", "chain"],
)
def test_nesting(model, opened, line_of, expression, limit, message):
    assert opened(model(setting_up(f"set g {expression(limit)}"))).evaluate("g") == 1
    path = model(setting_up(f"set g {expression(limit + 1)}"))
    with pytest.raises(BadInput, match=f"^{path.name}:{line_of(path, 'set g')}: .*{message}"):
        opened(path)


def test_the_operators_of_separate_statements_are_no_chain(model, opened):
    with pytest.raises(BadInput, match="Nothing named OOPS"):  # So the compiler was reached.
        opened(model(setting_up("oops " + "set g g + 1 " * 1001)))


def test_included_files_have_the_same_limits(model, opened, tmp_path):
    path = model(setting_up("", '__includes ["a.nls" "b.nls"]'))
    (tmp_path / "a.nls").write_text(";" + "x" * 3 * 2**20)
    for text, message in [
        ("\nto p show " + "[" * 201, r"b\.nls:2: .* nested 200 deep"),
        (";" + "x" * 2**20, r"b\.nls: .* 4 MB long at most"),
    ]:
        (tmp_path / "b.nls").write_text(text)
        with pytest.raises(BadInput, match=message):
            opened(path)


def test_the_number_of_included_files(model, command, tmp_path):
    for n in range(1001):
        (tmp_path / f"{n}.nls").write_text("")
    names = " ".join(f'"{n}.nls"' for n in range(1001))
    path = model(setting_up("", f"__includes [{names}]"))
    assert "1,000 files at most" in command("run", path, "--engine", "builtin").err


def test_the_size_of_a_file(opened, tmp_path, suffix):
    with (path := tmp_path / f"large{suffix}").open("wb") as file:
        file.truncate(64 * 2**20 + 1)
    with pytest.raises(BadInput, match="larger than the limit of 64 MB"):
        opened(path)


def test_the_depth_of_xml(command, tmp_path):
    path = write_model(tmp_path / "deep.nlogox", "", experiments="<a>" * 200 + "</a>" * 200)
    assert "elements may be nested 200 deep" in command("run", path).err


def test_the_world_in_the_file(model, opened):
    with pytest.raises(BadInput, match="10,001 by 10,001 is more than the limit of 100,000,000"):
        opened(model(setting_up(""), radius=5000))


@pytest.mark.parametrize("where", ["procedure", "setup code"])
def test_resizing_the_world(model, opened, where):
    code = "resize-world (- edge) edge random 1 edge"
    path = model(setting_up(code), slider("edge", 1))
    options = {"setup": code} if where == "setup code" else {}
    session = opened(path, settings={"edge": 3}, **options)
    assert session.evaluate("(list min-pxcor max-pxcor min-pycor max-pycor)") == [-3, 3, 0, 3]
    with pytest.raises((RunFailed, Unsupported), match=r"more than .* patches") as raised:
        opened(path, settings={"edge": 32768}, **options)
    if isinstance(raised.value, RunFailed):
        raised.value.session.close()


def test_a_nested_setting(model, opened, command):
    path, deep = model(setting_up("")), "[" * 201 + "]" * 201
    with pytest.raises(BadInput, match=r"The value of g: .* nested 200 deep"):
        opened(path, settings={"g": RawValue(deep)})
    assert "nested 200 deep" in command("experiment", path, "--vary", f"g={deep}").err


def test_the_locals_of_the_built_in_engine(model, command):
    path = model(setting_up("".join(f"let v{n} 0 " for n in range(501))))
    done = command("run", path, "--engine", "builtin")
    assert (done.status, "more than 500 local variables" in done.err) == (3, True)


def test_the_guard_on_resizing_leaves_the_statement_as_it_was(model, opened, line_of):
    code = "to setup end\nto go\nforeach [ 2 ] [ n ->\nresize-world 0 n 0 n\n]\ncrt 1 end"
    session = opened(path := model(code))
    session.break_at(line := line_of(path, "resize-world"))
    assert (session.advance().place.line, session.evaluate("world-width")) == (line, 11)
    session.advance()
    assert session.evaluate("list world-width count turtles") == [3, 1]
    with pytest.raises(ModelError, match="RESIZE-WORLD expected input to be a number"):
        session.do('resize-world 0 first [ "a" ] 0 1')
