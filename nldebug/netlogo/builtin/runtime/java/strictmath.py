"""Java's StrictMath: the constants and order of operations of Sun's fdlibm. See NOTICE.

Python's `math` calls the platform's library, whose last bit differs for a few inputs in a hundred.
Thresholds that fdlibm tests on the upper word of a double are written as that word. A number
that needs more digits than a double has is carried as a `head` and a much smaller `tail`.
"""

from functools import lru_cache
from math import copysign, floor, fmod, frexp, inf, ldexp, nan, pi, sqrt, ulp
from struct import Struct
lazy from fractions import Fraction

_DOUBLE = Struct(">d")
_WORDS = Struct(">II")


def _from_word(high: int) -> float:
    return float(_DOUBLE.unpack(_WORDS.pack(high, 0))[0])


def _word(x: float) -> int:
    return int(_WORDS.unpack(_DOUBLE.pack(x))[0])


def _upper(x: float) -> float:
    """The number with its lower 32 bits cleared."""
    return x - fmod(x, ulp(x) * 4294967296.0)


_QUARTER_TURN_HEADS = (
    1.57079632673412561417e00,
    6.07710050630396597660e-11,
    2.02226624871116645580e-21,
)
_QUARTER_TURN_TAILS = (
    6.07710050650619224932e-11,
    2.02226624879595063154e-21,
    8.47842766036889956997e-32,
)
_EIGHTH_TURN = _from_word(0x3FE921FC)
_MEDIUM = _from_word(0x413921FC)
_SMALL_COSINE = _from_word(0x3FD33333)
_LARGE_COSINE = _from_word(0x3FE90001)
_TINY = 2.0**-27
_PI_TAIL = 1.2246467991473531772e-16
_HALF_PI_TAIL = 6.12323399573676603587e-17
_LN2_HEAD = 6.93147180369123816490e-01
_LN2_TAIL = 1.90821492927058770002e-10


def _reduce(x: float) -> tuple[int, float, float]:
    """A number of quarter turns, and the rest of a positive angle as a head and a tail."""
    if x < _EIGHTH_TURN:
        return 0, x, 0.0
    if x >= _MEDIUM:
        return _reduce_exactly(x)
    turns = int(x * 6.36619772367581382433e-01 + 0.5)
    rest = x - turns * 1.57079632673412561417e00
    tail = turns * 6.07710050650619224932e-11
    head = rest - tail
    if -x < head * 32768.0 < x:
        # Close to a multiple of a quarter turn, so more of its digits may be needed.
        for term, lost in (1, 16), (2, 49):
            if turns == 1:
                refine = term == 1 and _word(x) == 0x3FF921FB
            elif turns < 32 and _word(x) != _word(turns * (pi / 2)):
                refine = False
            else:
                refine = head == 0 or frexp(x)[1] - frexp(head)[1] > lost
            if not refine:
                break
            before = rest
            part = turns * _QUARTER_TURN_HEADS[term]
            rest = before - part
            tail = turns * _QUARTER_TURN_TAILS[term]
            if turns > 1:
                tail -= (before - rest) - part
            head = rest - tail
    return turns, head, (rest - head) - tail


