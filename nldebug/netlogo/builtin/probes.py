"""The statements of a model on the built-in engine, and visits to them."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from types import FrameType, TracebackType

from nldebug.errors import BadInput, NldebugError
from nldebug.netlogo.builtin.compiler.probed_emitter import AFTER, BEFORE, VISIT
from nldebug.netlogo.builtin.compiler.probed_program import ProbedProgram
from nldebug.netlogo.builtin.frames import BuiltinFrame, Call, Executor, levels
from nldebug.netlogo.builtin.machine import Function, Machine, agent_name
from nldebug.netlogo.builtin.runtime.agents import dead
from nldebug.netlogo.builtin.runtime.errors import CAUGHT, TurnOver
from nldebug.netlogo.builtin.syntax.nodes import Local, Node, Procedure
from nldebug.netlogo.builtin.types import TURTLE_OR_LINK, Logo
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.probing import Activation, Filter, Site, Visit

MOST_FRAMES = 1000


class BuiltinProbes:
    """Arms the probes in compiled code, and tells a listener of each visit to one."""

    def __init__(self, program: ProbedProgram, machine: Machine, executor: Executor) -> None:
        self.program = program
        self.machine = machine
        self.executor = executor
        self.end_slice = executor.end_slice
        sources = {source.name: source for source in program.structure.sources}
        self.sites = [_site(*statement, sources) for statement in program.statements]
        self._globals = machine.namespace
        self._globals[VISIT] = self._visit
        for guard in BEFORE, AFTER:
            self._globals |= {f"{guard}{number}": None for number in range(len(self.sites))}
        self._armed: set[str] = set()
        self._arming = threading.Lock()
        self._listener: Callable[[Visit], None] = lambda _: None
        self._visits: list[_Visit] = []
        self._widenings_at_start = 0
        self._failure: TracebackType | None = None

    def listen(self, listener: Callable[[Visit], None]) -> None:
        self._listener = listener

    def arm(self, site: int, only: Filter | None = None) -> None:
        probe = self._filtered(site, only) if only else lambda agent, *_: self._visit(site, agent)
        self._set(f"{BEFORE}{site}", probe)

    def disarm(self, site: int) -> None:
        self._set(f"{BEFORE}{site}", None)

    def arm_after(self, site: int, armed: bool) -> None:
        self._set(f"{AFTER}{site}", armed)

    def is_dead(self, agent: Logo) -> bool:
        return bool(agent.id < 0)

    def post_mortem(self) -> Sequence[Activation]:
        places = []
        step = self._failure
        while step:
            places.append((step.tb_frame, step.tb_lasti))
            step = step.tb_next
        return self.frames(self._calls(reversed(places)))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Around code that can change the world."""
        if self._visits:
            self._visits[-1].has_intervened = True
        else:
            self._adopt_types()
        try:
            yield
        except CAUGHT as error:
            self._failure = error.__traceback__
            raise

    def require_type_safe(
        self, code: str, kind: int, parameters: Mapping[str, Local | int]
    ) -> None:
        """Refuse a god event that could give fast code a value of a type that it does not check."""
        if not self._is_in_fast_code:
            return
        since = self._widenings_at_start
        if variable := self.program.would_break(since, to_utf16(code), kind, parameters):
            name = from_utf16(variable.name)
            raise BadInput(
                f"This could give {name} a new type of value, which the built-in engine cannot do "
                "in a step that was paused. It can between steps, and in a step that stopped at a "
                "breakpoint or by stepping."
            )

    def calls(self, frame: FrameType | None) -> Iterator[Call]:
        return self._calls((each, each.f_lasti) for each in _callers(frame))

    def frames(self, calls: Iterable[Call]) -> list[BuiltinFrame]:
        found = list(islice(calls, MOST_FRAMES))
        after = {id(call): position for position, call in enumerate(found, 1)}
        return [
            BuiltinFrame(self, call, level, islice(found, after[id(call)], None))
            for call, level in levels(found)
        ]

    @property
    def _is_in_fast_code(self) -> bool:
        return any(
            call.active.uses_inferred_types for visit in self._visits for call in visit.calls()
        )

    def _adopt_types(self) -> None:
        """No fast code is running, so any that starts will rely only on the present types."""
        with self.program.lock:
            self.machine.catch_up()
            self._widenings_at_start = len(self.program.widenings)

    def _calls(self, places: Iterable[tuple[FrameType, int]]) -> Iterator[Call]:
        for frame, instruction in places:
            site = self.machine.site_of(frame, instruction)
            if site and site.active:
                yield Call(frame, site, site.active)

    def _set(self, guard: str, value: object) -> None:
        with self._arming:
            if value:
                self._armed.add(guard)
            else:
                self._armed.discard(guard)
            self._globals[guard] = value
            self.machine.set_armed(bool(self._armed))

    def _visit(self, site: int, agent: Logo, is_after: bool = False) -> None:
        if self.machine.world.model_io.is_observed:
            return
        visit = _Visit(self, site, is_after, agent, sys._getframe(1))
        self._visits.append(visit)
        try:
            self.executor.suspended(self._listener, visit)
            if visit.has_intervened and not self._is_in_fast_code:
                self._adopt_types()
        finally:
            self._visits.pop()
        if visit.has_intervened:
            _check_for_deaths(visit)

    def _filtered(self, site: int, only: Filter) -> Callable[..., None]:
        """A probe that is given the agent, its asker and its locals, and visits if it must."""
        program = self.program
        machine = self.machine
        model_io = self.machine.world.model_io
        names = tuple(program.statements[site][0].scope)
        tests: dict[int, Function] = {}
        epoch = program.epoch
        uses_myself = only.uses_myself

        def probe(agent: Logo, asker: Logo, *values: Logo) -> None:
            nonlocal epoch
            if model_io.is_observed:
                return
            if epoch != program.epoch or agent.kind not in tests:
                test = self._test(only, agent.kind, names)
                if epoch != program.epoch:
                    tests.clear()
                tests[agent.kind] = test
                epoch = program.epoch
            rng = machine.world.rng
            model_io.is_observed = True
            try:
                # Only a frame can tell who asked an agent that is within `carefully`.
                is_wanted = (uses_myself and asker is agent) or tests[agent.kind](
                    agent, asker, *values
                )
            except CAUGHT:
                is_wanted = True
            finally:
                machine.world.rng = rng
                model_io.is_observed = False
            if is_wanted is not False:
                self._visit(site, agent)

        return probe

    def _test(self, only: Filter, kind: int, names: Sequence[str]) -> Function:
        try:
            test = self.executor.function(only.condition, True, *names, kind=kind)
        except NldebugError:
            return lambda *_: True  # The visit will meet the same error, and report it.
        if only.draws:
            return lambda *inputs: self.executor.run_as_observation(lambda *_: test(*inputs))
        return test


