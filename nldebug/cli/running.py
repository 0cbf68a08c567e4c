"""`nldebug run`: running it, and saying how it went."""

import json
import os
import re
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from nldebug import api
from nldebug.cli import results
from nldebug.cli.endings import INTERRUPTED, Interruptions, as_error
from nldebug.cli.scheduling import Schedule, failed_in
from nldebug.cli.terminal import Terminal
from nldebug.debugger import describe
from nldebug.debugger.events import Stop
from nldebug.debugger.repeating import Scheduled
from nldebug.debugger.session import RunFailed, Session
from nldebug.debugger.statements import Statements
from nldebug.debugger.target import Exports, Launch
from nldebug.errors import BadInput, HasEffects, NldebugError
from nldebug.outputs import Attempts, check_writable


@dataclass(frozen=True)
class Plan:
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
class Files:
    csv: Path | None
    junit: Path | None
    world: Path | None
    coverage: Path | None
    record: Path | None


def run(
    launch: Launch, plan: Plan, files: Files, as_json: bool, interruptions: Interruptions
) -> int:
    stdout, attempts, saved = sys.stdout, Attempts(), None
    terminal = Terminal(sys.stderr if as_json else stdout, plan.steps)
    for path in filter(None, vars(files).values()):
        check_writable(path)
    # With probes, a time-out can say where the model was.
    is_inside_step = any(each.mark or each.frame is not None for each in plan.scheduled)
    has_probes = bool(files.coverage or plan.timeout or is_inside_step)
    launch = replace(launch, probes=has_probes, coverage=bool(files.coverage))
    with api.load(launch, [terminal]) as session:
        terminal.announce(session)
        _prepare(session, plan, files)
        started = time.monotonic()
        with ExitStack() as recording:
            if files.csv:
                recording.enter_context(results.recording(session, files.csv, plan.reports))
            try:
                stop = _outcome(session, plan, terminal)
            except NldebugError as error:
                if not isinstance(error, BadInput):  # The model is beyond halting.
                    recording.close()
                raise
            interruptions.finish_first()
            with attempts.writing():
                recording.close()
        if files.world:
            with attempts.writing():
                session.export_world(files.world)
        if files.coverage:
            with attempts.writing():
                results.write_coverage(session, files.coverage)
        with attempts.writing():
            saved = _record(session, stop, files.record, terminal)
        with session.time_limit(plan.timeout):
            stop, values = _final_reports(session, stop, plan.reports)
        if files.junit:
            with attempts.writing():
                results.write_junit(session, stop, time.monotonic() - started, files.junit)
        if as_json:
            unwritten = as_error(attempts.error) if attempts.error else {}
            Terminal(stdout).say(json.dumps(results.as_json(session, stop, values) | unwritten))
        else:
            for expression, value in values.items():
                terminal.say(f"{expression} = {session.format(value)}")
        terminal.warn(_summary(session, stop))
        if saved:
            terminal.warn(f"Replay it with: nldebug replay {describe.quoted([str(saved)])}")
    if attempts.error:
        terminal.warn(f"nldebug: {attempts.error}")
        return attempts.error.exit_status
    return 1 if stop.failure else INTERRUPTED if stop.reason == "paused" else 0


def _prepare(session: Session, plan: Plan, files: Files) -> None:
    """Find every mistake in the options before the run, not after it."""
    session.timeout_option = plan.timeout
    session.preset_answers(plan.answers)
    for each in plan.scheduled:
        if plan.steps is not None and each.step > plan.steps:
            raise BadInput(f"--after `{each}` comes later than --steps {plan.steps}.")
    if files.world and not session.can(Exports):
        raise BadInput("--export-world is only for NetLogo models.")
    if files.coverage and not session.can(Statements):
        raise BadInput("--coverage is only for NetLogo models. For Python, use coverage.py.")
    for option, expressions in (("--assert", plan.assertions), ("--report", plan.reports)):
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


def _outcome(session: Session, plan: Plan, terminal: Terminal) -> Stop:
    run = partial(session.run, until=plan.until, until_time=plan.until_time, realtime=plan.realtime)
    try:
        with session.time_limit(plan.timeout):
            return Schedule(session, plan.scheduled, run, terminal.say).follow(plan.steps)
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
                stop = replace(failed_in(expression, error, stop), expression=expression)
    return stop, values


def _summary(session: Session, stop: Stop) -> str:
    if stop.failure:
        return f"{session.explain(stop)}\nDebug it with:  {session.repeat_command(stop, 'debug')}"
    if stop.reason in ("steps", "paused"):
        verb = "Stopped" if stop.reason == "steps" else "Interrupted"
        return f"{verb} at {describe.moment(stop.step, stop.time)}."
    return session.explain(stop)
