"""A session's stop, in the protocol's terms."""

from nldebug.dap.breakpoints import BreakpointMap
from nldebug.dap.editor import THREAD
from nldebug.dap.messages import Json
from nldebug.debugger import describe
from nldebug.debugger.events import Stop

_REASONS = {"paused": "pause", "reset": "entry", "change": "data breakpoint", "finished": "end"}


def event(stop: Stop, points: BreakpointMap, reason: str | None) -> Json:
    """`reason` stands in for that of a plain step."""
    body: Json = {"threadId": THREAD, "allThreadsStopped": True}
    if stop.failure:
        about = {"description": f"Failed {when(stop)}", "text": stop.failure.message}
        return body | about | {"reason": "exception"}
    if stop.hits:
        found = [points.find(hit.breakpoint.number) for hit in stop.hits]
        body["hitBreakpointIds"] = [point.id for point in found if point]
        is_data = stop.hits[0].breakpoint.check.changes
        reason = "data breakpoint" if is_data else found[0].kind if found[0] else "breakpoint"
    elif reason is None or stop.reason == "finished":
        reason = _REASONS.get(stop.reason, "step")
    verb = "Finished" if stop.reason == "finished" else "Paused"
    return body | {"reason": reason, "description": f"{verb} {when(stop)}"}


def when(stop: Stop) -> str:
    if "setup" in (stop.inside, stop.abandoned):
        return "in setup"
    if stop.inside or stop.abandoned:
        return f"in {describe.moment(stop.step + 1, stop.time)}"
    return f"at {describe.moment(stop.step, stop.time)}"


def needs_words(stop: Stop) -> bool:
    """Whether there is more to say than the current line shows."""
    has_details = any(hit.details or not hit.breakpoint.check.place for hit in stop.hits)
    is_unusual = stop.failure or stop.remark or stop.abandoned or stop.reason == "finished"
    return bool(has_details or is_unusual or stop.small_step)
