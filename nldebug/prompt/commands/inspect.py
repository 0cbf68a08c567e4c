"""Commands that look at the model, and change nothing."""

import re
from collections.abc import Sequence
from typing import Any

from nldebug.debugger import describe
from nldebug.debugger.statements import StackFrame
from nldebug.debugger.target import Entity, Table
from nldebug.errors import BadInput, NldebugError
from nldebug.prompt.commands.breakpoints import break_
from nldebug.prompt.layout import WIDEST_VALUE, columns, shortened
from nldebug.prompt.shell import Shell
from nldebug.prompt.table import Group, file_name, whole_number

GROUP = Group("Looking")
MOST_ROWS = 20
LINES_AROUND = 4
WIDEST_CELL = 24


@GROUP.command("print EXPR", "p", "show")
def print_(shell: Shell, expression: str) -> None:
    """Show the value of an expression. The expression alone does so too."""
    value = shell.session.evaluate(expression, frame=shell.frame)
    shell.say(value if isinstance(value, str) else shell.session.format(value))


@GROUP.command("inspect [WHAT]", "i")
def inspect(shell: Shell, what: str) -> None:
    """Show the variables of the model, of one agent or component, or of a group.

    inspect
    inspect sheep 3
    inspect wolves with [energy < 5]
    """
    found = shell.session.inspect(what or None, frame=shell.frame)
    shell.say(_entity(shell, found) if isinstance(found, Entity) else _table(shell, found))


@GROUP.command("watch [EXPR]", "w")
def watch(shell: Shell, expression: str) -> None:
    """Show an expression at every stop. `watch stop EXPR` also stops when it changes.

    watch                           show the watches now
    watch count sheep
    watch stop [energy] of turtle 7
    """
    expression, stops = re.subn(r"^stop\s+", "", expression)
    if expression:
        expression = shell.session.watch(expression, frame=shell.frame)
    if stops:
        try:
            break_(shell, f"on change of {expression}")
        except NldebugError as error:  # The watch is there all the same.
            shell.warn(str(error))
    if not shell.show_watches():
        shell.say("No watches.")
    elif expression and not stops:
        shell.say(f"To stop when it changes: watch stop {expression}")


@GROUP.command("unwatch EXPR")
def unwatch(shell: Shell, expression: str) -> None:
    """Stop showing an expression, or `all` of them."""
    for each in shell.session.watches() if expression == "all" else [expression]:
        shell.session.unwatch(each, frame=shell.frame)


@GROUP.command("where", "bt", "status")
def where(shell: Shell, _: str) -> None:
    """Show why the model stopped, and each frame's agent, who asked it, and its locals."""
    session = shell.session
    position = session.position()
    shell.say(f"{session.launch.model} on {session.about.description}, seed {session.seed}")
    shell.say(session.explain())
    if position:
        shell.say(f"Inside step {session.step + 1}. Next phase: {position}")
    if session.status.furthest > session.step:
        shell.say(f"This is the past. The run has been as far as step {session.status.furthest}.")
    frames = session.frames()
    for number, frame in enumerate(frames[:MOST_ROWS]):
        shell.say(_frame(shell, number, frame))
    if len(frames) > MOST_ROWS:
        shell.say(f"and {len(frames) - MOST_ROWS} more frames")


@GROUP.command("frame N", "f")
def frame(shell: Shell, number: str) -> None:
    """Make `print`, `inspect`, `set` and `do` work in a frame that `where` lists."""
    _select(shell, whole_number(number, "The frame"))


@GROUP.command("up")
def up(shell: Shell, _: str) -> None:
    """Select the frame that called or asked this one."""
    _select(shell, shell.frame + 1)


@GROUP.command("down")
def down(shell: Shell, _: str) -> None:
    """Select the frame that this one called or asked."""
    _select(shell, shell.frame - 1)


@GROUP.command("list [PLACE]", "l")
def list_(shell: Shell, place: str) -> None:
    """Show the code around the current statement, or around a line or procedure."""
    frames = shell.session.frames()
    here = frames[shell.frame].place if frames else None
    shown = shell.session.locate(place) if place else here
    if not shown or shown.line is None:
        raise BadInput("Say which code to show, such as: list go")
    listing = next(each for each in shell.session.listings() if each.name == shown.file)
    for line in range(shown.line - LINES_AROUND, shown.line + 2 * LINES_AROUND):
        if line in listing.lines:
            arrow = "->" if here and (here.file, here.line) == (listing.name, line) else "  "
            shell.say(f"{line:>5} {arrow} {listing.lines[line]}".rstrip())


@GROUP.command("export FILE")
def export(shell: Shell, path: str) -> None:
    """Write the world as NetLogo's `export-world` does."""
    shell.session.export_world(file_name(path))
    shell.say(f"Wrote {path}")


def _select(shell: Shell, number: int) -> None:
    frames = shell.session.frames()
    if not 0 <= number < len(frames):
        raise BadInput(
            "There is no such frame." if frames else "There are no frames between steps."
        )
    shell.frame = number
    shell.say(_frame(shell, number, frames[number]))


def _frame(shell: Shell, number: int, frame: StackFrame) -> str:
    pointer = "*" if number == shell.frame else " "
    asked = f", asked by {frame.asked_by}" if frame.asked_by else ""
    lines = [f"{pointer}{number}  {describe.place(frame.place)}{asked}"]
    for name, value in frame.locals.items():
        lines.append(f"      {name} = {shortened(shell.session.format(value), WIDEST_VALUE)}")
    return "\n".join(lines)


def _entity(shell: Shell, entity: Entity) -> str:
    rows = [
        ["", name, shortened(shell.session.format(value), WIDEST_VALUE)]
        for name, value in entity.variables.items()
    ]
    related = dict(entity.connections)
    if entity.children:
        related["children"] = entity.children
    rows += [["", f"({label})", describe.names(names)] for label, names in related.items()]
    return f"{entity.name}\n{columns(rows)}".rstrip()


def _table(shell: Shell, table: Table) -> str:
    """Variables that are the same for all are said once, so that the rest fit across."""

    def cells(column: Sequence[Any]) -> list[str]:
        values = (
            float(describe.rounded(v)) if isinstance(v, float) else v for v in column[:MOST_ROWS]
        )
        return [shortened(shell.session.format(value), WIDEST_CELL) for value in values]

    count = len(table.names)
    if not count:
        return "None."
    same = {
        name: cells(column[:1])[0]
        for name, column in table.columns.items()
        if count > 1 and all(type(v) is type(column[0]) and _equal(v, column[0]) for v in column)
    }
    shown = [["", *table.names[:MOST_ROWS]]]
    shown += [[name, *cells(column)] for name, column in table.columns.items() if name not in same]
    lines = [columns(list(zip(*shown, strict=True)))]
    if count > MOST_ROWS:
        lines.append(f"and {count - MOST_ROWS} more")
    if same:
        lines.append(f"All {count}: " + ", ".join(map(" ".join, same.items())))
    return "\n".join(lines)


def _equal(first: Any, second: Any) -> bool:
    return first is second or (isinstance(first, int | float | str) and first == second)
