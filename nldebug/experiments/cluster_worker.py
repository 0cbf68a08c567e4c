"""What runs on a Dask worker, which shares no disk with the user's machine."""

import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping
from contextlib import chdir
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from nldebug import hashing
from nldebug.errors import NldebugError
from nldebug.experiments import worker
from nldebug.experiments.bundle import Bundle
from nldebug.experiments.isolation.access import FileView, Mount
from nldebug.experiments.station import Station
from nldebug.experiments.work import Outcome, Prepared, Work

_ONE_AT_A_TIME = threading.Lock()
"""Python's generator and the working folder belong to the whole process."""
_unpacked: dict[str, tempfile.TemporaryDirectory[str]] = {}


@dataclass(frozen=True)
class Job:
    """A task, which is called with a station, `work` and `view`."""

    task: Callable[..., Outcome | Prepared]
    work: Work
    view: FileView | None
    hash_seed: str


@dataclass(frozen=True)
class Reply:
    """A job's result, and the content of the private files that its changes name."""

    result: Outcome | Prepared | NldebugError
    staged: Mapping[str, bytes] = field(default_factory=dict, repr=False)


def do(job: Job, bundle: Bundle, *copies: tuple[str, bytes]) -> Reply:
    """`copies` are the files that the view knows and the bundle lacks, by their copies' names."""
    with _ONE_AT_A_TIME:
        try:
            return _do(job, bundle, dict(copies))
        except NldebugError as error:
            return Reply(error)  # Raised here, Dask would log it with a traceback.


def _do(job: Job, bundle: Bundle, copies: Mapping[str, bytes]) -> Reply:
    if not job.work.view:
        hashing.demand(job.hash_seed)
    folder = _folder_of(bundle)
    disk = folder / "disk"
    for name, content in copies.items():
        if not (folder / "copies" / name).exists():
            (folder / "copies" / name).write_bytes(content)
    work = replace(job.work, copy=str(disk / bundle.model))
    view = job.view and replace(
        job.view,
        copies=str(folder / "copies"),
        staging=str(folder / "staging"),
        mount=Mount(str(disk), bundle.root),
    )
    with chdir(disk / bundle.working_folder):
        result = worker.call(partial(job.task, work=work, view=view))
    if not (result.access and result.access.changes):
        return Reply(result)
    private = folder / "staging" / result.access.folder
    names = (change.staged for change in result.access.changes if change.staged)
    staged = {name: (private / name).read_bytes() for name in names}
    shutil.rmtree(private, ignore_errors=True)
    return Reply(result, staged)


def _folder_of(bundle: Bundle) -> Path:
    """The files stay until Dask drops the bundle from the worker's memory."""
    if bundle.key not in _unpacked:
        _unpacked[bundle.key] = bundle.unpack()
        weakref.finalize(bundle, _forget_soon, bundle.key).atexit = False
    return Path(_unpacked[bundle.key].name).resolve()


def _forget(key: str) -> None:
    with _ONE_AT_A_TIME:
        if folder := _unpacked.pop(key, None):
            worker.call(Station.close)
            folder.cleanup()


def _forget_soon(key: str) -> None:
    """Called on a worker's event loop, which must not wait for a run."""
    threading.Thread(target=_forget, args=[key], daemon=True).start()
