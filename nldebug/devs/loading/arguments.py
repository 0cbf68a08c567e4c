"""Which settings are arguments of the root, as far as a file's text shows before it has run."""

import ast
from collections.abc import Iterator


def argument_names(tree: ast.Module, root: str | None) -> set[str]:
    """An argument hides a global of its name, unless that global is its default."""
    defined = {
        node.name: node for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef)
    }
    roots = [root] if root else list(_unused_classes(tree))
    names = [set(_parameters(each, dict(defined))) for each in roots]
    return set.intersection(*names) if names else set()


def _unused_classes(tree: ast.Module) -> Iterator[str]:
    used = {
        node.id
        for statement in tree.body
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id != getattr(statement, "name", None)
    }
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.bases and node.name not in used:
            yield node.name


def _parameters(name: str, defined: dict[str, ast.ClassDef | ast.FunctionDef]) -> Iterator[str]:
    node = defined.pop(name, None)
    if isinstance(node, ast.ClassDef):
        bases = [base.id for base in node.bases if isinstance(base, ast.Name)]
        methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
        node = methods.get("__init__")
        for base in bases if node is None else ():
            yield from _parameters(base, defined)
    if node is not None:
        given = node.args
        defaults = [each for each in (*given.defaults, *given.kw_defaults) if each]
        linked = {each.id for each in defaults if isinstance(each, ast.Name)}
        yield from (p.arg for p in (*given.args, *given.kwonlyargs) if p.arg not in linked)
