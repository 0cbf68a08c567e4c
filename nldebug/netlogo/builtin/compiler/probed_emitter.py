"""Code that can stop at each statement.

Before statement 17 stands `if P17: ...`, and in the careful version `if A17: ...` after it. Those
globals are false until the site is armed.
"""

from collections.abc import Collection, Sequence

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.context import ProbedContext
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.compiler.listing import ActiveStatement, Line, Site, Unit
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Local, Node, Procedure, Slot, Variable
from nldebug.netlogo.builtin.types import ANY

VISIT = "VISIT"
BEFORE = "P"
AFTER = "A"
CAREFUL = "d"
"""Procedure `p7` hands over to its careful version `d7` while any site is armed, or to halt."""
_HEADER_AND_REDIRECT = 2
_LEAVING = frozenset(["die", "stop", "report"])
_BIRTHS = frozenset(["create-turtles", "create-ordered-turtles", "hatch", "sprout"])
"""NetLogo drops their block if it is empty."""


class ProbedEmitter(Emitter):
    """An emitter that adds a probe before each statement, and records what frames need."""

    program: ProbedContext

    def __init__(self, program: ProbedContext, procedure: Procedure, unit: Unit) -> None:
        super().__init__(program, procedure, unit)
        self._careful = False
        """Whether it relies on no inferred type, so that a god event can store anything."""
        self._redirects_to: str | None = None
        last = procedure.body[-1] if procedure.is_reporter and procedure.body else self.node
        self._active = ActiveStatement(last, "a", "m", None, self.names, uses_inferred_types=True)
        self._around: ActiveStatement | None = None

    @property
    def site(self) -> Site:
        routine = self.procedure.name or None
        return Site(self.node, routine, self.me.name, self.exclusive, self._active)

    def define_fast(self, name: str, careful_name: str | None) -> None:
        self._redirects_to = careful_name
        self.define(name)

    def define_careful(self, name: str, *, concurrent: bool = False) -> None:
        self._careful = True
        self._active = self._active._replace(uses_inferred_types=False)
        self.define(name, concurrent=concurrent)

    def enter(self, parameters: str) -> None:
        if not self._redirects_to:
            super().enter(parameters)
            return
        text = f"if USE_CAREFUL: return {self._redirects_to}({parameters})"
        self.listing.lines.append(Line(self.listing.depth, text, Site(self.node, None, "a", False)))

    def read(self, slot: Slot) -> int:
        if self._careful:
            return slot.declared_type if isinstance(slot, Variable) else ANY
        return super().read(slot)

    def expression(self, node: Node) -> Code:
        code = super().expression(node)
        if self._careful and node.op == nodes.LOCAL:
            return code.respelled(f"({code})")  # Not plain: it can be set in mid-statement.
        return code

    def invocation(self, node: Node, prefix: str = "p") -> str:
        stays_careful = self._careful and prefix == "p" and not self.escaping
        return super().invocation(node, CAREFUL if stays_careful else prefix)

    def inner(self, *, concurrent: bool) -> Emitter:
        inner = ProbedEmitter(self.program, self.procedure, self.unit)
        inner._careful = True
        inner._active = ActiveStatement(
            self._active.node, "a", "m", None, self.names, False, is_anonymous=not concurrent
        )
        return inner

    def captures(self, body: Node, own: Collection[Local]) -> list[Local]:
        """All that is in scope, and boxed: any of it can be shown, and set."""
        scopes = [getattr(node, "scope", {}) for node in (self._active.node, *body.walk())]
        visible = [local for scope in scopes for local in scope.values() if local not in own]
        captured = list(dict.fromkeys([*visible, *super().captures(body, own)]))
        for local in captured:
            local.reassigned = True
        return captured

    def own_turn(self, block: Node, *, is_loop: bool = False) -> None:
        around = self._around
        if self.me.name != self._active.agent:
            self._around = self._active
        super().own_turn(block, is_loop=is_loop)
        self._around = around

    def statements(self, body: Sequence[Node], last: bool = False) -> None:
        active = self._active
        super().statements(body, last)
        self._active = active

    def statement(self, node: Node) -> None:
        self._activate(node)
        is_visited_inside = node.op in ("while", "loop")
        has_just_looked = self._redirects_to and len(self.listing.lines) == _HEADER_AND_REDIRECT
        if not (is_visited_inside or has_just_looked):
            self.probe(node)
        super().statement(node)
        number = self.program.site_numbers.get(node)
        if self._careful and number is not None and _is_followed(node):
            self.line(f"if {AFTER}{number}: {VISIT}({number}, {self.me.name}, True)")

    def probe(self, node: Node) -> None:
        if guarded := self._guarded_visit(node):
            self.line("if {}: {}".format(*guarded))

    def probed(self, node: Node, condition: str) -> str:
        guarded = self._guarded_visit(node)
        return "({} and {}) or {}".format(*guarded, condition) if guarded else condition

    def step_to(self, node: Node) -> None:
        super().step_to(node)
        self._activate(node)

    def _activate(self, node: Node) -> None:
        self._active = self._active._replace(node=node, outer=self._around)
        if self.me.name != self._active.agent:
            self._active = self._active._replace(agent=self.me.name, asker=self.caller.name)

    def _guarded_visit(self, node: Node) -> tuple[str, str] | None:
        number = self.program.site_numbers.get(node)
        if number is None:
            return None
        self.may_end_turn()  # A god event can kill the agent.
        guard = f"{BEFORE}{number}"
        if not self._careful:
            return guard, f"{VISIT}({number}, {self.me.name})"
        places = [self.name(local) + "[0]" * local.boxed for local in node.scope.values()]
        return guard, f"{guard}({', '.join([self.me.name, self._active.asker, *places])})"


def _is_followed(node: Node) -> bool:
    """Whether the statement has no block, and control goes on after it."""
    if node.op in _LEAVING or (node.op in ("let", "set") and node.subject):
        return False
    blocks = [arg for arg in node.args if arg.op == nodes.COMMANDS]
    return not blocks or (node.op in _BIRTHS and not blocks[0].args)
