"""The result of `nldebug run`, as JSON, CSV and JUnit."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nldebug.debugger.events import Event, Sampled, Stop
from nldebug.debugger.session import Session
from nldebug.errors import NldebugError
from nldebug.outputs import cell, replacing, xml_text


def as_json(session: Session, stop: Stop, reports: Mapping[str, Any]) -> dict[str, Any]:
    failure = stop.failure and asdict(stop.failure) | {
        "step": stop.step + (stop.abandoned == "step"),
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
def recording(session: Session, path: Path, reports: Sequence[str]) -> Iterator[None]:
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

    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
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
    from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

    kind = None if stop.failure is None else "failure" if stop.reason == "assertion" else "error"
    model, time = xml_text(session.launch.model), f"{seconds:.3f}"
    counts = {"failures": str(int(kind == "failure")), "errors": str(int(kind == "error"))}
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", counts, name=model, tests="1", time=time)
    case = SubElement(suite, "testcase", classname=model, name=f"seed {session.seed}", time=time)
    if kind and stop.failure:
        fault = SubElement(case, kind, type=stop.reason, message=xml_text(stop.failure.message))
        fault.text = xml_text(session.explain(stop))
    elif stop.reason == "paused":
        SubElement(case, "skipped", message="Interrupted.")
    indent(suites)
    with replacing(path) as draft:
        ElementTree(suites).write(draft, encoding="utf-8", xml_declaration=True)
