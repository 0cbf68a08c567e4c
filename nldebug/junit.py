"""JUnit reports, written case by case, so that any number of runs fits in memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
lazy import shutil
lazy import tempfile
lazy from xml.etree.ElementTree import Element, SubElement, indent, tostring
lazy from xml.sax.saxutils import quoteattr

from nldebug.outputs import replacing, xml_text


@dataclass(frozen=True)
class Case:
    """One run, as a test case of the report."""

    name: str
    seconds: float
    reason: str
    """As in results: why the run ended."""
    message: str | None = None
    """Set if it failed."""
    explanation: str = ""

    @property
    def verdict(self) -> Literal["failure", "error", "skipped"] | None:
        if self.message is None:
            return "skipped" if self.reason == "paused" else None
        return "failure" if self.reason == "assertion" else "error"


def write_junit(path: Path, suite: str, cases: Iterable[Case]) -> None:
    counts: Counter[str | None] = Counter()
    suite = xml_text(suite)
    seconds = 0.0
    with replacing(path) as draft, tempfile.TemporaryFile("w+", encoding="utf-8") as body:
        for case in cases:
            counts[case.verdict] += 1
            seconds += case.seconds
            names = {"classname": suite, "name": xml_text(case.name)}
            element = Element("testcase", names, time=f"{case.seconds:.3f}")
            if case.verdict == "skipped":
                SubElement(element, "skipped", message="Interrupted.")
            elif case.verdict:
                details = {"type": case.reason, "message": xml_text(case.message or "")}
                SubElement(element, case.verdict, details).text = xml_text(case.explanation)
            indent(element, level=2)
            body.write(f"    {tostring(element, 'unicode')}\n")
        body.seek(0)
        with draft.open("w", encoding="utf-8") as file:
            file.write(
                f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n'
                f'  <testsuite name={quoteattr(suite)} tests="{counts.total()}" '
                f'failures="{counts["failure"]}" errors="{counts["error"]}" '
                f'skipped="{counts["skipped"]}" time="{seconds:.3f}">\n'
            )
            shutil.copyfileobj(body, file)
            file.write("  </testsuite>\n</testsuites>\n")
