"""Where a model's code can override the run's seed."""

from collections.abc import Iterator
from typing import NamedTuple

from nldebug.netlogo.language.lexer import Word
from nldebug.netlogo.language.outline import Body, Outline, block_end
from nldebug.netlogo.probing import EXTERNAL_READS

_SEEDS = ("random-seed", "import-world")
_RUNS_TEXT = ("run", "runresult", "run-result")
_VARIES = EXTERNAL_READS | {*_SEEDS, "behaviorspace-run-number", "file-open"}


class SeedingCall(NamedTuple):
    """A command that sets the run's generator."""

    command: str
    place: str
    """As in `at model.nlogo:3`."""
    takes_new_seed: bool


def seeding_calls(outline: Outline, code: str) -> Iterator[SeedingCall]:
    """Those that the code can reach, outside `with-local-randomness`."""
    for body in _reach(outline, code):
        local_until = -1
        for index, word in enumerate(body.words):
            if word.text == "with-local-randomness":
                local_until = max(local_until, block_end(body.words, index + 1))
            elif index > local_until and (command := _command(word)) in _SEEDS:
                place = f"at {body.place(word)}" if body.name else "in its setup or go code"
                following = [each.text for each in body.words[index + 1 : index + 2]]
                yield SeedingCall(command, place, following == ["new-seed"])


def may_vary(outline: Outline, code: str) -> bool:
    """Whether the code could do different things in two equal worlds."""
    found = (word for body in _reach(outline, code) for word in body.words)
    return any(_command(word) in _VARIES for word in found)


def _reach(outline: Outline, code: str) -> list[Body]:
    """Text that is run could name any procedure."""
    bodies = list(outline.reach(code))
    if any(word.text in _RUNS_TEXT for body in bodies for word in body.words):
        bodies += [body for body in outline.procedures.values() if body not in bodies]
    return bodies


def _command(word: Word) -> str:
    """The word, or for a string that starts with a seeding command, that command."""
    return next((each for each in _SEEDS if word.text.lower().startswith(f'"{each} ')), word.text)
