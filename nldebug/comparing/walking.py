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
_walks: dict[RunExecutor, tuple[int, Iterator[Frame | Outcome]]] = {}
"""The run in progress, with its seed."""


@dataclass(frozen=True)
class Frame:
    """A side at one tick, which it reached in `steps` steps of its own."""

    steps: int
    finished: bool
    values: list[Any]
    world: World | None
    """Only if there are no observables."""


@dataclass(frozen=True)
class Batch:
    """A moment's worth of frames. An Outcome is the run's failure, and nothing follows it."""

    frames: list[Frame | Outcome]
    used_files: set[Path]


def next_frames(station: RunExecutor, work: ExperimentSpec) -> Batch:
    if station not in _walks or _walks[station][0] != work.launch.seed:
        _walks[station] = work.launch.seed, _frames(station, work)
    frames, until = [], time.monotonic() + BATCH_SECONDS
    for frame in _walks[station][1]:
        frames.append(frame)
        if time.monotonic() > until:
            break
    station.take_output()  # Two models printing over each other would help nobody.
    return Batch(frames, station.used_files.paths)


def only_run(work: ExperimentSpec) -> Run:
    return Run(1, work.launch.seed, {})


def _frames(station: RunExecutor, work: ExperimentSpec) -> Iterator[Frame | Outcome]:
    run = only_run(work)
    try:
        course = station.course(work, run)
        measuring = MetricRecorder(work, course)
        read_world = None
        if not work.design.metrics:
            read_world = cast(SupportsWholeWorlds, work.formalism).world_reader(course.target)
        course.set_up()
        for _ in measuring.visits():
            try:
                world = read_world() if read_world else None
            except (ModelError, Halted) as error:
                raise course.failed_in("inspect", error) from None
            yield Frame(course.target.steps, course.finished, measuring.values(), world)
    except RunAborted as broke:
        yield Outcome.of(run, broke.stop.reason, fault=work.fault(run, broke.stop))
