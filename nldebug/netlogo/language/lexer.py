"""NetLogo code as a sequence of words. Enough to read constants and to see what calls what."""

import re
from typing import NamedTuple

FALSE_SPACES = "\x85\xa0\u2007\u202f"
"""Spaces to Python, but not to Java."""
_WORD = re.compile(
    rf""";[^\n]*|("(?:[^"\\\n]|\\.)*"?|[][(){{}},{FALSE_SPACES}]|[^][(){{}},;"\s]+)"""
)
_NUMBER = re.compile(r"-?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPES = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "\\": r"\\"})


class Word(NamedTuple):
    text: str
    """Folded, unless it is a string."""
    offset: int


def folded(name: str) -> str:
    """In lower case, but by way of capitals, in which NetLogo compares names: ß is ss."""
    # Python would make two characters of the Turkish dotted capital, and then it is no name.
    return name.lower() if name.isascii() else name.upper().lower().replace("i\u0307", "\u0130")


def words(code: str) -> list[Word]:
    return [
        Word(text if text.startswith('"') else folded(text), match.start())
        for match in _WORD.finditer(code)
        if (text := match[1])
    ]


def end_of(word: Word, code: str) -> int:
    """Its offset tells where it starts, but folding can have changed its length."""
    return next(_WORD.finditer(code, word.offset)).end()


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[1]), text)


def quote(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def terms(code: str) -> list[str]:
    """The code split into single words and whole bracketed groups, as written."""
    found, depth, start = [], 0, 0
    for word in words(code):
        if depth == 0:
            start = word.offset
        depth += (word.text in ("[", "(")) - (word.text in ("]", ")"))
        if depth <= 0:
            found.append(code[start : end_of(word, code)])
            depth = 0
    return [*found, code[start:]] if depth else found
