"""The simulation algorithm: eight phases, over a hierarchy flattened into routes."""

from collections.abc import Callable
from itertools import filterfalse
from time import perf_counter
from typing import Any, ClassVar

from nldebug.devs.kernel import rules
from nldebug.devs.kernel.messages import IMMUTABLE, carry, duplicate
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.registry import ModelRegistry
from nldebug.devs.kernel.scheduler import not_after
from nldebug.devs.kernel.structure import INFINITY, DEVSException, Node, Port, trace_routes
from nldebug.errors import number_text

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

type Bags = dict[Node, dict[Port, Any]]


class Kernel(ModelRegistry):
    """One run of one model. What a step found stays readable until the next one starts."""

    __slots__ = tuple(
        """end_time end_condition recording steps instant shared imminents selected external
        transitioning record _steps_at_instant _models_step_limit _step_limit _extended_step_limit
        _warned""".split()
    )

    shareable: ClassVar[frozenset[type]] = IMMUTABLE
    """The types of message that no receiver can change, and so need no copy."""

    def __init__(self, root: BaseDEVS, classic: bool = False) -> None:
        super().__init__(root, classic)
        self.end_time = INFINITY
        self.end_condition: Callable[[tuple[float, int], Any], Any] | None = None
        self.recording = False
        """Whether to copy each step's messages before the models can change them."""

        self.steps = 0
        self.instant = 0.0
        """The time of the last step. The scheduler's clock may have idled on from there."""
        self.shared: dict[Any, Any] = {}
        """The argument of every `modelTransition`."""

        self.imminents: list[Node] = []
        self.selected: list[Node] = []
        self.external: list[Node] = []
        """The receivers that are not selected as well."""
        self.transitioning: list[Node] = []
        self.record: tuple[Bags, Bags] | None = None

        self._steps_at_instant = 0
        self._models_step_limit: int | None = getattr(root, "max_steps_per_instant", None)
        self._step_limit = self._models_step_limit or _STEPS_PER_INSTANT
        self._extended_step_limit = 0
        self._warned: dict[str, None] = {}

    def start(self) -> None:
        """Schedule the initial models."""
        self.instant = self.scheduler.now
        self.admit(self.root)
        self.settle()
        self.changes = []

    @property
    def finished(self) -> bool:
        time = self.scheduler.next_time()
        return time == INFINITY or not not_after(time, self.end_time) or self._ended()

    @property
    def receivers(self) -> list[Node]:
        return [node for node in self.selected if node.inputs] + self.external

    def step(self, limit: float = INFINITY) -> bool:
        """Run all phases, unless the run is over or its next event is after the limit."""
        return self.run(limit, 1) == 1

    def run(self, limit: float, most: int, deadline: float = INFINITY) -> int:
        """Take steps, until the run ends or `perf_counter` passes the deadline. Gives how many."""
        limit = min(limit, self.end_time)
        first = self.steps
        chooses = self.classic or type(self).select is not Kernel.select
        for _ in range(most):
            if not self.imminent(limit):
                break
            if chooses:
                self.select()
            self.output()
            self.route()
            self.classify()
            self.transition()
            if self.may_restructure:
                self.structure()
            self.schedule()
            if perf_counter() > deadline:
                break
        return self.steps - first

    # The phases

    def imminent(self, limit: float) -> bool:
        """1. Move to the time of the next event, and find the models that are due."""
        scheduler = self.scheduler
        if self.end_condition is not None and self._ended():
            return False
        if scheduler.due:
            if scheduler.now > limit and not not_after(scheduler.now, limit):
                return False
            # A cascade within one instant often keeps the order that it began with.
            due = scheduler.take_due(not self.external and self.selected is self.imminents)
        elif not (due := scheduler.move_on(limit)):
            return False
        if scheduler.now == self.instant:
            if self._steps_at_instant >= self._step_limit:
                self._check_progress(due)
            self._steps_at_instant += 1
        else:
            self.instant = scheduler.now
            self._steps_at_instant = 1

        for previous in self.transitioning:
            previous.output = previous.inputs = None
        if self.changes:
            self.changes = []
        self.imminents = self.selected = due
        return True

    def select(self) -> None:
        """2. In classic DEVS, choose one of them, from the root down. Otherwise take all."""
        candidates = self.imminents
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
        self.scheduler.due |= dict.fromkeys(each for each in self.imminents if each is not winner)

    def output(self) -> None:
        """3. Call their output functions."""
        for node in self.selected:
            output = node.model.outputFnc()
            node.output = {} if output is None else output

    def route(self) -> None:
        """4. Give each receiver its own copy of each message, translated on the way."""
        self.external = external = []
        shareable = self.shareable
        output: Any
        try:
            for node in self.selected:
                output = node.output
                for port in output:
                    values = output[port]
                    if port.sender is not node:
                        rules.check_output(node, output)
                    if self.classic:
                        values = [values]
                    match values:
                        # Nearly every bag is one plain value, and most go to one receiver.
                        case [value] if type(value) in shareable:
                            inport = port.only_target
                            if inport is not None and (receiver := inport.node).inputs is None:
                                receiver.inputs = {inport: [value]}
                                if receiver.output is None:
                                    external.append(receiver)
                                continue
                            is_single = True
                        case _:
                            is_single = False
                            if type(values) is not list:
                                values = rules.as_bag(port, values)
                    if (routes := port.routes) is None:
                        routes = trace_routes(port)
                    for receiver, inport, transfers in routes:
                        if is_single and transfers is None:
                            bag = [value]
                        else:
                            bag = carry(values, transfers)
                        if receiver.inputs is None:
                            receiver.inputs = {inport: bag}
                            if receiver.output is None:
                                external.append(receiver)
                        elif inport in receiver.inputs:
                            receiver.inputs[inport] += bag
                        else:
                            receiver.inputs[inport] = bag
        except AttributeError, TypeError:
            rules.check_output(node, output)
            raise
        if self.classic:
            self._unbag()

    def classify(self) -> None:
        """5. The selected models will change state, and after them the other receivers."""
        self.transitioning = self.selected + self.external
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
        for node in self.external:
            if node.next != INFINITY:
                self.scheduler.cancel(node)
            model = node.model
            model.elapsed = self.scheduler.now - node.last
            model.state = model.extTransition(node.inputs)

    def structure(self) -> None:
        """7. Let those models change the structure, then the parents that they ask to."""
        asked = None
        for node in self.transitioning:
            if node.restructures and node.model.modelTransition(self.shared) and node.parent:
                if asked is None:
                    asked = {}
                asked[node.parent] = 2 if node.parent is self.root else len(node.lineage())
        # The deepest go first, so that each coupled model is called once, after its children.
        while asked:
            depth = max(asked.values())
            for node in [*asked]:
                if asked[node] == depth:
                    del asked[node]
                    if node.kernel and node.model.modelTransition(self.shared) and node.parent:
                        asked[node.parent] = depth - 1

    def schedule(self) -> None:
        """8. Find the time of the next event of each model that changed or is new."""
        scheduler = self.scheduler
        now = scheduler.now
        for node in self._not_removed() if self._left else self.transitioning:
            advance = node.model.timeAdvance()
            node.last = now
            if type(advance) is not float and type(advance) is not int:
                scheduler.add(node, rules.next_event(node, advance, now))
            elif advance == 0.0:
                node.next = now
                scheduler.due[node] = None
            elif advance == INFINITY:
                node.next = advance
            elif advance > 0.0:
                scheduler.add(node, now + advance)
            else:
                scheduler.add(node, rules.next_event(node, advance, now))
        if self.changes:
            self.settle()
        self.steps += 1

    def messages(self, copy: Callable[[Any], Any] = lambda bag: bag) -> tuple[Bags, Bags]:
        """What the models of this step sent and received."""
        return (
            {n: {p: copy(v) for p, v in n.output.items()} for n in self.selected if n.output},
            {n: {p: copy(v) for p, v in n.inputs.items()} for n in self.receivers if n.inputs},
        )

    def _not_removed(self) -> list[Node]:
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
                        f"{number_text(self.scheduler.now)}. Classic DEVS delivers only the last."
                    )

    def _ended(self) -> bool:
        condition = self.end_condition
        clock = (self.instant, self._steps_at_instant)
        return condition is not None and bool(condition(clock, self.root.model))

    def _check_progress(self, due: list[Node]) -> None:
        # A big classic model needs a step per component. The limit grows only once per
        # instant, or a loop that creates models would stay ahead of it.
        steps = self._steps_at_instant
        if self._models_step_limit is None and steps == _STEPS_PER_INSTANT:
            self._extended_step_limit = steps + 10 * len(self.atomics)
        if self._models_step_limit is not None or steps >= self._extended_step_limit:
            self._steps_at_instant = 0
            for each in due:  # The run can go on from here.
                self.scheduler.add(each, self.scheduler.now)
            raise rules.TimeStandsStill(self.transitioning, steps, self.scheduler.now)


def _copy_for_record(bag: Any) -> Any:
    # Output that nobody receives need not be copyable.
    try:
        return duplicate(bag)
    except DEVSException:
        return bag
