"""Commands for breakpoints."""

import re
from collections.abc import Callable
from typing import Any

from nldebug.debugger.events import Breakpoint
from nldebug.debugger.target import Check
from nldebug.errors import BadInput
from nldebug.prompt.layout import columns
from nldebug.prompt.shell import Shell
from nldebug.prompt.table import Group, whole_number

GROUP = Group("Breakpoints")
_PLACE = r"(?P<place>(?!(?:if|for|on)(?:\s|$))(?:[^:]+?:\d+|\S+))"
_LOG = re.compile(rf"{_PLACE}\s+(?P<log>.+?)(?:\s+if\s+(?P<condition>.+))?", re.DOTALL)
_EVENT = re.compile(r"on\s+(?P<event>birth|death)(?:\s+(?:of\s+)?(?P<among>.+))?", re.DOTALL)
_FORMS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"if(?=[\s(])\s*(?P<condition>.+)",
        r"for\s+(?P<among>.+?)\s+if\s+(?P<condition>.+)",
        r"on\s+change\s+(?:of\s+)?(?P<changes>.+)",
        rf"(?:at\s+)?{_PLACE}(?:\s+if\s+(?P<condition>.+))?",
    )
]


def read_check(text: str) -> Check:
    fields: dict[str, Any]
    when, condition = _split_at_if(text)
    if match := _EVENT.fullmatch(when):
        fields = match.groupdict()
        return Check(condition, **fields)
    for form in _FORMS:
        if match := form.fullmatch(text):
            fields = match.groupdict()
            return Check(**fields)
    raise BadInput(
        "Write `break [FILE:]LINE [if COND]`, `break PROCEDURE [if COND]`, `break if COND`, "
        "`break for AGENTS if COND`, `break on birth|death [of AGENTS] [if COND]` "
        "or `break on change of EXPR`."
    )


def _split_at_if(text: str) -> tuple[str, str | None]:
    """An `if` within brackets belongs to the expression for the agents."""
    for match in re.finditer(r"\s+if(?=[\s(]|$)", text):
        before = text[: match.start()]
        if sum(map(before.count, "([{")) == sum(map(before.count, ")]}")):
            return before, text[match.end() :].strip()
    return text, None


@GROUP.command("break WHEN", "b")
def break_(shell: Shell, when: str) -> None:
    """Stop at a line or procedure, on a condition, or on a birth, death or change.

    break 13 if who = 7             before line 13, as the running agent, with its locals
    break move.nls:4
    break reproduce
    break on change of [energy] of turtle 7
    break if count sheep < 10
    break for sheep if energy < 0
    break on birth of wolves
    break on death of turtle 7
    break on death of sheep if energy > 0
    break once if ticks > 100       disabled once it has stopped the run
    """
    rest, once = re.subn(r"^once\s+", "", when)
    point = shell.session.add_breakpoint(read_check(rest), once=bool(once), frame=shell.frame)
    _confirm(shell, point)


@GROUP.command("log PLACE EXPR [if COND]")
def log(shell: Shell, arguments: str) -> None:
    """Print a value each time a line or procedure is reached, without stopping.

    log 13 energy if who = 7
    """
    if not (match := _LOG.fullmatch(arguments)):
        raise BadInput("Write: log PLACE EXPR [if COND]")
    _confirm(shell, shell.session.log_at(match["place"], match["log"], match["condition"]))


@GROUP.command("assert COND")
def assert_(shell: Shell, condition: str) -> None:
    """Fail after any step that leaves a condition false."""
    _confirm(shell, shell.session.require(condition))


@GROUP.command("breakpoints", "info")
def breakpoints(shell: Shell, _: str) -> None:
    """List the breakpoints and their hits."""
    rows = [
        [str(point.number), _state(point), str(point.hits), str(point)]
        for point in shell.session.breakpoints
    ]
    shell.say(columns([["#", "state", "hits", "when"], *rows]) if rows else "No breakpoints.")


@GROUP.command("delete NUMBER...", "d")
def delete(shell: Shell, numbers: str) -> None:
    """Delete breakpoints, by number or `all`."""
    _for_each(shell, numbers, shell.session.delete, "deleted")


@GROUP.command("enable NUMBER...")
def enable(shell: Shell, numbers: str) -> None:
    """Switch breakpoints on."""
    _for_each(shell, numbers, shell.session.enable, "enabled")


@GROUP.command("disable NUMBER...")
def disable(shell: Shell, numbers: str) -> None:
    """Switch breakpoints off."""
    _for_each(shell, numbers, shell.session.disable, "disabled")


@GROUP.command("toggle NUMBER")
def toggle(shell: Shell, number: str) -> None:
    """Switch a breakpoint off if it is on, and on if it is off."""
    is_on = any(
        point.enabled and str(point.number) == number for point in shell.session.breakpoints
    )
    if is_on:
        disable(shell, number)
    else:
        enable(shell, number)


@GROUP.command("skip NUMBER HITS", "ignore")
def skip(shell: Shell, arguments: str) -> None:
    """Let a breakpoint pass until it has been hit that many times."""
    number, _, hits = arguments.partition(" ")
    counts = whole_number(number, "The breakpoint"), whole_number(hits.strip(), "The hits to skip")
    _confirm(shell, shell.session.skip(*counts))


def _for_each(shell: Shell, numbers: str, change: Callable[[int], object], done: str) -> None:
    if numbers == "all":
        chosen = [point.number for point in shell.session.breakpoints]
    else:
        chosen = [whole_number(word, "The breakpoint") for word in numbers.split()]
    for number in chosen:
        change(number)
        shell.say(f"Breakpoint {number} is {done}.")


def _confirm(shell: Shell, point: Breakpoint) -> None:
    state = _state(point)
    shell.say(f"Breakpoint {point.number}: {point}" + ("" if state == "on" else f" ({state})"))


def _state(point: Breakpoint) -> str:
    if not point.enabled:
        state = "off"
    elif point.once:
        state = "once"
    else:
        state = "on"
    return f"{state}, skips {point.skip}" if point.skip else state
