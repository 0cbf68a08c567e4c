"""Refusing repetitions that cannot differ, because the model overrides their seeds."""

import threading
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from nldebug.debugger.capabilities import SupportsOwnGenerators, SupportsSeedChecks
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


def refuse_identical_repetitions(spec: ExperimentSpec, open_target: Opener) -> None:
    """Raise BadInput if the seed makes no difference. `open_target` gives a freshly opened one."""
    if not _has_repetitions(spec.design):
        return
    target = open_target(spec.launch_of(next(spec.design.runs(spec.launch.seed))))
    if not isinstance(target, SupportsSeedChecks) or not target.may_fix_seed():
        return
    findings = []
    for settings in _combinations(spec.design):
        finding = _Trial(spec, open_target, settings).judge()
        if finding and finding.fixes_shared_generator:
            raise _refusal(spec, open_target, finding)
        findings.append(finding)
    # A model with a seeded layout may be rightly deterministic where a sweep has no noise.
    if findings[0] and all(findings):
        raise _refusal(spec, open_target, findings[0])


@dataclass(frozen=True)
class _Finding:
    """Why the repetitions of one combination are identical."""

    places: Sequence[str]
    settings: dict[str, Any]
    fixes_shared_generator: bool


def _refusal(spec: ExperimentSpec, open_target: Opener, finding: _Finding) -> BadInput:
    """It advises `--reseed` only after trying that."""
    values = ", ".join(f"{name}={value}" for name, value in finding.settings.items())
    which = f" with {values}" if values else ""
    reseeded = replace(spec, launch=replace(spec.launch, reseed=True))
    advice = "Remove that, or give --reseed to seed again after setup."
    if spec.launch.reseed or _Trial(reseeded, open_target, finding.settings).judge():
        advice = "Remove that. Seeding again after setup makes no difference to this model."
    return BadInput(
        f"The repetitions{which} cannot differ: every seed gives the same run, because of "
        f"{' and '.join(finding.places[:MOST_PLACES])}. {advice}"
    )


@dataclass(frozen=True)
class _State:
    """A model's world and generators at one moment."""

    world: str
    generators: Sequence[object]
    """The states of those that the run's seed sets."""
    own_generators: Set[object]

    @classmethod
    def of(cls, target: SupportsSeedChecks) -> _State:
        return cls(target.world_digest(), target.generator_states(), _own_generators(target))

    def agreement(self, other: _State) -> list[bool]:
        """For each of the generators that the seed sets, whether its state is the same."""
        return [a == b for a, b in zip(self.generators, other.generators, strict=True)]


class _Trial:
    """Tries one combination of values with several seeds."""

    def __init__(self, spec: ExperimentSpec, open_target: Opener, settings: dict[str, Any]) -> None:
        self._spec = spec
        self._open_target = open_target
        self._settings = settings
        self._seeds = _seeds(spec)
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
        design = self._spec.design
        expressions = [*design.metrics, design.until or "", design.metric_condition or ""]
        may_vary_later = target.may_vary_later(expressions)
        second = self._set_up(2)
        if first.world != second.world:
            return None
        if may_vary_later or self._spec.launch.reseed:
            outcome = self._run(1, first, second)
            if outcome is None or outcome != self._run(2, second, first):
                return None
        if any(self._set_up(number).world != first.world for number in range(3, SEEDS_TRIED + 1)):
            return None
        return _Finding(places, self._settings, any(first.agreement(second)))

    def _open(self, number: int) -> SupportsSeedChecks:
        run = Run(number, self._seeds[number - 1], self._settings)
        self._target = self._open_target(self._spec.launch_of(run))
        return cast(SupportsSeedChecks, self._target)

    def _set_up(self, number: int) -> _State:
        target = self._open(number)
        self._in_time(cast(Target, target).reset)
        return _State.of(target)

    def _run(self, number: int, start: _State, other_start: _State) -> object | None:
        """All that a run gives. None as soon as it draws on a generator that follows the seed."""
        target = self._open(number)

        is_fixed = start.agreement(other_start)
        following_seed = start.own_generators - other_start.own_generators
        next_search = 1

        def has_drawn() -> bool:
            nonlocal next_search
            steps = cast(Target, target).steps
            if following_seed and steps >= next_search:
                next_search = 2 * steps  # Finding them takes a walk over the whole model.
                if not following_seed <= _own_generators(target):
                    return True
            states = zip(is_fixed, start.generators, target.generator_states(), strict=True)
            return any(not fixed and before != now for fixed, before, now in states)

        run = SingleRun(cast(Target, target), is_late=lambda: self._is_late or has_drawn())
        rows = self._in_time(lambda: repr(list(MetricRecorder(self._spec, run).rows())))
        end = _State.of(target)
        if has_drawn() or not following_seed <= end.own_generators:
            return None
        return (
            rows,
            end.world,
            end.own_generators - following_seed,
            [s for s, fixed in zip(end.generators, is_fixed, strict=True) if fixed],
        )

    def _in_time[T](self, task: Callable[[], T]) -> T:
        """The experiment's time limit holds for a trial too."""
        if self._spec.design.timeout is None:
            return task()
        timer = threading.Timer(min(self._spec.design.timeout, threading.TIMEOUT_MAX), self._halt)
        timer.start()
        try:
            return task()
        finally:
            timer.cancel()
            timer.join()

    def _halt(self) -> None:
        self._is_late = True
        cast(Target, self._target).halt()


def _own_generators(target: SupportsSeedChecks) -> Set[object]:
    if isinstance(target, SupportsOwnGenerators):
        return target.own_generator_states()
    return frozenset()


def _has_repetitions(design: Design) -> bool:
    seeds = (values for part in design.parts() for name, values in part.items() if _is_seed(name))
    return design.repetitions > 1 or any(len(values) > 1 for values in seeds)


def _seeds(spec: ExperimentSpec) -> list[int]:
    """The experiment's own first, so that the verdict is about its runs."""
    given = [values for name, values in spec.design.parts()[0].items() if _is_seed(name)]
    own = spec.design.seeds or next(iter(given), [spec.launch.seed])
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
