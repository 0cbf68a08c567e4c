"""`nldebug experiment`: running it, and saying how it went."""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import Any

from nldebug.cli.progress import Progress, aligned, counted, interruptible
from nldebug.cli.terminal import INTERRUPTED
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput
from nldebug.experiments import planning, summary
from nldebug.experiments.api import explained
from nldebug.experiments.behaviorspace import saved
from nldebug.experiments.behaviorspace.runs import is_netlogo
from nldebug.experiments.conducting import Conducted, Options, conducted
from nldebug.experiments.work import Outcome

MOST_SUMMARY_LINES = 40


class _Reporting(Progress):
    def ran(self, outcome: Outcome) -> None:
        if outcome.fault:
            self.say(f"\n{explained(outcome)}")


def list_saved(model: str, setup_file: Path | None) -> None:
    if not is_netlogo(model):
        raise BadInput("Saved experiments are for NetLogo models.")
    found = saved.in_setup_file(setup_file) if setup_file else saved.in_model(Path(model))
    for name in saved.names(found):
        print(name)


def run(launch: Launch, request: planning.Request, options: Options, as_json: bool) -> int:
    files = options.files
    files.check([request.setup_file] if request.setup_file else [])
    if as_json and files.use_standard_output:
        raise BadInput(
            "With --json, standard output holds nothing else. Name a file in place of -."
        )
    shows_summary = not (as_json or files.named)
    is_summarised = shows_summary or bool(files.summary or files.plot)
    design = planning.design_for(launch, request, is_summarised=is_summarised)
    if (files.summary or files.plot) and not design.metrics:
        raise BadInput("There is nothing to summarise: give a --report.")
    work = planning.work_for(launch, design)
    progress = _Reporting(sys.stderr if as_json or files.use_standard_output else sys.stdout)
    try:
        with progress, interruptible(), conducted(work, options, progress) as done:
            progress.hide()
            if as_json:
                print(json.dumps(_as_json(done)))
            elif shows_summary:
                progress.printed(_last_estimates(done, options.confidence))
            failed = sum(1 for _ in done.store.failed())
    except KeyboardInterrupt:
        kept = " The same command goes on from there." if files.progress and progress.done else ""
        progress.say(f"Interrupted after {progress.done:,} of {design.run_count:,} runs.{kept}")
        if as_json:
            print(json.dumps({"error": "Interrupted.", "exit_status": INTERRUPTED}))
        return INTERRUPTED
    runs = counted(done.reasons.total(), "run")
    progress.say(f"\n{failed:,} of {runs} failed." if failed else f"{runs}, none failed.")
    if "lost" in done.reasons and files.progress:
        progress.say("The same command tries only the lost runs again.")
    return int(failed > 0)


def _as_json(done: Conducted) -> dict[str, Any]:
    work = done.work
    return {
        "engine": work.about.engine,
        **work.about.versions,
        "experiment": work.design.saved_as,
        "seed": work.launch.seed if work.design.uses_first_seed else None,
        "runs": done.reasons.total(),
        "reasons": done.reasons,
        "failures": [outcome.as_failure() for outcome in done.store.failed()],
    }


def _last_estimates(done: Conducted, confidence: float) -> str:
    """With no results file, the last measurement of each series is what there is to see."""
    design = done.work.design
    names, along = summary.changing(design), summary.axis(design)
    found = list(islice(summary.summarise(design, done.store, confidence), MOST_SUMMARY_LINES + 1))
    rows = [[*names, "metric", along or "", "n", "mean", "sd", f"{confidence * 100:g}% interval"]]
    for series in found[:MOST_SUMMARY_LINES]:
        point, last = list(series.estimates.items())[-1]
        spread = ["", ""]
        if last.sd is not None:
            spread = [f"{last.sd:.4g}", f"{last.ci_low:.5g} to {last.ci_high:.5g}"]
        settings = [str(series.settings.get(name, "")) for name in names]
        where = "" if point is None else str(point)
        rows.append([*settings, series.metric, where, str(last.n), f"{last.mean:.5g}", *spread])
    more = "... --summary FILE writes them all.\n" if len(found) > MOST_SUMMARY_LINES else ""
    return aligned(rows) + more if found else ""
