"""The table of `--csv`: one header line, and one row for each measurement."""

import csv
import json
from collections.abc import Iterator
from typing import Any, TextIO

from nldebug.experiments.design import Design
from nldebug.experiments.messages import ExperimentSpec, Outcome
from nldebug.outputs import cell

_FIXED_COLUMNS = ("run", "seed", "step", "time", "reason")


def columns(design: Design) -> tuple[list[str], list[str]]:
    """The parameters' and the metrics' column names. One that is taken gets a number."""
    taken = list(_FIXED_COLUMNS)
    for name in (*design.parameters, *design.metrics):
        numbered = (f"{name}.{count}" for count in range(1, len(taken) + 2))
        taken.append(next(each for each in (name, *numbered) if each not in taken))
    names = taken[len(_FIXED_COLUMNS) :]
    return names[: len(design.parameters)], names[len(design.parameters) :]


def header(design: Design) -> list[str]:
    parameters, metrics = columns(design)
    return ["run", "seed", *parameters, "step", "time", *metrics, "reason"]


def records(design: Design, outcome: Outcome) -> Iterator[list[Any]]:
    """A run that measured nothing still has a row, which holds its seed and how it ended."""
    start = [outcome.number, outcome.seed, *map(outcome.settings.get, design.parameters)]
    unmeasured = [(outcome.steps, outcome.time, [None] * len(design.metrics))]
    for step, time, values in outcome.rows or unmeasured:
        yield [*start, step, time, *values, outcome.reason]


def text(value: Any) -> Any:
    if value is None or type(value) in (int, float):
        return value
    return cell(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class TidyTable:
    """Writes the table of `--csv`, as the runs come."""

    def __init__(self, file: TextIO, spec: ExperimentSpec) -> None:
        self._design = spec.design
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow(map(cell, header(spec.design)))

    def add(self, outcome: Outcome) -> None:
        self._writer.writerows(map(text, record) for record in records(self._design, outcome))
