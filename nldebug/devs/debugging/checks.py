"""Breakpoints' conditions, births and deaths, asked between steps."""

from collections.abc import Sequence

import numpy

from nldebug.debugger.target import Check, CheckHit, CheckResults
from nldebug.devs.debugging.expressions import Scope, UnknownName
from nldebug.devs.debugging.values import written
from nldebug.devs.kernel.structure import Node
from nldebug.errors import BadInput, Failure, HasEffects, NldebugError, Vanished

_TRUTH_VALUES = (bool, numpy.bool_)


def results_of(scope: Scope, checks: Sequence[Check], after_step: bool) -> CheckResults:
    found: dict[Check, CheckHit | NldebugError] = {}
    for check in checks:
        if check.changes is not None:
            continue
        try:
            if (causes := _causes(scope, check, after_step)) is not None:
                found[check] = CheckHit(tuple(node.path for node in causes), scope.parameters())
        except NldebugError as error:
            found[check] = error
    return found


def _causes(scope: Scope, check: Check, after_step: bool) -> list[Node] | None:
    """The models for which the check fires, if it is about any. None if it does not fire."""
    if check.event is not None:
        nodes = _born_or_dead(scope, check) if after_step else []
        if check.condition is not None:
            nodes = [node for node in nodes if _fires(scope, check, node)]
        return nodes or None
    if check.among is None:
        return [] if _fires(scope, check, None) else None
    nodes = [node for node in scope.members(check.among) if _fires(scope, check, node)]
    return nodes or None


def _born_or_dead(scope: Scope, check: Check) -> list[Node]:
    wanted = "added" if check.event == "birth" else "removed"
    nodes = [node for kind, node in scope.kernel.changes if kind == wanted]
    if not nodes:
        return []
    among = check.among or "atomics"
    named = [node for node in nodes if among in (node.path, node.path.partition(".")[2])]
    if named or not (among.isidentifier() or among.startswith("model.")):
        return named
    try:
        return scope.members(among, nodes)
    except HasEffects:
        raise
    except BadInput:
        return []  # The name of a model that does not exist yet.


def _fires(scope: Scope, check: Check, member: Node | None) -> bool:
    try:
        value = scope.value(str(check.condition), member)
    except UnknownName as error:  # It stood for something when the check was accepted.
        raise Vanished(Failure(str(error).partition(". ")[0] + ".")) from None
    if not isinstance(value, _TRUTH_VALUES):
        raise BadInput(f"`{check.condition}` gives {written(value)}, not True or False.")
    return bool(value) != check.assertion
