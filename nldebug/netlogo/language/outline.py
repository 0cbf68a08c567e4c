"""Which procedures a model has, and which words each piece of code can reach through them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from nldebug.netlogo.language.lexer import Word, words
from nldebug.netlogo.language.source import Source


@dataclass(frozen=True)
class Body:
    """A procedure, or with no name and no source, code that the user gave."""

    name: str
    words: Sequence[Word]
    parameters: Sequence[str] = ()
    source: Source | None = None
    span: tuple[int, int] = (0, 0)
    """The offsets of its name and of its `end`."""

    def place(self, word: Word) -> str:
        return self.source.place(word.offset) if self.source else ""


class Outline:
    """A model's procedures by name, found from its words without compiling."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.procedures = {body.name: body for source in sources for body in _procedures(source)}

    def reach(self, code: str) -> Iterator[Body]:
        """The code itself, then each procedure that it can call."""
        bodies = [Body("", words(code))]
        seen = set()
        for body in bodies:
            yield body
            for text, _ in body.words:
                if text in self.procedures and text not in seen:
                    seen.add(text)
                    bodies.append(self.procedures[text])

    def uses(self, code: str, wanted: Collection[str]) -> bool:
        return any(word.text in wanted for body in self.reach(code) for word in body.words)


def block_end(body: Sequence[Word], start: int) -> int:
    """The index of the bracket that closes the one at `start`."""
    depth = 0
    for index in range(start, len(body)):
        depth += (body[index].text in ("[", "(")) - (body[index].text in ("]", ")"))
        if depth == 0:
            return index
    return len(body) - 1


def extensions(code: str) -> list[str]:
    found = words(code)
    return [
        name.text
        for index, word in enumerate(found[:-1])
        if word.text == "extensions" and found[index + 1].text == "["
        for name in found[index + 2 : block_end(found, index + 1)]
    ]


def _procedures(source: Source) -> Iterator[Body]:
    found = source.words
    start = None
    for index, word in enumerate(found):
        if start is None and word.text in ("to", "to-report"):
            start = index + 1
        elif start is not None and word.text == "end":
            body = found[start + 1 : index]
            inputs = body[: block_end(body, 0) + 1] if body and body[0].text == "[" else []
            parameters = [each.text for each in inputs[1:-1]]
            span = found[start].offset, word.offset
            yield Body(found[start].text, body[len(inputs) :], parameters, source, span)
            start = None


def declared_at(body: Sequence[Word], index: int) -> list[str]:
    """The names that the word at this index declares, if it is `let` or `->`."""
    if body[index].text == "let":
        return assigned_at(body, index)
    if body[index].text != "->" or not index:
        return []
    start = index - 1
    if body[start].text == "]":
        while start and body[start].text != "[":
            start -= 1
    return [word.text for word in body[start:index] if word.text not in ("[", "]")]


def assigned_at(body: Sequence[Word], index: int) -> list[str]:
    """What the `let` or `set` at this index assigns: one name, or several in brackets."""
    assigned = body[index + 1 : block_end(body, index + 1) + 1]
    return [word.text for word in assigned if word.text not in ("[", "]")]


def names_in_scope(body: Body, offset: int) -> list[str]:
    """The inputs and locals that a statement at this offset can see, outermost first."""
    scopes = [list(body.parameters)]
    for index, word in enumerate(body.words):
        if word.offset >= offset:
            break
        if word.text == "[":
            scopes.append([])
        elif word.text == "]" and len(scopes) > 1:
            scopes.pop()
        scopes[-1] += declared_at(body.words, index)
    return list(dict.fromkeys(name for scope in scopes for name in scope))


def in_other_agents_block(body: Body, offset: int) -> bool:
    """Whether the word at this offset is inside the block of `of` or `with`."""
    texts = ["", *(word.text for word in body.words), ""]
    around = []
    for index, word in enumerate(body.words):
        if word.offset >= offset:
            break
        if word.text == "[":
            around.append(index)
        elif word.text == "]" and around:
            around.pop()
    return any(
        texts[start] in ("with", "with-min", "with-max", "sort-on") or texts[end + 2] == "of"
        for start in around
        if body.words[end := block_end(body.words, start)].offset > offset
    )
