"""Breakpoints in compiled code, much as a machine debugger sets them.

The model is compiled as it is, so the optimiser, line numbers and exports know nothing of this. A
procedure's array of commands is made longer, with a trampoline for each command. Arming a statement
puts a jump to its trampoline in its place. That calls Python and then runs the statement. Running
frames share the array, so this takes effect at once, and an unarmed statement costs nothing.
"""

from collections.abc import Callable, Sequence
from typing import Any

from nldebug.netlogo.jvm.instructions import (
    as_if_generated,
    in_place_of,
    jump,
    kind,
    plain,
    python_command,
)
from nldebug.netlogo.jvm.machine import java

_BEFORE, _STATEMENT, _ONWARD, _AFTER, _BEYOND, _FILTER = range(6)
_LONGEST_FILTER = 8
_TRAMPOLINE_LENGTH = _FILTER + _LONGEST_FILTER


class Code:
    """One procedure's commands. Make it before the procedure first runs."""

    def __init__(self, procedure: Any) -> None:
        self.procedure = procedure
        self.commands = list(procedure.code())
        self.block_ends = [int(plain(command).offset) for command in self.commands]
        length = len(self.commands) * (1 + _TRAMPOLINE_LENGTH)
        self.array = java("java.util.Arrays").copyOf(procedure.code(), length)
        getattr(procedure, "code_$eq")(self.array)

    def trampoline(self, index: int) -> int:
        return len(self.commands) + index * _TRAMPOLINE_LENGTH

    def index_at(self, address: int) -> int:
        size = len(self.commands)
        return address if address < size else (address - size) // _TRAMPOLINE_LENGTH


class Patch:
    """One statement's trampoline. `visit` is called with the context, and whether it has run."""

    def __init__(
        self, code: Code, index: int, workspace: Any, visit: Callable[[Any, bool], None]
    ) -> None:
        self._code = code
        self._index = index
        self._workspace = workspace
        self._visit = visit
        self._start = start = code.trampoline(index)
        self._statement = code.commands[index]
        self._entry: Any = None
        self._to_filter: Any = None
        self._before = self._ready(python_command(lambda at: visit(at, False), start + _STATEMENT))
        code.array[start + _BEFORE] = self._before
        code.array[start + _STATEMENT] = self._statement
        # `ask-concurrent` looks for its block right behind itself.
        code.array[start + _ONWARD] = self._ready(jump(index + 1))
        # The link makers take their block to be empty unless its end is three places ahead.
        end = code.block_ends[index]
        if kind(self._statement).startswith("_createlink") and end - index > 2:
            code.array[start + _BEYOND] = self._ready(jump(end))
            plain(self._statement).offset = start + _BEYOND

    @property
    def filter_addresses(self) -> tuple[int, int, int]:
        """Where a filter is installed, and where it goes on to visit, or not to."""
        return self._start + _FILTER, self._start + _BEFORE, self._start + _STATEMENT

    def install_filter(self, commands: Sequence[Any]) -> None:
        for place, command in enumerate(commands, self._start + _FILTER):
            self._code.array[place] = self._ready(command)
        self._to_filter = self._ready(jump(self._start + _FILTER))

    def arm(self, *, filtered: bool = False) -> None:
        self._enter(self._to_filter if filtered else self._before)

    def disarm(self) -> None:
        self._enter(None)

    def arm_after(self, armed: bool) -> None:
        """Generated code has its next address built in, so the plain command takes its place."""
        commands = self._code.commands
        last = self._index
        if kind(commands[last]) in ("_multilet", "_multiassign"):
            return
        last += kind(commands[last + 1]) in ("_fdinternal", "_waitinternal")
        # An extension's command goes on at the end of its block, even if it has none.
        is_extension = kind(commands[last]) == "_extern"
        has_block = self._code.block_ends[last] != last + is_extension
        if has_block or kind(commands[last]) in ("_goto", "_while"):
            return
        command = as_if_generated(plain(commands[last])) if armed else commands[last]
        onward = self._start + _AFTER if armed else last + 1
        setattr(plain(command), "offset" if is_extension else "next", onward)
        if armed:
            after = python_command(lambda at: self._visit(at, True), last + 1)
            self._code.array[self._start + _AFTER] = self._ready(after)
            command.init(self._workspace)
        if last == self._index:
            self._statement = self._code.array[self._start + _STATEMENT] = command
            self._enter(self._entry)
        else:
            self._code.array[last] = command

    def _enter(self, entry: Any) -> None:
        self._entry = entry
        self._code.array[self._index] = self._statement if entry is None else entry

    def _ready(self, command: Any) -> Any:
        return in_place_of(self._code.commands[self._index], command, self._workspace)
