"""What shows only in a process of its own: signals, exit, and the terminal."""

import json
import os
import signal
import sys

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
