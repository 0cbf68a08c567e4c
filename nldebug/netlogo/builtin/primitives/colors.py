"""Colours. Java works out hue, saturation and brightness in single precision."""

from math import floor
from struct import Struct

from nldebug.netlogo.builtin.primitives.registry import primitive, template
from nldebug.netlogo.builtin.runtime.colors import check_rgb, nearest_color, rgb_of, wrap_color
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.rounding import rounded_in_binary
from nldebug.netlogo.builtin.types import Logo

_SINGLE = Struct("f")

primitive("wrap-color", "number -> number", bound=140.0)(wrap_color)
template("base-colors", "-> list", str([5.0 + 10 * hue for hue in range(14)]))


def _single(value: float) -> float:
    return float(_SINGLE.unpack(_SINGLE.pack(value))[0])


def _limited(value: float, most: float) -> float:
    return max(0.0, min(most, value))


@primitive("shade-of?", "number number -> boolean")
def is_shade_of(first: float, second: float) -> bool:
    return int(wrap_color(first) / 10) == int(wrap_color(second) / 10)


@primitive("scale-color", "number number number number -> number", bound=140.0)
def scale_color(color: float, value: float, dark: float, light: float) -> float:
    if value < light < dark:
        shade = 1.0
    elif dark > light:
        shade = 0.0 if value > dark else (dark - value) / (dark - light)
    elif value > light:
        shade = 1.0
    else:
        shade = 0.0 if value <= dark else (value - dark) / (light - dark)
    shade *= 10
    return int(wrap_color(color) / 10) * 10 + (shade if shade < 9.9999 else 9.9999)


@primitive("rgb", "number number number -> list")
def rgb(*parts: float) -> list[float]:
    return [_limited(part, 255.0) for part in parts]


@primitive("approximate-rgb", "number number number -> number")
def approximate_rgb(*parts: float) -> float:
    red, green, blue = (floor(_single(part) + 0.5) for part in rgb(*parts))
    return nearest_color((red, green, blue))


@primitive("hsb", "number number number -> list")
def hsb(*parts: float) -> list[float]:
    hue, saturation, bright = (
        _single(_single(_limited(part, most)) / most)
        for part, most in zip(parts, (360, 100, 100), strict=True)
    )
    sector, within_sector = divmod(_single(hue % 1 * 6), 1)

    def dimmed(amount: float) -> float:
        return _single(bright * _single(1 - _single(saturation * amount)))

    low = dimmed(1)
    falling = dimmed(within_sector)
    rising = dimmed(_single(1 - within_sector))
    wheel = [bright, falling, low, low, rising, bright]
    return [
        float(int(_single(_single(wheel[(int(sector) - shift) % 6] * 255) + 0.5)))
        for shift in (0, 2, 4)
    ]


@primitive("approximate-hsb", "number number number -> number")
def approximate_hsb(*parts: float) -> float:
    return approximate_rgb(*hsb(*parts))


@primitive("extract-rgb", "number|list -> list")
def extract_rgb(color: Logo) -> list[float]:
    if type(color) is float:
        return list(map(float, rgb_of(color)))
    try:
        return check_rgb(color)[:3]
    except LogoError:
        raise LogoError(
            "Color must be a number or a valid RGB/A color list "
            "with 3 - 4 numbers that have values between 0 and 255."
        ) from None


def numbers_of_color(name: str, color: Logo) -> Logo:
    if type(color) is list and (
        len(color) < 3 or any(type(part) is not float for part in color[:4])
    ):
        raise LogoError(f"{name} an rgb list must contain only numbers")
    return color


@primitive("extract-hsb", "number|list -> list")
def extract_hsb(name: str, color: Logo) -> list[float]:
    parts = (
        rgb_of(color)
        if type(color) is float
        else list(map(int, rgb(*numbers_of_color(name, color)[:3])))
    )
    high = max(parts)
    span = max(parts) - min(parts)
    hue = 0.0
    if span:
        lack = [_single((high - part) / span) for part in parts]
        lead = parts.index(high)
        hue = _single(_single(_single(2 * lead + lack[lead - 1]) - lack[lead - 2]) / 6)
        hue = _single(hue + 1) if hue < 0 else hue
    scaled = (hue, 360), (_single(span / high) if high else 0.0, 100), (_single(high / 255), 100)
    return [rounded_in_binary(_single(part * most), 3) for part, most in scaled]
