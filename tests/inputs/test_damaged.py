"""What fuzzing found, one of each kind."""

import pytest

import nldebug
from nldebug import BadInput, ModelError
from tests.modelling import BOX, slider, write_model

PLAIN = "extensions [table] globals [g] to setup end to go end"
LONG = pytest.param("9" * 10**5 + "x", id="digits that once took minutes")


@pytest.fixture
def builtin(start, tmp_path):
    return lambda *widgets: start(
        write_model(tmp_path / "m.nlogo", PLAIN, *widgets, radius=1), engine="builtin"
    )


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ('"{turtle 0}","{turtle 1}"', '"0","{turtle 1}"'),
        ('"{all-links}"', '"7"'),
        ('\n"0","', '\n"inf","'),
        ('"{turtle 0}"', '"{{"'),
    ],
)
def test_a_wrong_kind_of_value_in_an_exported_world(builtin, tmp_path, good, bad):
    session = builtin()
    session.do("crt 2 [ create-links-with other turtles ]")
    session.export_world(world := tmp_path / "world.csv")
    world.write_text(world.read_text().replace(good, bad))
    with pytest.raises(ModelError, match="not a whole exported world"):
        session.do('import-world "world.csv"')


@pytest.mark.parametrize("text", ["{1}", "{{", "{{table:", "{links [1 2 3]}", LONG])
def test_a_damaged_literal(builtin, tmp_path, text):
    (tmp_path / "data").write_text(text)
    with pytest.raises(ModelError, match=r"line number 1"):
        builtin().do('file-open "data" set g file-read')


@pytest.mark.parametrize(
    "widget",
    [slider("s", "nan"), (f"CHOOSER\n{BOX}\nc\nc\n{'[' * 201}{']' * 201}\n0", "")],
    ids=["no number", "nested too deeply"],
)
def test_a_widget_with_a_value_that_cannot_be(builtin, widget):
    with pytest.raises(BadInput, match=r"m\.nlogo:\d+: the widget \w+ is damaged"):
        builtin(widget)


def test_a_world_without_its_origin(tmp_path):
    with pytest.raises(BadInput, match=r"does not include the point \(0, 0\)"):
        nldebug.open(write_model(tmp_path / "m.nlogo", PLAIN, radius=-2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = " + "9" * 5000, "not valid TOML"),
        ("steps = " + "9" * 400, "steps must be below"),
        ("#" * (2**20 + 1), "limit of 1 MB"),
        ('a.model = "\\u0000.nlogo"\nb.model = "b.nlogo"', "No file here can be named"),
    ],
    ids=["digits", "large", "size", "name"],
)
def test_a_comparison_file(command, tmp_path, text, message):
    (path := tmp_path / "pair.toml").write_text(text)
    done = command("compare", path)
    assert (done.status, message in done.err) == (2, True)


def esiml(tmp_path, inside):
    pytest.importorskip("quickjs")
    (path := tmp_path / "m.esiml").write_text(
        f'<ESimL><ItemClass Name="A">{inside}</ItemClass>'
        '<Simulation Name="S"><Item ItemClass="A"/></Simulation></ESimL>'
    )
    return path


@pytest.mark.parametrize("script", ["function Object() {}", "let globalThis = 1"])
def test_a_script_may_declare_names_that_javascript_has(start, tmp_path, script):
    inside = f'<Property Name="n" DataType="Integer"/><Script>{script}; This.n = 3</Script>'
    assert start(esiml(tmp_path, inside)).inspect("S.A").variables["state.n"] == 3


def test_a_deep_object_property(start, tmp_path):
    def nested(depth):
        value = "[" * depth + "]" * depth
        return esiml(tmp_path, f'<Property Name="o" DataType="Object" Value="{value}"/>')

    assert str(start(nested(100)).inspect("S.A").variables["state.o"]).count("[") == 100
    with pytest.raises(BadInput, match=r"m\.esiml:1: o may be nested 100 levels"):
        start(nested(101))
