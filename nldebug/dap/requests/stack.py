"""Requests about the stack, and about why the model stopped."""

from pathlib import Path

from pydantic import Field

from nldebug.dap.adapter import Adapter
from nldebug.dap.driver import when_stopped
from nldebug.dap.editor import THREAD
from nldebug.dap.messages import Arguments, Body, Json
from nldebug.dap.table import Group, supports
from nldebug.dap.variable_tree import VariableTree
from nldebug.errors import BadInput

GROUP = Group(supports("DelayedStackTraceLoading", "ExceptionInfoRequest", "LoadedSourcesRequest"))
_FAILURES = {"error": "Runtime error", "assertion": "Assertion", "diverged": "Replay diverged"}


class FrameArguments(Arguments):
    """The arguments of a request that may name a stack frame."""

    frame_id: int | None = None

    def frame(self, tree: VariableTree) -> int | None:
        """As the session counts them. None is the model as a whole."""
        if self.frame_id is None or not tree.frames:
            return None
        if not 1 <= self.frame_id <= len(tree.frames):
            raise BadInput(f"There is no frame {self.frame_id}.")
        return self.frame_id - 1


class StackTraceArguments(Arguments):
    """The arguments of `stackTrace`."""

    start_frame: int = Field(0, ge=0)
    levels: int = Field(0, ge=0)


@GROUP.request("threads")
def threads(adapter: Adapter, _: Arguments) -> Body:
    name = adapter.launched.title if adapter.launched else "model"
    return {"threads": [{"id": THREAD, "name": name}]}


@GROUP.request("stackTrace")
def stack_trace(adapter: Adapter, wanted: StackTraceArguments) -> Body:
    editor = adapter.editor
    entries = _entries(adapter.tree)

    def described(number: int) -> Json:
        name, path, line = entries[number]
        frame = {"id": number + 1, "name": name, "line": 0, "column": 0}
        if path is None or line is None:
            return frame
        place = {"line": editor.line_for_editor(line), "column": editor.first_column}
        return frame | place | {"source": editor.source_for_editor(path)}

    numbers = range(len(entries))[wanted.start_frame :][: wanted.levels or None]
    return {"stackFrames": list(map(described, numbers)), "totalFrames": len(entries)}


@GROUP.request("exceptionInfo")
def exception_info(adapter: Adapter, _: Arguments) -> Body:
    session = adapter.tree.session
    stop = session.last_stop
    if stop.failure is None:
        raise BadInput("The model has not failed.")
    return {
        "exceptionId": _FAILURES.get(stop.reason, stop.reason),
        "description": stop.failure.message,
        "breakMode": "unhandled",
        "details": {"message": stop.failure.message, "stackTrace": session.explain()},
    }


@GROUP.request("loadedSources")
def loaded_sources(adapter: Adapter, _: Arguments) -> Body:
    return {
        "sources": [
            adapter.editor.source_for_editor(each.path) for each in adapter.breakpoints.listings
        ]
    }


def _entries(tree: VariableTree) -> list[tuple[str, Path | None, int | None]]:
    """The frames; else the stack of a failure; else one entry for the model as a whole."""
    stop = tree.session.last_stop
    if tree.frames:
        places = [frame.place for frame in tree.frames]
        return [
            (f"{p.procedure} ({p.agent or 'an agent'})", tree.path(p.file), p.line) for p in places
        ]
    if stop.failure and stop.failure.stack:
        return [(each.name, tree.path(each.file), each.line) for each in stop.failure.stack]
    phase = tree.session.position()
    return [(f"before phase {phase}" if phase else when_stopped(stop), None, None)]
