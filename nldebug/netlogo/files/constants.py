"""The constants that a chooser is saved with."""

from nldebug.netlogo.values import Value, number
from nldebug.netlogo.words import terms, unescape

# NetLogo turns a chooser's `nobody` into that word as a string.
_NAMED: dict[str, Value] = {"true": True, "false": False, "nobody": "nobody"}


def read_constants(text: str) -> list[Value]:
    """Raises ValueError for anything but numbers, strings, booleans and lists of them."""
    return [_constant(term) for term in terms(text)]


def _constant(term: str) -> Value:
    if term.startswith("[") and term.endswith("]"):
        return read_constants(term[1:-1])
    if term.startswith('"'):
        return unescape(term[1:-1])
    return _NAMED[term.lower()] if term.lower() in _NAMED else number(float(term))
