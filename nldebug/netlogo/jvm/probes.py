"""The statements of a model on real NetLogo, and visits to them."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from nldebug.errors import BadInput
from nldebug.netlogo.jvm.bytecode import ORIGIN, WAITS_AT, WAITS_IN
from nldebug.netlogo.jvm.filters import filter_commands
from nldebug.netlogo.jvm.frames import JvmFrame
from nldebug.netlogo.jvm.instructions import kind, plain, with_blocks, word
from nldebug.netlogo.jvm.jobs import Actor, Jobs
from nldebug.netlogo.jvm.machine import java, member, scala_values
from nldebug.netlogo.jvm.patching import Code, Patch
from nldebug.netlogo.jvm.sources import Sources, index_of
from nldebug.netlogo.jvm.stack import MOST_FRAMES, Call, activations, agent_name, caller, calls
from nldebug.netlogo.language.lexer import folded
from nldebug.netlogo.language.outline import Body
from nldebug.netlogo.probing import Activation, Filter, Site, Visit
from nldebug.netlogo.slices import SliceResult

_SAME_AGENT = frozenset(["_carefully", "_withlocalrandomness", "_withoutinterruption"])
"""Their blocks are jobs of their own, like those of `ask`, but no new frames."""
_ASSIGNING = frozenset(["_let", "_setletvariable", "_setprocedurevariable"])


@dataclass(frozen=True)
class _Statement:
    """A site, and where its command is in the compiled code."""

    site: Site
    code: Code
    index: int


class JvmProbes:
    """Implements `Probes` by patching NetLogo's compiled procedures."""

    def __init__(self, workspace: Any, jobs: Jobs, sources: Sources) -> None:
        self._workspace = workspace
        self.jobs = jobs
        self._sources = sources
        self._codes: dict[Any, Code] = {}
        self._statements: list[_Statement] = []
        for procedure in scala_values(workspace.procedures()):
            if body := sources.outline.procedures.get(folded(str(procedure.name()))):
                for part in with_blocks(procedure):
                    self._codes[part] = Code(part)
                    self._statements += _statements(self._codes[part], body)
        order = [source.name for source in sources.all()]
        self._statements.sort(key=lambda it: (order.index(it.site.source.name), it.site.offset))
        self.sites = [statement.site for statement in self._statements]
        self._patches: dict[int, Patch] = {}
        self._pending_filters: dict[int, Filter] = {}
        self._installed_filters: dict[int, Filter] = {}
        self._arming = threading.RLock()
        self._listener: Callable[[Visit], None] = lambda _: None
        self._address = java("org.nlogo.nvm.Job").class_.getDeclaredField("address")
        self._address.setAccessible(True)

    def listen(self, listener: Callable[[Visit], None]) -> None:
        self._listener = listener

    def arm(self, site: int, only: Filter | None = None) -> None:
        with self._arming:
            is_installed = only is not None and self._installed_filters.get(site) == only
            self._patch(site).arm(filtered=is_installed)
            self._pending_filters.pop(site, None)
            if only and not is_installed:
                self._pending_filters[site] = only

    def disarm(self, site: int) -> None:
        with self._arming:
            self._pending_filters.pop(site, None)
            self._patch(site).disarm()

    def arm_after(self, site: int, armed: bool) -> None:
        with self._arming:
            self._patch(site).arm_after(armed)

    def is_dead(self, agent: Any) -> bool:
        return bool(agent.id() == -1)

    def end_slice(self) -> SliceResult | None:
        return self.jobs.loop.cut_short() if self.jobs.loop else None

    def post_mortem(self) -> Sequence[Activation]:
        return self.frames(*self.jobs.last_failure) if self.jobs.last_failure else ()

    def frame(self, context: Any, number: int) -> JvmFrame:
        site = self.sites[number]
        body = self._sources.outline.procedures[site.procedure]
        call = Call(member(context, "activation"), body, site.offset)
        return JvmFrame(self.jobs, call, number, self._actor(context))

    def frames(self, context: Any, at: int | Any) -> list[JvmFrame]:
        """`at` is a site, or the instruction that failed."""
        activation = member(context, "activation")
        statement = self._statements[at] if isinstance(at, int) else None
        instruction = statement.code.commands[statement.index] if statement else at
        found = list(islice(calls(activation, instruction, self._sources), MOST_FRAMES))
        if statement and found:
            found[0] = replace(found[0], offset=statement.site.offset)
        return list(self._frames(context, found))

    def depth(self, context: Any) -> int:
        depth = 0
        activation = member(context, "activation")
        job = context.job
        while activation is not None:
            depth += not member(activation, "procedure").isLambda()
            activation = caller(activation)
        while (parent := job.parentContext) is not None:
            depth += self._is_frame(job)
            job = parent.job
        return depth

    def _frames(self, context: Any, found: Sequence[Call]) -> Iterator[JvmFrame]:
        """Activations do not know their agents. Contexts do, and nest in the same order."""
        walk = activations(member(context, "activation"))
        reached = None
        # An anonymous reporter runs in a copy of its activation, so each is known by its caller.
        passed = set()
        for call, outer in zip_longest(found, found[1:]):
            while reached is None or reached != call.activation:
                reached = next(walk)
                passed.add(caller(reached))
            number = self._site_of(call)
            if outer and outer.activation == reached:  # It only holds an anonymous reporter's text.
                yield JvmFrame(self.jobs, call, number, self._actor(context))
                continue
            # Blocks of `with`, and blocks in code that has no lines, are not frames.
            while _was_started_in(context, passed):
                if _was_started_in(context, [caller(reached)]):
                    if getattr(context, ORIGIN) is None:
                        break
                    if self._site_of(call) is None:
                        number = self._site_at(call, getattr(_waiting_for(context), WAITS_AT))
                context = _waiting_for(context)
            if not call.is_block_holder:
                yield JvmFrame(self.jobs, call, number, self._actor(context))
            while _was_started_in(context, passed):
                block = self._site_of_block(context.job) if self._is_frame(context.job) else None
                context = _waiting_for(context)
                if block is not None:
                    around = replace(call, offset=self.sites[block].offset)
                    yield JvmFrame(self.jobs, around, block, self._actor(context))

    def _actor(self, context: Any) -> Actor:
        """Its asker is the agent of the nearest `ask`, `with` or the like around it."""
        agent = context.agent
        while agent != self.jobs.world.observer() and (waiting := _waiting_for(context)):
            is_asked = getattr(context, ORIGIN) is not None or waiting.agent != agent
            if is_asked or self._is_frame(context.job):
                return Actor(agent, waiting.agent)
            context = waiting
        return Actor(agent, None)

    def _opener(self, job: Any) -> tuple[Code, int] | None:
        """The command whose block a job runs, if that is in the model's own code."""
        procedure = job.topLevelProcedure
        if procedure is None:
            procedure = member(member(job.parentContext, "activation"), "procedure")
        code = self._codes.get(procedure)
        address = int(self._address.getInt(job))
        if code is None or not address:
            return None
        index = code.index_at(address - 1)
        return code, index - (kind(code.commands[index]) == "_goto")

    def _is_frame(self, job: Any) -> bool:
        if (opener := self._opener(job)) is None:
            return bool(self._address.getInt(job)) and job.agentset != self.jobs.world.observers()
        return kind(opener[0].commands[opener[1]]) not in _SAME_AGENT

    def _site_of_block(self, job: Any) -> int | None:
        opener = self._opener(job)
        return self._numbers.get((id(opener[0]), opener[1])) if opener else None

    @cached_property
    def _numbers(self) -> dict[tuple[int, int], int]:
        return {(id(it.code), it.index): number for number, it in enumerate(self._statements)}

    def _site_at(self, call: Call, address: int) -> int | None:
        code = self._codes.get(member(call.activation, "procedure"))
        return None if code is None else self._numbers.get((id(code), code.index_at(address)))

    def _site_of(self, call: Call) -> int | None:
        code = self._codes.get(member(call.activation, "procedure"))
        numbers = [number for number, it in enumerate(self._statements) if it.code is code]
        if not numbers or self.sites[numbers[0]].procedure != call.body.name:
            # An anonymous reporter runs in its caller's activation, but may be written anywhere.
            numbers = [n for n, site in enumerate(self.sites) if site.procedure == call.body.name]
        if call.offset is None or not numbers:
            return None
        place = bisect_right(numbers, call.offset, key=lambda number: self.sites[number].offset)
        return numbers[max(place - 1, 0)]

    def _patch(self, site: int) -> Patch:
        if site not in self._patches:
            it = self._statements[site]

            def visit(context: Any, is_after: bool) -> None:
                self._visit(site, context, is_after)

            self._patches[site] = Patch(it.code, it.index, self._workspace, visit)
        return self._patches[site]

    def _visit(self, site: int, context: Any, is_after: bool) -> None:
        if self.jobs.is_observing:
            return
        with self.jobs.visiting():
            if site in self._pending_filters and not is_after:
                self._install_filter(site, context)
            self._listener(_Visit(self, site, is_after, context))
        if self.is_dead(context.agent):  # A god event killed it.
            context.finished = True

    def _install_filter(self, site: int, context: Any) -> None:
        """Only a running frame can tell where its locals are kept."""
        with self._arming:
            if only := self._pending_filters.pop(site, None):
                patch = self._patches[site]
                variables = self.frame(context, site).variables
                try:
                    commands = filter_commands(
                        only, variables, patch.filter_addresses, self.jobs, self._workspace
                    )
                except BadInput:
                    return  # The visit will meet the same error, and report it.
                patch.install_filter(commands)
                patch.arm(filtered=True)
                self._installed_filters[site] = only


