"""Replay files outlive the nldebug and the engine that wrote them."""

import json
from pathlib import Path

import pytest

import nldebug
from nldebug import Notice
from nldebug.netlogo.probing import EXTERNAL_READS
from tests.modelling import plot, slider
from tests.netlogo.test_going_back import BUSY, Someone, said

KEPT = Path(__file__).parent / "fixtures/flock.nlreplay"
"""Format version 1, recorded on NetLogo 6.4.0. Never write it again: add a file beside it."""


def test_the_kept_replay_file_opens_where_it_stopped(engine, version, events):
    if engine == "netlogo" and not version.startswith("6"):
        pytest.skip("it was recorded on NetLogo 6")
    with nldebug.replay(KEPT, engine=engine, listener=events.append) as session:
        place = session.last_stop.place
        assert (session.step, place.line, place.agent) == (7, 19, "turtle 2")
        assert session.evaluate("(list name flock count links)") == ["answer 1", 5, 5]
        assert session.format(session.evaluate("notes")) == '[(turtle 0) "é" "right"]'
        assert session.evaluate("table:get visits 6") == 25.849
        assert session.evaluate("[energy] of turtle 1") == 155.77302304746254
        assert session.evaluate("list energy random 1000000") == [-3.8802839339239767, 339961]
        assert [each.step for each in session.journal] == [2, 2, 4]
        assert [point.check.place for point in session.breakpoints] == ["flock.nlogo:19"]
        assert (session.goto(1).step, session.evaluate("count turtles")) == (1, 5)
        assert (session.goto(7).step, session.evaluate("count turtles")) == (7, 6)
    assert "changed" not in said(events, Notice)


def test_both_engines_read_from_outside_equally_often(real_netlogo, model, version, tmp_path):
    code = """
        globals [n]
        to setup random-seed new-seed create-turtles 3 reset-timer reset-ticks end
        to go
          ask turtles [ every 60 [ set label mouse-inside? ] set heading mouse-xcor + mouse-ycor ]
          repeat 2 [ every 60 [ set n date-and-time ] ]
          foreach [ "a" "b" ] user-message
          set n map file-exists? [ "absent.txt" "model.nlogo" ]
          set n [ -> timer ]
          if false and mouse-down? [ stop ]
          set n (list runresult n user-input 1 user-yes-or-no? self-made user-one-of "?" [ 1 2 ])
          set n (list user-file user-new-file user-directory)
          tick
        end
        to-report self-made report timer end
    """
    path, counts = model(code, plot("Time", "spent", "plotxy timer self-made")), []
    for options in {"engine": "netlogo", "netlogo_version": version}, {"engine": "builtin"}:
        with nldebug.open(path, seed=1, listener=lambda _: None, **options) as session:
            session.user = Someone()
            session.watch("timer")
            session.break_if("self-made < 0 or mouse-down? and false")
            session.advance(2)
            session.do("set n list timer mouse-down?")
            session.watches()
            session.save(tmp_path / "run.nlreplay")
        answers = json.loads((tmp_path / "run.nlreplay").read_text("utf-8"))["answers"]
        counts.append({name: sum(times for _, times in runs) for name, runs in answers.items()})
    assert counts[1] == counts[0]
    assert counts[0].keys() == EXTERNAL_READS


def test_a_choice_is_the_very_item_that_was_offered(model, opened):
    code = """
        extensions [table]
        globals [offered chosen]
        to setup set offered list table:make table:make end
        to go set chosen user-one-of "Which?" offered table:put chosen 1 2 end
    """
    session = opened(model(code))
    session.user = Someone()
    session.advance()
    assert session.evaluate("offered") == [{}, {1: 2}]


def test_a_replay_file_opens_where_it_was_saved_on_either_engine(
    model, opened, command, tmp_path, engine_options
):
    path = model(BUSY.replace("set seen", "random-seed new-seed set seen"), slider("speed", 1))
    session = opened(path, settings={"speed": 7})
    session.advance(4)
    session.set("total", [session.evaluate("turtle 0"), "é"])
    session.break_at(f"{session.locate('go').line + 2}", "who = 1 and ticks = 6")
    session.run()
    expected = session.format(session.evaluate("(list speed who xcor random 1000)"))
    session.save(tmp_path / "run.nlreplay")
    for engine in ("builtin", engine_options[1]):
        script = "print (list speed who xcor random 1000)\njournal\nbreakpoints"
        done = command("replay", tmp_path / "run.nlreplay", "--engine", engine, stdin=script)
        assert f"\n{expected}\nafter step 4  set total to [turtle 0, 'é']" in done.out
        assert "if who = 1 and ticks = 6" in done.out
        assert "changed" not in done.err


def test_a_failure_in_ci_leaves_a_replay_file(
    model, command, engine_options, tmp_path, monkeypatch
):
    path = model("to setup reset-ticks end to go let d 3 - ticks print 1 / d tick end")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CI", "true")
    done = command("run", path, "--seed", 2, *engine_options)
    assert "nldebug replay model-seed-2.nlreplay" in done.err
    done = command("replay", "model-seed-2.nlreplay", *engine_options[:2], stdin="print d\nback")
    assert "Division by zero" in done.out
    assert done.out.endswith("\n0\nNow at step 3, time 3.\n")
    model("to setup reset-ticks end to go tick end")
    done = command("replay", "model-seed-2.nlreplay", *engine_options[:2])
    assert "has changed since" in done.err and "parts from the recorded run" in done.out


def test_a_recorded_assertion_fails_again(model, command, engine_options, tmp_path):
    path, file = model("to setup reset-ticks end to go tick end"), tmp_path / "run.nlreplay"
    command("run", path, "--assert", "ticks < 4", "--record", file, *engine_options)
    assert "Assertion failed: ticks < 4\n  at step 4" in command("replay", file).out


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace('"seed": 1', '"seed": 2'), "edited or damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade nldebug"),
        (lambda text: "[]", "not a replay file"),
        (
            lambda text: "\ufeff" + json.dumps(json.loads(text), indent=4).replace("\n", "\r\n"),
            None,
        ),
    ],
    ids=["cut", "edited", "newer", "something else", "laid out anew"],
)
def test_damaged_replay_files_are_refused(model, command, tmp_path, damage, message):
    file, builtin = tmp_path / "run.nlreplay", ["--engine", "builtin"]
    command("run", model(BUSY), "--seed", 1, "--steps", 2, "--record", file, *builtin)
    file.write_text(damage(file.read_text()), encoding="utf-8")
    done = command("replay", file, *builtin)
    assert done.status == (2 if message else 0)
    assert message in done.err if message else "Now at step 2" in done.out
