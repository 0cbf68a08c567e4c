"""Loads the primitives and extensions, and gives the words that a model can use."""

from collections.abc import Sequence
from importlib import import_module

from nldebug.netlogo.builtin.primitives.registry import ONLY_IN, WORDS
from nldebug.netlogo.builtin.syntax.lexer import MissingFeature, Token
from nldebug.netlogo.builtin.syntax.nodes import Word
from nldebug.netlogo.builtin.syntax.structure import Structure
from nldebug.netlogo.builtin.syntax.vocabulary import Vocabulary
from nldebug.netlogo.builtin.unsupported import missing_feature

EXTENSIONS = ("array", "csv", "matrix", "rnd", "table")
_GROUPS = (
    "agentsets", "anonymous", "arithmetic", "random", "colors", "control", "files", "interface",
    "layouts", "links", "lists", "logic", "external_inputs", "plots", "queries", "space", "turtles",
    "variables", "world",
)  # fmt: skip


def primitive_words(extensions: Sequence[Token], version: int) -> dict[str, Word]:
    """The primitives of one version of NetLogo with some extensions."""
    for group in _GROUPS:
        import_module(f"nldebug.netlogo.builtin.primitives.{group}")
    for extension in extensions:
        if extension.value not in EXTENSIONS:
            raise MissingFeature(f"the {extension.value} extension", extension)
        import_module(f"nldebug.netlogo.builtin.extensions.{extension.value}")
    prefixes = {"", *(extension.value for extension in extensions)}
    return {
        name: word
        for name, word in WORDS.items()
        if name.rpartition(":")[0] in prefixes and ONLY_IN.get(name, version) == version
    }


def vocabulary_of(structure: Structure, version: int) -> Vocabulary:
    """Every name that a model can use: the primitives, and what it declares."""
    return Vocabulary(structure, primitive_words(structure.extensions, version), missing_feature)
