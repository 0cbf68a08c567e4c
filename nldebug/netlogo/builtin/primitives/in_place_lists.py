"""`set items lput item items` and its like, without copying a list that nothing else can see.

NetLogo's lists share their structure, so models build and use up long ones item by item.

Python does not count borrowed references, such as a procedure's input or a pending operand. But
each of them depends on a counted one. So the list is put in a box, and its variable lets go of it
while references are counted. If the box has the only one, nothing else can reach the list.
"""

from collections.abc import Callable, Sequence
from copy import copy
from sys import getrefcount
from typing import NamedTuple

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives import lists
from nldebug.netlogo.builtin.primitives.registry import WORDS, form
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import Logo

SHORT = 32
"""A list up to this long is copied, which is quicker than finding out who else has it."""
_COMPILED = "(compiled)"


def is_unshared(box: list[Logo]) -> bool:
    """Whether the box has the only reference to the list in it.

    No count is assumed. The call that counts it also counts a list with one reference and a list
    with two, held in the same way.
    """
    box += [[], *[[]] * 2]
    count, one, two, _ = map(getrefcount, box)
    del box[1:]
    return count == one == two - 1


def append(name: str, item: Logo, items: list[Logo]) -> Logo:
    items.append(item)
    return items


def prepend(name: str, item: Logo, items: list[Logo]) -> Logo:
    items.insert(0, item)
    return items


def extend(name: str, items: list[Logo], *parts: Logo) -> Logo:
    items += lists.sentence(*parts)
    return items


def drop_first(name: str, items: list[Logo]) -> Logo:
    del items[0]
    return items


def drop_last(name: str, items: list[Logo]) -> Logo:
    del items[-1]
    return items


def drop(name: str, index: float, items: list[Logo]) -> Logo:
    if not 0 <= index < len(items):
        return lists.remove_item(name, int(index), items)
    del items[int(index)]
    return items


def replace(name: str, index: float, items: list[Logo], value: Logo) -> Logo:
    if not 0 <= index < len(items):
        return lists.replace_item(name, int(index), items, value)
    items[int(index)] = value
    return items


class Edit(NamedTuple):
    """A list primitive that can work in place."""

    function: Callable[..., Logo]
    """Takes the primitive's name and its inputs."""
    position: int
    """Of the list among the inputs."""


_EDITS = {
    "lput": Edit(append, 1),
    "fput": Edit(prepend, 1),
    "sentence": Edit(extend, 0),
    "but-first": Edit(drop_first, 0),
    "but-last": Edit(drop_last, 0),
    "remove-item": Edit(drop, 1),
    "replace-item": Edit(replace, 1),
}


def is_edit(place: Node, value: Node) -> bool:
    """Whether `set place value` makes a list from the one that it replaces."""
    if value.op not in _EDITS or not value.args:
        return False
    if place.op == nodes.VARIABLE and (place.subject.built_in or place.subject.control):
        return False  # These can refuse a value, and must then keep the old one.
    items = value.args[_EDITS[value.op].position]
    return items.op == place.op and items.subject is place.subject


def emit_edit(e: Emitter, place: Node, value: Node) -> None:
    function, position = _EDITS[value.op]
    statement = e.node
    e.node = value  # An error is the primitive's.
    inputs = _stored_inputs(e, value, position)
    box = inputs[position]
    inputs[position] = box.respelled(f"{box}.pop()")
    target = e.place(place)
    unshared = e.store(f"type({target}) is list and len({target}) > {SHORT}")
    with e.block(f"if {unshared} and ({unshared} := {target} is {box}[0]):"):
        e.line(f"{target} = None")
        e.line(f"try: {unshared} = {e.call(is_unshared, box)}")
        e.line(f"finally: {target} = {box}[0]")
    copied = e.value(_applied(value, inputs))
    e.line(f"{target} = {e.call(function, e.title, *inputs)} if {unshared} else {copied}")
    e.program.widen(place.subject, copied.type)
    e.node = statement


def _stored_inputs(e: Emitter, value: Node, position: int) -> list[Code]:
    """Each in a variable of its own, so that an input that is the list itself is counted."""
    wanted = value.word.syntax.input_types(len(value.args))
    codes = []
    for index, (arg, mask) in enumerate(zip(value.args, wanted, strict=True)):
        code = e.operand(arg, mask)
        if index == position:
            code = code.respelled(e.store(f"[{code}]"))
        elif not code.is_constant:
            code = code.respelled(e.store(code))
        codes.append(code)
    return codes


def _applied(primitive: Node, inputs: Sequence[Code]) -> Node:
    """The same primitive, with inputs that have been compiled already."""
    node = copy(primitive)
    node.args = [Node(_COMPILED, node.token, [], code.type, code) for code in inputs]
    for arg in node.args:
        arg.word = WORDS[_COMPILED]
    return node


@form(_COMPILED, "-> any")
def compiled(e: Emitter, node: Node) -> Code:
    code: Code = node.subject
    return code
