"""Refusing repetitions that cannot differ, because the model overrides their seeds."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from nldebug.debugger.capabilities import SupportsSeedChecks
from nldebug.debugger.target import Launch, Target
from nldebug.errors import BadInput, NldebugError
from nldebug.experiments.design import SEED, Design, Run, seed_after
from nldebug.experiments.messages import ExperimentSpec
from nldebug.experiments.metrics import MetricRecorder
from nldebug.experiments.single_run import RunAborted, SingleRun

SEEDS_TRIED = 8
"""Before a refusal. Two seeds could leave the same world by chance."""
RUNS_FOR_A_TRIAL = 40
"""Beyond the first and the last, one combination is tried for so many runs of the experiment."""
MOST_PLACES = 3

type Opener = Callable[[Launch], Target]


def refuse_identical_repetitions(work: ExperimentSpec, open_target: Opener) -> None:
    """Raise BadInput if the seed makes no difference. `open_target` gives a freshly opened one."""
    if work.launch.reseed or not _has_repetitions(work.design):
        return
    target = open_target(work.launch_of(next(work.design.runs(work.launch.seed))))
    if not isinstance(target, SupportsSeedChecks) or not target.may_fix_seed():
        return
    findings = []
    for settings in _combinations(work.design):
        finding = _Trial(work, open_target, settings).judge()
        if finding and finding.fixes_shared_generator:
            raise finding.refusal()
        findings.append(finding)
    # A model with a seeded layout may be rightly deterministic where a sweep has no noise.
    if findings[0] and all(findings):
        raise findings[0].refusal()


@dataclass(frozen=True)
class _Finding:
    """Why the repetitions of one combination are identical."""

    places: Sequence[str]
    settings: dict[str, Any]
    fixes_shared_generator: bool

    def refusal(self) -> BadInput:
        values = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        which = f" with {values}" if values else ""
        return BadInput(
            f"The repetitions{which} cannot differ: every seed gives the same run, because of "
            f"{' and '.join(self.places[:MOST_PLACES])}. Remove that, or give --reseed to seed "
            "again after setup."
        )


@dataclass(frozen=True)
class _State:
    """A model's world and generators at one moment."""

    world: str
    generators: Sequence[object]

    @classmethod
    def of(cls, target: SupportsSeedChecks) -> _State:
        return cls(target.world_digest(), target.generator_states())


class _Trial:
    """Tries one combination of values with several seeds."""

    def __init__(self, work: ExperimentSpec, open_target: Opener, settings: dict[str, Any]) -> None:
        self._work = work
        self._open_target = open_target
        self._settings = settings
        self._seeds = _seeds(work)
        self._target: Target | None = None
        self._is_late = False

    def judge(self) -> _Finding | None:
        """None if the repetitions can differ. If a trial fails, the runs will report that."""
        with suppress(RunAborted, NldebugError):
            return self._judge()
        return None

    def _judge(self) -> _Finding | None:
        target = self._open(1)
        places = self._in_time(target.reset_finding_seeds)
        if not places:
            return None
        first = _State.of(target)
        design = self._work.design
        expressions = [*design.metrics, design.until or "", design.metric_condition or ""]
        may_vary_later = target.may_vary_later(expressions)
        second = self._set_up(2)
        if first.world != second.world:
            return None
        is_fixed = [a == b for a, b in zip(first.generators, second.generators, strict=True)]
        if may_vary_later:
            outcome = self._run(1, first, is_fixed)
            if outcome is None or outcome != self._run(2, second, is_fixed):
                return None
        if any(self._set_up(number).world != first.world for number in range(3, SEEDS_TRIED + 1)):
            return None
        return _Finding(places, self._settings, any(is_fixed))

    def _open(self, number: int) -> SupportsSeedChecks:
        run = Run(number, self._seeds[number - 1], self._settings)
        self._target = self._open_target(self._work.launch_of(run))
        return cast(SupportsSeedChecks, self._target)

    def _set_up(self, number: int) -> _State:
        target = self._open(number)
        self._in_time(cast(Target, target).reset)
        return _State.of(target)

    def _run(self, number: int, start: _State, is_fixed: Sequence[bool]) -> object | None:
        """All that a run gives. None as soon as it draws on a generator that follows the seed."""
        target = self._open(number)

        def has_drawn() -> bool:
            states = zip(is_fixed, start.generators, target.generator_states(), strict=True)
            return any(not fixed and before != now for fixed, before, now in states)

        course = SingleRun(cast(Target, target), is_late=lambda: self._is_late or has_drawn())
        rows = self._in_time(lambda: repr(list(MetricRecorder(self._work, course).rows())))
        if has_drawn():
            return None
        end = _State.of(target)
        return (
            rows,
            end.world,
            [s for s, fixed in zip(end.generators, is_fixed, strict=True) if fixed],
        )

    def _in_time[T](self, task: Callable[[], T]) -> T:
        """The experiment's time limit holds for a trial too."""
        if self._work.design.timeout is None:
            return task()
        timer = threading.Timer(min(self._work.design.timeout, threading.TIMEOUT_MAX), self._halt)
        timer.start()
        try:
            return task()
        finally:
            timer.cancel()
            timer.join()

    def _halt(self) -> None:
        self._is_late = True
        cast(Target, self._target).halt()


def _has_repetitions(design: Design) -> bool:
    seeds = (values for part in design.parts() for name, values in part.items() if _is_seed(name))
    return design.repetitions > 1 or any(len(values) > 1 for values in seeds)


def _seeds(work: ExperimentSpec) -> list[int]:
    """The experiment's own first, so that the verdict is about its runs."""
    given = [values for name, values in work.design.parts()[0].items() if _is_seed(name)]
    own = work.design.seeds or next(iter(given), [work.launch.seed])
    seeds = [int(each) for each in own[:SEEDS_TRIED]]
    seeds += [seed_after(seeds[0], offset) for offset in range(SEEDS_TRIED)]
    return list(dict.fromkeys(seeds))


def _combinations(design: Design) -> Iterator[dict[str, Any]]:
    """Each variable's first value, then its last, then others as the experiment's size allows."""
    parts = design.parts()
    others = design.run_count // RUNS_FOR_A_TRIAL // len(parts)
    for part in parts:
        varied = {name: values for name, values in part.items() if not _is_seed(name)}
        longest = max(map(len, varied.values()), default=1)
        for index in dict.fromkeys([0, longest - 1, *range(min(others + 1, longest))]):
            yield {name: values[min(index, len(values) - 1)] for name, values in varied.items()}


def _is_seed(name: str) -> bool:
    return name.lower() == SEED
