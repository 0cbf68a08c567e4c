"""What shows only in a process of its own: signals, exit, and the terminal."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest

ENDLESS = 'to setup reset-ticks end to go tick if ticks = 3 [ print "stuck" loop [ ] ] end'
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def read_until(stream, text):
    assert any(text in line for line in stream)


@posix_only
def test_ctrl_c_ends_a_run_that_is_stuck_inside_go(process, model, engine_options):
    child = process("-m", "nldebug", "run", model(ENDLESS), *engine_options, "--json")
    read_until(child.stderr, "stuck")
    child.send_signal(signal.SIGINT)
    out, err = child.communicate()
    assert (child.returncode, json.loads(out)["steps"]) == (130, 2)
    assert "Traceback" not in err


@posix_only
def test_a_cancelled_job_writes_its_results_despite_a_second_signal(process, model, tmp_path):
    words = "run", model(ENDLESS), "--engine", "builtin", "--csv", tmp_path / "rows.csv"
    child = process("-m", "nldebug", *words, "--junit", tmp_path / "report.xml")
    read_until(child.stdout, "stuck")
    child.send_signal(signal.SIGTERM)
    time.sleep(0.1)
    child.send_signal(signal.SIGINT)
    assert "Traceback" not in child.communicate()[1]
    assert child.returncode == 130
    assert (tmp_path / "rows.csv").read_text() == "step,time\n0,0\n1,1\n2,2\n"
    assert "Interrupted" in (tmp_path / "report.xml").read_text()


def test_a_model_that_cannot_be_halted_still_gives_its_rows(process, tmp_path):
    (path := tmp_path / "deaf.py").write_text(
        "import time\n"
        "from pypdevs.DEVS import AtomicDEVS\n"
        "class Deaf(AtomicDEVS):\n"
        "    def timeAdvance(self): return 1\n"
        "    def intTransition(self): time.sleep(600)\n"
    )
    script = """if True:
        import nldebug.cli, nldebug.debugger.target_thread
        nldebug.debugger.target_thread.HALT_TIMEOUT = 0.1
        nldebug.cli.main()
    """
    child = process("-c", script, "run", path, "--timeout", 1, "--csv", tmp_path / "rows.csv")
    assert "does not respond" in child.communicate()[1]
    assert (child.returncode, (tmp_path / "rows.csv").read_text()) == (1, "step,time\n0,0.0\n")


@posix_only
def test_a_closed_terminal_still_gets_its_replay_file(process, model, command, tmp_path):
    record, options = tmp_path / "run.nlreplay", ["--engine", "builtin"]
    child = process("-m", "nldebug", "debug", model(ENDLESS), *options, "--record", record)
    print("advance 2\nprint 6 * 7", file=child.stdin, flush=True)
    read_until(child.stdout, "42")
    child.send_signal(signal.SIGHUP)
    assert child.wait(120) == 130
    assert command("replay", record, *options, stdin="print ticks").out.endswith("\n2\n")


@posix_only
def test_ctrl_c_returns_to_the_prompt(process, model, engine_options):
    child = process("-m", "nldebug", "debug", model(ENDLESS), *engine_options)
    print("continue", file=child.stdin, flush=True)
    read_until(child.stdout, "stuck")
    child.send_signal(signal.SIGINT)
    read_until(child.stdout, "observer in go at model.nlogo")
    read_until(child.stdout, "loop [ ]")
    assert child.communicate("print ticks\n")[0] == "3\n"
    assert child.returncode == 0


def test_python_exits_cleanly_after_a_session_on_a_worker_thread(process, model, engine, version):
    script = f"""if True:
        import threading, nldebug
        sessions = []
        def work():
            options = dict(engine={engine!r}, netlogo_version={version[0]!r})
            sessions.append(nldebug.open({str(model(ENDLESS))!r}, **options))
            print(sessions[0].run(2).step)
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        sessions[0].start()
    """
    child = process("-c", script)
    out, err = child.communicate()
    assert (out.split()[0], err, child.returncode) == ("2", "", 0)


@posix_only
def test_a_long_run_shows_progress_on_a_terminal(model):
    import pty
    import subprocess

    ours, theirs = pty.openpty()
    path = model("to setup reset-ticks end to go tick end")
    words = [sys.executable, "-m", "nldebug", "run", path, "--engine", "builtin"]
    with subprocess.Popen(words, stderr=theirs) as child:
        seen = b""
        while b"steps/s" not in seen:
            seen += os.read(ours, 1000)
        child.send_signal(signal.SIGINT)
    os.close(ours)
    os.close(theirs)
    assert child.returncode == 130


@posix_only
def test_a_closed_pipe_ends_the_run_and_keeps_its_rows(process, model, tmp_path):
    path, rows = model("to setup end to go print 1 end"), tmp_path / "rows.csv"
    child = process("-m", "nldebug", "run", path, "--engine", "builtin", "--csv", rows)
    child.stdout.readline()
    child.stdout.close()
    assert child.wait(120) == 141
    assert "Error" not in child.stderr.read()
    assert rows.read_text().startswith("step,time\n0,\n1,\n")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ctrl_c_while_java_starts(process, model, real_netlogo, version):
    child = process("-m", "nldebug", "run", model(ENDLESS), "--netlogo", version, "--json")
    while "libjvm" not in Path(f"/proc/{child.pid}/maps").read_text():
        assert child.poll() is None
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    out, err = child.communicate()
    assert (child.returncode, json.loads(out)["exit_status"], err) == (130, 130, "Interrupted.\n")


def test_java_out_of_memory_is_the_models_failure(process, model, real_netlogo, version, tmp_path):
    path = model("to setup reset-ticks end to go crt 20000 tick end")
    words = "run", path, "--netlogo", version, "--record", tmp_path / "run.nlreplay", "--json"
    child = process("-m", "nldebug", *words, env={"JAVA_TOOL_OPTIONS": "-Xmx100m"})
    result = json.loads(child.communicate()[0])
    assert child.returncode == 1
    assert "ran out of memory" in result["failure"]["message"]


@posix_only
def test_accents_in_the_c_locale_and_a_disk_too_full_for_the_world(
    process, model, engine_options, tmp_path
):
    (tmp_path / "İç lïb.nls").write_bytes("; é\r\nto go\r\n  tick\r\nend\r\n".encode())
    path = model('__includes ["İç lïb.nls"] to setup reset-ticks end', name="dé jà", radius=40)
    (world := tmp_path / "world.csv").write_text("older")
    script = """if True:
        import resource, nldebug.cli
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        nldebug.cli.main()
    """
    words = "run", path, *engine_options, "--steps", 2, "--report", "ticks", "--json"
    child = process("-c", script, *words, "--export-world", world, env={"LC_ALL": "C"})
    result = json.loads(child.communicate()[0])
    assert (child.returncode, result["reports"], world.read_text()) == (2, {"ticks": 2}, "older")
    assert result["error"]
