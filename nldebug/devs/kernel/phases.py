"""The simulation algorithm: eight phases, over a hierarchy flattened into routes."""

from collections.abc import Callable
from contextlib import suppress
from itertools import filterfalse
from operator import attrgetter
from typing import Any

from nldebug.devs.kernel import rules
from nldebug.devs.kernel.agenda import Agenda, not_after
from nldebug.devs.kernel.messages import IMMUTABLE, carry, duplicate
from nldebug.devs.kernel.model import AtomicDEVS, BaseDEVS, node_of
from nldebug.devs.kernel.structure import (
    INFINITY,
    DEVSException,
    Node,
    Port,
    isolate,
    link,
    trace_routes,
)

PHASES = (
    "imminent",
    "select",
    "output",
    "route",
    "classify",
    "transition",
    "structure",
    "schedule",
)
"""The methods of `Kernel` that make up a step."""

_STEPS_PER_INSTANT = 10_000
_rank = attrgetter("rank")

Bags = dict[Node, dict[Port, Any]]


class Injection(AtomicDEVS):
    """An event from outside, as a model that fires once: so no phase needs a case for it."""

    def __init__(self, port: Port, value: Any) -> None:
        super().__init__("injection")
        self.port, self.value = port, value
        self.out = self.addOutPort("out")
        link(self.out, port, None)

    def outputFnc(self) -> dict[Port, Any]:
        return {self.out: self.value}

    def intTransition(self) -> None:
        kernel = self._devs.kernel
        assert kernel is not None
        kernel.injections.pop(self._devs, None)
        isolate(self.out)


