"""The constants that a chooser is saved with."""

from math import isfinite

from nldebug.netlogo.language.lexer import unescape, words
from nldebug.netlogo.language.limits import DEEPEST
from nldebug.netlogo.language.values import Value, number

# NetLogo turns a chooser's `nobody` into that word as a string.
_NAMED: dict[str, Value] = {"true": True, "false": False, "nobody": "nobody"}


def read_constants(text: str) -> list[Value]:
    """Raises ValueError for anything but numbers, strings, booleans and lists of them."""
    lists: list[list[Value]] = [[]]
    for word, _ in words(text):
        if word == "[" and len(lists) <= DEEPEST:
            lists.append([])
        elif word == "]" and len(lists) > 1:
            inner = lists.pop()
            lists[-1].append(inner)
        elif word.startswith('"'):
            lists[-1].append(unescape(word[1:-1]))
        else:
            lists[-1].append(_NAMED[word] if word in _NAMED else number(finite(word)))
    (constants,) = lists
    return constants


def finite(text: str) -> float:
    """Raises ValueError for what is no number to NetLogo."""
    if not isfinite(value := float(text)):
        raise ValueError(text)
    return value
