"""Commands that run the model."""

from typing import TYPE_CHECKING

from nldebug.debugger.target import SmallSteps
from nldebug.errors import BadInput
from nldebug.prompt.table import Group, real_number, whole_number

if TYPE_CHECKING:
    from nldebug.prompt.shell import Shell

GROUP = Group("Running")


@GROUP.command("continue", "c", "run")
def continue_(shell: "Shell", _: str) -> None:
    """Run as fast as possible. Ctrl-C pauses."""
    shell.come_to_rest(shell.session.run)


@GROUP.command("realtime [SCALE]")
def realtime(shell: "Shell", scale: str) -> None:
    """Run in real time, or SCALE times as fast."""
    chosen = real_number(scale, "The scale") if scale else 1.0
    shell.come_to_rest(lambda: shell.session.run(realtime=chosen))


@GROUP.command("advance [N]", "a")
def advance(shell: "Shell", count: str) -> None:
    """Take one step, or N: calls of go, or DEVS iterations."""
    steps = whole_number(count, "The number of steps") if count else 1
    shell.come_to_rest(lambda: shell.session.advance(steps))


@GROUP.command("until COND")
def until(shell: "Shell", condition: str) -> None:
    """Run until a condition is true."""
    shell.come_to_rest(lambda: shell.session.run(until=condition))


@GROUP.command("step", "s", "next", "n")
def step(shell: "Shell", _: str) -> None:
    """Take one small step: a phase of a DEVS iteration."""
    shell.come_to_rest(shell.session.small_step)


@GROUP.command("finish")
def finish(shell: "Shell", _: str) -> None:
    """Complete the step that small steps have begun."""
    if not shell.session.can(SmallSteps) or shell.session.position() is None:
        raise BadInput("No step has been begun. To take a whole one: advance")
    shell.come_to_rest(shell.session.advance)


@GROUP.command("reset")
def reset(shell: "Shell", _: str) -> None:
    """Go back to step 0, with the same seed, settings and breakpoints."""
    shell.come_to_rest(shell.session.reset)
