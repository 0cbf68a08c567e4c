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

from nldebug.comparing.lockstep_worker import Batch, SideState, next_states, only_run
from nldebug.comparing.mapping import ComparisonPlan, Side
from nldebug.comparing.verdicts import Comparison
from nldebug.debugger.differences import Difference, Tolerance
from nldebug.debugger.events import Stop
from nldebug.debugger.formalism import SupportsWholeWorlds, WorldDiffer
from nldebug.debugger.target_thread import HALT_TIMEOUT
from nldebug.errors import NldebugError
from nldebug.experiments import worker
from nldebug.experiments.design import seed_after
from nldebug.experiments.listener import ExperimentListener
from nldebug.experiments.messages import Outcome
from nldebug.experiments.pool import OPENING_SECONDS, lost
from nldebug.experiments.preparing import prepare
from nldebug.experiments.process import Died, Process
from nldebug.experiments.run_executor import RunExecutor
from nldebug.experiments.single_run import timed_out

MOST_SHOWN = 10
MOST_TRACES = 12
MOST_TRACED_POINTS = 2000


class _SideProcess:
    """The worker process of one side, which gives that side's states in order."""

    def __init__(self, plan: ComparisonPlan, side: Side) -> None:
        self.name = side.name
        self.spec = plan.spec(side)
        self.process = Process()
        self.used_files: set[Path] = set()

    def open(self) -> None:
        task = partial(prepare, spec=self.spec, runs_commands=False)
        self._opening = self.process.submit(partial(worker.call, task))

    def begin(self, listener: ExperimentListener) -> None:
        with naming_side(self.name):
            if not self._is_in_time(self._opening, OPENING_SECONDS):
                raise NldebugError("Timed out while opening the model.")
            prepared = self._opening.result()
        self.spec = replace(self.spec, about=prepared.about)
        for notice in prepared.notices:
            listener.warn(f"{self.name.upper()}: {notice}")

    def start_run(self, seed: int) -> None:
        self.spec = replace(self.spec, launch=replace(self.spec.launch, seed=seed))
        self._next_batch = self._ask()

    def __iter__(self) -> Iterator[SideState | Outcome]:
        """The worker is always one batch ahead."""
        while self._is_in_time(self._next_batch, HALT_TIMEOUT):
            if isinstance(self._next_batch.exception(), Died):
                yield lost(self.spec, only_run(self.spec))
                return
            with naming_side(self.name):
                batch = self._next_batch.result()
            self.used_files |= batch.used_files
            if not batch.states:
                return
            self._next_batch = self._ask()
            yield from batch.states
        yield lost(self.spec, only_run(self.spec), timed_out(self.spec.design.timeout or 0))

    def close_files(self) -> None:
        """Before the worker is killed. It may be busy with a step that never ends."""
        closing = self.process.submit(partial(worker.call, RunExecutor.close_files))
        if wait([closing], HALT_TIMEOUT).done and not isinstance(closing.exception(), Died):
            with naming_side(self.name):
                closing.result()

    def command(self, state: SideState) -> str:
        # `debug` stops just before the step that it is given.
        return self.spec.command("debug", only_run(self.spec), Stop("steps", state.steps + 1, None))

    def _ask(self) -> Future[Batch]:
        return self.process.submit(partial(worker.call, partial(next_states, spec=self.spec)))

    def _is_in_time(self, future: Future[Any], grace: float) -> bool:
        timeout = self.spec.design.timeout
        return bool(wait([future], timeout and timeout + grace).done)


@contextmanager
def naming_side(side: str) -> Iterator[None]:
    try:
        yield
    except NldebugError as error:
        kind = NldebugError if error.exit_status == 1 else type(error)
        raise kind(f"{side.upper()}: {error}") from None


def in_lockstep(plan: ComparisonPlan, listener: ExperimentListener) -> Comparison:
    side_processes = [_SideProcess(plan, side) for side in plan.sides]
    with ExitStack() as stack:
        for side_process in side_processes:
            stack.callback(side_process.process.kill)
            side_process.open()
        for side_process in side_processes:
            side_process.begin(listener)
        listener.paired(
            [side_process.spec for side_process in side_processes], plan.steps * plan.runs
        )
        found = _on_every_seed(plan, side_processes, listener)
        for side_process in side_processes:
            side_process.close_files()
    return replace(found, used_files=side_processes[0].used_files | side_processes[1].used_files)


