"""The model's frames, read from Python's own, and code run in them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from itertools import chain, pairwise
from types import FrameType
from typing import NamedTuple, Protocol

from nldebug.errors import Failure, ModelError
from nldebug.netlogo.builtin.compiler.listing import ActiveStatement, Site
from nldebug.netlogo.builtin.compiler.probed_program import ProbedProgram
from nldebug.netlogo.builtin.compiler.program import SHARED
from nldebug.netlogo.builtin.conversion import to_logo, to_python
from nldebug.netlogo.builtin.machine import Function, Machine, agent_name, kind_name
from nldebug.netlogo.builtin.runtime.errors import TurnOver
from nldebug.netlogo.builtin.runtime.values import type_of
from nldebug.netlogo.builtin.syntax.nodes import Local
from nldebug.netlogo.builtin.types import OBSERVER, Logo
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.language.values import Arguments, Value, ValueHandle
from nldebug.netlogo.probing import Visit
from nldebug.netlogo.slices import SliceResult

_NO_ARGUMENTS: Arguments = frozendict()


class Executor(NamedTuple):
    """The engine's ways to compile and run code, as its probes and frames use them."""

    function: Callable[..., Function]
    executing: Callable[[], AbstractContextManager[None]]
    run_as_observation: Callable[..., Logo]
    suspended: Callable[[Callable[[Visit], None], Visit], None]
    end_slice: Callable[[], SliceResult | None]


class FrameHost(Protocol):
    """What a frame needs in order to run code. `BuiltinProbes` is one."""

    program: ProbedProgram
    machine: Machine
    executor: Executor

    def running(self) -> AbstractContextManager[None]: ...

    def require_type_safe(
        self, code: str, kind: int, parameters: Mapping[str, Local | int]
    ) -> None: ...


class Call(NamedTuple):
    """A running function of generated code. Its `ask`s are loops, so it can be several frames."""

    python: FrameType
    site: Site
    active: ActiveStatement

    def value(self, variable: str) -> Logo:
        return self.python.f_locals.get(variable)

    def levels(self) -> Iterator[ActiveStatement]:
        level: ActiveStatement | None = self.active
        while level:
            yield level
            level = level.outer

    def is_block_of(self, caller: Call) -> bool:
        """Whether it is an anonymous procedure, called in the procedure that holds its text."""
        return self.active.is_anonymous and self.site.routine == caller.site.routine

    @property
    def is_for_another(self) -> bool:
        """Whether it is in the block of `of`, `with` or the like."""
        return self.site.agent != self.active.agent


def levels(calls: Iterable[Call]) -> Iterator[tuple[Call, ActiveStatement]]:
    """One for each frame, innermost first."""
    callee = None
    for call, caller in pairwise(chain(calls, [None])):
        assert call
        if caller and call.is_block_of(caller) and caller.is_for_another:
            continue  # It is part of the block of `of` or the like, which is no frame.
        found = call.levels() if call.site.routine else iter(())
        if callee and callee.is_block_of(call) and not call.is_for_another:
            next(found, None)  # The anonymous procedure has stood for it.
        yield from ((call, level) for level in found)
        callee = call


class BuiltinFrame:
    """One frame of the model's call stack: its agent, its locals, and code run among them."""

    def __init__(
        self, probes: FrameHost, call: Call, level: ActiveStatement, callers: Iterable[Call]
    ) -> None:
        self._probes = probes
        self._call = call
        self._level = level
        self._callers = callers
        self._agent = call.value(level.agent)
        self.procedure = from_utf16(call.site.routine or "")
        self.site = probes.program.site_numbers.get(level.node)

    @property
    def agent(self) -> str:
        return agent_name(self._agent)

    @property
    def asked_by(self) -> str | None:
        return None if self._agent.kind == OBSERVER else agent_name(self._asker)

    def locals(self) -> Mapping[str, Value]:
        return {from_utf16(local.name): to_python(box[0]) for local, box in self._boxes().items()}

    def compile(self, code: str, *, reporter: bool, parameters: Sequence[str] = ()) -> None:
        self._probes.executor.function(
            code, reporter, *self._parameters, *parameters, kind=self._agent.kind
        )

    def run(self, commands: str, arguments: Arguments = _NO_ARGUMENTS) -> None:
        probes = self._probes
        kind = self._agent.kind
        boxes = self._boxes()
        given = self._given(arguments)
        parameters: dict[str, Local | int] = {**self._parameters}
        parameters.update(zip(arguments, map(type_of, given), strict=True))
        self.compile(commands, reporter=False, parameters=list(arguments))
        probes.program.let_be_set(to_utf16(commands), kind, parameters)
        probes.require_type_safe(commands, kind, parameters)
        function = probes.executor.function(commands, False, *parameters, kind=kind)
        try:
            with probes.executor.executing(), probes.running(), suppress(TurnOver):
                function(self._agent, self._asker, *boxes.values(), *given)
        finally:
            names = self._level.names
            unboxed = {names[local]: box[0] for local, box in boxes.items() if not local.boxed}
            _assign(self._call.python, unboxed)

    def observe(self, reporter: str, arguments: Arguments = _NO_ARGUMENTS) -> Value:
        value = self.hold(reporter, arguments).native
        with self._probes.executor.executing():
            return to_python(value)

    def hold(self, reporter: str, arguments: Arguments = _NO_ARGUMENTS) -> ValueHandle:
        executor = self._probes.executor
        kind = self._agent.kind
        function = executor.function(reporter, True, *self._parameters, *arguments, kind=kind)
        inputs = [*self._boxes().values(), *self._given(arguments)]
        with executor.executing():
            return ValueHandle(
                executor.run_as_observation(lambda *_: function(self._agent, self._asker, *inputs))
            )

    def _given(self, arguments: Arguments) -> list[Logo]:
        if self._agent.id < 0:
            raise ModelError(Failure(f"That {kind_name(self._agent)} is dead."))
        return [to_logo(self._probes.machine.world, value) for value in arguments.values()]

    @cached_property
    def _asker(self) -> Logo:
        """Within `carefully` and the like `myself` is the agent itself, which did not ask."""
        asker = self._call.value(self._level.asker)
        if asker is self._agent and self._level.outer is None:
            for caller in self._callers:
                if caller.is_for_another or caller.value(caller.active.agent) is not self._agent:
                    break
                asker = caller.value(caller.active.asker)
                if asker is not self._agent or caller.active.outer:
                    break
        return asker

    @cached_property
    def _locals(self) -> list[Local]:
        level = self._level
        bound = self._call.python.f_locals
        node = self._call.site.node if level is self._call.active else level.node
        scope = getattr(node, "scope", None) or getattr(level.node, "scope", {})
        return [local for local in scope.values() if level.names.get(local) in bound]

    @cached_property
    def _parameters(self) -> dict[str, Local]:
        return {SHARED + local.name: local for local in self._locals}

    def _boxes(self) -> dict[Local, list[Logo]]:
        bound = self._call.python.f_locals
        names = self._level.names
        values = {local: bound[names[local]] for local in self._locals}
        return {local: value if local.boxed else [value] for local, value in values.items()}


def _assign(frame: FrameType, values: Mapping[str, Logo]) -> None:
    frame.f_locals.update(values)
