"""A piece of NetLogo code, and the way from an offset in it to a line of the file on disk."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate

from nldebug.errors import BadInput
from nldebug.netlogo.language.lexer import Word, end_of, words
from nldebug.netlogo.language.limits import MOST_CODE, check_nesting


@dataclass(frozen=True)
class Source:
    """The code of one file."""

    name: str
    """The file as messages name it: relative to the model's folder."""
    text: str
    lines: Sequence[int]
    """For each line of `text`, its number in the file."""

    @classmethod
    def starting_at(cls, name: str, text: str, first_line: int = 1) -> Source:
        return cls(name, text, range(first_line, first_line + text.count("\n") + 1))

    @cached_property
    def words(self) -> list[Word]:
        return words(self.text)

    def check(self, other_code: int = 0) -> None:
        """Refuse what is past a limit. `other_code` is the length of the model's other files."""
        if len(self.text) + other_code > MOST_CODE:
            raise BadInput(
                f"{self.name}: a model's code, with the files that it includes, "
                f"may be {MOST_CODE // 2**20} MB long at most."
            )
        check_nesting(self.words, self.place)
        for word in () if self.text.isascii() else self.words:
            if not word.text.isascii() and word.text[0] != '"':
                self._check_characters(word)

    def _check_characters(self, word: Word) -> None:
        """NetLogo would not say which, and most of them cannot be seen or told from others."""
        for each in self.text[word.offset : end_of(word, self.text)]:
            if "\x7f" < each <= "\uffff" and not (each.isalpha() or each.isdecimal()):
                raise BadInput(
                    f"{self.place(word.offset)}: NetLogo allows the character U+{ord(each):04X} "
                    f"({unicodedata.name(each, 'unnamed').lower()}) only in strings and comments."
                )

    def line_at(self, offset: int) -> int:
        return self.lines[min(bisect_right(self._line_ends, offset), len(self.lines) - 1)]

    def place(self, offset: int) -> str:
        return f"{self.name}:{self.line_at(offset)}"

    def rewritten(self, text: str) -> Source:
        """The same code after a conversion, with lines that still point into the file."""
        before, after = ([row.strip() for row in code.split("\n")] for code in (self.text, text))
        lines = []
        for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
            last = max(end - 1, 0)
            lines += [self.lines[min(start + row, last)] for row in range(new_end - new_start)]
        return Source(self.name, text, lines)

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(row) + 1 for row in self.text.split("\n")))
