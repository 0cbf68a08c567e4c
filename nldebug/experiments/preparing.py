"""What a worker does before the first run: finding mistakes, and the opening commands."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, cast

from nldebug.debugger.target import Check, Entity, Launch
from nldebug.errors import BadInput, HasEffects, ModelError, NldebugError
from nldebug.experiments import seeding
from nldebug.experiments.design import SEED, Run
from nldebug.experiments.isolation.access import FileView
from nldebug.experiments.isolation.overlay import Bypassed
from nldebug.experiments.messages import ExperimentSpec, Prepared
from nldebug.experiments.run_executor import RunExecutor

VALUES_TRIED_FIRST = 50


def prepare(
    executor: RunExecutor,
    spec: ExperimentSpec,
    view: FileView | None = None,
    *,
    runs_commands: bool,
) -> Prepared:
    """With no view, the model reaches the disk unobserved."""
    prepared = Prepared(spec.about)
    with executor.using_files(spec, view, is_trial=True) as trial:
        prepared = _check(executor, spec)
        if runs_commands:
            _check_seeds(executor, spec, view)
    if trial.is_cut_short:
        return replace(prepared, access=trial.access)
    if not (runs_commands and spec.design.before_experiment):
        return prepared
    notices = list(prepared.notices)
    settings: dict[str, Any] = {}
    with executor.using_files(spec, view) as use:
        launch = spec.launch_of(spec.design.run(1, spec.launch.seed))
        settings = _run_first_commands(executor, spec, launch, notices)
        executor.close_files()
    return Prepared(prepared.about, notices, executor.take_output(), settings, use.access)


def _check(executor: RunExecutor, spec: ExperimentSpec) -> Prepared:
    """Find every mistake that shows without a run."""
    design = spec.design
    first = design.run(1, spec.launch.seed)
    with _naming_option(None if design.saved_as is None else "The experiment's"):
        target = executor.open(spec, spec.launch_of(first))
    notices = list(executor.notices)
    for condition in design.assertions:
        with _naming_option(f"--assert `{condition}`:"):
            target.validate(Check(condition, assertion=True))
    for expression in filter(None, (*design.metrics, design.until, design.metric_condition)):
        with _naming_option(f"`{expression}`:"), suppress(HasEffects):
            target.validate(expression)
    _try_code_and_values(executor, spec, first)
    return Prepared(target.about, notices, executor.take_output())


def _check_seeds(executor: RunExecutor, spec: ExperimentSpec, view: FileView | None) -> None:
    try:
        seeding.refuse_identical_repetitions(spec, partial(executor.open, spec))
    except Bypassed:
        if not (view and view.is_direct):
            raise
        executor.forgive_bypass()  # A trial would have effects that cannot be taken back.
    finally:
        executor.take_output()


def _try_code_and_values(executor: RunExecutor, spec: ExperimentSpec, first: Run) -> None:
    design = spec.design
    launch = spec.launch_of(first)
    for when, code in (
        ("before the experiment", design.before_experiment),
        ("after each run", design.after_run),
        ("after the experiment", design.after_experiment),
    ):
        try:
            if code:
                executor.open(spec, replace(launch, go=code))
        except BadInput as error:
            raise BadInput(f"The commands {when}{str(error).removeprefix('--go')}") from None
    for part in design.parts():
        for name, values in part.items():
            for value in islice(values, 0 if name.lower() == SEED else VALUES_TRIED_FIRST):
                if repr(value) != repr(first.settings.get(name)):
                    executor.open(spec, spec.launch_of(replace(first, settings={name: value})))


def _run_first_commands(
    executor: RunExecutor, spec: ExperimentSpec, launch: Launch, notices: list[str]
) -> dict[str, Any]:
    """They run once, in one world. The globals that they set become settings of every run."""
    trial = launch.trial and replace(launch.trial, number=0)
    target = executor.open(spec, replace(launch, setup="", settings={}, trial=trial))
    target.reset()
    before = cast(Entity, target.inspect(None)).variables
    try:
        target.execute(spec.design.before_experiment)
    except ModelError as error:
        raise NldebugError(f"The commands before the experiment failed: {error}") from None
    after = cast(Entity, target.inspect(None)).variables
    changed = {name: value for name, value in after.items() if repr(value) != repr(before[name])}
    carried = {
        name: value
        for name, value in changed.items()
        if spec.formalism.exported(value, target) == value
    }
    left = [name for name in changed if name not in carried]
    left += ["the turtles"] if target.evaluate("any? turtles") else []
    if left:
        notices.append(
            "Each run starts from a fresh world, without what the commands before the "
            f"experiment made of {', '.join(left)}. Move that into the setup commands."
        )
    return carried


@contextmanager
def _naming_option(source: str | None) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        text = str(error)
        if source is None or source.removeprefix("--assert ").rstrip(":") in text:
            raise
        if source.endswith(":"):
            raise BadInput(f"{source} {text}") from None
        if text.startswith(("--setup: ", "--go: ")):
            raise BadInput(f"{source} {text[2:]}") from None
        raise
