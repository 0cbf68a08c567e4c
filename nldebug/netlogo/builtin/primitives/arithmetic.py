"""Numbers. A chain of operators is checked for overflow once, and only if it could overflow."""

from collections.abc import Iterable
from math import degrees, floor, fmod, inf, radians, sqrt
from typing import NoReturn

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.agents import heading_difference
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.grid import bearing
from nldebug.netlogo.builtin.runtime.java import strictmath
from nldebug.netlogo.builtin.runtime.rounding import rounded_in_binary, rounded_in_decimal
from nldebug.netlogo.builtin.runtime.values import (
    exact_whole,
    finite,
    kind_of_value,
    number_in_message,
    text,
)
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.syntax.vocabulary import NEGATION
from nldebug.netlogo.builtin.types import NUMBER, PATCH, Logo, within


@form("+", "number ~ number -> number", precedence=-3)
@form("-", "number ~ number -> number", precedence=-3)
@form("*", "number ~ number -> number", precedence=-2)
@form("/", "number ~ number -> number", precedence=-2)
def operator(e: Emitter, node: Node) -> Code:
    # Dividing by an infinity would hide it.
    second = e.value if node.op == "/" else e.expression
    left, right = e.in_order(
        [
            lambda: e.checked(e.expression(node.args[0]), NUMBER),
            lambda: e.checked(second(node.args[1]), NUMBER),
        ]
    )
    if inf in (left.bound, right.bound):
        bound = inf
    elif node.op == "/":
        bound = left.bound / right.bound if right.is_constant and right.bound else inf
    else:
        bound = left.bound * right.bound if node.op == "*" else left.bound + right.bound
    return e.folded(Code(f"({left} {node.op} {right})", NUMBER, bound=bound), [left, right])


template(NEGATION, "number -> number", "-{0}")
template("abs", "number -> number", "abs({0})")
template("floor", "number -> number", "{0} // 1.0")
template("ceiling", "number -> number", "-(-{0} // 1.0)")
template("int", "number -> number", "{exact_whole}({0}) + 0.0", exact_whole, bound=1e16)
template("sin", "number -> number", "{sin}({radians}({0}))", strictmath.sin, radians, bound=1.0)
template("cos", "number -> number", "{cos}({radians}({0}))", strictmath.cos, radians, bound=1.0)
template(
    "asin", "number -> number", "{finite}({degrees}({asin}({0})))", finite, degrees, strictmath.asin
)
template(
    "acos", "number -> number", "{finite}({degrees}({acos}({0})))", finite, degrees, strictmath.acos
)
template("exp", "number -> number", "{exp}({0})", strictmath.exp, bound=inf)
primitive("subtract-headings", "number number -> number", bound=360.0)(heading_difference)


@form("^", "number ~ number -> number", precedence=-1)
def power(e: Emitter, node: Node) -> Code:
    base, exponent = inputs = e.inputs(node)
    if exponent.value == 2:
        return e.folded(
            Code("({} * {})".format(*e.twice(base)), NUMBER, bound=base.bound * base.bound), inputs
        )
    return e.folded(Code(e.call(finite, e.call(strictmath.power, base, exponent)), NUMBER), inputs)


@primitive("mod", "number ~ number -> number", precedence=-2)
def modulo(number: float, divisor: float) -> float:
    result = number - number / divisor // 1.0 * divisor
    return result if result == result else finite(inf)


@primitive("remainder", "number number -> number")
def remainder(number: float, divisor: float) -> float:
    if divisor == 0:
        raise ZeroDivisionError
    return fmod(number, divisor)


@primitive("precision", "number int -> number")
def precision(version: int, number: float, places: int) -> float:
    return rounded_in_binary(number, places) if version == 6 else rounded_in_decimal(number, places)


@primitive("round", "number -> number")
def round_(version: int, number: float) -> float:
    if -1e15 < number < 1e15 and number != 0.49999999999999994:
        return floor(number + 0.5) + 0.0
    return precision(version, number, 0)


@primitive("sqrt", "number -> number", bound=1e155)
def square_root(number: float) -> float:
    if number < 0:
        raise LogoError(f"The square root of {number_in_message(number)} is an imaginary number.")
    return sqrt(number)


