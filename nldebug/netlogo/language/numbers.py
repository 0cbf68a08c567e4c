"""Numbers as NetLogo prints them, which is Java 17's way."""

from math import floor, frexp, isfinite, isnan, log10
lazy from fractions import Fraction

LARGEST_WHOLE = 2**53


def number_text(value: float) -> str:
    """`3`, `0.25`, `1.0E-4`: whole numbers have no decimal point."""
    if -LARGEST_WHOLE <= value <= LARGEST_WHOLE and value == int(value):
        return str(int(value))
    return double_text(float(value))


def double_text(value: float) -> str:
    """Java's `Double.toString`."""
    size = abs(value)
    if 1e-3 <= size < 1e7 or size == 0:
        return repr(value)
    if isnan(value):
        return "NaN"
    sign = "-" if value < 0 else ""
    if not isfinite(value):
        return f"{sign}Infinity"
    digits, exponent = _digits(size)
    return f"{sign}{digits[0]}.{digits[1:].rstrip('0') or '0'}E{exponent}"


def _digits(size: float) -> tuple[str, int]:
    """The digits and the power of ten of the first. Java's are not always the fewest."""
    fraction, power = frexp(size)
    if LARGEST_WHOLE <= size < 2**63:
        unit = 10 ** (len(str(2 ** max(power - 55, 0))) - 1)
        digits = str((int(size) + unit // 2) // unit * unit)
        return digits, len(digits) - 1
    if size >= LARGEST_WHOLE or fraction == 0.5 or power < -1021:
        return _digits_within_margin(size, max(power - 53, -1074) - 1 - (fraction == 0.5))
    mantissa, _, exponent = repr(size).partition("e")
    whole, _, decimals = mantissa.partition(".")
    digits = (whole + decimals).lstrip("0")
    return digits, int(exponent or 0) + len(digits) - len(decimals) - 1


def _digits_within_margin(size: float, margin_power: int) -> tuple[str, int]:
    """Two or more digits: as many as bring them strictly within 2**margin_power of the number."""
    exact = Fraction(size)
    margin = Fraction(2) ** margin_power
    exponent = floor(log10(size))
    exponent -= Fraction(10) ** exponent > exact
    unit = Fraction(10) ** (exponent - 1)
    places = 1
    while True:
        count = exact // unit
        candidates = [each for each in (count, count + 1) if abs(each * unit - exact) < margin]
        if candidates:
            digits = str(candidates[0] if len(candidates) == 1 else round(exact / unit))
            return digits, exponent + len(digits) - places - 1
        unit /= 10
        places += 1
