"""`nldebug experiment`: running it, and saying how it went."""

import json
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from nldebug.cli.exit import INTERRUPTED, Interruptions, as_error
from nldebug.cli.progress import Progress, aligned, counted
from nldebug.cli.terminal import Terminal
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput
from nldebug.experiments import planning, summary
from nldebug.experiments.api import explained
from nldebug.experiments.behaviorspace import saved
from nldebug.experiments.listener import ExperimentResult
from nldebug.experiments.messages import Outcome
from nldebug.experiments.options import Options
from nldebug.experiments.runner import GOES_ON, run_experiment

MOST_SUMMARY_LINES = 40


class _ExperimentProgress(Progress):
    """An experiment's progress, with its failures as they come and its results at the end."""

    def __init__(self, options: Options, as_json: bool) -> None:
        super().__init__(sys.stderr if as_json or options.files.use_standard_output else sys.stdout)
        self._options = options
        self._as_json = as_json
        self.was_interrupted = False
        self.shows_summary = not (as_json or options.files.named)

    def ran(self, outcome: Outcome) -> None:
        if outcome.fault:
            self.say(f"\n{explained(outcome)}")

    def interrupted(self, so_far: ExperimentResult) -> None:
        self.was_interrupted = True
        done = len(so_far.store)
        self._give_results(so_far, as_error(None))
        kept = f" {GOES_ON}" if self._options.files.progress and done else ""
        self.say(f"Interrupted after {done:,} of {so_far.spec.design.run_count:,} runs.{kept}")

    def conclude(self, done: ExperimentResult) -> int:
        self._give_results(done, {})
        failed = sum(1 for _ in done.store.failed())
        runs = counted(len(done.store), "run")
        self.say(f"\n{failed:,} of {runs} failed." if failed else f"{runs}, none failed.")
        if "lost" in done.store.reasons() and self._options.files.progress:
            self.say("The same command tries only the lost runs again.")
        return int(failed > 0)

    def _give_results(self, done: ExperimentResult, error: dict[str, Any]) -> None:
        self.hide()
        if self._as_json:
            Terminal(sys.stdout).say(json.dumps(_as_json(done) | error))
        elif self.shows_summary:
            self.printed(_final_estimates(done, self._options.confidence))


def list_saved(model: str, setup_file: Path | None) -> None:
    saved.require_possible(model)
    found = saved.in_setup_file(setup_file) if setup_file else saved.in_model(Path(model))
    for name in saved.names(found):
        print(name)


def run(
    launch: Launch,
    request: planning.Request,
    options: Options,
    as_json: bool,
    interruptions: Interruptions,
) -> int:
    files = options.files
    files.check([request.setup_file] if request.setup_file else [])
    if as_json and files.use_standard_output:
        raise BadInput(
            "With --json, standard output holds nothing else. Name a file in place of -."
        )
    progress = _ExperimentProgress(options, as_json)
    is_summarised = progress.shows_summary or bool(files.summary or files.plot)
    design = planning.design_for(launch, request, is_summarised=is_summarised)
    if (files.summary or files.plot) and not design.metrics:
        raise BadInput("There is nothing to summarise: give a --report.")
    spec = planning.spec_for(launch, design)
    if design.saved_as is None and not (design.metrics or design.assertions):
        _mention_saved(launch.model, progress)
    try:
        with progress, run_experiment(spec, options, progress) as done:
            interruptions.finish_first()
            return progress.conclude(done)
    except KeyboardInterrupt:
        if not progress.was_interrupted:
            raise
        return INTERRUPTED


def _mention_saved(model: str, progress: Progress) -> None:
    """A user who asks for no measurement may have meant a saved experiment."""
    with suppress(BadInput):
        if saved.are_possible(model) and (names := saved.names(saved.in_model(Path(model)))):
            progress.warn(
                "These runs have no --report and no --assert. To use a saved experiment, "
                f'name it: --experiment "{names[0]}"'
            )


def _as_json(done: ExperimentResult) -> dict[str, Any]:
    spec = done.spec
    return {
        "engine": spec.about.engine or None,
        **spec.about.versions,
        "experiment": spec.design.saved_as,
        "seed": spec.launch.seed if spec.design.uses_first_seed else None,
        "runs": len(done.store),
        "reasons": done.store.reasons(),
        "failures": [outcome.as_failure() for outcome in done.store.failed()],
    }


def _final_estimates(done: ExperimentResult, confidence: float) -> str:
    """With no results file, each run's final value is what there is to see."""
    design = done.spec.design
    names = summary.changing(design)
    along = summary.axis(design)
    found = list(islice(summary.finals(design, done.store, confidence), MOST_SUMMARY_LINES + 1))
    rows = [[*names, "metric", along or "", "n", "mean", "sd", f"{confidence * 100:g}% interval"]]
    for series in found[:MOST_SUMMARY_LINES]:
        last = series.estimate
        spread = ["", ""]
        if last.sd is not None:
            spread = [f"{last.sd:.4g}", f"{last.ci_low:.5g} to {last.ci_high:.5g}"]
        settings = [str(series.settings.get(name, "")) for name in names]
        ends = dict.fromkeys([str(series.earliest), str(series.latest)])
        where = " to ".join(ends) if along else ""
        rows.append([*settings, series.metric, where, str(last.n), f"{last.mean:.5g}", *spread])
    more = "... --summary FILE writes them all.\n" if len(found) > MOST_SUMMARY_LINES else ""
    return aligned(rows) + more if found else ""
