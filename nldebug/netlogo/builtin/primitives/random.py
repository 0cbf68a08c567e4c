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

_NEXT_DOUBLE = "((w.rng.bits(26) * 134217728.0 + w.rng.bits(27)) * 1.1102230246251565e-16)"

template("random-xcor", "-> number", f"w.grid.left + {_NEXT_DOUBLE} * w.grid.width", bound=1e9)
template("random-ycor", "-> number", f"w.grid.bottom + {_NEXT_DOUBLE} * w.grid.height", bound=1e9)
template("random-pxcor", "-> number", "w.grid.min_x + w.rng.next_int(int(w.grid.width))", bound=1e9)
template(
    "random-pycor", "-> number", "w.grid.min_y + w.rng.next_int(int(w.grid.height))", bound=1e9
)
template(
    "random-exponential", "number -> number", f"-{{0}} * {{log}}({_NEXT_DOUBLE})", log, bound=inf
)
template("__random-state", "-> string", "w.main_rng.save()")


@form("random-float", "number -> number")
def random_float(e: Emitter, node: Node) -> Code:
    (limit,) = e.inputs(node)
    return Code(f"({limit} * {_NEXT_DOUBLE})", NUMBER, bound=limit.bound)


def random_whole(world: World, limit: float) -> float:
    if 0 < limit < 1e15:
        return world.rng.next_long(ceil(limit))
    exact_whole(limit)
    return copysign(world.rng.next_long(ceil(abs(limit))), limit) + 0.0 if limit else 0.0


@form("random", "number -> number")
def random(e: Emitter, node: Node) -> Code:
    (limit,) = e.inputs(node)
    if limit.is_constant and 0 < limit.value < 1e15:
        return Code(f"w.rng.next_long({ceil(limit.value)})", NUMBER, bound=limit.bound)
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
    return mean + deviation * world.rng.next_gaussian()


@primitive("random-poisson", "number -> number", bound=1e16)
def random_poisson(world: World, mean: float) -> float:
    count = 0.0
    waited = -log(1 - world.rng.next_double())
    while waited <= mean:
        if world.model_io.halting:
            halted()
        count = count + 1
        waited = waited - log(1 - world.rng.next_double())
    return count


@primitive("shuffle", "list -> list")
def shuffle(world: World, items: list[Logo]) -> list[Logo]:
    items = items[:]
    next_int = world.rng.next_int
    for last in range(len(items) - 1, 0, -1):
        other = next_int(last + 1)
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
        point = limit * rng.next_double()
        if point <= 1:
            value = exp(log(point) / shape)
            log_acceptance = -value
        else:
            value = -log((limit - point) / shape)
            log_acceptance = (shape - 1.0) * log(value)
        if log(rng.next_double()) <= log_acceptance:
            return value


_PEAK_SERIES = (
    0.0416666664, 0.0208333723, 0.0079849875, 0.0015746717, -0.0003349403, 0.0003340332,
    0.0006053049, -0.0004701849, 0.0001710320,
)  # fmt: skip
_LOG_SERIES = (
    0.333333333, -0.249999949, 0.199999867, -0.166677482, 0.142873973, -0.124385581, 0.110368310,
    -0.112750886, 0.104089866,
)  # fmt: skip
_EXPM1_SERIES = (1.0, 0.499999994, 0.166666848, 0.041664508, 0.008345522, 0.001353826, 0.000247453)


def _large_gamma(rng: MersenneTwister, shape: float) -> float:
    """Algorithm GD of Ahrens and Dieter (1982), with their constants.

    The square root of a gamma variate is nearly normal. So a normal deviate is tried first, and
    if that is rejected, one is drawn from where the true density exceeds the normal one.
    """
    centre = sqrt(shape - 0.5)
    x, _, square = rng.point_in_disc()
    deviate = x * sqrt(-2.0 * log(square) / square)
    root = centre + 0.5 * deviate
    if deviate >= 0:
        return root * root
    uniform = rng.next_double()
    if (5.656854249 - 12.0 * centre) * uniform <= deviate * deviate * deviate:
        return root * root
    if root <= 0 or log(1.0 - uniform) > _log_density_ratio(shape, deviate):
        root = centre + 0.5 * _deviate_from_excess(rng, shape)
    return root * root


def _log_density_ratio(shape: float, deviate: float) -> float:
    """The logarithm of the true density of a deviate over its normal density."""
    centre_squared = shape - 0.5
    centre = sqrt(centre_squared)
    at_peak = polynomial(1.0 / shape, *_PEAK_SERIES) * (1.0 / shape)
    relative = deviate / (centre + centre)
    if abs(relative) <= 0.25:
        return at_peak + 0.5 * deviate * deviate * polynomial(relative, *_LOG_SERIES) * relative
    quadratic = at_peak - centre * deviate + 0.25 * deviate * deviate
    return quadratic + (centre_squared + centre_squared) * log(1.0 + relative)


def _laplace_envelope(shape: float) -> tuple[float, float, float]:
    """The middle, width and height of a double exponential that covers the excess density."""
    centre_squared = shape - 0.5
    centre = sqrt(centre_squared)
    if shape > 13.022:
        return 1.77, 0.75, 0.1515 / centre
    if shape > 3.686:
        return 1.654 + 0.0076 * centre_squared, 1.68 / centre + 0.275, 0.062 / centre + 0.024
    return 0.463 + centre - 0.178 * centre_squared, 1.235, 0.195 / centre - 0.079 + 0.016 * centre


def _deviate_from_excess(rng: MersenneTwister, shape: float) -> float:
    middle, width, height = _laplace_envelope(shape)
    while True:
        distance = -log(rng.next_double())
        side = 2 * rng.next_double() - 1.0
        deviate = middle + distance * width if side > 0 else middle - distance * width
        if deviate <= -0.71874483771719:
            continue
        log_ratio = _log_density_ratio(shape, deviate)
        if log_ratio <= 0:
            continue
        if log_ratio > 0.5:
            excess = exp(log_ratio) - 1.0
        else:
            excess = polynomial(log_ratio, *_EXPM1_SERIES) * log_ratio
        if height * abs(side) <= excess * exp(distance - 0.5 * deviate * deviate):
            return deviate
