"""Many runs of each side, on seeds that they do not share."""

import math
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from nldebug.api import formalism_of
from nldebug.comparing.lockstep import naming_side
from nldebug.comparing.mapping import ComparisonPlan, Side
from nldebug.comparing.statistics import Runs, judge
from nldebug.comparing.verdicts import Comparison, brief
from nldebug.debugger.target import About, Launch
from nldebug.errors import BadInput
from nldebug.experiments.design import seed_after
from nldebug.experiments.listener import ExperimentListener
from nldebug.experiments.messages import Outcome
from nldebug.experiments.options import Options
from nldebug.experiments.pool import Workers
from nldebug.experiments.runner import check_model, run_experiment, start_workers
from nldebug.inputs import model_file


def in_distribution(
    plan: ComparisonPlan, options: Options, listener: ExperimentListener
) -> Comparison:
    # A verdict needs every run, and nothing is kept for a later attempt.
    options = replace(options, fail_fast=True, retries_lost=True)
    a, b = plan.sides
    with ExitStack() as stack:

        def started(side: Side) -> Workers:
            with naming_side(side.name):
                workers = start_workers(plan.spec(side), options, plan.runs, listener)
            return stack.enter_context(closing(workers))

        for_b = started(b)
        for_a = for_b if _share_workers(a, b) and not options.scheduler else started(a)
        with naming_side(b.name):  # Its mistakes must not wait for all the runs of A.
            abouts = {b.name: check_model(plan.spec(b), for_b)}
        runs = []
        used: set[Path] = set()
        for side, workers in ((a, for_a), (b, for_b)):
            abouts[side.name], values, failed = replicate(
                plan, side, options, listener, workers, used
            )
            if failed:
                failures = [(side.name, each) for each in failed]
                return Comparison(
                    plan,
                    [abouts["a"], abouts["b"]],
                    "failed",
                    plan.steps,
                    failures,
                    used_files=used,
                )
            runs.append(values)
    found = judge(runs[0], runs[1], list(plan.observables), plan.ticks, plan.alpha, plan.margin)
    return Comparison(
        plan, [abouts["a"], abouts["b"]], steps=plan.steps, used_files=used, **vars(found)
    )


def _share_workers(a: Side, b: Side) -> bool:
    """Java then starts, and optimises NetLogo, only once. Python models could share a module."""

    def needs(launch: Launch) -> tuple[object, ...]:
        return (
            Path(launch.model).suffix.lower(),
            launch.engine,
            launch.netlogo_home,
            launch.netlogo_version,
        )

    return not formalism_of(a.launch.model).runs_python and needs(a.launch) == needs(b.launch)


def replicate(
    plan: ComparisonPlan,
    side: Side,
    options: Options,
    listener: ExperimentListener,
    workers: Workers | None = None,
    used_files: set[Path] | None = None,
) -> tuple[About, Runs, list[Outcome]]:
    """The observables by run and tick, and the runs that failed. Adds to `used_files`."""
    spec = plan.spec(side)
    design = replace(spec.design, repetitions=plan.runs)
    if side.time_per_tick is None and plan.every == 1:
        design = replace(design, every=None)  # The engine samples every step without stopping.
    seed = seed_after(spec.launch.seed, plan.runs * (side.name == "b"))
    spec = replace(spec, design=design, launch=replace(spec.launch, seed=seed))
    values = np.zeros((plan.runs, len(plan.ticks), len(side.observed)))
    with naming_side(side.name), run_experiment(spec, options, listener, workers) as done:
        for outcome in done.store:
            if not outcome.fault:
                _fill(values[outcome.number - 1], outcome, side)
        if used_files is not None:
            folder = model_file(side.launch.model).resolve().parent
            used_files |= done.store.file_facts(folder).used_files()
        return done.spec.about, values, list(done.store.failed())


def _fill(values: Runs, outcome: Outcome, side: Side) -> None:
    """A model that has finished keeps its last values."""
    for row in outcome.rows:
        for expression, value in zip(side.observed, row.values, strict=True):
            if not isinstance(value, int | float) or not math.isfinite(value):
                raise BadInput(
                    f"`{expression}` gives {brief(value)} at step {row.step}, seed {outcome.seed}. "
                    "Only numbers, and true or false, can be compared in distribution."
                )
    values[: len(outcome.rows)] = [row.values for row in outcome.rows]
    values[len(outcome.rows) :] = outcome.rows[-1].values
