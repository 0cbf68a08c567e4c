"""The digests that have no prefix, computed as Python 3.11 computed them for its replay files."""

import ast
import random
from collections import Counter, OrderedDict, defaultdict, namedtuple
from collections.abc import Collection
from functools import cache, lru_cache, partial
from itertools import count, cycle, repeat
from operator import itemgetter
from types import BuiltinFunctionType, FunctionType, GeneratorType, MethodType, SimpleNamespace
from typing import Any

import numpy

from nldebug.devs.history.digests import UNNUMBERED, Digest, without_empty_dict
from nldebug.devs.history.global_names import names_in_functions
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.kernel.iterators import REDUCERS, cycle_state
from nldebug.devs.kernel.messages import IMMUTABLE
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.loading.imports import is_models_own

_ITERATORS = (
    count,
    cycle,
    repeat,
    GeneratorType,
    type(iter([0])),
    type(iter((0,))),
    type(iter("")),
)
_GENERATORS = (
    random.Random,
    random.Random.__base__,
    numpy.random.Generator,
    numpy.random.RandomState,
    numpy.random.BitGenerator,
    numpy.random.PCG64,
    numpy.random.MT19937,
    numpy.random.SeedSequence,
)
_CONTAINERS = (object, tuple, list, dict, Counter, OrderedDict, defaultdict, SimpleNamespace)
_CALLABLES = (MethodType, BuiltinFunctionType, partial, itemgetter, type(cache(id)))
_UNCHANGED = frozenset(
    {*_ITERATORS, *_GENERATORS, *_CONTAINERS, *_CALLABLES, BaseException, Exception}
)
"""Types whose recipe here is known to be the one that they had then."""


class LegacyDigest(Digest):
    """Numbers every object, and takes each by its own recipe for pickling."""

    def __init__(self, kernel: Kernel, hidden_state: HiddenState, randomness: Any) -> None:
        self.doubt: str | None = None
        """Why the same state may have had another digest, in words that complete "The model …"."""
        files = [path for path in hidden_state.modules.files.hashes() if path.suffix == ".py"]
        if len(files) > len(hidden_state.sources()):
            self.doubt = "imports one of its files while it runs"
        super().__init__(kernel, hidden_state, randomness)

    def _global_names(self) -> Collection[str]:
        return set().union(*map(_names_on_311, self._hidden_state.sources()))

    def _finish(self, text: str) -> str:
        return self._hash(text)

    def _token(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return hex(value)
        if kind in IMMUTABLE or kind is tuple or issubclass(kind, UNNUMBERED):
            return super()._token(value)
        return self._tokens.get(id(value)) or self._number(value)

    def _held(self, holder: Any) -> tuple[Any, ...]:
        if isinstance(holder, FunctionType) and self._hidden_state.held(holder) is not None:
            file = holder.__code__.co_filename
            is_known = file.startswith("<") or file == namedtuple.__code__.co_filename
            if not (is_known or self._hidden_state.is_modellers(holder) or _is_ours(holder)):
                self.doubt = f"holds {holder.__qualname__}, which a library made"
        label, *held = super()._held(holder)
        return (None if isinstance(holder, property) else label), *held  # It had no name then.

    def _recipe(self, value: Any) -> Any:
        kind = type(value)
        for base in kind.__mro__:
            if not (base in _UNCHANGED or is_models_own(base) or _is_ours(base) or _is_bare(base)):
                self.doubt = f"holds a {kind.__name__}"
        if kind is cycle:
            return self._cycle_recipe(value)
        if kind in REDUCERS:
            return REDUCERS[kind](value)
        return value.__reduce_ex__(4)

    def _cycle_recipe(self, value: cycle[Any]) -> Any:
        source, saved, index = cycle_state(value)
        if source is not None:
            return cycle, (source,), (saved, False)
        if index == 0:  # A copy stood at the end of its items, and the original at their start.
            self.doubt = "holds a cycle"
        position: Any = iter(saved)
        position.__setstate__(index)
        return cycle, (position,), (saved, True)

    def _from_recipe(
        self, value: Any, function: Any, arguments: Any, state: Any, items: list[Any]
    ) -> tuple[Any, ...]:
        if function is iter and state is None:  # Once at its end, its copy was of another type.
            self.doubt = f"holds a {type(value).__name__}"
        if isinstance(value, partial | BaseException):
            state = without_empty_dict(state)
        return type(value), arguments, (*state.items(),) if type(state) is dict else state, *items

    def _unnumbered_token(self, value: Any, deep: bool = True) -> str:
        return self._summary(value, deep)


def _is_ours(definition: Any) -> bool:
    return str(definition.__module__).startswith("nldebug.")


def _is_bare(base: type) -> bool:
    """A base class that adds nothing to an object's state."""
    return base.__module__ in ("abc", "typing") and base.__name__ in ("ABC", "Generic", "Protocol")


@lru_cache(maxsize=64)
def _names_on_311(source: bytes) -> set[str]:
    tree = ast.parse(source)
    evaluates_annotations = not any(
        isinstance(node, ast.ImportFrom)
        and node.module == "__future__"
        and any(alias.name == "annotations" for alias in node.names)
        for node in tree.body
    )
    return names_in_functions(ast.fix_missing_locations(_As311(evaluates_annotations).visit(tree)))


class _As311(ast.NodeTransformer):
    """Moves names to the scopes where Python 3.11 compiled them.

    A comprehension was a function of its own, and an annotation was evaluated where it stood.
    """

    def __init__(self, evaluates_annotations: bool) -> None:
        self._evaluates_annotations = evaluates_annotations
        self._in_function = False

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp) -> ast.AST:
        self.generic_visit(node)
        return ast.GeneratorExp(node.elt, node.generators)

    visit_SetComp = visit_ListComp

    def visit_DictComp(self, node: Any) -> ast.AST:
        self.generic_visit(node)
        pair = [part for part in (node.key, node.value) if part is not None]
        return ast.GeneratorExp(ast.Tuple(pair, ast.Load()), node.generators)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> list[ast.stmt]:
        annotations = [node.returns]
        node.returns = None
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                annotations.append(argument.annotation)
                argument.annotation = None
        self._visit_scope(node, is_function=True)
        return [*self._evaluated(annotations), node]

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self._visit_scope(node, is_function=False)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if self._in_function:
            return [node]
        evaluated = self._evaluated([node.annotation])
        node.annotation = ast.Constant(None)
        return [node, *evaluated]

    def _visit_scope(self, node: ast.AST, *, is_function: bool) -> None:
        outer = self._in_function
        self._in_function = is_function
        self.generic_visit(node)
        self._in_function = outer

    def _evaluated(self, annotations: list[ast.expr | None]) -> list[ast.stmt]:
        if not self._evaluates_annotations:
            return []
        return [ast.Expr(each) for each in annotations if each is not None]
