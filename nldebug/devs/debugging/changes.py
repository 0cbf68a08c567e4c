"""Watching values through a step, to tell which model changed them, and in which function."""

import sys
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter
from types import FrameType
from typing import Any, NamedTuple

from nldebug.debugger.target import Check, CheckHit
from nldebug.devs.debugging import views
from nldebug.devs.debugging.expressions import Scope
from nldebug.devs.debugging.values import plain, written
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.registry import Injection
from nldebug.devs.kernel.structure import Node, Port
from nldebug.errors import BadInput, HasEffects, ModelError

NOTHING = "nothing"
_READING_BUDGET = 1.0
_READING_BUDGET_PER_CALL = 1e-4
"""Seconds of reading in one step. A value over all models, read after each, would take for ever."""
_CALLERS = {
    Kernel.output.__code__: "outputFnc",
    Kernel.transition.__code__: "transition",
    Kernel.structure.__code__: "modelTransition",
    Kernel.schedule.__code__: "timeAdvance",
    Kernel.settle.__code__: "timeAdvance",
}


class Reading(NamedTuple):
    """A watched value as text."""

    whole: str
    """A value has changed if this has."""
    brief: str


class ChangeWatcher:
    """Reads watched values again between any two calls that the kernel makes into the model."""

    def __init__(self, scope: Callable[[], Scope]) -> None:
        self._scope = scope
        self._before: dict[str, Reading] = {}
        self._latest: dict[str, Reading] = {}
        self._causes: dict[str, list[tuple[Node, str]]] = {}
        self._refusals: dict[str, HasEffects] = {}
        self._running: tuple[Node, str] | None = None
        self._budget_left = _READING_BUDGET

    def watch(self, checks: Sequence[Check], *, mid_step: bool) -> None:
        """Take these checks' values as they are now, or as this step found them."""
        wanted = [check.changes for check in checks if check.changes is not None]
        known = self._before if mid_step else {}
        self._refusals = self._refusals if mid_step else {}
        self._before = {text: known.get(text) or self._read(text) for text in wanted}
        if not mid_step:
            self._causes = {}
            self._budget_left = _READING_BUDGET
        self._latest = {text: self._read(text) for text in wanted} if mid_step else {**self._before}

    def during[T](self, task: Callable[..., T], *arguments: Any) -> T:
        if not self._before:
            return task(*arguments)
        # A hook keeps this out of the kernel, which so pays nothing when no value is watched.
        outer = sys.getprofile()
        sys.setprofile(self._called)
        try:
            return task(*arguments)
        finally:
            sys.setprofile(outer if callable(outer) else None)
            self._compare()

    def results(self) -> dict[Check, CheckHit | HasEffects]:
        """After a step. The next is compared with what this one left."""
        found: dict[Check, CheckHit | HasEffects] = {
            Check(changes=text): self._hit(text)
            for text, value in self._latest.items()
            if value.whole != self._before[text].whole
        }
        found |= {Check(changes=text): error for text, error in self._refusals.items()}
        self._before = {**self._latest}
        self._causes = {}
        self._budget_left = _READING_BUDGET
        return found

    def _called(self, frame: FrameType, event: str, _: object) -> None:
        caller = frame.f_back
        if event != "call" or caller is None or caller.f_code not in _CALLERS:
            return
        if self._budget_left <= 0:
            return
        names = caller.f_locals
        if names["self"] is self._scope().kernel and (node := names.get("node")) is not None:
            started = perf_counter()
            self._compare()
            self._budget_left += _READING_BUDGET_PER_CALL - (perf_counter() - started)
            self._running = (node, _CALLERS[caller.f_code]) if self._budget_left > 0 else None

    def _compare(self) -> None:
        running = self._running
        self._running = None
        for text, old in self._latest.items():
            self._latest[text] = self._read(text)
            if running is not None and self._latest[text].whole != old.whole:
                self._causes.setdefault(text, []).append(running)

    def _read(self, text: str) -> Reading:
        if text in self._refusals:
            return Reading(NOTHING, NOTHING)
        scope = self._scope()
        try:
            value = scope.value(text)
            if type(value) in IMMUTABLE:
                whole = written(value)
                return Reading(whole, whole)
            return scope.guard.show(
                lambda: Reading(written(value, whole=True), written(value) or "''"), f"`{text}`"
            )
        except HasEffects as error:
            self._refusals[text] = error
        except ModelError, BadInput:
            pass
        return Reading(NOTHING, NOTHING)

    def _hit(self, text: str) -> CheckHit:
        old = self._before[text]
        new = self._latest[text]
        details: dict[str, Any] = {"old": old.brief, "new": new.brief}
        if old.brief == new.brief:
            details = {"old": old.whole, "new": new.whole}
        if self._budget_left <= 0:
            details["model"] = "not known: this value is too slow to read after every model"
            return CheckHit((), details)
        causes = self._causes.get(text, [])
        if causes:
            details |= self._scope().guard.show(lambda: self._cause_details(*causes[-1]))
        return CheckHit(tuple(dict.fromkeys(node.path for node, _ in causes)), details)

    def _cause_details(self, node: Node, function: str) -> dict[str, Any]:
        kernel = self._scope().kernel
        outputs, inputs = kernel.record or kernel.messages()
        if function == "transition":
            function = _transition_name(node)
        details: dict[str, Any] = {"model": node.path, "transition": function}
        if node in inputs:
            details["message"] = plain(views.messages(kernel, inputs).get(node.path), False)
            feeding = _upstream(inputs[node])
            sent = [(sender, port) for sender, bag in outputs.items() for port in bag]
            details["from"] = [
                "an injection" if isinstance(sender.model, Injection) else port.path
                for sender, port in sent
                if (sender.model.port if isinstance(sender.model, Injection) else port) in feeding
            ]
        return details


def _transition_name(node: Node) -> str:
    if node.output is None:
        return "extTransition"
    if node.inputs is None:
        return "intTransition"
    return "confTransition"


def _upstream(ports: Iterable[Port]) -> set[Port]:
    reached = list(ports)
    for port in reached:
        reached += port.sources
    return set(reached)
