"""Why a run ended: the one rule for `run`, the prompt, experiments and comparisons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from nldebug.debugger.events import Reason
from nldebug.debugger.target import AdvanceResult, Check, CheckHit
from nldebug.errors import BadInput, Failure, Halted, ModelError, NldebugError, WriteFailed

USUAL_ORDER: Sequence[Reason] = ("until", "finished", "time", "steps")
"""Of ends that fall on the same step, the first is the reason."""
BEHAVIORSPACE_ORDER: Sequence[Reason] = ("finished", "steps", "until", "time")
"""BehaviorSpace does not evaluate its stop condition after the last step."""


@dataclass(frozen=True)
class Ending:
    """Why a run ended. A halt gives the reason `paused`."""

    reason: Reason
    failure: Failure | None = None
    expression: str | None = None
    """The condition or report that failed, if the model itself did not."""
    is_part_way: bool = False
    """A step was left half done."""


def why_ended(
    advance: AdvanceResult,
    assertions: Sequence[Check],
    until: Check | None,
    *,
    is_last_step: bool,
    ask: Callable[[Check], CheckHit | NldebugError | None] | None = None,
    order: Sequence[Reason] = USUAL_ORDER,
) -> Ending | None:
    """The ending that a slice of steps calls for, if any. A failure comes before any other.

    `ask` answers `until` if the slice did not. Raises BadInput for a condition that is none.
    """
    if (error := advance.error) is not None:
        is_between_steps = isinstance(error, WriteFailed) and error.is_between_steps
        return replace(ending_for_error(error), is_part_way=not is_between_steps)
    for check in assertions:
        if isinstance(result := advance.findings.get(check), NldebugError):
            return ending_for_expression(str(check.condition), result)
    for check in assertions:
        if isinstance(result := advance.findings.get(check), CheckHit):
            agent = next(iter(result.entities), None)
            return Ending("assertion", Failure(f"Assertion failed: {check.condition}", agent=agent))
    reached = {"finished": advance.finished, "time": advance.reached_time, "steps": is_last_step}
    for reason in order:
        if reason == "until" and until is not None:
            result = (ask or advance.findings.get)(until)
            if isinstance(result, NldebugError):
                return ending_for_expression(str(until.condition), result)
            if result is not None:
                return Ending("until")
        elif reached.get(reason):
            return Ending(reason)
    return None


def ending_for_error(error: ModelError | Halted) -> Ending:
    if isinstance(error, Halted):
        return Ending("paused")
    return Ending("error", error.failure)


def ending_for_expression(expression: str, error: NldebugError) -> Ending:
    """For a condition or report that could not be evaluated."""
    if isinstance(error, ModelError):
        message = f"`{expression}` failed: {error.failure.message}"
        return Ending("error", replace(error.failure, message=message), expression)
    if isinstance(error, Halted):
        return Ending("paused", expression=expression)
    raise BadInput(str(error))
