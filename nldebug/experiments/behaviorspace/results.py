"""Results in BehaviorSpace's four layouts: table, spreadsheet, statistics and lists."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import reduce
from itertools import chain
from typing import Any, TextIO

from nldebug.experiments.behaviorspace.runs import BOUNDS, DIMENSIONS
from nldebug.experiments.messages import ExperimentSpec, Outcome
from nldebug.experiments.store import Group, Store, transposed
from nldebug.experiments.sweeps import shown
from nldebug.netlogo.language.numbers import double_text
from nldebug.netlogo.language.values import written
from nldebug.outputs import cell

FEWEST_FOR_DEVIATION = 3


class Table:
    """A row for each measurement, written as the runs come."""

    def __init__(self, file: TextIO, spec: ExperimentSpec) -> None:
        self._file = file
        self._variables = spec.design.variables
        _heading(file, spec, "Table")
        _line(file, ["[run number]", *self._variables, "[step]", *spec.design.metrics])

    def add(self, outcome: Outcome) -> None:
        start = _joined([outcome.number, *_settings(outcome.settings, self._variables)])
        rows = (f"{start},{_joined([row.step, *row.values])}\n" for row in outcome.rows)
        self._file.writelines(rows)


def write_spreadsheet(file: TextIO, spec: ExperimentSpec, store: Store) -> None:
    """A block of columns for each run."""
    design = spec.design
    runs = len(store)
    width = 1 + len(design.metrics)
    names = _joined(["[step]", *design.metrics])
    over_time = bool(design.metrics) and not design.only_at_end
    labels = ["[run number]", *design.variables]
    labels += ["[reporter]", "[final]", "[min]", "[max]", "[mean]"] if over_time else []

    def summary(outcome: Outcome) -> Iterator[str]:
        yield _joined([outcome.number] * width)
        for value in _settings(outcome.settings, design.variables):
            yield _quoted(value) + "," * (width - 1)
        if over_time:
            yield names
            rows = [[row.step, *row.values] for row in outcome.rows]
            columns = [[row[place] for row in rows] for place in range(width)]
            yield from (",".join(measure(each) for each in columns) for measure in _MEASURES)
        yield _joined([outcome.steps] * width)

    def data(outcome: Outcome) -> list[str]:
        return [_joined([row.step, *row.values]) for row in outcome.rows]

    def write_row(label: str, blocks: Iterable[tuple[int, str]]) -> None:
        file.write(label)
        filled = 0
        for place, text in blocks:
            file.write("," * (width * (place - filled) + 1) + text)
            filled = place + 1
        file.write("," * (width * (runs - filled)) + "\n")

    _heading(file, spec, "Spreadsheet")
    summaries = transposed(list(summary(outcome)) for outcome in store)
    for label, blocks in zip([*labels, "[total steps]"], summaries, strict=False):
        write_row(_quoted(label), blocks)
    if design.metrics:
        file.write("\n")
        title = "[all run data]" if over_time else "[final value]"
        write_row(_quoted(title), ((place, names) for place in range(runs)))
        for blocks in transposed(map(data, store)):
            write_row("", blocks)
        if design.metric_condition and not design.every_step:
            write_row("", ())


def write_stats(file: TextIO, spec: ExperimentSpec, store: Store) -> None:
    """Mean and standard deviation over the repetitions, of metrics that are numbers or lists."""
    design = spec.design
    kinds: list[set[str]] = [set() for _ in design.metrics]
    for row in chain.from_iterable(outcome.rows for outcome in store):
        for seen, value in zip(kinds, row.values, strict=True):
            seen.add(_kind(value))
    places = [place for place, seen in enumerate(kinds) if seen in ({"number"}, {"list"}, set())]
    titles = [f"({what}) {design.metrics[place]}" for place in places for what in ("mean", "std")]
    _heading(file, spec, "Stats")
    _line(file, [*design.variables, "[step]", *titles])
    for group in store.groups(by_seed=True):
        settings = _settings(group.settings, design.variables)
        for step, by_metric in sorted(_moments(group, places).items()):
            cells: list[Any] = []
            for place in places:
                for figures in by_metric[place]:
                    listed = (each if each == "N/A" else double_text(each) for each in figures)
                    cells.append(f"[{' '.join(listed)}]" if "list" in kinds[place] else figures[0])
            _line(file, [*settings, step, *cells])


def write_lists(file: TextIO, spec: ExperimentSpec, store: Store) -> None:
    """A row for each measurement that is a list, with a column for each item."""
    design = spec.design

    def lists() -> Iterator[tuple[list[Any], list[Any]]]:
        for outcome in store:
            settings = _settings(outcome.settings, design.variables)
            for place, metric in enumerate(design.metrics):
                for row in outcome.rows:
                    if isinstance(row.values[place], list):
                        items = list(_flattened(row.values[place])) or [""]
                        yield [metric, outcome.number, *settings, row.step], items

    longest = max((len(items) for _, items in lists()), default=0)
    numbered = [f"[{place}]" for place in range(longest if longest > 1 else 0)]
    _heading(file, spec, "Lists")
    _line(file, ["[reporter]", "[run number]", *design.variables, "[step]", *numbered])
    for start, items in lists():
        _line(file, [*start, *items])


def text_of(value: Any) -> str:
    """As NetLogo prints a value: strings have no quotes, even inside a list."""
    if isinstance(value, list):
        return f"[{' '.join(map(text_of, value))}]"
    if type(value) is int:
        return str(value)
    return value if isinstance(value, str) else written(value)


def _quoted(value: Any) -> str:
    text = cell(value) if isinstance(value, str) else text_of(value)
    return '"' + text.replace('"', '""') + '"'


def _joined(values: Iterable[Any]) -> str:
    return ",".join(map(_quoted, values))


def _line(file: TextIO, values: Iterable[Any]) -> None:
    file.write(_joined(values) + "\n")


def _settings(settings: Mapping[str, Any], variables: Sequence[str]) -> list[Any]:
    return [settings.get(name, "") for name in variables]


def _heading(file: TextIO, spec: ExperimentSpec, layout: str) -> None:
    version = spec.about.versions.get("netlogo")
    now = datetime.now().astimezone()
    made_by = f"NetLogo {version}" if version else "nldebug"
    sizes = {n: shown(v) for n, v in spec.launch.settings.items() if n.lower() in DIMENSIONS}
    _line(file, [f"BehaviorSpace results ({made_by})", f"{layout} version 2.0"])
    _line(file, [spec.launch.model])
    _line(file, [spec.design.saved_as or ""])
    _line(file, [f"{now:%m/%d/%Y %H:%M:%S}:{now.microsecond // 1000:03} {now:%z}"])
    _line(file, BOUNDS)
    _line(file, spec.special_variables.edges(sizes))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        yield from chain.from_iterable(map(_flattened, value))
    else:
        yield value


def _kind(value: Any) -> str:
    if not all(map(_is_number, _flattened(value))):
        return "other"
    return "list" if isinstance(value, list) else "number"


def _extreme(choose: Callable[[list[float]], float]) -> Callable[[list[Any]], str]:
    def measure(column: list[Any]) -> str:
        numbers = list(filter(_is_number, column))
        return _quoted(choose(numbers)) if numbers else ""

    return measure


def _mean(column: list[Any]) -> str:
    if not column or not all(map(_is_number, column)):
        return ""
    # From Python 3.12 `sum` corrects its rounding, and would differ from Java in the last digit.
    return _quoted(reduce(operator.add, column, 0.0) / len(column))


_MEASURES: list[Callable[[list[Any]], str]] = [
    lambda column: _quoted(column[-1]) if column else "",
    _extreme(min),
    _extreme(max),
    _mean,
]


def _moments(group: Group, places: Sequence[int]) -> dict[int, dict[int, tuple[list[Any], ...]]]:
    """By step and metric: the mean and the population's deviation of each item."""
    found: dict[int, dict[int, tuple[list[Any], ...]]] = {}

    def numbers() -> Iterator[tuple[tuple[int, int, int], float]]:
        for row in chain.from_iterable(outcome.rows for outcome in group):
            found.setdefault(row.step, {place: ([], []) for place in places})
            for place in places:
                for item, number in enumerate(_flattened(row.values[place])):
                    yield (row.step, place, item), number

    counts: dict[tuple[int, int, int], int] = defaultdict(int)
    totals: dict[tuple[int, int, int], float] = defaultdict(float)
    squares: dict[tuple[int, int, int], float] = defaultdict(float)
    for key, number in numbers():
        counts[key] += 1
        totals[key] += number
    for key, number in numbers():
        distance = number - totals[key] / counts[key]
        squares[key] += distance * distance
    for key, count in sorted(counts.items()):
        means, deviations = found[key[0]][key[1]]
        means.append(totals[key] / count)
        enough = count >= FEWEST_FOR_DEVIATION
        deviations.append(math.sqrt(squares[key] / count) if enough else "N/A")
    return found
