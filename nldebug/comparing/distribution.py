"""Many runs of each side, on seeds that they do not share."""

import math
from dataclasses import replace

import numpy as np

from nldebug.comparing.lockstep import blamed
from nldebug.comparing.pairing import Pairing, Side
from nldebug.comparing.statistics import Runs, judge
from nldebug.comparing.verdicts import Comparison, brief
from nldebug.debugger.target import About
from nldebug.errors import BadInput, NldebugError
from nldebug.experiments.conducting import Audience, Options, conducted
from nldebug.experiments.design import seed_after
from nldebug.experiments.work import Outcome


def in_distribution(pairing: Pairing, options: Options, audience: Audience) -> Comparison:
    (about_a, a, failed_a), (about_b, b, failed_b) = (
        replicate(pairing, side, options, audience) for side in pairing.sides
    )
    abouts = [about_a, about_b]
    if failures := [("a", each) for each in failed_a] + [("b", each) for each in failed_b]:
        return Comparison(pairing, abouts, "failed", pairing.steps, failures)
    found = judge(a, b, list(pairing.observables), pairing.ticks, pairing.alpha, pairing.margin)
    return Comparison(pairing, abouts, steps=pairing.steps, **vars(found))


def replicate(
    pairing: Pairing, side: Side, options: Options, audience: Audience
) -> tuple[About, Runs, list[Outcome]]:
    """The observables by run and tick, and the runs that failed."""
    work = pairing.work(side)
    design = replace(work.design, repetitions=pairing.runs)
    if side.time_per_tick is None and pairing.every == 1:
        design = replace(design, every=None)  # The engine samples every step without stopping.
    seed = seed_after(work.launch.seed, pairing.runs * (side.name == "b"))
    work = replace(work, design=design, launch=replace(work.launch, seed=seed))
    values = np.zeros((pairing.runs, len(pairing.ticks), len(side.observed)))
    try:
        # A verdict needs every run, and nothing is kept for a later attempt.
        options = replace(options, fail_fast=True, retries_lost=True)
        with conducted(work, options, audience) as done:
            for outcome in done.store:
                if not outcome.fault:
                    _fill(values[outcome.number - 1], outcome, side)
            return done.work.about, values, list(done.store.failed())
    except NldebugError as error:
        raise blamed(side.name, error) from None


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
