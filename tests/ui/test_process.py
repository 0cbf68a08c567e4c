"""`nldebug gui` as a process: how it ends, and what it says when it cannot start."""

import os
import signal
import subprocess
import time

import pytest

ENDINGS = [("netlogo", "key"), ("builtin", "key"), ("builtin", "interrupt")]
HANGS = 'to setup end to go file-open "begun" file-print 1 file-close loop [ ] end'


@pytest.mark.parametrize(("engine", "how"), ENDINGS, indirect=["engine"])
def test_closing_inside_a_step_ends_the_process(screen, process, model, engine_options, how):
    path = model(HANGS)
    child = process("-m", "nldebug", "gui", path, *engine_options, env={"DISPLAY": screen})

    def user(*words):
        subprocess.run(["xdotool", *words], env=os.environ | {"DISPLAY": screen}, check=False)

    user("windowfocus", "1")  # X's PointerRoot
    deadline = time.monotonic() + 90
    while not path.with_name("begun").exists():
        assert child.poll() is None and time.monotonic() < deadline
        user(
            "mousemove", "600", "50", "key", "F5"
        )  # With no window manager, keys follow the mouse.
        time.sleep(0.2)
    user("key", "ctrl+q") if how == "key" else child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=60) == ("", "")
    assert child.returncode == 0


@pytest.mark.skipif(os.name != "posix" or os.uname().sysname == "Darwin", reason="needs X11")
def test_with_no_display_the_message_says_what_to_do(process):
    pytest.importorskip("tkinter")
    child = process("-m", "nldebug", "gui", env={"DISPLAY": ""})
    _, errors = child.communicate()
    assert (child.returncode, "ssh -X" in errors, "Traceback" in errors) == (2, True, False)


def test_without_tk_only_the_window_is_lost(process, model):
    script = "import sys; sys.modules['_tkinter'] = None; from nldebug.cli import main; main()"
    path = model("to setup end to go end")
    window = process("-c", script, "gui", path)
    assert "python3-tk" in window.communicate()[1]
    assert window.returncode == 2
    headless = process("-c", script, "run", path, "--engine", "builtin", "--steps", "1")
    headless.communicate()
    assert headless.returncode == 0


def test_a_missing_model_is_refused_before_any_window(command):
    done = command("gui", "nowhere.nlogo")
    assert (done.status, "no such file" in done.err) == (2, True)
