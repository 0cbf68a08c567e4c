"""Java's StrictMath: the algorithms of Sun's freely usable fdlibm, which round in their own way.

Python's `math` calls the platform's library, whose last bit differs for a few inputs in a hundred.
Thresholds that fdlibm tests on the upper word of a double are written as that word.
"""

from functools import lru_cache
from math import copysign, floor, fmod, frexp, inf, ldexp, nan, pi, sqrt, ulp
from struct import Struct
lazy from fractions import Fraction

_DOUBLE, _WORDS = Struct(">d"), Struct(">II")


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
_EIGHTH_TURN, _MEDIUM = _from_word(0x3FE921FC), _from_word(0x413921FC)
_SMALL_COSINE, _LARGE_COSINE = _from_word(0x3FD33333), _from_word(0x3FE90001)
_TINY = 2.0**-27
_PI_TAIL = 1.2246467991473531772e-16
_HALF_PI_TAIL = 6.12323399573676603587e-17
_LN2_HEAD, _LN2_TAIL = 6.93147180369123816490e-01, 1.90821492927058770002e-10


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
        for stage, lost in (1, 16), (2, 49):
            if turns == 1:
                refine = stage == 1 and _word(x) == 0x3FF921FB
            elif turns < 32 and _word(x) != _word(turns * (pi / 2)):
                refine = False
            else:
                refine = head == 0 or frexp(x)[1] - frexp(head)[1] > lost
            if not refine:
                break
            before, part = rest, turns * _QUARTER_TURN_HEADS[stage]
            rest = before - part
            tail = turns * _QUARTER_TURN_TAILS[stage]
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
    z = x * x
    v = z * x
    r = -2.50507602534068634195e-08 + z * 1.58969099521155010221e-10
    r = -1.98412698298579493134e-04 + z * (2.75573137070700676789e-06 + z * r)
    r = 8.33333333332248946124e-03 + z * r
    if tail is _NO_TAIL:
        return x + v * (-1.66666666666666324348e-01 + z * r)
    return x - ((z * (0.5 * tail - v * r) - tail) - v * -1.66666666666666324348e-01)


_NO_TAIL = float("0")


def _cosine(x: float, tail: float) -> float:
    size = abs(x)
    z = x * x
    r = 2.08757232129817482790e-09 + z * -1.13596475577881948265e-11
    r = 2.48015872894767294178e-05 + z * (-2.75573143513906633035e-07 + z * r)
    r = z * (4.16666666666666019037e-02 + z * (-1.38888888888741095749e-03 + z * r))
    if size < _SMALL_COSINE:
        return 1.0 - (0.5 * z - (z * r - x * tail))
    if size >= _LARGE_COSINE:
        quarter = 0.28125
    elif size >= 0.5:
        quarter = floor(size * 2097152.0) / 8388608.0
    else:
        quarter = floor(size * 4194304.0) / 16777216.0
    return (1.0 - quarter) - ((0.5 * z - quarter) - (z * r - x * tail))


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
    sign, side = copysign(1.0, angle), -1.0 if turns & 1 else 1.0
    steep = abs(x) >= _from_word(0x3FE59428)
    if steep:
        if x < 0:
            x, tail, sign = -x, -tail, -sign
        x, tail = (pi / 4 - x) + (3.06161699786838301793e-17 - tail), 0.0
    z = x * x
    cube = z * x
    r = polynomial(z * z, *_TAN_ODD) + z * polynomial(z * z, *_TAN_EVEN)
    r = tail + z * (cube * r + tail) + 3.33333333333334091986e-01 * cube
    if abs(x) < _TINY / 2 and not steep:
        r = tail
    w = x + r
    if steep:
        return sign * (side - 2.0 * (x - (w * w / (w + side) - r)))
    if side > 0:
        return sign * w
    z, inverse = _upper(w), -1.0 / w
    t = _upper(inverse)
    return sign * (t + inverse * ((1.0 + t * z) + t * (r - (z - x))))


