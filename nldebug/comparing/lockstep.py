"""Two runs side by side, to their first difference.

Each side has a process of its own: they may need two Javas, or both use Python's one generator.
"""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

from nldebug.comparing.mapping import Pairing, Side
from nldebug.comparing.verdicts import Comparison
from nldebug.comparing.walking import Batch, Frame, next_frames, only_run
from nldebug.debugger.differences import Difference, Tolerance
from nldebug.debugger.events import Stop
from nldebug.debugger.formalism import SupportsWholeWorlds, WorldDiffer
from nldebug.debugger.target_thread import PATIENCE_WITH_HALT
from nldebug.errors import NldebugError
from nldebug.experiments import worker
from nldebug.experiments.design import seed_after
from nldebug.experiments.messages import Outcome
from nldebug.experiments.pool import OPENING_SECONDS, lost
from nldebug.experiments.preparing import prepare
from nldebug.experiments.process import Died, Process
from nldebug.experiments.run_executor import RunExecutor
from nldebug.experiments.runner import ExperimentListener
from nldebug.experiments.single_run import timed_out

MOST_SHOWN = 10
MOST_TRACES = 12
MOST_TRACED_POINTS = 2000


class _Walker:
    def __init__(self, pairing: Pairing, side: Side) -> None:
        self.name, self.work, self.process = side.name, pairing.work(side), Process()
        self.used_files: set[Path] = set()

    def open(self) -> None:
        task = partial(prepare, work=self.work, runs_commands=False)
        self._opening = self.process.submit(partial(worker.call, task))

    def begin(self, listener: ExperimentListener) -> None:
        with blaming(self.name):
            if not self._is_in_time(self._opening, OPENING_SECONDS):
                raise NldebugError("Timed out while opening the model.")
            prepared = self._opening.result()
        self.work = replace(self.work, about=prepared.about)
        for notice in prepared.notices:
            listener.warn(f"{self.name.upper()}: {notice}")

    def start_run(self, seed: int) -> None:
        self.work = replace(self.work, launch=replace(self.work.launch, seed=seed))
        self._coming = self._ask()

    def __iter__(self) -> Iterator[Frame | Outcome]:
        """The worker is always one batch ahead."""
        while self._is_in_time(self._coming, PATIENCE_WITH_HALT):
            if isinstance(self._coming.exception(), Died):
                yield lost(self.work, only_run(self.work))
                return
            with blaming(self.name):
                batch = self._coming.result()
            self.used_files |= batch.used_files
            if not batch.frames:
                return
            self._coming = self._ask()
            yield from batch.frames
        yield lost(self.work, only_run(self.work), timed_out(self.work.design.timeout or 0))

    def close_files(self) -> None:
        """Before the worker is killed. It may be busy with a step that never ends."""
        closing = self.process.submit(partial(worker.call, RunExecutor.close_files))
        if wait([closing], PATIENCE_WITH_HALT).done and not isinstance(closing.exception(), Died):
            with blaming(self.name):
                closing.result()

    def command(self, frame: Frame) -> str:
        # `debug` stops just before the step that it is given.
        return self.work.command("debug", only_run(self.work), Stop("steps", frame.steps + 1, None))

    def _ask(self) -> Future[Batch]:
        return self.process.submit(partial(worker.call, partial(next_frames, work=self.work)))

    def _is_in_time(self, future: Future[Any], grace: float) -> bool:
        timeout = self.work.design.timeout
        return bool(wait([future], timeout and timeout + grace).done)


@contextmanager
def blaming(side: str) -> Iterator[None]:
    try:
        yield
    except NldebugError as error:
        kind = NldebugError if error.exit_status == 1 else type(error)
        raise kind(f"{side.upper()}: {error}") from None


def in_lockstep(pairing: Pairing, listener: ExperimentListener) -> Comparison:
    walkers = [_Walker(pairing, side) for side in pairing.sides]
    with ExitStack() as stack:
        for walker in walkers:
            stack.callback(walker.process.kill)
            walker.open()
        for walker in walkers:
            walker.begin(listener)
        listener.paired([walker.work for walker in walkers], pairing.steps * pairing.runs)
        found = _on_every_seed(pairing, walkers, listener)
        for walker in walkers:
            walker.close_files()
    return replace(found, used_files=walkers[0].used_files | walkers[1].used_files)


