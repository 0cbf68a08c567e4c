"""Three ways to declare a primitive: as a function, as a template, or as a form that writes code.

`names` are its spellings. One with a placeholder, such as `<turtles>-here`, stands for a spelling
for each breed. `signature` reads `LEFT ~ RIGHT RIGHT -> RESULT`, with only the parts that apply.
Types are joined by `|`; `*` marks an input that can be repeated, and `?` a block that can be left
out. An `int` is a number that arrives truncated.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import TypedDict, Unpack

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.compiler.code import LARGEST, Code
from nldebug.netlogo.builtin.compiler.emitter import Emitter
from nldebug.netlogo.builtin.syntax.nodes import FROM_INPUT, NORMAL_PRECEDENCE, Node, Syntax, Word

Form = Callable[[Emitter, Node], Code | None]

WORDS: dict[str, Word] = {}
ONLY_IN: dict[str, int] = {}
"""Words that only one version of NetLogo has."""

_KINDS = {"O": types.OBSERVER, "T": types.TURTLE, "P": types.PATCH, "L": types.LINK}
_SYNONYMS = {"int": "number", "commands": "command_block"}


class Options(TypedDict, total=False):
    """What a primitive's declaration can say besides its signature."""

    agents: str
    """Who can use it: some of O, T, P and L."""
    block: str
    """Who runs its block, likewise; `?` for the agents that it is given."""
    precedence: int
    """Relative to that of a prefix reporter."""
    default: int
    minimum: int
    own_turn: bool
    switches: bool
    version: int
    bound: float
    """A limit to the size of its result; infinite if that can overflow."""
    like: int
    """The input whose type the result has."""


@cache
def _mask(text: str) -> int:
    flags = types.REPEATABLE * text.endswith("*") | types.OPTIONAL * text.endswith("?")
    names = [_SYNONYMS.get(name, name) for name in text.rstrip("*?").split("|") if name]
    return flags | sum(getattr(types, name.upper()) for name in names)


def _parts(signature: str) -> tuple[str, list[str], str]:
    inputs, _, result = signature.partition("->")
    left, _, right = inputs.rpartition("~")
    return left.strip(), right.split(), result.strip()


def form(names: str, signature: str = "", **options: Unpack[Options]) -> Callable[[Form], Form]:
    """The function writes the primitive's code, and gives the expression if it is a reporter."""
    left, right, result = _parts(signature)
    default = options.get("default", len(right) - signature.count("?"))
    block = options.get("block", "")
    syntax = Syntax(
        right=tuple(map(_mask, right)),
        result=_mask(result),
        left=_mask(left),
        agents=sum(_KINDS[letter] for letter in options.get("agents", "OTPL")),
        block_agents=FROM_INPUT if block == "?" else sum(_KINDS[letter] for letter in block),
        precedence=NORMAL_PRECEDENCE + options.get("precedence", 0),
        default=default,
        minimum=options.get("minimum", default),
        own_turn=options.get("own_turn", bool(block)),
    )

    def declare(emit: Form) -> Form:
        spellings = names.split()
        description = "primitive reporter" if result else "primitive command"
        word = Word(spellings[0], syntax, description, None, emit, options.get("switches", False))
        WORDS.update(dict.fromkeys(spellings, word))
        if "version" in options:
            ONLY_IN.update(dict.fromkeys(spellings, options["version"]))
        return emit

    return declare


def _declare(
    names: str,
    signature: str,
    write: Callable[[Emitter, Node, list[str]], str],
    pure: bool,
    options: Options,
) -> None:
    left, right, _ = _parts(signature)
    whole = {n for n, name in enumerate([left] * bool(left) + right) if name == "int"}

    @form(names, signature, **options)
    def emit(e: Emitter, node: Node) -> Code | None:
        inputs = e.inputs(node)
        text = write(e, node, [f"int({c})" if n in whole else c.text for n, c in enumerate(inputs)])
        if not node.type:
            e.line(text)
            return None
        mask = node.type & inputs[options["like"]].type if "like" in options else node.type
        code = Code(text, mask, bound=options.get("bound", LARGEST))
        return e.folded(code, inputs) if pure else code


def _context_values(e: Emitter, node: Node) -> dict[str, str]:
    return {
        "world": "w",
        "machine": "M",
        "me": e.me.name,
        "here": e.me.patch,
        "myself": e.caller.name,
        "breed": e.breed(node),
        "link_breed": e.breed(node, types.LINK),
        "name": e.title,
        "version": str(e.program.version),
    }


_CONTEXT = {"world", "machine", "me", "here", "myself", "breed", "link_breed", "name", "version"}


def primitive[F: Callable[..., object]](
    names: str, signature: str = "", **options: Unpack[Options]
) -> Callable[[F], F]:
    """The function takes the inputs, with their types checked.

    Before them it can ask, by the names of its parameters, for any of `_context_values`.
    """

    def declare(function: F) -> F:
        code = function.__code__
        context = [name for name in code.co_varnames[: code.co_argcount] if name in _CONTEXT]

        def write(e: Emitter, node: Node, inputs: list[str]) -> str:
            given = _context_values(e, node) if context else {}
            return e.call(function, *[given[name] for name in context], *inputs)

        pure = {"name", "version"}.issuperset(context) and ":" not in names
        _declare(names, signature, write, pure, options)
        return function

    return declare


def template(
    names: str, signature: str, python: str, *helpers: object, **options: Unpack[Options]
) -> None:
    """Python with `{0}`, `{1}` for the inputs, each used once and in order.

    It can also use `{inputs}`, the `_context_values`, and the helpers by their names.
    """

    def write(e: Emitter, node: Node, inputs: list[str]) -> str:
        named = {helper.__name__: e.use(helper) for helper in helpers}  # type: ignore[attr-defined]
        text = python.format(*inputs, inputs=", ".join(inputs), **named, **_context_values(e, node))
        return f"({text})" if node.type else text

    pure = (
        ":" not in names
        and not re.search(r"\bw\b", python)
        and not any(f"{{{name}}}" in python for name in _CONTEXT)
    )
    _declare(names, signature, write, pure, options)
