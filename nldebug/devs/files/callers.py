"""Finding the code on whose behalf a hooked function was called."""

import sys
from traceback import walk_stack

_GO_BETWEENS = ("nldebug.devs.files.", "pathlib", "tempfile")


def calling_file() -> str:
    """The file of the nearest caller that does not merely pass the call on."""
    for frame, _ in walk_stack(sys._getframe()):
        if not frame.f_globals.get("__name__", "").startswith(_GO_BETWEENS):
            return frame.f_code.co_filename
    return ""
