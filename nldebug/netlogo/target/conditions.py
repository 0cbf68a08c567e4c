"""Breakpoints and assertions as NetLogo code.

Each check has a guard, which the engine evaluates after every step without leaving its loop.
Only when a guard is triggered does `evaluate` look closer and find out who caused it.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

from nldebug.debugger.target import Check, CheckHit
from nldebug.errors import Absent, BadInput, ModelError, NldebugError, Vanished
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.language.lexer import terms
from nldebug.netlogo.language.purity import Purity
from nldebug.netlogo.language.values import Agent, AgentSet, Kind, ValueHandle, written
from nldebug.netlogo.slices import SAVED_VALUE, Guard

_AGENT_IS_GONE = re.compile(r"but got NOBODY instead|^That .* is dead|does not own variable")
_EACH = "__nldebug-each"


@dataclass(frozen=True)
class CompiledCheck:
    """A check that is known to compile, with the guard that the engine evaluates for it."""

    check: Check
    guard: Guard
    members: str = ""
    """A reporter for the agentset that the check is about."""


def compile_check(check: Check, engine: Engine, purity: Purity) -> CompiledCheck:
    """Raises BadInput unless the check compiles and can change nothing."""
    is_unconditional = check.event and check.condition is None
    if not (is_unconditional or (check.condition or "").strip()):
        raise BadInput("The condition is empty.")
    if check.event:
        compiled = _about_event(check, *_members(check.among or "turtles", engine, purity))
        if check.condition:
            engine.compile(f"any? {compiled.members} with [{_trigger(check)}]", reporter=True)
    elif check.among is not None:
        members, _ = _members(check.among, engine, purity)
        compiled = CompiledCheck(check, Guard(f"any? {members} with [{_trigger(check)}]"), members)
    else:
        _compile_for_observer(check, engine)
        compiled = CompiledCheck(check, Guard(_trigger(check)))
    engine.compile(compiled.guard.condition, reporter=True, parameters=[SAVED_VALUE])
    purity.require_pure(check.condition or "")
    return compiled


def evaluate(
    compiled: CompiledCheck, engine: Engine, saved_value: ValueHandle | None
) -> CheckHit | NldebugError | None:
    try:
        if compiled.check.event:
            if saved_value is None and compiled.check.condition:
                with suppress(ModelError):  # It may have an answer only for those to come.
                    _among(compiled, engine)  # This refuses what is neither true nor false.
            names = _born_or_dead(compiled, engine, saved_value) if saved_value else []
            return CheckHit(tuple(names)) if names else None
        return (
            _among(compiled, engine) if compiled.members else _as_observer(compiled.check, engine)
        )
    except ModelError as error:
        return classified(error)
    except BadInput as error:
        return error


def classified(error: ModelError) -> ModelError:
    return Vanished(error.failure) if _AGENT_IS_GONE.search(error.failure.message) else error


def grouped(code: str) -> str:
    """In parentheses, which a comment at its end cannot swallow."""
    return f"({code}\n)"


def _compile_for_observer(check: Check, engine: Engine) -> None:
    """A condition on an agent's own variables is refused with the way to write it."""
    condition = str(check.condition)
    try:
        engine.compile(condition, reporter=True)
    except BadInput as error:
        for group in ("patches", "turtles", "links"):
            with suppress(BadInput):
                engine.compile(f"any? {group} with [{grouped(condition)}]", reporter=True)
                break
        else:
            raise
        form = f"all? {group}" if check.assertion else f"any? {group} with"
        raise BadInput(f"{error} To ask it of each, write: {form} [{condition}]") from None


def _trigger(check: Check) -> str:
    return f"{grouped(str(check.condition))} != {'true' if check.assertion else 'false'}"


def _members(among: str, engine: Engine, purity: Purity) -> tuple[str, Kind]:
    engine.compile(among, reporter=True)
    purity.require_pure(among)
    try:
        found = engine.observe(among)
    except ModelError as error:
        raise Absent(f"`{among}` fails: {error}") from None
    if isinstance(found, AgentSet):
        return grouped(among), found.kind
    if isinstance(found, Agent):
        return f"([{found.kind}-set self] of {grouped(among)})", found.kind
    raise Absent(f"`{among}` is {written(found)}, not an agent or an agentset.")


