"""Files as people save them give what clean ones give, or a message that names the cause."""

import pytest

from nldebug import BadInput, Notice, RunFailed
from tests.modelling import slider

INCLUDING = '__includes ["my lib/é.nls"]\nto setup end'
INCLUDED = 'to go\n  error "né"\nend\n'


@pytest.fixture
def include(tmp_path):
    (tmp_path / "my lib").mkdir()
    return tmp_path / "my lib/é.nls"


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_an_included_file_with_a_byte_order_mark(model, opened, include, line_end):
    include.write_text(INCLUDED, encoding="utf-8-sig", newline=line_end)
    with pytest.raises(RunFailed) as raised:
        opened(model(INCLUDING)).advance()
    failure = raised.value.stop.failure
    assert (failure.message, failure.file, failure.line) == ("né", "my lib/é.nls", 2)


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1)])
def test_an_included_file_in_another_encoding(model, opened, include, encoding, line):
    include.write_text(INCLUDED, encoding=encoding)
    with pytest.raises(BadInput, match=rf"é\.nls:{line}: this is not UTF-8"):
        opened(model(INCLUDING))


@pytest.mark.parametrize("spelt", ["My Lib/É.nls", r"my lib\\é.nls"])
def test_a_path_that_only_windows_would_find(model, opened, include, spelt):
    include.write_text(INCLUDED, encoding="utf-8")
    if (include.parents[1] / spelt).exists():
        pytest.skip("this system finds it too")
    with pytest.raises(BadInput, match=r"Could not find .* There is .*my lib/é\.nls: .* case"):
        opened(model(INCLUDING.replace("my lib/é.nls", spelt)))


@pytest.mark.parametrize("name", ["größe", "sıcaklık", "İsim", "Μέγεθος", "速度"])  # noqa: RUF001
def test_names_in_any_script(model, opened, name):
    code = f"""
        breed [{name}-s {name}-1]
        to setup create-{name}-s 1 end
        to go {name}-do {name} end
        to {name}-do [{name}-in]
          let {name}-local {name}-in + 1
          set {name} {name}-local
        end
    """
    path = model(code, slider(name, 1))
    session = opened(path, settings={name.upper(): 5})
    assert list(session.inspect().variables.values()) == [5]
    assert session.evaluate(f"[who] of {session.evaluate('turtle 0')}") == 0
    line = path.read_text("utf-8").partition(f"set {name}")[0].count("\n") + 1
    session.break_at(f"{path.name}:{line}", f"{name}-local = 6")
    assert session.advance().place.line == line
    assert session.evaluate(f"list {name}-in {name}-local") == [5, 6]


@pytest.mark.parametrize(
    ("code", "named"),
    [("fd\xa01", "U.00A0 .no-break space"), ("show m²", "superscript two"), ("show “a”", "U.201C")],
)
def test_a_character_pasted_from_elsewhere_is_named(model, opened, line_of, code, named):
    path = model(f'to setup end ; {code}\nto go show "{code}" end\nto pasted {code} end')
    with pytest.raises(BadInput, match=f"^{path.name}:{line_of(path, 'to pasted')}: .*{named}"):
        opened(path)


@pytest.mark.parametrize(
    ("encoding", "remark"),
    [("utf-8", None), ("utf-8-sig", "byte-order mark"), ("cp1252", "is not UTF-8")],
)
def test_a_data_file_that_netlogo_misreads_is_named(
    model, opened, events, tmp_path, encoding, remark
):
    (tmp_path / "towns.csv").write_text("Liège,1\n", encoding=encoding)
    opened(model('extensions [csv] to setup let t csv:from-file "towns.csv" end to go end'))
    said = [event.text for event in events if isinstance(event, Notice)]
    assert [text.startswith("towns.csv") and remark in text for text in said] == [True] * bool(
        remark
    )


def test_an_exported_world_with_windows_line_ends_and_spaces(model, opened, tmp_path):
    session = opened(model('to setup crt 2 [ set label "é " ] end to go end'))
    session.export_world(world := tmp_path / "world.csv")
    world.write_bytes(world.read_bytes().replace(b'"\n', b'" \r\n'))
    session.do('clear-all import-world "world.csv"')
    assert session.evaluate("[label] of turtles") == ["é ", "é "]
