"""What checking a replay needs to know of a NetLogo model: its whole state, and its risks."""

import hashlib

from nldebug.debugger.rewinding import Risks
from nldebug.errors import ModelError
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.language.outline import Outline, extensions
from nldebug.netlogo.language.purity import KNOWN_EXTENSIONS

_UNSTOPPABLE_WRITES = ("nw:save", "gis:store", "bitmap:export", "time:ts-write")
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


def risks(engine: Engine, outline: Outline, go: str) -> Risks:
    used = [word.text for source in engine.sources for word in source.words]
    declared = [name for source in engine.sources for name in extensions(source.text)]
    if unknown := [name for name in declared if name not in KNOWN_EXTENSIONS]:
        uses = f"uses the {unknown[0]} extension"
        return Risks(f"{uses}, which may write files", f"{uses}, which may not repeat itself")
    writer = next((word for word in used if word.startswith(_UNSTOPPABLE_WRITES)), None)
    in_go = (word.text for body in outline.reach(go) for word in body.words)
    reader = next((word for word in in_go if word.startswith(_FILE_READS)), None)
    return Risks(writer and f"writes files with {writer}", reader and f"reads files with {reader}")
