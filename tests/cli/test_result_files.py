"""A result replaces no input and no other result, and `-` is standard output."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import nldebug
from nldebug import BadInput

DATA = "1 2 3\n"
READER = """
globals [n]
to setup clear-all load (word "early" 1 ".txt") reset-ticks end
to go
  if ticks = 1 [ load "named.txt" load (word "late" 1 ".txt") ]
  print "working"
  tick
end
to load [name] file-open name set n n + file-read file-close end
"""
DEVS_READER = """
from pathlib import Path
from nldebug.devs import AtomicDEVS

class Reader(AtomicDEVS):
    def timeAdvance(self):
        return 1

    def intTransition(self):
        print("working")
        return Path("late%d.txt" % 1).read_text()
"""
OPTIONS = ["--csv", "--junit", "--export-world", "--coverage", "--record"]


@pytest.fixture
def reader(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("early1.txt", "named.txt", "late1.txt"):
        Path(name).write_text(DATA)
    return model(READER)


@pytest.fixture
def run(command, reader):
    return lambda *words: command("run", reader, "--engine", "builtin", "--steps", 3, *words)


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("name", ["named.txt", "early1.txt"])
def test_a_known_input_is_refused_before_the_first_step(run, option, name):
    done = run(option, name)
    assert (done.status, done.out, Path(name).read_text()) == (2, "", DATA)
    assert f"{option} {name} would overwrite" in done.err


@pytest.mark.parametrize("option", OPTIONS)
def test_an_input_that_shows_late_is_kept_and_so_is_the_result(run, option):
    done = run(option, "late1.txt")
    assert (done.status, Path("late1.txt").read_text()) == (2, DATA)
    assert "late1-1.txt instead" in done.err
    assert Path("late1-1.txt").read_text().count("\n") > 2


def test_reads_are_seen_on_either_engine(command, reader, engine_options):
    done = command("run", reader, *engine_options, "--steps", 3, "--csv", "late1.txt")
    assert (done.status, Path("late1.txt").read_text()) == (2, DATA)


def test_a_devs_model_keeps_its_data(command, reader):
    Path("reader.py").write_text(DEVS_READER)
    done = command("run", "reader.py", "--steps", 3, "--csv", "late1.txt")
    assert (done.status, Path("late1.txt").read_text()) == (2, DATA)


def test_every_name_of_a_file_counts(run, reader, tmp_path):
    Path("soft.csv").symlink_to("named.txt")
    Path("hard.csv").hardlink_to(reader)
    Path("here").symlink_to(tmp_path)
    for name in ("soft.csv", "hard.csv", "here/named.txt", f"../{tmp_path.name}/named.txt"):
        assert "would overwrite" in run("--csv", name).err
    done = run("--csv", "new.out", "--junit", "here/new.out")
    assert (done.status, Path("new.out").exists()) == (2, False)
    assert "the result of --csv" in done.err


def test_what_the_model_writes_is_kept(command, model, reader):
    path = model('to setup file-open word "log" ".out" file-print 7 file-close end to go end')
    done = command("run", path, "--engine", "builtin", "--steps", 1, "--csv", "log.out")
    assert (done.status, Path("log.out").read_text()) == (2, "7\n")


def test_an_older_result_is_replaced(run):
    assert [run("--csv", "rows.csv").status for _ in range(2)] == [0, 0]


def test_the_prompt_spares_inputs_and_its_own_record(command, reader):
    words = ["debug", reader, "--engine", "builtin", "--record"]
    assert command(*words, "named.txt").status == 2
    lines = "save named.txt\nexport early1.txt\nexport run.nlreplay\nsave -"
    done = command(*words, "run.nlreplay", stdin=lines)
    assert (done.status, done.err.count("would overwrite"), Path("-").exists()) == (0, 3, False)
    assert command(*words, "late1.txt", stdin="advance 2").status == 2
    recorded = Path("late1-1.txt").read_text()
    done = command("replay", "late1-1.txt", "--engine", "builtin", stdin="back\nsave late1-1.txt")
    assert "would overwrite" in done.err
    assert Path("late1-1.txt").read_text() == recorded
    assert {Path(name).read_text() for name in ("early1.txt", "named.txt", "late1.txt")} == {DATA}


def test_python_spares_inputs(reader, opened):
    session = opened(reader)
    session.advance(2)
    for write in (session.save, session.export_world):
        with pytest.raises(BadInput, match="would overwrite"):
            write("late1.txt")
    assert Path("late1.txt").read_text() == DATA


def test_csv_on_standard_output(run):
    done = run("--csv", "-", "--report", "n")
    assert done.out == "step,time,n\n0,0,1\n1,1,1\n2,2,3\n3,3,3\n"
    assert "working\n" in done.err
    assert "n = 3\n" in done.err
    assert not Path("-").exists()


def test_the_other_results_on_standard_output(run):
    assert ElementTree.fromstring(run("--junit", "-").out).find(".//testcase") is not None
    assert run("--coverage", "-").out.startswith("TN:\n")
    assert run("--export-world", "-").out.startswith('"export-world data')
    Path("piped.nlreplay").write_text(run("--record", "-").out)
    with nldebug.replay("piped.nlreplay", engine="builtin") as session:
        assert session.step == 3


def test_two_results_cannot_share_standard_output(run):
    assert "cannot share" in run("--csv", "-", "--junit", "-").err
    assert "cannot share" in json.loads(run("--csv", "-", "--json").out)["error"]


def test_a_replay_that_parts_exits_with_1(command, model, reader):
    path = model("globals [n] to setup end to go set n n + 1 end")
    command("run", path, "--engine", "builtin", "--steps", 3, "--record", "run.nlreplay")
    replay = ["replay", "run.nlreplay", "--engine", "builtin"]
    assert command(*replay).status == 0
    model("globals [n] to setup end to go set n n + 2 end")
    done = command(*replay, stdin="print n")
    assert (done.status, "The replay parts" in done.out) == (1, True)


def test_debug_from_a_pipe_exits_with_1_when_a_replay_parts(command, reader):
    code = DEVS_READER.replace('Path("late%d.txt" % 1).read_text()', "__import__('os').urandom(8)")
    Path("unruly.py").write_text(code)
    done = command("debug", "unruly.py", "--history-mb", 0, stdin="advance 3\ngoto 0\ngoto 3")
    assert (done.status, "The replay parts" in done.out) == (1, True)
