"""Experiments on Dask."""

import threading

import nldebug
from tests.experiments.clusters import local_cluster


def test_a_netlogo_models_files_travel(scheduler, model, tmp_path):
    code = """
        __includes ["../lib/go.nls"] globals [x]
        to setup ca file-open "data/x.txt" set x file-read file-close reset-ticks end
    """
    path = model(code, name="models/main")
    files = {"lib/go.nls": "to go set x x + random 9 tick end", "models/data/x.txt": "100"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    options = {"repetitions": 6, "seed": 1, "steps": 3, "reports": "x", "engine": "builtin"}
    there = nldebug.experiment(path, scheduler=scheduler, **options)
    assert there.equals(nldebug.experiment(path, threads=1, **options))
    assert there["x"][0] == 100


def test_a_devs_model_runs_from_a_copy_and_may_kill_a_worker(scheduler, clock, tmp_path):
    (tmp_path / "main.py").write_text(
        "import clock\nHERE = __file__\nclass Main(clock.Clock):\n    pass\n"
    )
    frame = nldebug.experiment(
        f"{tmp_path}/main.py:Main", vary={"mischief": ["a", "die", "b", "c"]}, seeds=[4], steps=2,
        reports=["HERE", "model.luck"], final=True, scheduler=scheduler, check=False,
    )  # fmt: skip
    assert list(frame["reason"]) == ["steps", "lost", "steps", "steps"]
    assert frame["model.luck"].nunique() == 1
    assert frame["HERE"][0] != str(tmp_path / "main.py")
    assert (tmp_path / "log").read_text().split() == ["1.0a"] * 2 + ["1.0b"] * 2 + ["1.0c"] * 2


def test_a_worker_has_our_hash_seed(scheduler, clock, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    options = {"steps": 0, "reports": "str(hash('nldebug'))", "seed": 1}
    there = nldebug.experiment(clock, scheduler=scheduler, **options)
    assert there.equals(nldebug.experiment(clock, **options))


def test_an_empty_cluster_and_a_lost_scheduler_are_reported(walk, experiment, monkeypatch):
    with local_cluster(workers=0) as cluster:

        def shut_down(progress, text):
            progress.say(text)
            threading.Thread(target=cluster.close).start()

        monkeypatch.setattr("nldebug.cli.progress.Progress.warn", shut_down)
        done = experiment(walk, "--steps", 1, "--scheduler", cluster.scheduler_address)
    assert done.status == 1
    assert "The cluster has no workers" in done.err
    assert done.err.endswith("The connection to the Dask scheduler was lost.\n")


def test_bad_input_comes_back_as_such(scheduler, walk, experiment):
    done = experiment(walk, "--steps", 1, "--report", "totl", "--scheduler", scheduler)
    assert (done.status, done.err) == (2, "nldebug: `totl`: Nothing named TOTL has been defined.\n")
