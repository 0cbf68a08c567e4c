"""Commands that change the model: god events and injection."""

import re

from nldebug.debugger.target import RawValue
from nldebug.errors import BadInput
from nldebug.prompt.shell import Shell
from nldebug.prompt.table import Group, real_number

GROUP = Group("Changing")


@GROUP.command("set NAME VALUE")
def set_(shell: Shell, assignment: str) -> None:
    """God event: give a variable a value.

    set grass-regrowth-time 10
    set energy of sheep 3 to 50
    set [color] of wolves with [energy < 5] to red
    """
    shell.session.assign(assignment, frame=shell.frame)


@GROUP.command("do CODE")
def do(shell: Shell, code: str) -> None:
    """God event: run any commands.

    do ask n-of 10 sheep [ die ]
    """
    shell.session.do(code, frame=shell.frame)


@GROUP.command("inject PORT VALUE [at TIME]")
def inject(shell: Shell, arguments: str) -> None:
    """Deliver a value to an input port of a DEVS model, now or later.

    inject "teller 1.in" 5 at 12.5
    """
    port, value, time = read_injection(arguments)
    shell.session.inject(port, value, at=time)


def read_injection(arguments: str) -> tuple[str, RawValue, float | None]:
    match = re.fullmatch(r"""("[^"]+"|\S+)\s+(.+?)(?:\s+at\s+([^\s'"]+))?""", arguments)
    if not match:
        raise BadInput("Write: inject PORT VALUE [at TIME]")
    time = None if match[3] is None else real_number(match[3], "The time")
    return match[1].strip('"'), RawValue(match[2]), time