class _Visit:
    """Implements `Visit` with the context that has reached a site."""

    def __init__(self, probes: JvmProbes, site: int, is_after: bool, context: Any) -> None:
        self._probes = probes
        self._context = context
        self.site = site
        self.is_after = is_after
        self.agent = context.agent

    @cached_property
    def agent_name(self) -> str:
        return agent_name(self.agent)

    def depth(self) -> int:
        return self._probes.depth(self._context)

    def frame(self) -> Activation:
        return self._probes.frame(self._context, self.site)

    def frames(self) -> Sequence[Activation]:
        return self._all_frames

    @cached_property
    def _all_frames(self) -> list[JvmFrame]:
        return self._probes.frames(self._context, self.site)


def _statements(code: Code, body: Body) -> Iterator[_Statement]:
    source = body.source
    assert source is not None
    texts = [each.text for each in body.words]
    empty_loops = (
        each.offset for i, each in enumerate(body.words) if texts[i : i + 3] == ["loop", "[", "]"]
    )
    seen = set()
    last = 0
    for index, command in enumerate(code.commands[:-1]):
        if token := command.token():
            # `let [a b] …` goes on with a command for each name.
            if kind(command) in _ASSIGNING and word(command) not in ("let", "set"):
                continue
            last = index_of(source, token.start())
        elif kind(command) == "_goto" and plain(command).offset == index:
            last = next((offset for offset in empty_loops if offset > last), last)
        else:
            continue
        if last not in seen:
            seen.add(last)
            yield _Statement(Site(source, last, body.name), code, index)


def _waiting_for(context: Any) -> Any:
    """The context that started this one."""
    origin = getattr(context, ORIGIN)
    return context.job.parentContext if origin is None else origin


def _was_started_in(context: Any, callers: Container[Any]) -> bool:
    """Whether a context was started in an activation that one of these called."""
    waiting = _waiting_for(context)
    activation = waiting and getattr(waiting, WAITS_IN)
    return activation is not None and caller(activation) in callers
