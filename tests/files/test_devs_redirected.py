"""Every file operation of a Python model goes through the console's file system."""

import builtins
import os
from contextlib import closing
from pathlib import Path

import pytest

from nldebug.debugger.file_system import FileSystem
from nldebug.debugger.target import Launch
from nldebug.errors import ModelError
from tests.files.copies import Bypassed, contents, take_steps, target_on

OPERATIONS = {
    "open": "f = open('new.txt', 'w'); f.write('x'); seen = f.name",
    "append": "f = open('in.txt', 'a'); seen = f.tell(); f.write('x')",
    "mark": "open('in.txt', 'a', encoding='utf-8-sig').write('x'); seen = 0",
    "update": "f = open('in.txt', 'r+'); seen = f.read(1); f.write('x')",
    "exclusive": "try: open('in.txt', 'x')\nexcept FileExistsError as e: seen = str(e)",
    "missing": "try: open('no/such.txt', 'w')\nexcept OSError as e: seen = str(e)",
    "os.open": "fd = os.open('new.txt', os.O_CREAT | os.O_WRONLY); seen = os.write(fd, b'x'); "
    "os.close(fd)",
    "pathlib": "Path('a/b').mkdir(parents=True); Path('a/b/c').write_text('x'); Path('t').touch(); "
    "seen = Path('a/b/c').read_text(), Path('a').is_dir(), Path('t').stat().st_size",
    "tests": "os.remove('in.txt'); open('n', 'w').write('abc'); seen = os.path.exists('in.txt'), "
    "Path('in.txt').exists(), os.path.isfile('n'), os.path.getsize('n'), os.access('n', os.R_OK)",
    "rename": "os.rename('in.txt', 'a.txt'); Path('a.txt').replace('b.txt'); "
    "seen = open('b.txt').read()",
    "folders": "os.makedirs('a/b', exist_ok=True); os.rmdir('a/b'); seen = os.listdir('a')",
    "listing": "os.mkdir('d'); Path('d/e.txt').touch(); seen = sorted(glob.glob('**/*.txt', "
    "recursive=True)), sorted(map(str, Path().rglob('*.txt'))), [f for *_, f in os.walk('d')]",
    "shutil": "shutil.copy('in.txt', 'a'); shutil.copy2('a', 'b'); shutil.move('b', 'c'); seen = 0",
    "numpy": "import numpy as np; np.savetxt('a.txt', [1]); np.save('b', [2]); "
    "seen = float(np.loadtxt('a.txt')), np.load('b.npy').tolist()",
    "pandas": "import pandas as pd; pd.DataFrame({'a': [1]}).to_csv('a.csv'); "
    "seen = pd.read_csv('a.csv').a.tolist()",
    "compressed": "with bz2.open('a', 'wt') as f, lzma.open('b', 'wt') as g: f.write('x')\n"
    "seen = bz2.open('a', 'rt').read()",
    "logging": "log = logging.getLogger('m'); log.addHandler(logging.FileHandler('a.log')); "
    "log.error('x'); seen = 0",
}


def run(files, path, expression="seen"):
    with closing(target_on(files, Launch(str(path), 1))) as target:
        target.reset()
        take_steps(target, 1)
        return target.evaluate(expression)


@pytest.mark.parametrize("code", OPERATIONS.values(), ids=OPERATIONS)
def test_it_is_as_on_the_disk_but_elsewhere(devs, copied, tmp_path, code):
    path = devs(code)
    (tmp_path / "in.txt").write_text("12")
    files, before = copied(), contents(tmp_path)
    seen = run(files, path)
    assert contents(tmp_path) == before
    assert sorted(os.listdir()) == ["counter.py", "in.txt"]  # noqa: PTH208
    assert seen == run(None, path)
    assert contents(files.copy) == contents(tmp_path)


def test_the_disk_itself_can_be_the_file_system(devs):
    usual = builtins.open, os.stat, os.path.exists
    path = devs("os.mkdir('a', 0o700); seen = [type(e).__name__ for e in os.scandir()]")
    assert run(FileSystem(), path) == ["DirEntry", "DirEntry"]
    assert (builtins.open, os.stat, os.path.exists)[0] is usual[0]
    assert os.stat is usual[1]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("os.system('echo > made')", "runs another program"),
        ("import subprocess; subprocess.run(['touch', 'made'])", "runs another program"),
        ("import sqlite3; sqlite3.connect('made')", "opens the database made"),
        ("os.symlink('counter.py', 'made')", "os.symlink"),
        ("io.FileIO('made', 'w')", "opens made"),
        ("os.mkdir('made', dir_fd=os.open('.', os.O_RDONLY))", "os.mkdir"),
        ("import threading; threading.Thread(target=Path('made').touch).start()", "a thread"),
        ("import dbm.dumb", "uses dbm"),
    ],
)
def test_other_ways_to_the_disk_are_announced(devs, copied, tmp_path, code, reason):
    path = devs(step=code)
    with pytest.raises(Bypassed, match=reason):
        run(copied(), path)
    assert not os.path.lexists(tmp_path / "made")


def test_what_touches_no_file_is_not_announced(devs, copied, tmp_path):
    (tmp_path / "tables.py").write_text("seen = 3")
    path = devs("import sqlite3, wave; sqlite3.connect(':memory:').close(); from tables import *")
    assert run(copied(), path) == 3


def test_the_code_is_read_there(devs, copied, tmp_path):
    (tmp_path / "part.py").write_text("seen = __file__\ndef fail(): 1 / 0")
    path = devs("from part import *", step="n and fail()")
    files = copied()
    path.write_text("(")
    (tmp_path / "part.py").write_text("(")
    with closing(target_on(files, Launch(str(path), 1))) as target:
        target.reset()
        assert target.evaluate("seen") == str(tmp_path / "part.py")
        with pytest.raises(ModelError) as raised:
            take_steps(target, 2)
    assert raised.value.failure.file == str(tmp_path / "part.py")


def test_esiml_is_read_there(copied, tmp_path):
    path = (Path(__file__).parents[2] / "examples/lorenz.esiml").copy_into(tmp_path)
    files = copied()
    path.write_text("<")
    with closing(target_on(files, Launch(str(path), 1))) as target:
        target.reset()
        take_steps(target, 2)
        assert target.steps == 2
