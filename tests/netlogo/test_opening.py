import os

import jpype
import pytest

import nldebug
from nldebug import BadInput, Notice, Output, RunFailed
from tests.modelling import button, chooser, plot, slider, switch, text_input, write_model

PLAIN = """
    globals [notes]
    to setup clear-all create-turtles 3 reset-ticks end
    to go ask turtles [ fd 1 ] tick end
"""


def notices(events):
    return [event.text for event in events if isinstance(event, Notice)]


def test_a_session_opens_paused_after_setup(model, opened):
    session = opened(model(PLAIN))
    assert (session.status.mode, session.step, session.time) == ("paused", 0, 0)
    assert session.evaluate("count turtles") == 3


def test_the_seed_is_chosen_and_shown_when_none_is_given(model, opened):
    first = opened(model(PLAIN), seed=None)
    second = opened(model(PLAIN), seed=first.seed)
    assert str(first.seed) in repr(first)
    assert first.table("turtles").equals(second.table("turtles"))


def test_includes_and_data_are_found_beside_the_model(model, opened, tmp_path, monkeypatch):
    (tmp_path / "my lib").mkdir()
    (tmp_path / "my lib/all.nls").write_text(
        'globals [n]\nto setup file-open "n.txt" set n file-read file-close end\nto go end\n'
    )
    (tmp_path / "n.txt").write_text("42")
    path = model('__includes ["my lib/all.nls"]')
    monkeypatch.chdir(tmp_path / "my lib")
    session = opened(f"../{path.name}")
    monkeypatch.chdir("/")
    session.reset()
    assert session.evaluate("n") == 42


def test_startup_runs_once_before_settings_and_setup(model, opened, events):
    code = """
        to startup print speed set speed 7 end
        to setup print speed end
        to go end
    """
    opened(model(code, slider("speed", 1)), settings={"speed": 3})
    assert "".join(event.text for event in events if isinstance(event, Output)) == "1\n3\n"


def test_the_seed_is_set_before_startup_and_again_before_setup(model, opened):
    code = """
        globals [a b]
        to startup set a random 1000000 end
        to setup set b random 1000000 end
        to go end
    """
    assert opened(model(code)).evaluate("a = b and a > 0")


def test_setup_and_go_come_from_the_buttons(model, opened, events):
    code = """
        to begin clear-all create-turtles 2 [ set heading 0 ] reset-ticks end
        to walk fd 1 end
        to recolor ask turtles [ set color red ] end
    """
    buttons = button("recolor"), button("begin"), button("walk", forever=True, agent="turtle")
    session = opened(model(code, *buttons))
    session.advance(2)
    assert session.evaluate("[ycor] of turtles") == [2, 2]
    assert notices(events) == ["Taking setup to be: begin", "Taking go to be: ask turtles [ walk ]"]


def test_a_patch_button_and_a_comment_in_it(model, opened):
    go = button("set pcolor red ; all", "go", forever=True, agent="patch")
    session = opened(model("to setup end", go))
    session.advance()
    assert session.evaluate("all? patches [pcolor = red]")


def test_a_drawing_button_is_not_go(model, opened):
    draw = button("if mouse-down? [ cro 1 ]", "draw", forever=True)
    session = opened(model(PLAIN, draw))
    assert session.advance(2).time == 2


def test_ambiguous_buttons_are_listed(model, opened):
    code = "to blank clear-all end to scatter clear-all crt 5 end to go end"
    path = model(code, button("blank"), button("scatter", "Random start"))
    with pytest.raises(BadInput, match=r"(?s)--setup blank.*--setup scatter.*Random start"):
        opened(path)
    assert opened(path, setup="scatter").evaluate("count turtles") == 5


def test_a_model_with_no_go_says_how_to_name_one(model, opened):
    with pytest.raises(BadInput, match=r"no go button or procedure.*--go"):
        opened(model("to setup end"))


