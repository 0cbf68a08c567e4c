"""What is compared with what, from a TOML file and from options that override it."""

import os
import sys
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from nldebug.api import choose_seed, formalism_of
from nldebug.debugger.formalism import SupportsWholeWorlds
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput
from nldebug.experiments import planning
from nldebug.experiments.design import Design
from nldebug.experiments.messages import ExperimentSpec
from nldebug.inputs import read_text

USUAL_STEPS = {"lockstep": 1000, "distribution": 100}
USUAL_RUNS = {"lockstep": 1, "distribution": 60}
LARGEST_FILE = 2**20
MOST_MEASUREMENTS = 5 * 10**7
_NUMBER = (int, float)
_KINDS = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list of strings",
    dict: "a table",
    _NUMBER: "a number",
}
_SIDE_KEYS: dict[str, Any] = {
    **dict.fromkeys(["model", "engine", "netlogo_home", "setup", "go"], str),
    "netlogo": str,
    **dict.fromkeys(["classic", "parallel", "reseed"], bool),
    "settings": dict,
    "time_per_tick": _NUMBER,
}
_KEYS: dict[str, Any] = {
    **dict.fromkeys(["steps", "every", "runs", "seed"], int),
    **dict.fromkeys(["tolerance", "relative_tolerance", "alpha", "margin", "timeout"], _NUMBER),
    **dict.fromkeys(["a", "b", "observables", "rename"], dict),
    "mode": str,
    "ignore": list,
}
_OBSERVABLE_KEYS: dict[str, Any] = {"a": str, "b": str, "tolerance": _NUMBER}


@dataclass(frozen=True)
class Side:
    """One of the two models, and what is observed of it."""

    name: Literal["a", "b"]
    launch: Launch
    observed: Sequence[str]
    time_per_tick: float | None
    """The simulated time that stands for one tick. With None, a tick is one step."""


@dataclass(frozen=True)
class ComparisonPlan:
    """All that a comparison is asked to do."""

    mode: str
    sides: tuple[Side, Side]
    observables: Mapping[str, float]
    """Each name with its absolute tolerance. With none, the whole worlds are compared."""
    steps: int
    every: int
    runs: int
    tolerance: float
    relative_tolerance: float
    ignore: Sequence[str]
    rename: Mapping[str, str]
    """A's name for a variable or breed, with B's."""
    alpha: float
    margin: float
    timeout: float | None

    @property
    def ticks(self) -> range:
        return range(0, self.steps + 1, self.every)

    def unused_keys(self) -> dict[str, str]:
        """The keys that mean nothing in this comparison, each with what it is for."""
        if self.mode == "lockstep":
            unused = dict.fromkeys(["alpha", "margin"], "a comparison in distribution")
        else:
            unused = dict.fromkeys(["tolerance", "relative_tolerance"], "a lockstep")
        if self.observables:
            unused |= dict.fromkeys(["ignore", "rename"], "a lockstep of whole worlds")
        return unused

    def spec(self, side: Side) -> ExperimentSpec:
        """Runs that are measured at the ticks."""
        launch = side.launch
        scale = side.time_per_tick
        design = Design(
            setup=launch.setup, go=launch.go, metrics=side.observed, timeout=self.timeout
        )
        if scale is None:
            design = replace(design, steps=self.ticks[-1], every=self.every)
        else:
            every = float(f"{scale * self.every:.15g}")
            # Half a stride more, so that rounding cannot cut off the last point.
            design = replace(design, until_time=every * (len(self.ticks) - 0.5), every=every)
        design.check()
        return planning.spec_for(launch, design)


def read_mapping(path: Path) -> dict[str, Any]:
    """Its models are found from the file's own folder."""
    try:
        mapping = tomllib.loads(read_text(path, LARGEST_FILE))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from None
    try:
        _validate(mapping)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    for side in (mapping.get(name, {}) for name in "ab"):
        for key in {"model", "netlogo_home"} & side.keys():
            side[key] = os.path.normpath(path.resolve().parent / side[key])
            if not path.is_absolute():
                side[key] = os.path.relpath(side[key])
    return mapping