def _reduce_exactly(x: float) -> tuple[int, float, float]:
    scale = 1 << 1300

    def arccot(n: int) -> int:
        return sum((-1) ** k * (scale // n ** (2 * k + 1) // (2 * k + 1)) for k in range(290))

    quarter = Fraction(8 * arccot(5) - 2 * arccot(239), scale)
    turns = round(Fraction(x) / quarter)
    rest = Fraction(x) - turns * quarter
    return turns, float(rest), float(rest - Fraction(float(rest)))


def _sine(x: float, tail: float) -> float:
    if -_TINY < x < _TINY:
        return x
    square = x * x
    cube = square * x
    series = -2.50507602534068634195e-08 + square * 1.58969099521155010221e-10
    series = -1.98412698298579493134e-04 + square * (2.75573137070700676789e-06 + square * series)
    series = 8.33333333332248946124e-03 + square * series
    if tail is _NO_TAIL:
        return x + cube * (-1.66666666666666324348e-01 + square * series)
    return x - ((square * (0.5 * tail - cube * series) - tail) - cube * -1.66666666666666324348e-01)


_NO_TAIL = float("0")


def _cosine(x: float, tail: float) -> float:
    size = abs(x)
    square = x * x
    series = 2.08757232129817482790e-09 + square * -1.13596475577881948265e-11
    series = 2.48015872894767294178e-05 + square * (-2.75573143513906633035e-07 + square * series)
    series = square * (
        4.16666666666666019037e-02 + square * (-1.38888888888741095749e-03 + square * series)
    )
    if size < _SMALL_COSINE:
        return 1.0 - (0.5 * square - (square * series - x * tail))
    if size >= _LARGE_COSINE:
        quarter = 0.28125
    elif size >= 0.5:
        quarter = floor(size * 2097152.0) / 8388608.0
    else:
        quarter = floor(size * 4194304.0) / 16777216.0
    return (1.0 - quarter) - ((0.5 * square - quarter) - (square * series - x * tail))


def sin_cos(x: float) -> tuple[float, float]:
    """Both at once, for an angle that is not negative."""
    turns, head, tail = _reduce(x)
    sine, cosine = _sine(head, tail if turns else _NO_TAIL), _cosine(head, tail)
    if turns & 1:
        sine, cosine = cosine, -sine
    return (-sine, -cosine) if turns & 2 else (sine, cosine)


def sin(x: float) -> float:
    turns, head, tail = _reduce(abs(x))
    result = _cosine(head, tail) if turns & 1 else _sine(head, tail if turns else _NO_TAIL)
    return -result if (x < 0.0) != (turns & 2 > 0) else result


def cos(x: float) -> float:
    turns, head, tail = _reduce(abs(x))
    result = _sine(head, tail) if turns & 1 else _cosine(head, tail)
    return -result if (turns + 1) & 2 else result


def polynomial(x: float, *coefficients: float) -> float:
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = coefficient + x * total
    return total


_TAN_ODD = (
    1.33333333333201242699e-01, 2.18694882948595424599e-02, 3.59207910759131235356e-03,
    5.88041240820264096874e-04, 7.81794442939557092300e-05, -1.85586374855275456654e-05,
)  # fmt: skip
_TAN_EVEN = (
    5.39682539762260521377e-02, 8.86323982359930005737e-03, 1.45620945432529025516e-03,
    2.46463134818469906812e-04, 7.14072491382608190305e-05, 2.59073051863633712884e-05,
)  # fmt: skip


def tan(angle: float) -> float:
    turns, x, tail = _reduce(abs(angle))
    sign = copysign(1.0, angle)
    side = -1.0 if turns & 1 else 1.0
    steep = abs(x) >= _from_word(0x3FE59428)
    if steep:
        if x < 0:
            x = -x
            tail = -tail
            sign = -sign
        x = (pi / 4 - x) + (3.06161699786838301793e-17 - tail)
        tail = 0.0
    square = x * x
    cube = square * x
    series = polynomial(square * square, *_TAN_ODD) + square * polynomial(
        square * square, *_TAN_EVEN
    )
    excess = tail + square * (cube * series + tail) + 3.33333333333334091986e-01 * cube
    if abs(x) < _TINY / 2 and not steep:
        excess = tail
    tangent = x + excess
    if steep:
        return sign * (side - 2.0 * (x - (tangent * tangent / (tangent + side) - excess)))
    if side > 0:
        return sign * tangent
    head = _upper(tangent)
    inverse = -1.0 / tangent
    estimate = _upper(inverse)
    residual = (1.0 + estimate * head) + estimate * (excess - (head - x))
    return sign * (estimate + inverse * residual)


def _atan(x: float) -> float:
    """For an argument that is not negative."""
    if x < 0.4375:
        head = tail = 0.0
    elif x < 0.6875:
        x = (2.0 * x - 1.0) / (2.0 + x)
        head = 0.4636476090008061
        tail = 2.26987774529616870924e-17
    elif x < 1.1875:
        x = (x - 1.0) / (x + 1.0)
        head = pi / 4
        tail = 3.06161699786838301793e-17
    elif x < 2.4375:
        x = (x - 1.5) / (1.0 + 1.5 * x)
        head = 0.982793723247329
        tail = 1.39033110312309984516e-17
    else:
        x = -1.0 / x
        head = pi / 2
        tail = _HALF_PI_TAIL
    square = x * x
    fourth = square * square
    even = 6.66107313738753120669e-02 + fourth * (
        4.97687799461593236017e-02 + fourth * 1.62858201153657823623e-02
    )
    even = 1.42857142725034663711e-01 + fourth * (9.09088713343650656196e-02 + fourth * even)
    even = square * (3.33333333333329318027e-01 + fourth * even)
    odd = -5.83357013379057348645e-02 + fourth * -3.65315727442169155270e-02
    odd = -1.11111104054623557880e-01 + fourth * (-7.69187620504482999495e-02 + fourth * odd)
    odd = fourth * (-1.99999999998764832476e-01 + fourth * odd)
    return head - ((x * (even + odd) - tail) - x) if head else x - x * (even + odd)


def atan2(y: float, x: float) -> float:
    """For two arguments that are not zero."""
    ratio = abs(y / x)
    if ratio > 2.0**59 and (_word(abs(y)) - _word(abs(x))) >> 20 > 60:
        angle = pi / 2 + 0.5 * _PI_TAIL
    else:
        angle = _atan(ratio)
    if x < 0.0:
        angle = pi - (angle - _PI_TAIL)
    return angle if y > 0.0 else -angle


def _arc_ratio(square: float) -> float:
    above = square * polynomial(
        square, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
        -4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05,
    )  # fmt: skip
    return above / polynomial(
        square, 1.0, -2.40339491173441421878e00, 2.02094576023350569471e00,
        -6.88283971605453293030e-01, 7.70381505559019352791e-02,
    )  # fmt: skip


def asin(x: float) -> float:
    size = abs(x)
    if size >= 1:
        return x * (pi / 2) if size == 1 else nan
    if size < 0.5:
        return x + x * _arc_ratio(x * x)
    half_gap = (1.0 - size) * 0.5
    ratio = _arc_ratio(half_gap)
    root = sqrt(half_gap)
    if size >= _from_word(0x3FEF3333):
        return copysign(pi / 2 - (2.0 * (root + root * ratio) - _HALF_PI_TAIL), x)
    head = _upper(root)
    correction = 2.0 * root * ratio - (
        _HALF_PI_TAIL - 2.0 * ((half_gap - head * head) / (root + head))
    )
    return copysign(pi / 4 - (correction - (pi / 4 - 2.0 * head)), x)


def acos(x: float) -> float:
    size = abs(x)
    if size >= 1:
        return {1.0: 0.0, -1.0: pi}.get(x, nan)
    if size < 0.5:
        return pi / 2 - (x - (_HALF_PI_TAIL - x * _arc_ratio(x * x)))
    half_gap = (1.0 - size) * 0.5
    ratio = _arc_ratio(half_gap)
    root = sqrt(half_gap)
    if x < 0:
        return pi - 2.0 * (root + (ratio * root - _HALF_PI_TAIL))
    head = _upper(root)
    return 2.0 * (head + (ratio * root + (half_gap - head * head) / (root + head)))


def log(x: float) -> float:
    if x <= 0.0:
        return -inf if x == 0 else nan
    fraction, exponent = frexp(x)
    bits = int(fraction * 2097152.0) - 1048576
    if bits < 0x6A09C:
        fraction = fraction * 2.0
        exponent = exponent - 1
    offset = fraction - 1.0
    if 0xFFFFF & (2 + bits) < 3:
        series = offset * offset * (0.5 - 0.33333333333333333 * offset)
        return exponent * _LN2_HEAD - ((series - exponent * _LN2_TAIL) - offset)
    ratio = offset / (2.0 + offset)
    square = ratio * ratio
    fourth = square * square
    odd = fourth * (
        3.999999999940941908e-01
        + fourth * (2.222219843214978396e-01 + fourth * 1.531383769920937332e-01)
    )
    even = 2.857142874366239149e-01 + fourth * (
        1.818357216161805012e-01 + fourth * 1.479819860511658591e-01
    )
    series = square * (6.666666666666735130e-01 + fourth * even) + odd
    if 0x6147A <= bits <= 0x6B851:
        half_square = 0.5 * offset * offset
        return exponent * _LN2_HEAD - (
            (half_square - (ratio * (half_square + series) + exponent * _LN2_TAIL)) - offset
        )
    return exponent * _LN2_HEAD - ((ratio * (offset - series) - exponent * _LN2_TAIL) - offset)


def _exp_correction(x: float) -> float:
    square = x * x
    series = 6.61375632143793436117e-05 + square * (
        -1.65339022054652515390e-06 + square * 4.13813679705723846039e-08
    )
    return x - square * (
        1.66666666666666019037e-01 + square * (-2.77777777770155933842e-03 + square * series)
    )


_HALF_LN2 = _from_word(0x3FD62E43)
_ONE_AND_A_HALF_LN2 = _from_word(0x3FF0A2B2)


def exp(x: float) -> float:
    size = abs(x)
    if size < _HALF_LN2:
        correction = _exp_correction(x)
        return 1.0 + x if size < _TINY / 2 else 1.0 - (x * correction / (correction - 2.0) - x)
    if not -7.45133219101941108420e02 <= x <= 7.09782712893383973096e02:
        return inf if x > 0 else 0.0
    doublings = 1 if size < _ONE_AND_A_HALF_LN2 else int(1.44269504088896338700e00 * size + 0.5)
    doublings = doublings if x > 0.0 else -doublings
    head = x - doublings * _LN2_HEAD
    tail = doublings * _LN2_TAIL
    correction = _exp_correction(head - tail)
    return ldexp(1.0 - ((tail - (head - tail) * correction / (2.0 - correction)) - head), doublings)


def _log2_near_one(x: float) -> tuple[float, float]:
    """The binary logarithm as a short head and a tail, for a number within 2**-20 of one."""
    offset = x - 1.0
    series = offset * offset * (0.5 - offset * (0.3333333333333333333333 - offset * 0.25))
    major = 1.44269502162933349609e00 * offset
    minor = offset * 1.92596299112661746887e-08 - series * 1.44269504088896338700e00
    head = _upper(major + minor)
    return head, minor - (head - major)


def _log2(x: float) -> tuple[float, float]:
    """The binary logarithm as a short head and a tail: a series in (x - pivot) / (x + pivot)."""
    fraction, exponent = frexp(x)
    bits = int(fraction * 2097152.0) - 1048576
    pivot = 1.0
    pivot_log_head = pivot_log_tail = 0.0
    if bits >= 0xBB67A:
        x = fraction
        sum_head = 1.5 + (bits >> 1) * 2.0**-20
    else:
        if bits > 0x3988E:
            pivot = 1.5
            pivot_log_head = 5.84962487220764160156e-01
            pivot_log_tail = 1.35003920212974897128e-08
        x = fraction * 2.0
        exponent -= 1
        sum_head = 1.0 + pivot + (bits >> 1) * 2.0**-19
    gap = x - pivot
    inverse_sum = 1.0 / (x + pivot)
    ratio = gap * inverse_sum
    ratio_head = _upper(ratio)
    sum_tail = x - (sum_head - pivot)
    ratio_tail = inverse_sum * ((gap - ratio_head * sum_head) - ratio_head * sum_tail)

    square = ratio * ratio
    series = 2.30660745775561754067e-01 + square * 2.06975017800338417784e-01
    series = 3.33333329818377432918e-01 + square * (2.72728123808534006489e-01 + square * series)
    series = 5.99999999999994648725e-01 + square * (4.28571428578550184252e-01 + square * series)
    series = square * square * series + ratio_tail * (ratio_head + ratio)
    square = ratio_head * ratio_head
    factor_head = floor((3.0 + square + series) * 2.0**19) * 2.0**-19  # `_upper`, from 2 to 4.
    factor_tail = series - ((factor_head - 3.0) - square)

    major = ratio_head * factor_head
    minor = ratio_tail * factor_head + factor_tail * ratio
    product_head = _upper(major + minor)
    product_tail = minor - (product_head - major)
    # The product is 3/2 of a natural logarithm, so it is scaled by 2 / (3 ln 2).
    major = 9.61796700954437255859e-01 * product_head
    minor = -7.02846165095275826516e-09 * product_head + product_tail * 9.61796693925975554329e-01
    minor += pivot_log_tail
    head = _upper(major + minor + pivot_log_head + exponent)
    return head, minor - (head - exponent - pivot_log_head - major)


def power(x: float, y: float) -> float:
    if y == 2.0:
        return x * x
    if y == 0.0 or x == 1.0:
        return 1.0
    if y == 1.0:
        return x
    if x < 0.0:
        if y % 1:
            return nan
        return -power(-x, y) if y % 2 else power(-x, y)
    if x == 0.0:
        return 0.0 if y > 0 else inf
    if y == -1.0:
        return 1.0 / x
    if y == 0.5:
        return sqrt(x)
    return _general_power(x, y)


@lru_cache(maxsize=8192)  # Models raise the same numbers again and again, such as distances.
def _general_power(x: float, y: float) -> float:
    huge = abs(y) >= 2.0**31 + 2048
    if huge and not 1 - 2.0**-21 <= x < 1 + 2.0**-20:
        return inf if (x > 1) == (y > 0) else 0.0
    log_head, log_tail = _log2_near_one(x) if huge else _log2(x)
    y_head = _upper(y)
    head = y_head * log_head
    tail = (y - y_head) * log_head + y * log_tail
    binary_log = tail + head
    if not -1075.0 <= binary_log <= 1024.0:
        return inf if binary_log > 0 else 0.0
    doublings = 0
    if abs(binary_log) >= 0.5 + 2.0**-21:
        doublings = int(binary_log + copysign(0.5, binary_log))
    head -= doublings
    # What is left is below one in size. It is scaled by ln 2, and e is raised to that.
    rest = _upper(tail + head)
    major = rest * 6.93147182464599609375e-01
    minor = (tail - (rest - head)) * 6.93147180559945286227e-01 + rest * -1.90465429995776804525e-09
    head = major + minor
    tail = minor - (head - major)
    correction = _exp_correction(head)
    excess = head * correction / (correction - 2.0) - (tail + head * tail)
    try:
        return ldexp(1.0 - (excess - head), doublings)
    except OverflowError:
        return inf
