"""Requests about breakpoints."""

from pathlib import Path

from nldebug.dap.adapter import Adapter
from nldebug.dap.breakpoints import Kind, RequestedBreakpoint
from nldebug.dap.editor import Source
from nldebug.dap.messages import Arguments, Body
from nldebug.dap.requests.stack import FrameArguments
from nldebug.dap.table import Group, supports
from nldebug.errors import NldebugError

_FILTERS = [
    {"filter": "error", "label": "Runtime errors and failed assertions", "default": True},
    {"filter": "end", "label": "The model's end", "description": "Stop there, to go back from it."},
]
GROUP = Group(
    {"exceptionBreakpointFilters": _FILTERS}
    | supports("ConditionalBreakpoints", "HitConditionalBreakpoints", "FunctionBreakpoints")
    | supports("LogPoints", "DataBreakpoints", "BreakpointLocationsRequest")
)


class Conditions(Arguments):
    """What every kind of breakpoint may have."""

    condition: str | None = None
    hit_condition: str | None = None
    log_message: str | None = None

    def requested(self, kind: Kind, where: str, line: int | None = None) -> RequestedBreakpoint:
        given = self.condition, self.hit_condition, self.log_message
        return RequestedBreakpoint(
            kind, where, line, *(text if text and text.strip() else None for text in given)
        )


class SourceBreakpoint(Conditions):
    """A breakpoint at a line."""

    line: int


class FunctionBreakpoint(Conditions):
    """A breakpoint at a procedure, or in the words of the prompt's `break`."""

    name: str


class DataBreakpoint(Conditions):
    """A breakpoint on the change of a value."""

    data_id: str


class SetBreakpointsArguments(Arguments):
    """The arguments of `setBreakpoints`."""

    source: Source
    breakpoints: list[SourceBreakpoint] | None = None
    lines: list[int] | None = None


class SetFunctionBreakpointsArguments(Arguments):
    """The arguments of `setFunctionBreakpoints`."""

    breakpoints: list[FunctionBreakpoint]


class SetDataBreakpointsArguments(Arguments):
    """The arguments of `setDataBreakpoints`."""

    breakpoints: list[DataBreakpoint]


class SetExceptionBreakpointsArguments(Arguments):
    """The arguments of `setExceptionBreakpoints`."""

    filters: list[str]


class DataBreakpointInfoArguments(FrameArguments):
    """The arguments of `dataBreakpointInfo`."""

    name: str
    variables_reference: int | None = None


class BreakpointLocationsArguments(Arguments):
    """The arguments of `breakpointLocations`."""

    source: Source
    line: int
    end_line: int | None = None


@GROUP.request("setBreakpoints", beside_run=True)
def set_breakpoints(adapter: Adapter, given: SetBreakpointsArguments) -> Body:
    editor = adapter.editor
    path = str(editor.path_from_editor(given.source))
    points = given.breakpoints or [SourceBreakpoint(line=line) for line in given.lines or ()]
    wanted = [
        each.requested("breakpoint", path, editor.line_from_editor(each.line)) for each in points
    ]
    return {"breakpoints": adapter.breakpoints.replace(Path(path), wanted)}


@GROUP.request("setFunctionBreakpoints", beside_run=True)
def set_function_breakpoints(adapter: Adapter, given: SetFunctionBreakpointsArguments) -> Body:
    """A name is a procedure's, or whatever else may follow `break` at the prompt."""
    wanted = [each.requested("function breakpoint", each.name) for each in given.breakpoints]
    return {"breakpoints": adapter.breakpoints.replace("functions", wanted)}


@GROUP.request("setDataBreakpoints", beside_run=True)
def set_data_breakpoints(adapter: Adapter, given: SetDataBreakpointsArguments) -> Body:
    wanted = [each.requested("data breakpoint", each.data_id) for each in given.breakpoints]
    return {"breakpoints": adapter.breakpoints.replace("data", wanted)}


@GROUP.request("setExceptionBreakpoints")
def set_exception_breakpoints(adapter: Adapter, given: SetExceptionBreakpointsArguments) -> None:
    # Clients send names of their own, such as `all` and `uncaught`, and mean errors by them.
    adapter.breakpoints.filters = {name if name == "end" else "error" for name in given.filters}


@GROUP.request("dataBreakpointInfo")
def data_breakpoint_info(adapter: Adapter, given: DataBreakpointInfoArguments) -> Body:
    tree = adapter.tree
    expression = given.name
    if given.variables_reference:
        variable = tree.child(given.variables_reference, given.name)
        if variable.expression is None or variable.frame is not None:
            why = "Only the variables of agents, of components and of the model can be watched."
            return {"dataId": None, "description": why}
        expression = variable.expression
    try:
        tree.session.validate(expression)
    except NldebugError as error:
        return {"dataId": None, "description": str(error)}
    watched = {"dataId": expression, "description": expression}
    return watched | {"accessTypes": ["write"], "canPersist": True}


@GROUP.request("breakpointLocations")
def breakpoint_locations(adapter: Adapter, span: BreakpointLocationsArguments) -> Body:
    editor = adapter.editor
    listing = adapter.breakpoints.listing(editor.path_from_editor(span.source))
    lines = sorted(map(editor.line_for_editor, listing.statement_lines)) if listing else []
    last = span.line if span.end_line is None else span.end_line
    return {"breakpoints": [{"line": line} for line in lines if span.line <= line <= last]}
