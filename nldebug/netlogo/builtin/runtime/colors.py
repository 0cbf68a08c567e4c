"""NetLogo's 140 colours, and the way to and from red, green and blue."""

from functools import cache, lru_cache
from math import fmod

from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.types import Logo

Rgb = tuple[int, int, int]

_HUES = (
    (140, 140, 140), (215, 48, 39), (241, 105, 19), (156, 109, 70), (237, 237, 47),
    (87, 176, 58), (42, 209, 57), (27, 158, 119), (82, 196, 196), (43, 140, 190),
    (50, 92, 168), (123, 78, 163), (166, 25, 105), (224, 126, 149),
)  # fmt: skip


def wrap_color(color: float) -> float:
    if 0.0 <= color < 140.0:
        return color
    color = fmod(color, 140.0)
    if color < 0:
        color += 140.0
    return color if color < 140.0 else 139.9999999999999


@cache
def _shade(tenths: int) -> Rgb:
    if tenths in (0, 99):
        return (255, 255, 255) if tenths else (0, 0, 0)
    lightness = (tenths % 100 - 50) / 50.48 + 0.012
    hue = _HUES[tenths // 100]
    if lightness < 0:
        red, green, blue = (part + int(part * lightness) for part in hue)
    else:
        red, green, blue = (part + int((255 - part) * lightness) for part in hue)
    return red, green, blue


def rgb_of(color: float) -> Rgb:
    return _shade(int(wrap_color(color) * 10))


@cache
def _palette() -> dict[Rgb, float]:
    return {rgb_of(tenths / 10): tenths / 10 for tenths in range(1400)}


@lru_cache(maxsize=65536)
def nearest_color(rgb: Rgb) -> float:
    red, green, blue = rgb

    def distance(other: Rgb) -> int:
        weight = red + other[0] // 2
        dr = red - other[0]
        dg = green - other[1]
        db = blue - other[2]
        return ((512 + weight) * dr * dr >> 8) + 4 * dg * dg + ((767 - weight) * db * db >> 8)

    palette = _palette()
    return palette[rgb if rgb in palette else min(palette, key=distance)]


def packed(color: Logo) -> int:
    """A colour number or list as 32 bits of alpha, red, green and blue."""
    red, green, blue, *alpha = rgb_of(color) if type(color) is float else map(int, color)
    return ((alpha or [255])[0] << 24 | red << 16 | green << 8 | blue) & 0xFFFFFFFF


def unpacked(argb: int) -> float:
    return nearest_color((argb >> 16 & 255, argb >> 8 & 255, argb & 255))


def check_rgb(color: list[Logo]) -> list[Logo]:
    for part in color if len(color) in (3, 4) else [None]:
        if type(part) is not float:
            raise LogoError("An rgb list must contain 3 or 4 numbers 0-255")
        if not -1 < part < 256:
            raise LogoError("RGB values must be 0-255")
    return color
