"""What a model does beyond its own state, which a replay may repeat or find changed."""

import ast
import os
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

from nldebug.debugger.capabilities import Risks
from nldebug.devs.files.hooks import is_importing

_WRITING = os.O_WRONLY | os.O_RDWR
_EFFECTS = {
    "open": "writes {}",
    "os.remove": "removes {}",
    "os.rmdir": "removes {}",
    "os.rename": "renames {}",
    "os.truncate": "cuts {} short",
    "sqlite3.connect": "opens the database {}",
    "os.system": "runs another program",
    "subprocess.Popen": "runs another program",
    "socket.connect": "uses the network",
}
_CLOCKS = frozenset(
    """time time_ns perf_counter perf_counter_ns monotonic monotonic_ns process_time now utcnow
    today""".split()
)
_ENTROPY = frozenset("urandom SystemRandom uuid1 uuid4 token_bytes token_hex randbelow".split())

effect_listener: ContextVar[Callable[[str, bool], None] | None] = ContextVar(
    "effect_listener", default=None
)
"""While a model runs, is told what it does, and whether that has an effect."""


class SideEffects:
    """What a model has been seen to do, since its code was read."""

    def __init__(self) -> None:
        self.in_setup = False
        self.may_hold_a_file = False
        self._writes: str | None = None
        self._reads: dict[bool, str] = {}
        """By whether it was in setup."""

    def note(self, text: str, has_effect: bool) -> None:
        if has_effect:
            self._writes = self._writes or text
        else:
            self._reads.setdefault(self.in_setup, text)

    def risks(self, sources: Iterable[bytes], *, past_setup: bool) -> Risks:
        # What setup read and closed is checked by the digest of step 0, and needs no more.
        early = self._reads.get(True) if self.may_hold_a_file or not past_setup else None
        unrepeatable = next(filter(None, map(_unrepeatable_call, sources)), None)
        reads = self._reads.get(False) or early or unrepeatable
        return Risks(self._writes, reads, is_unrepeatable=unrepeatable is not None)


@cache
def listen() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EFFECTS or (tell := effect_listener.get()) is None:
        return
    subject = arguments[0]
    name = os.fsdecode(subject) if isinstance(subject, str | bytes | os.PathLike) else ""
    if name in (os.devnull, ":memory:") or is_importing():
        return
    if event != "open" or (name and arguments[2] & _WRITING):
        tell(_EFFECTS[event].format(name), True)
    elif name and not name.endswith(".py"):
        tell(f"reads {name}", False)


@lru_cache(maxsize=256)
def _unrepeatable_call(source: bytes) -> str | None:
    """Python tells no hook about the clock or the system's randomness, so this goes by name."""
    tree = ast.parse(source)
    functions = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.Lambda)]
    own = {function.name for function in functions if isinstance(function, ast.FunctionDef)}
    # A script that only times itself does so outside any function.
    inside = {node for function in functions for node in ast.walk(function)}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        if name in _CLOCKS - own and call in inside:
            return f"reads the clock, in {ast.unparse(call)}"
        if name in _ENTROPY:
            return f"draws on the system's randomness, in {ast.unparse(call)}"
    return None
