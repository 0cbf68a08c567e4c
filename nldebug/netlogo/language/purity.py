"""Whether a reporter could change the world. Conditions, watches and `print` must not."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from nldebug.errors import HasEffects
from nldebug.netlogo.language.declarations import Declarations
from nldebug.netlogo.language.lexer import Word, is_number
from nldebug.netlogo.language.outline import (
    Body,
    Outline,
    assigned_at,
    block_end,
    declared_at,
    extensions,
)
from nldebug.netlogo.language.source import Source

_PUNCTUATION = frozenset(["[", "]", "(", ")", "->"])
_HARMLESS_COMMANDS = frozenset(
    """let report stop error if ifelse if-else while repeat loop foreach carefully ask
    with-local-randomness without-interruption print show type write""".split()
)
_REPORTERS_WITH_EFFECTS = frozenset(
    """runresult run-result __apply-result new-seed file-read file-read-line file-read-characters
    user-input user-one-of user-yes-or-no? user-file user-new-file user-directory""".split()
)
KNOWN_EXTENSIONS = frozenset(
    "array bitmap csv gis matrix nw palette profiler rnd string table time".split()
)
"""Their reporters only read, and they repeat themselves."""
_TAKE_PROCEDURE_FIRST = frozenset(["map", "filter", "reduce", "sort-by", "matrix:map"])
_TAKE_PROCEDURE_LAST = frozenset(
    """foreach n-values table:group-items rnd:weighted-one-of-list rnd:weighted-n-of-list
    rnd:weighted-n-of-list-with-repeats""".split()
)
_GIVE_STORED_VALUES = frozenset(
    "( item ifelse-value table:get table:get-or-default array:item".split()
)


class Purity:
    """Judges what a reporter can change, from its text and that of the procedures it calls."""

    def __init__(
        self, outline: Outline, declared: Declarations, is_reporter: Callable[[str], bool]
    ) -> None:
        self._outline = outline
        self._is_reporter = cache(is_reporter)
        self._variables = {
            *declared.globals,
            *declared.turtle_variables,
            *declared.patch_variables,
            *declared.link_variables,
            *(name for breed in declared.breeds for name in breed.variables),
        }

    def require_pure(self, reporter: str, names: Iterable[str] = ()) -> None:
        """Raise HasEffects, naming the word at fault, unless the reporter can change nothing.

        `names` are the locals of the frame that it is for.
        """
        for body in self._outline.reach(reporter):
            local = _locals(body) | set(() if body.name else names)
            for index, word in enumerate(body.words):
                if effect := self._effect(body.words, index, local):
                    where = f" in {body.name} ({body.place(word)})" if body.name else ""
                    raise HasEffects(
                        f"`{reporter}` could change the run, through {effect}{where}. "
                        f"To evaluate it all the same, as a god event: do print {reporter}"
                    )

    def _effect(self, body: Sequence[Word], index: int, local: set[str]) -> str | None:
        text = body[index].text
        if text == "set":
            changed = [name for name in assigned_at(body, index) if name not in local]
            return f"`set {changed[0]}`" if changed else None
        if self._calls_stored_procedure(body, index, local):
            return f"the stored anonymous procedure that `{text}` calls"
        return None if self._is_harmless(text, local) else f"`{text}`"

    def _is_harmless(self, text: str, local: set[str]) -> bool:
        if text in _PUNCTUATION or text.startswith('"') or is_number(text):
            return True
        if text in local or text in self._variables or text in self._outline.procedures:
            return True
        extension, colon, _ = text.partition(":")
        if text in _REPORTERS_WITH_EFFECTS or (colon and extension not in KNOWN_EXTENSIONS):
            return False
        return text in _HARMLESS_COMMANDS or self._is_reporter(text)

    def _calls_stored_procedure(self, body: Sequence[Word], index: int, local: set[str]) -> bool:
        """A procedure held in a variable can do anything, and its text cannot be seen from here."""
        procedures = self._outline.procedures

        def is_stored(text: str) -> bool:
            # A reporter with no inputs cannot be the procedure itself, so it gives one.
            gives_one = text in procedures and not procedures[text].parameters
            return gives_one or text in local or text in self._variables

        if body[index].text in _TAKE_PROCEDURE_FIRST and index + 1 < len(body):
            following = body[index + 1].text
            return is_stored(following) or following in _GIVE_STORED_VALUES
        if body[index].text not in _TAKE_PROCEDURE_LAST:
            return False
        last = ""
        position = index + 1
        may_be_stored = False
        while position < len(body) and body[position].text not in ("]", ")"):
            text = body[position].text
            if text in ("print", "show", "type", "write") and position == index + 2:
                return False
            if text in _HARMLESS_COMMANDS or text == "set":
                break
            end = block_end(body, position)
            is_argument = end + 1 == len(body) or body[end + 1].text != "of"
            if text == "[" and position > index + 1 and is_argument and last != "with":
                return False
            may_be_stored |= position > index + 1 and (is_stored(text) or text == "(")
            last = text
            position = end + 1
        return may_be_stored


def _locals(body: Body) -> set[str]:
    declared = (declared_at(body.words, index) for index in range(len(body.words)))
    return {*body.parameters, *(name for names in declared for name in names)}


def unknown_extension(sources: Sequence[Source]) -> str | None:
    declared = (name for source in sources for name in extensions(source.text))
    return next((name for name in declared if name not in KNOWN_EXTENSIONS), None)