@pytest.mark.parametrize(
    ("code", "warned"),
    [("random-seed 4", True), ("with-local-randomness [ random-seed 4 ]", False)],
)
def test_reseeding_is_pointed_out(model, opened, events, line_of, code, warned):
    path = model(f"to setup seed end\nto go end\nto seed\n{code}\nend\nto unused random-seed 5 end")
    opened(path)
    place = f"{path.name}:{line_of(path, code)}"
    assert [place in text and "--seed does not decide" in text for text in notices(events)] == (
        [True] if warned else []
    )


def test_a_compile_error_gives_file_and_line(model, opened, line_of):
    path = model("\n; 🐑🐑🐑🐑🐑🐑🐑🐑🐑🐑🐑🐑 é\nto setup\nnonsense\nend\nto go end")
    with pytest.raises(BadInput, match=f"^{path.name}:{line_of(path, 'nonsense')}: .*NONSENSE"):
        opened(path)


def test_a_compile_error_in_an_included_file(model, opened, tmp_path):
    (tmp_path / "lib.nls").write_bytes(b"to go\r\n" + b"\r\n" * 20 + b"oops\r\nend\r\n")
    with pytest.raises(BadInput, match=r"^lib\.nls:22: .*OOPS"):
        opened(model('__includes ["lib.nls"]\nto setup end'))


def test_a_missing_included_file_is_named(model, opened):
    with pytest.raises(BadInput, match=r"gone\.nls"):
        opened(model('__includes ["gone.nls"]\nto setup end'))


def test_a_compile_error_in_a_button_names_it(model, opened):
    with pytest.raises(BadInput, match=r'^button "go": .*GOO'):
        opened(model(PLAIN, button("goo", "go", forever=True)))


def test_a_broken_experiment_does_not_keep_a_model_from_opening(model, opened):
    broken = '<experiments><experiment name="é"><nonsense/></experiment></experiments>'
    assert opened(model(PLAIN, experiments=broken)).advance().step == 1


def test_an_error_in_setup_leaves_the_world_to_be_inspected(model, opened):
    with pytest.raises(RunFailed, match="in setup, seed 1") as raised:
        opened(model('to setup crt 4 error "no" end to go end'))
    with raised.value.session as session:
        assert session.evaluate("count turtles") == 4
        with pytest.raises(BadInput, match="Setup did not complete"):
            session.advance()


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip(),
    ],
    ids=["windows line ends", "byte-order mark", "no last line end"],
)
def test_files_as_editors_save_them(model, opened, line_of, resave):
    path = model('to setup end\nto go\n  error "é"\nend', name="mon modèle")
    line = line_of(path, 'error "')
    path.write_bytes(resave(path.read_bytes()))
    with pytest.raises(RunFailed) as raised:
        opened(path).advance()
    assert (raised.value.stop.failure.message, raised.value.stop.failure.line) == ("é", line)


