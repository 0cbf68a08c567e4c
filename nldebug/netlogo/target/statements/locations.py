"""From what a user calls a place in the code to the engine's sites, and back."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from nldebug.debugger.statements import Listing, Place
from nldebug.errors import BadInput
from nldebug.netlogo.language.lexer import Word
from nldebug.netlogo.language.outline import Body, Outline
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.probing import Site
from nldebug.netlogo.target.settings import known_name

_ASKING = ("ask", "create-", "crt", "cro", "hatch", "sprout")


class Places:
    """Converts between sites and the files, lines and procedures of the model's code."""

    def __init__(
        self, sites: Sequence[Site], sources: Sequence[Source], outline: Outline, folder: Path
    ) -> None:
        self.sites = sites
        self._sources = sources
        self._outline = outline
        self._folder = folder

    def find(self, place: str) -> int:
        """A line with no statement of its own stands for the next one in its procedure."""
        file, _, line = place.strip().rpartition(":")
        if not (line.isascii() and line.isdigit() and len(line) < 10):
            name = known_name(place.strip(), self._outline.procedures, "procedure")
            return self._first(self._outline.procedures[name], 0, f"{name} has no statements.")
        source = self._source(file) if file else self._sources[0]
        refusal = f"There is no statement at {source.name}:{line}."
        for body in self._outline.procedures.values():
            first, last = (source.line_at(offset) for offset in body.span)
            later = (s for s in self.sites if s.procedure == body.name and s.line >= int(line))
            if body.source == source and first <= int(line) <= last and any(later):
                return self._first(body, int(line), refusal)
        raise BadInput(refusal)

    def body(self, site: int) -> Body:
        return self._outline.procedures[self.sites[site].procedure]

    def words(self, site: int) -> Sequence[Word]:
        """From the statement's first word up to the next statement, which may be in its block."""
        body = self.body(site).words
        it = self.sites[site]
        bounds = [
            bisect_left(body, each.offset, key=lambda word: word.offset)
            for each in self.sites[site : site + 2]
            if each.procedure == it.procedure
        ]
        end = bounds[1] if len(bounds) > 1 else len(body)
        return body[bounds[0] : end]

    def asker(self, site: int) -> int | None:
        """The innermost statement that has other agents run this one, in the same procedure."""
        procedure = self.sites[site].procedure
        depth = 0
        least = 0
        for earlier in range(site - 1, -1, -1):
            if self.sites[earlier].procedure != procedure:
                break
            words = self.words(earlier)
            depth -= sum((word.text == "[") - (word.text == "]") for word in words)
            if depth < least and words[0].text.startswith(_ASKING):
                return earlier
            least = min(least, depth)
        return None

    def place(self, site: int, agent: str | None = None) -> Place:
        it = self.sites[site]
        return Place(
            it.procedure, it.source.name, it.line, self._lines[it.source.name][it.line], agent
        )

    def listings(self) -> list[Listing]:
        return [
            Listing(
                source.name,
                self._folder / source.name,
                self._lines[source.name],
                frozenset(site.line for site in self.sites if site.source.name == source.name),
            )
            for source in self._sources
        ]

    @cached_property
    def _lines(self) -> dict[str, dict[int, str]]:
        return {
            source.name: dict(zip(source.lines, source.text.split("\n"), strict=True))
            for source in self._sources
        }

    def _first(self, body: Body, line: int, refusal: str) -> int:
        for number, site in enumerate(self.sites):
            if site.procedure == body.name and site.line >= line:
                return number
        raise BadInput(refusal)

    def _source(self, file: str) -> Source:
        wanted = (self._folder / file).resolve(), Path(file).resolve()
        exact = [each for each in self._sources if (self._folder / each.name).resolve() in wanted]
        by_name = [each for each in self._sources if Path(each.name).name.lower() == file.lower()]
        if exact or len(by_name) == 1:
            return (exact or by_name)[0]
        known = ", ".join(source.name for source in self._sources)
        raise BadInput(f"{file} is not one of the model's files: {known}")
