"""Requests that read and set variables."""

from contextlib import AbstractContextManager
from typing import Literal

from pydantic import Field

from nldebug.dap.adapter import Adapter
from nldebug.dap.messages import Arguments, Body, Json
from nldebug.dap.requests.stack import FrameArguments
from nldebug.dap.table import Group, supports
from nldebug.dap.variable_tree import VariableTree
from nldebug.debugger.value_parts import Variable
from nldebug.errors import BadInput

GROUP = Group(supports("SetVariable"))
EVALUATION_SECONDS = 10.0
"""Seconds. The editor cannot pause a model that it believes to be at rest."""


class VariablesArguments(Arguments):
    """The arguments of `variables`."""

    variables_reference: int
    filter: Literal["indexed", "named"] | None = None
    start: int = Field(0, ge=0)
    count: int = Field(0, ge=0)


class SetVariableArguments(Arguments):
    """The arguments of `setVariable`."""

    variables_reference: int
    name: str
    value: str


def time_limit_for(tree: VariableTree) -> AbstractContextManager[None]:
    return tree.session.time_limit(EVALUATION_SECONDS)


@GROUP.request("scopes")
def scopes(adapter: Adapter, given: FrameArguments) -> Body:
    return {"scopes": adapter.tree.scopes(given.frame(adapter.tree))}


@GROUP.request("variables")
def variables(adapter: Adapter, wanted: VariablesArguments) -> Body:
    tree = adapter.tree
    number = wanted.variables_reference
    with time_limit_for(tree):
        if wanted.filter and (wanted.filter == "indexed") != tree.is_indexed(number):
            return {"variables": []}
        children = tree.children(number, wanted.start, wanted.count or None)
    return {"variables": [_variable(tree, variable) for variable in children]}


@GROUP.request("setVariable")
def set_variable(adapter: Adapter, given: SetVariableArguments) -> Body:
    """A god event. The value is code in the model's language."""
    tree = adapter.tree
    variable = tree.child(given.variables_reference, given.name)
    if variable.assignment is None:
        raise BadInput(f"{variable.name} cannot be set here. Use `do` in the console.")
    if not given.value.strip():
        raise BadInput(f"Give a value for {variable.name}.")
    try:
        with time_limit_for(tree):
            tree.session.assign(variable.assignment(given.value), frame=variable.frame)
    finally:
        tree.forget_values()
    adapter.after_response(adapter.editor.refresh_variables)
    return tree.described(tree.read(variable))


def _variable(tree: VariableTree, variable: Variable) -> Json:
    body = {"name": variable.name, **tree.described(variable)}
    if variable.expression:
        body["evaluateName"] = variable.expression
    if variable.assignment is None:
        body["presentationHint"] = {"attributes": ["readOnly"]}
    return body
