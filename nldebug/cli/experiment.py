"""`nldebug experiment`: its options. The work is loaded only when the command runs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from nldebug.cli import options
from nldebug.cli.exit import clean_exit
from nldebug.cli.launch_options import LaunchOptions, expand_launch_options
from nldebug.errors import BadInput
lazy from nldebug.cli import experiment_output
lazy from nldebug.experiments.behaviorspace.runs import BOUNDS
lazy from nldebug.experiments.options import Options
lazy from nldebug.experiments.planning import Request
lazy from nldebug.experiments.results import Files
lazy from nldebug.experiments.sweeps import read_values


def _edge(option: str) -> Any:
    return Option(option, metavar="N", help="An edge of the world.")


@expand_launch_options
def experiment(
    *,
    model: options.Model,
    name: Annotated[
        str | None, Option("--experiment", metavar="NAME", help="A saved experiment.")
    ] = None,
    setup_file: Annotated[
        Path | None, options.file("--setup-file", "Experiments saved as XML.")
    ] = None,
    list_saved: Annotated[bool, Option("--list", help="Name the saved experiments.")] = False,
    vary: Annotated[
        list[str] | None,
        Option("--vary", metavar="NAME=VALUES", help="Such as 1,2,5 or 1..10 or 0..1:0.25."),
    ] = None,
    repetitions: Annotated[
        int | None,
        Option("--repetitions", "--runs", metavar="N", min=1, help="Runs of each combination."),
    ] = None,
    seed: Annotated[
        int | None, Option("--seed", metavar="N", help="Of run 1; each later run adds one.")
    ] = None,
    seeds: Annotated[
        str | None,
        Option("--seeds", metavar="VALUES", help="Run each combination with these, as 1..100."),
    ] = None,
    steps: options.Steps = None,
    until_time: options.UntilTime = None,
    until: options.Until = None,
    timeout: options.Timeout = None,
    assertions: options.Assertions = None,
    fail_fast: Annotated[bool, Option("--fail-fast", help="End at the first failure.")] = False,
    reports: Annotated[
        list[str] | None,
        Option("--report", "--metric", metavar="EXPR", help="Measure it, by default every step."),
    ] = None,
    every: Annotated[
        float | None,
        Option("--every", metavar="N", help="Measure every N steps, or time with --until-time."),
    ] = None,
    when: Annotated[
        str | None, Option("--when", metavar="COND", help="Measure when this is true.")
    ] = None,
    final: Annotated[bool, Option("--final", help="Measure only at the end of a run.")] = False,
    csv: Annotated[
        Path | None, options.file("--csv", "Write a tidy table; - is standard output.")
    ] = None,
    table: Annotated[Path | None, options.file("--table", "Write BehaviorSpace's table.")] = None,
    spreadsheet: Annotated[
        Path | None, options.file("--spreadsheet", "Write its spreadsheet.")
    ] = None,
    stats: Annotated[Path | None, options.file("--stats", "Write its statistics.")] = None,
    lists: Annotated[Path | None, options.file("--lists", "Write its table of lists.")] = None,
    summary: Annotated[Path | None, options.file("--summary", "Write means and intervals.")] = None,
    plot: Annotated[
        Path | None, options.file("--plot", "Draw them, as .png, .svg or .pdf.")
    ] = None,
    confidence: Annotated[
        float, Option("--confidence", metavar="P", help="Of those intervals.")
    ] = 0.95,
    junit: Annotated[Path | None, options.file("--junit", "Write a JUnit report.")] = None,
    as_json: options.AsJson = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    send: Annotated[
        list[Path] | None, Option("--send", metavar="PATH", help="More files for the cluster.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume/--restart", help="Keep or discard an interrupted experiment's runs.")
    ] = True,
    update_plots: Annotated[
        bool, Option("--update-plots", help="Update plots in a saved experiment.")
    ] = False,
    min_pxcor: Annotated[int | None, _edge("--min-pxcor")] = None,
    max_pxcor: Annotated[int | None, _edge("--max-pxcor")] = None,
    min_pycor: Annotated[int | None, _edge("--min-pycor")] = None,
    max_pycor: Annotated[int | None, _edge("--max-pycor")] = None,
    launch_options: LaunchOptions,
) -> None:
    """Run a saved BehaviorSpace experiment, or a sweep over parameters and seeds."""
    with clean_exit(as_json) as interruptions:
        if list_saved:
            return experiment_output.list_saved(model, setup_file)
        edges = zip(BOUNDS, (min_pxcor, max_pxcor, min_pycor, max_pycor), strict=True)
        bounds = [f"{edge}={at}" for edge, at in edges if at is not None]
        settings = [*(launch_options.settings or []), *bounds]
        launch = replace(launch_options, settings=settings).launch(model)
        request = Request(
            name=name,
            setup_file=setup_file,
            vary=_read_vary(vary or []),
            repetitions=repetitions,
            seeds=None if seeds is None else read_values(seeds),
            steps=steps,
            until_time=until_time,
            until=until,
            reports=tuple(reports or ()),
            every=every,
            when=when,
            final=final,
            assertions=assertions or (),
            timeout=timeout,
            update_plots=update_plots,
        )
        files = Files(csv, table, spreadsheet, stats, lists, summary, junit, plot)
        how = Options(
            files, threads, scheduler, send or (), resume, seed is not None, fail_fast, confidence
        )
        status = experiment_output.run(launch, request, how, as_json, interruptions)
    raise typer.Exit(status)


def _read_vary(vary: list[str]) -> dict[str, Any]:
    varied = {}
    for given in vary:
        variable, _, values = (part.strip() for part in given.partition("="))
        if not (variable and values):
            raise BadInput(f"--vary takes NAME=VALUES, not {given}")
        if variable in varied:
            raise BadInput(f"{variable} is varied twice.")
        varied[variable] = read_values(values)
    return varied
