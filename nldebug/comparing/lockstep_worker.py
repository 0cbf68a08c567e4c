"""One side of a lockstep, in its worker: a run that is kept between calls."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from nldebug.debugger.formalism import SupportsWholeWorlds, World
from nldebug.errors import Halted, ModelError
from nldebug.experiments.design import Run
from nldebug.experiments.messages import ExperimentSpec, Outcome
from nldebug.experiments.metrics import MetricRecorder
from nldebug.experiments.run_executor import RunExecutor
from nldebug.experiments.single_run import RunAborted

BATCH_SECONDS = 0.1
_runs: dict[RunExecutor, tuple[int, Iterator[SideState | Outcome]]] = {}
"""The run in progress, with its seed."""


@dataclass(frozen=True)
class SideState:
    """A side at one tick, which it reached in `steps` steps of its own."""

    steps: int
    finished: bool
    values: list[Any]
    world: World | None
    """Only if there are no observables."""


@dataclass(frozen=True)
class Batch:
    """A moment's worth of frames. An Outcome is the run's failure, and nothing follows it."""

    states: list[SideState | Outcome]
    used_files: set[Path]


def next_states(executor: RunExecutor, spec: ExperimentSpec) -> Batch:
    if executor not in _runs or _runs[executor][0] != spec.launch.seed:
        _runs[executor] = spec.launch.seed, _states(executor, spec)
    states = []
    until = time.monotonic() + BATCH_SECONDS
    for frame in _runs[executor][1]:
        states.append(frame)
        if time.monotonic() > until:
            break
    executor.take_output()  # Two models printing over each other would help nobody.
    return Batch(states, executor.used_files.paths)


def only_run(spec: ExperimentSpec) -> Run:
    return Run(1, spec.launch.seed, {})


def _states(executor: RunExecutor, spec: ExperimentSpec) -> Iterator[SideState | Outcome]:
    run = only_run(spec)
    try:
        single_run = executor.single_run(spec, run)
        recorder = MetricRecorder(spec, single_run)
        read_world = None
        if not spec.design.metrics:
            read_world = cast(SupportsWholeWorlds, spec.formalism).world_reader(single_run.target)
        single_run.set_up()
        for _ in recorder.grid_points():
            try:
                world = read_world() if read_world else None
            except (ModelError, Halted) as error:
                raise single_run.failed_in("inspect", error) from None
            yield SideState(single_run.target.steps, single_run.finished, recorder.values(), world)
    except RunAborted as aborted:
        yield Outcome.of(run, aborted.stop.reason, fault=spec.fault(run, aborted.stop))
