"""Python expressions, asked of a kernel between its steps."""

import ast
import builtins
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from types import CodeType, GeneratorType
from typing import Any

from nldebug.devs.debugging import views
from nldebug.devs.debugging.failures import MODEL_FAULTS, failure_of
from nldebug.devs.debugging.values import plain
from nldebug.devs.effects.guard import Guard
from nldebug.devs.effects.hooks import HOOKS, passive
from nldebug.devs.effects.instrumenting import (
    PLACEHOLDER,
    Instrumenter,
    compile_with,
    hook,
    is_hook,
)
from nldebug.devs.kernel.messages import IMMUTABLE, duplicate
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.kernel.structure import INFINITY, DEVSException, Node, Port
from nldebug.errors import BadInput, Failure, ModelError, NldebugError, Vanished

PARAMETERS = ("time", "model", "transitioned", "outputs", "inputs")


_BUILT_IN = vars(builtins)
_READS = ("__part__", "__present__")


class UnknownName(BadInput):
    """An expression uses a name that stands for nothing."""


class _CheckedReads(ast.NodeTransformer):
    """Reads go through `_part` and `_present`."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and not is_hook(node):
            owner_and_name: list[ast.expr] = [node.value, ast.Constant(node.attr)]
            return ast.Call(ast.Name("__part__", ast.Load()), owner_and_name, [])
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            return ast.Call(ast.Name("__present__", ast.Load()), [node], [])
        return node


class _Operands(ast.NodeTransformer):
    """Marks the values of an expression to which an operator, or a test, may be applied."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", "") in _READS:
            self._visit_owner(node)
            node.args.append(ast.Constant(PLACEHOLDER))
            return node
        if is_hook(node.func):
            self._visit_owner(node)
            return node
        if _is_length(node):  # It runs no operator of the items.
            node.args = [hook("source", node.args[0])]
            self._visit_owner(node.args[0])
            return node
        self.generic_visit(node)
        return hook("operand", node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return hook("operand", node) if isinstance(node.ctx, ast.Load) else node

    def _visit_owner(self, call: Any) -> None:
        """The first argument is only looked into, so `model.queue.state` costs no more."""
        owner = call.args[0]
        if isinstance(owner, ast.Call) and getattr(owner.func, "id", "") in _READS:
            self._visit_owner(owner)
        elif not isinstance(owner, ast.Name):
            call.args[0] = self.visit(owner)


def _is_length(call: Any) -> bool:
    if not isinstance(call.func, ast.Call) or len(call.args) != 1:
        return False
    is_starred = isinstance(call.args[0], ast.Starred)
    return getattr(call.func.args[0], "id", "") == "len" and not is_starred


def _part(owner: Any, name: str, hooks: Any = None) -> Any:
    """An attribute, or else what `inspect` shows as one: a child, or an item of a dictionary."""
    try:
        value = getattr(owner, name)
    except AttributeError:
        if isinstance(owner, dict) and name in owner:
            value = owner[name]
        elif isinstance(owner, BaseDEVS) and name in (children := owner._devs.children or {}):
            value = children[name].model
        else:
            raise
    return value if type(value) in IMMUTABLE else _present(value, hooks)


def _present(value: Any, hooks: Any = None) -> Any:
    """An attribute may still refer to a removed component, which must not pass for a live one.

    The hooks are given if the value is an operand.
    """
    if isinstance(value, BaseDEVS):
        if value._devs.kernel is None and value._devs.parent:
            raise Vanished(Failure(f"{value._devs.path} has been removed."))
    elif type(value) is Port and value not in value.node.ports:
        raise Vanished(Failure(f"Port {value.path} has been removed."))
    return value if hooks is None else hooks.operand(value)


def parse(text: str, mode: str) -> Any:
    try:
        tree = ast.parse(text.strip(), "<expression>", mode)
        compile(tree, "<expression>", mode)  # type: ignore[call-overload]
    except (SyntaxError, ValueError) as error:
        raise BadInput(f"`{text}` is not valid Python: {getattr(error, 'msg', error)}.") from None
    return tree


def names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


class Expression:
    """A parsed expression, with its names and its code for each kind of hooks."""

    def __init__(self, text: str) -> None:
        self.tree = parse(text, "eval")
        self.names = names_in(self.tree)
        nodes = list(ast.walk(self.tree))
        bound = {n.arg for n in nodes if isinstance(n, ast.arg)}
        bound |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        self.free = self.names - bound
        self.attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        self.quoted = f"`{text}`"
        self._text = text
        self._codes: dict[object, CodeType] = {}
        arguments = {each for n in nodes if isinstance(n, ast.Call) for each in n.args}
        arguments |= {n.value for n in nodes if isinstance(n, ast.keyword)}
        deferred = (n for n in nodes if isinstance(n, ast.GeneratorExp | ast.Lambda))
        self.may_give_code = not arguments.issuperset(deferred)

    def code(self, hooks: object) -> CodeType:
        if hooks not in self._codes:
            tree = _CheckedReads().visit(Instrumenter().visit(parse(self._text, "eval")))
            self._codes[hooks] = compile_with(
                hooks, _Operands().visit(tree), "<expression>", "eval"
            )
        return self._codes[hooks]

    @cached_property
    def code_without_hooks(self) -> CodeType:
        """For a god event, which may leave a function of this code in the model."""
        guarded = ast.fix_missing_locations(_CheckedReads().visit(parse(self._text, "eval")))
        return compile(guarded, "<expression>", "eval")


@passive
class _Names(list[str]):
    """Full names, among which a model, or its name below the root, can be looked for too."""

    root = ""

    def __contains__(self, item: object) -> bool:
        name = item._devs.path if isinstance(item, BaseDEVS) else item
        return super().__contains__(name) or super().__contains__(f"{self.root}.{name}")


@passive
class _Messages(dict[str, Any]):
    """By model and port. What exists but was silent in this step has no messages."""

    silent: Callable[[Any], Any]

    def __missing__(self, key: Any) -> Any:
        return self.silent(key)


def _kept(value: Any) -> Any:
    if isinstance(value, _Names | _Messages):
        value = list(value) if isinstance(value, list) else {k: {**v} for k, v in value.items()}
    if isinstance(value, GeneratorType) and value.gi_code.co_filename == "<expression>":
        value = iter(list(value))  # It must not run once nothing watches it.
    with suppress(DEVSException):
        return duplicate(value)
    return value


class Scope:
    """The names that expressions see: the model file's globals, and the five parameters."""

    def __init__(
        self,
        kernel: Kernel,
        names: dict[str, Any],
        compiled: Callable[[str], Expression],
        guard: Guard,
    ) -> None:
        self.guard = guard
        self._basics = {
            "__builtins__": names["__builtins__"],
            "__part__": _part,
            "__present__": _present,
        }
        self.kernel = kernel
        self.globals = names
        self._compiled = compiled
        self._providers: dict[str, Callable[[], Any]] = {
            "time": lambda: kernel.scheduler.now,
            "model": lambda: kernel.root.model,
            "transitioned": self._transitioned,
            "outputs": lambda: self._messages(0),
            "inputs": lambda: self._messages(1),
            "atomics": lambda: [node.model for node in kernel.atomics],
            "find": lambda: self.find,
            "INFINITY": lambda: INFINITY,
        }

    def words(self) -> list[str]:
        return [*self._providers, *(name for name in self.globals if name[0] != "_")]

    def namespace(self, wanted: Iterable[str], member: Node | None = None) -> dict[str, Any]:
        space = self._basics.copy()
        for name in wanted:
            if name in self._providers:
                space[name] = self._providers[name]()
            elif name in self.globals:
                space[name] = self.globals[name]
            elif name not in _BUILT_IN and (node := views.locate(self.kernel, name)):
                space[name] = node.model
        if member is not None:
            space |= {"self": member.model, "state": getattr(member.model, "state", None)}
        return space

    def refuse_unknown(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            is_known = name in self._providers or name in self.globals or name in vars(builtins)
            if not is_known and views.locate(self.kernel, name) is None:
                raise self._unknown(name)

    def _unknown(self, name: str) -> BadInput:
        root = self.kernel.root
        close = get_close_matches(name, [*self.words(), *islice(root.children or (), 1000)], 1)
        return UnknownName(
            f"Nothing is named {name}. "
            + "".join(f"Did you mean {each}? " for each in close)
            + "Start from time, model, transitioned, outputs, inputs, atomics, find(name), "
            "or the name of the root or of one of its children."
        )

    def value(self, text: str, member: Node | None = None) -> Any:
        """Raises HasEffects if it changes the model, unless it is part of a single look."""
        expression = self._compiled(text)
        try:
            return self.guard.evaluate(expression, self.namespace(expression.names, member))
        except NldebugError:
            raise
        except NameError as error:
            if not (failure := failure_of(error)).stack:
                raise self._unknown(str(error.name)) from None
            raise ModelError(failure) from None
        except (AttributeError, LookupError) as error:
            raise Vanished(failure_of(error)) from None
        except MODEL_FAULTS as error:
            raise ModelError(failure_of(error)) from None

    def kept_value(self, text: str, *, once: bool) -> Any:
        """A value that later steps leave alone, and so does undoing the expression's changes."""
        if once:
            return self.guard.show(lambda: _kept(self.value(text)), f"`{text}`")
        value = self.value(text)
        return value if type(value) in IMMUTABLE else self.guard.show(lambda: _kept(value))

    def find(self, name: Any) -> Any:
        return self.node(name).model

    def node(self, name: Any) -> Node:
        node = name._devs if isinstance(name, BaseDEVS) else views.locate(self.kernel, str(name))
        if node is None:
            raise Vanished(Failure(f"There is no model named {name}."))
        return node

    def groups(self) -> list[str]:
        kinds = dict.fromkeys(type(node.model).__name__ for node in self.kernel.atomics)
        return ["atomics", "coupled", *kinds]

    def members(self, group: str, nodes: Iterable[Node] | None = None) -> list[Node]:
        """The models of a group: a name, a class, or an expression that gives models."""
        pool = self.kernel.root.walk() if nodes is None else nodes
        if group in ("atomics", "coupled"):
            return [node for node in pool if (node.children is None) == (group == "atomics")]
        if (named := views.locate(self.kernel, group)) is not None:
            return [node for node in pool if node is named] if nodes is not None else [named]
        if group.isidentifier() and group not in self._providers:
            of_class = [n for n in pool if any(c.__name__ == group for c in type(n.model).__mro__)]
            if of_class or isinstance(self.globals.get(group), type) or group in self.groups():
                return of_class
        value = self.value(group)
        if isinstance(value, str):
            value = self.node(value).model
        models = [value]
        if isinstance(value, Iterable):
            models = self.guard.run(lambda: list(HOOKS.source(value)), f"`{group}`", (), once=False)
        if not all(isinstance(each, BaseDEVS) for each in models):
            raise BadInput(f"`{group}` is neither a model nor a group of models. Try print.")
        chosen = {each._devs: None for each in models}
        return [*chosen] if nodes is None else [node for node in nodes if node in chosen]

    def parameters(self) -> dict[str, Any]:
        return self.guard.show(
            lambda: {name: plain(self._providers[name](), False) for name in PARAMETERS}
        )

    def _transitioned(self) -> _Names:
        names = _Names(views.paths(self.kernel, self.kernel.transitioning))
        names.root = self.kernel.root.path
        return names

    def _messages(self, direction: int) -> _Messages:
        bags = (self.kernel.record or self.kernel.messages())[direction]
        by_name = views.messages(self.kernel, bags)

        def of_model(node: Node) -> _Messages:
            def of_port(key: Any) -> Any:
                name = key.name if isinstance(key, Port) else key
                if all(port.name != name for port in node.ports):
                    raise Vanished(Failure(f"{node.path} has no port named {name}."))
                return by_port.get(name, None if self.kernel.classic else [])

            by_port = _Messages(by_name.get(node.path, {}))
            by_port.silent = of_port
            return by_port

        by_model = _Messages({n.path: of_model(n) for n in bags if n.path in by_name})
        by_model.silent = lambda key: of_model(self.node(key))
        return by_model
