"""What the prompt's commands work with."""

from collections.abc import Callable

from nldebug.debugger.events import Stop
from nldebug.debugger.session import RunFailed, Session
from nldebug.errors import NldebugError
from nldebug.prompt.layout import WIDEST_VALUE, shortened


class Shell:
    """The state of one prompt: its session, where its text goes, and the selected frame."""

    def __init__(
        self, session: Session, say: Callable[[str], None], warn: Callable[[str], None]
    ) -> None:
        self.session = session
        self.say = say
        self.warn = warn
        self.is_open = True
        self.follows = True
        """Whether small steps keep to the current agent."""
        self.frame = 0

    def run_and_report(self, run: Callable[[], Stop]) -> None:
        """Move the model, and say where it stopped."""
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
        """Show each watch, and say whether there are any."""
        watches = self.session.watches()
        for expression, value in watches.items():
            if isinstance(value, NldebugError):
                self.say(f"  {expression} fails: {value}")
            else:
                text = shortened(self.session.format(value), WIDEST_VALUE)
                self.say(f"  {expression} = {text}")
        return bool(watches)
