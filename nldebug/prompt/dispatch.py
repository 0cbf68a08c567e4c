"""Finds the command that a line of text names, and runs it. `help` and `quit` are here too."""

from difflib import get_close_matches

from nldebug.errors import BadInput, ModelError, NldebugError
from nldebug.prompt.commands import breakpoints, execution, inspect, modify, reverse
from nldebug.prompt.layout import columns
from nldebug.prompt.shell import Shell
from nldebug.prompt.table import Command, Group

_GENERAL = Group("General")
GROUPS = (execution.GROUP, reverse.GROUP, breakpoints.GROUP, inspect.GROUP, modify.GROUP, _GENERAL)


def execute(shell: Shell, line: str) -> bool:
    """Run one line, and say whether to go on. A refused command only gives its message."""
    line = line.strip()
    if line and not line.startswith(("#", ";")):
        try:
            with shell.session.time_limit(shell.session.timeout_option):
                _dispatch(shell, line)
        except NldebugError as error:
            shell.warn(str(error))
        except KeyboardInterrupt:
            shell.warn("Interrupted.")
    return shell.is_open


def _dispatch(shell: Shell, line: str) -> None:
    """A line that is no command is taken for an expression, which can change nothing."""
    name, *arguments = line.split(maxsplit=1)
    if command := _named(name):
        command.run(shell, "".join(arguments))
        return
    try:
        inspect.print_(shell, line)
    except (BadInput, ModelError) as error:
        advice = f"As an expression: {error}\nTo run it as a god event: do {line}"
        raise _unknown(name, advice) from None


def commands() -> list[Command]:
    return [command for group in GROUPS for command in group.commands]


def find_command(name: str) -> Command:
    if command := _named(name):
        return command
    raise _unknown(name, "`help` lists the commands.")


def _named(name: str) -> Command | None:
    return next((each for each in commands() if name.lower() in (each.name, *each.aliases)), None)


def _unknown(name: str, advice: str) -> BadInput:
    close = get_close_matches(name.lower(), [each.name for each in commands()], n=1, cutoff=0.75)
    hint = f"Did you mean {close[0]}?" if close else advice
    return BadInput(f"There is no command {name}. {hint}")


@_GENERAL.command("help [COMMAND]", "h", "?")
def help_(shell: Shell, name: str) -> None:
    """List the commands, or explain one."""
    if name:
        command = find_command(name)
        also = f"  (also: {', '.join(command.aliases)})" if command.aliases else ""
        shell.say(f"{command.usage}{also}\n{command.help}")
        return
    rows = []
    for group in GROUPS:
        rows += [[group.title, ""], *([f"  {each.usage}", each.summary] for each in group.commands)]
    shell.say(columns(rows))


@_GENERAL.command("quit", "q", "exit")
def quit_(shell: Shell, _: str) -> None:
    """Leave. So does Ctrl-D."""
    shell.is_open = False
