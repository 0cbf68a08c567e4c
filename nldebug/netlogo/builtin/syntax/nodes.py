"""The syntax tree, and the things that its names stand for."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from nldebug.netlogo.builtin.syntax.lexer import Token
from nldebug.netlogo.builtin.types import ANY, ANYONE, NUMBER, REPEATABLE
from nldebug.netlogo.files.model import Control

NORMAL_PRECEDENCE = 10
FROM_INPUT = -1
"""As the agents of a block: those of the agentset that is given with it."""

# Nodes that are not primitives. A primitive's node has the primitive's first name as its `op`.
CONSTANT = "<constant>"
LOCAL = "<local>"
VARIABLE = "<variable>"
CALL = "<call>"
COMMANDS = "<commands>"
BLOCK = "<block>"
LAMBDA = "<lambda>"


class Syntax(NamedTuple):
    """How a word is used: the types of its inputs and result, and who can run it."""

    right: tuple[int, ...] = ()
    result: int = 0
    """Zero for a command."""
    left: int = 0
    agents: int = ANYONE
    block_agents: int = 0
    """Who runs its blocks; zero if the same agent does."""
    precedence: int = NORMAL_PRECEDENCE
    default: int = 0
    """How many inputs it takes on the right without parentheses."""
    minimum: int = 0
    own_turn: bool = False
    """Whether `stop` in its block ends only the block."""

    @property
    def variadic(self) -> bool:
        return any(mask & REPEATABLE for mask in self.right)

    def input_types(self, count: int) -> list[int]:
        """The types of that many inputs, the left one included. Too few give a longer list."""
        types = [self.left] if self.left else []
        for mask in self.right:
            extra = count - bool(self.left) - len(self.right) if mask & REPEATABLE else 0
            types += [mask & ~REPEATABLE] * (1 + extra)
        return types


class Slot:
    """A place for a value. The compiler works out which types it can come to hold."""

    def __init__(self, mask: int = 0) -> None:
        self.type = mask
        self.readers: set[Any] = set()
        """The procedures whose compiled code relies on the type."""


class Local(Slot):
    """A `let` variable or an input."""

    def __init__(self, name: str, *, shallow: bool) -> None:
        super().__init__()
        self.name = name
        self.shallow = shallow
        """Outside any `ask`, and unseen by anonymous procedures. NetLogo keeps such a variable
        with the procedure's inputs, which shows in its optimiser and in `run`."""
        self.is_input = False
        self.reassigned = False
        self.boxed = False
        self.arrives_boxed = False
        """An input that is shared with whoever gave it."""


class Variable(Slot):
    """A global, or a variable of turtles, patches, links or a breed."""

    def __init__(
        self, name: str, owners: int, slot: str, fixed_type: int = 0, *, built_in: bool = False
    ) -> None:
        super().__init__(fixed_type or NUMBER)
        self.name = name
        self.owners = owners
        self.slot = slot
        self.built_in = built_in
        self.declared_type = fixed_type or ANY
        self.of_breed = False
        self.control: Control | None = None


class Procedure:
    """A `to` or `to-report` procedure, or further code that is compiled as one."""

    def __init__(
        self, token: Token, is_reporter: bool, inputs: list[Local], text: list[Token]
    ) -> None:
        self.token = token
        self.is_reporter = is_reporter
        self.inputs = inputs
        self.text = text
        self.name: str = token.value
        self.agents = ANYONE
        self.result = Slot()
        self.body: list[Node] = []


class Word(NamedTuple):
    """What a name means."""

    op: str
    syntax: Syntax
    description: str
    subject: Any = None
    """The variable, procedure or breed that it is about."""
    emit: Callable[..., Any] | None = None
    switches: bool = False
    """Whether `ask-concurrent` passes to the next agent after this command."""


class Node:
    """A statement, expression or block in the syntax tree."""

    __slots__ = ("agents", "args", "op", "scope", "subject", "token", "type", "word")
    word: Word
    scope: Mapping[str, Local]
    """The local variables that a statement, or a call of a primitive, can see."""

    def __init__(
        self, op: str, token: Token, args: list[Node], mask: int, subject: Any = None
    ) -> None:
        self.op = op
        self.token = token
        self.args = args
        self.type = mask
        self.subject = subject
        self.agents = ANYONE
        """Who can run a statement or a block."""

    def walk(self) -> Iterator[Node]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.args)


class Lambda(NamedTuple):
    """The subject of a LAMBDA node, whose one argument is its body."""

    inputs: list[Local]
    heading: str | None
    """As it is printed before the body; None for the concise form."""
