"""`nldebug run`: one run with no prompt, and how it went."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from nldebug import api
from nldebug.cli import options, run_results
from nldebug.cli.exit import INTERRUPTED, Interruptions, as_error, clean_exit
from nldebug.cli.launch_options import LaunchOptions, expand_launch_options
from nldebug.cli.scheduling import Schedule, failed_in
from nldebug.cli.terminal import Terminal
from nldebug.debugger import describe
from nldebug.debugger.capabilities import SupportsExport
from nldebug.debugger.events import Stop
from nldebug.debugger.repeating import Scheduled, read_json
from nldebug.debugger.session import RunFailed, Session
from nldebug.debugger.statements import SupportsStatements
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput, HasEffects, NldebugError, WriteFailed
from nldebug.outputs import STANDARD_OUTPUT, Attempts, check_results, refuse_overwrites


@dataclass(frozen=True)
class RunPlan:
    """When a run ends, and what is checked, reported and done on the way."""

    steps: int | None
    until_time: float | None
    until: str | None
    timeout: float | None
    realtime: float | None
    assertions: Sequence[str]
    reports: Sequence[str]
    scheduled: Sequence[Scheduled]
    answers: Any


@dataclass(frozen=True)
class ResultFiles:
    """The files that a run is asked to write."""

    csv: Path | None
    junit: Path | None
    world: Path | None
    coverage: Path | None
    record: Path | None

    @property
    def by_option(self) -> dict[str, Path]:
        options = {
            "--csv": self.csv,
            "--junit": self.junit,
            "--export-world": self.world,
            "--coverage": self.coverage,
            "--record": self.record,
        }
        return {option: path for option, path in options.items() if path}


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
    with clean_exit(as_json) as interruptions:
        launch = launch_options.launch(model, as_run)
        plan = RunPlan(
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
        files = ResultFiles(csv, junit, export_world, coverage, record)
        status = _run(launch, plan, files, as_json, interruptions)
    raise typer.Exit(status)


def _run(
    launch: Launch, plan: RunPlan, files: ResultFiles, as_json: bool, interruptions: Interruptions
) -> int:
    stdout = sys.stdout
    attempts = Attempts()
    saved = None
    wanted = files.by_option | ({"--json": STANDARD_OUTPUT} if as_json else {})
    check_results(wanted)
    terminal = Terminal(sys.stderr if STANDARD_OUTPUT in wanted.values() else stdout, plan.steps)
    # With probes, a time-out can say where the model was.
    is_inside_step = any(each.mark or each.frame is not None for each in plan.scheduled)
    has_probes = bool(files.coverage or plan.timeout or is_inside_step)
    launch = replace(
        launch, probes=has_probes, coverage=bool(files.coverage), notes_files=bool(files.by_option)
    )
    with api.load(launch, [terminal]) as session:
        terminal.announce(session)
        _prepare(session, plan, files)

        def inputs() -> set[Path]:
            return session.inputs(*plan.reports) if files.by_option else set()

        def protect_inputs() -> None:
            refuse_overwrites(files.by_option, inputs())

        protect_inputs()
        started = time.monotonic()
        with ExitStack() as recording:
            if files.csv:
                table = run_results.open_csv(files.csv, attempts, inputs)
                recording.enter_context(run_results.writing_rows(session, table, plan.reports))
            try:
                stop = _run_to_end(session, plan, terminal, protect_inputs)
            except NldebugError as error:
                if not isinstance(error, BadInput):  # The model is beyond halting.
                    recording.close()
                raise
            interruptions.finish_first()
            with attempts.writing():
                recording.close()
        if files.world:
            with attempts.result("--export-world", files.world, inputs()) as path:
                session.export_world(path)
        if files.coverage:
            with attempts.result("--coverage", files.coverage, inputs()) as path:
                run_results.write_coverage(session, path)
        if files.record:
            with attempts.result("--record", files.record, inputs()) as path:
                session.save(path)
                saved = None if files.record == STANDARD_OUTPUT else path
        else:
            saved = _record_for_ci(session, stop, files, terminal)
        with session.time_limit(plan.timeout):
            stop, values = _final_reports(session, stop, plan.reports)
        stop = _close_files(session, stop)
        if files.junit:
            with attempts.result("--junit", files.junit, inputs()) as path:
                run_results.write_junit(session, stop, time.monotonic() - started, path)
        if as_json:
            unwritten = as_error(attempts.error) if attempts.error else {}
            Terminal(stdout).say(json.dumps(run_results.as_json(session, stop, values) | unwritten))
        else:
            for expression, value in values.items():
                terminal.say(f"{expression} = {session.format(value)}")
        terminal.warn(_summary(session, stop))
        if saved:
            terminal.warn(f"Replay it with: nldebug replay {describe.quoted([str(saved)])}")
    if attempts.error:
        terminal.warn(f"nldebug: {attempts.error}")
        return attempts.error.exit_status
    if stop.failure:
        return 1
    return INTERRUPTED if stop.reason == "paused" else 0


def _prepare(session: Session, plan: RunPlan, files: ResultFiles) -> None:
    """Find every mistake in the options before the run, not after it."""
    session.timeout_option = plan.timeout
    session.preset_answers(plan.answers)
    for each in plan.scheduled:
        if plan.steps is not None and each.step > plan.steps:
            raise BadInput(f"--after `{each}` comes later than --steps {plan.steps}.")
    if files.world and not session.can(SupportsExport):
        raise BadInput("--export-world is only for NetLogo models.")
    if files.coverage and not session.can(SupportsStatements):
        raise BadInput("--coverage is only for NetLogo models. For Python, use coverage.py.")
    for option, expressions in (("--assert", plan.assertions), ("--report", plan.reports)):
        for expression in expressions:
            try:
                if option == "--assert":
                    session.require(expression)
                else:
                    with suppress(HasEffects):  # At the end there is no run left to change.
                        session.validate(expression)
            except BadInput as error:
                named = "" if f"`{expression}`" in str(error) else f" `{expression}`"
                raise BadInput(f"{option}{named}: {error}") from None


def _record_for_ci(
    session: Session, stop: Stop, files: ResultFiles, terminal: Terminal
) -> Path | None:
    """In CI nobody can ask for a replay file after the failure, so one is written anyway."""
    if not stop.failure or os.environ.get("CI", "false").lower() in ("", "0", "false"):
        return None
    name = re.sub(r"\W+", "-", Path(session.launch.model).stem)
    path = Path(f"{name}-seed-{session.seed}.nlreplay")
    try:
        refuse_overwrites(files.by_option | {"Saving to": path}, [])
        session.save(path)
    except NldebugError as error:
        terminal.warn(f"nldebug: no replay file was written. {error}")
        return None
    return path


def _run_to_end(
    session: Session, plan: RunPlan, terminal: Terminal, protect_inputs: Callable[[], None]
) -> Stop:
    @cache
    def after_setup() -> None:
        protect_inputs()  # Most models have read their data by now.

    def run_for(steps: int | None) -> Stop:
        after_setup()
        return session.run(
            steps, until=plan.until, until_time=plan.until_time, realtime=plan.realtime
        )

    try:
        with session.time_limit(plan.timeout):
            return Schedule(session, plan.scheduled, run_for, terminal.say).follow(plan.steps)
    except RunFailed as failed:
        return failed.stop
    except KeyboardInterrupt:
        return replace(session.last_stop, reason="paused")


def _final_reports(
    session: Session, stop: Stop, reports: Sequence[str]
) -> tuple[Stop, dict[str, Any]]:
    """A report that fails is left out, and fails a run that had not failed already."""
    values = {}
    for expression in reports:
        try:
            values[expression] = session.evaluate(expression, allow_effects=True)
        except BadInput:
            raise
        except KeyboardInterrupt:
            return stop if stop.failure else replace(stop, reason="paused"), values
        except NldebugError as error:
            if stop.failure is None and stop.reason != "paused":
                stop = failed_in(expression, error, stop)
                stop = replace(stop, expression=expression, reported=list(values))
    return stop, values


def _close_files(session: Session, stop: Stop) -> Stop:
    """The model's last lines reach the disk only now, which fails the run if they do not."""
    try:
        session.close_files()
    except WriteFailed as error:
        if stop.failure is None:
            return replace(stop, reason="error", failure=error.failure)
    return stop


def _summary(session: Session, stop: Stop) -> str:
    if stop.failure:
        return f"{session.explain(stop)}\nDebug it with:  {session.repeat_command(stop, 'debug')}"
    if stop.reason in ("steps", "paused"):
        verb = "Stopped" if stop.reason == "steps" else "Interrupted"
        return f"{verb} at {describe.moment(stop.step, stop.time)}."
    return session.explain(stop)
