"""From what a user asks for, on the command line or in Python, to its specification."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nldebug.api import formalism_of
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput
from nldebug.experiments.behaviorspace import saved
from nldebug.experiments.behaviorspace.runs import with_netlogo_variables
from nldebug.experiments.design import SEED, Design, ValueSets
from nldebug.experiments.messages import ExperimentSpec

USUAL_POINTS = 100


@dataclass(frozen=True)
class Request:
    """Whatever is given here takes the place of what a saved experiment says."""

    name: str | None = None
    setup_file: Path | None = None
    vary: ValueSets = field(default_factory=dict)
    repetitions: int | None = None
    seeds: Sequence[int] | None = None
    steps: int | None = None
    until_time: float | None = None
    until: str | None = None
    reports: Sequence[str] = ()
    every: float | None = None
    when: str | None = None
    final: bool = False
    assertions: Sequence[str] = ()
    timeout: float | None = None
    update_plots: bool = False

    @property
    def describes_runs(self) -> bool:
        """Assertions and a time limit only add to an experiment."""
        bare = Request(assertions=self.assertions, timeout=self.timeout)
        return replace(self, update_plots=False) != bare


def design_for(launch: Launch, request: Request, *, is_summarised: bool = False) -> Design:
    formalism = formalism_of(launch.model)
    design = Design()
    wants_saved = request.name is not None or request.setup_file is not None
    if wants_saved or (saved.are_possible(launch.model) and not request.describes_runs):
        saved.require_possible(launch.model, " Use --vary and --repetitions.")
        design = saved.choose(Path(launch.model), request.name, request.setup_file)
    design = _with_values(design, request.vary, launch.settings, formalism.folded)
    if request.seeds is not None and request.repetitions not in (None, len(request.seeds)):
        raise BadInput("Give either --seeds or --repetitions: each seed is one repetition.")
    if sum([request.final, request.when is not None, request.every is not None]) > 1:
        raise BadInput("Give only one of --every, --when and --final.")
    changes: dict[str, Any] = {
        "repetitions": request.repetitions if request.seeds is None else len(request.seeds),
        "seeds": request.seeds,
        "setup": launch.setup,
        "go": launch.go,
        "steps": request.steps,
        "until_time": request.until_time,
        "until": request.until,
        "timeout": request.timeout,
        "assertions": list(request.assertions),
        "metrics": list(request.reports) or None,
        "every": request.every,
        "updates_plots": request.update_plots or None,
    }
    design = replace(design, **{name: v for name, v in changes.items() if v is not None})
    if request.final or request.when is not None:
        design = replace(design, every_step=False, metric_condition=request.when)
    elif is_summarised and not formalism.has_ticks and design.until_time and design.every is None:
        # The steps of two DEVS runs fall at different times, so they cannot be lined up.
        design = replace(design, every=float(f"{design.until_time / USUAL_POINTS:.12g}"))
    design.check()
    return design


def spec_for(launch: Launch, design: Design) -> ExperimentSpec:
    if any(name.lower() == SEED for name in launch.settings):
        raise BadInput(f"{SEED} is not a setting. Use --seed or --seeds.")
    return with_netlogo_variables(ExperimentSpec(launch, design))


def _with_values(
    design: Design, vary: ValueSets, fixed: Mapping[str, Any], folded: Callable[[str], str]
) -> Design:
    """A variable that is set or varied anew has those values in every subexperiment."""

    def known(name: str) -> str:
        spelt = (each for each in design.variables if folded(each) == folded(name))
        return next(spelt, name)

    if both := set(vary) & set(fixed):
        raise BadInput(f"{min(both)} is both set and varied.")
    given: dict[str, Sequence[Any]] = {
        known(name): [value] for name, value in fixed.items() if known(name) in design.variables
    }
    given |= {known(name): values for name, values in vary.items()}
    subexperiments = [
        {name: values for name, values in each.items() if name not in given}
        for each in design.subexperiments
    ]
    return replace(design, varied={**design.varied, **given}, subexperiments=subexperiments)
