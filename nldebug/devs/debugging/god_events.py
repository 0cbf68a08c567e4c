"""God events: change a state, then start its model's clock again."""

import ast
import re
from collections.abc import Callable
from functools import partial, reduce
from operator import setitem
from typing import Any

from nldebug.debugger.target import Column, RawValue
from nldebug.devs.debugging import views
from nldebug.devs.debugging.expressions import Scope, names_in, parse
from nldebug.devs.debugging.values import attributes, written
from nldebug.devs.kernel.messages import IMMUTABLE, duplicate, freeze
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.structure import Node, Port
from nldebug.devs.loading.python_file import constant
from nldebug.errors import BadInput, ModelError

_BY_IDENTITY = (Node, Port, BaseDEVS)


Put = Callable[[Any], None]


def modify(scope: Scope, entity: str | None, variable: str, value: Any) -> None:
    nodes = [scope.kernel.root] if entity is None else scope.members(entity)
    places = [(node, _place(node.model, variable, node.path)) for node in nodes]
    values = value.values if isinstance(value, Column) else [value] * len(nodes)
    if len(values) != len(nodes):
        raise BadInput(f"There are {len(values)} values for the {len(nodes)} of {entity}.")
    for (node, (old, put)), own in zip(places, values, strict=True):
        _change(scope, node, put, old, duplicate(own))


def assign(scope: Scope, text: str) -> None:
    """`PLACE = VALUE`, where the place is a global or starts at a model."""
    match = re.fullmatch(r"(.+?)\s*=(?!=)\s*(.+)|(\S+)\s+(.+)", text.strip())
    if match is None:
        raise BadInput("Say what to set, and to what: set model.queue.state.length = 3")
    try:
        node, old, put = _find(scope, match[1] or match[3])
    except ModelError as error:  # Nothing has changed, so this is no god event.
        raise BadInput(f"Cannot set {match[1] or match[3]}: {error}") from None
    _change(scope, node, put, old, scope.value(match[2] or match[4]))


def _find(scope: Scope, given: str) -> tuple[Node | None, Any, Put]:
    """The model that a place belongs to, its value, and the way to change it."""
    root = scope.kernel.root
    place = given
    for dot in reversed([index for index, sign in enumerate(place) if sign == "."]):
        if (named := views.locate(scope.kernel, place[:dot])) is not None:
            place = f"find({named.path!r}){place[dot:]}"
            break
    target = parse(place, "eval").body
    if isinstance(target, ast.Name):
        if callable(scope.globals.get(target.id, callable)):
            return root, *_place(root.model, target.id, root.path)
        return None, scope.globals[target.id], partial(setitem, scope.globals, target.id)
    if not isinstance(target, ast.Attribute | ast.Subscript):
        raise BadInput(f"Cannot set {place}: name a model's variable, as in model.queue.state.")
    outer: Any = target.value
    holder = scope.value(ast.unparse(outer))
    if isinstance(target, ast.Attribute):
        label = holder._devs.path if isinstance(holder, BaseDEVS) else given.rpartition(".")[0]
        old, put = _place(holder, target.attr, label, state_first=False)
    else:
        old = scope.value(place)
        put = partial(setitem, holder, scope.value(ast.unparse(target.slice)))
    while not isinstance(holder, BaseDEVS) and isinstance(outer, ast.Attribute | ast.Subscript):
        outer = outer.value
        holder = scope.value(ast.unparse(outer))
    return holder._devs if isinstance(holder, BaseDEVS) else None, old, put


def message(scope: Scope, given: Any) -> Any:
    """What is typed is a constant, unless it starts from one of the model's classes."""
    match = re.match(r"\s*(\w+)[.(]", given) if isinstance(given, RawValue) else None
    if match is None or not isinstance(scope.globals.get(match[1]), type):
        return constant(given)
    try:
        return scope.value(given)
    except ModelError as error:
        raise BadInput(f"Cannot make {given}: {error}") from None


def execute(scope: Scope, code: str) -> None:
    """Run any code. Every atomic model that it leaves different starts its clock again."""
    tree = parse(code, "exec")
    kernel = scope.kernel
    before = {node: _fingerprint(node) for node in kernel.atomics}
    space = scope.namespace({*scope.words(), *names_in(tree)})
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


def _change(scope: Scope, node: Node | None, put: Put, old: Any, new: Any) -> None:
    put(new)
    if node is not None and node.children is None:
        try:
            scope.kernel.restart(node)
        except BaseException:
            put(old)
            raise


def _place(owner: Any, variable: str, label: str, state_first: bool = True) -> tuple[Any, Put]:
    """A variable's value and the way to change it. A model's may be a part of its state."""
    names = variable.split(".")
    is_own = names[0] == "state" or (not state_first and hasattr(owner, names[0]))
    state = getattr(owner, "state", None) if isinstance(owner, BaseDEVS) else None
    if not is_own and names[0] in attributes(state):
        names.insert(0, "state")
    try:
        holder = reduce(_part, names[:-1], owner)
        old = _part(holder, names[-1])
    except AttributeError, KeyError:
        known = ", ".join([*attributes(state), *attributes(owner)][:20]) or "none"
        raise BadInput(f"{label} has no variable {variable}. It has {known}.") from None
    _refuse_clock(holder, names[-1])
    return old, partial(setitem if isinstance(holder, dict) else setattr, holder, names[-1])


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
        elif isinstance(value, _BY_IDENTITY):
            parts.append(id(value))
        else:
            try:
                parts.append(freeze(value)[0])
            except Exception:
                parts.append(written(value))
    return parts
