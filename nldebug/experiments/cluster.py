"""Workers on a Dask cluster. They need nldebug, and share no disk with this machine."""

import copy
import time
import uuid
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

lazy import distributed

from nldebug import hashing
from nldebug.errors import BadInput, NldebugError
from nldebug.experiments import cluster_worker, worker
from nldebug.experiments.bundle import FileBundle, pack
from nldebug.experiments.cluster_worker import Job, Reply
from nldebug.experiments.design import Run
from nldebug.experiments.isolation.access import FileView
from nldebug.experiments.isolation.disk import Copies
from nldebug.experiments.messages import ExperimentSpec, Outcome, Prepared
from nldebug.experiments.pool import lost
from nldebug.experiments.preparing import prepare
from nldebug.experiments.process import Died
from nldebug.experiments.run_executor import RunExecutor
from nldebug.experiments.run_queue import RunQueue

CONNECT_SECONDS = 10
TASKS_A_THREAD = 4
CENSUS_SECONDS = 5


class ClusterWorkers:
    """Gives runs to a Dask scheduler, and brings the files that they write back here."""

    def __init__(self, address: str, warn: Callable[[str], None]) -> None:
        self._warn = warn
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except ImportError:
            raise BadInput("--scheduler needs Dask: pip install 'nldebug[dask]'") from None
        except (OSError, ValueError) as error:
            raise BadInput(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._bundle: FileBundle | None = None
        self._sent_bundle: Any = None
        self._sent_copies: dict[Path, Any] = {}
        self.size = -1
        self._count_workers()

    def send(self, spec: ExperimentSpec, files: Mapping[Path, Path]) -> None:
        self._bundle = pack(spec.launch.model, files)
        self._sent_bundle = None

    def prepare(
        self, spec: ExperimentSpec, view: FileView | None, *, runs_commands: bool
    ) -> Prepared:
        if prepared := self._alone(spec, view, partial(prepare, runs_commands=runs_commands)):
            return cast(Prepared, prepared)
        raise NldebugError("Workers died on opening the model, before any run.")

    def outcomes(self, spec: ExperimentSpec, queue: RunQueue) -> Generator[list[Outcome]]:
        given: dict[Any, Run] = {}
        suspects: list[Run] = []
        # Machines differ in what is installed, and the engine decides the run.
        spec = replace(spec, launch=spec.formalism.pinned(spec.launch, spec.about))
        while queue.missing:
            view = queue.view()
            for run in queue.take(TASKS_A_THREAD * max(self.size, 1) - len(given)):
                given[self._submit(spec, view, partial(RunExecutor.perform, run=run))] = run
            if suspects and not given:
                # Dask blames every task that a dying worker held. Alone, only the guilty one fails.
                run = suspects.pop(0)
                yield [
                    self._alone(spec, view, partial(RunExecutor.perform, run=run))
                    or lost(spec, run)
                ]
                continue
            ready = []
            for future in self._finished(list(given)):
                run = given.pop(future)
                try:
                    ready.append(self._result(future, view))
                except Died:
                    ready.append(lost(spec, run))
                except distributed.KilledWorker:
                    suspects.append(run)
            yield ready

    def close(self) -> None:
        self._client.close()

    def _alone(self, spec: ExperimentSpec, view: FileView | None, task: Callable[..., Any]) -> Any:
        """None if this task, and not the sending of the files, killed its worker."""
        while True:
            future = self._submit(spec, view, task)
            while not self._finished([future]):
                pass
            try:
                return self._result(future, view)
            except Died:
                return None
            except distributed.KilledWorker as killed:
                if killed.task == future.key:
                    return None

    def _submit(self, spec: ExperimentSpec, view: FileView | None, task: Callable[..., Any]) -> Any:
        job = partial(cluster_worker.do, Job(task, spec, view, hashing.seed()))
        needed = _copies_in(view) if view else set()
        with self._in_touch():
            if _needs_sending(self._sent_bundle):
                self._sent_bundle = self._send(self._bundle)
            self._sent_copies = {place: self._sent_copies.get(place) for place in needed}
            for place, sent in self._sent_copies.items():
                if _needs_sending(sent):
                    self._sent_copies[place] = self._send((place.name, place.read_bytes()))
            inputs = [self._sent_bundle, *self._sent_copies.values()]
            return self._client.submit(job, *inputs, key=f"nldebug-{uuid.uuid4().hex}")

    def _send(self, data: object) -> Any:
        """As a task's result, the data reaches workers that join later."""
        return self._client.submit(partial(copy.copy, data), pure=False)

    def _finished(self, futures: list[Any]) -> list[Any]:
        """Waits a moment for one."""
        with self._in_touch(), self._client.as_current(), suppress(TimeoutError):
            distributed.wait(futures, worker.LONGEST_SILENCE, "FIRST_COMPLETED")
        if time.monotonic() > self._counted_at + CENSUS_SECONDS:
            self._count_workers()
        return [each for each in futures if each.done()]

    def _count_workers(self) -> None:
        with self._in_touch():
            had = self.size
            self.size = sum(self._client.nthreads().values())
        self._counted_at = time.monotonic()
        if had and not self.size:
            self._warn("The cluster has no workers. Waiting for one.")

    def _result(self, future: Any, view: FileView | None) -> Any:
        with self._in_touch():
            reply: Reply = future.result()
        if isinstance(reply.result, NldebugError):
            raise reply.result
        if view and (access := reply.result.access):
            folder = Path(view.staging, access.folder)
            for name, content in reply.staged.items():
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        return reply.result

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise NldebugError("The connection to the Dask scheduler was lost.") from None
            raise


def _copies_in(view: FileView) -> set[Path]:
    copies = Copies(Path(view.copies))
    contents = {fact.path: value for fact, value in view.known.items() if fact.aspect == "content"}
    return {copies.place(digest, Path(path)) for path, digest in contents.items() if digest}


def _needs_sending(sent: Any) -> bool:
    return sent is None or sent.status == "error"
