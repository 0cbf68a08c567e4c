"""Threads that run a model's code."""

import threading
from collections.abc import Callable

STACK_BYTES = 255 * 2**20
"""Deep recursion in a model must end in an error, not a crash. Windows allows no more."""
_STACK_SIZE_LOCK = threading.Lock()


def start_deep_thread(work: Callable[[], None], name: str) -> threading.Thread:
    thread = threading.Thread(target=work, name=name, daemon=True)
    with _STACK_SIZE_LOCK:
        usual = threading.stack_size(STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread
