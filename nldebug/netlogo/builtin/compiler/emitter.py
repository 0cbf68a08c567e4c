"""Turning commands, procedures and anonymous procedures into Python statements and functions."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.context import ProgramContext
from nldebug.netlogo.builtin.compiler.expressions import AgentVariable, ExpressionEmitter
from nldebug.netlogo.builtin.compiler.listing import Listing, Unit
from nldebug.netlogo.builtin.compiler.printing import printed
from nldebug.netlogo.builtin.runtime import values
from nldebug.netlogo.builtin.runtime.errors import Exit, TurnOver, fail, halted
from nldebug.netlogo.builtin.syntax import contexts, nodes
from nldebug.netlogo.builtin.syntax.nodes import Local, Node, Procedure
from nldebug.netlogo.builtin.types import ANY, TURTLE_OR_LINK, within

STOPPED = "stopped itself"
"""What a snippet of commands returns after a `stop` of its own."""


class Turn:
    """One agent's pass through a block, which `stop` and `die` cut short."""

    def __init__(self, is_loop: bool) -> None:
        self.can_continue = is_loop
        """Whether the innermost Python loop is the one over the agents."""
        self.catches = False


class Emitter(ExpressionEmitter):
    """Writes the Python for one procedure. Each primitive adds its own code through these methods.

    A procedure becomes `p7(a, m, inputs...)`, where `a` runs it and `m` asked `a`.
    A command procedure returns True if it ended by `stop`, and a snippet passes that on.
    """

    def __init__(self, program: ProgramContext, procedure: Procedure, unit: Unit) -> None:
        super().__init__(program, procedure, unit)
        self.turns: list[Turn] = []
        self.may_die = False
        """Whether the procedure's own agent can die in it."""
        self.last = False
        """Whether the statement is the last of its turn, so that ending it needs no jump."""
        self.concurrent = False
        """Whether the function is a generator, which yields where `ask-concurrent` switches."""
        self.turns_outside_lambda: int | None = None
        """Within an inlined anonymous command, how many turns were open around it."""
        self.error_message: Local | None = None

    def define(self, name: str, *, concurrent: bool = False) -> None:
        procedure = self.procedure
        self.concurrent = concurrent
        with self._function(name, procedure.inputs):
            if procedure.is_reporter:
                self._reporter_body()
            elif procedure.name:
                self._command_body()
            else:
                self.line("stopped = None")
                self.statements(procedure.body)
                self.line("return stopped")

    def _command_body(self) -> None:
        body = self.procedure.body
        if body and body[-1].subject is self.procedure and not body[-1].args:
            # NetLogo runs such a procedure as a loop, however many times it goes round.
            with self.loop("while True:"):
                self.statements(body[:-1])
                self.step_to(body[-1])
                self.probe(body[-1])
        else:
            self.statements(body)

    def _reporter_body(self) -> None:
        start = len(self.listing.lines)
        self.statements(self.procedure.body)
        self.node = Node(nodes.COMMANDS, self.procedure.text[-1], [], 0)
        self.fail("Reached end of reporter procedure without REPORT being called.")
        if self.may_die:
            self.listing.enclose(start, "try:", self.site)
            with self.block(f"except {self.use(TurnOver)}:"):
                self.fail(f"the {self.procedure.name.upper()} procedure failed to report a result")

    @contextmanager
    def _function(
        self, name: str, inputs: Sequence[Local], captured: Sequence[Local] | None = None
    ) -> Iterator[None]:
        parameters = ["a", "m", *["captured"] * (captured is not None), *map(self.name, inputs)]
        with self.block(f"def {name}({', '.join(parameters)}):"):
            if captured is None:
                self.enter(", ".join(parameters))
            if captured:
                self.line(f"{', '.join(map(self.name, captured))}, = captured")
            for local in inputs:
                if local.boxed and not local.arrives_boxed:
                    self.line(f"{self.name(local)} = [{self.name(local)}]")
            yield
            if self.concurrent:
                self.line("yield from ()")
        self.unit.lines += self.listing.lines

    def lifted(
        self, body: Node, inputs: Sequence[Local], kinds: int, *, concurrent: bool = False
    ) -> tuple[str, str]:
        """Make a function of a block. Gives its name, and code for the values that it captures."""
        own = {*inputs, *(arg.subject for n in body.walk() if n.op == "let" for arg in n.args[:-1])}
        own |= {local for n in body.walk() if n.op == nodes.LAMBDA for local in n.subject.inputs}
        captured = self.captures(body, own)
        captured += [self.error_message] if self.error_message else []
        for local in captured:
            if local.reassigned and not local.boxed:
                local.boxed = True
                self.program.revisit(self.procedure)
        inner = self.inner(concurrent=concurrent)
        inner.names = self.names
        inner.listing = Listing()
        inner.node = self.node
        inner.me = AgentVariable("a", kinds)
        inner.error_message = self.error_message
        inner.escaping = True
        inner.own_locals = own
        inner.concurrent = concurrent
        inner.exclusive = not concurrent
        name = self.program.fresh_name()
        for local in inputs:
            self.program.widen(local, ANY)
        with inner._function(name, inputs, captured):
            if concurrent:
                with inner.turn(is_loop=False):
                    inner.statements(body.args)
            elif body.op == nodes.COMMANDS:
                inner.statements(body.args)
            else:
                inner.line(f"return {inner.value(body)}")
        return name, "(" + "".join(f"{self.name(local)}, " for local in captured) + ")"

    def captures(self, body: Node, own: Collection[Local]) -> list[Local]:
        seen = dict.fromkeys(node.subject for node in body.walk() if node.op == nodes.LOCAL)
        return [local for local in seen if local not in own]

    def inner(self, *, concurrent: bool) -> Emitter:
        return Emitter(self.program, self.procedure, self.unit)

    def enter(self, parameters: str) -> None:
        """What a procedure does first."""
        self.poll()

    def probe(self, node: Node) -> None:
        """Code with probes visits the statement here."""

    def probed(self, node: Node, condition: str) -> str:
        """Code with probes visits the statement ahead of this condition of its."""
        return condition

    def step_to(self, node: Node) -> None:
        """Go on to a statement that is merged with the one being written."""
        self.node = node

    def _compound(self, node: Node) -> Code:
        """An anonymous procedure is the one expression that needs a function of its own."""
        if node.op == nodes.LAMBDA:
            return self.anonymous(node)
        return super()._compound(node)

    def anonymous(self, node: Node) -> Code:
        inputs = node.subject.inputs
        function, captured = self.lifted(node.args[0], inputs, node.agents)
        version = self.program.version
        text = printed(node, version)
        signature = self.use(values.Signature(node.type, len(inputs), node.agents, text, version))
        return Code(self.call(values.Anonymous, function, signature, captured), node.type)

    def statements(self, body: Sequence[Node], last: bool = False) -> None:
        saved = self.node, self.me, self.last, self.temporaries
        for node in body:
            self.node = node
            self.last = last and node is body[-1]
            self.statement(node)
            self.temporaries = saved[-1]
        self.node, self.me, self.last, _ = saved

    def statement(self, node: Node) -> None:
        """Every command passes through here, with `node.scope` naming its local variables."""
        self.require(node.agents)
        if node.op != nodes.CALL:
            assert node.word.emit
            node.word.emit(self, node)
            if node.word.switches:
                self.switch()
        elif self.takes_turns:
            self.program.needs_concurrent(node.subject)
            self.line(f"yield from {self.invocation(node, 'c')}")
            self.may_end_turn()
        else:
            direct = not (self.procedure.name or self.turns or self.escaping)
            self.line("stopped = " * direct + self.invocation(node))
            self.may_end_turn()

    def require(self, agents: int) -> None:
        """Make sure that the running agent is of one of these kinds."""
        if not within(self.me.kinds, agents):
            kind = f"{self.me.name}.kind"
            complaint = self.call(values.wrong_agent, self.program.version, kind, agents)
            self.line(f"if not {kind} & {agents}: {complaint}")
            self.me = AgentVariable(self.me.name, self.me.kinds & agents)

    def bind(self, local: Local, code: Code) -> None:
        self.program.widen(local, code.type)
        self.line(f"{self.name(local)} = " + (f"[{code}]" if local.boxed else code.text))

    def fail(self, message: str) -> None:
        self.line(self.call(fail, ascii(message)))

    def poll(self) -> None:
        self.line(f"if HALT: {self.call(halted)}")

    @property
    def takes_turns(self) -> bool:
        return self.concurrent and not self.exclusive

    def switch(self) -> None:
        if self.takes_turns:
            self.line("yield")

    @contextmanager
    def loop(self, header: str) -> Iterator[None]:
        """A loop that the running agent makes within its turn."""
        turn = self.turns[-1] if self.turns else Turn(False)
        could = turn.can_continue
        turn.can_continue = False
        with self.block(header):
            self.poll()
            yield
        turn.can_continue = could

    @contextmanager
    def turn(self, *, is_loop: bool) -> Iterator[None]:
        turn = Turn(is_loop)
        start = len(self.listing.lines)
        self.turns.append(turn)
        yield
        self.turns.pop()
        if turn.catches and len(self.listing.lines) > start:
            self.listing.enclose(start, "try:", self.site)
            self.line(f"except {self.use(TurnOver)}: pass")

    def own_turn(self, block: Node, *, is_loop: bool = False) -> None:
        exclusive = self.exclusive
        self.exclusive = True
        if self.program.uses_every:
            self.line(f"w.last_times.pop({self.me.name}, None)")
        with self.turn(is_loop=is_loop):
            self.statements(block.args, last=True)
        self.exclusive = exclusive

    def ask(self, agents: str, kinds: int, block: Node) -> None:
        """Have each agent that an iterable gives run a block."""
        agent = self.temporary()
        self.poll()
        with self.block(f"for {agent} in {agents}:"), self.running_as(agent, kinds):
            self.own_turn(block, is_loop=True)
        self.end_turn_if_dead()

    def may_end_turn(self) -> None:
        """Note that TurnOver can be raised here."""
        if self.me.kinds & TURTLE_OR_LINK:
            if self.turns:
                self.turns[-1].catches = True
            else:
                self.may_die = True

    def _turn_ending(self) -> str:
        if self.turns and self.turns[-1].can_continue:
            return "continue"
        if self.turns:
            self.turns[-1].catches = True
        self.may_end_turn()
        return f"raise {self.use(TurnOver)}"

    def end_turn(self) -> None:
        if not self.last:
            self.line(self._turn_ending())

    def end_turn_if_dead(self) -> None:
        if self.me.kinds & TURTLE_OR_LINK and not self.last:
            self.line(f"if {self.me.name}.id < 0: {self._turn_ending()}")

    def stop(self) -> None:
        """In an anonymous command, `stop` goes past any `ask` to whoever ran the command."""
        inlined = self.turns_outside_lambda is not None
        turns = len(self.turns) if self.turns_outside_lambda is None else self.turns_outside_lambda
        if self.escaping and not self.concurrent:
            self.line(f"raise {self.use(Exit)}")
        elif turns:
            self.last &= not inlined
            self.end_turn()
        elif self.procedure.is_reporter:
            self.fail(contexts.STOP_IN_REPORTER)
        else:
            self.line(f"return {bool(self.procedure.name) or STOPPED!r}")

    def report(self, code: Code) -> None:
        if self.escaping:
            self.line(f"raise {self.call(Exit, code)}")
        elif self.procedure.is_reporter:
            self.program.widen(self.procedure.result, code.type)
            self.line(f"return {code}")
        else:
            self.fail(contexts.REPORT_IN_COMMAND)

    @contextmanager
    def obeying_exits(self) -> Iterator[None]:
        """Around a call of an anonymous command, whose `stop` or `report` counts as ours."""
        with self.block("try:"):
            yield
        self.may_end_turn()
        with self.block(f"except {self.use(Exit)} as leaving:"):
            with self.block("if leaving.value is None:"):
                self.stop()
            with self.block("else:"):
                self.report(Code("leaving.value", types.ANY))
