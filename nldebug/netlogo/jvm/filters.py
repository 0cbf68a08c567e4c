"""A breakpoint's condition as commands that run inside NetLogo, in the statement's own frame."""

from collections.abc import Mapping
from typing import Any

from nldebug.netlogo.jvm.instructions import in_place_of, jump, kind, rebuilt
from nldebug.netlogo.jvm.jobs import Jobs
from nldebug.netlogo.jvm.machine import java, private_field
from nldebug.netlogo.language.lexer import folded
from nldebug.netlogo.probing import Filter


def filter_commands(
    only: Filter,
    variables: Mapping[str, Any],
    addresses: tuple[int, int, int],
    jobs: Jobs,
    workspace: Any,
) -> list[Any]:
    """`variables` has each local's index among the frame's inputs, or else its `Let`.

    The condition runs in `carefully`, so that a failing one cannot end the model's run. A true one
    fails on purpose. Either way the handler is the visit, which looks for itself.
    """
    start, visit, statement = addresses
    condition = only.condition
    if only.uses_myself:
        # In `carefully` before NetLogo 7.0.1, and in its like, only a visit can tell who asked.
        condition = f"myself = self or ({condition}\n)"
    test = f'if {condition} [ error "" ]'
    body = f"with-local-randomness [ {test} ]" if only.draws else test
    # Only plain instructions can be pointed at another frame's variables.
    procedure = jobs.compile_anew(f"carefully [ {body} ] [ ]", tuple(variables), None, False)
    names = [name.upper() for name in variables]

    def in_frame(node: Any) -> Any:
        if kind(node) != "_procedurevariable":
            return node
        name = names[_input_index(node)]
        where = variables[folded(name)]
        if isinstance(where, int):
            variable = java("org.nlogo.prim._procedurevariable")(where, name)
        else:
            variable = java("org.nlogo.prim._letvariable")(where)
        return in_place_of(node, variable, workspace)

    # It ends with the `__done` and `end` of every compiled procedure.
    commands = [rebuilt(command, in_frame) for command in list(procedure.code())[:-2]]
    for command in commands:
        command.next += start
        command.offset += start
    commands[0].offset = visit
    commands[1] = jump(statement)
    # Else an agent of the wrong kind for the condition would fail before it is inside `carefully`.
    commands[0].agentClassString = "OTPL"
    return commands


def _input_index(variable: Any) -> int:
    fields = variable.getClass().getDeclaredFields()
    name = next(str(field.getName()) for field in fields if str(field.getType().getName()) == "int")
    return int(private_field(variable, name).getInt(variable))
