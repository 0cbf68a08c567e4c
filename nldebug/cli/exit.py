"""How a command ends early: refused, interrupted, or with nowhere to print."""

import json
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn, TextIO

from nldebug.errors import BadInput, NldebugError

INTERRUPTED = 130
PIPE_CLOSED = 141
TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
CLEANUP_SECONDS = 2.0


class Interruptions:
    """Handles Ctrl-C and termination. A second signal during the cleanup is ignored."""

    def __init__(self) -> None:
        self.last = -math.inf
        self._is_finishing = False

    def __call__(self) -> None:
        if time.monotonic() < self.last + CLEANUP_SECONDS:
            return
        self.last = time.monotonic()
        if not self._is_finishing:
            raise KeyboardInterrupt
        self._is_finishing = False

    def finish_first(self) -> None:
        """Only results are left to write, so it now takes two to interrupt."""
        self._is_finishing = True


@contextmanager
def clean_exit(as_json: bool = False) -> Iterator[Interruptions]:
    """With --json, standard output holds one object however the block fails."""
    stdout = sys.stdout
    interruptions = Interruptions()
    with handling_signals([signal.SIGINT, *TERMINATIONS], interruptions):
        try:
            yield interruptions
        except BaseException as error:
            # A library that is interrupted as it loads raises what it likes.
            was_interrupted = isinstance(error, KeyboardInterrupt) or interruptions.last > 0
            if was_interrupted and not isinstance(error, SystemExit):
                try_writing(stdout, f"{json.dumps(as_error(None))}\n" if as_json else "")
                try_writing(sys.stderr, "Interrupted.\n")
                os._exit(INTERRUPTED)  # An orderly exit would wait for a Java that is starting.
            if isinstance(error, BrokenPipeError):
                try_writing(stdout, "")
                sys.exit(PIPE_CLOSED)
            if not isinstance(error, NldebugError | OSError):
                raise
            try_writing(stdout, f"{json.dumps(as_error(refusal(error)))}\n" if as_json else "")
            raise


@contextmanager
def handling_signals(signals: list[signal.Signals], handler: Callable[[], None]) -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, stays so."""
    with ExitStack() as stack:
        for each in signals:
            if signal.getsignal(each) != signal.SIG_IGN:
                stack.callback(signal.signal, each, signal.signal(each, lambda *_: handler()))
        yield


def as_error(error: NldebugError | None) -> dict[str, Any]:
    """None stands for an interruption."""
    if error is None:
        return {"error": "Interrupted.", "exit_status": INTERRUPTED}
    return {"error": str(error), "exit_status": error.exit_status}


def try_writing(stream: TextIO, text: str) -> OSError | None:
    """Write, or else shut the stream and give the reason."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as fault:
        # Python would try again to write what is left as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return fault
    return None


def exit_on_write_error(fault: OSError) -> NoReturn:
    if isinstance(fault, BrokenPipeError):
        sys.exit(PIPE_CLOSED)
    raise BadInput(f"Cannot write the output: {fault.strerror}.")


def refusal(error: NldebugError | OSError) -> NldebugError:
    if isinstance(error, NldebugError):
        return error
    place = f" ({error.filename})" if error.filename else ""
    return BadInput(f"{error.strerror or error}{place}.")
