"""What a NetLogo model writes arrives, or its run fails."""

import pytest

from nldebug import RunFailed
from nldebug.debugger.events import Notice

HELD_OPEN = """
to setup clear-all reset-ticks file-open "log.txt" end
to go file-print ticks tick end
"""


def lines(path):
    return path.read_text().split()


def test_the_file_is_up_to_date_at_each_stop(model, opened, tmp_path):
    session = opened(model(HELD_OPEN))
    session.run(3)
    assert lines(tmp_path / "log.txt") == ["0", "1", "2"]
    session.do('file-print "x"')
    session.reset()
    session.run(1)
    assert lines(tmp_path / "log.txt") == ["0", "1", "2", "x", "0"]


def test_files_that_are_opened_again_and_again(model, opened, tmp_path):
    session = opened(
        model("""
        extensions [csv] globals [seen]
        to put [name] file-open (word name ".txt") file-print ticks file-close end
        to setup reset-ticks end
        to go
          foreach range 70 put
          put "a" file-delete "a.txt" put "a" put "a"
          put "b" csv:to-file "b.txt" [[9]] put "b"
          file-open "a.txt" set seen list file-read file-read file-close
          tick
        end""")
    )
    session.run(3)
    assert session.evaluate("seen") == [2, 2]
    found = [lines(tmp_path / f"{name}.txt") for name in (0, 69, "a", "b")]
    assert found == [list("012"), list("012"), list("22"), list("92")]
    (tmp_path / "69.txt").unlink()
    session.run(1)
    assert lines(tmp_path / "69.txt") == ["3"]


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ('if file-exists? "log.txt" [ file-delete "log.txt" ]', "0 1 2 3"),
        ('if not file-exists? "log.txt" [ put "head" ]', "head 0 1 2 0 1 2 3"),
    ],
)
def test_a_reload_leaves_the_files_as_a_new_run_would(model, opened, tmp_path, setup, expected):
    put = 'to put [x] file-open "log.txt" file-print x file-close end'
    session = opened(model(f"{put} to setup {setup} reset-ticks end to go put ticks tick end"))
    session.run(3)
    session.reload()
    session.run(1)
    session.goto(2)
    session.goto(4)
    assert lines(tmp_path / "log.txt") == expected.split()


def test_a_write_that_fails_after_the_last_step_blames_no_later_one(model, opened, full_disk):
    session = opened(model('to setup end to go file-open "full.txt" file-print 1 end'))
    with pytest.raises(RunFailed, match="at step 1") as raised:
        session.run(1)
    assert "halted" not in session.repeat_command(raised.value.stop, "run")
    assert "halted" not in str(raised.value)


def test_going_back_from_a_failed_write(model, opened, full_disk):
    go = 'to go tick if ticks = 3 [ file-open "full.txt" file-print 1 file-close ] end'
    session = opened(model(f"to setup reset-ticks end {go}"))
    with pytest.raises(RunFailed):
        session.run(5)
    session.goto(1)
    assert session.evaluate("ticks") == 1


def test_going_back_neither_repeats_nor_loses_lines(model, opened, tmp_path):
    session = opened(model(HELD_OPEN))
    session.run(5)
    session.goto(2)
    session.run(5)
    assert lines(tmp_path / "log.txt") == list("0123456")


@pytest.mark.parametrize(
    "code",
    [
        'file-open "full.txt" file-print 1',
        'file-open "full.txt" file-print 1 file-close',
        'file-open "full.txt" file-write 1 file-flush',
        'file-open "full.txt" repeat 100000 [ file-type "many words" ]',
        'carefully [ file-open "full.txt" file-show 1 file-close-all ] []',
        'export-world "full.txt"',
        'csv:to-file "full.txt" [[1]]',
    ],
)
def test_a_failed_write_fails_the_run(model, opened, line_of, full_disk, code):
    path = model(f"extensions [csv] to setup reset-ticks end\nto go tick\n{code}\nend")
    session = opened(path)
    with pytest.raises(RunFailed) as raised:
        session.run(1)
    failure = raised.value.stop.failure
    assert failure.message.endswith("full.txt: No space left on device.") or (
        failure.message == "Cannot write /dev/full: No space left on device."
    )
    assert (failure.file, failure.line) == (path.name, line_of(path, "full.txt"))


@pytest.mark.parametrize(
    ("text", "reading", "expected"),
    [
        ("north,1\n", "first first csv:from-file name", "\ufeffnorth"),
        ("1,2\n", "first csv:from-file name", ["\ufeff1", 2]),
        ('"a",2\n', "first csv:from-file name", ['\ufeff"a"', 2]),
        ("north\n", "file-read-line", "\ufeffnorth"),
        ("north\n", "file-read-characters 2", "\ufeffn"),
        ("", "file-at-end?", False),
    ],
)
def test_a_byte_order_mark_is_part_of_the_first_value(
    model, opened, events, tmp_path, text, reading, expected
):
    (tmp_path / "sites-2020.in").write_text(text, "utf-8-sig")
    code = f'let name (word "sites-" 2020 ".in") file-open name set x {reading} file-close'
    session = opened(model(f"extensions [csv] globals [x] to setup {code} end to go end"))
    session.reset()
    assert session.evaluate("x") == expected
    (said,) = [event.text for event in events if isinstance(event, Notice)]
    assert said.startswith("sites-2020.in starts with a byte-order mark")


@pytest.mark.parametrize("text", ["12 13", '"a"'])
def test_file_read_fails_at_a_byte_order_mark(model, opened, tmp_path, text):
    (tmp_path / "in.txt").write_text(text, "utf-8-sig")
    session = opened(model('to setup end to go file-open "in.txt" show file-read end'))
    with pytest.raises(RunFailed) as raised:
        session.run(1)
    assert raised.value.stop.failure.message.startswith("This non-standard character")


def test_json_may_start_with_a_byte_order_mark(model, opened, events, tmp_path):
    session = opened(model("extensions [table] to setup end to go end"))
    (tmp_path / "in.json").write_text('{"a": 1}', "utf-8-sig")
    assert session.evaluate('table:get table:from-json-file "in.json" "a"') == 1
    assert not [event for event in events if isinstance(event, Notice)]


@pytest.mark.parametrize(("quotes_dropped", "turtles"), [(0, 0), (2, 2)])
def test_a_world_with_a_byte_order_mark(model, opened, events, tmp_path, quotes_dropped, turtles):
    session = opened(model("to setup crt 2 end to go end"))
    session.export_world(world := tmp_path / "world.csv")
    world.write_text(world.read_text("utf-8").replace('"', "", quotes_dropped), "utf-8-sig")
    session.do('crt 5 import-world "world.csv"')
    assert session.evaluate("count turtles") == turtles
    (said,) = [event.text for event in events if isinstance(event, Notice)]
    assert said.startswith("world.csv starts with a byte-order mark")
