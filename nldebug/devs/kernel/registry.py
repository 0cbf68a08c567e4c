"""The models of a run: those that join, leave or are changed from outside, and injections."""

from collections.abc import Callable
from typing import Any

from nldebug.devs.kernel import rules
from nldebug.devs.kernel.messages import duplicate
from nldebug.devs.kernel.model import AtomicDEVS, BaseDEVS, node_of
from nldebug.devs.kernel.scheduler import Scheduler
from nldebug.devs.kernel.structure import DEVSException, Node, Port, isolate, link
from nldebug.errors import number_text


class Injection(AtomicDEVS):
    """An event from outside, as a model that fires once: so no phase needs a case for it."""

    def __init__(self, port: Port, value: Any) -> None:
        super().__init__("injection")
        self.port = port
        self.value = value
        self.out = self.addOutPort("out")
        link(self.out, port, None)

    def outputFnc(self) -> dict[Port, Any]:
        return {self.out: self.value}

    def intTransition(self) -> None:
        kernel = self._devs.kernel
        assert kernel is not None
        kernel.injections.pop(self._devs, None)
        isolate(self.out)


class ModelRegistry:
    """The models of one run, and the scheduler of their events.

    Here and in the phases, the model at work is named `node`: failures are attributed by that name.
    """

    __slots__ = tuple(
        """root classic notice scheduler atomics injections changes _next_rank may_restructure
        _joined _left""".split()
    )

    def __init__(self, root: BaseDEVS, classic: bool) -> None:
        self.root = node_of(root)
        if self.root.kernel is not None:
            raise DEVSException(f"{self.root.path} is already being simulated.")
        self.classic = classic
        self.notice: Callable[[str], None] = lambda text: None
        self.scheduler = Scheduler()
        self.atomics: dict[Node, None] = {}
        self.injections: dict[Node, None] = {}
        self.changes: list[tuple[str, Any]] = []
        """Of the structure, since the last step began."""
        self._next_rank = 0
        self.may_restructure = False
        self._joined: dict[Node, None] = {}
        self._left: dict[Node, None] = {}

    def admit(self, top: Node) -> None:
        """A model has joined, with all that it contains."""
        for node in top.walk() if top.children else (top,):
            node.kernel = self
            self.changes.append(("added", node))
            if node.children is None:
                node.rank = self._next_rank
                self._next_rank += 1
                self.atomics[node] = self._joined[node] = None
                self.examine(node)

    def examine(self, node: Node) -> None:
        """Most models leave these two functions as they are, which saves the calls."""
        restructure = node.model.modelTransition
        confluence = node.model.confTransition
        node.restructures = getattr(restructure, "__func__", None) is not BaseDEVS.modelTransition
        node.has_confluence = getattr(confluence, "__func__", None) is not AtomicDEVS.confTransition
        self.may_restructure |= node.restructures

    def release(self, top: Node) -> None:
        """A model has left, with all that it contains."""
        for node in top.walk() if top.children else (top,):
            node.kernel = None
            self.changes.append(("removed", node))
            if node.children is None:
                del self.atomics[node]
                self._left[node] = None
                if node in self._joined:
                    del self._joined[node]
                else:
                    node.model.elapsed = 0.0

    def settle(self) -> None:
        """Schedule the models that have joined, and cancel those that have left."""
        scheduler = self.scheduler
        while self._left or self._joined:
            for node in self._left:
                scheduler.cancel(node)
            joined = self._joined
            self._joined = {}
            self._left = {}
            for node in joined:
                node.last = scheduler.now - (node.model.elapsed or 0.0)
                scheduler.add(node, rules.next_event(node, node.model.timeAdvance(), scheduler.now))
        if self.injections:
            self._drop_orphaned_injections()

    def restart(self, node: Node) -> None:
        """After a god event: no time has elapsed in the model's state, and it is rescheduled."""
        self.examine(node)
        before = node.last, node.model.elapsed
        node.last = self.scheduler.now
        node.model.elapsed = 0.0
        try:
            time = rules.next_event(node, node.model.timeAdvance(), self.scheduler.now)
        except BaseException:
            node.last, node.model.elapsed = before
            raise
        self.scheduler.cancel(node)
        self.scheduler.add(node, time)

    def inject(self, port: Port, value: Any, time: float) -> None:
        value = duplicate(value)
        node = node_of(Injection(port, value if self.classic else [value]))
        node.kernel = self
        node.rank = self._next_rank
        self._next_rank += 1
        self.injections[node] = None
        self.scheduler.add(node, time)

    def _drop_orphaned_injections(self) -> None:
        for node in [*self.injections]:
            port = node.model.port
            if port.node.kernel is None or not node.model.out.targets:
                del self.injections[node]
                self.scheduler.cancel(node)
                isolate(node.model.out)
                self.notice(
                    f"Dropped the injection for time {number_text(node.next)}: "
                    f"port {port.path} has gone."
                )
