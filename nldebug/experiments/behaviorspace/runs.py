"""What BehaviorSpace adds to a NetLogo model's runs: the world's size, and the run number."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nldebug.debugger.target import About, Launch, Trial
from nldebug.errors import BadInput
from nldebug.experiments.design import Design, Run
from nldebug.experiments.messages import ExperimentSpec, SpecialVariables
from nldebug.experiments.sweeps import shown
from nldebug.netlogo.files import SUFFIXES, read_model
from nldebug.netlogo.files.model import View
from nldebug.netlogo.formalism import code_by_file
from nldebug.netlogo.language.lexer import folded

BOUNDS = ("min-pxcor", "max-pxcor", "min-pycor", "max-pycor")
_SIZES = {"world-width": BOUNDS[:2], "world-height": BOUNDS[2:]}
DIMENSIONS = frozenset([*BOUNDS, *_SIZES])


def is_netlogo(model: str) -> bool:
    return model.lower().endswith(SUFFIXES)


@dataclass(frozen=True)
class NetLogoVariables(SpecialVariables):
    """The world's dimensions, `behaviorspace-run-number` and the experiment's name."""

    view: View
    reads_run_number: bool

    def applied(self, launch: Launch, design: Design, run: Run) -> Launch:
        settings = dict(launch.settings)
        names = [name for name in settings if name.lower() in DIMENSIONS]
        if sizes := {name: shown(settings.pop(name)) for name in names}:
            edges = " ".join(map(str, self.edges(sizes)))
            setup = "setup" if launch.setup is None else launch.setup
            launch = replace(launch, settings=settings, setup=f"resize-world {edges} {setup}")
        if design.saved_as is not None or self.reads_run_number:
            launch = replace(launch, trial=Trial(run.number, design.saved_as, design.updates_plots))
        return launch

    def edges(self, settings: Mapping[str, Any]) -> list[int]:
        return bounds(self.view, settings)


def with_netlogo_variables(spec: ExperimentSpec) -> ExperimentSpec:
    """Any other kind of model has none."""
    launch = spec.launch
    design = spec.design
    if not is_netlogo(launch.model):
        return spec
    path = Path(launch.model)
    model = read_model(path)
    if model.is_3d and DIMENSIONS & {n.lower() for n in (*design.variables, *launch.settings)}:
        raise BadInput("The size of a 3D world cannot be varied. Use resize-world in setup.")
    code = f"{' '.join(code_by_file(path).values())} {design}".lower()
    special = NetLogoVariables(model.view, "behaviorspace-run-number" in code)
    # A variable that only some subexperiments vary has its widget's value in the others.
    widgets = {folded(control.name): [control.value] for control in model.controls}
    usual = {n: design.varied.get(n, widgets.get(folded(n))) for n in design.variables}
    varied = {name: values for name, values in usual.items() if values is not None}
    return replace(spec, design=replace(design, varied=varied), special_variables=special)


def measures_every_end(about: About) -> bool:
    """NetLogo 7 measures the end of a run whatever the metrics' condition says."""
    return int(about.versions["netlogo"].partition(".")[0]) >= 7


def bounds(view: View, settings: Mapping[str, Any]) -> list[int]:
    """The world's edges, once the settings that are its dimensions have been applied."""
    saved = view.min_pxcor, view.max_pxcor, view.min_pycor, view.max_pycor
    edges = dict(zip(BOUNDS, saved, strict=True))
    for given, value in settings.items():
        if (name := given.lower()) not in DIMENSIONS:
            continue
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise BadInput(f"{name} takes a number, not {value}.")
        size = int(value)
        if name in edges:
            edges[name] = size
            continue
        low, high = _SIZES[name]
        if size >= 1 and edges[low] == -edges[high] and size % 2:
            edges[low] = -(size // 2)
            edges[high] = size // 2
        elif size >= 1 and edges[low] == 0 != edges[high]:
            edges[high] = size - 1
        elif size >= 1 and edges[high] == 0 != edges[low]:
            edges[low] = 1 - size
        else:
            raise BadInput(
                f"{name} cannot be {size}: the origin must be at an edge, or in the middle of an "
                f"odd number of patches. Vary {low} and {high} instead."
            )
    return list(edges.values())