def _on_every_seed(
    plan: ComparisonPlan, side_processes: list[_SideProcess], listener: ExperimentListener
) -> Comparison:
    differ = None
    if not plan.observables:
        formalism = cast(SupportsWholeWorlds, side_processes[0].spec.formalism)
        tolerance = Tolerance(plan.tolerance, plan.relative_tolerance)
        differ = formalism.world_differ(tolerance, plan.ignore, plan.rename)
    longest = None
    for run in range(plan.runs):
        seed = seed_after(plan.sides[0].launch.seed, run)
        for side_process in side_processes:
            side_process.start_run(seed)
        found = _compare_run(plan, side_processes, differ, listener, steps_before=run * plan.steps)
        if found.verdict != "same":
            return replace(found, ended_on_seed=seed)
        if longest is None or found.steps > longest.steps:
            longest = found
    assert longest is not None
    if differ and differ.unchecked:
        return replace(longest, verdict="inconclusive", unchecked=sorted(differ.unchecked))
    return longest


def _compare_run(
    plan: ComparisonPlan,
    side_processes: list[_SideProcess],
    differ: WorldDiffer | None,
    listener: ExperimentListener,
    steps_before: int,
) -> Comparison:
    traces = _Traces()
    abouts = [side_process.spec.about for side_process in side_processes]
    result = partial(Comparison, plan, abouts, traces=traces.lines)
    tick = 0
    for tick, a, b in zip(plan.ticks, side_processes[0], side_processes[1], strict=True):
        if isinstance(a, Outcome) or isinstance(b, Outcome):
            ends = zip("ab", (a, b), strict=True)
            return result("failed", tick, [(n, end) for n, end in ends if isinstance(end, Outcome)])
        traces.add(plan, tick, a, b)
        found = _differences(plan, differ, tick, a, b)
        if shown := list(islice(found, MOST_SHOWN)):
            return result(
                "different",
                tick,
                first_difference=shown[0],
                differences=shown,
                difference_count=len(shown) + sum(1 for _ in found),
                commands={"a": side_processes[0].command(a), "b": side_processes[1].command(b)},
            )
        listener.progressed(steps_before + tick)
        if a.finished and b.finished:
            break
    return result("same", tick)


def _differences(
    plan: ComparisonPlan, differ: WorldDiffer | None, tick: int, a: SideState, b: SideState
) -> Iterator[Difference]:
    if differ:
        yield from differ.differences(tick, a.world, b.world)
        if a.finished != b.finished and "finished" not in plan.ignore:
            yield Difference(tick, "observer", "finished", a.finished, b.finished)
    rows = zip(plan.observables.items(), a.values, b.values, strict=True)
    for (name, tolerance), value_a, value_b in rows:
        if not Tolerance(tolerance, plan.relative_tolerance).agree(value_a, value_b):
            yield Difference(tick, None, name, value_a, value_b)


class _Traces:
    """The numbers that a report plots, thinned as a long run goes on."""

    def __init__(self) -> None:
        self.lines: dict[str, list[tuple[int, float, float]]] = {}

    def add(self, plan: ComparisonPlan, tick: int, a: SideState, b: SideState) -> None:
        numbers_a = _numbers(plan, a)
        numbers_b = _numbers(plan, b)
        for name in numbers_a:
            if name in numbers_b and (name in self.lines or len(self.lines) < MOST_TRACES):
                line = self.lines.setdefault(name, [])
                line.append((tick, numbers_a[name], numbers_b[name]))
                if len(line) > MOST_TRACED_POINTS:
                    line[:] = line[::2]


def _numbers(plan: ComparisonPlan, state: SideState) -> dict[str, float]:
    named = dict(zip(plan.observables, state.values, strict=True))
    if state.world:
        named = state.world.numbers()
    return {name: float(value) for name, value in named.items() if isinstance(value, int | float)}
