"""An experiment from start to finish: workers, progress on disk, and results in run order."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

import loky

from nldebug.debugger.target import About
from nldebug.errors import BadInput
from nldebug.experiments import model_files, results, resuming
from nldebug.experiments.committing import Committer
from nldebug.experiments.isolation.access import FileAccess
from nldebug.experiments.isolation.committed import CommittedFiles
from nldebug.experiments.listener import ExperimentListener, ExperimentResult
from nldebug.experiments.messages import ExperimentSpec, Outcome, Prepared
from nldebug.experiments.options import Options
from nldebug.experiments.pool import LocalWorkers, Workers
from nldebug.experiments.run_queue import RunQueue
from nldebug.experiments.store import Store
from nldebug.inputs import model_file
from nldebug.outputs import CannotWrite, refuse_overwrites
lazy from nldebug.experiments.cluster import ClusterWorkers

GOES_ON = "The same command goes on from there."
MOST_NOTICES = 10
READ_AT_ONCE = 100


@contextmanager
def run_experiment(
    spec: ExperimentSpec,
    options: Options,
    listener: ExperimentListener,
    workers: Workers | None = None,
) -> Iterator[ExperimentResult]:
    """Run the experiment and write its files. The outcomes can be read within the block."""
    with tempfile.TemporaryDirectory(prefix="nldebug-") as folder:
        path = options.files.progress or Path(folder, "progress")
        staging = options.files.staging or Path(folder, "staging")
        with _explaining(path):
            store = Store(path)
        keep = True
        try:
            runner = _Runner(spec, options, listener, store, Path(folder), staging)
            try:
                with _explaining(path):
                    runner.run_all(workers)
                    results.write_rest(options.files, runner.spec, store, options.confidence)
            except KeyboardInterrupt:
                listener.interrupted(ExperimentResult(runner.spec, store))
                raise
            except CannotWrite as error:
                if options.files.progress and len(store):
                    kept = f"Runs kept in {path.name}: {len(store):,}. {GOES_ON}"
                    raise CannotWrite(f"{error} {kept}") from None
                raise
            yield ExperimentResult(runner.spec, store)
            keep = "lost" in store.reasons()
        finally:
            keep = keep and store.has_progress()
            if not (keep and (store.waiting_count() or store.fact("committing"))):
                shutil.rmtree(staging, ignore_errors=True)
            store.close(keep=keep)


def start_workers(
    spec: ExperimentSpec, options: Options, runs: int, listener: ExperimentListener
) -> Workers:
    if options.scheduler:
        return ClusterWorkers(options.scheduler, listener.warn)
    size = max(min(options.threads or loky.cpu_count(), runs), 1)
    in_java = spec.formalism.needs_java(spec.launch)
    return LocalWorkers(size, listener.warn, in_java=in_java, retries_lost=options.retries_lost)


def check_model(spec: ExperimentSpec, workers: Workers) -> About:
    """Find the mistakes that show without a run."""
    code, data = model_files.inputs_of(spec)
    workers.send(spec, {path: path for path in (*code, *data)})
    return workers.prepare(spec, None, runs_commands=False).about


@contextmanager
def _explaining(progress: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise CannotWrite(f"Cannot write the results: {error.strerror}{place}.") from None
    except sqlite3.Error as error:
        hint = "" if "full" in str(error) else " Is the disk full?"
        raise CannotWrite(f"Cannot write {progress}: {error}.{hint}") from None


class _Bypass(Exception):
    """The model reaches the disk in a way that cannot be kept aside. The text says how."""


class _Runner:
    """Resumes an experiment, has workers make its runs, and passes them on in order."""

    def __init__(
        self,
        spec: ExperimentSpec,
        options: Options,
        listener: ExperimentListener,
        store: Store,
        scratch: Path,
        staging: Path,
    ) -> None:
        self.spec = spec
        self._options = options
        self._audience = listener
        self._store = store
        self._notices: set[str] = set()
        self._turn = 1
        self._add_rows: Callable[[Sequence[Outcome]], None] | None = None
        copies = scratch.resolve() / "copies"
        copies.mkdir()
        table = store.file_facts(model_file(spec.launch.model).resolve().parent)
        written = options.files.all_written
        self._files = CommittedFiles(table, copies, staging, written)
        self._committer = Committer(store, self._files, self._warn)

    def run_all(self, workers: Workers | None) -> None:
        self._resume()
        code, data = model_files.inputs_of(self.spec, self._options.send)
        refuse_overwrites(self._options.files.all_written, [*code, *data])
        frozen = self._files.freeze(code, data)
        self._store.note(**resuming.identity(self.spec))
        with ExitStack() as streams:
            bypass = self._store.fact("bypass") or self._run_isolated(workers, frozen, streams)
            if bypass:
                self._run_direct(bypass, streams)

    def _resume(self) -> None:
        store = self._store
        options = self._options
        if not (options.resume and store.has_progress()):
            store.clear()
            return
        self._committer.finish_commit()
        seed_is_given = options.seed_is_given
        self.spec = resuming.resumed(self.spec, store, self._files, seed_is_given=seed_is_given)
        store.forget_lost()
        self._committer.forget_waiting(only_incomplete=True)

    def _run_isolated(
        self, workers: Workers | None, frozen: Mapping[Path, Path], streams: ExitStack
    ) -> str | None:
        """Gives the reason if the rest of the runs cannot be isolated."""
        self._files.is_remote = bool(self._options.scheduler)
        with ExitStack() as stack:
            if workers is None:
                started = start_workers(self.spec, self._options, self._missing(), self._audience)
                workers = stack.enter_context(closing(started))
            workers.send(self.spec, frozen)
            try:
                self._run(workers, streams)
            except _Bypass as bypass:
                return str(bypass)
            except KeyboardInterrupt:
                self._committer.finish_commit()
                raise
        return None

    def _run_direct(self, bypass: str, streams: ExitStack) -> None:
        if self._options.scheduler or (self._options.threads != 1 and self._missing() > 1):
            self._warn(
                f"The model {bypass}. Such writes cannot be kept apart, so the runs go one by "
                "one, on one worker of this machine."
            )
        self._store.note(bypass=bypass)
        self._committer.forget_waiting(only_incomplete=False)
        self._files.is_direct = True
        self._files.is_remote = False
        alone = replace(self._options, threads=1, scheduler=None)
        try:
            with closing(start_workers(self.spec, alone, 1, self._audience)) as workers:
                self._run(workers, streams)
        finally:
            self._files.accept_unseen_writes()
            self._store.note()

    def _missing(self) -> int:
        return self.spec.design.run_count - len(self._store) - self._store.waiting_count()

    def _run(self, workers: Workers, streams: ExitStack) -> None:
        store = self._store
        total = self.spec.design.run_count
        if self._add_rows is None:
            self._prepare(workers)
            self._audience.began(self.spec, workers.size, total - self._missing())
            self._add_rows = streams.enter_context(
                results.streaming(self._options.files, self.spec)
            )
        kept = store if self._missing() < total else ()
        queue = RunQueue(self.spec, kept, self._missing(), self._files.view)
        queue.turn = self._turn
        queue.in_turn_until = total if self._files.is_direct else 0
        if self._commit(queue):
            return
        with closing(workers.outcomes(self.spec, queue)) as batches:
            for batch in batches:
                queue.missing -= len(batch)
                self._committer.receive([each for each in batch if not _bypass_in(each.access)])
                if self._commit(queue):
                    return
                self._audience.progressed(total - queue.missing)
                for outcome in batch:
                    if bypass := _bypass_in(outcome.access):
                        raise _Bypass(bypass)

    def _commit(self, queue: RunQueue) -> bool:
        """Pass on the runs whose turn has come. True if a failure ends the experiment."""
        assert self._add_rows is not None
        for outcomes in batched(self._announced(queue), READ_AT_ONCE, strict=False):
            self._add_rows(outcomes)
            if self._options.fail_fast and outcomes[-1].fault:
                self._store.keep_through(outcomes[-1].number)
                return True
        self._turn = queue.turn
        return False

    def _announced(self, queue: RunQueue) -> Iterator[Outcome]:
        for outcome in self._committer.in_order(queue):
            self._pass_on(outcome.output, outcome.notices)
            self._audience.ran(outcome)
            yield outcome
            if outcome.fault and self._options.fail_fast:
                return

    def _prepare(self, workers: Workers) -> None:
        store = self._store
        is_resumed = store.has_progress()
        prepared = self._prepared(workers, runs_commands=not is_resumed)
        carried = prepared.settings
        launch = self.spec.launch
        if is_resumed:
            resuming.require_same(store, "engine", engine=prepared.about.description)
            carried = store.fact("carried")
        access = prepared.access or FileAccess()
        facts: dict[str, Any] = {"engine": prepared.about.description, "carried": carried}
        if access.changes:
            facts["has written"] = True
        self._committer.commit(access, **facts)
        launch = replace(launch, settings={**carried, **launch.settings})
        self.spec = replace(self.spec, launch=launch, about=prepared.about)
        self._pass_on(prepared.output, prepared.notices)

    def _prepared(self, workers: Workers, *, runs_commands: bool) -> Prepared:
        """A cluster's worker may have to be sent more files."""
        while True:
            prepared = workers.prepare(self.spec, self._files.view(0), runs_commands=runs_commands)
            access = prepared.access or FileAccess()
            if access.bypass:
                raise _Bypass(access.bypass)
            if not self._files.conflict(access):
                if access.refusal:
                    raise BadInput(access.refusal)
                return prepared
            self._files.discard(access)

    def _warn(self, text: str) -> None:
        self._pass_on("", [text])

    def _pass_on(self, output: str, notices: Sequence[str]) -> None:
        for notice in notices:
            if notice not in self._notices and len(self._notices) < MOST_NOTICES:
                self._notices.add(notice)
                self._audience.warn(notice)
        if output:
            self._audience.printed(output)


def _bypass_in(access: FileAccess | None) -> str | None:
    return access.bypass if access else None
