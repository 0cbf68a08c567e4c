"""Running anonymous procedures and strings. One that is written in place is compiled in place."""

from collections.abc import Iterable, Sequence

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.compiler.expressions import FOLDING_FAILED
from nldebug.netlogo.builtin.machine import Machine
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.java.timsort import timsort
from nldebug.netlogo.builtin.runtime.values import Anonymous, checked
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.lexer import CompileError
from nldebug.netlogo.builtin.syntax.nodes import Local, Node
from nldebug.netlogo.builtin.types import ANY, BOOLEAN, LIST, NUMBER, STRING, Logo


def _add_variadic_inputs(node: Node, given: int) -> None:
    """A primitive such as `word`, standing for an anonymous procedure, takes all it is given."""
    if node.op == nodes.LAMBDA and node.subject.heading is None:
        call = next(inner for inner in node.args[0].walk() if inner.op != nodes.COMMANDS)
        while call.word.syntax.variadic and len(call.args) < given:
            node.subject.inputs.append(local := Local(f"_{len(call.args)}", shallow=False))
            call.args.append(Node(nodes.LOCAL, call.token, [], ANY, local))


class AnonymousCall:
    """The anonymous procedure that a primitive is given, ready to be applied to some inputs."""

    def __init__(self, e: Emitter, node: Node, wanted: int, given: int) -> None:
        _add_variadic_inputs(node, given)
        self._e = e
        self._node = node
        self._inline = node.op == nodes.LAMBDA and len(node.subject.inputs) <= given
        if not self._inline:
            procedure = e.operand(node, wanted)
            self._function = e.store(f"{procedure}.bound({e.me.name}, {e.caller.name}, {given})")

    def _bind(self, inputs: Sequence[Code]) -> None:
        self._e.require(self._node.agents)
        for local, code in zip(self._node.subject.inputs, inputs, strict=False):
            self._e.bind(local, code)

    def report(self, *inputs: Code) -> Code:
        e = self._e
        me = self._e.me
        if not self._inline:
            return Code(f"{self._function}({', '.join(map(str, inputs))})", ANY)
        self._bind(inputs)
        code = e.value(self._node.args[0])
        e.me = me
        return code

    def perform(self, *inputs: Code) -> None:
        e = self._e
        if not self._inline:
            with e.obeying_exits():
                e.line(self.report(*inputs).text)
            return
        saved = e.me, e.turns_outside_lambda, e.exclusive
        if e.turns_outside_lambda is None:
            e.turns_outside_lambda = len(e.turns)
        e.exclusive = True
        self._bind(inputs)
        e.statements(self._node.args[0].args)
        e.me, e.turns_outside_lambda, e.exclusive = saved


def side_by_side(name: str, *lists: list[Logo]) -> Iterable[tuple[Logo, ...]]:
    if len(set(map(len, lists))) > 1:
        raise LogoError(f"All the list arguments to {name} must be the same length.")
    return zip(*lists, strict=True)


def _loop_over(e: Emitter, lists: Sequence[Node]) -> tuple[str, list[Code]]:
    """The header of a loop through some lists, and the items that it gives."""
    if not lists:
        return "for _ in ():", []
    codes = e.operands(lists, [LIST] * len(lists))
    items = [Code(e.temporary(), code.items) for code in codes]
    source = codes[0] if len(codes) == 1 else e.call(side_by_side, e.title, *codes)
    return f"for {', '.join(map(str, items))} in {source}:", items


@form("foreach", "list* command")
def foreach(e: Emitter, node: Node) -> None:
    command = AnonymousCall(e, node.args[-1], types.COMMAND, len(node.args) - 1)
    header, items = _loop_over(e, node.args[:-1])
    with e.loop(header):
        command.perform(*items)


def _collect(e: Emitter, header: str, reporter: AnonymousCall, inputs: Sequence[Code]) -> Code:
    result = e.store("[]")
    with e.loop(header):
        item = reporter.report(*inputs)
        e.line(f"{result}.append({item})")
    return Code(result, LIST, items=item.type)


@form("map", "reporter list* -> list")
def map_(e: Emitter, node: Node) -> Code:
    if len(node.args) == 1:
        return e.constant([])
    reporter = AnonymousCall(e, node.args[0], types.REPORTER, len(node.args) - 1)
    header, items = _loop_over(e, node.args[1:])
    return _collect(e, header, reporter, items)


def counting(name: str, count: float) -> Iterable[float]:
    if count <= -1:
        raise LogoError(f"{name} cannot take a negative number.")
    return map(float, range(int(count)))


