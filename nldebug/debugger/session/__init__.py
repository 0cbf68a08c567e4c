"""A model under the debugger. Every front end, and the Python API, goes through a session."""

from nldebug.debugger.session.changing import Changing
from nldebug.debugger.session.core import RunFailed
from nldebug.debugger.session.looking import Looking
from nldebug.debugger.session.stopping import Stopping
from nldebug.debugger.session.travelling import Travelling

__all__ = ["RunFailed", "Session"]


class Session(Stopping, Looking, Changing, Travelling):
    """Any thread may call a session. Ctrl-C during a call pauses the model, then is raised."""
