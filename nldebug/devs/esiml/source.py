"""JavaScript text that knows the lines of the ESimL file, and what a script declares."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import quickjs

from nldebug.devs.esiml.document import Element
from nldebug.errors import BadInput

_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
_FRAME = re.compile(r"^ +at (?:(.+) \()?<input>:(\d+)(?::\d+)?\)?$", re.MULTILINE)


@dataclass
class Source:
    """JavaScript text, with a map from its rows to the lines of the ESimL file."""

    rows: list[str] = field(default_factory=list)
    lines: list[int | None] = field(default_factory=list)
    """For each row, its line in the file. Code of our own has none."""

    @classmethod
    def of(cls, scripts: Iterable[Element]) -> Source:
        source = cls()
        for script in scripts:
            if not re.fullmatch(r"(?i)|.*(java|ecma|j)script", script["Type"]):
                raise script.fault(f"Scripts are text/javascript, not {script['Type']}.")
            source.add("", script.line)
            for line, piece in script.text:
                if piece == "\n":
                    source.add("", line + 1)
                else:
                    source.rows[-1] += piece
                    source.lines[-1] = line
            source.add(";", source.lines[-1])
        return source

    @property
    def text(self) -> str:
        return "\n".join(self.rows)

    def add(self, text: str, line: int | None = None) -> None:
        rows = text.split("\n")
        self.rows += rows
        self.lines += [line] * len(rows)

    def extend(self, other: Source) -> None:
        self.rows += other.rows
        self.lines += other.lines

    def excerpt(self, text: str) -> Source:
        whole = self.text
        rows = text.split("\n")
        first = whole.count("\n", 0, whole.index(text))
        return Source(rows, self.lines[first : first + len(rows)])

    def explain(self, error: Exception) -> tuple[str, list[tuple[str, int]]]:
        """The engine's message, and the functions and lines of the script that led to it."""
        message = re.split(r"\n    at |\nundefined$", str(error))[0].strip()
        rows = [(name, min(int(row), len(self.lines))) for name, row in _FRAME.findall(str(error))]
        return message, [(name, line) for name, row in rows if (line := self.lines[row - 1])]


def check_syntax(source: Source, owner: Element) -> None:
    try:
        quickjs.Context().compile('"use strict";' + source.text)
    except quickjs.JSException as error:
        message, frames = source.explain(error)
        raise BadInput(
            f"{owner.file}:{frames[0][1] if frames else owner.line}: {message}"
        ) from None


def declarations(script: Source) -> tuple[dict[str, Source], list[str]]:
    """A script's top-level functions, and the top-level variables that they use.

    The engine is the parser: declarations are hoisted, so they exist though nothing has run.
    """
    context = quickjs.Context()
    text = script.text
    context.eval("delete globalThis.performance")  # A likely name, which would hide a `var`.
    # Made first, as the script may declare these names for itself.
    names = context.eval("((keys, all) => () => keys(all).join(' '))(Object.keys, globalThis)")
    _fails(context.eval, f'"use strict"; throw 0; {text}')
    hoisted = names().split()
    values = {name: context.eval(f"{name}?.toString()") or "" for name in hoisted}
    functions = {name: code for name, code in values.items() if code and code in text}

    def is_variable(name: str) -> bool:
        # Only a `let` or `const` that has no value yet makes `typeof` throw a ReferenceError.
        return not values.get(name, True) or "Reference" in _fails(context.eval, f"typeof {name}")

    def is_shadowed(name: str, function: str) -> bool:
        return bool(_fails(context.compile, f"{function[:-1]}\n;let {name}}}"))

    used = {
        name
        for code in functions.values()
        for name in names_in(code)
        if is_variable(name) and not is_shadowed(name, code)
    }
    return {name: script.excerpt(code) for name, code in functions.items()}, sorted(used)


def names_in(code: str) -> set[str]:
    return set(_NAME.findall(code))


def _fails(attempt: Callable[[str], object], code: str) -> str:
    try:
        attempt(code)
    except quickjs.JSException as error:
        return str(error)
    return ""
