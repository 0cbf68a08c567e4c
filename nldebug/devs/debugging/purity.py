"""Whether an expression could change the model. Calls are judged by the name of what they call."""

import ast
from collections.abc import Iterable

_MUTATORS = frozenset(
    """append appendleft extend extendleft insert remove pop popleft popitem clear sort reverse
    rotate add discard update setdefault put fill shuffle heappush heappop setattr delattr exec
    eval __setattr__ __setitem__ __delitem__ intTransition extTransition confTransition
    modelTransition addSubModel removeSubModel connectPorts disconnectPorts addPort addInPort
    addOutPort removePort""".split()
)
_HARMLESS = frozenset(
    "abs all any bool float int isinstance len max min round set sorted sum".split()
)


def writers(sources: Iterable[bytes]) -> set[str]:
    """The names of functions that change something outside themselves, directly or not."""
    found = set(_MUTATORS)
    calls: dict[str, set[str]] = {}
    for source in sources:
        for function in ast.walk(ast.parse(source)):
            if isinstance(function, ast.FunctionDef):
                nodes = list(ast.walk(function))
                own = {n.id for n in nodes if isinstance(n, ast.Name) and _is_written(n)}
                outer = [n for n in nodes if _base(n) not in own]
                if any(isinstance(n, ast.Global) or _is_written(n) for n in outer):
                    found.add(function.name)
                calls.setdefault(function.name, set()).update(_called(outer))
    while more := {name for name in calls.keys() - found if calls[name] & found}:
        found |= more
    return found


def effect(tree: ast.AST, writing: set[str]) -> str | None:
    """The first thing in the expression that could change the model."""
    nodes = list(ast.walk(tree))
    if any(isinstance(node, ast.NamedExpr) for node in nodes):
        return ":="
    return next((name for name in _called(nodes) if name in writing), None)


def may_draw(tree: ast.AST) -> bool:
    """Whether it calls anything that could use random numbers."""
    return not _HARMLESS.issuperset(_called(ast.walk(tree)))


def _called(nodes: Iterable[ast.AST]) -> list[str]:
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    return [getattr(each, "attr", None) or getattr(each, "id", "") for each in functions]


def _is_written(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _base(node: ast.AST) -> str | None:
    """The variable at the start of `a.b[c].d()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None
