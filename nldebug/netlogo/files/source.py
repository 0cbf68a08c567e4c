"""A piece of NetLogo code, and the way from an offset in it to a line of the file on disk."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from nldebug.errors import BadInput

LARGEST_FILE = 64 * 2**20


@dataclass(frozen=True)
class Source:
    name: str
    """The file as messages name it: relative to the model's folder."""
    text: str
    lines: Sequence[int]
    """For each line of `text`, its number in the file."""

    @classmethod
    def starting_at(cls, name: str, text: str, first_line: int = 1) -> "Source":
        return cls(name, text, range(first_line, first_line + text.count("\n") + 1))

    def line_at(self, offset: int) -> int:
        return self.lines[min(bisect_right(self._line_ends, offset), len(self.lines) - 1)]

    def place(self, offset: int) -> str:
        return f"{self.name}:{self.line_at(offset)}"

    def rewritten(self, text: str) -> "Source":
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


def read_text(path: Path) -> str:
    """A model or included file, without byte-order mark and with plain line ends."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise BadInput(f"{path} is larger than the limit of {LARGEST_FILE // 2**20} MB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(
            f"{path}:{line}: this is not UTF-8 text, which NetLogo needs. Save the file as UTF-8."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
