"""NetLogo's types as bit masks, shared by the parser, the compiler and the runtime."""

from typing import Any

type Logo = Any
"""A value in a run: float, bool, str, list (never changed while shared), or a runtime object."""

OBSERVER = 1
TURTLE = 2
PATCH = 4
LINK = 8
TURTLESET = 16
PATCHSET = 32
LINKSET = 64
NUMBER, BOOLEAN, STRING, LIST, NOBODY, REPORTER, COMMAND, OBJECT = (1 << n for n in range(7, 15))
AGENT = TURTLE | PATCH | LINK
TURTLE_OR_LINK = TURTLE | LINK
ANYONE = OBSERVER | AGENT
AGENTSET = TURTLESET | PATCHSET | LINKSET
ANY = (OBJECT << 1) - 1 - OBSERVER

# What only the parser meets.
COMMAND_BLOCK, BOOLEAN_BLOCK, NUMBER_BLOCK, OTHER_BLOCK = (1 << n for n in range(15, 19))
REFERENCE, CODE_BLOCK, SYMBOL, REPEATABLE, OPTIONAL = (1 << n for n in range(19, 24))
REPORTER_BLOCK = BOOLEAN_BLOCK | NUMBER_BLOCK | OTHER_BLOCK

PLAIN_TYPES = {float: NUMBER, bool: BOOLEAN, str: STRING, list: LIST}
KIND_NAMES = {OBSERVER: "observer", TURTLE: "turtle", PATCH: "patch", LINK: "link"}

# In the order in which messages list them.
_NAMES = {
    REFERENCE: "variable",
    ANY & ~OBJECT: "anything",
    AGENT: "agent",
    NUMBER: "number",
    BOOLEAN: "TRUE/FALSE",
    STRING: "string",
    LIST: "list",
    AGENTSET: "agentset",
    TURTLESET: "turtle agentset",
    PATCHSET: "patch agentset",
    LINKSET: "link agentset",
    TURTLE: "turtle",
    PATCH: "patch",
    LINK: "link",
    REPORTER: "anonymous reporter",
    COMMAND: "anonymous command",
    NOBODY: "NOBODY",
    COMMAND_BLOCK: "command block",
    REPORTER_BLOCK: "reporter block",
    OTHER_BLOCK: "different kind of block",
    BOOLEAN_BLOCK: "TRUE/FALSE block",
    NUMBER_BLOCK: "number block",
    CODE_BLOCK: "code block",
    SYMBOL: "variable",
}


def sets_of(kinds: int) -> int:
    return (kinds & AGENT) << 3


def members_of(mask: int) -> int:
    return (mask & AGENTSET) >> 3


def within(mask: int, allowed: int) -> bool:
    return not mask & ~allowed


def type_name(mask: int) -> str:
    names = []
    for bits, name in _NAMES.items():
        if mask & bits == bits:
            names.append(name)
            mask &= ~(bits | NOBODY if bits & AGENT else bits)
    return " or ".join(names) + (" (optional)" if mask & OPTIONAL else "")


def with_article(name: str) -> str:
    if name in ("NOBODY", "anything"):
        return name
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"


def a_type(mask: int) -> str:
    return with_article(type_name(mask))
