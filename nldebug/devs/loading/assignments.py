"""Compiling a module so that a hook runs wherever certain globals have just been assigned."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

HOOK = "__nldebug_assigned__"
"""Called with the module's name, the global's, and the kind of assignment. Gives its value."""
STATEMENT = "statement"
IMPORT = "import"
IN_FUNCTION = "in function"

type _Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


@dataclass(frozen=True)
class Hooked:
    """A module's code with the hook in it, and what its text shows about those globals."""

    code: CodeType
    bound: frozenset[str]
    """Those that it assigns, or imports by name."""
    updated: frozenset[str]
    """Those that a function assigns after reading them, as it does a counter."""
    imports: tuple[tuple[str, str, str], ...]
    """For each import of one: its name here, the module as written, and its name there."""


@lru_cache(maxsize=256)
def hooked(source: bytes, file: str, module: str, names: frozenset[str]) -> Hooked:
    """Lines and columns stay those of the source."""
    inserter = _Inserter(module, names)
    tree = ast.fix_missing_locations(inserter.visit(ast.parse(source, file)))
    code = compile(tree, file, "exec", dont_inherit=True)
    return Hooked(
        code, frozenset(inserter.bound), frozenset(inserter.updated), (*inserter.imports,)
    )


class _Inserter(ast.NodeTransformer):
    """Puts the calls of the hook into a syntax tree."""

    def __init__(self, module: str, names: Collection[str]) -> None:
        self.bound: set[str] = set()
        self.updated: set[str] = set()
        self.imports: list[tuple[str, str, str]] = []
        self._module = module
        self._wanted = names
        self._names = set(names)
        """Those of the wanted names that are globals in the present scope."""
        self._read: set[str] | None = None
        """What the present function has read so far. None outside functions."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _SCOPES):
            return self._scope(node)
        return super().visit(node)

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if self._read is not None and isinstance(node.ctx, ast.Load):
            self._read.add(node.id)
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        self.generic_visit(node)
        return [node, *self._after(node, *node.targets)]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        if node.value is None:
            return [node]
        node.value = self.visit(node.value)
        return [node, *self._after(node, node.target)]

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if self._read is not None:
            self._read.update(_stored(node.target))
        return [node, *self._after(node, node.target)]

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        self.generic_visit(node)
        for statement in self._after(node, node.target):
            both = ast.Tuple([node, statement.value], ast.Load())
            return ast.copy_location(ast.Subscript(both, ast.Constant(1), ast.Load()), node)
        return node

    def visit_For(self, node: ast.For) -> ast.For:
        calls = self._after(node, node.target)
        self.generic_visit(node)
        node.body[:0] = calls
        return node

    def visit_With(self, node: ast.With) -> ast.With:
        calls = self._after(node, *filter(None, (item.optional_vars for item in node.items)))
        self.generic_visit(node)
        node.body[:0] = calls
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        source = "." * node.level + (node.module or "")
        calls = []
        for alias in node.names:
            for name in sorted(self._names):
                if name == (alias.asname or alias.name):
                    self.bound.add(name)
                    self.imports.append((name, source, alias.name))
                elif alias.name == "*":
                    self.imports.append((name, source, name))
                else:
                    continue
                calls.append(self._call(node, name, IMPORT))
        return [node, *calls]

    def _scope(self, node: _Scope) -> ast.AST:
        outer = self._names, self._read
        self._names = {name for name in _declared_global(node) if name in self._wanted}
        self._read = set()
        self.generic_visit(node)
        self._names, self._read = outer
        return node

    def _after(self, node: ast.stmt | ast.expr, *targets: ast.expr) -> list[ast.Expr]:
        names = sorted({name for each in targets for name in _stored(each)} & self._names)
        self.bound.update(names)
        if self._read is None:
            return [self._call(node, name, STATEMENT) for name in names]
        self.updated.update(self._read.intersection(names))
        return [self._call(node, name, IN_FUNCTION) for name in names if name not in self._read]

    def _call(self, place: ast.stmt | ast.expr, name: str, kind: str) -> ast.Expr:
        arguments: list[ast.expr] = [ast.Constant(each) for each in (self._module, name, kind)]
        call = ast.copy_location(ast.Call(ast.Name(HOOK, ast.Load()), arguments, []), place)
        return ast.copy_location(ast.Expr(call), place)


def _stored(target: ast.expr) -> Iterator[str]:
    for node in ast.walk(target):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _declared_global(scope: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Global):
            yield from node.names
        elif not isinstance(node, (ast.expr, *_SCOPES)):
            yield from _declared_global(node)
