"""Commands that go back in time."""

from nldebug.prompt.layout import columns
from nldebug.prompt.shell import Shell
from nldebug.prompt.table import Group, file_name, whole_number

GROUP = Group("Going back")


@GROUP.command("back [N]")
def back(shell: Shell, count: str) -> None:
    """Go back one step, or N."""
    steps = whole_number(count, "The number of steps") if count else 1
    shell.run_and_report(lambda: shell.session.back(steps))


@GROUP.command("goto STEP")
def goto(shell: Shell, step: str) -> None:
    """Go to any step, passing the breakpoints."""
    number = whole_number(step, "The step")
    shell.run_and_report(lambda: shell.session.goto(number))


@GROUP.command("reverse-step", "rs")
def reverse_step(shell: Shell, _: str) -> None:
    """Go back one statement; in DEVS, one phase."""
    shell.run_and_report(lambda: shell.session.step_back(follow=shell.follows))


@GROUP.command("reverse-continue", "rc")
def reverse_continue(shell: Shell, _: str) -> None:
    """Go back to the last moment at which a breakpoint would have stopped the run."""
    shell.run_and_report(shell.session.reverse_continue)


@GROUP.command("why EXPR")
def why(shell: Shell, expression: str) -> None:
    """Go back to what last changed a value. Again, to the change before that.

    why [energy] of turtle 7
    why energy                      of the agent at which the model has stopped
    """
    shell.run_and_report(lambda: shell.session.why(expression, frame=shell.frame))


@GROUP.command("undo")
def undo(shell: Shell, _: str) -> None:
    """Take back the last god event or injection, and all that came after it."""
    shell.run_and_report(shell.session.undo)


@GROUP.command("journal")
def journal(shell: Shell, _: str) -> None:
    """List the god events and injections of this run."""
    session = shell.session
    rows = [[f"after step {each.step}", each.description, ""] for each in session.journal]
    rows += [[f"after step {e.step}", e.description, "(ahead)"] for e in session.journal_ahead]
    shell.say(columns(rows) or "No god events.")


@GROUP.command("reload")
def reload(shell: Shell, _: str) -> None:
    """Read the model's files again, and run the new code to this step."""
    shell.run_and_report(shell.session.reload)


@GROUP.command("save FILE")
def save(shell: Shell, path: str) -> None:
    """Write a replay file, which `nldebug replay` opens at this moment."""
    shell.session.save(file_name(path))
    shell.say(f"Wrote {path}")


@GROUP.command("allow-repeated-effects")
def allow_repeated_effects(shell: Shell, _: str) -> None:
    """Go back without asking, even if the model may then write its files again."""
    shell.session.allow_repeated_effects()