def test_unreadable_files_are_refused_by_cause(model, opened, tmp_path, suffix):
    path = model("; é\n" + PLAIN)
    whole = path.read_bytes()
    for content, cause in [
        (whole[: len(whole) // 2], "cut short"),
        (b"", "cut short"),
        (whole.decode().encode("latin-1"), "not UTF-8"),
        (whole.replace(b"-5", b"minus five"), "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(BadInput, match=cause):
            opened(path)
    with pytest.raises(BadInput, match="No such file"):
        opened(tmp_path / f"absent{suffix}")


def test_a_netlogo_5_model_is_converted_in_memory(opened, tmp_path, line_of):
    code = (
        "globals [total]\nto setup\n  set total reduce [?1 + ?2] [1 2 3]\nend\n"
        "to go\n  foreach [1 0] [\n    set total total / ?\n  ]\nend"
    )
    path = write_model(tmp_path / "old.nlogo", code, version="5.3.1")
    before = path.read_bytes()
    session = opened(path)
    assert session.evaluate("total") == 6
    with pytest.raises(RunFailed) as raised:
        session.advance()
    assert raised.value.stop.failure.line == line_of(path, "total / ?")
    assert path.read_bytes() == before


TASKS = """
    globals [ results total ]
    to setup
      let double task [ ? * 2 ] ; 🐑
      let add task [ ?1 + ?2 ]
      let third task [?3]
      let act task [ set total 7 ]
      let walk task fd
      run act
      crt 1 [ set heading 0 (run walk 2) ]
      set results (list
        (runresult add 1 2)
        map double [ 1 2 ]
        (runresult third 1 2 3)
        map [ ? + reduce [ ?1 * ?2 ] n-values ? [ ? + 1 ] ] [ 2 3 ]
        map [ [ pxcor + ? ] of patch 1 0 ] [ 1 ]
        is-command-task? act
        total
        [ ycor ] of turtle 0
        (word double add))
      reset-ticks
    end
    to go end
"""


def test_the_tasks_of_netlogo_5(opened, tmp_path):
    pen = plot("Sums", "sum", "foreach [ 1 2 ] [ set total total + ? ]")
    session = opened(write_model(tmp_path / "old.nlogo", TASKS, pen, version="5.3.1"))
    printed = "(anonymous reporter: [ ?1 -> ?1 * 2 ])(anonymous reporter: [ [?1 ?2] -> ?1 + ?2 ])"
    assert session.evaluate("results") == [3, [2, 4], 3, [4, 9], [2], True, 7, 2, printed]
    assert session.evaluate("total") == 10


def test_a_netlogo_5_model_may_have_its_own_range(opened, tmp_path):
    code = "globals [ range ] to setup set range 3 end to go end"
    assert (
        opened(write_model(tmp_path / "old.nlogo", code, version="5.3.1")).evaluate("_range") == 3
    )


WIDGETS = (
    slider("speed", 1),
    switch("wrap?", False),
    chooser("mode", "calm", "10", 2),
    text_input("title", "none"),
)


def test_settings_reach_every_kind_of_widget(model, opened):
    given = {"SPEED": 2.5, "wrap?": True, "mode": 2, "title": 'a "b" ] \\ c'}
    found = opened(model(PLAIN, *WIDGETS), settings=given).inspect().variables
    assert found == {"speed": 2.5, "wrap?": True, "mode": 2, "title": given["title"], "notes": 0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sped": 1}, "no widget or global variable named sped. Did you mean speed"),
        ({"speed": "fast"}, 'slider speed takes a number, not "fast"'),
        ({"speed": float("nan")}, "no value like nan"),
        ({"wrap?": 1}, "takes true or false, not 1"),
        ({"mode": "wild"}, 'takes one of "calm", "10", 2'),
        ({"notes": 5}, "Setup changed notes from 5 to 0, so the setting had no effect"),
    ],
)
def test_bad_settings_are_refused_by_name(model, opened, settings, message):
    with pytest.raises(BadInput, match=message):
        opened(model(PLAIN, *WIDGETS), settings=settings)


def test_reset_is_as_if_freshly_opened(model, opened):
    session = opened(model(PLAIN, *WIDGETS), settings={"speed": 4})
    fresh = session.table("turtles"), session.inspect()
    session.advance(3)
    session.do('resize-world 0 1 0 1 set speed 9 set title "x"')
    session.reset()
    assert (session.step, session.journal, session.evaluate("world-width")) == (0, [], 11)
    assert session.table("turtles").equals(fresh[0])
    assert session.inspect() == fresh[1]


def test_reset_takes_an_edited_file_and_survives_a_broken_one(model, opened, events):
    session = opened(model(PLAIN))
    session.advance(2)
    model("to setup oops end")
    with pytest.raises(BadInput, match="OOPS"):
        session.reset()
    assert session.advance().step == 3
    model(PLAIN.replace("3", "8"))
    session.reset()
    assert session.evaluate("count turtles") == 8
    assert "changed on disk" in notices(events)[-1]


def test_java_gets_the_options_of_the_environment(real_netlogo, model, version):
    with nldebug.open(model("to setup end to go end"), engine="netlogo", netlogo_version=version):
        runtime = jpype.JClass("java.lang.management.ManagementFactory").getRuntimeMXBean()
        assert os.environ["NLDEBUG_JAVA_OPTIONS"] in map(str, runtime.getInputArguments())
