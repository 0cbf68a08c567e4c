"""The kinds of word in a line of NetLogo, for showing it in colour."""

from functools import cache

from nldebug.debugger.display import Span, SpanKind
from nldebug.netlogo.builtin.catalog import primitive_words
from nldebug.netlogo.builtin.syntax.lexer import CONSTANTS
from nldebug.netlogo.language.lexer import is_number, words

_KEYWORDS = frozenset(
    """to to-report end globals extensions __includes breed directed-link-breed
    undirected-link-breed""".split()
)


@cache
def _primitives() -> dict[str, SpanKind]:
    known = primitive_words([], 6) | primitive_words([], 7)
    return {name: "reporter" if word.syntax.result else "command" for name, word in known.items()}


def spans(line: str) -> list[Span]:
    found: list[Span] = []
    end = 0
    for text, start in words(line):
        is_first = end == 0
        end = start + len(text)
        if text.startswith('"') or is_number(text) or text in CONSTANTS:
            found.append((start, end, "constant"))
        elif text in _KEYWORDS or (is_first and text.endswith("-own")):
            found.append((start, end, "keyword"))
        elif text[0].isalpha() and (kind := _primitives().get(text)):
            found.append((start, end, kind))
    if (comment := line.find(";", end)) >= 0:
        found.append((comment, len(line), "comment"))
    return found
