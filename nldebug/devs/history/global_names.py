"""Which of a model's globals can affect its run. A script's start time, for one, cannot."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType


@lru_cache(maxsize=64)
def names_used_by_functions(sources: tuple[bytes, ...]) -> frozenset[str]:
    """The names that functions and classes mention.

    Those of lazy imports are left out, as their values tell only whether they were used yet.
    """
    names: set[str] = set()
    for source in sources:
        tree = ast.parse(source)
        names |= names_in_functions(tree).difference(_lazily_imported(tree))
    return frozenset(names)


def names_in_functions(tree: ast.Module) -> set[str]:
    module = compile(tree, "<model>", "exec", dont_inherit=True)
    return {name for code in nested_code(module) for name in code.co_names}


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def _lazily_imported(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and node.is_lazy:
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0]
