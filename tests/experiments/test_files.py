"""An experiment's results and folder are those of its runs going one by one."""

import gzip
import json
import shutil
import sys
from textwrap import dedent, indent

import pytest

import nldebug
from tests.experiments.oracle import experiment_xml, experiments_xml

# Early runs are slow, so that later ones overtake them.
NETLOGO = """
    extensions [csv]
    globals [x result]
    to setup
      clear-all reset-ticks
      set x random 1000000
      if behaviorspace-run-number mod 3 = 1 [ wait 0.05 ]
    end
    to go {} tick end
    to add [name text] file-open name file-print text file-close end
"""
NETLOGO_USES = {
    "scratch": """let mine x export-world "s.csv" wait 0.01 set x 0 import-world "s.csv"
        set result x = mine""",
    "left open": 'file-open "log.txt" file-print x',
    "header": 'if not file-exists? "log.txt" [ add "log.txt" "header" ] add "log.txt" x',
    "afresh": 'if file-exists? "old.txt" [ file-delete "old.txt" ] add "old.txt" x',
    "counter": """set result 1 + first first csv:from-file (word "cou" "nt.csv")
        csv:to-file (word "cou" "nt.csv") (list (list result))""",
    "append and read": """add "old.txt" x file-open "old.txt"
        while [not file-at-end?] [ set result result + file-read ] file-close""",
    "own file": 'add (word "out/" behaviorspace-run-number ".txt") x',
}
DEVS = """
import csv, glob, gzip, logging, os, random, shutil, time
from pathlib import Path
import numpy as np
from nldebug.devs import AtomicDEVS

class Model(AtomicDEVS):
    def __init__(self):
        super().__init__("model")
        self.state = 0
        time.sleep(random.choice([0, 0, 0.05]))

    def timeAdvance(self):
        return 1

    def intTransition(self):
        return use(self, random.randrange(10**6))

def use(self, x):
"""
DEVS_USES = {
    "left open": "self.log = open('log.txt', 'a'); print(x, file=self.log); return x",
    "header by position": """
        with open("log.txt", "a") as log:
            log.write("header\\n" * (log.tell() == 0) + f"{x}\\n")
            return log.tell()
    """,
    "header by descriptor": """
        with open("a.txt", "a") as a, open("b.txt", "ab") as b, open("c.txt", "a") as c:
            sizes = [os.fstat(a.fileno()).st_size, b.seek(0, 2), os.lseek(c.fileno(), 0, 2)]
            for file, size in zip((a, b, c), sizes):
                os.write(file.fileno(), b"header\\n" * (size == 0) + b"%d\\n" % x)
        return str(sizes)
    """,
    "at exit": """
        import atexit, weakref
        def save(name):
            with open(name, "a") as file:
                print(x, file=file)
        class Saver:
            def __del__(self):
                save("deleted.txt")
        atexit.register(save, "exit.txt")
        weakref.finalize(self, save, "finalized.txt")
        self.saver = Saver()
        return x
    """,
    "own folder": """
        if not self.state:
            os.chdir("out")
        with open("log.txt", "a") as log:
            return log.write(f"{x}\\n")
    """,
    "byte-order mark": """
        with open("log.txt", "a", encoding="utf-8-sig") as log:
            return log.write(f"{x}\\n")
    """,
    "next free name": """
        os.makedirs("out/deep", exist_ok=True)
        number = len(glob.glob("out/deep/*.txt"))
        np.savetxt(f"out/deep/{number}.txt", [x])
        return number
    """,
    "replace in one move": """
        best = max(x, int(Path("count.csv").read_text()))
        Path("draft").write_text(str(best))
        os.replace("draft", "count.csv")
        return best
    """,
    "compressed": """
        with gzip.open("log.gz", "at") as log:
            return log.write(f"{x}\\n")
    """,
    "anything": """
        seen = []
        for _ in range(6):
            a, b = (Path(random.choice(["a", "b", "d", "d/a", "old.txt"])) for _ in "ab")
            def write(mode):
                with a.open(mode) as file:
                    file.write(str(x))
            step = random.choice([
                lambda: write("a"), lambda: write("w"), lambda: write("x"), lambda: write("r+"),
                a.read_text, a.exists, a.is_dir, a.unlink, a.mkdir, a.rmdir,
                lambda: sorted(os.listdir(a)),
                lambda: a.is_file() and a.stat().st_size,
                lambda: a.is_file() and str(a.replace(b)),
                lambda: a != b and str(shutil.copyfile(a, b)),
            ])
            try:
                seen.append(step())
            except OSError:
                seen.append("refused")
        return str(seen)
    """,
}
RUNS = 9


def with_inputs(folder):
    (folder / "out").mkdir(parents=True)
    (folder / "old.txt").write_text("5\n")
    (folder / "count.csv").write_text("100\n")
    return folder


def contents(folder):
    def read(path):
        if path.name == "s.csv":  # It holds the time at which it was written.
            return path.read_text().splitlines()[4:]
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    found = {str(path.relative_to(folder)): path for path in folder.rglob("*")}
    return {name: path.is_dir() or read(path) for name, path in found.items()}


