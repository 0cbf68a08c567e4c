"""The kernel as plain data: entities, tables, and what each phase found."""

import math
import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy

from nldebug.debugger.target import Entity, Table
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Bags, Kernel
from nldebug.devs.kernel.structure import Node, Port

_BRACKETS = {list: "[{}]", tuple: "({})", set: "{{{}}}", deque: "deque([{}])"}
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")


def locate(kernel: Kernel, name: str) -> Node | None:
    """A model by its full name, or by its name below the root."""
    root = kernel.root
    top = root.path
    if name == top:
        return root
    below = root.find(name[len(top) + 1 :]) if name.startswith(top + ".") else None
    return below or root.find(name)


def attributes(value: Any) -> dict[str, Any]:
    """The named parts of a state, or nothing if it is a single value."""
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return dict(value)
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    names = [*getattr(value, "__dict__", ()), *slots]
    return {n: getattr(value, n) for n in names if n[0] != "_" and hasattr(value, n)}


def variables(kernel: Kernel, node: Node) -> dict[str, Any]:
    found: dict[str, Any] = getattr(node.model, "_devs_shown", dict)()
    if node.children is None:
        state = node.model.state
        found |= {f"state.{k}": v for k, v in attributes(state).items()} or {"state": state}
        found |= {"elapsed": kernel.agenda.now - node.last, "time_next": node.next}
    for name, value in attributes(node.model).items():
        if name not in ("name", "state", "elapsed") and not isinstance(value, Port | BaseDEVS):
            found[name] = value
    return {name: _detached(value) for name, value in found.items()}


def entity(kernel: Kernel, node: Node) -> Entity:
    connections = {}
    for port in node.ports:
        sources = [each.path for each in port.sources if each.node not in kernel.injections]
        targets = [each.path for each in port.targets]
        if port.is_input or sources:
            connections[f"{port.name} <-"] = sources
        if not port.is_input or targets:
            connections[f"{port.name} ->"] = targets
    children = [child.path for child in (node.children or {}).values()]
    return Entity(node.path, variables(kernel, node), connections, children)


def table(kernel: Kernel, nodes: Sequence[Node]) -> Table:
    rows = [variables(kernel, node) for node in nodes]
    columns = dict.fromkeys(name for row in rows for name in row)
    return Table([n.path for n in nodes], {c: [row.get(c) for row in rows] for c in columns})


def paths(kernel: Kernel, nodes: Iterable[Node]) -> list[str]:
    return [node.path for node in nodes if node.parent is not None or node is kernel.root]


def messages(kernel: Kernel, bags: Bags) -> dict[str, dict[str, Any]]:
    return {
        path: {port.name: values for port, values in bag.items()}
        for node, bag in bags.items()
        for path in paths(kernel, [node])
    }


def found_by(kernel: Kernel, phase: str) -> dict[str, Any]:
    """What a phase that has just run found, as in Table 2 of Van Mierlo et al."""
    found: dict[str, Any] = {}
    match phase:
        case "imminent":
            found = {"time": kernel.agenda.now, "imminent": paths(kernel, kernel.imminents)}
            if injected := [n.model.port.path for n in kernel.imminents if n in kernel.injections]:
                found["injected"] = injected
        case "select":
            found = {"selected": paths(kernel, kernel.selected)}
        case "output":
            sent = {n: n.output for n in kernel.selected if isinstance(n.output, dict)}
            valid = {n: {p: v for p, v in sent[n].items() if isinstance(p, Port)} for n in sent}
            found = {"outputs": messages(kernel, {n: bag for n, bag in valid.items() if bag})}
        case "route":
            found = {"inputs": messages(kernel, kernel.messages()[1])}
        case "classify":
            found = {
                "internal": paths(kernel, (n for n in kernel.selected if n.inputs is None)),
                "external": paths(kernel, kernel.external),
                "confluent": paths(kernel, (n for n in kernel.selected if n.inputs is not None)),
            }
        case "transition":
            changed = [node for node in kernel.transitioning if paths(kernel, [node])]
            found = {
                "states": {n.path: attributes(n.model.state) or n.model.state for n in changed}
            }
        case "structure":
            found = {"changes": [f"{kind} {_subject(what)}" for kind, what in kernel.changes]}
        case "schedule":
            born = [node for kind, node in kernel.changes if kind == "added"]
            booked = [node for node in kernel.transitioning + born if node in kernel.atomics]
            found = {"next": {node.path: node.next for node in booked}}
    return {name: plain(value, finite=False) for name, value in found.items()}


def plain(value: Any, finite: bool = True, within: tuple[int, ...] = ()) -> Any:
    """A value as JSON can hold it. Infinities become text, unless they are allowed."""
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) or not finite else str(value)
    if isinstance(value, BaseDEVS):
        return value._devs.path
    if isinstance(value, Port):
        return value.path
    if id(value) in within or len(within) > 20:
        return "..."
    within = (*within, id(value))
    if hasattr(value, "tolist") and not isinstance(value, type):
        return plain(value.tolist(), finite, within)
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item, finite, within) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset | deque):
        return [plain(item, finite, within) for item in value]
    parts = None if callable(value) else attributes(value)
    return plain(parts, finite, within) if parts else written(value)


def written(value: Any, within: tuple[int, ...] = ()) -> str:
    """As Python writes it, except that an address says less than an object's attributes.

    Two values that are written alike count as the same, when one is watched for changes.
    """
    kind: Any = type(value)
    if kind in IMMUTABLE:
        return repr(value)
    if id(value) in within or len(within) > 20:
        return "..."

    def part(item: Any) -> str:
        return written(item, (*within, id(value)))

    try:
        if kind is dict:
            return f"{{{', '.join(f'{part(key)}: {part(item)}' for key, item in value.items())}}}"
        if kind in _BRACKETS and value:
            items = sorted(map(part, value)) if kind is set else [*map(part, value)]
            return _BRACKETS[kind].format(
                ", ".join(items) + "," * (kind is tuple and len(items) < 2)
            )
        if isinstance(value, numpy.ndarray | numpy.generic):
            return f"array({part(value.tolist())})" if value.shape else repr(value.item())
        if kind.__repr__ is not object.__repr__:
            text = repr(value)
        else:
            text = "" if kind.__str__ is object.__str__ else str(value)
        if text and not (_ADDRESS.search(text) and attributes(value)):
            return _ADDRESS.sub(">", text)
        parts = ", ".join(f"{name}={part(item)}" for name, item in attributes(value).items())
    except Exception as error:
        parts = f"<cannot be shown: {error!r}>"
    return f"{kind.__name__}({parts})"


def _detached(value: Any) -> Any:
    """A container as it is now, whatever the model later adds to it."""
    return value.copy() if type(value) in (list, dict, set, deque) else value


def _subject(what: Node | Port | tuple[Port, Port]) -> str:
    return " -> ".join(port.path for port in what) if isinstance(what, tuple) else what.path