@form("n-values", "number reporter -> list")
def n_values(e: Emitter, node: Node) -> Code:
    indices = e.store(e.call(counting, e.title, e.operand(node.args[0], NUMBER)))
    reporter = AnonymousCall(e, node.args[1], types.REPORTER, 1)
    index = e.temporary()
    return _collect(e, f"for {index} in {indices}:", reporter, [Code(index, NUMBER)])


@form("filter", "reporter list -> list")
def filter_(e: Emitter, node: Node) -> Code:
    reporter = AnonymousCall(e, node.args[0], types.REPORTER, 1)
    header, (item,) = _loop_over(e, node.args[1:])
    result = e.store("[]")
    with e.loop(header):
        e.line(f"if {e.checked(reporter.report(item), BOOLEAN)}: {result}.append({item})")
    return Code(result, LIST, items=item.type)


@form("reduce", "reporter list -> any")
def reduce(e: Emitter, node: Node) -> Code:
    reporter = AnonymousCall(e, node.args[0], types.REPORTER, 2)
    items = e.settled(e.operand(node.args[1], LIST))
    item = e.temporary()
    with e.block(f"if not {items}:"):
        e.fail("The list argument to reduce must not be empty.")
    result = Code(e.store(f"{items}[0]"), ANY)
    with e.loop(f"for {item} in {items}[1:]:"):
        e.line(f"{result} = {reporter.report(result, Code(item, items.items))}")
    return result


@primitive("sort-by", "reporter list|agentset -> list")
def sort_by(world: World, me: Logo, myself: Logo, reporter: Anonymous, items: Logo) -> list[Logo]:
    precedes = reporter.bound(me, myself, 2)

    def compare(first: Logo, second: Logo) -> int:
        if (answer := precedes(second, first)) is not False:
            return int(checked(answer, "SORT-BY", BOOLEAN))
        if (answer := precedes(first, second)) is not False:
            return -int(checked(answer, "SORT-BY", BOOLEAN))
        return 0

    return timsort(items if type(items) is list else list(items.shuffled(world.rng)), compare)


def _compiled(
    machine: Machine, me: Logo, code: str, reporter: bool, names: tuple[str, ...]
) -> Logo:
    try:
        return machine.function(code, reporter, me.kind, names)
    except CompileError as error:
        raise LogoError(str(error).removeprefix(FOLDING_FAILED if reporter else "")) from None


def run_code(
    machine: Machine,
    me: Logo,
    myself: Logo,
    spelling: str,
    scope: dict[str, Logo],
    code: Logo,
    *inputs: Logo,
) -> Logo:
    if type(code) is not str:
        return code.bound(me, myself, len(inputs))(*inputs)
    if inputs:
        raise LogoError(f"{spelling} doesn't accept further inputs if the first is a string")
    return _compiled(machine, me, code, spelling.lower() != "run", tuple(scope))(
        me, myself, *scope.values()
    )


@form("run", "string|command any*", default=1)
@form("runresult run-result", "string|reporter any* -> any", default=1)
def run(e: Emitter, node: Node) -> Code:
    """A string gets copies of the variables that NetLogo keeps with the procedure."""
    inputs = e.inputs(node)
    visible = []
    if inputs[0].type & STRING:
        e.program.drop_inferred_types()
        if not e.escaping and e.turns_outside_lambda is None:
            visible = [local for local in node.scope.values() if local.shallow]
    scope = ", ".join(f"{local.name!a}: {e.name(local)}{'[0]' * local.boxed}" for local in visible)
    call = e.call(
        run_code, "M", e.me.name, e.caller.name, ascii(node.token.text), f"{{{scope}}}", *inputs
    )
    if not node.type:
        with e.obeying_exits():
            e.line(call)
    return Code(call, ANY)


@form("__apply", "command list")
@form("__apply-result", "reporter list -> any")
def apply(e: Emitter, node: Node) -> Code:
    procedure, inputs = e.inputs(node)
    call = e.call(run_code, "M", e.me.name, e.caller.name, "''", "{}", procedure, f"*{inputs}")
    if not node.type:
        with e.obeying_exits():
            e.line(call)
    return Code(call, ANY)


@primitive("__check-syntax", "string -> string")
def check_syntax(machine: Machine, me: Logo, code: str) -> str:
    try:
        _compiled(machine, me, code, False, ())
    except LogoError as error:
        return str(error)
    return ""


template("__block", "code_block -> string", "{0}")
template("__symbol", "symbol -> string", "{0}")
