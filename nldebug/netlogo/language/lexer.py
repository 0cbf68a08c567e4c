"""NetLogo's tokens, and a scanner that reads any text as words.

The scanner never fails. It is enough to read constants and to see what calls what.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FALSE_SPACES = "\x85\xa0\u2007\u202f"
"""Spaces to Python, but not to Java."""
_NAME = r"[\w.?=*!<>:#+/%$^'&\ud800-\udfff-]"
_OPEN_STRING = r'"(?:[^"\\\n\r]|\\.)*+'
TOKEN = re.compile(
    rf"""(?:[^\S{_FALSE_SPACES}]+|;[^\n\r]*)*+
    (?:(?P<number>-?\.?[0-9]{_NAME}*)
      |(?P<word>{_NAME}+)
      |(?P<mark>[][(){{}},])
      |(?P<string>{_OPEN_STRING}")
      |(?P<unclosed>{_OPEN_STRING})
      |(?P<stray>.)
      |\Z)""",
    re.VERBOSE | re.DOTALL,
)
"""Spaces and comments, then one token. `lastgroup` is its kind, or None at the end of the text."""
_NUMBER = re.compile(r"-?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPES = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "\\": r"\\"})


class Word(NamedTuple):
    """A name, number, string or punctuation mark, and where it starts."""

    text: str
    """Folded, unless it is a string."""
    offset: int


def folded(name: str) -> str:
    """In lower case, but by way of capitals, in which NetLogo compares names: ß is ss."""
    # Python would make two characters of the Turkish dotted capital, and then it is no name.
    return name.lower() if name.isascii() else name.upper().lower().replace("i\u0307", "\u0130")


def words(code: str) -> list[Word]:
    return [
        Word(code[start:end] if code[start] == '"' else folded(code[start:end]), start)
        for start, end in _word_spans(code, 0)
    ]


def end_of(word: Word, code: str) -> int:
    """Its offset tells where it starts, but folding can have changed its length."""
    _, end = next(_word_spans(code, word.offset))
    return end


def _word_spans(code: str, offset: int) -> Iterator[tuple[int, int]]:
    """A word is a token, except that a stray character stays part of the name that it touches."""
    start = end = offset
    was_name = False
    for match in TOKEN.finditer(code, offset):
        kind = match.lastgroup
        if kind is None:
            break
        is_name = kind in ("word", "number") or (
            kind == "stray" and match[kind] not in _FALSE_SPACES
        )
        if not (was_name and is_name and match.start(kind) == end):
            if end > start:
                yield start, end
            start = match.start(kind)
        end = match.end()
        was_name = is_name
    if end > start:
        yield start, end


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[1]), text)


def quote(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def terms(code: str) -> list[str]:
    """The code split into single words and whole bracketed groups, as written."""
    found = []
    depth = 0
    start = 0
    for word in words(code):
        if depth == 0:
            start = word.offset
        depth += (word.text in ("[", "(")) - (word.text in ("]", ")"))
        if depth <= 0:
            found.append(code[start : end_of(word, code)])
            depth = 0
    return [*found, code[start:]] if depth else found
