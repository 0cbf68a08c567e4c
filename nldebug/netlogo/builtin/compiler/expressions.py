"""Turning reporters into Python expressions.

A reporter that needs a loop or a branch writes statements ahead of its expression, so that a whole
procedure is one Python function with plain local variables. Nothing of a model's text is pasted:
names become numbers, and strings become escaped literals.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf
from typing import NamedTuple

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import LARGEST, Code
from nldebug.netlogo.builtin.compiler.context import ProgramContext
from nldebug.netlogo.builtin.compiler.listing import Line, Listing, Site, Unit, unmarked
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.runtime import values
from nldebug.netlogo.builtin.runtime.agentsets import AgentSet
from nldebug.netlogo.builtin.runtime.errors import LogoError, message_of
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.lexer import CompileError
from nldebug.netlogo.builtin.syntax.nodes import Local, Node, Procedure, Slot, Variable
from nldebug.netlogo.builtin.types import AGENT, AGENTSET, ANY, NUMBER, OBSERVER, PATCH, within

FOLDING_FAILED = "Runtime error: "
_PYTHON_TYPES = {NUMBER: "float", types.LIST: "list", types.BOOLEAN: "bool", types.STRING: "str"}
_LONGEST_EXPRESSION = 1200
_VARIABLE = re.compile(r"\(?[\w.]+(\[0\])?\)?")
_BOUNDS = {"x": 1e9, "y": 1e9, "heading": 360.0, "who": 1e19, "color": 140.0}


class AgentVariable(NamedTuple):
    """The Python variable that holds an agent, and the kinds of agent that it can be."""

    name: str
    kinds: int

    @property
    def patch(self) -> str:
        return self.name if self.kinds == PATCH else f"{self.name}.patch"


class ExpressionEmitter:
    """Writes the Python for reporters. `Emitter` extends it to commands and whole functions.

    In generated code `w` is the world, `G` the observer, and `B2` and so on the breeds.
    """

    def __init__(self, program: ProgramContext, procedure: Procedure, unit: Unit) -> None:
        self.program = program
        self.procedure = procedure
        self.unit = unit
        self.listing = Listing()
        self.me = AgentVariable("a", procedure.agents)
        self.caller = AgentVariable("m", types.ANYONE)
        self.node = Node(nodes.COMMANDS, procedure.token, [], 0)
        self.exclusive = procedure.is_reporter
        self.escaping = False
        """Whether this code can outlive a recompilation, and so must not trust inferred types."""
        self.own_locals: set[Local] = set()
        self.names: dict[Local, str] = {}
        self.temporaries = 0

    @property
    def site(self) -> Site:
        return Site(self.node, self.procedure.name or None, self.me.name, self.exclusive)

    def line(self, text: str) -> None:
        self.listing.lines.append(Line(self.listing.depth, text, self.site))

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.line(header)
        start = len(self.listing.lines)
        with self.listing.indented():
            yield
            if len(self.listing.lines) == start:
                self.line("pass")

    def temporary(self) -> str:
        self.temporaries += 1
        return f"t{self.temporaries}"

    def store(self, text: object) -> str:
        name = self.temporary()
        self.line(f"{name} = {text}")
        return name

    def settled(self, code: Code) -> Code:
        """Evaluate it here and now, if it is not plain already."""
        return code if code.is_plain else code.respelled(self.store(code))

    def twice(self, code: Code) -> tuple[str, str]:
        """Text for its first use within an expression, and for the later ones."""
        if code.is_plain:
            return code.text, code.text
        name = self.temporary()
        return f"({name} := {code})", name

    def use(self, thing: object) -> str:
        """The name by which generated code reaches a function or constant."""
        return self.program.name_of(thing)

    def call(self, function: Callable[..., object], *arguments: object) -> str:
        return f"{self.use(function)}({', '.join(map(str, arguments))})"

    @property
    def title(self) -> str:
        """The primitive being compiled, as messages name it: a Python literal."""
        return ascii(self.node.token.name)

    def constant(self, value: types.Logo) -> Code:
        if type(value) is float:
            text = repr(value)
            return Code(
                f"({text})" if text[0] == "-" else text, NUMBER, bound=abs(value), value=value
            )
        text = self.use(value) if value is NOBODY or type(value) is list else ascii(value)
        return Code(text, values.type_of(value), value=value)

    def folded(self, code: Code, inputs: Sequence[Code]) -> Code:
        """The value of a pure primitive, if its inputs are constants. NetLogo does the same."""
        if not inputs or not all(operand.is_constant for operand in inputs):
            return code
        try:
            return self.constant(eval(unmarked(self.value_of(code).text), self.program.names, {}))
        except (LogoError, ZeroDivisionError) as error:
            raise CompileError(FOLDING_FAILED + message_of(error), self.node.token) from None

    def read(self, slot: Slot) -> int:
        """The types that a variable, input or result can have."""
        if self.escaping and not (isinstance(slot, Local) and slot in self.own_locals):
            return slot.declared_type if isinstance(slot, Variable) else ANY
        self.program.relies_on(slot, self.procedure)
        return slot.type

    def name(self, local: Local) -> str:
        return self.names.setdefault(local, f"l{len(self.names)}")

    def place(self, node: Node) -> str:
        """A local or agent variable, as a Python place."""
        if node.op == nodes.LOCAL:
            return self.name(node.subject) + ("[0]" if node.subject.boxed else "")
        owners = node.subject.owners
        owner = {OBSERVER: "G", PATCH: self.me.patch}.get(owners, self.me.name)
        return f"{owner}.{node.subject.slot}"

    def expression(self, node: Node) -> Code:
        """It may still be a bare list of agents, or a number that could have overflowed."""
        if node.op == nodes.CONSTANT:
            return self.constant(node.subject)
        if node.op == nodes.LOCAL:
            return Code(self.place(node), self.read(node.subject))
        if node.op == nodes.BLOCK:
            return self.expression(node.args[0])
        outer = self.node
        self.node = node
        code = self._compound(node)
        if code.text[1:-1].isidentifier() and code.text[0] == "(":
            code.text = code.text[1:-1]
        if not code.is_plain:
            code = code.respelled(self.unit.mark(code.text, self.site))
            if len(code.text) > _LONGEST_EXPRESSION:
                code = self.settled(code)
        self.node = outer
        return code

    def _compound(self, node: Node) -> Code:
        if node.op == nodes.VARIABLE:
            variable = node.subject
            mask = variable.type if variable.built_in else self.read(variable)
            return Code(self.place(node), mask, bound=_BOUNDS.get(variable.slot, LARGEST))
        if node.op == nodes.CALL:
            return Code(self.invocation(node), self.read(node.subject.result))
        assert node.word.emit
        code: Code = node.word.emit(self, node)
        return code

    def invocation(self, node: Node, prefix: str = "p") -> str:
        arguments = self.in_order([partial(self.value, arg) for arg in node.args])
        for local, argument in zip(node.subject.inputs, arguments, strict=True):
            self.program.widen(local, argument.type)
        inputs = ", ".join([self.me.name, self.caller.name, *map(str, arguments)])
        return f"{prefix}{self.program.numbers[node.subject]}({inputs})"

    def value_of(self, code: Code) -> Code:
        if code.kind:
            return Code(self.call(AgentSet, code.kind, code), code.type)
        if code.bound == inf:
            first, again = self.twice(code)
            overflow = self.call(values.too_large)
            return Code(f"({again} if {first} * 0.0 == 0.0 else {overflow})", NUMBER)
        return code

    def value(self, node: Node) -> Code:
        return self.value_of(self.expression(node))

    def checked(self, code: Code, wanted: int) -> Code:
        """With a test of its type where one is needed. An agent must also be alive."""
        wanted &= ANY
        if wanted and within(wanted, AGENT):
            if within(code.type, wanted & PATCH):
                return code
            first, again = self.twice(self.value_of(code))
            if within(code.type, wanted | types.NOBODY):
                check = self.call(values.checked_agent, again, self.title, wanted)
                return Code(f"({again} if {first}.id >= 0 else {check})", code.type & wanted)
            return Code(
                self.call(values.checked_agent, first, self.title, wanted), code.type & wanted
            )
        if within(code.type, wanted) or not wanted:
            return code
        code = self.value_of(code)
        # A temporary would keep hold of a variable's list, which must then be copied to be edited.
        is_variable = wanted & types.LIST and _VARIABLE.fullmatch(unmarked(code.text))
        first, again = (code.text, code.text) if is_variable else self.twice(code)
        if likeliest := next((name for mask, name in _PYTHON_TYPES.items() if mask & wanted), None):
            test = f"type({first}) is {likeliest}"
        elif within(AGENTSET, wanted):
            test = f"isinstance({first}, {self.use(AgentSet)})"
        else:
            return Code(self.call(values.checked, code, self.title, wanted), code.type & wanted)
        check = self.call(values.checked, again, self.title, wanted)
        return Code(f"({again} if {test} else {check})", code.type & wanted, bound=code.bound)

    def operand(self, node: Node, wanted: int) -> Code:
        return self.checked(self.value(node), wanted)

    def agents(self, node: Node, wanted: int = AGENTSET) -> Code:
        """The living members of an agentset, as a bare list that must not be changed."""
        return self.members(self.checked(self.expression(node), wanted))

    def members(self, code: Code) -> Code:
        if code.kind:
            return code
        kinds = types.members_of(code.type)
        if kinds in types.KIND_NAMES:
            return Code(
                f"{code}.{'agents' if kinds == PATCH else 'living()'}", code.type, kind=str(kinds)
            )
        code = self.settled(code)
        return Code(f"{code}.living()", code.type, kind=f"{code}.kind")

    def shuffled(self, agents: Code) -> str:
        """An agentset's members, in the random order of `ask`."""
        if agents.kind:
            return f"w.rng.shuffled({agents}, {agents.type != types.PATCHSET})"
        return f"{agents}.shuffled(w.rng)"

    def needs_statements(self, node: Node) -> bool:
        return bool(self.detached(lambda: self.value(node))[0])

    def in_order(self, makers: Sequence[Callable[[], Code]]) -> list[Code]:
        """Expressions that run left to right, even where later ones write statements."""
        lines = self.listing.lines
        made = [(make(), len(lines)) for make in makers]
        codes = []
        end = len(lines)
        for code, position in reversed(made):
            if position < end and not code.is_plain:
                name = self.temporary()
                lines.insert(position, Line(self.listing.depth, f"{name} = {code}", self.site))
                code = code.respelled(name)
            codes.append(code)
        return codes[::-1]

    def operands(self, args: Sequence[Node], wanted: Sequence[int]) -> list[Code]:
        pairs = zip(args, wanted, strict=True)
        return self.in_order([partial(self.operand, *pair) for pair in pairs])

    def inputs(self, node: Node) -> list[Code]:
        """All of a primitive's inputs, checked against its declared syntax."""
        wanted = node.word.syntax.input_types(len(node.args))
        if node.word.syntax.left & AGENTSET:
            wanted[0] |= AGENTSET  # NetLogo leaves it to the primitive to mind their kind.
        return self.operands(node.args, wanted)

    def detached(self, make: Callable[[], Code]) -> tuple[list[Line], Code]:
        """An expression and the statements that it needs, to be put in place by `resume`."""
        lines = self.listing.lines
        start = len(self.listing.lines)
        code = make()
        prelude = [line._replace(depth=line.depth - self.listing.depth) for line in lines[start:]]
        del lines[start:]
        return prelude, code

    def resume(self, prelude: Sequence[Line]) -> None:
        depth = self.listing.depth
        self.listing.lines += [line._replace(depth=line.depth + depth) for line in prelude]

    @contextmanager
    def running_as(self, agent: str, kinds: int) -> Iterator[None]:
        saved = self.me, self.caller
        self.caller = self.me
        self.me = AgentVariable(agent, kinds)
        yield
        self.me, self.caller = saved

    def breed(self, node: Node, kind: int = types.TURTLE) -> str:
        """The breed in a primitive's name; all turtles, or all links, for its plain form."""
        return f"B{node.subject.index if node.subject else int(kind != types.TURTLE)}"
