"""God events and injection. In the past, each starts a new future."""

from copy import deepcopy
from typing import Any

from nldebug.debugger.arguments import column_for, is_array, native
from nldebug.debugger.capabilities import SupportsInjection
from nldebug.debugger.history.journal import Entry
from nldebug.debugger.session.core import Core
from nldebug.debugger.target import Table
from nldebug.errors import ModelError


class Changing(Core):
    def set(self, variable: str, value: Any, *, of: object = None, frame: int | None = 0) -> None:
        """Give a variable a value: the model's own, or that of an entity or of each of a group.

        For a group, a pandas Series or a NumPy array holds one value for each member.
        """
        entity = None if of is None else str(of)
        if entity is not None and is_array(value):
            found = self._in_frame(frame, lambda target: target.inspect(entity))
            if isinstance(found, Table):
                value = column_for(found.names, value, entity)
        arguments = entity, variable, deepcopy(native(value))
        self._intervene(Entry("modify", arguments, frame=frame))

    def assign(self, text: str, *, frame: int | None = 0) -> None:
        """As `set` at the prompt."""
        self._intervene(Entry("assign", (text,), frame=frame))

    def do(self, code: str, *, frame: int | None = 0) -> None:
        """Run any code in the model's language."""
        self._intervene(Entry("do", (code,), frame=frame))

    def inject(self, port: str, value: Any, *, at: float | None = None) -> None:
        """Deliver a value to an input port, now or at a later simulated time."""
        self._require(
            SupportsInjection, "This kind of model has no ports to inject into: use do or set."
        )
        self._call("inject", Entry("inject", (port, deepcopy(native(value)), native(at))))

    def _intervene(self, entry: Entry) -> None:
        journal = self._debugger.timeline.journal
        before = journal.cursor
        try:
            self._call("god event", entry)
        except ModelError:
            self._circumstances.failed_events += journal.entries[before : journal.cursor]
            raise
