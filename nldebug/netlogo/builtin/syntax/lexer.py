"""Tokens, and the constants that can be written with them."""

import re
from collections.abc import Callable, Iterator
from math import e, isinf, pi
from typing import NamedTuple

from nldebug.netlogo.builtin.nobody import NOBODY
from nldebug.netlogo.builtin.types import Logo
from nldebug.netlogo.language.lexer import TOKEN, folded, is_number
from nldebug.netlogo.language.numbers import LARGEST_WHOLE
from nldebug.netlogo.language.source import Source

WORD = "word"
LITERAL = "literal"
END = "end of text"

_HUES = "gray red orange brown yellow green lime turquoise cyan sky blue violet magenta pink"
CONSTANTS: dict[str, Logo] = {hue: 10.0 * n + 5 for n, hue in enumerate(_HUES.split())}
CONSTANTS |= {"grey": 5.0, "black": 0.0, "white": 9.9, "e": e, "pi": pi}
CONSTANTS |= {"true": True, "false": False, "nobody": NOBODY}

_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"'}


class Token(NamedTuple):
    """A word, literal or punctuation mark, and where it is in the code."""

    kind: str
    """WORD, LITERAL, END, or the punctuation mark itself."""
    text: str
    value: Logo
    """A literal's value, or a word in lower case."""
    offset: int
    source: Source | None
    """None for code that is not in a file."""

    @property
    def name(self) -> str:
        return self.text.upper()

    def is_word(self, *words: str) -> bool:
        return self.kind == WORD and self.value in words


class CompileError(Exception):
    """A fault in NetLogo code, at a token."""

    def __init__(self, message: str, token: Token) -> None:
        super().__init__(message)
        self.token = token


class MissingFeature(CompileError):
    """The code may be good NetLogo, but this engine cannot run it."""


def read_number(text: str) -> float:
    """Raises ValueError with NetLogo's message."""
    if not is_number(text):
        raise ValueError("Illegal number format")
    if isinf(number := float(text)):
        raise ValueError("Number too large")
    if text.lstrip("-").isdigit() and abs(int(text.lstrip("-0") or 0)) > LARGEST_WHOLE:
        raise ValueError(f"{text} is too large to be represented exactly as an integer in NetLogo")
    return number


def _unescaped(match: re.Match[str]) -> str:
    if match[1] not in _ESCAPES:
        raise ValueError("Illegal character after backslash")
    return _ESCAPES[match[1]]


def tokens(text: str, source: Source | None = None, start: int = 0) -> Iterator[Token]:
    """The last token is END."""
    in_object = False
    for match in TOKEN.finditer(text, start):
        group = match.lastgroup
        if group is None:
            break
        piece = match[group]
        offset = match.start(group)
        kind = LITERAL
        value = None
        try:
            if group == "word":
                value = CONSTANTS.get(word := folded(piece), word)
                kind = WORD if value is word else LITERAL
            elif group == "mark":
                kind = piece
                in_object = in_object or text.startswith("{{", offset)
            elif group == "number" and piece[-1] == ":" and in_object:
                kind = "serial"  # as in {{table: 3: ...}}
            elif group == "number":
                value = read_number(piece)
            elif group == "string":
                value = re.sub(r"(?s)\\(.)", _unescaped, piece[1:-1])
            elif group == "unclosed":
                raise ValueError("Closing double quote is missing")
            else:
                raise ValueError("This non-standard character is not allowed.")
        except ValueError as error:
            raise CompileError(str(error), Token(kind, piece, None, offset, source)) from None
        yield Token(kind, piece, value, offset, source)
    yield Token(END, "", None, len(text), source)


Braces = Callable[[Iterator[Token]], Logo]
"""Reads an agent, agentset or extension object, whose opening brace has been taken."""


def read_literal(first: Token, rest: Iterator[Token], braces: Braces | None = None) -> Logo:
    if first.kind == LITERAL:
        return first.value
    if first.kind == "[":
        items = []
        while (token := next(rest)).kind != "]":
            if token.kind == END:
                raise CompileError("No closing bracket for this open bracket.", first)
            items.append(read_literal(token, rest, braces))
        return items
    if first.kind == "(":
        value = read_literal(next(rest), rest, braces)
        if (token := next(rest)).kind != ")":
            raise CompileError("Expected a closing parenthesis.", token)
        return value
    if first.kind == "{":
        if braces is None:
            raise CompileError("Can only have literal agents and agentsets if importing.", first)
        return braces(rest)
    raise CompileError("Expected a literal value.", first)


def read_whole_literal(text: str, braces: Braces | None = None) -> Logo:
    rest = tokens(text)
    value = read_literal(next(rest), rest, braces)
    if (token := next(rest)).kind != END:
        raise CompileError("Extra characters after literal.", token)
    return value
