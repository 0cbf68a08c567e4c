"""The tree of components and the graph of couplings, which every change alters only locally."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

INFINITY = float("inf")

type Transfer = Callable[[Any], Any]
type Route = tuple[Node, Port, tuple[Transfer, ...] | None]
"""A receiving atomic model, its port, and any transfer functions on the way there."""


class DEVSException(Exception):
    """A model broke a rule of the formalism."""


class Serials:
    """Numbers models as they are made. The debugger keeps a count for each run."""

    last = 0

    def take(self) -> int:
        self.last += 1
        return self.last


serials = Serials()


class Simulation(Protocol):
    """What a model asks of the run that it takes part in. `ModelRegistry` implements it."""

    classic: bool
    scheduler: Any
    injections: dict[Node, None]
    changes: list[tuple[str, Any]]

    def admit(self, top: Node) -> None: ...

    def release(self, top: Node) -> None: ...

    def restart(self, node: Node) -> None: ...


class Node:
    """What the kernel knows about one model, kept apart from the modeller's own attributes."""

    __slots__ = (
        "children",
        "has_confluence",
        "inputs",
        "kernel",
        "label",
        "last",
        "lists",
        "model",
        "next",
        "output",
        "parent",
        "ports",
        "rank",
        "restructures",
        "serial",
    )

    def __init__(self, model: Any, children: dict[str, Node] | None) -> None:
        self.model = model
        self.serial = serials.take()
        self.children = children
        """By label. None for an atomic model."""
        self.parent: Node | None = None
        self.label = ""
        """The model's name, made unique among its siblings."""
        self.ports: dict[Port, None] = {}
        self.lists: dict[str, list[Any]] | None = None
        """The lists of ports and children that the modelling API has handed out."""
        self.kernel: Simulation | None = None
        """Set for as long as the model takes part in a simulation."""
        self.rank = -1
        """The order of joining the simulation, which is the order of simultaneous models."""
        self.restructures = self.has_confluence = False
        """Whether the model has its own `modelTransition`, and its own `confTransition`."""
        self.last = 0.0
        self.next = INFINITY
        self.output: dict[Port, Any] | None = None
        self.inputs: dict[Port, Any] | None = None

    @property
    def path(self) -> str:
        """The full name, unique in the simulation."""
        return ".".join(node.label or node.plain_label() for node in self.lineage())

    def plain_label(self) -> str:
        name = self.model.name
        return type(self.model).__name__ if name is None else str(name)

    def lineage(self) -> list[Node]:
        """The nodes from the root down to this one."""
        nodes = [self]
        while (parent := nodes[-1].parent) is not None:
            nodes.append(parent)
        return nodes[::-1]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack.extend(reversed(node.children.values()))

    def find(self, path: str) -> Node | None:
        """The descendant with this path. Labels may themselves contain dots."""
        stack = [(self, path)]
        while stack:
            node, rest = stack.pop()
            children = node.children or {}
            if rest in children:
                return children[rest]
            for index, character in enumerate(rest):
                if character == "." and rest[:index] in children:
                    stack.append((children[rest[:index]], rest[index + 1 :]))
        return None


class Port:
    """An input or output port, as made by `addInPort` and `addOutPort`."""

    __slots__ = tuple(
        "__dict__ is_input name node only_target routes sender sources targets".split()
    )

    def __init__(self, node: Node, name: str, is_input: bool) -> None:
        self.node = node
        self.name = name
        self.is_input = is_input
        self.sender = None if is_input else node
        """Who may put output here."""
        self.targets: dict[Port, Transfer | None] = {}
        self.sources: dict[Port, None] = {}
        self.routes: list[Route] | None = None
        """Where output ends up, once worked out. Ports on the way hold an empty list."""
        self.only_target: Port | None = None
        """Where it ends up, if that is known to be one port, with no transfer function."""

    @property
    def host_DEVS(self) -> Any:
        return self.node.model

    @property
    def inline(self) -> list[Port]:
        return list(self.sources)

    @property
    def outline(self) -> list[Port]:
        return list(self.targets)

    @property
    def path(self) -> str:
        return f"{self.node.path}.{self.name}"

    def getPortName(self) -> str:
        return self.name

    def getPortFullName(self) -> str:
        return f"{self.host_DEVS.getModelFullName()}.{self.name}"

    def type(self) -> str:
        return "INPORT" if self.is_input else "OUTPORT"

    def __repr__(self) -> str:
        return f"<port {self.path}>"


def link(source: Port, target: Port, transfer: Transfer | None) -> None:
    source.targets[target] = transfer
    target.sources[source] = None
    if source.routes is not None:
        _forget_routes(source)


def unlink(source: Port, target: Port) -> None:
    del source.targets[target], target.sources[source]
    if source.routes is not None:
        _forget_routes(source)


def isolate(port: Port, keeping: Node | None = None) -> None:
    """Cut a port's couplings, except those to the children of `keeping`."""
    for target in [*port.targets]:
        if keeping is None or target.node.parent is not keeping:
            unlink(port, target)
    for source in [*port.sources]:
        if keeping is None or source.node.parent is not keeping:
            unlink(source, port)


def trace_routes(origin: Port) -> list[Route]:
    """Follow the couplings from an atomic model's port through every coupled model on the way."""
    routes: list[Route] = []
    reached: list[tuple[Port, tuple[Transfer, ...]]] = [(origin, ())]
    for port, transfers in reached:
        port.routes = []
        for target, transfer in port.targets.items():
            onward = transfers if transfer is None else (*transfers, transfer)
            if target.node.children is None:
                routes.append((target.node, target, onward or None))
            else:
                reached.append((target, onward))
    origin.routes = routes
    if len(routes) == 1 and routes[0][2] is None:
        origin.only_target = routes[0][1]
    return routes


def _forget_routes(changed: Port) -> None:
    # Nothing upstream has a route through a port that holds none, so the search stops there.
    upstream = [changed]
    for port in upstream:
        if port.routes is not None:
            port.routes = port.only_target = None
            upstream.extend(port.sources)
