"""Workers on a Dask cluster. They need nldebug, and share no disk with this machine."""

import os
import tempfile
import threading
import time
import uuid
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

from nldebug.debugger.target import Launch
from nldebug.errors import BadInput, NldebugError
from nldebug.experiments import files, worker
from nldebug.experiments.design import Run
from nldebug.experiments.pool import lost
from nldebug.experiments.station import Station
from nldebug.experiments.work import Outcome, Prepared, Work
from nldebug.inputs import LARGEST_FILE

CONNECT_SECONDS = 10
MOST_BYTES = 8 * LARGEST_FILE
TASKS_A_THREAD = 4
CENSUS_SECONDS = 5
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
        """The files stay until Dask drops this from the worker's memory."""
        if self.key not in _unpacked:
            _unpacked[self.key] = tempfile.TemporaryDirectory(prefix="nldebug-")
            weakref.finalize(self, _forget_soon, self.key).atexit = False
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


def _on_worker[T](luggage: Luggage, work: Work, task: Callable[..., T]) -> T | NldebugError:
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


def _forget_soon(key: str) -> None:
    """Called on a worker's event loop, which must not wait for a run."""
    threading.Thread(target=_forget, args=[key], daemon=True).start()


class ClusterWorkers:
    def __init__(self, address: str, luggage: Luggage, warn: Callable[[str], None]) -> None:
        try:
            import distributed
        except ImportError:
            raise BadInput("--scheduler needs Dask: pip install 'nldebug[dask]'") from None
        self._dask, self._luggage, self._warn = distributed, luggage, warn
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise BadInput(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._sent: Any = None
        self.size = -1
        self._count_workers()

    def prepare(self, work: Work, *, runs_commands: bool) -> Prepared:
        task = partial(Station.prepare, runs_commands=runs_commands)
        if prepared := self._alone(work, task):
            return cast(Prepared, prepared)
        raise NldebugError("Workers died on opening the model, before any run.")

    def outcomes(self, work: Work, runs: Iterator[Run], count: int) -> Iterator[list[Outcome]]:
        given: dict[Any, Run] = {}
        suspects: list[Run] = []
        # Machines differ in what is installed, and the engine decides the run.
        work = replace(work, launch=_pinned(work))
        while count > len(suspects):
            room = TASKS_A_THREAD * max(self.size, 1) - len(given)
            for run in islice(runs, max(room, 0)):
                given[self._submit(work, partial(Station.perform, run=run))] = run
            ready = []
            for future in self._finished(list(given)):
                run = given.pop(future)
                try:
                    ready.append(self._result(future))
                except self._dask.KilledWorker:
                    suspects.append(run)
            count -= len(ready)
            yield ready
        # Dask blames every task that a dying worker held. Alone, only the guilty one fails.
        for run in suspects:
            yield [self._alone(work, partial(Station.perform, run=run)) or lost(work, run)]

    def close(self) -> None:
        self._client.close()

    def _alone(self, work: Work, task: Callable[..., Any]) -> Any:
        """None if this task, and not the sending of the files, killed its worker."""
        while True:
            future = self._submit(work, task)
            while not self._finished([future]):
                pass
            try:
                return self._result(future)
            except self._dask.KilledWorker as killed:
                if killed.task == future.key:
                    return None

    def _submit(self, work: Work, task: Callable[..., Any]) -> Any:
        job = partial(_on_worker, work=work, task=task)
        with self._in_touch():
            if self._sent is None or self._sent.status == "error":
                # As a task's result, the files reach workers that join later.
                self._sent = self._client.submit(partial(replace, self._luggage), pure=False)
            return self._client.submit(job, self._sent, key=f"nldebug-{uuid.uuid4().hex}")

    def _finished(self, futures: list[Any]) -> list[Any]:
        """Waits a moment for one."""
        with self._in_touch(), self._client.as_current(), suppress(TimeoutError):
            self._dask.wait(futures, worker.LONGEST_SILENCE, "FIRST_COMPLETED")
        if time.monotonic() > self._counted_at + CENSUS_SECONDS:
            self._count_workers()
        return [each for each in futures if each.done()]

    def _count_workers(self) -> None:
        with self._in_touch():
            had, self.size = self.size, sum(self._client.nthreads().values())
        self._counted_at = time.monotonic()
        if had and not self.size:
            self._warn("The cluster has no workers. Waiting for one.")

    def _result(self, future: Any) -> Any:
        with self._in_touch():
            result = future.result()
        if isinstance(result, NldebugError):
            raise result
        return result

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise NldebugError("The connection to the Dask scheduler was lost.") from None
            raise


def _pinned(work: Work) -> Launch:
    if not work.view:
        return work.launch
    version = work.about.versions["netlogo"]
    return replace(work.launch, engine=work.about.engine, netlogo_version=version)
