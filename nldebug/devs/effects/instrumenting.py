"""Copies of code that report, through hooks, each object that they are about to put at risk."""

import ast
import dis
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

from nldebug.devs.history.global_names import nested_code

PLACEHOLDER = "\0hooks"
"""Stands for the hooks in a syntax tree. As a constant, they need no name in the model's scope."""


@dataclass(frozen=True)
class Instrumented:
    """The copy of a function's code, and what it may do that no hook reports."""

    code: CodeType
    names: frozenset[str]
    """Among them, every attribute that it reads or sets."""
    sets_globals: bool
    sets_cells: bool


def hook(name: str, node: ast.expr) -> ast.expr:
    """A call of a hook, which gives what is to be used in place of the node's value."""
    function = ast.Attribute(ast.Constant(PLACEHOLDER), name, ast.Load())
    return ast.copy_location(ast.Call(function, [node], []), node)


def is_hook(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and getattr(node.value, "value", None) == PLACEHOLDER


def compile_with(hooks: object, tree: Any, file: str, mode: str) -> CodeType:
    code = compile(ast.fix_missing_locations(tree), file, mode, dont_inherit=True)
    return _bound(code, hooks)


@lru_cache(maxsize=64)
def instrument_file(hooks: object, file: str, source: bytes) -> dict[CodeType, Instrumented]:
    """The copy of each function in a file, by the function's own code."""
    originals = _by_position(compile(source, file, "exec", dont_inherit=True))
    copies = _by_position(
        compile_with(hooks, Instrumenter().visit(ast.parse(source)), file, "exec")
    )
    return {
        original: _described(copies[position])
        for position, original in originals.items()
        if position in copies and copies[position].co_freevars == original.co_freevars
    }


class Instrumenter(ast.NodeTransformer):
    """Adds the hooks. Operators need none, as a model's own are instrumented functions too."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.Call():
                node.func = hook("callee", node.func)
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                node.value = hook("owner", node.value)
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                node.value = hook("owner", node.value)
            case ast.Subscript() | ast.Starred(ctx=ast.Load()) | ast.YieldFrom():
                node.value = hook("source", node.value)
            case ast.For() | ast.comprehension():
                node.iter = hook("source", node.iter)
            case ast.Compare():
                node.comparators = list(map(_searched, node.ops, node.comparators, strict=True))
            case ast.Assign() if any(map(_unpacks, node.targets)):
                node.value = hook("source", node.value)
            case ast.BinOp(ast.Constant(str()), ast.Mod()):
                node.right = hook("source", node.right)
            case ast.withitem():
                node.context_expr = hook("owner", node.context_expr)
            case ast.Match():
                node.subject = hook("subject", node.subject)
            case ast.Set() | ast.SetComp():
                return hook("new", node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        """`a += b` may change the value of `a` in place, as well as the owner of `a`."""
        self.generic_visit(node)
        node.value = hook("source", node.value)
        if isinstance(node.target, ast.Name):
            value = ast.copy_location(ast.Name(node.target.id, ast.Load()), node)
            return [ast.copy_location(ast.Expr(hook("owner", value)), node), node]
        node.target.value = hook("in_place", node.target.value)
        return [node]

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern can hold no call."""
        node.guard = node.guard and self.visit(node.guard)
        node.body = self.visit(ast.Module(node.body, [])).body
        return node


def _unpacks(target: ast.expr) -> bool:
    is_slice = isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice)
    return is_slice or isinstance(target, ast.Tuple | ast.List)


def _searched(operator: ast.cmpop, right: ast.expr) -> ast.expr:
    return hook("source", right) if isinstance(operator, ast.In | ast.NotIn) else right


def _bound(code: CodeType, hooks: object) -> CodeType:
    def bind(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _bound(constant, hooks)
        return hooks if isinstance(constant, str) and constant == PLACEHOLDER else constant

    # The extra constant marks the copies that needed no hook.
    return code.replace(co_consts=(*map(bind, code.co_consts), hooks))


def _by_position(module: CodeType) -> dict[tuple[str, int, int], CodeType]:
    found = {}
    earlier: Counter[tuple[str, int]] = Counter()
    for code in dict.fromkeys(nested_code(module)):
        line = code.co_qualname, code.co_firstlineno
        found[*line, earlier[line]] = code
        earlier[line] += 1
    return found


def _described(code: CodeType) -> Instrumented:
    codes = [code, *nested_code(code)]
    operations = {each.opname for inner in codes for each in dis.get_instructions(inner)}
    return Instrumented(
        code,
        names=frozenset(name for inner in codes for name in inner.co_names),
        sets_globals=not operations.isdisjoint({"STORE_GLOBAL", "DELETE_GLOBAL"}),
        sets_cells=not operations.isdisjoint({"STORE_DEREF", "DELETE_DEREF"}),
    )
