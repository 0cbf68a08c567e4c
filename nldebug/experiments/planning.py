"""From what a user asks for, on the command line or in Python, to the work that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nldebug.debugger.target import Launch, TargetIO
from nldebug.errors import BadInput
from nldebug.experiments import model_files
from nldebug.experiments.behaviorspace import saved
from nldebug.experiments.behaviorspace.runs import DIMENSIONS, is_netlogo
from nldebug.experiments.design import SEED, Design, ValueSets
from nldebug.experiments.messages import ExperimentSpec
from nldebug.netlogo.engines import EngineChoice
from nldebug.netlogo.files import read_model
from nldebug.netlogo.language.lexer import folded

_WORDS_THAT_MATTER = ("behaviorspace-run-number",)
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
    model, in_netlogo = Path(launch.model), is_netlogo(launch.model)
    wants_saved = request.name is not None or request.setup_file is not None
    if wants_saved and not in_netlogo:
        raise BadInput("Saved experiments are for NetLogo models. Use --vary and --repetitions.")
    if wants_saved or (in_netlogo and not request.describes_runs):
        design = saved.choose(model, request.name, request.setup_file)
    else:
        design = Design()
    design = _with_values(design, request.vary, launch.settings, in_netlogo)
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
    elif is_summarised and not in_netlogo and design.until_time and design.every is None:
        # The steps of two DEVS runs fall at different times, so they cannot be lined up.
        design = replace(design, every=float(f"{design.until_time / USUAL_POINTS:.12g}"))
    design.check()
    return design


def work_for(launch: Launch, design: Design) -> ExperimentSpec:
    if any(name.lower() == SEED for name in launch.settings):
        raise BadInput(f"{SEED} is not a setting. Use --seed or --seeds.")
    if not is_netlogo(launch.model):
        return ExperimentSpec(launch, design)
    path = Path(launch.model)
    model = read_model(path)
    if model.is_3d and DIMENSIONS & {n.lower() for n in (*design.variables, *launch.settings)}:
        raise BadInput("The size of a 3D world cannot be varied. Use resize-world in setup.")
    code = f"{' '.join(model_files.netlogo_code(path).values())} {design}".lower()
    mentions = frozenset(word for word in _WORDS_THAT_MATTER if word in code)
    # A variable that only some subexperiments vary has its widget's value in the others.
    widgets = {folded(control.name): [control.value] for control in model.controls}
    usual = {n: design.varied.get(n, widgets.get(folded(n))) for n in design.variables}
    varied = {name: values for name, values in usual.items() if values is not None}
    return ExperimentSpec(launch, replace(design, varied=varied), model.view, mentions)


def needs_java(launch: Launch) -> bool:
    if not is_netlogo(launch.model):
        return False
    return EngineChoice(launch, read_model(Path(launch.model)), TargetIO(print, print)).needs_java


def _with_values(
    design: Design, vary: ValueSets, fixed: Mapping[str, Any], ignores_case: bool
) -> Design:
    """A variable that is set or varied anew has those values in every subexperiment."""

    def known(name: str) -> str:
        spelt = (each for each in design.variables if ignores_case and folded(each) == folded(name))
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