def overridden(mapping: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables are merged, and None changes nothing."""
    merged = dict(mapping)
    for key, value in changes.items():
        if isinstance(value, Mapping) and key != "observables":
            merged[key] = overridden(merged.get(key, {}), value)
        elif value is not None:
            merged[key] = value
    return merged


def plan_from(mapping: Mapping[str, Any]) -> ComparisonPlan:
    _validate(mapping)
    if not all("model" in mapping.get(name, {}) for name in "ab"):
        raise BadInput("Name two models, or a TOML file that has a model under [a] and under [b].")
    formalisms = {name: formalism_of(mapping[name]["model"]) for name in "ab"}
    are_alike = type(formalisms["a"]) is type(formalisms["b"])
    has_worlds = are_alike and isinstance(formalisms["a"], SupportsWholeWorlds)
    folded = formalisms["a"].folded
    mode = mapping.get("mode", "lockstep" if are_alike else "distribution")
    observables: dict[str, Any] = {
        name: {"a": each, "b": each} if isinstance(each, str) else each
        for name, each in mapping.get("observables", {}).items()
    }
    if not observables and (mode != "lockstep" or not has_worlds):
        raise BadInput(
            "Say what to compare: --report EXPR for both sides, or [observables] in a --map file. "
            "Only two NetLogo models in lockstep need neither."
        )
    seed = choose_seed(mapping.get("seed"))
    runs = mapping.get("runs", USUAL_RUNS[mode])
    is_timed = not are_alike or any("time_per_tick" in mapping[name] for name in "ab")

    def side(name: Literal["a", "b"]) -> Side:
        given = mapping[name]
        launch = Launch(
            model=given["model"],
            seed=seed,
            settings=given.get("settings", {}),
            engine=given.get("engine", "auto"),
            netlogo_home=Path(given["netlogo_home"]) if "netlogo_home" in given else None,
            setup=given.get("setup"),
            go=given.get("go"),
            classic=given.get("classic", False),
            parallel=given.get("parallel", False),
            reseed=given.get("reseed", False),
            netlogo_version=given.get("netlogo"),
        )
        # The steps of a DEVS model line up only with those of the same events.
        by_time = not formalisms[name].has_ticks and (is_timed or mode != "lockstep")
        scale = given.get("time_per_tick", 1 if by_time else None)
        return Side(name, launch, [each[name] for each in observables.values()], scale)

    of_worlds = not observables
    tolerance = mapping.get("tolerance", 0)
    plan = ComparisonPlan(
        mode=mode,
        sides=(side("a"), side("b")),
        observables={name: each.get("tolerance", tolerance) for name, each in observables.items()},
        steps=mapping.get("steps", USUAL_STEPS[mode]),
        every=mapping.get("every", 1),
        runs=runs,
        tolerance=tolerance,
        relative_tolerance=mapping.get("relative_tolerance", 0),
        ignore=[folded(name) for name in mapping.get("ignore", [])] if of_worlds else [],
        rename={folded(old): folded(new) for old, new in mapping.get("rename", {}).items()},
        alpha=mapping.get("alpha", 0.05),
        margin=mapping.get("margin", 1.0),
        timeout=mapping.get("timeout"),
    )
    if plan.steps % plan.every:
        raise BadInput(f"steps ({plan.steps}) must be a multiple of every ({plan.every}).")
    size = 2 * runs * len(observables) * (plan.steps // plan.every + 1)
    if mode == "distribution" and size > MOST_MEASUREMENTS:
        raise BadInput(
            f"That is {size:,} measurements, and the limit is {MOST_MEASUREMENTS:,}. "
            "Measure less often, with --every."
        )
    return plan


def _validate(mapping: Mapping[str, Any]) -> None:
    _check_table(mapping, _KEYS, "")
    for name in "ab":
        _check_table(mapping.get(name, {}), _SIDE_KEYS, f"{name}.")
    for name, observable in mapping.get("observables", {}).items():
        if isinstance(observable, dict):
            _check_table(observable, _OBSERVABLE_KEYS, f"observables.{name}.")
        if not isinstance(observable, str | dict) or (
            isinstance(observable, dict) and not {"a", "b"} <= observable.keys()
        ):
            raise BadInput(f'observables.{name} must be "EXPR", or {{ a = "EXPR", b = "EXPR" }}.')
    new_names = list(mapping.get("rename", {}).values())
    if not all(isinstance(name, str) for name in new_names):
        raise BadInput('rename must be a table such as { old-name = "new-name" }.')
    if len(set(map(str.lower, new_names))) < len(new_names):
        raise BadInput("Two names cannot be renamed to one.")
    if mapping.get("mode", "lockstep") not in USUAL_STEPS:
        raise BadInput(f"mode must be lockstep or distribution, not {mapping['mode']}.")
    if not 0.001 <= mapping.get("alpha", 0.05) <= 0.5:
        raise BadInput(f"alpha must be between 0.001 and 0.5, not {mapping['alpha']}.")


def _check_table(table: Mapping[str, Any], kinds: Mapping[str, Any], prefix: str) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise BadInput(f"There is no key {prefix}{key}. {_hint(key, kinds)}")
        fits = isinstance(value, kinds[key]) and isinstance(value, bool) == (kinds[key] is bool)
        if not fits or (kinds[key] is list and not all(isinstance(each, str) for each in value)):
            raise BadInput(f"{prefix}{key} must be {_KINDS[kinds[key]]}, not {value!r}.")
        if kinds[key] in (int, _NUMBER) and key != "seed":
            may_be_zero = key == "steps" or key.endswith("tolerance")
            if kinds[key] is int and value >= 2**31:
                raise BadInput(f"{prefix}{key} must be below {2**31:,}.")
            if not 0 <= value <= sys.float_info.max or not (value or may_be_zero):
                wanted = "from 0 up" if may_be_zero else "above 0"
                raise BadInput(f"{prefix}{key} must be {wanted}, not {value}.")


def _hint(key: str, known: Collection[str]) -> str:
    close = get_close_matches(key, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"The keys there are {', '.join(known)}."
