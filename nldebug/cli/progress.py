"""Many runs on a terminal: a bar of progress, with messages above it."""

import sys
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, Self, TextIO

lazy from rich import console, progress

from nldebug.cli.exit import exit_on_write_error, try_writing
from nldebug.experiments.listener import ExperimentListener
from nldebug.experiments.messages import ExperimentSpec


class Progress(ExperimentListener):
    """Shows a progress bar, if on a terminal. `output` takes what the model prints."""

    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._errors = sys.stderr
        self._bar: Any = None
        self._labels: Iterator[str] = repeat("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide()

    def began(self, spec: ExperimentSpec, workers: int, done: int) -> None:
        design = spec.design
        runs = spec.design.run_count
        named = "" if design.saved_as is None else f', experiment "{design.saved_as}"'
        seeds = f", seed {spec.launch.seed}" if spec.design.uses_first_seed else ""
        self.say(
            f"{next(self._labels)}{spec.launch.model}{named} on {spec.about.description}{seeds}: "
            f"{counted(runs, 'run')}, {counted(workers, 'worker')}"
        )
        if done:
            self.say(f"Resuming: {done:,} of them are done.")
        self.show("runs", runs, done)

    def show(self, unit: str, total: int, done: int = 0) -> None:
        self.hide()
        if self._errors.isatty():
            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                f"{unit},",
                progress.TimeRemainingColumn(),
                "left | Ctrl-C stops",
                console=console.Console(file=self._errors),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._task = self._bar.add_task("", total=total, completed=done)
            self._bar.start()

    def hide(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def progressed(self, done: int) -> None:
        if self._bar:
            self._bar.update(self._task, completed=done)

    def printed(self, text: str) -> None:
        self._write(self._output, text)

    def warn(self, text: str) -> None:
        self.say(f"nldebug: {text}")

    def say(self, text: str) -> None:
        self._write(self._errors, text + "\n")

    def _write(self, stream: TextIO, text: str) -> None:
        if self._bar and stream.isatty():
            self._bar.console.out(text.removesuffix("\n"), highlight=False)
        elif fault := try_writing(stream, text):
            exit_on_write_error(fault)


class ComparisonProgress(Progress):
    """A comparison's progress, with each side labelled A or B."""

    def __init__(self) -> None:
        super().__init__(sys.stderr)
        self._labels = iter(["A: ", "B: "])

    def paired(self, specs: Sequence[ExperimentSpec], steps: int) -> None:
        for label, spec in zip(self._labels, specs, strict=True):
            self.say(
                f"{label}{spec.launch.model} on {spec.about.description}, seed {spec.launch.seed}"
            )
        self.show("steps", steps)

    def printed(self, text: str) -> None:
        """What the models print is not shown."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join(
        "  ".join(map(str.ljust, row, widths, strict=False)).rstrip() + "\n" for row in rows
    )
