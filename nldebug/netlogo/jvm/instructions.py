"""NetLogo's compiled instructions, and ones of our own that call Python.

A procedure is an array of commands. Each holds the index of the next, and a tree of reporters. The
code generator replaces most with Java classes of their own, but keeps the plain original.
"""

from collections.abc import Callable, Iterator
from typing import Any

import jpype

from nldebug.errors import Halted
from nldebug.netlogo.jvm.machine import java, member, scala_list, scala_object


def plain(instruction: Any) -> Any:
    is_generated = isinstance(instruction, java("org.nlogo.generate.GeneratedInstruction"))
    return instruction.original() if is_generated else instruction


def kind(instruction: Any) -> str:
    return str(plain(instruction).getClass().getSimpleName())


def word(instruction: Any) -> str:
    token = instruction.token()
    return str(token.text()).lower() if token else ""


def rebuilt(instruction: Any, replace: Callable[[Any], Any]) -> Any:
    """The plain form of a whole tree, each part of it passed through `replace`, leaves first."""

    def rebuild(part: Any) -> Any:
        node = plain(part)
        for index, argument in enumerate(list(node.args)):
            node.args[index] = rebuild(argument)
        return replace(node)

    return as_if_generated(rebuild(instruction))


def as_if_generated(node: Any) -> Any:
    """A plain tree, changed so that it gives the values that generated code would.

    The generator chooses among a primitive's methods by the types of its inputs. Of one primitive
    they disagree: NetLogo 7's `<breeds>-on` keeps repeats only for what is known to be an agentset.
    """
    if isinstance(node, java("org.nlogo.generate.GeneratedInstruction")):
        return node
    keeps_repeats = kind(node) == "_breedon" and _chosen_method(node) == "report_2"
    for index, argument in enumerate(list(node.args)):
        node.args[index] = as_if_generated(argument)
    if not keeps_repeats:
        return node
    reporter = python_reporter(lambda inputs, context: node.report_2(context, *inputs), node.args)
    return in_place_of(node, reporter, member(node, "workspace"))


def _chosen_method(reporter: Any) -> str:
    selector = scala_object("org.nlogo.generate.MethodSelector")
    return str(selector.select(reporter, java("java.lang.Object").class_, False).get().getName())


def with_blocks(procedure: Any) -> Iterator[Any]:
    """A procedure, and the anonymous commands in it, which are procedures of their own."""
    yield procedure
    for child in scala_list(procedure.children()):
        yield from with_blocks(child)


def in_place_of(original: Any, instruction: Any, workspace: Any) -> Any:
    """A new instruction made ready to run, with the source position of the one that it serves."""
    getattr(instruction, "token_$eq")(original.token())
    for end in ("storedSourceStartPosition", "storedSourceEndPosition"):
        getattr(instruction, f"{end}_$eq")(getattr(original, end)())
    instruction.init(workspace)
    return instruction


def jump(address: int) -> Any:
    command = java("org.nlogo.prim._goto")()
    command.offset = address
    return command


def python_command(perform: Callable[[Any], None], then: int) -> Any:
    """A command that calls a function with the running context, and goes on at an address."""
    proxy = _proxy("Command", "perform", lambda _, context: perform(context))
    command = java("org.nlogo.prim._extern")(proxy)
    command.offset = then
    return command


def python_reporter(report: Callable[[Any, Any], Any], inputs: Any) -> Any:
    """A reporter that calls a function with its inputs' values and the running context."""
    proxy = _proxy("Reporter", "report", lambda given, at: report([a.get() for a in given], at))
    reporter = java("org.nlogo.prim._externreport")(proxy)
    reporter.args = inputs
    return reporter


def _proxy(interface: str, method: str, call: Callable[[Any, Any], Any]) -> Any:
    def called(arguments: Any, extension_context: Any) -> Any:
        try:
            return call(arguments, extension_context.nvmContext())
        except Halted:
            raise java("org.nlogo.nvm.HaltException")(True) from None

    methods = {method: called, "getSyntax": lambda: None}
    return jpype.JProxy(f"org.nlogo.api.{interface}", dict=methods)
