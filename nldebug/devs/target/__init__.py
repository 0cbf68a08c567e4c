"""A DEVS model as a target of the debugger."""

from nldebug.devs.target.changing import Changing
from nldebug.devs.target.looking import Looking
from nldebug.devs.target.running import Running
from nldebug.devs.target.seeding import Seeding


class DevsTarget(Running, Looking, Changing, Seeding):
    """All the optional protocols too, but for statements and exports."""
