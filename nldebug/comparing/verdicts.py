"""What a comparison found."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from nldebug.comparing.mapping import ComparisonPlan
from nldebug.debugger.differences import Difference, Unchecked
from nldebug.debugger.target import About
from nldebug.experiments.messages import Outcome

type Verdict = Literal["same", "different", "inconclusive", "failed"]
EXIT_STATUSES: dict[Verdict, int] = {"same": 0, "different": 1, "failed": 1, "inconclusive": 4}
MOST_FAILURES_EXPLAINED = 3
LONGEST_VALUE = 200


@dataclass(frozen=True)
class Band:
    """One side's runs at each tick: their mean, its interval, and where nine in ten lie."""

    mean: Sequence[float]
    ci_low: Sequence[float]
    ci_high: Sequence[float]
    p05: Sequence[float]
    p95: Sequence[float]


@dataclass(frozen=True)
class Finding:
    """One observable, in distribution. `p` allows for all the ticks and observables tested."""

    name: str
    differs: bool
    p: float
    aspect: Literal["level", "spread"]
    ticks: tuple[int, int]
    """The first and last tick of the stretch where the sides are furthest apart."""
    effect: float | None
    """Hedges' g of B less A in that stretch; None if neither side varies there, yet they differ."""
    cliffs_delta: float
    distance: float
    a: Band
    b: Band

    @property
    def where(self) -> str:
        first, last = self.ticks
        return f"{self.aspect}, " + (f"tick {first}" if first == last else f"ticks {first}-{last}")


@dataclass(frozen=True)
class Comparison:
    """True only if the verdict is `same`. Its text says why."""

    plan: ComparisonPlan = field(repr=False)
    abouts: Sequence[About] = field(repr=False)
    verdict: Verdict
    steps: int
    failures: Sequence[tuple[str, Outcome]] = ()
    first_difference: Difference | None = None
    differences: Sequence[Difference] = field(default=(), repr=False)
    """The first few at that step, and `difference_count` in all."""
    difference_count: int = 0
    commands: Mapping[str, str] = field(default_factory=dict, repr=False)
    traces: Mapping[str, Sequence[tuple[int, float, float]]] = field(
        default_factory=dict, repr=False
    )
    """For plots of a lockstep: by name, each tick with the number on either side."""
    unchecked: Sequence[Unchecked] = ()
    ended_on_seed: int | None = None
    """In lockstep, the seed of the run that differed or failed."""
    used_files: Collection[Path] = field(default=(), repr=False)
    """What the models read and wrote."""
    p: float | None = None
    distance: float | None = None
    detectable_effect: float | None = None
    runs_needed: int | None = None
    findings: Sequence[Finding] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "same"

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.details()])

    @property
    def exit_status(self) -> int:
        return EXIT_STATUSES[self.verdict]

    @property
    def seed(self) -> int:
        """The first, unless a lockstep differed or failed on another."""
        if self.ended_on_seed is None:
            return self.plan.sides[0].launch.seed
        return self.ended_on_seed

    @property
    def headline(self) -> str:
        plan = self.plan
        if self.failures:
            sides = " and ".join(sorted({side.upper() for side, _ in self.failures}))
            return f"Failed: {sides} did not run to the end."
        if self.first_difference:
            which = f", on seed {self.seed}" if plan.runs > 1 else ""
            return f"Different: first at step {self.first_difference.step}{which}."
        if self.unchecked:
            names = ", ".join(dict.fromkeys(each.name for each in self.unchecked))
            return (
                f"Inconclusive: {names} could not be compared. The rest agrees {self._extent()}. "
                "Settle it with --rename OLD=NEW or --ignore NAME."
            )
        if plan.mode == "lockstep":
            what = "observables" if plan.observables else "worlds"
            return f"Same: the {what} agree {self._extent()}."
        figures = f"p = {self.p:.3g}, with false alarms held to {plan.alpha * 100:g}%"
        if self.verdict == "different":
            names = ", ".join(each.name for each in self.findings if each.differs)
            return f"Different: {names} ({figures})."
        if self.verdict == "inconclusive":
            return (
                f"Inconclusive: no difference showed, but {plan.runs} runs a side could miss "
                f"one of {plan.margin:g} standard deviations. "
                f"Use --runs {self.runs_needed} or more."
            )
        return (
            f"Same: no difference showed in {plan.runs} runs a side ({figures}). One of "
            f"{self.detectable_effect:.2f} standard deviations would show four times in five."
        )

    def _extent(self) -> str:
        """How closely a lockstep looked."""
        plan = self.plan
        tolerances = [plan.tolerance, plan.relative_tolerance, *plan.observables.values()]
        extent = "within the tolerance" if any(tolerances) else "exactly"
        if plan.every > 1:
            extent += f" at every multiple of {plan.every}"
        extent += f" through step {self.steps}"
        if plan.runs > 1:
            extent += f", on {plan.runs} seeds from {self.seed}"
        if plan.ignore:
            extent += f", apart from {', '.join(plan.ignore)}"
        return extent

    def details(self) -> Iterator[str]:
        for side, outcome in self.failures[:MOST_FAILURES_EXPLAINED]:
            assert outcome.fault is not None
            yield f"{side.upper()}, seed {outcome.seed}: {outcome.fault.explanation}"
        for each in self.differences:
            what = each.variable + (f" of {each.entity}" if each.entity else "")
            yield f"  {what}: {brief(each.a)} in A, {brief(each.b)} in B"
        if (more := self.difference_count - len(self.differences)) > 0:
            yield f"  and {more:,} more"
        for unchecked in self.unchecked:
            yield f"  {unchecked}"
        for side, command in self.commands.items():
            yield f"Open {side.upper()} there with: {command}"

    def as_json(self) -> dict[str, Any]:
        plan = self.plan
        sides: dict[str, Any] = {
            side.name: {"model": side.launch.model, "engine": about.engine, **about.versions}
            for side, about in zip(plan.sides, self.abouts, strict=True)
        }
        result: dict[str, Any] = {
            "verdict": self.verdict,
            "mode": plan.mode,
            "seed": self.seed,
            "runs": plan.runs,
            "steps": self.steps,
            **sides,
            "first_difference": self.first_difference and asdict(self.first_difference),
            "failures": [{"side": side, **run.as_failure()} for side, run in self.failures],
        }
        if plan.mode == "lockstep":
            return result | {
                "differences": self.difference_count,
                "commands": self.commands,
                "unchecked": [asdict(each) for each in self.unchecked],
            }
        return result | {
            "alpha": plan.alpha,
            "p": self.p,
            "distance": self.distance,
            "detectable_effect": self.detectable_effect,
            "runs_needed": self.runs_needed,
            "ticks": list(plan.ticks),
            "observables": {each.name: asdict(each) for each in self.findings},
        }


def brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "..."