def _atan(x: float) -> float:
    """For an argument that is not negative."""
    if x < 0.4375:
        head = tail = 0.0
    elif x < 0.6875:
        x, head, tail = (2.0 * x - 1.0) / (2.0 + x), 0.4636476090008061, 2.26987774529616870924e-17
    elif x < 1.1875:
        x, head, tail = (x - 1.0) / (x + 1.0), pi / 4, 3.06161699786838301793e-17
    elif x < 2.4375:
        x, head, tail = (x - 1.5) / (1.0 + 1.5 * x), 0.982793723247329, 1.39033110312309984516e-17
    else:
        x, head, tail = -1.0 / x, pi / 2, _HALF_PI_TAIL
    z = x * x
    w = z * z
    even = 6.66107313738753120669e-02 + w * (
        4.97687799461593236017e-02 + w * 1.62858201153657823623e-02
    )
    even = 1.42857142725034663711e-01 + w * (9.09088713343650656196e-02 + w * even)
    even = z * (3.33333333333329318027e-01 + w * even)
    odd = -5.83357013379057348645e-02 + w * -3.65315727442169155270e-02
    odd = -1.11111104054623557880e-01 + w * (-7.69187620504482999495e-02 + w * odd)
    odd = w * (-1.99999999998764832476e-01 + w * odd)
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


def _arc_ratio(t: float) -> float:
    above = t * polynomial(
        t, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
        -4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05,
    )  # fmt: skip
    return above / polynomial(
        t, 1.0, -2.40339491173441421878e00, 2.02094576023350569471e00,
        -6.88283971605453293030e-01, 7.70381505559019352791e-02,
    )  # fmt: skip


def asin(x: float) -> float:
    size = abs(x)
    if size >= 1:
        return x * (pi / 2) if size == 1 else nan
    if size < 0.5:
        return x + x * _arc_ratio(x * x)
    t = (1.0 - size) * 0.5
    ratio, root = _arc_ratio(t), sqrt(t)
    if size >= _from_word(0x3FEF3333):
        return copysign(pi / 2 - (2.0 * (root + root * ratio) - _HALF_PI_TAIL), x)
    head = _upper(root)
    p = 2.0 * root * ratio - (_HALF_PI_TAIL - 2.0 * ((t - head * head) / (root + head)))
    return copysign(pi / 4 - (p - (pi / 4 - 2.0 * head)), x)


def acos(x: float) -> float:
    size = abs(x)
    if size >= 1:
        return nan if size > 1 else 0.0 if x > 0 else pi
    if size < 0.5:
        return pi / 2 - (x - (_HALF_PI_TAIL - x * _arc_ratio(x * x)))
    t = (1.0 - size) * 0.5
    ratio, root = _arc_ratio(t), sqrt(t)
    if x < 0:
        return pi - 2.0 * (root + (ratio * root - _HALF_PI_TAIL))
    head = _upper(root)
    return 2.0 * (head + (ratio * root + (t - head * head) / (root + head)))


def log(x: float) -> float:
    if x <= 0.0:
        return -inf if x == 0 else nan
    fraction, k = frexp(x)
    bits = int(fraction * 2097152.0) - 1048576
    if bits < 0x6A09C:
        fraction, k = fraction * 2.0, k - 1
    f = fraction - 1.0
    if 0xFFFFF & (2 + bits) < 3:
        r = f * f * (0.5 - 0.33333333333333333 * f)
        return k * _LN2_HEAD - ((r - k * _LN2_TAIL) - f)
    s = f / (2.0 + f)
    z = s * s
    w = z * z
    odd = w * (
        3.999999999940941908e-01 + w * (2.222219843214978396e-01 + w * 1.531383769920937332e-01)
    )
    even = 2.857142874366239149e-01 + w * (1.818357216161805012e-01 + w * 1.479819860511658591e-01)
    r = z * (6.666666666666735130e-01 + w * even) + odd
    if 0x6147A <= bits <= 0x6B851:
        half_square = 0.5 * f * f
        return k * _LN2_HEAD - ((half_square - (s * (half_square + r) + k * _LN2_TAIL)) - f)
    return k * _LN2_HEAD - ((s * (f - r) - k * _LN2_TAIL) - f)


def _exp_correction(x: float) -> float:
    t = x * x
    r = 6.61375632143793436117e-05 + t * (
        -1.65339022054652515390e-06 + t * 4.13813679705723846039e-08
    )
    return x - t * (1.66666666666666019037e-01 + t * (-2.77777777770155933842e-03 + t * r))


_HALF_LN2, _ONE_AND_A_HALF_LN2 = _from_word(0x3FD62E43), _from_word(0x3FF0A2B2)


