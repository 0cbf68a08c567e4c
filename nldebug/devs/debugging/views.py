"""The kernel as plain data: entities, tables, and what each phase found."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from nldebug.debugger.target import Entity, Table
from nldebug.devs.debugging.values import attributes, plain
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Bags, Kernel
from nldebug.devs.kernel.structure import Node, Port


def locate(kernel: Kernel, name: str) -> Node | None:
    """A model by its full name, or by its name below the root."""
    root = kernel.root
    top = root.label or root.plain_label()
    if name == top:
        return root
    below = root.find(name[len(top) + 1 :]) if name.startswith(top + ".") else None
    return below or root.find(name)


def variables(kernel: Kernel, node: Node) -> dict[str, Any]:
    found: dict[str, Any] = getattr(node.model, "_devs_shown", dict)()
    if node.children is None:
        state = node.model.state
        found |= {f"state.{k}": v for k, v in attributes(state).items()} or {"state": state}
        found |= {"elapsed": kernel.scheduler.now - node.last, "time_next": node.next}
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
            found = {"time": kernel.scheduler.now, "imminent": paths(kernel, kernel.imminents)}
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


def _detached(value: Any) -> Any:
    """A container as it is now, whatever the model later adds to it."""
    return value.copy() if type(value) in (list, dict, set, deque) else value


def _subject(what: Node | Port | tuple[Port, Port]) -> str:
    return " -> ".join(port.path for port in what) if isinstance(what, tuple) else what.path