def _on_every_seed(
    pairing: Pairing, walkers: list[_Walker], listener: ExperimentListener
) -> Comparison:
    differ = None
    if not pairing.observables:
        formalism = cast(SupportsWholeWorlds, walkers[0].work.formalism)
        tolerance = Tolerance(pairing.tolerance, pairing.relative_tolerance)
        differ = formalism.world_differ(tolerance, pairing.ignore, pairing.rename)
    longest = None
    for run in range(pairing.runs):
        seed = seed_after(pairing.sides[0].launch.seed, run)
        for walker in walkers:
            walker.start_run(seed)
        found = _walk(pairing, walkers, differ, listener, steps_before=run * pairing.steps)
        if found.verdict != "same":
            return replace(found, ended_on_seed=seed)
        if longest is None or found.steps > longest.steps:
            longest = found
    assert longest is not None
    if differ and differ.unchecked:
        return replace(longest, verdict="inconclusive", unchecked=sorted(differ.unchecked))
    return longest


def _walk(
    pairing: Pairing,
    walkers: list[_Walker],
    differ: WorldDiffer | None,
    listener: ExperimentListener,
    steps_before: int,
) -> Comparison:
    traces = _Traces()
    abouts = [walker.work.about for walker in walkers]
    result = partial(Comparison, pairing, abouts, traces=traces.lines)
    tick = 0
    for tick, a, b in zip(pairing.ticks, walkers[0], walkers[1], strict=True):
        if isinstance(a, Outcome) or isinstance(b, Outcome):
            ends = zip("ab", (a, b), strict=True)
            return result("failed", tick, [(n, end) for n, end in ends if isinstance(end, Outcome)])
        traces.add(pairing, tick, a, b)
        found = _differences(pairing, differ, tick, a, b)
        if shown := list(islice(found, MOST_SHOWN)):
            return result(
                "different",
                tick,
                first_difference=shown[0],
                differences=shown,
                difference_count=len(shown) + sum(1 for _ in found),
                commands={"a": walkers[0].command(a), "b": walkers[1].command(b)},
            )
        listener.progressed(steps_before + tick)
        if a.finished and b.finished:
            break
    return result("same", tick)


def _differences(
    pairing: Pairing, differ: WorldDiffer | None, tick: int, a: Frame, b: Frame
) -> Iterator[Difference]:
    if differ:
        yield from differ.differences(tick, a.world, b.world)
        if a.finished != b.finished and "finished" not in pairing.ignore:
            yield Difference(tick, "observer", "finished", a.finished, b.finished)
    rows = zip(pairing.observables.items(), a.values, b.values, strict=True)
    for (name, tolerance), value_a, value_b in rows:
        if not Tolerance(tolerance, pairing.relative_tolerance).agree(value_a, value_b):
            yield Difference(tick, None, name, value_a, value_b)


class _Traces:
    """The numbers that a report plots, thinned as a long run goes on."""

    def __init__(self) -> None:
        self.lines: dict[str, list[tuple[int, float, float]]] = {}

    def add(self, pairing: Pairing, tick: int, a: Frame, b: Frame) -> None:
        numbers_a, numbers_b = _numbers(pairing, a), _numbers(pairing, b)
        for name in numbers_a:
            if name in numbers_b and (name in self.lines or len(self.lines) < MOST_TRACES):
                line = self.lines.setdefault(name, [])
                line.append((tick, numbers_a[name], numbers_b[name]))
                if len(line) > MOST_TRACED_POINTS:
                    line[:] = line[::2]


def _numbers(pairing: Pairing, frame: Frame) -> dict[str, float]:
    named = dict(zip(pairing.observables, frame.values, strict=True))
    if frame.world:
        named = frame.world.numbers()
    return {name: float(value) for name, value in named.items() if isinstance(value, int | float)}
