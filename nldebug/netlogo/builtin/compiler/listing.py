"""Generated Python, line by line, and the way back from any spot in it to the model's code."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count, islice
from types import CodeType
from typing import NamedTuple

from nldebug.netlogo.builtin.syntax.nodes import Local, Node

_MARK = re.compile("\x01([0-9]+)\x02|\x03")
_NUMBERS = count()


class ActiveStatement(NamedTuple):
    """The statement that one of the model's frames is in the middle of."""

    node: Node
    agent: str
    asker: str
    outer: ActiveStatement | None
    """The statement in the same function whose block this is, if another agent runs that."""
    names: Mapping[Local, str]
    uses_inferred_types: bool
    """Whether the function relies on inferred types."""
    is_anonymous: bool = False


class Site(NamedTuple):
    """A place in the model's code, as generated code sees it."""

    node: Node
    routine: str | None
    """The procedure's name; None for code that is not in one."""
    agent: str
    """The Python variable that holds the running agent."""
    exclusive: bool
    """Whether it is within `ask` or the like, where `ask-concurrent` takes no turns."""
    active: ActiveStatement | None = None
    """Only in code that has probes."""


class Line(NamedTuple):
    """One line of generated Python, and the place in the model that it comes from."""

    depth: int
    text: str
    site: Site


class Listing:
    """One Python function in the making."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.depth = 0

    @contextmanager
    def indented(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    def enclose(self, start: int, header: str, site: Site) -> None:
        """Put the lines from `start` on under a header."""
        inner = [line._replace(depth=line.depth + 1) for line in self.lines[start:]]
        self.lines[start:] = [Line(self.depth, header, site), *inner]


class Unit:
    """The Python functions that one procedure became."""

    def __init__(self) -> None:
        self.number = next(_NUMBERS)
        self.filename = f"<NetLogo {self.number}>"
        self.lines: list[Line] = []
        self._sites: list[Site] = []
        self._code: CodeType | None = None
        self._found: dict[tuple[int, int], Site] = {}

    def mark(self, expression: str, site: Site) -> str:
        """The expression, wrapped in marks that tie its columns to a site."""
        self._sites.append(site)
        return f"\x01{len(self._sites) - 1}\x02{expression}\x03"

    @property
    def code(self) -> CodeType:
        if self._code is None:
            self._code = compile(self.text, self.filename, "exec")
        return self._code

    @property
    def text(self) -> str:
        return unmarked("\n".join([" " * line.depth + line.text for line in self.lines]))

    def site_at(self, code: CodeType, instruction: int) -> Site:
        """The innermost site around a bytecode offset of one of this unit's functions."""
        key = code.co_firstlineno, instruction
        if key not in self._found:
            self._found[key] = self._find(code, instruction)
        return self._found[key]

    def _find(self, code: CodeType, instruction: int) -> Site:
        row, _, first, last = next(islice(code.co_positions(), max(instruction, 0) // 2, None))
        line = self.lines[(row or 1) - 1]
        opened = []
        removed = -line.depth
        for match in _MARK.finditer(line.text):
            column = match.start() - removed
            removed += len(match[0])
            if match[1]:
                opened.append((column, int(match[1])))
                continue
            start, site = opened.pop()
            if first is not None and last is not None and start <= first and last <= column:
                return self._sites[site]
        return line.site


def unmarked(text: str) -> str:
    return _MARK.sub("", text)