def exp(x: float) -> float:
    size = abs(x)
    if size < _HALF_LN2:
        c = _exp_correction(x)
        return 1.0 + x if size < _TINY / 2 else 1.0 - (x * c / (c - 2.0) - x)
    if not -7.45133219101941108420e02 <= x <= 7.09782712893383973096e02:
        return inf if x > 0 else 0.0
    k = 1 if size < _ONE_AND_A_HALF_LN2 else int(1.44269504088896338700e00 * size + 0.5)
    k = k if x > 0.0 else -k
    head, tail = x - k * _LN2_HEAD, k * _LN2_TAIL
    c = _exp_correction(head - tail)
    return ldexp(1.0 - ((tail - (head - tail) * c / (2.0 - c)) - head), k)


def _log2(x: float, huge_exponent: bool) -> tuple[float, float]:
    """The binary logarithm as a short head and a tail."""
    if huge_exponent:
        t = x - 1.0
        w = t * t * (0.5 - t * (0.3333333333333333333333 - t * 0.25))
        u = 1.44269502162933349609e00 * t
        v = t * 1.92596299112661746887e-08 - w * 1.44269504088896338700e00
        head = _upper(u + v)
        return head, v - (head - u)
    fraction, n = frexp(x)
    bits = int(fraction * 2097152.0) - 1048576
    base, base_head, base_tail = 1.0, 0.0, 0.0
    if bits >= 0xBB67A:
        x, t_head = fraction, 1.5 + (bits >> 1) * 2.0**-20
    else:
        if bits > 0x3988E:
            base, base_head, base_tail = 1.5, 5.84962487220764160156e-01, 1.35003920212974897128e-08
        x, n, t_head = fraction * 2.0, n - 1, 1.0 + base + (bits >> 1) * 2.0**-19
    u, v = x - base, 1.0 / (x + base)
    s = u * v
    s_head = _upper(s)
    s_tail = v * ((u - s_head * t_head) - s_head * (x - (t_head - base)))
    z = s * s
    r = 2.72728123808534006489e-01 + z * (
        2.30660745775561754067e-01 + z * 2.06975017800338417784e-01
    )
    r = 4.28571428578550184252e-01 + z * (3.33333329818377432918e-01 + z * r)
    r = z * z * (5.99999999999994648725e-01 + z * r) + s_tail * (s_head + s)
    z = s_head * s_head
    t_head = floor((3.0 + z + r) * 2.0**19) * 2.0**-19  # `_upper`, between 2 and 4.
    u, v = s_head * t_head, s_tail * t_head + (r - ((t_head - 3.0) - z)) * s
    p_head = _upper(u + v)
    z_head = 9.61796700954437255859e-01 * p_head
    z_tail = -7.02846165095275826516e-09 * p_head + (v - (p_head - u)) * 9.61796693925975554329e-01
    z_tail += base_tail
    head = _upper(z_head + z_tail + base_head + n)
    return head, z_tail - (head - n - base_head - z_head)


def power(x: float, y: float) -> float:
    if y == 2.0:
        return x * x
    if y == 0.0 or y == 1.0:
        return x if y else 1.0
    if x < 0.0:
        return nan if y % 1 else -power(-x, y) if y % 2 else power(-x, y)
    if x == 0.0 or x == 1.0:
        return 1.0 if x else 0.0 if y > 0 else inf
    if y == -1.0 or y == 0.5:
        return 1.0 / x if y < 0 else sqrt(x)
    return _general_power(x, y)


@lru_cache(maxsize=8192)  # Models raise the same numbers again and again, such as distances.
def _general_power(x: float, y: float) -> float:
    huge = abs(y) >= 2.0**31 + 2048
    if huge and not 1 - 2.0**-21 <= x < 1 + 2.0**-20:
        return inf if (x > 1) == (y > 0) else 0.0
    log_head, log_tail = _log2(x, huge)
    y_head = _upper(y)
    tail, head = (y - y_head) * log_head + y * log_tail, y_head * log_head
    z = tail + head
    if not -1075.0 <= z <= 1024.0:
        return inf if z > 0 else 0.0
    n = 0 if abs(z) < 0.5 + 2.0**-21 else int(z + 0.5 if z > 0.0 else z - 0.5)
    head -= n
    t = _upper(tail + head)
    u = t * 6.93147182464599609375e-01
    v = (tail - (t - head)) * 6.93147180559945286227e-01 + t * -1.90465429995776804525e-09
    z = u + v
    w, c = v - (z - u), _exp_correction(z)
    try:
        return ldexp(1.0 - ((z * c / (c - 2.0) - (w + z * w)) - z), n)
    except OverflowError:
        return inf
