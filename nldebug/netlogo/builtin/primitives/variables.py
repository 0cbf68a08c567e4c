"""`let` and `set`."""

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.in_place_lists import emit_edit, is_edit
from nldebug.netlogo.builtin.primitives.registry import form
from nldebug.netlogo.builtin.runtime.colors import wrap_color
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.setters import FIXED, SETTERS, assign
from nldebug.netlogo.builtin.runtime.values import text
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import (
    ANY,
    KIND_NAMES,
    LIST,
    NUMBER,
    Logo,
    within,
)


def _set_variable(e: Emitter, place: Node, value: Code) -> None:
    variable = place.subject
    target = e.place(place)
    owner = target.rpartition(".")[0]
    fits = within(value.type, variable.type)
    if not (variable.built_in or variable.control):
        e.program.widen(variable, value.type)
        if variable.of_breed:
            # Reading it first fails unless the agent's breed has it.
            e.line(f"{(kept := e.temporary())} = {value}; {target}; {target} = {kept}")
        else:
            e.line(f"{target} = {value}")
    elif variable.slot in ("color", "label_color"):
        if value.type == NUMBER and value.is_constant:
            e.line(f"{target} = {e.constant(wrap_color(value.value))}")
            return
        value = e.settled(value)
        e.line(f"if type({value}) is float and 0.0 <= {value} < 140.0: {target} = {value}")
        e.line(f"else: {e.call(assign, owner, e.use(variable), value)}")
    elif not fits or variable.name in FIXED or (variable.control and variable.type == ANY):
        e.line(e.call(assign, owner, e.use(variable), value))
    elif variable.slot in SETTERS:
        e.line(e.call(SETTERS[variable.slot], owner, value))
    else:
        e.line(f"{target} = {value}")


def enough(name: str, items: list[Logo], needed: int) -> list[Logo]:
    if len(items) < needed:
        raise LogoError(
            f"The list of values for {name} must be at least as long as the list of names.  "
            f"We need {needed} value(s) but only got {len(items)} from the list {text(items)}."
        )
    return items


@form("let __let", "any any")
@form("set", "any any")
def assignment(e: Emitter, node: Node) -> None:
    *places, source = node.args
    if node.op == "set" and not node.subject and is_edit(places[0], source):
        emit_edit(e, places[0], source)
        if places[0].op != nodes.LOCAL:
            e.switch()
        return
    values = [e.value(source)]
    if node.subject:
        items = e.store(e.call(enough, e.title, e.checked(values[0], LIST), len(places)))
        values = [Code(f"{items}[{index}]", ANY) for index in range(len(places))]
    for place, value in zip(places, values, strict=True):
        if node.op == "let":
            e.bind(place.subject, value)
        elif place.op == nodes.LOCAL:
            e.program.widen(place.subject, value.type)
            e.line(f"{e.place(place)} = {value}")
        else:
            _set_variable(e, place, value)
            e.switch()


@form("__reference", "reference -> list")
def reference(e: Emitter, node: Node) -> Code:
    variable = node.args[0].subject
    kind = next(kind for kind in KIND_NAMES if kind & variable.owners)
    index = e.program.structure.variables[kind].index(variable)
    return e.constant([KIND_NAMES[kind].upper(), float(index), variable.name.upper()])
