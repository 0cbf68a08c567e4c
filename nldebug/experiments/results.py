"""The files that an experiment writes. None takes an older file's place until it is complete."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from nldebug.errors import BadInput
from nldebug.experiments import summary
from nldebug.experiments.behaviorspace.results import (
    Table,
    write_lists,
    write_spreadsheet,
    write_stats,
)
from nldebug.experiments.messages import ExperimentSpec, Outcome
from nldebug.experiments.store import Store
from nldebug.experiments.tidy import TidyTable
from nldebug.junit import Case, write_junit
from nldebug.outputs import (
    STANDARD_OUTPUT,
    check_writable,
    put_in_place,
    refuse_overwrites,
    replacing,
)
lazy from nldebug.experiments import plots

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Files:
    """The results files that were asked for, by option."""

    csv: Path | None = None
    table: Path | None = None
    spreadsheet: Path | None = None
    stats: Path | None = None
    lists: Path | None = None
    summary: Path | None = None
    junit: Path | None = None
    plot: Path | None = None

    @property
    def named(self) -> dict[str, Path]:
        return {option: path for option, path in vars(self).items() if path}

    @property
    def use_standard_output(self) -> bool:
        return STANDARD_OUTPUT in self.named.values()

    @property
    def progress(self) -> Path | None:
        """Where the outcomes are kept until the results are written: beside the first of those."""
        first = next(filter(_is_plain_file, self.named.values()), None)
        return first and _beside(first, ".progress")

    @property
    def staging(self) -> Path | None:
        """Where the runs keep the files that they write, until their turn."""
        return self.progress and _beside(self.progress, "-files")

    @property
    def all_written(self) -> dict[str, Path]:
        """The results and the files beside them, each under the words that asked for it."""
        written = {f"--{option}": path for option, path in self.named.items()}
        for option in ("csv", "table"):
            if (path := self.named.get(option)) and _is_plain_file(path):
                written[f"--{option}'s partial file"] = _beside(path, ".partial")
        if self.progress:
            written["The progress file"] = self.progress
            written["The progress file's log"] = _beside(self.progress, "-wal")
        return written

    def check(self, inputs: Iterable[Path]) -> None:
        refuse_overwrites(self.all_written, inputs)
        for option, path in self.named.items():
            if path != STANDARD_OUTPUT:
                check_writable(path)
            elif option in ("junit", "plot"):
                raise BadInput(f"--{option} needs the name of a file.")
        if self.plot and self.plot.suffix.lower() not in PLOT_SUFFIXES:
            raise BadInput(f"--plot needs a name that ends in {', '.join(PLOT_SUFFIXES)}.")


@contextmanager
def streaming(files: Files, spec: ExperimentSpec) -> Iterator[Callable[[Sequence[Outcome]], None]]:
    """Gives the way to add runs, in order, to the files that grow as the experiment goes."""
    with ExitStack() as stack:
        streams: list[tuple[TextIO, TidyTable | Table]] = []
        for path, layout in ((files.csv, TidyTable), (files.table, Table)):
            if path:
                file = stack.enter_context(_growing(path))
                streams.append((file, layout(file, spec)))

        def add(outcomes: Sequence[Outcome]) -> None:
            for file, writer in streams:
                for outcome in outcomes:
                    writer.add(outcome)
                file.flush()

        yield add


def write_rest(files: Files, spec: ExperimentSpec, store: Store, confidence: float) -> None:
    """The files that need every run."""
    design = spec.design
    for path, write in (
        (files.spreadsheet, write_spreadsheet),
        (files.stats, write_stats),
        (files.lists, write_lists),
    ):
        if path:
            with _whole(path) as file:
                write(file, spec, store)
    if files.summary:
        with _whole(files.summary) as file:
            summary.write_summary(file, design, store, confidence)
    if files.junit:
        suite = spec.launch.model + (f": {design.saved_as}" if design.saved_as else "")
        write_junit(files.junit, suite, map(_case, store))
    if files.plot:
        most = plots.MOST_MARKS if design.only_at_end else plots.MOST_LINES
        series = summary.summarise(design, store, confidence)
        shown = list(islice(series, (most + 1) * len(design.metrics)))
        with replacing(files.plot) as draft:
            plots.write_plot(draft, design, shown, confidence)


def _case(outcome: Outcome) -> Case:
    fault = outcome.fault
    why = (fault.message, fault.explanation) if fault else ()
    return Case(outcome.title, outcome.seconds, outcome.reason, *why)


def _is_plain_file(path: Path) -> bool:
    return path != STANDARD_OUTPUT and (path.is_file() or not path.exists())


def _beside(path: Path, suffix: str) -> Path:
    place = path.resolve()
    return place.with_name(place.name + suffix)


def _opened(path: Path) -> TextIO:
    return path.open("w", newline="", encoding="utf-8", errors="backslashreplace")


@contextmanager
def _whole(path: Path) -> Iterator[TextIO]:
    if path == STANDARD_OUTPUT:
        yield sys.stdout
    else:
        with replacing(path) as draft, _opened(draft) as file:
            yield file


@contextmanager
def _growing(path: Path) -> Iterator[TextIO]:
    """Written as `NAME.partial`, which can be read meanwhile, and stays after an interruption."""
    if not _is_plain_file(path):
        with _whole(path) as file:
            yield file
        return
    partial = _beside(path, ".partial")
    try:
        with _opened(partial) as file:
            yield file
    except OSError:
        partial.unlink(missing_ok=True)  # It may end in half a row.
        raise
    put_in_place(partial, path.resolve())
