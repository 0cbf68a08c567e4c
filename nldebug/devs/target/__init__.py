"""A DEVS model as a target of the debugger."""

from nldebug.devs.target.changing import Changing
from nldebug.devs.target.looking import Looking
from nldebug.devs.target.rewinding import Rewinding
from nldebug.devs.target.running import Running


class DevsTarget(Running, Looking, Changing, Rewinding):
    """All the optional protocols too, but for statements and exports."""
