"""`nldebug dap`: the debugger for an editor."""

import os
import threading

from nldebug.cli.exit import clean_exit
lazy from nldebug.dap.server import serve

EXIT_WAIT_SECONDS = 3.0


def dap() -> None:
    """Serve an editor: the Debug Adapter Protocol, on standard input and output."""
    # The protocol gets private copies, which no model, library or child process can reach.
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Nobody is left to end this process, should a model be beyond halting.
    exit_timer = threading.Timer(EXIT_WAIT_SECONDS, os._exit, [1])
    exit_timer.daemon = True
    try:
        with clean_exit():  # Being terminated still closes the model's files.
            is_at_rest = serve(incoming, outgoing)
        if not is_at_rest:
            os._exit(0)  # Python aborts if it exits while a thread is inside Java.
    finally:
        exit_timer.start()
