"""Rounding to decimal places, which NetLogo 6 and 7 do differently."""

from functools import cache
from math import floor
lazy from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal

from nldebug.netlogo.builtin.runtime.java.strictmath import power
from nldebug.netlogo.builtin.runtime.values import finite

_LARGEST_LONG = 2.0**63


@cache
def _power_of_ten(places: int) -> float:
    return power(10.0, float(places))


def rounded_in_binary(value: float, places: int) -> float:
    if places >= 17:
        return value
    scale = _power_of_ten(places)
    if not scale:
        return 0.0
    result = floor(finite(value * scale + 0.5)) / scale
    if places > 0:
        return result
    whole = result if result % 1 == 0 else float(floor(result + 0.5))
    return max(-_LARGEST_LONG, min(whole, _LARGEST_LONG))


def rounded_in_decimal(value: float, places: int) -> float:
    """Halves of the printed number go towards positive infinity."""
    if (
        0 <= places <= 15
        and abs(scaled := value * 10**places) < 1e12
        and abs(scaled % 1 - 0.5) > 1e-3
    ):
        return float(round(scaled) / 10**places)
    unit = Decimal(1).scaleb(-max(-400, min(places, 400)))
    rounding = ROUND_HALF_UP if value >= 0 else ROUND_HALF_DOWN
    return finite(float(Decimal(repr(value)).quantize(unit, rounding, Context(prec=800))) + 0.0)
