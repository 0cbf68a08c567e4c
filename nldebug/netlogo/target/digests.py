"""What checking a replay needs to know of a NetLogo model: its whole state, and its risks."""

import hashlib

from nldebug.debugger.capabilities import Risks
from nldebug.errors import ModelError
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.language.outline import Outline
from nldebug.netlogo.language.purity import unknown_extension

_UNSEEN_WRITES = ("gis:store", "bitmap:export", "time:ts-write")
_FILE_READS = ("file-read", "import-", "csv:from-file", "nw:load", "gis:load", "table:from-json-f")


def digest(engine: Engine) -> str:
    """NetLogo's own text for every variable, so that both engines give the same."""
    declared = engine.declarations
    owners = [
        ("turtles", declared.turtle_variables),
        ("patches", [name for name in declared.patch_variables if name not in ("pxcor", "pycor")]),
        ("links", declared.link_variables),
        *((breed.plural, breed.variables) for breed in declared.breeds if breed.variables),
    ]
    parts = [f"([(list {' '.join(names)})] of {agents})" for agents, names in owners]
    everything = f"(word __random-state (list {' '.join(declared.globals)}) {' '.join(parts)})"
    try:
        state = engine.observe(everything)
    except ModelError:  # A table that holds itself cannot be written out.
        state = engine.observe("__random-state")
    return text_digest(f"{engine.ticks} {state}")


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def unseen_writes(engine: Engine) -> str | None:
    """How the model may write files that can be neither muted nor redirected."""
    if unknown := unknown_extension(engine.sources):
        return f"uses the {unknown} extension, which may write files"
    used = (word.text for source in engine.sources for word in source.words)
    writer = next((word for word in used if word.startswith(_UNSEEN_WRITES)), None)
    return writer and f"writes files with {writer}"


def risks(engine: Engine, outline: Outline, go: str) -> Risks:
    writes = unseen_writes(engine)
    if unknown := unknown_extension(engine.sources):
        return Risks(writes, f"uses the {unknown} extension, which may not repeat itself")
    in_go = (word.text for body in outline.reach(go) for word in body.words)
    reader = next((word for word in in_go if word.startswith(_FILE_READS)), None)
    return Risks(writes, reader and f"reads files with {reader}")
