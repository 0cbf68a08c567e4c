"""However a command ends, the model's files are complete, or the command says that they are not."""

import json
import signal
import sys
from pathlib import Path

import pytest

from tests.dap.client import Client

HOLDS = "out = open('out', 'w')"
WRITES = "print(n, file=out)"


def numbers():
    return list(map(int, Path("out").read_text().split()))


def test_a_run_that_fails_keeps_its_lines(devs, command):
    assert command("run", devs(HOLDS, f"{WRITES}; 1 / (3 - n)")).status == 1
    assert numbers() == [0, 1, 2, 3]


@pytest.mark.parametrize("verb", ["run", "debug"])
def test_a_failed_last_write_fails_the_command(devs, command, full_disk, line_of, verb):
    path = devs("out = open('full.txt', 'w')", WRITES)
    done = command(verb, path, "--steps", 2)
    assert done.status == 1
    assert "Cannot write full.txt: No space left on device." in done.err
    assert f"counter.py:{line_of(path, 'full.txt')}" in done.err


def test_the_json_of_a_run_has_the_failed_write(devs, command, full_disk):
    done = command("run", devs("out = open('full.txt', 'w')", WRITES), "--steps", 2, "--json")
    assert "Cannot write full.txt" in str(json.loads(done.out))


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize(("verb", "ending"), [("run", signal.SIGINT), ("debug", signal.SIGTERM)])
def test_an_interrupted_command_keeps_its_lines(devs, process, verb, ending):
    path = devs(
        HOLDS, f"n < 5 and {WRITES}; n == 5 and print('far', file=__import__('sys').stderr)"
    )
    child = process("-m", "nldebug", verb, path, "--steps", 10**9)
    assert "far\n" in child.stderr
    child.send_signal(ending)
    assert child.wait(30) == 130
    assert numbers() == list(range(5))


def test_a_session_that_is_never_closed(devs, process, full_disk):
    path = devs(f"{HOLDS}; full = open('full.txt', 'w'); full.write('x')", WRITES)
    child = process("-c", f"import nldebug; s = nldebug.open({str(path)!r}); s.run(3)")
    _, errors = child.communicate(timeout=30)
    assert numbers() == [0, 1, 2]
    assert "Cannot write full.txt" in errors
    assert "Traceback" not in errors


@pytest.fixture
def editor(process):
    child = process("-m", "nldebug", "dap")
    client = Client(child.stdin.buffer, child.stdout.buffer)
    client.child = child
    return client


def test_an_editor_is_told_of_a_failed_last_write(devs, editor, full_disk):
    path = devs(f"{HOLDS}; full = open('full.txt', 'w'); full.write('x')", WRITES)
    editor.ask("launch", model=str(path), steps=3, noDebug=True)
    editor.ask("configurationDone")
    assert editor.event("exited") == {"exitCode": 1}
    assert "Cannot write full.txt" in str(editor.log)
    assert numbers() == [0, 1, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
def test_an_adapter_that_is_terminated_keeps_its_lines(devs, editor):
    editor.ask("launch", model=str(devs(HOLDS, WRITES)), steps=3)
    editor.ask("configurationDone")
    editor.event("stopped")
    editor.child.terminate()
    editor.child.wait(30)
    assert numbers() == [0, 1, 2]
