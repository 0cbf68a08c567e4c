"""Limits that hold on both engines. docs/limits.md lists them."""

from collections.abc import Callable, Iterable, Sequence
from math import prod

from nldebug.errors import BadInput
from nldebug.netlogo.language.lexer import Word

MOST_CODE = 4 * 2**20
MOST_INCLUDES = 1000
DEEPEST = 200
LONGEST_CHAIN = 1000
MOST_PATCHES = 10**8
_OPERATORS = frozenset("+ - * / ^ mod < > = != <= >= and or xor with of in-radius".split())


def check_nesting(code: Iterable[Word], place: Callable[[int], str]) -> None:
    """Compilers work by recursion, and each operator of a chain is one more level to them."""
    outer: list[tuple[int, int]] = []
    chain = operands = 0
    for text, offset in code:
        if text in ("[", "(", "{"):
            outer.append((chain, operands))
            chain = operands = 0
            if len(outer) > DEEPEST:
                raise BadInput(f"{place(offset)}: brackets may be nested {DEEPEST} deep at most.")
        elif text in _OPERATORS:
            chain = chain + 1 if operands == 1 else 1
            operands = 0
            if chain > LONGEST_CHAIN:
                raise BadInput(
                    f"{place(offset)}: an expression may have {LONGEST_CHAIN:,} operators "
                    "in a row at most."
                )
        else:
            if text in ("]", ")", "}") and outer:
                chain, operands = outer.pop()
            operands += 1


def world_fault(bounds: Sequence[float]) -> str | None:
    """The bounds are the least and the greatest coordinate of each axis."""
    sides = [int(high) - int(low) + 1 for low, high in zip(bounds[::2], bounds[1::2], strict=True)]
    if min(sides) < 1 or prod(sides) <= MOST_PATCHES:
        return None
    size = " by ".join(f"{side:,}" for side in sides)
    return f"A world of {size} is more than the limit of {MOST_PATCHES:,} patches."
