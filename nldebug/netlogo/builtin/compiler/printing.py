"""The text of an anonymous procedure, which NetLogo rebuilds from the tree, losing parentheses."""

from nldebug.netlogo.builtin.runtime.values import text
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node


def _concise(node: Node, version: int) -> str:
    """The unwritten inputs each leave a space."""
    body = node.args[0]
    syntax = (body.args[0] if body.op == nodes.COMMANDS else body).word.syntax
    after = syntax.minimum if syntax.result else syntax.default
    if version >= 7 and after != syntax.default:
        return f" ( {node.token.text}{' ' * after} ) "
    return " " * (1 + bool(syntax.left)) + node.token.text + " " * max(after, 1)


def printed(node: Node, version: int) -> str:
    if node.op == nodes.CONSTANT:
        return text(node.subject, True) if type(node.subject) is list else node.token.text
    if node.op == nodes.LAMBDA:
        if node.subject.heading is None:
            return _concise(node, version)
        body = node.args[0]
        inner = body.args if body.op == nodes.COMMANDS else [body]
        parts = [printed(part, version) for part in inner]
        return " ".join(filter(None, ["[", node.subject.heading, *parts, "]"]))
    args = [printed(arg, version) for arg in node.args]
    if node.op in (nodes.COMMANDS, nodes.BLOCK):
        return " ".join(["[", *args, "]"]) if node.token.kind == "[" else ""
    if node.op in ("let", "set") and node.subject:
        args = [f"[{' '.join(args[:-1])}]", args[-1]]
    args.insert(bool(args and node.word.syntax.left), node.token.text)
    unusual = node.type and node.op != nodes.LOCAL and node.word.syntax.variadic
    if version >= 7 and unusual and len(node.args) != node.word.syntax.default:
        args = ["(", *args, ")"]
    return " ".join(filter(None, args))
