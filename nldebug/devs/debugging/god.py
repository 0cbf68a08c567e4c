"""God events: change a state, then start its model's clock again."""

import ast
import re
from collections.abc import Callable
from functools import partial, reduce
from operator import setitem
from typing import Any

from nldebug.devs.debugging import views
from nldebug.devs.debugging.expressions import Scope, parse
from nldebug.devs.kernel.messages import IMMUTABLE, duplicate, freeze
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.structure import Node, Port
from nldebug.errors import BadInput

_STANDING = (Node, Port, BaseDEVS)


def modify(scope: Scope, entity: str | None, variable: str, value: Any) -> None:
    nodes = [scope.kernel.root] if entity is None else scope.members(entity)
    places = [(node, _place(node, variable)) for node in nodes]
    for node, (old, put) in places:
        _change(scope, node, put, old, duplicate(value))


def assign(scope: Scope, text: str) -> None:
    """`PLACE = VALUE`, where the place starts at `model`, `find(...)` or a model's name."""
    match = re.fullmatch(r"(.+?)\s*=(?!=)\s*(.+)|(\S+)\s+(.+)", text.strip())
    if match is None:
        raise BadInput("Say what to set, and to what: set model.queue.state.length = 3")
    place, value = match[1] or match[3], scope.value(match[2] or match[4])
    for dot in reversed([index for index, sign in enumerate(place) if sign == "."]):
        if (named := views.locate(scope.kernel, place[:dot])) is not None:
            place = f"find({named.path!r}){place[dot:]}"
            break
    target = parse(place, "eval").body
    if not isinstance(target, ast.Attribute | ast.Subscript):
        raise BadInput(f"Cannot set {place}: name a model's variable, as in model.queue.state.")
    old, holder = scope.value(place), scope.value(ast.unparse(target.value))
    if isinstance(target, ast.Attribute):
        _refuse_clock(holder, target.attr)
        put: Callable[[Any], None] = partial(setattr, holder, target.attr)
    else:
        put = partial(setitem, holder, scope.value(ast.unparse(target.slice)))
    outer: Any = target.value
    while not isinstance(holder, BaseDEVS) and isinstance(outer, ast.Attribute | ast.Subscript):
        outer = outer.value
        holder = scope.value(ast.unparse(outer))
    _change(scope, holder._devs if isinstance(holder, BaseDEVS) else None, put, old, value)


def execute(scope: Scope, code: str) -> None:
    """Run any code. Every atomic model that it leaves different starts its clock again."""
    tree, kernel = parse(code, "exec"), scope.kernel
    before = {node: _fingerprint(node) for node in kernel.atomics}
    space = scope.namespace(scope.words())
    space["__name__"] = scope.globals.get("__name__")
    given = dict(space)
    try:
        exec(compile(tree, "<do>", "exec"), space)
    finally:
        scope.globals |= {k: v for k, v in space.items() if k not in given or given[k] is not v}
        kernel.settle()
        for node in kernel.atomics:
            kernel.examine(node)
        for node, fingerprint in before.items():
            if node.kernel is kernel and _fingerprint(node) != fingerprint:
                kernel.restart(node)


def _change(
    scope: Scope, node: Node | None, put: Callable[[Any], None], old: Any, new: Any
) -> None:
    put(new)
    if node is not None and node.children is None:
        try:
            scope.kernel.restart(node)
        except BaseException:
            put(old)
            raise


def _place(node: Node, variable: str) -> tuple[Any, Callable[[Any], None]]:
    """A variable's value and the way to change it. A bare name is looked for in the state first."""
    names = variable.split(".")
    if names[0] != "state" and names[0] in views.attributes(getattr(node.model, "state", None)):
        names.insert(0, "state")
    try:
        holder = reduce(_part, names[:-1], node.model)
        old = _part(holder, names[-1])
    except (AttributeError, KeyError):
        raise BadInput(f"{node.path} has no variable {variable}.") from None
    _refuse_clock(holder, names[-1])
    if isinstance(holder, dict):
        return old, partial(setitem, holder, names[-1])
    return old, partial(setattr, holder, names[-1])


def _part(holder: Any, name: str) -> Any:
    return holder[name] if isinstance(holder, dict) else getattr(holder, name)


def _refuse_clock(holder: Any, name: str) -> None:
    if isinstance(holder, BaseDEVS) and name in ("elapsed", "time_next", "time_last"):
        raise BadInput(f"{name} follows from the state and timeAdvance: set the state instead.")


def _fingerprint(node: Node) -> list[Any]:
    named = vars(node.model)
    parts: list[Any] = [type(node.model), *named]
    for value in named.values():
        if type(value) in IMMUTABLE:
            parts.append((type(value), value))
        elif isinstance(value, _STANDING):
            parts.append(id(value))
        else:
            try:
                parts.append(freeze(value)[0])
            except Exception:
                parts.append(views.written(value))
    return parts