@primitive("ln", "number -> number", bound=1e3)
def natural_log(number: float) -> float:
    if number <= 0:
        raise LogoError(f"Can't take logarithm of {number_in_message(number)}.")
    return strictmath.log(number)


@primitive("log", "number number -> number")
def logarithm(number: float, base: float) -> float:
    above = natural_log(number)
    if base <= 0:
        raise LogoError(f"{number_in_message(base)} isn't a valid base for a logarithm.")
    return above / strictmath.log(base) if base != 1 else finite(above * inf)


@primitive("tan", "number -> number")
def tangent(angle: float) -> float:
    rest = abs(fmod(angle, 180))
    if rest == 90:
        return finite(inf)
    return strictmath.tan(radians(angle)) if rest else 0.0


@primitive("atan", "number number -> number", bound=360.0)
def arctangent(east: float, north: float) -> float:
    if east == north == 0:
        raise LogoError("atan is undefined when both inputs are zero.")
    if east == 0 or north == 0:
        return bearing(east, north)
    return (degrees(strictmath.atan2(east, north)) + 360) % 360


def _numbers(items: list[Logo], least: int, complaint: str) -> list[float]:
    numbers = [item for item in items if type(item) is float]
    if len(numbers) < least:
        raise LogoError(f"Can't find the {complaint.format(text(items))}")
    return numbers


def total(items: Iterable[Logo]) -> float:
    """Python's own `sum` corrects for rounding, which NetLogo does not."""
    result = 0.0
    for item in items:
        if type(item) is float:
            result += item
    return finite(result)


def not_summable(value: Logo) -> NoReturn:
    raise LogoError(
        f"Can't find the sum of a list that contains non-numbers "
        f"{text(value)} is a {kind_of_value(value)}."
    )


@form("sum", "list -> number")
def sum_(e: Emitter, node: Node) -> Code:
    """NetLogo adds up a patch variable of the neighbors in their own order, drawing nothing."""
    source = node.args[0]
    if source.op == "of" and source.args[1].op in ("neighbors", "neighbors4"):
        variable = source.args[0].args[0]
        if variable.op == nodes.VARIABLE and variable.subject.owners == PATCH:
            result = e.store("0.0")
            patch = e.temporary()
            with e.block(f"for {patch} in {e.agents(source.args[1])}:"), e.running_as(patch, PATCH):
                term = e.value(variable)
                if not within(term.type, NUMBER):
                    term = e.settled(term)
                    e.line(f"if type({term}) is not float: {e.call(not_summable, term)}")
                e.line(f"{result} += {term}")
            return Code(result, NUMBER, bound=inf)
    return Code(e.call(total, *e.inputs(node)), NUMBER)


@primitive("mean", "list -> number")
def mean(items: list[Logo]) -> float:
    numbers = _numbers(items, 1, "mean of a list with no numbers: {}.")
    return total(numbers) / len(numbers)


@primitive("min", "list -> number")
def minimum(items: list[Logo]) -> float:
    return min(_numbers(items, 1, "minimum of a list with no numbers: {}"))


@primitive("max", "list -> number")
def maximum(items: list[Logo]) -> float:
    return max(_numbers(items, 1, "maximum of a list with no numbers: {}"))


@primitive("median", "list -> number")
def median(items: list[Logo]) -> float:
    numbers = sorted(_numbers(items, 1, "median of a list with no numbers: {}."))
    middle, odd = divmod(len(numbers), 2)
    return numbers[middle] if odd else numbers[middle - 1] / 2 + numbers[middle] / 2


def _spread(numbers: list[float]) -> float:
    centre = total(numbers) / len(numbers)
    return total([(number - centre) * (number - centre) for number in numbers]) / (len(numbers) - 1)


@primitive("variance", "list -> number")
def variance(items: list[Logo]) -> float:
    return _spread(_numbers(items, 2, "variance of a list without at least two numbers: {}."))


@primitive("standard-deviation", "list -> number")
def standard_deviation(items: list[Logo]) -> float:
    return sqrt(
        _spread(_numbers(items, 2, "standard deviation of a list without at least two numbers: {}"))
    )
