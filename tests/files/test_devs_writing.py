"""What a Python model writes arrives, or its run fails."""

import bz2
import gc
import gzip
import tarfile
import zipfile
from pathlib import Path

import pytest

from nldebug.errors import WriteFailed


def plain(path):
    return path.read_text()


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return " ".join(archive.namelist())


def untarred(path):
    with tarfile.open(path) as archive:
        return " ".join(archive.getnames())


WAYS = {
    "attribute": ("", "print(n, file=self.out)", "self.out = open('out', 'w')", plain),
    "global": ("out = Path('out').open('w')", "print(n, file=out)", "pass", plain),
    "closure": (
        "def writer(f): return lambda n: f.write(b'%d ' % n)\nput = writer(open('out', 'wb'))",
        "put(n)",
        "pass",
        plain,
    ),
    "csv": ("rows = csv.writer(open('out', 'w'))", "rows.writerow([n])", "pass", plain),
    "gzip": (
        "out = gzip.open('out', 'wt')",
        "print(n, file=out)",
        "pass",
        lambda path: gzip.decompress(path.read_bytes()).decode(),
    ),
    "bz2": (
        "out = bz2.open('out', 'wt')",
        "print(n, file=out)",
        "pass",
        lambda path: bz2.decompress(path.read_bytes()).decode(),
    ),
    "wrapped": ("out = io.TextIOWrapper(open('out', 'wb'))", "print(n, file=out)", "pass", plain),
    "zip": ("out = zipfile.ZipFile('out', 'w')", "out.writestr(str(n), '')", "pass", unzipped),
    "tar": (
        "out = tarfile.open('out', 'w:gz')",
        "out.addfile(tarfile.TarInfo(str(n)))",
        "pass",
        untarred,
    ),
    "logging": (
        "log = logging.getLogger('m'); log.addHandler(logging.FileHandler('out', 'w', delay=True))",
        "log.error(n)",
        "pass",
        plain,
    ),
    "buffered logging": (
        "from logging.handlers import MemoryHandler\nlog = logging.getLogger('m')\n"
        "log.addHandler(MemoryHandler(99, target=logging.FileHandler('out', 'w')))",
        "log.warning(n)",
        "pass",
        plain,
    ),
}


@pytest.mark.parametrize(("top", "step", "init", "read"), WAYS.values(), ids=WAYS)
def test_the_file_is_the_last_runs(devs, start, top, step, init, read):
    session = start(devs(top, step, init))
    session.run(50)
    session.reset()
    session.run(3)
    session.close()
    assert read(Path("out")).split() == ["0", "1", "2"]


def test_an_archive_is_completed_though_the_collector_was_frozen(devs, start):
    top, step, init, read = WAYS["zip"]
    session = start(devs(top, step, init))
    session.run(2)
    gc.freeze()  # As the window does.
    session.close()
    assert read(Path("out")).split() == ["0", "1"]


def test_appended_runs_stay_in_order(devs, start):
    session = start(devs("out = open('out', 'a')", "print(n, file=out)"))
    session.run(3)
    session.reset()
    assert plain(Path("out")).split() == list("012")
    session.run(1)
    session.close()
    assert plain(Path("out")).split() == list("0120")


@pytest.mark.parametrize(
    ("top", "step"),
    [
        ("out = open('full.txt', 'w')", "print(n, file=out)"),
        ("out = gzip.open('full.txt', 'wt')", "print(n, file=out)"),
        ("", "open('full.txt', 'w').write('dropped')"),
        (
            "log = logging.Logger('m'); log.addHandler(logging.FileHandler('full.txt'))",
            "log.error(n)",
        ),
    ],
)
def test_a_write_that_fails_at_the_end_is_raised(devs, start, full_disk, line_of, top, step):
    path = devs(f"kept = open('kept.txt', 'w'); kept.write('all')\n{top}", step)
    session = start(path)
    session.run(2)
    with pytest.raises(WriteFailed, match=r"full\.txt: No space left on device") as raised:
        session.close()
    assert raised.value.failure.line == line_of(path, "full.txt")
    assert plain(Path("kept.txt")) == "all"


def test_a_reload_leaves_the_file_as_a_new_run_would(devs, start):
    session = start(devs("out = open('out', 'w')", "print(n, file=out)"))
    session.run(3)
    devs("out = open('out', 'w')", "print(-n, file=out)")
    session.reload()
    session.close()
    assert plain(Path("out")).split() == ["0", "-1", "-2"]


def test_going_back_keeps_a_log_that_only_logging_holds(devs, start):
    top = "logging.getLogger('m').addHandler(logging.FileHandler('out', 'w'))"
    session = start(devs(top, "logging.getLogger('m').error(n)"))
    session.allow_repeated_effects()
    session.run(3)
    session.goto(1)
    session.run(3)
    session.close()
    assert plain(Path("out")).split() == list("0123")
