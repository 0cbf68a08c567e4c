"""Requests about breakpoints."""

from pathlib import Path

from nldebug.dap.adapter import Adapter
from nldebug.dap.breakpoints import Kind, RequestedBreakpoint
from nldebug.dap.editor import Source
from nldebug.dap.messages import Arguments, Body
from nldebug.dap.requests.stack import InFrame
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
    condition: str | None = None
    hit_condition: str | None = None
    log_message: str | None = None

    def wish(self, kind: Kind, where: str, line: int | None = None) -> RequestedBreakpoint:
        given = self.condition, self.hit_condition, self.log_message
        return RequestedBreakpoint(
            kind, where, line, *(text if text and text.strip() else None for text in given)
        )


class OnLine(Conditions):
    line: int


class OnFunction(Conditions):
    name: str


class OnData(Conditions):
    data_id: str


class OnLines(Arguments):
    source: Source
    breakpoints: list[OnLine] | None = None
    lines: list[int] | None = None


class OnFunctions(Arguments):
    breakpoints: list[OnFunction]


class OnAllData(Arguments):
    breakpoints: list[OnData]


class Filters(Arguments):
    filters: list[str]


class Datum(InFrame):
    name: str
    variables_reference: int | None = None


class Span(Arguments):
    source: Source
    line: int
    end_line: int | None = None


@GROUP.request("setBreakpoints", beside_run=True)
def set_breakpoints(adapter: Adapter, given: OnLines) -> Body:
    editor = adapter.editor
    path = str(editor.our_path(given.source))
    points = given.breakpoints or [OnLine(line=line) for line in given.lines or ()]
    wishes = [each.wish("breakpoint", path, editor.our_line(each.line)) for each in points]
    return {"breakpoints": adapter.points.replace(Path(path), wishes)}


@GROUP.request("setFunctionBreakpoints", beside_run=True)
def set_function_breakpoints(adapter: Adapter, given: OnFunctions) -> Body:
    """A name is a procedure's, or whatever else may follow `break` at the prompt."""
    wishes = [each.wish("function breakpoint", each.name) for each in given.breakpoints]
    return {"breakpoints": adapter.points.replace("functions", wishes)}


@GROUP.request("setDataBreakpoints", beside_run=True)
def set_data_breakpoints(adapter: Adapter, given: OnAllData) -> Body:
    wishes = [each.wish("data breakpoint", each.data_id) for each in given.breakpoints]
    return {"breakpoints": adapter.points.replace("data", wishes)}


@GROUP.request("setExceptionBreakpoints")
def set_exception_breakpoints(adapter: Adapter, given: Filters) -> None:
    # Clients send names of their own, such as `all` and `uncaught`, and mean errors by them.
    adapter.points.filters = {name if name == "end" else "error" for name in given.filters}


@GROUP.request("dataBreakpointInfo")
def data_breakpoint_info(adapter: Adapter, given: Datum) -> Body:
    view, expression = adapter.view, given.name
    if given.variables_reference:
        variable = view.child(given.variables_reference, given.name)
        if variable.expression is None or variable.frame is not None:
            why = "Only the variables of agents, of components and of the model can be watched."
            return {"dataId": None, "description": why}
        expression = variable.expression
    try:
        view.session.validate(expression)
    except NldebugError as error:
        return {"dataId": None, "description": str(error)}
    watched = {"dataId": expression, "description": expression}
    return watched | {"accessTypes": ["write"], "canPersist": True}


@GROUP.request("breakpointLocations")
def breakpoint_locations(adapter: Adapter, span: Span) -> Body:
    editor = adapter.editor
    listing = adapter.points.listing(editor.our_path(span.source))
    lines = sorted(map(editor.its_line, listing.statement_lines)) if listing else []
    last = span.line if span.end_line is None else span.end_line
    return {"breakpoints": [{"line": line} for line in lines if span.line <= line <= last]}
