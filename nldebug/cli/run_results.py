"""The result of `nldebug run`, as JSON, CSV, JUnit and LCOV."""

import csv
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from nldebug import junit
from nldebug.debugger.describe import failed_step
from nldebug.debugger.events import Event, Sampled, Stop
from nldebug.debugger.session import Session
from nldebug.errors import NldebugError
from nldebug.outputs import STANDARD_OUTPUT, Attempts, cell, replacing


def as_json(session: Session, stop: Stop, reports: Mapping[str, Any]) -> dict[str, Any]:
    failure = stop.failure and asdict(stop.failure) | {
        "step": failed_step(stop),
        "repeat": session.repeat_command(stop),
        "debug": session.repeat_command(stop, "debug"),
    }
    return {
        "engine": session.about.engine,
        **session.about.versions,
        "seed": session.seed,
        "steps": stop.step,
        "time": session.plain(stop.time),
        "reason": "interrupted" if stop.reason == "paused" else stop.reason,
        "reports": {name: session.plain(value) for name, value in reports.items()},
        "failure": failure,
    }


@contextmanager
def open_csv(
    path: Path, attempts: Attempts, inputs: Callable[[], Collection[Path]]
) -> Iterator[TextIO]:
    """For `--csv`, which is written before the run has shown all the files that it uses."""
    if path == STANDARD_OUTPUT:
        stdout = sys.stdout
        yield stdout
        stdout.flush()
        return
    with (
        replacing(path, lambda: attempts.sparing("--csv", path, inputs())) as draft,
        draft.open("w", newline="", encoding="utf-8") as file,
    ):
        yield file


@contextmanager
def writing_rows(
    session: Session, table: AbstractContextManager[TextIO], reports: Sequence[str]
) -> Iterator[None]:
    """Write a row for each step, as it comes."""
    faults: list[OSError] = []

    def text(value: Any) -> str:
        if isinstance(value, NldebugError):
            return ""
        if isinstance(value, int | float):
            return session.format(value)
        return cell(value if isinstance(value, str) else session.format(value))

    def write(event: Event) -> None:
        if isinstance(event, Sampled) and not faults:
            try:
                for sample in event.samples:
                    time = "" if sample.time is None else session.format(sample.time)
                    rows.writerow([sample.step, time, *map(text, sample.values[: len(reports)])])
            except OSError as fault:
                faults.append(fault)
                session.pause()

    with table as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["step", "time", *map(cell, reports)])
        unsubscribe = session.subscribe(write)
        try:
            # With no reports, a constant still gives a row for each step.
            session.sample(reports or ["0"], must_succeed=True)
            yield
        finally:
            unsubscribe()
        if faults:
            raise faults[0]


def write_junit(session: Session, stop: Stop, seconds: float, path: Path) -> None:
    why = (stop.failure.message, session.explain(stop)) if stop.failure else ()
    case = junit.Case(f"seed {session.seed}", seconds, stop.reason, *why)
    junit.write_junit(path, session.launch.model, [case])


def write_coverage(session: Session, path: Path) -> None:
    """The lines that ran, in LCOV's format."""
    ran = session.lines_run()
    rows = []
    for listing in session.listings():
        lines = sorted(listing.statement_lines)
        hit = ran[listing.name]
        rows += ["TN:", f"SF:{listing.path.resolve()}"]
        rows += [f"DA:{line},{int(line in hit)}" for line in lines]
        rows += [f"LF:{len(lines)}", f"LH:{len(hit)}", "end_of_record"]
    with replacing(path) as draft:
        draft.write_text("\n".join(rows) + "\n", encoding="utf-8")