@pytest.fixture(params=["one worker", "three workers", "dask"])
def workers(request):
    if request.param == "dask":
        return {"scheduler": request.getfixturevalue("scheduler")}
    return {"threads": 1 if request.param == "one worker" else 3}


@pytest.fixture
def check(command, tmp_path, monkeypatch):
    """Holds an experiment against `nldebug run`, once for each seed, in a copy of the folder."""

    def check_(path, report, workers, words=(), runs=RUNS, **options):
        twin = shutil.copytree(with_inputs(path.parent), tmp_path / "twin")
        monkeypatch.chdir(twin)
        expected = []
        for seed in range(1, runs + 1):
            trial = [] if path.suffix == ".py" else ["--as-run", seed]
            arguments = ["--seed", seed, "--steps", 2, "--report", report, "--json", *trial, *words]
            done = command("run", path.name, *arguments)
            assert done.status == 0, done.err
            expected.append(json.loads(done.out)["reports"][report])
        monkeypatch.chdir(path.parent)
        options |= {"seed": 1, "repetitions": runs, "steps": 2, "reports": report, "final": True}
        frame = nldebug.experiment(path.name, **options, **workers)
        assert list(frame[report]) == expected
        assert contents(path.parent) == contents(twin)

    return check_


@pytest.mark.parametrize("use", NETLOGO_USES)
def test_netlogo_files(use, model, check):
    path = model(NETLOGO.format(NETLOGO_USES[use]), name="work/model")
    check(path, "result", {"threads": 3}, ["--engine", "builtin"], engine="builtin")


@pytest.mark.parametrize(
    ("engine", "workers"),
    [("builtin", "one worker"), ("builtin", "dask"), ("netlogo", "three workers")],
    indirect=True,
)
def test_every_use_at_once(model, check, workers, engine, engine_options, version):
    path = model(NETLOGO.format("\n".join(NETLOGO_USES.values())), name="work/model")
    netlogo = version if engine == "netlogo" else None
    check(path, "result", workers, engine_options, engine=engine, netlogo_version=netlogo)


def devs_model(folder, body):
    folder.mkdir(exist_ok=True)
    (folder / "model.py").write_text(DEVS + indent(dedent(body), "    "))
    return folder / "model.py"


@pytest.mark.parametrize(
    ("use", "workers"),
    [
        *((use, "three workers") for use in DEVS_USES),
        ("byte-order mark", "dask"),
        ("anything", "dask"),
    ],
    indirect=["workers"],
)
def test_devs_files(use, check, workers, tmp_path):
    runs = 40 if use == "anything" else RUNS
    check(devs_model(tmp_path / "work", DEVS_USES[use]), "model.state", workers, runs=runs)


@pytest.mark.parametrize("workers", ["three workers", "dask"], indirect=True)
def test_writes_that_cannot_be_seen_take_one_worker(check, workers, tmp_path, capfd):
    body = f"""
        import subprocess
        with open("log.txt", "a") as log:
            print(x, file=log)
        if x % 3 == 0:
            subprocess.run([{sys.executable!r}, "-c", f"open('made.csv', 'w').write('{{x}}')"])
        return int(Path("made.csv" if Path("made.csv").exists() else "count.csv").read_text())
    """
    check(devs_model(tmp_path / "work", body), "model.state", workers)
    assert "The model runs another program" in capfd.readouterr().err


def test_a_run_that_began_too_early_does_not_hang(tmp_path, monkeypatch):
    body = """
        if RUN == 1:
            time.sleep(0.5)
            Path("count.csv").write_text("0")
        left = int(Path("count.csv").read_text())
        while left:
            time.sleep(0.01)
        return RUN
    """
    path = devs_model(with_inputs(tmp_path / "work"), body)
    path.write_text("RUN = 0\n" + path.read_text())
    monkeypatch.chdir(path.parent)
    options = {"steps": 1, "reports": "model.state", "final": True, "threads": 2}
    assert list(nldebug.experiment(path, vary={"RUN": [1, 2]}, **options)["model.state"]) == [1, 2]


def test_the_commands_around_an_experiment_write_in_order(model, suffix, experiment, tmp_path):
    commands = {
        "preExperiment": 'file-delete "log.txt" add "log.txt" "first"',
        "postRun": 'add "log.txt" behaviorspace-run-number',
        "postExperiment": 'add "log.txt" "last"',
    }
    saved = experiments_xml(experiment_xml(suffix, steps=1, repetitions=4, **commands))
    (tmp_path / "log.txt").write_text("older\n")
    path = model(NETLOGO.format(""), experiments=saved)
    assert experiment(path, "--threads", 3).status == 0
    assert (tmp_path / "log.txt").read_text().split() == ["first", "1", "2", "3", "4", "last"]


@pytest.mark.parametrize(
    "use",
    ['file-open (word "r" ".csv") set x file-read', 'add (word "r" ".csv") 1', 'add "r.csv" 1'],
)
def test_a_result_never_replaces_a_file_of_the_models(use, model, experiment, tmp_path):
    (results := tmp_path / "r.csv").write_text("7")
    done = experiment(model(NETLOGO.format(use)), "--steps", 1, "--csv", results)
    assert (done.status, results.read_text()) == (2, "7")
    assert "would overwrite" in done.err
