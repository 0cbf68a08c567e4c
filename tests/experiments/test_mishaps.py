"""Workers that die, runs that hang, and experiments that are interrupted."""

import csv
import os
import signal
import sys
import time

import psutil
import pytest

from nldebug.experiments import pool

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def eventually(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def column(path, name):
    return [row[name] for row in csv.DictReader(path.read_text().splitlines())]


def test_a_dead_worker_costs_its_own_run_which_can_be_made_up(clock, experiment, tmp_path):
    results = tmp_path / "results.csv"
    words = ["--vary", "mischief=a,b,c,d,die,e,f", "--steps", 1, "--csv", results, "--threads", 2]
    done = experiment(clock, *words)
    assert done.status == 1
    assert "Failed: run 5" in done.err
    assert "The worker died" in done.err
    assert column(results, "reason") == ["steps"] * 4 + ["lost"] + ["steps"] * 2
    seeds = column(results, "seed")

    (tmp_path / "mended").touch()
    (tmp_path / "log").unlink()
    assert experiment(clock, *words).status == 0
    assert (tmp_path / "log").read_text() == "1.0die\n"
    assert (column(results, "reason"), column(results, "seed")) == (["steps"] * 7, seeds)
    assert list(tmp_path.glob("results*")) == [results]


def test_a_run_that_cannot_be_halted_times_out(clock, experiment, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "PATIENCE_WITH_HALT", 1.5)
    words = ["--vary", "mischief=hang,none", "--steps", 1, "--timeout", 1]
    assert experiment(clock, *words, "--csv", tmp_path / "r.csv").status == 1
    assert column(tmp_path / "r.csv", "reason") == ["timeout", "steps"]


@posix_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_an_interrupted_experiment_resumes(ending, clock, process, experiment, tmp_path):
    results, partial = tmp_path / "results.csv", tmp_path / "results.csv.partial"
    results.write_text("older results")
    words = ["--vary", "mischief=a,b,wait,c", "--steps", 1, "--report", "model.luck", "--final"]
    words += ["--csv", results, "--threads", 1]
    child = process("-m", "nldebug", "experiment", clock, *words)
    eventually(lambda: partial.exists() and len(column(partial, "run")) == 2)
    assert "Another experiment is writing" in experiment(clock, *words).err
    family = psutil.Process(child.pid).children(recursive=True)
    child.send_signal(getattr(signal, ending))
    errors = child.communicate()[1]
    if ending == "SIGINT":
        assert child.returncode == 130
        assert errors.endswith(
            "Interrupted after 2 of 4 runs. The same command goes on from there.\n"
        )
    eventually(lambda: not any(map(is_alive, family)))
    assert results.read_text() == "older results"

    (tmp_path / "mended").touch()
    assert "Give --restart" in experiment(clock, *words, "--steps", 2).err
    assert "Resuming: 2 of them" in experiment(clock, *words).err
    assert (tmp_path / "log").read_text().split() == ["1.0a", "1.0b", "1.0wait", "1.0c"]
    resumed = results.read_text()
    experiment(clock, *words, "--seed", column(results, "seed")[0])
    assert results.read_text() == resumed


def is_alive(member):
    try:
        return member.is_running() and member.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_strange_file_in_place_of_the_progress_is_left_alone(clock, experiment, tmp_path):
    (tmp_path / "r.csv.progress").write_text("my notes")
    done = experiment(clock, "--steps", 1, "--csv", tmp_path / "r.csv", "--restart")
    assert (done.status, (tmp_path / "r.csv.progress").read_text()) == (2, "my notes")


@posix_only
def test_progress_shows_on_a_terminal(clock):
    import pty
    import subprocess
    from contextlib import suppress

    ours, theirs = pty.openpty()
    words = ["-m", "nldebug", "experiment", clock, "--steps", "1", "--runs", "3", "--threads", "1"]
    shown = b""
    with subprocess.Popen(
        [sys.executable, *words], stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert b"3/3" in shown
