"""Breakpoints and log points on a statement."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from nldebug.debugger.target import Check, CheckHit
from nldebug.errors import BadInput, ModelError, NldebugError
from nldebug.netlogo.language.outline import Outline, in_other_agents_block, names_in_scope
from nldebug.netlogo.language.values import written
from nldebug.netlogo.probing import EXTERNAL_READS, Filter, Visit
from nldebug.netlogo.target.conditions import classified, grouped, require_boolean
from nldebug.netlogo.target.loaded_model import LoadedModel
from nldebug.netlogo.target.statements.locations import Places
from nldebug.netlogo.target.statements.writers import ALWAYS

_DRAWING = frozenset(
    """one-of n-of up-to-n-of min-one-of max-one-of min-n-of max-n-of shuffle sort-by sort-on
    ask""".split()
)
_ONE_AGENT = frozenset(
    """self myself patch-here other-end end1 end2 turtle patch link patch-ahead patch-at
    patch-left-and-ahead patch-right-and-ahead""".split()
)
_PRINTING = frozenset(["print", "show", "type", "write"])
_TEMPLATE_PART = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class LineCheck:
    """A breakpoint or log point, and the site that it is on."""

    check: Check
    site: int

    def evaluate(self, visit: Visit) -> CheckHit | NldebugError | None:
        try:
            if self.check.condition:
                answer = visit.frame().observe(self.check.condition)
                require_boolean(self.check, answer, f" for {visit.agent_name}")
                if not answer:
                    return None
        except ModelError as error:
            return classified(error)
        except BadInput as error:
            return error
        return CheckHit((visit.agent_name,))

    def log_text(self, visit: Visit) -> str:
        def text(reporter: str) -> str:
            try:
                value = visit.frame().observe(reporter)
            except (ModelError, BadInput) as error:
                return f"(fails: {error})"
            return value if self.check.is_template and isinstance(value, str) else written(value)

        log = str(self.check.log)
        if self.check.is_template:
            return _TEMPLATE_PART.sub(lambda part: text(part[1]), log) + "\n"
        return f"{self.check.place} {visit.agent_name}: {log} = {text(log)}\n"


def line_check(check: Check, loaded: LoadedModel, places: Places) -> LineCheck:
    """Raises BadInput unless its reporters compile there, for some agent, and change nothing."""
    site = places.find(str(check.place))
    names = names_in_scope(places.body(site), places.sites[site].offset)
    logged = _TEMPLATE_PART.findall(str(check.log)) if check.is_template else [check.log]
    for reporter in filter(None, (check.condition, *logged)):
        _compile_for_any_agent(reporter, names, loaded)
        loaded.purity.require_pure(reporter, names)
    return LineCheck(check, site)


def filter_for(
    conditions: Sequence[str], outline: Outline, armed_procedures: Collection[str]
) -> Filter | None:
    """One condition that holds wherever any of a site's does, if it is safe to leave."""
    if ALWAYS in conditions:
        return None
    condition = " or ".join(f"({grouped(each)} != false)" for each in conditions)
    if outline.uses(condition, EXTERNAL_READS | _PRINTING):
        return None
    if any(body.name in armed_procedures for body in outline.reach(condition)):
        return None
    return Filter(condition, may_draw(condition, outline), uses_myself(condition, outline))


def uses_myself(reporter: str, outline: Outline) -> bool:
    """For the agent that asked the one who runs it."""
    return any(
        word.text == "myself" and not in_other_agents_block(body, word.offset)
        for body in outline.reach(reporter)
        for word in body.words
    )


def may_draw(reporter: str, outline: Outline) -> bool:
    for body in outline.reach(reporter):
        texts = [word.text for word in body.words]
        for text, following in zip(texts, [*texts[1:], ""], strict=True):
            if text in _DRAWING or text.startswith("random") or ":" in text.partition('"')[0]:
                return True
            if text == "of" and following not in _ONE_AGENT:
                return True
    return False


def _compile_for_any_agent(reporter: str, names: Sequence[str], loaded: LoadedModel) -> None:
    for agents in ("turtles", "patches", "links"):
        with suppress(BadInput):
            asked = f"[{grouped(reporter)}] of {agents}"
            return loaded.engine.compile(asked, reporter=True, parameters=names)
    return loaded.engine.compile(reporter, reporter=True, parameters=names)
