"""Each run of a Python model is like a process: it has its own exit and working folder."""

import atexit
import sys
from pathlib import Path
from types import ModuleType

import pytest

from nldebug.errors import WriteFailed

SAVE = """
import atexit, weakref
seen = []
out = open('out', 'a')
def save(): print(len(seen), file=out)
class Saver:
    def __del__(self): save()
"""
EXITS = {
    "atexit": "atexit.register(save)",
    "unregistered": "atexit.register(save); atexit.unregister(save); atexit.register(save)",
    "finalize": "weakref.finalize(self, save)",
    "del": "self.saver = type('Sub', (Saver,), {})()",
}


def saved():
    return Path("out").read_text().split()


@pytest.mark.parametrize("init", EXITS.values(), ids=EXITS)
def test_each_run_saves_once_at_its_end(devs, start, init):
    session = start(devs(SAVE, "seen.append(n)", init))
    session.allow_repeated_effects()
    session.run(2)
    session.reset()
    assert saved() == ["2"]
    session.run(5)
    session.goto(1)
    session.run(2)
    assert saved() == ["2"]
    session.close()
    assert saved() == ["2", "3"]


def test_closing_does_not_halt_a_slow_handler(devs, start):
    session = start(devs(f"{SAVE}import time\natexit.register(lambda: (time.sleep(0.6), save()))"))
    session.run(1)
    session.close()
    assert saved() == ["0"]


def test_a_handler_that_fails_fails_the_run_but_not_the_others(devs, start, line_of):
    path = devs(f"{SAVE}atexit.register(save)\natexit.register(lambda: 1 / 0)")
    session = start(path)
    session.run(1)
    with pytest.raises(WriteFailed, match="ZeroDivisionError") as raised:
        session.close()
    assert raised.value.failure.line == line_of(path, "1 / 0")
    assert saved() == ["0"]


def test_what_a_library_keeps_outlives_the_run(devs, start, monkeypatch):
    library = ModuleType("a_library")
    code = "import atexit\ndef use(): global font; font = open('font'); atexit.register(font.close)"
    exec(code, vars(library))
    monkeypatch.setitem(sys.modules, "a_library", library)
    Path("font").write_text("glyphs")
    session = start(devs("import a_library; a_library.use()"))
    session.run(1)
    session.close()
    atexit.unregister(library.font.close)
    with library.font as font:
        assert font.read() == "glyphs"


def test_a_models_folder_is_its_own(devs, start, tmp_path):
    Path("data/deeper").mkdir(parents=True)
    session = start(devs("os.chdir('data')", "n == 2 and os.chdir('deeper')"))
    folder = "os.path.basename(os.getcwd())"
    for _ in range(2):
        session.run(4)
        assert (session.evaluate(folder), Path.cwd()) == ("deeper", tmp_path)
        session.goto(1)
        assert session.evaluate(folder) == "data"
        session.reset()


def test_results_go_beside_the_command_whatever_the_models_folder(devs, command):
    Path("data").mkdir()
    path = devs("os.chdir('data')", "Path('log').write_text(str(n))")
    options = ["--steps", 2, "--report", "model.state", "--csv", "r.csv"]
    assert command("run", path, *options).status == 0
    assert (Path("r.csv").exists(), Path("data/log").read_text()) == (True, "1")