class _Visit:
    """One agent's arrival at an armed statement. It lasts while the listener runs."""

    def __init__(
        self, probes: BuiltinProbes, site: int, is_after: bool, agent: Logo, frame: FrameType
    ) -> None:
        self._probes = probes
        self._frame = frame
        self.site = site
        self.is_after = is_after
        self.agent = agent
        self.has_intervened = False

    @cached_property
    def agent_name(self) -> str:
        return agent_name(self.agent)

    def calls(self) -> Iterator[Call]:
        return self._probes.calls(self._frame)

    def depth(self) -> int:
        return sum(1 for _ in levels(self.calls()))

    def frame(self) -> Activation:
        calls = self.calls()
        call = next(calls)
        return BuiltinFrame(self._probes, call, call.active, calls)

    def frames(self) -> Sequence[Activation]:
        return self._all_frames

    @cached_property
    def _all_frames(self) -> list[BuiltinFrame]:
        return self._probes.frames(self.calls())


def _check_for_deaths(visit: _Visit) -> None:
    """A god event may have killed agents that are running. Those that wait in `ask` notice."""
    for call in visit.calls():
        if call.is_for_another and (waiting := call.value(call.active.agent)).id < 0:
            raise dead(waiting)
    if visit.agent.kind & TURTLE_OR_LINK and visit.agent.id < 0:
        raise TurnOver


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _site(node: Node, procedure: Procedure, sources: Mapping[str, Source]) -> Site:
    read = node.token.source
    offset = node.token.offset
    assert read
    if (source := sources[read.name]) is not read:  # It was read as UTF-16 units.
        offset = len(from_utf16(read.text[:offset]))
    return Site(source, offset, from_utf16(procedure.name))