def _about_event(check: Check, members: str, kind: Kind) -> CompiledCheck:
    if kind == "patch":
        raise BadInput("Patches are not born and do not die.")
    if check.event == "birth":
        # `count` passes over the dead, so the union is larger only if somebody is new.
        trigger = f"count ({kind}-set {SAVED_VALUE} {members}) > count {SAVED_VALUE}"
        return CompiledCheck(check, Guard(trigger, f"{kind}s with [true]"), members)
    # A dead agent equals nobody and no longer has a name, so names are taken beforehand.
    # For the same reason, the condition is asked beforehand too.
    watched = f"{members} with [{grouped(check.condition)}]" if check.condition else members
    named = f"[(list self (word self))] of {watched}"
    return CompiledCheck(check, Guard(f"member? nobody map first {SAVED_VALUE}", named), members)


def _born_or_dead(compiled: CompiledCheck, engine: Engine, saved_value: ValueHandle) -> list[str]:
    if compiled.check.event == "birth":
        both: Any = engine.observe(
            f"(list {SAVED_VALUE} {compiled.members})", {SAVED_VALUE: saved_value}
        )
        born: Any = sorted(set(both[1]) - set(both[0]), key=lambda agent: agent.key)
        if born and compiled.check.condition:
            asking = (
                f"map [{_EACH} -> [{grouped(compiled.check.condition)}] of {_EACH}] {SAVED_VALUE}"
            )
            answers: Any = engine.observe(asking, {SAVED_VALUE: born})
            for agent, answer in zip(born, answers, strict=True):
                require_boolean(compiled.check, answer, f" for {agent}")
            born = list(compress(born, answers))
        return [str(agent) for agent in born]
    dead = f"map last filter [{_EACH} -> first {_EACH} = nobody] {SAVED_VALUE}"
    printed: Any = engine.observe(dead, {SAVED_VALUE: saved_value})
    names = [name[1:-1] for name in printed]
    return sorted(names, key=lambda name: [int(who) for who in name.split()[1:]])


def _among(compiled: CompiledCheck, engine: Engine) -> CheckHit | None:
    condition = grouped(str(compiled.check.condition))
    found: Any = engine.observe(
        f"[(list self {condition})] of {compiled.members} with [{_trigger(compiled.check)}]"
    )
    for agent, answer in found:
        require_boolean(compiled.check, answer, f" for {agent}")
    return CheckHit(tuple(_sorted_names(agent for agent, _ in found))) if found else None


def _as_observer(check: Check, engine: Engine) -> CheckHit | None:
    answer = engine.observe(str(check.condition))
    require_boolean(check, answer)
    return (
        CheckHit(tuple(_agents_responsible(check, engine))) if answer != check.assertion else None
    )


def _agents_responsible(check: Check, engine: Engine) -> list[str]:
    """The agents behind the usual shapes of condition: `any? …`, `not any? …` and `all? … […]`."""
    match terms(str(check.condition)), check.assertion:
        case (["any?", *agents], False) | (["not", "any?", *agents], True):
            responsible = " ".join(agents)
        case (["all?", *agents, test], True) | (["not", "all?", *agents, test], False):
            responsible = f"({' '.join(agents)}) with [not {grouped(test[1:-1])}]"
        case _:
            return []
    with suppress(BadInput, ModelError):  # It only began like one of these.
        if isinstance(found := engine.observe(responsible), AgentSet):
            return _sorted_names(found)
    return []


def require_boolean(check: Check, answer: Any, whose: str = "") -> None:
    if not isinstance(answer, bool):
        given = written(answer)[:80]
        raise BadInput(
            f"The condition `{check.condition}` gives {given}{whose}, not true or false."
        )


def _sorted_names(agents: Any) -> list[str]:
    return [str(agent) for agent in sorted(agents, key=lambda agent: agent.key)]
