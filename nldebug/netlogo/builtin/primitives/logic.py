"""Comparisons and Boolean operators."""

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.primitives.queries import compared_count
from nldebug.netlogo.builtin.primitives.registry import form, template
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.values import a_value, equal, ordered
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import AGENT, ANY, BOOLEAN, NUMBER, PATCH, STRING, Logo, within

template("not", "boolean -> boolean", "not {0}")
template("xor", "boolean ~ boolean -> boolean", "{0} is not {1}", precedence=-6)


@form("and", "boolean ~ boolean -> boolean", precedence=-6)
@form("or", "boolean ~ boolean -> boolean", precedence=-6)
def short_circuit(e: Emitter, node: Node) -> Code:
    left = e.operand(node.args[0], BOOLEAN)
    prelude, right = e.detached(lambda: e.operand(node.args[1], BOOLEAN))
    if not prelude:
        return e.folded(Code(f"({left} {node.op} {right})", BOOLEAN), [left, right])
    result = e.store(left)
    with e.block(f"if {'not ' * (node.op == 'or')}{result}:"):
        e.resume(prelude)
        e.line(f"{result} = {right}")
    return Code(result, BOOLEAN)


def _equality(e: Emitter, known: Code, other: Code, pair: str) -> str | None:
    """A cheap test, if what is known of one side allows one. `pair` has a gap for the operator."""
    if known.value is NOBODY:
        if within(other.type, AGENT | types.NOBODY):
            return f"{other}.id < 0"
        return f"getattr({other}, 'id', 0) < 0"
    # Python holds that True equals 1.
    unlike_booleans = known.is_constant and known.value not in (0, 1)
    if known.type == STRING or (
        known.type == NUMBER and (unlike_booleans or not other.type & BOOLEAN)
    ):
        return pair.replace("\0", "==")
    if known.type in (BOOLEAN, PATCH) and not (other.is_constant and other.type != BOOLEAN):
        return pair.replace("\0", "is")
    if known.type == NUMBER and known.is_constant:
        first, again = e.twice(other)
        return f"{first} == {known} and type({again}) is float"
    return None


@form("=", "any ~ any -> boolean", precedence=-5)
@form("!=", "any ~ any -> boolean", precedence=-5)
def equals(e: Emitter, node: Node) -> Code:
    if rewritten := compared_count(e, node):
        return rewritten
    left, right = e.inputs(node)
    pair = f"{left} \0 {right}"
    test = (
        _equality(e, right, left, pair)
        or _equality(e, left, right, pair)
        or e.call(equal, left, right)
    )
    return e.folded(
        Code(f"({test})" if node.op == "=" else f"(not ({test}))", BOOLEAN), [left, right]
    )


def order(first: Logo, second: Logo, sign: str) -> int:
    result = ordered(first, second)
    if result is None:
        raise LogoError(
            f"The {sign} operator can only be used on two numbers, two strings, or two agents of "
            f"the same type, but not on {a_value(first)} and {a_value(second)}."
        )
    return result


_COMPARISON = "number|string|agent ~ number|string|agent -> boolean"


@form("<", _COMPARISON, precedence=-4)
@form(">", _COMPARISON, precedence=-4)
@form("<=", _COMPARISON, precedence=-4)
@form(">=", _COMPARISON, precedence=-4)
def compare(e: Emitter, node: Node) -> Code:
    if rewritten := compared_count(e, node):
        return rewritten
    sides = left, right = e.operands(node.args, [ANY, ANY])
    test = f"({left} {node.op} {right})"
    if not within(left.type | right.type, NUMBER):
        uses = [e.twice(side) for side in sides]
        first, second = (again for _, again in uses)
        unsure = [
            f"type({use[0]})"
            for side, use in zip(sides, uses, strict=True)
            if not (side.is_plain and within(side.type, NUMBER))
        ]
        numbers = " is ".join([*unsure, "float"])
        slow = e.call(order, first, second, repr(node.op))
        test = f"({first} {node.op} {second} if {numbers} else {slow} {node.op} 0)"
    return e.folded(Code(test, BOOLEAN), sides)
