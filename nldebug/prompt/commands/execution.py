"""Commands that run the model."""

from nldebug.debugger.events import Stop
from nldebug.debugger.statements import StepKind
from nldebug.errors import BadInput
from nldebug.prompt.shell import Shell
from nldebug.prompt.table import Group, real_number, whole_number

GROUP = Group("Running")


@GROUP.command("continue", "c", "run")
def continue_(shell: Shell, _: str) -> None:
    """Run as fast as possible. Ctrl-C pauses."""
    shell.run_and_report(shell.session.run)


@GROUP.command("realtime [SCALE]")
def realtime(shell: Shell, scale: str) -> None:
    """Run in real time, or SCALE times as fast."""
    chosen = real_number(scale, "The scale") if scale else 1.0
    shell.run_and_report(lambda: shell.session.run(realtime=chosen))


@GROUP.command("advance [N]", "a", "go")
def advance(shell: Shell, count: str) -> None:
    """Take one step, or N: calls of go, or DEVS iterations."""
    steps = whole_number(count, "The number of steps") if count else 1
    shell.run_and_report(lambda: shell.session.advance(steps))


@GROUP.command("until COND")
def until(shell: Shell, condition: str) -> None:
    """Run until a condition is true."""
    shell.run_and_report(lambda: shell.session.run(until=condition))


@GROUP.command("step [N]", "s")
def step(shell: Shell, count: str) -> None:
    """Run one statement, or N, going into calls and asks; in DEVS, phases."""
    _small_steps(shell, "step", count)


@GROUP.command("next [N]", "n")
def next_(shell: Shell, count: str) -> None:
    """Run one statement, or N, with all that they call and ask."""
    _small_steps(shell, "next", count)


@GROUP.command("finish")
def finish(shell: Shell, _: str) -> None:
    """Run until this procedure or ask has ended; in DEVS, this step."""
    _small_steps(shell, "finish")


@GROUP.command("follow agent|any")
def follow(shell: Shell, whom: str) -> None:
    """Whether stepping keeps to the current agent, or takes whoever runs next."""
    if whom not in ("agent", "any"):
        raise BadInput("Write: follow agent|any")
    shell.follows = whom == "agent"


@GROUP.command("reset")
def reset(shell: Shell, _: str) -> None:
    """Go back to step 0, with the same seed, settings and breakpoints."""
    shell.run_and_report(shell.session.reset)


def _small_steps(shell: Shell, kind: StepKind, count: str = "") -> None:
    steps = whole_number(count, "The number of statements") if count else 1

    def take() -> Stop:
        for _ in range(steps):
            if shell.session.small_step(kind, follow=shell.follows).reason != "small step":
                break
        return shell.session.last_stop

    shell.run_and_report(take)
