"""Which kinds of agent can run each piece of code, and where `stop` and `report` may stand."""

from collections import OrderedDict
from collections.abc import Sequence

from nldebug.netlogo.builtin import types
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.lexer import CompileError
from nldebug.netlogo.builtin.syntax.nodes import Node, Procedure
from nldebug.netlogo.builtin.types import AGENT, ANYONE, KIND_NAMES, with_article

STOP_IN_REPORTER = "STOP is not allowed inside TO-REPORT."
REPORT_IN_COMMAND = "REPORT can only be used inside TO-REPORT."
REPORT_IN_BLOCK = "REPORT must be immediately inside a TO-REPORT."


def check_procedures(procedures: Sequence[Procedure], agents: int = ANYONE) -> None:
    for procedure in procedures:
        _check_exits(procedure.body, procedure.is_reporter, "procedure")
    callers: dict[Procedure, list[Procedure]] = {procedure: [] for procedure in procedures}
    for procedure in procedures:
        for node in (node for statement in procedure.body for node in statement.walk()):
            if node.op == nodes.CALL and node.subject in callers:
                callers[node.subject].append(procedure)
    stale = OrderedDict.fromkeys(reversed(procedures))
    while stale:
        procedure = stale.popitem(last=False)[0]
        allowed = agents
        for statement in procedure.body:
            allowed = _narrow(statement, allowed)
        if allowed != procedure.agents:
            procedure.agents = allowed
            stale |= dict.fromkeys(callers[procedure])


def _check_exits(body: Sequence[Node], in_reporter: bool, within: str) -> None:
    for node in body:
        if node.op == "stop" and in_reporter and within == "procedure":
            raise CompileError(STOP_IN_REPORTER, node.token)
        if (
            node.op == "report"
            and within != "lambda"
            and not (in_reporter and within == "procedure")
        ):
            raise CompileError(REPORT_IN_BLOCK if in_reporter else REPORT_IN_COMMAND, node.token)
        if node.args:
            own_turn = not node.type and node.word.syntax.own_turn
            inner = "block" if own_turn else within
            if node.op == nodes.LAMBDA:
                inner = "lambda"
            _check_exits(node.args, in_reporter, inner)


def _kinds(agents: int) -> str:
    return "/".join(name for kind, name in KIND_NAMES.items() if agents & kind)


def _reported_agents(node: Node) -> int:
    kinds = node.type & AGENT or types.members_of(node.type)
    if node.op in (nodes.LOCAL, nodes.VARIABLE) or not types.within(
        node.type, AGENT | types.AGENTSET
    ):
        return AGENT
    if kinds in KIND_NAMES:
        return kinds
    return _reported_agents(node.args[0]) if kinds == AGENT and node.args else AGENT


def _narrow(node: Node, allowed: int) -> int:
    """Those of the allowed agents that can also run this node."""
    if node.op in (nodes.CONSTANT, nodes.LOCAL):
        return allowed
    if node.op == nodes.LAMBDA:
        node.agents = _narrow(node.args[0], ANYONE)
        return allowed
    if node.op in (nodes.COMMANDS, nodes.BLOCK):
        for arg in node.args:
            allowed = _narrow(arg, allowed)
        return allowed
    syntax = node.word.syntax
    needed = node.subject.agents if node.op == nodes.CALL else syntax.agents
    if not allowed & needed:
        name = node.token.name
        raise CompileError(
            f"You can't use {name} in {with_article(_kinds(allowed))} context, "
            f"because {name} is {_kinds(needed)}-only.",
            node.token,
        )
    allowed &= needed
    is_reference = bool(syntax.right) and syntax.right[0] == types.REFERENCE
    for arg in node.args[is_reference:]:
        if syntax.block_agents and arg.op in (nodes.COMMANDS, nodes.BLOCK):
            runners = syntax.block_agents
            arg.agents = _narrow(arg, _reported_agents(node.args[0]) if runners < 0 else runners)
        else:
            allowed = _narrow(arg, allowed)
    node.agents = allowed
    return allowed
