"""Comparisons from Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from nldebug.comparing.lockstep import in_lockstep
from nldebug.comparing.pairing import Pairing, overridden, pair, read_mapping
from nldebug.comparing.verdicts import Comparison
from nldebug.errors import BadInput
from nldebug.experiments.api import PathLike, Printing, texts
from nldebug.experiments.conducting import Audience, Options
from nldebug.outputs import check_writable

SideGiven = PathLike | Mapping[str, Any] | None


class _Warnings(Printing):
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
        "runs": runs,
        "alpha": alpha,
        "margin": margin,
        "timeout": timeout,
    }
    pairing = pairing_for(None if mapping is None else Path(mapping), changes, html)
    comparison = carry_out(pairing, threads, scheduler, _Warnings())
    if html is not None:
        from nldebug.comparing.report import write_report

        try:
            write_report(comparison, Path(html))
        except BadInput as error:
            raise BadInput(f"{error} The result was:\n{comparison}") from None
    return comparison


def named(observables: Sequence[str] | Mapping[str, Any] | None) -> dict[str, Any] | None:
    if isinstance(observables, Mapping):
        return dict(observables)
    return {expression: expression for expression in texts(observables or ())} or None


def pairing_for(mapping: Path | None, changes: dict[str, Any], html: PathLike | None) -> Pairing:
    if changes["a"].get("model", "").lower().endswith(".toml") and not changes["b"].get("model"):
        if mapping:
            raise BadInput("Give one mapping file, not two.")
        mapping = Path(changes["a"].pop("model"))
    if html is not None:
        check_writable(Path(html))
        if mapping and Path(html).resolve() == mapping.resolve():
            raise BadInput(f"Will not write the report to {html}: that is the mapping.")
    return pair(overridden(read_mapping(mapping) if mapping else {}, changes))


def carry_out(
    pairing: Pairing, threads: int | None, scheduler: str | None, audience: Audience
) -> Comparison:
    if pairing.mode == "lockstep":
        if scheduler:
            raise BadInput("A lockstep is one run of each side, and has no use for --scheduler.")
        return in_lockstep(pairing, audience)
    from nldebug.comparing.distribution import in_distribution

    return in_distribution(pairing, Options(threads=threads, scheduler=scheduler), audience)


def _side(given: SideGiven) -> dict[str, Any]:
    side = dict(given) if isinstance(given, Mapping) else {"model": given}
    return {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in side.items()}
