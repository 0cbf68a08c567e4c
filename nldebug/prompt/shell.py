"""Takes one line of text at a time, and does what it says to a session."""

from collections.abc import Callable
from difflib import get_close_matches

from nldebug.debugger.events import Stop
from nldebug.debugger.session import RunFailed, Session
from nldebug.errors import BadInput, ModelError, NldebugError
from nldebug.prompt.commands import breakpoints, execution, inspect, modify, reverse
from nldebug.prompt.layout import columns, shortened
from nldebug.prompt.table import Command, Group

_GENERAL = Group("General")
GROUPS = (execution.GROUP, reverse.GROUP, breakpoints.GROUP, inspect.GROUP, modify.GROUP, _GENERAL)


class Shell:
    def __init__(
        self, session: Session, say: Callable[[str], None], warn: Callable[[str], None]
    ) -> None:
        self.session, self.say, self.warn = session, say, warn
        self.is_open = self.follows = True
        self.frame = 0

    def execute(self, line: str) -> bool:
        """Whether to go on. A refused command only gives its message."""
        if line.strip() and not line.lstrip().startswith(("#", ";")):
            try:
                with self.session.time_limit(self.session.timeout_option):
                    self._dispatch(line.strip())
            except NldebugError as error:
                self.warn(str(error))
            except KeyboardInterrupt:
                self.warn("Interrupted.")
        return self.is_open

    def come_to_rest(self, run: Callable[[], Stop]) -> None:
        self.frame = 0
        try:
            stop = run()
        except RunFailed as failed:
            stop = failed.stop
        except KeyboardInterrupt:
            stop = self.session.last_stop
        self.say(self.session.explain(stop))
        self.show_watches()

    def show_watches(self) -> bool:
        watches = self.session.watches()
        for expression, value in watches.items():
            if isinstance(value, NldebugError):
                self.say(f"  {expression} fails: {value}")
            else:
                text = shortened(self.session.format(value), inspect.WIDEST_VALUE)
                self.say(f"  {expression} = {text}")
        return bool(watches)

    def _dispatch(self, line: str) -> None:
        """A line that is no command is taken for an expression, which can change nothing."""
        name, *arguments = line.split(maxsplit=1)
        if command := _named(name):
            command.run(self, "".join(arguments))
            return
        try:
            inspect.print_(self, line)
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
