"""An experiment is of one version, also when it is interrupted and goes on."""

import shutil
from pathlib import Path

import pytest

import nldebug
from nldebug.experiments.isolation import changes

FIXTURES = Path(__file__).with_name("fixtures")
NETLOGO = """
    __includes ["part.nls"]
    globals [total]
    to-report read [name] file-open name let x file-read file-close report x end
    to setup
      clear-all reset-ticks
      set total own + included + read "named.txt" + read (word "comp" "uted.txt")
      file-open "log.txt" file-print behaviorspace-run-number
    end
    to go tick end
    to-report own report 1 end
"""
DEVS = """
from pathlib import Path
from nldebug.devs import AtomicDEVS
from part import INCLUDED

class Model(AtomicDEVS):
    def __init__(self, number=0):
        super().__init__("model")
        data = [int(Path(name).read_text()) for name in ("named.txt", "comp" + "uted.txt")]
        self.state = 1 + INCLUDED + sum(data) + __import__("la" + "te").LATE
        self.log = open("log.txt", "a")
        print(number, file=self.log)
"""
RUNS = 6


class Folder:
    """A model whose total is 1111, and each of whose files holds the digit 1 to edit."""

    def __init__(self, path, report, options):
        self.path = path
        self.report = report
        self.options = options

    def run(self, **options):
        files = {"csv": "r.csv"}
        given = {"seed": 1, "steps": 0, "reports": self.report, "files": files, "threads": 2}
        return nldebug.experiment(self.path.name, **given | self.options | options)

    def edit(self, name):
        path = self.path.with_name(name or self.path.name)
        text = path.read_text()
        for old in ("report 1", "state = 1", "= 1", "= 0", "1"):
            if old in text:
                return path.write_text(text.replace(old, old + "9", 1))
        raise AssertionError(name)

    def logged(self):
        return [int(each) for each in self.path.with_name("log.txt").read_text().split()]


def with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "named.txt").write_text("100")
    (tmp_path / "computed.txt").write_text("1000")


@pytest.fixture
def netlogo(model, engine, version, tmp_path, monkeypatch):
    with_data(tmp_path, monkeypatch)
    (tmp_path / "part.nls").write_text("to-report included report 10 end")
    options = {"repetitions": RUNS, "engine": engine}
    options["netlogo_version"] = version if engine == "netlogo" else None
    return Folder(model(NETLOGO), "total", options)


@pytest.fixture
def devs(tmp_path, monkeypatch):
    with_data(tmp_path, monkeypatch)
    (tmp_path / "part.py").write_text("INCLUDED = 10")
    (tmp_path / "late.py").write_text("LATE = 0")
    (tmp_path / "model.py").write_text(DEVS)
    return Folder(tmp_path / "model.py", "model.state", {"vary": {"number": range(1, RUNS + 1)}})


@pytest.fixture
def after_run(monkeypatch):
    """Calls something once, when the run of this number has been committed."""

    def arrange(number, action):
        def ran(_, outcome):
            if outcome.number == number and pending:
                pending.pop()()

        pending = [action]
        monkeypatch.setattr("nldebug.experiments.listener.ExperimentListener.ran", ran)

    return arrange


def interrupt():
    raise KeyboardInterrupt


def interrupted(folder, after_run, **options):
    after_run(2, interrupt)
    with pytest.raises(KeyboardInterrupt):
        folder.run(**options)


def edits_change_nothing(folder, names, after_run, **options):
    after_run(1, lambda: [folder.edit(name) for name in names])
    assert list(folder.run(**options)[folder.report]) == [1111] * RUNS


def test_netlogo_files_are_fixed_at_the_start(netlogo, after_run):
    edits_change_nothing(netlogo, ["", "part.nls", "named.txt", "computed.txt"], after_run)


@pytest.mark.parametrize("on_dask", [False, True])
def test_devs_files_are_fixed_at_the_start(devs, after_run, on_dask, request):
    options = {}
    if on_dask:
        options = {"scheduler": request.getfixturevalue("scheduler"), "send": ["late.py"]}
    names = ["", "part.py", "late.py", "named.txt", "computed.txt"]
    edits_change_nothing(devs, names, after_run, **options)


def resumes_only_unchanged(folder, names, after_run):
    interrupted(folder, after_run)
    for name in names:
        path = folder.path.with_name(name)
        original = path.read_bytes()
        folder.edit(name)
        with pytest.raises(nldebug.BadInput, match=f"{name} has changed.*--restart"):
            folder.run()
        path.write_bytes(original)
    assert list(folder.run()[folder.report]) == [1111] * RUNS
    assert folder.logged() == list(range(1, RUNS + 1))
    assert [path.name for path in Path().glob("r.csv*")] == ["r.csv"]


