"""The classes that modellers subclass. Their names and meanings are PythonPDEVS's."""

from collections.abc import Callable, Iterable
from typing import Any

from nldebug.devs.kernel.structure import (
    INFINITY,
    DEVSException,
    Node,
    Port,
    Transfer,
    isolate,
    link,
    serials,
    unlink,
)


class _derived[T]:
    """A property that gives way to a modeller's own attribute of the same name."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, model: object, owner: type | None = None) -> T:
        return self if model is None else self._compute(model)  # type: ignore[return-value]


def _listed[T](node: Node, name: str, items: Iterable[T]) -> list[T]:
    """A list that is built once per change, as models index these lists inside loops."""
    if node.lists is None:
        node.lists = {}
    if name not in node.lists:
        node.lists[name] = list(items)
    return node.lists[name]


class BaseDEVS:
    """What atomic and coupled models share: a name, ports, and a say in the structure."""

    name: Any
    _devs: Node
    _devs_early_hash: int | None = None

    def addInPort(self, name: str | None = None) -> Port:
        return self.addPort(name, True)

    def addOutPort(self, name: str | None = None) -> Port:
        return self.addPort(name, False)

    def addPort(self, name: str | None, is_input: bool) -> Port:
        node = self._devs
        port = Port(node, f"port{len(node.ports)}" if name is None else name, is_input)
        node.ports[port] = None
        node.lists = None
        if node.kernel is not None:
            node.kernel.changes.append(("added port", port))
        return port

    def removePort(self, port: Port) -> None:
        """Remove a port with its couplings."""
        node = self._devs
        if port not in node.ports:
            raise DEVSException(f"{node.path} cannot remove {port!r}, which is not its port.")
        del node.ports[port]
        node.lists = port.sender = None
        isolate(port)
        if node.kernel is not None:
            node.kernel.changes.append(("removed port", port))

    def modelTransition(self, state: dict[Any, Any]) -> bool:
        """Change the structure after a transition. True asks the parent to do the same.

        `state` is one dictionary, which all models share for the whole run.
        """
        return False

    def simSettings(self, simulator: Any) -> None:
        """Called on the root, to choose settings such as `simulator.setClassicDEVS()`."""

    def getModelName(self) -> str:
        return str(self._devs.rank if self.name is None else self.name)

    def getModelFullName(self) -> str:
        return ".".join(node.model.getModelName() for node in self._devs.lineage())

    def setLocation(self, location: int, force: bool = False) -> None:
        """Has no effect: there is one process."""

    @_derived
    def full_name(self) -> str:
        return self.getModelFullName()

    @_derived
    def parent(self) -> Any:
        parent = self._devs.parent
        return None if parent is None else parent.model

    @_derived
    def ports(self) -> list[Port]:
        return _listed(self._devs, "ports", self._devs.ports)

    @_derived
    def IPorts(self) -> list[Port]:
        return _listed(self._devs, "inputs", (p for p in self._devs.ports if p.is_input))

    @_derived
    def OPorts(self) -> list[Port]:
        return _listed(self._devs, "outputs", (p for p in self._devs.ports if not p.is_input))

    def __hash__(self) -> int:
        """Not by address, so that a set of models has the same order in every run."""
        if self._devs_early_hash is None:
            try:
                return self._devs.serial
            except AttributeError:  # It is hashed before `__init__`, or while it is being copied.
                self._devs_early_hash = serials.take()
        return self._devs_early_hash

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._devs.path}>"


class AtomicDEVS(BaseDEVS):
    """A model with a state. Each transition function returns the new state."""

    def __init__(self, name: Any = None) -> None:
        self._devs = Node(self, None)
        self.name = name
        self.state: Any = None
        self.elapsed: Any = 0.0

    def timeAdvance(self) -> float:
        return INFINITY

    def outputFnc(self) -> dict[Port, Any]:
        return {}

    def intTransition(self) -> Any:
        return self.state

    def extTransition(self, inputs: dict[Port, Any]) -> Any:
        return self.state

    def confTransition(self, inputs: dict[Port, Any]) -> Any:
        self.state = self.intTransition()
        return self.extTransition(inputs)

    def getState(self, request_time: Any = None) -> Any:
        return self.state

    @_derived
    def model_id(self) -> int:
        return self._devs.rank

    @_derived
    def time_last(self) -> tuple[float, int]:
        return self._devs.last, 1

    @_derived
    def time_next(self) -> tuple[float, int]:
        return self._devs.next, 1


class CoupledDEVS(BaseDEVS):
    """A network of models. Its methods work alike while building and while running."""

    def __init__(self, name: Any = None) -> None:
        self._devs_children: dict[str, Node] = {}
        self._devs_namesakes: dict[str, int] = {}
        self._devs = Node(self, self._devs_children)
        self.name = name

    def select(self, imm_children: list[Any]) -> Any:
        """Classic DEVS: which of the imminent children, sorted by name, goes first."""
        return imm_children[0]

    def addSubModel[M: BaseDEVS](self, model: M, location: int | None = None) -> M:
        node = self._devs
        child = node_of(model)
        if child.parent is not None and child.parent.model._devs_children.get(child.label) is child:
            raise DEVSException(f"{node.path} cannot add {child.path}, which has a parent already.")
        if child is node or (child.children and node.parent and child in node.lineage()):
            raise DEVSException(f"{node.path} cannot contain itself.")
        label = name = child.plain_label()
        while label in self._devs_children:
            count = self._devs_namesakes[name] = self._devs_namesakes.get(name, 1) + 1
            label = f"{name}#{count}"
        child.parent = node
        child.label = label
        self._devs_children[label] = child
        if node.lists and "children" in node.lists:
            node.lists["children"].append(model)
        if node.kernel is not None:
            node.kernel.admit(child)
        return model

    def removeSubModel(self, model: BaseDEVS) -> None:
        """Remove a child, with all that it contains and its couplings to the outside."""
        node = self._devs
        child = node_of(model)
        if self._devs_children.get(child.label) is not child:
            raise DEVSException(f"{node.path} cannot remove {child.path}, which is not its child.")
        del self._devs_children[child.label]
        node.lists = None
        for port in child.ports:
            isolate(port, keeping=child)
        if node.kernel is not None:
            node.kernel.release(child)

    def connectPorts(self, p1: Port, p2: Port, z: Transfer | None = None) -> None:
        """Couple two ports. Coupling them again replaces the transfer function `z`."""
        if (reason := self._devs_coupling_error(p1, p2, z)) is not None:
            source, target = (p.path if isinstance(p, Port) else repr(p) for p in (p1, p2))
            raise DEVSException(
                f"Illegal coupling in {self._devs.path}, from {source} to {target}: {reason}."
            )
        link(p1, p2, z)
        if self._devs.kernel is not None:
            self._devs.kernel.changes.append(("connected", (p1, p2)))

    def disconnectPorts(self, p1: Port, p2: Port) -> None:
        """Remove the coupling between two ports, if there is one."""
        if p2 in p1.targets:
            unlink(p1, p2)
            if self._devs.kernel is not None:
                self._devs.kernel.changes.append(("disconnected", (p1, p2)))

    def forceSequential(self) -> None:
        """Has no effect: there is one process."""

    @_derived
    def component_set(self) -> list[Any]:
        children = self._devs_children.values()
        return _listed(self._devs, "children", (child.model for child in children))

    def _devs_coupling_error(self, source: Port, target: Port, transfer: object) -> str | None:
        if not isinstance(source, Port) or not isinstance(target, Port):
            return "both ends must be ports"
        if transfer is not None and not callable(transfer):
            return "the transfer function cannot be called"
        own = self._devs
        for port in (source, target):
            host = port.node
            if port not in host.ports:
                return f"port {port.name} has been removed"
            if host is not own and self._devs_children.get(host.label) is not host:
                return f"{host.path} is not one of its children"
        if source.is_input != (source.node is own):
            return "a coupling starts at a child's output or at the coupled model's own input"
        if target.is_input == (target.node is own):
            return "a coupling ends at a child's input or at the coupled model's own output"
        if source.node is target.node:
            return "a model cannot be coupled directly to itself"
        return None


def node_of(model: object) -> Node:
    if isinstance(model, BaseDEVS):
        try:
            return model._devs
        except AttributeError:
            raise DEVSException(uninitialised(model)) from None
    if isinstance(model, type) and issubclass(model, BaseDEVS):
        raise DEVSException(f"{model.__name__} is a class. Make a model of it: {model.__name__}().")
    raise DEVSException(f"{model!r} is not an instance of AtomicDEVS or CoupledDEVS.")


def uninitialised(model: BaseDEVS) -> str:
    return f"{type(model).__name__}.__init__ must call super().__init__(name) first."
