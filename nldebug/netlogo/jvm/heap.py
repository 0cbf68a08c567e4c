"""Stopping a model before Java's memory is all gone, as JPype then crashes the process."""

from functools import cache

import jpype

from nldebug import gc_policy
from nldebug.netlogo.jvm.machine import java

RESERVE_BYTES = 8 * 2**20
LEAST_ROOM_BYTES = 16 * 2**20
LEAST_ROOM_SHARE = 0.03


class Heap:
    """Tells when Java's heap is nearly full, and keeps some of it in reserve."""

    def __init__(self) -> None:
        self._runtime = java("java.lang.Runtime").getRuntime()
        self._size = int(self._runtime.maxMemory())
        self._room = max(self._size * LEAST_ROOM_SHARE, LEAST_ROOM_BYTES)
        self._reserve: object = None

    @property
    def full_message(self) -> str:
        return (
            f"NetLogo ran out of memory: Java has {self._size // 2**20} MB. "
            "To give it more, set JAVA_TOOL_OPTIONS, for example to -Xmx16g."
        )

    def is_nearly_full(self) -> bool:
        if self._free() > self._room:
            return False
        gc_policy.collect_all()  # Python may still hold workspaces that were closed.
        self._runtime.gc()
        return self._free() < 2 * self._room  # Else the next collection would be due at once.

    def keep_reserve(self) -> None:
        """One primitive can use up the rest without being stopped. This leaves room to say so."""
        if self._reserve is None and not self.is_nearly_full():
            self._reserve = jpype.JArray(jpype.JByte)(RESERVE_BYTES)

    def release_reserve(self) -> None:
        self._reserve = None

    def _free(self) -> int:
        return self._size - int(self._runtime.totalMemory() - self._runtime.freeMemory())


@cache
def heap() -> Heap:
    return Heap()
