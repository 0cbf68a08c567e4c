"""`nldebug dap`: the debugger for an editor."""

import os
import sys
from contextlib import suppress

from nldebug.errors import NldebugError


def dap() -> None:
    """Serve an editor: the Debug Adapter Protocol, on standard input and output."""
    # The protocol gets private copies, which no model, library or child process can reach.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    from nldebug.dap.server import serve

    status = 0
    try:
        with suppress(KeyboardInterrupt):
            serve(incoming, outgoing)
    except NldebugError as error:
        print(f"nldebug: {error}", file=sys.stderr)
        status = error.exit_status
    # The model is closed. What may be left is one that is still loading, or beyond halting.
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)
