"""An experiment from start to finish: workers, progress on disk, and results in run order."""

import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import loky

from nldebug.errors import BadInput
from nldebug.experiments import planning, results
from nldebug.experiments.pool import LocalWorkers, Workers
from nldebug.experiments.results import Files
from nldebug.experiments.store import Store
from nldebug.experiments.work import Outcome, Work
from nldebug.outputs import CannotWrite

GOES_ON = "The same command goes on from there."
MOST_NOTICES = 10
READ_AT_ONCE = 100


@dataclass(frozen=True)
class Options:
    """How an experiment is carried out. None of it changes a run."""

    files: Files = field(default_factory=Files)
    threads: int | None = None
    scheduler: str | None = None
    send: Sequence[Path] = ()
    resume: bool = True
    seed_is_given: bool = True
    """If not, an interrupted experiment goes on with the seed that was chosen for it."""
    fail_fast: bool = False
    confidence: float = 0.95
    retries_lost: bool = False
    """A run whose worker dies is tried once more."""

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise BadInput("An experiment needs at least one thread.")
        if not 0 < self.confidence < 1:
            raise BadInput(f"The confidence must be between 0 and 1, not {self.confidence:g}.")


class Audience:
    """Whoever follows an experiment. This one is deaf."""

    def began(self, work: Work, workers: int, done: int) -> None:
        """The model has opened. `done` runs are kept from an earlier attempt."""

    def paired(self, works: Sequence[Work], steps: int) -> None:
        """Two models have opened, for a lockstep."""

    def progressed(self, done: int) -> None: ...

    def ran(self, outcome: Outcome) -> None:
        """In run order."""

    def interrupted(self, so_far: Conducted) -> None:
        """The last chance to read the runs that have ended."""

    def printed(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


@dataclass(frozen=True)
class Conducted:
    work: Work
    store: Store


@contextmanager
def conducted(
    work: Work, options: Options, audience: Audience, workers: Workers | None = None
) -> Iterator[Conducted]:
    """Run the experiment and write its files. The outcomes can be read within the block."""
    with tempfile.TemporaryDirectory(prefix="nldebug-") as folder:
        path = options.files.progress or Path(folder, "progress")
        with _explaining(path):
            store = Store(path)
        conductor, keep = _Conductor(work, options, audience, store), True
        try:
            try:
                with _explaining(path):
                    conductor.conduct(workers)
                    results.write_rest(options.files, conductor.work, store, options.confidence)
            except KeyboardInterrupt:
                audience.interrupted(Conducted(conductor.work, store))
                raise
            except CannotWrite as error:
                if options.files.progress and len(store):
                    kept = f"Runs kept in {path.name}: {len(store):,}. {GOES_ON}"
                    raise CannotWrite(f"{error} {kept}") from None
                raise
            yield Conducted(conductor.work, store)
            keep = "lost" in store.reasons()
        finally:
            store.close(keep=keep and len(store) > 0)


def hire(work: Work, options: Options, runs: int, audience: Audience) -> Workers:
    if options.scheduler:
        from nldebug.experiments.cluster import ClusterWorkers, pack

        return ClusterWorkers(options.scheduler, pack(work, options.send), audience.warn)
    size = max(min(options.threads or loky.cpu_count(), runs), 1)
    in_java = planning.needs_java(work.launch)
    return LocalWorkers(size, audience.warn, in_java=in_java, retries_lost=options.retries_lost)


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


class _Conductor:
    def __init__(self, work: Work, options: Options, audience: Audience, store: Store) -> None:
        self.work, self._options, self._audience, self._store = work, options, audience, store
        self._passed_on = 0
        self._notices: set[str] = set()

    def conduct(self, workers: Workers | None) -> None:
        store, options = self._store, self._options
        self._take_up_earlier_attempt()
        done, total = len(store), self.work.design.run_count
        with ExitStack() as stack:
            if workers is None:
                hired = hire(self.work, options, total - done, self._audience)
                workers = stack.enter_context(closing(hired))
            self._prepare(workers, is_resumed=done > 0)
            self._audience.began(self.work, workers.size, done)
            add = stack.enter_context(results.streaming(options.files, self.work))
            for fresh in self._batches(workers):
                store.add(fresh)
                done += len(fresh)
                self._audience.progressed(done)
                at_hand = {outcome.number: outcome for outcome in fresh}
                while in_order := list(islice(self._next_in_order(at_hand), READ_AT_ONCE)):
                    add(in_order)
                    if options.fail_fast and in_order[-1].fault:
                        store.keep_through(in_order[-1].number)
                        return

    def _take_up_earlier_attempt(self) -> None:
        store, launch = self._store, self.work.launch
        fingerprint = planning.fingerprint(self.work)
        if not self._options.resume:
            store.keep_through(0)
        if len(store):
            if not self._options.seed_is_given:
                launch = replace(launch, seed=store.fact("seed"))
            self._demand_same("model, design or seed", fingerprint=fingerprint, seed=launch.seed)
            store.forget_lost()
        store.note(fingerprint=fingerprint, seed=launch.seed)
        self.work = replace(self.work, launch=launch)

    def _demand_same(self, what: str, **facts: object) -> None:
        if any(self._store.fact(name) != value for name, value in facts.items()):
            raise BadInput(
                f"{self._store.path} holds {len(self._store):,} runs of an unfinished experiment "
                f"with another {what}. Give --restart to discard them."
            )

    def _prepare(self, workers: Workers, *, is_resumed: bool) -> None:
        prepared = workers.prepare(self.work, runs_commands=not is_resumed)
        carried, launch = prepared.settings, self.work.launch
        if is_resumed:
            self._demand_same("engine", engine=prepared.about.description)
            carried = self._store.fact("carried")
        self._store.note(engine=prepared.about.description, carried=carried)
        launch = replace(launch, settings={**carried, **launch.settings})
        self.work = replace(self.work, launch=launch, about=prepared.about)
        self._pass_on(prepared.output, prepared.notices)

    def _batches(self, workers: Workers) -> Iterator[list[Outcome]]:
        """The commands after an experiment follow its last run, which waits for all others."""
        design, store = self.work.design, self._store
        total, is_resumed = design.run_count, len(store) > 0
        held_back = int(bool(design.after_experiment) and total not in store)
        count = total - len(store) - held_back
        every = design.runs(self.work.launch.seed)
        runs = (run for run in every if not (is_resumed and run.number in store))
        yield []
        yield from workers.outcomes(self.work, islice(runs, count), count)
        yield from workers.outcomes(self.work, runs, held_back)

    def _next_in_order(self, at_hand: dict[int, Outcome]) -> Iterator[Outcome]:
        while True:
            number = self._passed_on + 1
            if not (outcome := at_hand.get(number) or self._store.get(number)):
                return
            self._passed_on = number
            self._pass_on(outcome.output, outcome.notices)
            self._audience.ran(outcome)
            yield outcome
            if outcome.fault and self._options.fail_fast:
                return

    def _pass_on(self, output: str, notices: Sequence[str]) -> None:
        for notice in notices:
            if notice not in self._notices and len(self._notices) < MOST_NOTICES:
                self._notices.add(notice)
                self._audience.warn(notice)
        if output:
            self._audience.printed(output)
