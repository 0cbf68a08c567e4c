"""Comparisons from Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from nldebug.api import formalism_of
from nldebug.comparing.lockstep import in_lockstep
from nldebug.comparing.mapping import ComparisonPlan, overridden, plan_from, read_mapping
from nldebug.comparing.verdicts import Comparison
from nldebug.debugger.arguments import texts
from nldebug.debugger.used_files import named_files
from nldebug.errors import BadInput
from nldebug.experiments.api import PathLike, PrintingListener
from nldebug.experiments.listener import ExperimentListener
from nldebug.experiments.options import Options
from nldebug.outputs import Attempts, check_results, refuse_overwrites
lazy from nldebug.comparing.distribution import in_distribution
lazy from nldebug.comparing.report import write_report

SideGiven = PathLike | Mapping[str, Any] | None


class _Warnings(PrintingListener):
    """Shows a comparison's warnings, and not what its models print."""

    def printed(self, text: str) -> None:
        """What the models print is not shown."""


def compare(
    a: SideGiven = None,
    b: SideGiven = None,
    *,
    mapping: PathLike | None = None,
    mode: Literal["lockstep", "distribution"] | None = None,
    observables: Sequence[str] | Mapping[str, Any] | None = None,
    steps: int | None = None,
    every: int | None = None,
    seed: int | None = None,
    tolerance: float | None = None,
    relative_tolerance: float | None = None,
    ignore: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    runs: int | None = None,
    alpha: float | None = None,
    margin: float | None = None,
    timeout: float | None = None,
    engine: str | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    html: PathLike | None = None,
) -> Comparison:
    """Compare two versions of a model. The result is true only if they are the same.

    A side is a model's path, or a dict with the keys of `[a]` in a mapping file. The other options
    are that file's keys, and override it. A TOML file as the only argument is the mapping.
    """
    both = {"engine": engine}
    changes = {
        "a": overridden(both if engine else {}, _side(a)),
        "b": overridden(both if engine else {}, _side(b)),
        "mode": mode,
        "observables": named(observables),
        "steps": steps,
        "every": every,
        "seed": seed,
        "tolerance": tolerance,
        "relative_tolerance": relative_tolerance,
        "ignore": None if ignore is None else texts(ignore),
        "rename": rename,
        "runs": runs,
        "alpha": alpha,
        "margin": margin,
        "timeout": timeout,
    }
    plan = plan_for(None if mapping is None else Path(mapping), changes, html, _Warnings())
    comparison = carry_out(plan, threads, scheduler, _Warnings())
    attempts = Attempts()
    if html is not None:
        write_html(comparison, Path(html), attempts)
    if attempts.error:
        raise BadInput(f"{attempts.error} The result was:\n{comparison}")
    return comparison


def write_html(comparison: Comparison, wanted: Path, attempts: Attempts) -> None:
    with attempts.result("--html", wanted, comparison.used_files) as path:
        write_report(comparison, path)


def named(observables: Sequence[str] | Mapping[str, Any] | None) -> dict[str, Any] | None:
    if isinstance(observables, Mapping):
        return dict(observables)
    return {expression: expression for expression in texts(observables or ())} or None


def plan_for(
    mapping: Path | None,
    changes: dict[str, Any],
    html: PathLike | None,
    listener: ExperimentListener,
) -> ComparisonPlan:
    if changes["a"].get("model", "").lower().endswith(".toml") and not changes["b"].get("model"):
        if mapping:
            raise BadInput("Give one mapping file, not two.")
        mapping = Path(changes["a"].pop("model"))
    if html is not None:
        check_results({"--html": Path(html)})
        refuse_overwrites({"--html": Path(html)}, filter(None, [mapping]))
    saved = read_mapping(mapping) if mapping else {}
    plan = plan_from(overridden(saved, changes))
    for key, purpose in plan.unused_keys().items():
        if changes.get(key) not in (None, [], {}):
            raise BadInput(f"--{key.replace('_', '-')} is only for {purpose}.")
        if key in saved:  # One file may serve several kinds of comparison.
            listener.warn(f"{mapping}: {key} is not used. It is only for {purpose}.")
    if html is not None and Path(html).exists():
        for side in plan.sides:
            code = formalism_of(side.launch.model).code_files(side.launch.model)
            named = named_files(code, side.launch, side.observed)
            refuse_overwrites({"--html": Path(html)}, named)
    return plan


def carry_out(
    plan: ComparisonPlan,
    threads: int | None,
    scheduler: str | None,
    listener: ExperimentListener,
) -> Comparison:
    if plan.mode == "lockstep":
        if scheduler:
            raise BadInput("A lockstep runs here, and has no use for --scheduler.")
        if threads not in (None, 2):
            listener.warn("--threads is not used: a lockstep has one worker for each side.")
        return in_lockstep(plan, listener)
    return in_distribution(plan, Options(threads=threads, scheduler=scheduler), listener)


def _side(given: SideGiven) -> dict[str, Any]:
    side = dict(given) if isinstance(given, Mapping) else {"model": given}
    return {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in side.items()}
