"""The text of an anonymous procedure, which NetLogo rebuilds from the tree without parentheses."""

from nldebug.netlogo.builtin.runtime.values import text
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node


def printed(node: Node) -> str:
    if node.op == nodes.CONSTANT:
        return text(node.subject, True) if type(node.subject) is list else node.token.text
    if node.op == nodes.LAMBDA:
        if node.subject.heading is None:
            return node.token.text
        body = node.args[0]
        parts = map(printed, body.args if body.op == nodes.COMMANDS else [body])
        return " ".join(filter(None, ["[", node.subject.heading, *parts, "]"]))
    args = [printed(arg) for arg in node.args]
    if node.op in (nodes.COMMANDS, nodes.BLOCK):
        return " ".join(["[", *args, "]"]) if node.token.kind == "[" else ""
    if node.op in ("let", "set") and node.subject:
        args = [f"[{' '.join(args[:-1])}]", args[-1]]
    args.insert(bool(args and node.word.syntax.left), node.token.text)
    return " ".join(filter(None, args))
