"""Many steps, with their guards and samples, in one job: leaving Java costs more than a step."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from nldebug.errors import Halted, ModelError
from nldebug.netlogo.jvm.conversion import to_java, to_python
from nldebug.netlogo.jvm.jobs import Jobs
from nldebug.netlogo.language.numbers import LARGEST_WHOLE
from nldebug.netlogo.language.values import ValueHandle
from nldebug.netlogo.slices import MEMORY, Plan, SliceResult

_LIMIT, _BEGUN, _DONE, _SETTLED, _SEEN, _SAMPLES = (
    f"__nldebug-{name}" for name in ("limit", "begun", "done", "settled", "seen", "samples")
)


class Loop:
    def __init__(
        self, jobs: Jobs, plan: Plan, memories: Sequence[ValueHandle | None], steps: int | None
    ) -> None:
        self._jobs, self._plan, self._memories = jobs, plan, memories
        values: dict[str, Any] = {_LIMIT: steps or LARGEST_WHOLE, _SEEN: False, _SAMPLES: []}
        values |= {_BEGUN: 0, _DONE: 0, _SETTLED: 0}
        values |= {_memory(index): memory for index, memory in enumerate(memories) if memory}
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
            self._jobs.run(self.job, own_generator=False, alarm=(wall_seconds, self._end_soon))
        except (ModelError, Halted) as raised:
            error = raised
        finally:
            self._jobs.loop = None
        lap, stopped = self._so_far(), self.is_in_go and error is None
        if stopped:
            return replace(lap, steps=lap.steps + 1, stopped=True, unsettled=True)
        return lap if lap.unsettled else replace(lap, error=error)

    def cut_short(self) -> SliceResult:
        self._end_soon()
        return self._so_far()

    def _end_soon(self) -> None:
        self.job[_LIMIT] = to_java(1, None)

    def _so_far(self) -> SliceResult:
        job, width = self.job, len(self._plan.sampled)
        done, settled = int(job[_DONE]), int(job[_SETTLED])
        samples: Any = to_python(job[_SAMPLES]) if width else []
        return SliceResult(
            steps=done,
            stopped=False,
            unsettled=done > settled,
            rows=[samples[row * width : (row + 1) * width] for row in range(width and settled)],
            memories=[
                held and ValueHandle(job[_memory(i)]) for i, held in enumerate(self._memories)
            ],
        )


def _memory(index: int) -> str:
    return f"{MEMORY}-{index}"


@lru_cache(maxsize=64)
def _source(plan: Plan) -> str:
    def look(reporter: str, into: str = _SEEN, before: str = "") -> str:
        return f"with-local-randomness [ {before} set {into} ({reporter}\n) ]"

    lines = [f"set {_BEGUN} {_BEGUN} + 1", plan.go, "__foreverbuttonend", f"set {_DONE} {_BEGUN}"]
    for index, guard in enumerate(plan.guards):
        recall = f"let {MEMORY} {_memory(index)}" if guard.saved_expression else ""
        lines += [look(guard.condition, before=recall), f"if {_SEEN} != false [ stop ]"]
    for reporter in plan.sampled:
        lines += [
            look(reporter),
            f"if not (is-number? {_SEEN} or is-string? {_SEEN} or is-boolean? {_SEEN}) [ stop ]",
            f"set {_SAMPLES} lput {_SEEN} {_SAMPLES}",
        ]
    for index, guard in enumerate(plan.guards):
        lines += (
            [look(guard.saved_expression, into=_memory(index))] if guard.saved_expression else []
        )
    lines.append(f"set {_SETTLED} {_DONE}")
    body = "\n".join(lines)
    return f"while [ {_DONE} < {_LIMIT} ] [\n{body}\n]"
