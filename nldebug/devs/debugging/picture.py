"""The structure as a window draws it, with each phase marked as in Table 2 of Van Mierlo et al."""

from collections import deque
from collections.abc import Collection, Iterable
from itertools import chain, islice
from typing import Any

from nldebug.debugger.display import Component, PortView, Role, StructurePicture
from nldebug.devs.debugging import views
from nldebug.devs.debugging.values import written
from nldebug.devs.kernel.phases import PHASES, Kernel
from nldebug.devs.kernel.structure import Node, Port
from nldebug.errors import BadInput

MOST_PORTS = 40
DEEPEST = 40
_CAPTIONS = {
    "imminent": "These models are due.",
    "select": "These go now.",
    "output": "Their output. Click a message to log it.",
    "route": "Messages have reached the input ports.",
    "classify": "These will change state.",
    "transition": "New states: hover to see them.",
    "structure": "The structure has been updated.",
    "schedule": "New times for the next events.",
}
_MEANINGS: dict[str, dict[Role, str]] = {
    "imminent": {"internal": "imminent"},
    "select": {"internal": "selected"},
    "output": {"internal": "selected"},
    "route": {"internal": "selected"},
}


def picture(
    kernel: Kernel, most: int, wanted: Collection[str], folded: Collection[str], phase: str | None
) -> StructurePicture:
    roles = _roles(kernel, phase)
    messages = _messages(kernel, phase)
    asked = filter(None, (views.locate(kernel, name) for name in wanted))
    shown = _choose(kernel.root, most, chain(asked, roles, (p.node for p in messages)), folded)
    paths: dict[Port, str] = {}

    def component(node: Node, path: str) -> Component:
        ports = []
        for port in islice(node.ports, MOST_PORTS):
            paths[port] = f"{path}.{port.name}"
            ports.append(PortView(paths[port], str(port.name), port.is_input, messages.get(port)))
        label = node.label or path
        role = roles.get(node)
        if node.children is None:
            return Component(path, label, ports, next_time=node.next, role=role)
        inside = [component(child, f"{path}.{child.label}") for child in shown[node]]
        return Component(path, label, ports, inside, len(node.children) - len(inside), role=role)

    root = component(kernel.root, kernel.root.path)
    wires = [(paths[port], paths[to]) for port in paths for to in port.targets if to in paths]
    if phase is None:
        return StructurePicture(root, wires)
    used = _routes(kernel) if phase == "route" else ()
    changes = kernel.changes if phase == "structure" else ()
    words = "Nothing changed." if phase == "structure" and not changes else _CAPTIONS[phase]
    return StructurePicture(
        root,
        wires,
        carrying={(paths[a], paths[b]) for a, b in used if a in paths and b in paths},
        removed=[node.path for kind, node in changes if kind == "removed"],
        caption=f"{PHASES.index(phase) + 1}/{len(PHASES)} {phase}: {words}",
        legend=_MEANINGS.get(phase) or {role: role for role in roles.values()},
    )


def _choose(
    root: Node, most: int, wanted: Iterable[Node], folded: Collection[str]
) -> dict[Node, list[Node]]:
    """For each model that is shown, its children that are: the wanted, then level by level."""
    shown: dict[Node, list[Node]] = {root: []}

    def add(node: Node) -> bool:
        parent = node.parent
        if node not in shown and parent in shown and not (folded and parent.path in folded):
            shown[node] = []
            shown[parent].append(node)
        return node in shown

    for node in islice(wanted, most // 2):
        for ancestor in node.lineage()[:DEEPEST] if node.kernel else ():
            add(ancestor)
    level = deque([(root, 0)])
    while level and len(shown) < most:
        node, depth = level.popleft()
        if node.children and depth < DEEPEST:
            some = islice(node.children.values(), most - len(shown))
            level += [(child, depth + 1) for child in some if add(child)]
    for node, children in shown.items():
        if node.children and children:  # Back into the order of joining.
            places = {
                child: place for place, child in enumerate(islice(node.children.values(), most))
            }
            children.sort(key=lambda child: (places.get(child, most), child.rank))
    return shown


def _roles(kernel: Kernel, phase: str | None) -> dict[Node, Role]:
    born = [node for kind, node in kernel.changes if kind == "added"]
    match phase:
        case "imminent":
            return dict.fromkeys(kernel.imminents, "internal")
        case "select" | "output" | "route":
            return dict.fromkeys(kernel.selected, "internal")
        case "classify" | "transition":
            roles: dict[Node, Role] = dict.fromkeys(kernel.external, "external")
            for node in kernel.selected:
                if node not in kernel.injections and (node.parent or node is kernel.root):
                    roles[node] = "internal" if node.inputs is None else "confluent"
            return roles
        case "structure":
            return dict.fromkeys(born, "added")
        case "schedule":
            booked = (node for node in kernel.transitioning + born if node in kernel.atomics)
            return dict.fromkeys(booked, "rescheduled")
    return {}


def _messages(kernel: Kernel, phase: str | None) -> dict[Port, str]:
    bags: list[dict[Port, Any]] = []
    if phase == "output":
        bags = [node.output for node in kernel.selected if isinstance(node.output, dict)]
        bags += [{n.model.port: n.model.value} for n in kernel.selected if n in kernel.injections]
    elif phase == "route":
        bags = [node.inputs for node in kernel.receivers if node.inputs]
    return {
        port: _brief(kernel, values)
        for bag in bags
        for port, values in bag.items()
        if isinstance(port, Port)
    }


def _brief(kernel: Kernel, bag: Any) -> str:
    """There is room for a few letters only, so what tells messages apart must come first."""
    value = bag[0] if not kernel.classic and type(bag) is list and len(bag) == 1 else bag
    if type(value) is dict and "EventClass" in value:  # Of ESimL.
        own = [f"{k}={written(v)}" for k, v in value.items() if k not in ("EventClass", "Time")]
        return ", ".join(own) or str(value["EventClass"])
    return written(value)


def _routes(kernel: Kernel) -> list[tuple[Port, Port]]:
    reached = [port for node in kernel.selected for port in node.output or ()]
    used = []
    for port in reached:
        used += [(port, target) for target in port.targets]
        reached += port.targets
    return used


def expression(kernel: Kernel, entity: str | None, variable: str) -> str:
    """The Python that reads one of the variables that `views.variables` names."""
    node = views.locate(kernel, entity) if entity else kernel.root
    owner = f"find({entity!r})" if entity else "model"
    if node is None or variable in ("elapsed", "time_next"):
        raise BadInput(f"{variable} is not part of a model's own state.")
    whole, _, part = variable.partition(".")
    if variable in getattr(node.model, "_devs_shown", dict)():
        return f"{owner}._devs_shown()[{variable!r}]"
    if whole == "state" and part and isinstance(node.model.state, dict):
        return f"{owner}.state[{part!r}]"
    return f"{owner}.{variable}"
