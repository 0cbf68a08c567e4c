"""Workers that die, runs that hang, and experiments that are interrupted."""

import csv
import json
import os
import signal
import sys
import time

import psutil
import pytest

import nldebug
from nldebug.experiments import pool
from nldebug.experiments.api import PrintingListener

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
    monkeypatch.setattr(pool, "HALT_TIMEOUT", 1.5)
    words = ["--vary", "mischief=hang,none", "--steps", 1, "--timeout", 1]
    assert experiment(clock, *words, "--csv", tmp_path / "r.csv").status == 1
    assert column(tmp_path / "r.csv", "reason") == ["timeout", "steps"]


@posix_only
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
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
    if ending == "SIGTERM":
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


@posix_only
def test_ctrl_c_twice_gives_the_finished_runs_without_a_file(clock, process, tmp_path):
    words = ["--vary", "mischief=raise,wait", "--steps", 1, "--threads", 1, "--json"]
    child = process("-m", "nldebug", "experiment", clock, *words)
    assert any("Debug it with" in line for line in child.stderr)
    family = psutil.Process(child.pid).children(recursive=True)
    for member in [*family, child, child]:  # A terminal signals them all.
        member.send_signal(signal.SIGINT)
        time.sleep(0.002)
    out, errors = child.communicate()
    result = json.loads(out)
    assert (child.returncode, result["runs"], result["exit_status"]) == (130, 1, 130)
    assert "no luck" in result["failures"][0]["message"]
    assert errors.startswith("Interrupted after 1 of 2 runs.\n")


def test_ctrl_c_in_python_keeps_the_finished_runs(clock, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("nldebug.experiments.listener.ExperimentListener.ran", interrupt)
    with pytest.raises(KeyboardInterrupt) as raised:
        nldebug.experiment(clock, vary={"mischief": ["a", "wait"]}, steps=1, threads=1)
    assert list(raised.value.frame["mischief"]) == ["a"]


@posix_only
def test_a_worker_that_is_starting_ignores_ctrl_c(clock, process):
    child = process("-m", "nldebug", "experiment", clock, "--steps", 1, "--threads", 1)

    def workers():
        family = psutil.Process(child.pid).children()
        return [each for each in family if is_alive(each) and "--pipe" in each.cmdline()]

    eventually(workers)
    workers()[0].send_signal(signal.SIGINT)
    assert child.communicate()[1].splitlines()[1:] == ["1 run, none failed."]


def test_a_worker_that_grows_keeps_its_run(clock, experiment, tmp_path):
    (path := tmp_path / "fat.py").write_text(
        "import clock, time\n"
        "class Fat(clock.Clock):\n"
        "    def intTransition(self):\n"
        "        self.load = b'x' * 320 * 2**20\n"
        "        time.sleep(2)\n"
        "        return 7\n"
    )
    done = experiment(
        f"{path}:Fat", "--steps", 1, "--report", "model.state", "--final", "--csv", "-"
    )
    assert (done.status, done.out.splitlines()[-1].split(",")[-2]) == (0, "7")


def test_a_comparison_outlives_a_worker(clock, capfd):
    dying = {"model": clock, "settings": {"mischief": "die once"}}
    options = {"mode": "distribution", "observables": "model.state", "steps": 2, "threads": 1}
    assert nldebug.compare(dying, clock, runs=4, **options).verdict == "inconclusive"
    assert "A worker died" in capfd.readouterr().err


def test_a_run_that_fills_java_fails_alone(model, real_netlogo, version, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xmx100m")
    warned = tmp_path / "warned"
    monkeypatch.setattr(PrintingListener, "warn", lambda _, text: warned.write_text(text))
    # Run 1 is held up until run 2 has filled the memory that they share.
    code = """
        to setup reset-ticks end
        to go
          if behaviorspace-run-number = 2 [ loop [ crt 20000 ] ]
          while [ not file-exists? "warned" ] [ wait 0.01 ]
          tick
        end
    """
    frame = nldebug.experiment(
        model(code), repetitions=2, steps=1, threads=2, netlogo_version=version, check=False
    )
    assert list(frame["reason"]) == ["steps", "error"]
    assert "A worker ran out of memory" in warned.read_text()


@posix_only
def test_a_full_disk_keeps_the_finished_runs(walk, process, experiment, tmp_path):
    (results := tmp_path / "results.csv").write_text("older results")
    words = ["--runs", 30, "--steps", 300, "--report", "total", "--seed", 1, "--csv", results]
    script = """if True:
        import resource, nldebug.cli
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))
        nldebug.cli.main()
    """
    child = process("-c", script, "experiment", walk, "--engine", "builtin", "--threads", 1, *words)
    errors = child.communicate()[1]
    assert (child.returncode, results.read_text()) == (2, "older results")
    assert "Cannot write" in errors
    assert errors.endswith("The same command goes on from there.\n")
    assert "Resuming" in experiment(walk, *words).err
    assert len(column(results, "run")) == 30 * 301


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
