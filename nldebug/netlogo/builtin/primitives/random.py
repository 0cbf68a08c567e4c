"""Random numbers."""

from math import ceil, copysign, inf, sqrt

from nldebug.netlogo.builtin.compiler.code import Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.primitives.registry import form, primitive, template
from nldebug.netlogo.builtin.runtime.errors import LogoError, halted
from nldebug.netlogo.builtin.runtime.java.mersenne_twister import MersenneTwister
from nldebug.netlogo.builtin.runtime.java.strictmath import exp, log, polynomial
from nldebug.netlogo.builtin.runtime.values import exact_whole
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import NUMBER, Logo
from nldebug.netlogo.language.numbers import number_text

_FRACTION = "((w.rng.bits(26) * 134217728.0 + w.rng.bits(27)) * 1.1102230246251565e-16)"

template("random-xcor", "-> number", f"w.grid.left + {_FRACTION} * w.grid.width", bound=1e9)
template("random-ycor", "-> number", f"w.grid.bottom + {_FRACTION} * w.grid.height", bound=1e9)
template("random-pxcor", "-> number", "w.grid.min_x + w.rng.below(int(w.grid.width))", bound=1e9)
template("random-pycor", "-> number", "w.grid.min_y + w.rng.below(int(w.grid.height))", bound=1e9)
template("random-exponential", "number -> number", f"-{{0}} * {{log}}({_FRACTION})", log, bound=inf)
template("__random-state", "-> string", "w.main_rng.save()")


@form("random-float", "number -> number")
def random_float(e: Emitter, node: Node) -> Code:
    (limit,) = e.inputs(node)
    return Code(f"({limit} * {_FRACTION})", NUMBER, bound=limit.bound)


def random_whole(world: World, limit: float) -> float:
    if 0 < limit < 1e15:
        return world.rng.whole(ceil(limit))
    exact_whole(limit)
    return copysign(world.rng.whole(ceil(abs(limit))), limit) + 0.0 if limit else 0.0


@form("random", "number -> number")
def random(e: Emitter, node: Node) -> Code:
    (limit,) = e.inputs(node)
    if limit.is_constant and 0 < limit.value < 1e15:
        return Code(f"w.rng.whole({ceil(limit.value)})", NUMBER, bound=limit.bound)
    return Code(e.call(random_whole, "w", limit), NUMBER, bound=1e16)


@primitive("random-seed", "number")
def random_seed(world: World, seed: float) -> None:
    if not -(2**31) <= int(seed) < 2**31:
        raise LogoError(
            f"{number_text(seed)} is not in the allowable range "
            "for random seeds (-2147483648 to 2147483647)"
        )
    world.rng.seed(int(seed))
    if world.rng is world.main_rng:
        world.plot_rng = world.rng.copy()


@primitive("random-normal", "number number -> number", bound=inf)
def random_normal(world: World, mean: float, deviation: float) -> float:
    if deviation < 0:
        raise LogoError("random-normal's second input can't be negative.")
    return mean + deviation * world.rng.gaussian()


@primitive("random-poisson", "number -> number", bound=1e16)
def random_poisson(world: World, mean: float) -> float:
    count, waited = 0.0, -log(1 - world.rng.fraction())
    while waited <= mean:
        if world.outside.halting:
            halted()
        count, waited = count + 1, waited - log(1 - world.rng.fraction())
    return count


@primitive("shuffle", "list -> list")
def shuffle(world: World, items: list[Logo]) -> list[Logo]:
    items, below = items[:], world.rng.below
    for last in range(len(items) - 1, 0, -1):
        other = below(last + 1)
        items[last], items[other] = items[other], items[last]
    return items


@primitive("random-gamma", "number number -> number", bound=inf)
def random_gamma(world: World, name: str, shape: float, rate: float) -> float:
    if shape <= 0 or rate <= 0:
        raise LogoError(f"Both inputs to {name} must be positive.")
    return (_small_gamma if shape < 1 else _large_gamma)(world.rng, shape) / rate


def _small_gamma(rng: MersenneTwister, shape: float) -> float:
    """Algorithm GS of Ahrens and Dieter (1974)."""
    limit = 1.0 + 0.36788794412 * shape
    while True:
        point = limit * rng.fraction()
        value = exp(log(point) / shape) if point <= 1 else -log((limit - point) / shape)
        if log(rng.fraction()) <= (-value if point <= 1 else (shape - 1.0) * log(value)):
            return value


_Q = (
    0.0416666664, 0.0208333723, 0.0079849875, 0.0015746717, -0.0003349403, 0.0003340332,
    0.0006053049, -0.0004701849, 0.0001710320,
)  # fmt: skip
_A = (
    0.333333333, -0.249999949, 0.199999867, -0.166677482, 0.142873973, -0.124385581, 0.110368310,
    -0.112750886, 0.104089866,
)  # fmt: skip
_E = (1.0, 0.499999994, 0.166666848, 0.041664508, 0.008345522, 0.001353826, 0.000247453)


def _large_gamma(rng: MersenneTwister, shape: float) -> float:
    """Algorithm GD of Ahrens and Dieter (1982), in their notation."""
    s2 = shape - 0.5
    s = sqrt(s2)

    def quotient(t: float) -> float:
        v, q0 = t / (s + s), polynomial(1.0 / shape, *_Q) * (1.0 / shape)
        if abs(v) > 0.25:
            return q0 - s * t + 0.25 * t * t + (s2 + s2) * log(1.0 + v)
        return q0 + 0.5 * t * t * polynomial(v, *_A) * v

    normal, _, square = rng.point_in_disc()
    t = normal * sqrt(-2.0 * log(square) / square)
    x = s + 0.5 * t
    if t >= 0:
        return x * x
    u = rng.fraction()
    if (5.656854249 - 12.0 * s) * u <= t * t * t or (x > 0 and log(1.0 - u) <= quotient(t)):
        return x * x
    if shape > 13.022:
        b, sigma, c = 1.77, 0.75, 0.1515 / s
    elif shape > 3.686:
        b, sigma, c = 1.654 + 0.0076 * s2, 1.68 / s + 0.275, 0.062 / s + 0.024
    else:
        b, sigma, c = 0.463 + s - 0.178 * s2, 1.235, 0.195 / s - 0.079 + 0.016 * s
    while True:
        e, u = -log(rng.fraction()), 2 * rng.fraction() - 1.0
        t = b + e * sigma if u > 0 else b - e * sigma
        if t > -0.71874483771719 and (q := quotient(t)) > 0:
            w = exp(q) - 1.0 if q > 0.5 else polynomial(q, *_E) * q
            if c * abs(u) <= w * exp(e - 0.5 * t * t):
                return (s + 0.5 * t) * (s + 0.5 * t)
