"""Workers on a Dask cluster. They need nldebug, and share no disk with this machine."""

import os
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, cast

from nldebug.debugger.target import Launch
from nldebug.errors import BadInput, NldebugError
from nldebug.experiments import files, worker
from nldebug.experiments.design import Run
from nldebug.experiments.pool import lost
from nldebug.experiments.station import Station
from nldebug.experiments.work import Outcome, Prepared, Work
from nldebug.netlogo.files.source import LARGEST_FILE

T = TypeVar("T")
CONNECT_SECONDS = 10
MOST_BYTES = 8 * LARGEST_FILE
TASKS_A_THREAD = 4
_ONE_AT_A_TIME = threading.Lock()
"""Python's generator and the working folder belong to the whole process."""
_unpacked: dict[str, tempfile.TemporaryDirectory[str]] = {}


@dataclass(frozen=True)
class Luggage:
    """Files by their paths below one root, which also holds the working folder."""

    contents: Mapping[str, bytes] = field(repr=False)
    model: str
    working_folder: str
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def unpack(self) -> Path:
        if self.key not in _unpacked:
            _unpacked[self.key] = tempfile.TemporaryDirectory(prefix="nldebug-")
            root = Path(_unpacked[self.key].name)
            (root / self.working_folder).mkdir(parents=True, exist_ok=True)
            for name, content in self.contents.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)
        return Path(_unpacked[self.key].name)


def pack(work: Work, extra: Sequence[Path]) -> Luggage:
    model, design = work.launch.model, work.design
    values = [each for part in design.parts() for v in part.values() for each in islice(v, 10**4)]
    named = [each for each in (*values, *work.launch.settings.values()) if isinstance(each, str)]
    for code in (design.setup, design.go, design.before_experiment, design.after_run):
        named += files.strings_in_netlogo(code or "")
    paths = {*files.code_files(model), *files.data_files(model, named)}
    paths.update(file for each in extra for file in files.files_in(each))
    root = Path(os.path.commonpath([Path.cwd(), *(path.parent for path in paths)]))
    try:
        if sum(path.stat().st_size for path in paths) > MOST_BYTES:
            raise BadInput(f"The model's files are more than the limit of {MOST_BYTES >> 20} MB.")
        contents = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None
    inside = Path(os.path.relpath(model, root)).as_posix()
    return Luggage(contents, inside, Path.cwd().relative_to(root).as_posix())


def _on_worker(luggage: Luggage, work: Work, task: Callable[..., T]) -> T | NldebugError:
    with _ONE_AT_A_TIME:
        root = luggage.unpack()
        here = replace(work, copy=str(root / luggage.model))
        with chdir(root / luggage.working_folder):
            try:
                return worker.call(partial(task, work=here))
            except NldebugError as error:
                return error  # Raised here, Dask would log it with a traceback.


def _forget(key: str) -> None:
    with _ONE_AT_A_TIME:
        if folder := _unpacked.pop(key, None):
            worker.call(Station.close)
            folder.cleanup()


class ClusterWorkers:
    def __init__(self, address: str, luggage: Luggage) -> None:
        try:
            import distributed
        except ImportError:
            raise BadInput("--scheduler needs Dask: pip install 'nldebug[dask]'") from None
        self._dask, self._key = distributed, luggage.key
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise BadInput(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self.size = sum(self._client.nthreads().values())
        # As a task's result, the files reach workers that join later, or replace one that died.
        self._luggage = self._client.submit(partial(replace, luggage), pure=False)

    def prepare(self, work: Work, *, runs_commands: bool) -> Prepared:
        task = partial(Station.prepare, runs_commands=runs_commands)
        try:
            return cast(Prepared, self._result(self._submit(work, task)))
        except self._dask.KilledWorker:
            raise NldebugError("Workers died on opening the model, before any run.") from None

    def outcomes(self, work: Work, runs: Iterator[Run], count: int) -> Iterator[list[Outcome]]:
        given: dict[Any, Run] = {}
        suspects: list[Run] = []
        # Machines differ in what is installed, and the engine decides the run.
        work = replace(work, launch=_pinned(work))
        while count > len(suspects):
            room = TASKS_A_THREAD * max(self.size, 1) - len(given)
            for run in islice(runs, max(room, 0)):
                given[self._submit(work, partial(Station.perform, run=run))] = run
            with self._client.as_current(), suppress(TimeoutError):
                self._dask.wait(list(given), worker.LONGEST_SILENCE, "FIRST_COMPLETED")
            ready = []
            for future in [each for each in given if each.done()]:
                run = given.pop(future)
                try:
                    ready.append(self._result(future))
                except self._dask.KilledWorker:
                    suspects.append(run)
            count -= len(ready)
            yield ready
        # Dask blames every task that a dying worker held. Alone, only the guilty one fails.
        for run in suspects:
            try:
                yield [self._result(self._submit(work, partial(Station.perform, run=run)))]
            except self._dask.KilledWorker:
                yield [lost(work, run)]

    def close(self) -> None:
        with suppress(Exception):
            self._client.run(_forget_soon, self._key, on_error="ignore")
        self._client.close()

    def _submit(self, work: Work, task: Callable[..., Any]) -> Any:
        job = partial(_on_worker, work=work, task=task)
        return self._client.submit(job, self._luggage, key=f"nldebug-{uuid.uuid4().hex}")

    def _result(self, future: Any) -> Any:
        try:
            result = future.result()
        except (CancelledError, OSError) as error:
            raise NldebugError(f"The Dask cluster was lost: {error}") from None
        if isinstance(result, NldebugError):
            raise result
        return result


def _forget_soon(key: str) -> None:
    """Called on a worker's event loop, which must not wait for a run."""
    threading.Thread(target=_forget, args=[key], daemon=True).start()


def _pinned(work: Work) -> Launch:
    if not work.view:
        return work.launch
    version = work.about.versions["netlogo"]
    return replace(work.launch, engine=work.about.engine, netlogo_version=version)