def test_a_netlogo_resume_names_the_changed_file(netlogo, after_run):
    names = [netlogo.path.name, "part.nls", "named.txt", "computed.txt"]
    resumes_only_unchanged(netlogo, names, after_run)


def test_a_devs_resume_names_the_changed_file(devs, after_run):
    names = ["model.py", "part.py", "late.py", "named.txt", "computed.txt"]
    resumes_only_unchanged(devs, names, after_run)


def test_a_new_file_in_a_listed_folder_matters_only_if_it_looks_like_data(devs, after_run):
    devs.path.write_text(
        DEVS.replace('("named.txt", "comp" + "uted.txt")', 'Path().glob("*ed.txt")')
    )
    interrupted(devs, after_run)
    Path("added.txt").write_text("5")
    with pytest.raises(nldebug.BadInput, match=r"added\.txt has changed"):
        devs.run()
    Path("added.txt").rename("notes.md")
    assert list(devs.run()["model.state"]) == [1111] * RUNS


def test_a_restart_takes_the_new_version(devs, after_run):
    interrupted(devs, after_run)
    devs.edit("named.txt")
    assert list(devs.run(resume=False)["model.state"]) == [1111 - 100 + 1900] * RUNS


def test_an_interrupted_experiment_can_be_moved(devs, after_run, tmp_path_factory, monkeypatch):
    interrupted(devs, after_run)
    moved = shutil.move(devs.path.parent, tmp_path_factory.mktemp("elsewhere"))
    monkeypatch.chdir(moved)
    devs.path = Path(moved, "model.py")
    assert list(devs.run()["model.state"]) == [1111] * RUNS
    assert devs.logged() == list(range(1, RUNS + 1))


def test_a_file_edited_before_its_first_reading_is_refused(devs, after_run, tmp_path):
    devs.path.write_text(DEVS.replace('"comp" + "uted.txt"', 'f"{number}.txt"'))
    for number in range(1, RUNS + 1):
        (tmp_path / f"{number}.txt").write_text("1000")
    after_run(1, lambda: devs.edit(f"{RUNS}.txt"))
    with pytest.raises(nldebug.BadInput, match=rf"{RUNS}\.txt has changed since the experiment"):
        devs.run(threads=1)


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_data_is_of_one_version_where_writes_cannot_be_seen(devs, after_run, is_interrupted):
    devs.path.write_text(f"import os; os.system('')\n{DEVS}")

    def edit():
        devs.edit("computed.txt")
        if is_interrupted:
            interrupt()

    after_run(2, edit)
    with pytest.raises(KeyboardInterrupt if is_interrupted else nldebug.BadInput):
        devs.run()
    with pytest.raises(nldebug.BadInput, match=r"computed\.txt has changed"):
        devs.run()
    Path("computed.txt").write_text("1000")
    assert list(devs.run()["model.state"]) == [1111] * RUNS


def test_a_crash_while_a_runs_writes_arrive_loses_and_repeats_nothing(devs, monkeypatch):
    apply = changes.apply

    def crash_in_the_third(*arguments):
        apply(*arguments)
        if arguments[0] and len(devs.logged()) == 3:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(changes, "apply", crash_in_the_third)
        with pytest.raises(nldebug.BadInput, match=r"No space left.*goes on from there"):
            devs.run()
    devs.run()
    assert devs.logged() == list(range(1, RUNS + 1))


@pytest.mark.parametrize(
    ("words", "results"),
    [
        ("walk.nlogo --engine builtin --report total", "netlogo.csv"),
        ("walk.py --report model.state", "devs.csv"),
    ],
)
def test_the_progress_of_the_first_release_resumes(words, results, command, tmp_path, monkeypatch):
    """Commit 74be1e3 wrote these on Python 3.11, and was interrupted after four runs of eight."""
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("go-on").touch()
    words = ["experiment", *words.split(), "--vary", "stride=1..4", "--runs", 2, "--steps", 3]
    done = command(*words, "--csv", results)
    assert (done.status, "Resuming: 4 of them" in done.err) == (0, True)
    resumed = Path(results).read_text()
    seed = resumed.splitlines()[1].split(",")[1]
    assert command(*words, "--seed", seed, "--csv", "-").out == resumed
