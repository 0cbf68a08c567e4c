"""What runs on a Dask worker, which shares no disk with the user's machine.

The model runs in a child process, as it does locally. Dask's own threads draw on Python's global
generator, and the worker may have another hash seed.
"""

import multiprocessing
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping
from contextlib import chdir
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from nldebug.errors import NldebugError
from nldebug.experiments import worker
from nldebug.experiments.bundle import FileBundle
from nldebug.experiments.isolation.access import FileView, Mount
from nldebug.experiments.messages import ExperimentSpec, Outcome, Prepared
from nldebug.experiments.process import Died, Process
from nldebug.experiments.run_executor import RunExecutor

_ONE_AT_A_TIME = threading.Lock()
_unpacked: dict[str, tuple[tempfile.TemporaryDirectory[str], Process]] = {}
"""For each bundle, its files and the process that runs its model."""


@dataclass(frozen=True)
class Job:
    """A task, which is called with a station, `spec` and `view`."""

    task: Callable[..., Outcome | Prepared]
    spec: ExperimentSpec
    view: FileView | None
    hash_seed: str


@dataclass(frozen=True)
class Reply:
    """A job's result, and the content of the private files that its changes name."""

    result: Outcome | Prepared | NldebugError
    staged: Mapping[str, bytes] = field(default_factory=dict, repr=False)


def do(job: Job, bundle: FileBundle, *copies: tuple[str, bytes]) -> Reply:
    """`copies` are the files that the view knows and the bundle lacks, by their copies' names."""
    with _ONE_AT_A_TIME:
        try:
            return _do(job, bundle, dict(copies))
        except NldebugError as error:
            return Reply(error)  # Raised here, Dask would log it with a traceback.


def _do(job: Job, bundle: FileBundle, copies: Mapping[str, bytes]) -> Reply:
    folder, process = _unpack(bundle, job.hash_seed)
    disk = folder / "disk"
    for name, content in copies.items():
        if not (folder / "copies" / name).exists():
            (folder / "copies" / name).write_bytes(content)
    spec = replace(job.spec, copy=str(disk / bundle.model))
    view = job.view and replace(
        job.view,
        copies=str(folder / "copies"),
        staging=str(folder / "staging"),
        mount=Mount(str(disk), bundle.root),
    )
    task = partial(job.task, spec=spec, view=view)
    try:
        result = process.submit(partial(_call_in, disk / bundle.working_folder, task)).result()
    except Died:
        process.kill()
        raise
    if not (result.access and result.access.changes):
        return Reply(result)
    private = folder / "staging" / result.access.folder
    names = (change.staged for change in result.access.changes if change.staged)
    staged = {name: (private / name).read_bytes() for name in names}
    shutil.rmtree(private, ignore_errors=True)
    return Reply(result, staged)


def _call_in[T](folder: Path, task: Callable[[RunExecutor], T]) -> T:
    with chdir(folder):
        return worker.call(task)


def _unpack(bundle: FileBundle, hash_seed: str) -> tuple[Path, Process]:
    """The files and the process stay until Dask drops the bundle from the worker's memory."""
    if bundle.key not in _unpacked:
        # A daemon may have no children, lest they outlive it. Ours ends with its parent.
        multiprocessing.current_process().daemon = False
        _unpacked[bundle.key] = (bundle.unpack(), Process(hash_seed))
        weakref.finalize(bundle, _forget_soon, bundle.key).atexit = False
    folder, process = _unpacked[bundle.key]
    return Path(folder.name).resolve(), process


def _forget(key: str) -> None:
    with _ONE_AT_A_TIME:
        if key in _unpacked:
            folder, process = _unpacked.pop(key)
            process.kill()
            folder.cleanup()


def _forget_soon(key: str) -> None:
    """Called on a worker's event loop, which must not wait for a run."""
    threading.Thread(target=_forget, args=[key], daemon=True).start()
