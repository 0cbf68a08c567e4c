"""NetLogo's primitives. Each is declared once, syntax and behaviour together: see `registry`."""

from collections.abc import Sequence
from importlib import import_module

from nldebug.netlogo.builtin.primitives.lacking import lacking
from nldebug.netlogo.builtin.primitives.registry import ONLY_IN, WORDS
from nldebug.netlogo.builtin.syntax.lexer import MissingFeature, Token
from nldebug.netlogo.builtin.syntax.nodes import Word

__all__ = ["lacking", "vocabulary"]

EXTENSIONS = ("array", "csv", "matrix", "rnd", "table")
_GROUPS = (
    "agentsets", "anonymous", "arithmetic", "random", "colors", "control", "files", "interface",
    "layouts", "links", "lists", "logic", "external_inputs", "plots", "queries", "space", "turtles",
    "variables", "world",
)  # fmt: skip


def vocabulary(extensions: Sequence[Token], version: int) -> dict[str, Word]:
    """The primitives of one version of NetLogo with some extensions."""
    for group in _GROUPS:
        import_module(f"{__name__}.{group}")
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
