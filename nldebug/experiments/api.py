"""Experiments from Python."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

lazy import pandas as pd

from nldebug.api import choose_seed
from nldebug.debugger.arguments import texts
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput, NldebugError
from nldebug.experiments import planning, tidy
from nldebug.experiments import summary as summaries
from nldebug.experiments.listener import ExperimentListener, ExperimentResult
from nldebug.experiments.messages import Outcome
from nldebug.experiments.options import Options
from nldebug.experiments.results import Files
from nldebug.experiments.runner import run_experiment

PathLike = str | os.PathLike[str]
MOST_FAILURES_EXPLAINED = 5


class ExperimentFailed(NldebugError):
    """Some runs failed. `frame` holds the results all the same, and `failures` those runs."""

    def __init__(self, frame: pd.DataFrame, failures: Sequence[Outcome], runs: int) -> None:
        lines = [f"{len(failures):,} of {runs:,} runs failed."]
        lines += map(explained, failures[:MOST_FAILURES_EXPLAINED])
        super().__init__("\n\n".join(lines))
        self.frame = frame
        self.failures = failures


def explained(outcome: Outcome) -> str:
    assert outcome.fault is not None
    return f"Failed: {outcome.title}\n{outcome.fault.explanation}"


class PrintingListener(ExperimentListener):
    """Prints the model's output, and warnings to standard error."""

    def printed(self, text: str) -> None:
        sys.stdout.write(text)

    def warn(self, text: str) -> None:
        print(f"nldebug: {text}", file=sys.stderr)


class _DataFrameListener(PrintingListener):
    """Makes the DataFrame of the results, also after an interruption."""

    def __init__(self, summary: bool, confidence: float) -> None:
        self._summary = summary
        self._confidence = confidence
        self.so_far: pd.DataFrame | None = None

    def interrupted(self, so_far: ExperimentResult) -> None:
        self.so_far = self.frame(so_far)

    def frame(self, done: ExperimentResult) -> pd.DataFrame:
        design = done.spec.design
        if self._summary:
            series = summaries.summarise(design, done.store, self._confidence)
            rows = [row for each in series for row in summaries.records(design, each)]
        else:
            rows = [row for outcome in done.store for row in tidy.records(design, outcome)]
        frame = pd.DataFrame(rows, columns=(summaries if self._summary else tidy).header(design))
        frame.attrs.update([("engine", done.spec.about.engine), *done.spec.about.versions.items()])
        return frame


def experiment(
    model: PathLike,
    name: str | None = None,
    *,
    setup_file: PathLike | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    repetitions: int | None = None,
    seed: int | None = None,
    seeds: Iterable[int] | None = None,
    steps: int | None = None,
    until_time: float | None = None,
    until: str | None = None,
    reports: Sequence[str] = (),
    every: float | None = None,
    when: str | None = None,
    final: bool = False,
    assertions: Sequence[str] = (),
    timeout: float | None = None,
    settings: Mapping[str, Any] | None = None,
    setup: str | None = None,
    go: str | None = None,
    engine: Literal["auto", "netlogo", "builtin"] = "auto",
    netlogo_home: PathLike | None = None,
    netlogo_version: str | None = None,
    classic: bool = False,
    parallel: bool = False,
    reseed: bool = False,
    update_plots: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    send: Sequence[PathLike] = (),
    files: Mapping[str, PathLike] | None = None,
    resume: bool = True,
    fail_fast: bool = False,
    summary: bool = False,
    confidence: float = 0.95,
    check: bool = True,
) -> pd.DataFrame:
    """Run an experiment, and give a row for each measurement, or with `summary` their summary.

    The options are those of `nldebug experiment`. `files` maps its output options to paths, as in
    `{"table": "table.csv"}`. If a run fails, ExperimentFailed is raised at the end; with
    `check=False` only the column `reason` tells. After Ctrl-C, the KeyboardInterrupt has the
    finished runs as its `frame`.
    """
    home, setup_path = (None if each is None else Path(each) for each in (netlogo_home, setup_file))
    launch = Launch(
        model=os.fspath(model),
        seed=choose_seed(seed),
        settings=dict(settings or {}),
        engine=engine,
        netlogo_home=home,
        setup=setup,
        go=go,
        classic=classic,
        parallel=parallel,
        reseed=reseed,
        netlogo_version=netlogo_version,
    )
    request = planning.Request(
        name=name,
        setup_file=setup_path,
        vary={variable: _values(variable, values) for variable, values in (vary or {}).items()},
        repetitions=repetitions,
        seeds=None if seeds is None else _values("seeds", seeds),
        steps=steps,
        until_time=until_time,
        until=until,
        reports=texts(reports),
        every=every,
        when=when,
        final=final,
        assertions=texts(assertions),
        timeout=timeout,
        update_plots=update_plots,
    )
    if unknown := set(files or {}) - set(vars(Files())):
        raise BadInput(f"There is no results file {min(unknown)}: use {', '.join(vars(Files()))}.")
    written = Files(**{kind: Path(path) for kind, path in (files or {}).items()})
    written.check([setup_path] if setup_path else [])
    is_summarised = summary or bool(written.summary or written.plot)
    spec = planning.spec_for(
        launch, planning.design_for(launch, request, is_summarised=is_summarised)
    )
    sent = [Path(each) for each in send]
    options = Options(
        written, threads, scheduler, sent, resume, seed is not None, fail_fast, confidence
    )
    data_frames = _DataFrameListener(summary, confidence)
    try:
        with run_experiment(spec, options, data_frames) as done:
            frame = data_frames.frame(done)
            failures = list(done.store.failed()) if check else []
            runs = len(done.store)
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["frame"] = data_frames.so_far
        interrupt.add_note("The runs that had ended are in this exception's `frame`.")
        raise
    if failures:
        raise ExperimentFailed(frame, failures, runs)
    return frame


def _values(name: str, values: Any) -> Sequence[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise BadInput(f"{name} needs a list of values, not {values!r}.")
    if isinstance(values, range):
        return values
    return list(values.tolist() if hasattr(values, "tolist") else values)
