from pathlib import Path
from textwrap import dedent

import pytest

from tests.files.copies import Copy

COUNTER = """
import bz2, csv, glob, gzip, io, logging, lzma, os, shutil, tarfile, zipfile
from pathlib import Path
from nldebug.devs import AtomicDEVS
{top}
class Counter(AtomicDEVS):
    def __init__(self):
        super().__init__("counter")
        self.state = 0
        {init}
    def timeAdvance(self):
        return 1
    def intTransition(self):
        n = self.state
        {step}
        return n + 1
"""


@pytest.fixture
def copied(tmp_path, tmp_path_factory):
    """Gives a file system that serves a copy of the test's folder as it is then."""
    return lambda: Copy(tmp_path, tmp_path_factory.mktemp("copy") / "folder")


@pytest.fixture
def full_disk(tmp_path):
    """`full.txt` takes no text."""
    if not Path("/dev/full").exists():
        pytest.skip("this system has no /dev/full")
    (tmp_path / "full.txt").symlink_to("/dev/full")


@pytest.fixture
def devs(tmp_path, monkeypatch):
    """Writes a model that counts. It has `top` in its module, and runs `step` in each step."""
    monkeypatch.chdir(tmp_path)

    def write(top="", step="pass", init="pass"):
        path = tmp_path / "counter.py"
        path.write_text(COUNTER.format(top=dedent(top), step=step, init=init))
        return path

    return write
