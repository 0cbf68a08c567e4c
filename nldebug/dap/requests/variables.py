"""Requests that read and set variables."""

from contextlib import AbstractContextManager
from typing import Literal

from pydantic import Field

from nldebug.dap.adapter import Adapter
from nldebug.dap.messages import Arguments, Body, Json
from nldebug.dap.requests.stack import InFrame
from nldebug.dap.table import Group, supports
from nldebug.dap.variable_tree import VariableTree
from nldebug.debugger.value_parts import Variable
from nldebug.errors import BadInput

GROUP = Group(supports("SetVariable"))
LONGEST_QUESTION = 10.0
"""Seconds. The editor cannot pause a model that it believes to be at rest."""


class Children(Arguments):
    variables_reference: int
    filter: Literal["indexed", "named"] | None = None
    start: int = Field(0, ge=0)
    count: int = Field(0, ge=0)


class Assignment(Arguments):
    variables_reference: int
    name: str
    value: str


def in_good_time(view: VariableTree) -> AbstractContextManager[None]:
    return view.session.time_limit(LONGEST_QUESTION)


@GROUP.request("scopes")
def scopes(adapter: Adapter, given: InFrame) -> Body:
    return {"scopes": adapter.view.scopes(given.frame(adapter.view))}


@GROUP.request("variables")
def variables(adapter: Adapter, wanted: Children) -> Body:
    view, number = adapter.view, wanted.variables_reference
    with in_good_time(view):
        if wanted.filter and (wanted.filter == "indexed") != view.is_indexed(number):
            return {"variables": []}
        children = view.children(number, wanted.start, wanted.count or None)
    return {"variables": [_variable(view, variable) for variable in children]}


@GROUP.request("setVariable")
def set_variable(adapter: Adapter, given: Assignment) -> Body:
    """A god event. The value is code in the model's language."""
    view = adapter.view
    variable = view.child(given.variables_reference, given.name)
    if variable.assignment is None:
        raise BadInput(f"{variable.name} cannot be set here. Use `do` in the console.")
    if not given.value.strip():
        raise BadInput(f"Give a value for {variable.name}.")
    try:
        with in_good_time(view):
            view.session.assign(variable.assignment(given.value), frame=variable.frame)
    finally:
        view.forget_values()
    adapter.after_response(adapter.editor.refresh_variables)
    return view.described(view.read(variable))


def _variable(view: VariableTree, variable: Variable) -> Json:
    body = {"name": variable.name, **view.described(variable)}
    if variable.expression:
        body["evaluateName"] = variable.expression
    if variable.assignment is None:
        body["presentationHint"] = {"attributes": ["readOnly"]}
    return body
