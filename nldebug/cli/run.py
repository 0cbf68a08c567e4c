"""`nldebug run`: its options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from nldebug.cli import options, running
from nldebug.cli.exit import ending_clearly
from nldebug.cli.launch_options import LaunchOptions, expand_launch_options
from nldebug.debugger.repeating import Scheduled, read_json


@expand_launch_options
def run(
    *,
    model: options.Model,
    steps: options.Steps = None,
    until_time: options.UntilTime = None,
    until: options.Until = None,
    timeout: options.Timeout = None,
    assertions: options.Assertions = None,
    reports: Annotated[
        list[str] | None, Option("--report", metavar="EXPR", help="Give its value at the end.")
    ] = None,
    realtime: Annotated[
        float | None, Option("--realtime", metavar="SCALE", help="Keep to real time times this.")
    ] = None,
    launch_options: LaunchOptions,
    as_run: options.AsRun = None,
    after: options.After = None,
    answers: options.Answers = None,
    as_json: options.AsJson = False,
    csv: Annotated[Path | None, options.file("--csv", "Write the reports of every step.")] = None,
    junit: Annotated[Path | None, options.file("--junit", "Write a JUnit report.")] = None,
    export_world: Annotated[
        Path | None, options.file("--export-world", "Write the final world.")
    ] = None,
    coverage: Annotated[
        Path | None, options.file("--coverage", "Write the lines that ran, as LCOV.")
    ] = None,
    record: options.Record = None,
) -> None:
    """Run a model to its end or to a limit, and check assertions on the way."""
    with ending_clearly(as_json) as interruptions:
        launch = launch_options.launch(model, as_run)
        plan = running.Plan(
            steps=steps,
            until_time=until_time,
            until=until,
            timeout=timeout,
            realtime=realtime,
            assertions=assertions or [],
            reports=reports or [],
            scheduled=[Scheduled.read(each) for each in after or []],
            answers=read_json(answers or "{}"),
        )
        files = running.Files(csv, junit, export_world, coverage, record)
        status = running.run(launch, plan, files, as_json, interruptions)
    raise typer.Exit(status)
