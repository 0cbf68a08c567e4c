"""`nldebug run`: headless, for scripts and CI."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from nldebug import api
from nldebug.cli import options, results
from nldebug.cli.coverage import write_coverage
from nldebug.cli.terminal import INTERRUPTED, Terminal, leaving_at_ctrl_c
from nldebug.debugger import describe
from nldebug.debugger.events import Stop
from nldebug.debugger.session import RunFailed, Session
from nldebug.debugger.statements import Statements
from nldebug.debugger.target import Exports
from nldebug.errors import BadInput, Failure, HasEffects, ModelError, NldebugError
from nldebug.outputs import check_writable


def run(
    model: options.Model,
    steps: Annotated[
        int | None, Option("--steps", metavar="N", min=0, help="End after this many steps.")
    ] = None,
    until_time: Annotated[
        float | None, Option("--until-time", metavar="T", help="End at this tick or time.")
    ] = None,
    until: Annotated[
        str | None, Option("--until", metavar="COND", help="End once this is true.")
    ] = None,
    timeout: Annotated[
        float | None, Option("--timeout", metavar="S", help="Fail after this many seconds.")
    ] = None,
    assertions: options.Assertions = None,
    reports: Annotated[
        list[str] | None, Option("--report", metavar="EXPR", help="Give its value at the end.")
    ] = None,
    realtime: Annotated[
        float | None, Option("--realtime", metavar="SCALE", help="Keep to real time times this.")
    ] = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    setup: options.Setup = None,
    go: options.Go = None,
    engine: options.Engine = options.EngineName.auto,
    netlogo_home: options.NetLogoHome = None,
    netlogo_version: options.NetLogoVersion = None,
    classic: options.Classic = False,
    as_run: options.AsRun = None,
    as_json: Annotated[
        bool, Option("--json", help="Print the result as one object, and nothing else.")
    ] = False,
    csv: Annotated[
        Path | None, Option("--csv", metavar="FILE", help="Write the reports of every step.")
    ] = None,
    junit: Annotated[
        Path | None, Option("--junit", metavar="FILE", help="Write a JUnit report.")
    ] = None,
    export_world: Annotated[
        Path | None, Option("--export-world", metavar="FILE", help="Write the final world.")
    ] = None,
    coverage: Annotated[
        Path | None, Option("--coverage", metavar="FILE", help="Write the lines that ran, as LCOV.")
    ] = None,
    record: options.Record = None,
) -> None:
    """Run a model to its end or to a limit, and check assertions on the way."""
    stdout, reports = sys.stdout, reports or []
    terminal = Terminal(sys.stderr if as_json else stdout, steps)
    with leaving_at_ctrl_c(), results.errors_as_json(as_json):
        launch = options.launch_from(
            model, engine, netlogo_home, seed, settings, setup, go, classic, netlogo_version, as_run
        )
        for path in filter(None, (csv, junit, export_world, coverage, record)):
            check_writable(path)
        # With probes, a time-out can say where the model was.
        launch = replace(launch, probes=bool(coverage or timeout), coverage=bool(coverage))
        session = api.load(launch, [terminal])
    with session:
        with results.errors_as_json(as_json):
            terminal.announce(session)
            _prepare(session, assertions or [], reports, export_world)
            if coverage and not session.can(Statements):
                raise BadInput(
                    "--coverage is only for NetLogo models. For Python, use coverage.py."
                )
            started, files, saved = time.monotonic(), results.Files(), None
            with ExitStack() as recording:
                if csv:
                    recording.enter_context(results.recording(session, csv, reports))
                limits: dict[str, Any] = {"until": until, "until_time": until_time}
                with session.time_limit(timeout):
                    stop = _outcome(session, session.reset)
                    if stop.reason == "reset":
                        stop = _outcome(
                            session, lambda: session.run(steps, realtime=realtime, **limits)
                        )
                with files.writing():
                    recording.close()
            if export_world:
                with files.writing():
                    session.export_world(export_world)
            if coverage:
                with files.writing():
                    write_coverage(session, coverage)
            with files.writing():
                saved = _record(session, stop, record, terminal)
            with session.time_limit(timeout):
                stop, values = _final_reports(session, stop, reports)
            if junit:
                with files.writing():
                    results.write_junit(session, stop, time.monotonic() - started, junit)
        if as_json:
            unwritten = results.error_as_json(files.error) if files.error else {}
            Terminal(stdout).say(json.dumps(results.as_json(session, stop, values) | unwritten))
        else:
            for expression, value in values.items():
                terminal.say(f"{expression} = {session.format(value)}")
        terminal.warn(_summary(session, stop))
        if saved:
            terminal.warn(f"Replay it with: nldebug replay {describe.quoted([str(saved)])}")
    if files.error:
        raise files.error
    raise typer.Exit(1 if stop.failure else INTERRUPTED if stop.reason == "paused" else 0)


def _prepare(
    session: Session, assertions: Sequence[str], reports: Sequence[str], export: Path | None
) -> None:
    """Find every mistake in the options before the run, not after it."""
    if export and not session.can(Exports):
        raise BadInput("--export-world is only for NetLogo models.")
    for option, expressions in (("--assert", assertions), ("--report", reports)):
        for expression in expressions:
            try:
                if option == "--assert":
                    session.require(expression)
                else:
                    with suppress(HasEffects):  # At the end there is no run left to change.
                        session.accept(expression)
            except BadInput as error:
                named = "" if f"`{expression}`" in str(error) else f" `{expression}`"
                raise BadInput(f"{option}{named}: {error}") from None


def _record(session: Session, stop: Stop, path: Path | None, terminal: Terminal) -> Path | None:
    """In CI nobody can ask for a replay file after the failure, so one is written anyway."""
    if path:
        session.save(path)
    elif stop.failure and os.environ.get("CI", "false").lower() not in ("", "0", "false"):
        name = re.sub(r"\W+", "-", Path(session.launch.model).stem)
        try:
            session.save(path := Path(f"{name}-seed-{session.seed}.nlreplay"))
        except NldebugError as error:
            terminal.warn(f"nldebug: no replay file was written. {error}")
            return None
    return path


def _outcome(session: Session, work: Callable[[], Stop]) -> Stop:
    try:
        return work()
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
        except NldebugError as error:
            failure = error.failure if isinstance(error, ModelError) else Failure(str(error))
            if stop.failure is None and stop.reason != "paused":
                failure = replace(failure, message=f"`{expression}` failed: {failure.message}")
                stop = replace(stop, reason="error", failure=failure)
    return stop, values


def _summary(session: Session, stop: Stop) -> str:
    if stop.failure:
        return f"{session.explain(stop)}\nDebug it with:  {session.repeat_command(stop, 'debug')}"
    if stop.reason in ("steps", "paused"):
        verb = "Stopped" if stop.reason == "steps" else "Interrupted"
        return f"{verb} at {describe.moment(stop.step, stop.time)}."
    return session.explain(stop)
