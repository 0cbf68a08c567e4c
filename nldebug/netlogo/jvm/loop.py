"""Many steps, with their guards and samples, in one job: leaving Java costs more than a step."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from nldebug.errors import Halted, ModelError
from nldebug.netlogo.jvm.conversion import to_java, to_python
from nldebug.netlogo.jvm.jobs import Jobs, Timeout
from nldebug.netlogo.language.numbers import LARGEST_WHOLE
from nldebug.netlogo.language.values import ValueHandle
from nldebug.netlogo.slices import SAVED_VALUE, Plan, SliceResult

_LIMIT, _BEGUN, _DONE, _SETTLED, _SEEN, _SAMPLES = (
    f"__nldebug-{name}" for name in ("limit", "begun", "done", "settled", "seen", "samples")
)


class Loop:
    """One slice of steps, as a NetLogo `while` loop whose counters Python can read and set."""

    def __init__(
        self, jobs: Jobs, plan: Plan, saved_values: Sequence[ValueHandle | None], steps: int | None
    ) -> None:
        self._jobs = jobs
        self._plan = plan
        self._saved_values = saved_values
        values: dict[str, Any] = {_LIMIT: steps or LARGEST_WHOLE, _SEEN: False, _SAMPLES: []}
        values |= {_BEGUN: 0, _DONE: 0, _SETTLED: 0}
        values |= {_saved_name(index): saved for index, saved in enumerate(saved_values) if saved}
        inputs = {name: to_java(value, None) for name, value in values.items()}
        self.job = jobs.prepare(_source(plan), inputs)

    @property
    def begun(self) -> int:
        return int(self.job[_BEGUN])

    @property
    def is_in_go(self) -> bool:
        return bool(self.job[_BEGUN] > self.job[_DONE])

    def run(self, wall_seconds: float) -> SliceResult:
        error: ModelError | Halted | None = None
        self._jobs.loop = self
        try:
            self._jobs.run(
                self.job, own_generator=False, timeout=Timeout(wall_seconds, self._end_soon)
            )
        except (ModelError, Halted) as raised:
            error = raised
        finally:
            self._jobs.loop = None
        result = self._so_far()
        stopped = self.is_in_go and error is None
        if stopped:
            return replace(result, steps=result.steps + 1, stopped=True, unsettled=True)
        return result if result.unsettled else replace(result, error=error)

    def cut_short(self) -> SliceResult:
        self._end_soon()
        return self._so_far()

    def _end_soon(self) -> None:
        self.job[_LIMIT] = to_java(1, None)

    def _so_far(self) -> SliceResult:
        job = self.job
        width = len(self._plan.sampled)
        done = int(job[_DONE])
        settled = int(job[_SETTLED])
        samples: Any = to_python(job[_SAMPLES]) if width else []
        return SliceResult(
            steps=done,
            stopped=False,
            unsettled=done > settled,
            rows=[samples[row * width : (row + 1) * width] for row in range(width and settled)],
            saved_values=[
                held and ValueHandle(job[_saved_name(i)])
                for i, held in enumerate(self._saved_values)
            ],
        )


def _saved_name(index: int) -> str:
    return f"{SAVED_VALUE}-{index}"


@lru_cache(maxsize=64)
def _source(plan: Plan) -> str:
    def observing(reporter: str, into: str = _SEEN, before: str = "") -> str:
        return f"with-local-randomness [ {before} set {into} ({reporter}\n) ]"

    lines = [f"set {_BEGUN} {_BEGUN} + 1", plan.go, "__foreverbuttonend", f"set {_DONE} {_BEGUN}"]
    for index, guard in enumerate(plan.guards):
        binding = f"let {SAVED_VALUE} {_saved_name(index)}" if guard.saved_expression else ""
        lines += [observing(guard.condition, before=binding), f"if {_SEEN} != false [ stop ]"]
    for reporter in plan.sampled:
        lines += [
            observing(reporter),
            f"if not (is-number? {_SEEN} or is-string? {_SEEN} or is-boolean? {_SEEN}) [ stop ]",
            f"set {_SAMPLES} lput {_SEEN} {_SAMPLES}",
        ]
    for index, guard in enumerate(plan.guards):
        lines += (
            [observing(guard.saved_expression, into=_saved_name(index))]
            if guard.saved_expression
            else []
        )
    lines.append(f"set {_SETTLED} {_DONE}")
    body = "\n".join(lines)
    return f"while [ {_DONE} < {_LIMIT} ] [\n{body}\n]"
