"""Many steps, with their guards and samples, in one job: leaving Java costs more than a step."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from nldebug.errors import Halted, ModelError
from nldebug.netlogo.engine import MEMORY, Held, Lap, Plan
from nldebug.netlogo.jvm.conversion import to_java, to_python
from nldebug.netlogo.jvm.jobs import Jobs
from nldebug.netlogo.values import LARGEST_WHOLE

_LIMIT, _BEGUN, _DONE, _SETTLED, _SEEN, _SAMPLES = (
    f"__nldebug-{name}" for name in ("limit", "begun", "done", "settled", "seen", "samples")
)


def repeat(
    jobs: Jobs, plan: Plan, memories: Sequence[Held | None], steps: int | None, wall_seconds: float
) -> Lap:
    values: dict[str, Any] = {_LIMIT: steps or LARGEST_WHOLE, _SEEN: False, _SAMPLES: []}
    values |= {_BEGUN: 0, _DONE: 0, _SETTLED: 0}
    values |= {_memory(index): memory for index, memory in enumerate(memories) if memory}
    job = jobs.prepare(
        _source(plan), {name: to_java(value, None) for name, value in values.items()}
    )

    def end_after_this_step() -> None:
        job[_LIMIT] = to_java(1, None)

    error: ModelError | Halted | None = None
    try:
        jobs.run(job, own_generator=False, alarm=(wall_seconds, end_after_this_step))
    except (ModelError, Halted) as raised:
        error = raised
    begun, done, settled = (int(job[name]) for name in (_BEGUN, _DONE, _SETTLED))
    stopped = begun > done and error is None
    width = len(plan.sampled)
    samples: Any = to_python(job[_SAMPLES]) if width else []
    return Lap(
        steps=done + stopped,
        stopped=stopped,
        unsettled=stopped or done > settled,
        rows=[samples[row * width : (row + 1) * width] for row in range(settled if width else 0)],
        memories=[held and Held(job[_memory(index)]) for index, held in enumerate(memories)],
        error=error if done == settled else None,
    )


def _memory(index: int) -> str:
    return f"{MEMORY}-{index}"


@lru_cache(maxsize=64)
def _source(plan: Plan) -> str:
    def look(reporter: str, into: str = _SEEN, before: str = "") -> str:
        return f"with-local-randomness [ {before} set {into} ({reporter}\n) ]"

    lines = [f"set {_BEGUN} {_BEGUN} + 1", plan.go, "__foreverbuttonend", f"set {_DONE} {_BEGUN}"]
    for index, guard in enumerate(plan.guards):
        recall = f"let {MEMORY} {_memory(index)}" if guard.remember else ""
        lines += [look(guard.alarm, before=recall), f"if {_SEEN} != false [ stop ]"]
    for reporter in plan.sampled:
        lines += [
            look(reporter),
            f"if not (is-number? {_SEEN} or is-string? {_SEEN} or is-boolean? {_SEEN}) [ stop ]",
            f"set {_SAMPLES} lput {_SEEN} {_SAMPLES}",
        ]
    for index, guard in enumerate(plan.guards):
        lines += [look(guard.remember, into=_memory(index))] if guard.remember else []
    lines.append(f"set {_SETTLED} {_DONE}")
    body = "\n".join(lines)
    return f"while [ {_DONE} < {_LIMIT} ] [\n{body}\n]"