class Kernel:
    """One run of one model. What a step found stays readable until the next one starts.

    The phases name the model at work `node`: failures are attributed by that name.
    """

    __slots__ = tuple(
        """root classic end_time end_condition notice recording agenda steps instant atomics
        injections shared imminents selected receivers external transitioning changes record _ranks
        _may_restructure _joined _left _steps_at_instant _allowance _patience _extended
        _warned""".split()
    )

    def __init__(self, root: BaseDEVS, classic: bool = False) -> None:
        self.root = node_of(root)
        if self.root.kernel is not None:
            raise DEVSException(f"{self.root.path} is already being simulated.")
        self.classic = classic
        self.end_time = INFINITY
        self.end_condition: Callable[[tuple[float, int], Any], Any] | None = None
        self.notice: Callable[[str], None] = lambda text: None
        self.recording = False
        """Whether to copy each step's messages before the models can change them."""

        self.agenda = Agenda()
        self.steps = 0
        self.instant = 0.0
        """The time of the last step. The agenda's clock may have idled on from there."""
        self.atomics: dict[Node, None] = {}
        self.injections: dict[Node, None] = {}
        self.shared: dict[Any, Any] = {}
        """The argument of every `modelTransition`."""

        self.imminents: list[Node] = []
        self.selected: list[Node] = []
        self.receivers: list[Node] = []
        self.external: list[Node] = []
        self.transitioning: list[Node] = []
        self.changes: list[tuple[str, Any]] = []
        self.record: tuple[Bags, Bags] | None = None

        self._ranks = 0
        self._may_restructure = False
        self._joined: dict[Node, None] = {}
        self._left: dict[Node, None] = {}
        self._steps_at_instant = 0
        self._allowance: int | None = getattr(root, "max_steps_per_instant", None)
        self._patience = self._allowance or _STEPS_PER_INSTANT
        self._extended = 0
        self._warned: dict[str, None] = {}

    def start(self) -> None:
        """Schedule the initial models."""
        self.instant = self.agenda.now
        self.admit(self.root)
        self.settle()
        self.changes = []

    @property
    def finished(self) -> bool:
        time = self.agenda.next_time()
        return time == INFINITY or not not_after(time, self.end_time) or self._ended()

    def step(self, limit: float = INFINITY) -> bool:
        """Run all phases, unless the run is over or its next event is after the limit."""
        if not self.imminent(limit):
            return False
        self.select()
        self.output()
        self.route()
        self.classify()
        self.transition()
        self.structure()
        self.schedule()
        return True

    # The phases

    def imminent(self, limit: float = INFINITY) -> bool:
        """1. Move to the time of the next event, and find the models that are due."""
        agenda = self.agenda
        if self.end_condition is not None and self._ended():
            return False
        if agenda.due:
            if agenda.now > limit and not not_after(agenda.now, limit):
                return False
        elif not agenda.move_on(limit if limit < self.end_time else self.end_time):
            return False
        if agenda.now != self.instant:
            self.instant = agenda.now
            self._steps_at_instant = 1
        else:
            if self._steps_at_instant >= self._patience:
                self._doubt_progress()
            self._steps_at_instant += 1

        for previous in self.transitioning:
            previous.output = previous.inputs = None
        if self.changes:
            self.changes = []
        due = agenda.due
        self.imminents = imminents = [*due]
        if len(imminents) > 1 and not agenda.is_in_order:
            imminents.sort(key=_rank)
        agenda.is_in_order = False
        due.clear()
        return True

    def select(self) -> None:
        """2. In classic DEVS, choose one of them, from the root down. Otherwise take all."""
        self.selected = candidates = self.imminents
        if not self.classic or len(candidates) == 1:
            return
        candidates = [each for each in candidates if each in self.injections][:1] or candidates
        lineages = [each.lineage() for each in candidates]
        depth = 0
        while len(lineages) > 1:
            node = lineages[0][depth]
            depth += 1
            tied = [child.model for child in {lineage[depth]: None for lineage in lineages}]
            if len(tied) > 1:
                chosen = node.model.select(sorted(tied, key=lambda model: model.getModelName()))
                lineages = [lineage for lineage in lineages if lineage[depth].model is chosen]
                if not lineages:
                    raise DEVSException(
                        f"select of {node.path} returned {chosen!r}, "
                        "which is not one of the imminent children."
                    )
        winner = lineages[0][-1]
        self.selected = [winner]
        self.agenda.due |= dict.fromkeys(each for each in self.imminents if each is not winner)

    def output(self) -> None:
        """3. Call their output functions."""
        for node in self.selected:
            output = node.model.outputFnc()
            node.output = {} if output is None else output

    def route(self) -> None:
        """4. Give each receiver its own copy of each message, translated on the way."""
        self.receivers = receivers = []
        classic, immutable = self.classic, IMMUTABLE
        output: Any
        try:
            for node in self.selected:
                output = node.output
                for port in output:
                    if port.sender is not node:
                        rules.check_output(node, output)
                    values = output[port]
                    if classic:
                        values = [values]
                    elif type(values) is not list:
                        values = rules.as_bag(port, values)
                    routes = port.routes
                    if not routes and (routes is not None or not (routes := trace_routes(port))):
                        continue
                    # Nearly every bag is one plain value, which needs neither a loop nor a copy.
                    if not (single := len(values) == 1 and type(value := values[0]) in immutable):
                        shareable = immutable.issuperset(map(type, values))
                    for receiver, inport, transfers in routes:
                        if single and transfers is None:
                            bag = [value]
                        elif transfers is None and shareable:
                            bag = values.copy()
                        else:
                            bag = _carry_all(values, transfers or ())
                        if receiver.inputs is None:
                            receiver.inputs = {inport: bag}
                            receivers.append(receiver)
                        elif inport in receiver.inputs:
                            receiver.inputs[inport] += bag
                        else:
                            receiver.inputs[inport] = bag
        except (AttributeError, TypeError):
            rules.check_output(node, output)
            raise
        if classic:
            self._unbag()

    def classify(self) -> None:
        """5. A receiver that is not selected as well makes an external transition."""
        self.external = external = []
        for node in self.receivers:
            if node.output is None:
                external.append(node)
        self.transitioning = self.selected + external
        self.record = self.messages(_copy_for_record) if self.recording else None

    def transition(self) -> None:
        """6. Compute the new states."""
        for node in self.selected:
            model = node.model
            if node.inputs is None:
                model.elapsed = None
                model.state = model.intTransition()
            elif node.has_confluence:
                model.elapsed = 0.0
                model.state = model.confTransition(node.inputs)
            else:
                model.elapsed = 0.0
                model.state = model.intTransition()
                model.state = model.extTransition(node.inputs)
        now = self.agenda.now
        for node in self.external:
            model = node.model
            model.elapsed = now - node.last
            model.state = model.extTransition(node.inputs)

    def structure(self) -> None:
        """7. Let those models change the structure, then the parents that they ask to."""
        if not self._may_restructure:
            return
        shared = self.shared
        asked = None
        for node in self.transitioning:
            if node.restructures and node.model.modelTransition(shared) and node.parent:
                if asked is None:
                    asked = {}
                asked[node.parent] = 2 if node.parent is self.root else len(node.lineage())
        # The deepest go first, so that each coupled model is called once, after its children.
        while asked:
            depth = max(asked.values())
            for node in [*asked]:
                if asked[node] == depth:
                    del asked[node]
                    if node.kernel and node.model.modelTransition(shared) and node.parent:
                        asked[node.parent] = depth - 1

    def schedule(self) -> None:
        """8. Find the time of the next event of each model that changed or is new."""
        agenda, never = self.agenda, INFINITY
        now, due = agenda.now, agenda.due
        # A cascade within one instant often keeps the order that it began with.
        agenda.is_in_order = not (due or self.external) and self.selected is self.imminents
        for node in self.external:
            if node.next != never:
                agenda.cancel(node)
        for node in self._staying() if self._left else self.transitioning:
            advance = node.model.timeAdvance()
            node.last = now
            if type(advance) is not float and type(advance) is not int:
                agenda.add(node, rules.next_event(node, advance, now))
            elif advance == 0.0:
                node.next = now
                due[node] = None
            elif advance == never:
                node.next = never
            elif advance > 0.0:
                agenda.add(node, now + advance)
            else:
                agenda.add(node, rules.next_event(node, advance, now))
        if self.changes:
            self.settle()
        self.steps += 1

    # Changes of structure, and from outside

    def admit(self, top: Node) -> None:
        """A model has joined, with all that it contains."""
        for node in top.walk() if top.children else (top,):
            node.kernel = self
            self.changes.append(("added", node))
            if node.children is None:
                node.rank = self._ranks
                self._ranks += 1
                self.atomics[node] = self._joined[node] = None
                self.examine(node)

    def examine(self, node: Node) -> None:
        """Most models leave these two functions as they are, which saves the calls."""
        restructure, confluence = node.model.modelTransition, node.model.confTransition
        node.restructures = getattr(restructure, "__func__", None) is not BaseDEVS.modelTransition
        node.has_confluence = getattr(confluence, "__func__", None) is not AtomicDEVS.confTransition
        self._may_restructure |= node.restructures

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
        """Bring the agenda in line with the structure."""
        agenda = self.agenda
        while self._left or self._joined:
            for node in self._left:
                agenda.cancel(node)
            joined, self._joined, self._left = self._joined, {}, {}
            for node in joined:
                node.last = agenda.now - (node.model.elapsed or 0.0)
                agenda.add(node, rules.next_event(node, node.model.timeAdvance(), agenda.now))
        if self.injections:
            self._drop_orphaned_injections()

    def restart(self, node: Node) -> None:
        """After a god event: no time has elapsed in the model's state, and it is rescheduled."""
        self.examine(node)
        before = node.last, node.model.elapsed
        node.last, node.model.elapsed = self.agenda.now, 0.0
        try:
            time = rules.next_event(node, node.model.timeAdvance(), self.agenda.now)
        except BaseException:
            node.last, node.model.elapsed = before
            raise
        self.agenda.cancel(node)
        self.agenda.add(node, time)

    def inject(self, port: Port, value: Any, time: float) -> None:
        value = duplicate(value)
        node = node_of(Injection(port, value if self.classic else [value]))
        node.kernel, node.rank = self, self._ranks
        self._ranks += 1
        self.injections[node] = None
        self.agenda.add(node, time)

    def messages(self, copy: Callable[[Any], Any] = lambda bag: bag) -> tuple[Bags, Bags]:
        """What the models of this step sent and received."""
        return (
            {n: {p: copy(v) for p, v in n.output.items()} for n in self.selected if n.output},
            {n: {p: copy(v) for p, v in n.inputs.items()} for n in self.receivers if n.inputs},
        )

    def _staying(self) -> list[Node]:
        return [*filterfalse(self._left.__contains__, self.transitioning)]

    def _unbag(self) -> None:
        for node in self.receivers:
            assert node.inputs is not None
            for port, bag in node.inputs.items():
                node.inputs[port] = bag[-1]
                if len(bag) > 1 and port.path not in self._warned:
                    self._warned[port.path] = None
                    self.notice(
                        f"{port.path} got {len(bag)} messages in one step, at time "
                        f"{self.agenda.now:.12g}. Classic DEVS delivers only the last."
                    )

    def _drop_orphaned_injections(self) -> None:
        for node in [*self.injections]:
            port = node.model.port
            if port.node.kernel is None or not node.model.out.targets:
                del self.injections[node]
                self.agenda.cancel(node)
                isolate(node.model.out)
                self.notice(
                    f"Dropped the injection for time {node.next:.12g}: port {port.path} has gone."
                )

    def _ended(self) -> bool:
        condition, clock = self.end_condition, (self.instant, self._steps_at_instant)
        return condition is not None and bool(condition(clock, self.root.model))

    def _doubt_progress(self) -> None:
        # A big classic model needs a step per component. The allowance grows only once per
        # instant, or a loop that creates models would stay ahead of it.
        steps = self._steps_at_instant
        if self._allowance is None and steps == _STEPS_PER_INSTANT:
            self._extended = steps + 10 * len(self.atomics)
        if self._allowance is not None or steps >= self._extended:
            self._steps_at_instant = 0
            raise rules.TimeStandsStill(self.transitioning, steps, self.agenda.now)


def _carry_all(values: list[Any], transfers: tuple[Any, ...]) -> list[Any]:
    # Inside `route`, this comprehension would turn its fast locals into cells.
    return [carry(value, transfers) for value in values]


def _copy_for_record(bag: Any) -> Any:
    # Output that nobody receives need not be copyable.
    with suppress(DEVSException):
        return duplicate(bag)
    return bag
