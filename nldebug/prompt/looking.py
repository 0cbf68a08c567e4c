"""Commands that look at the model, and change nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nldebug.debugger import describe
from nldebug.debugger.target import Entity, Table
from nldebug.prompt.layout import columns, shortened
from nldebug.prompt.table import Group

if TYPE_CHECKING:
    from nldebug.prompt.shell import Shell

GROUP = Group("Looking")
MOST_ROWS = 20
WIDEST_CELL = 24
WIDEST_VALUE = 200


@GROUP.command("print EXPR", "p")
def print_(shell: "Shell", expression: str) -> None:
    """Show the value of an expression."""
    value = shell.session.evaluate(expression)
    shell.say(value if isinstance(value, str) else shell.session.format(value))


@GROUP.command("inspect [WHAT]", "i")
def inspect(shell: "Shell", what: str) -> None:
    """Show the variables of the model, of one agent or component, or of a group.

    inspect
    inspect sheep 3
    inspect wolves with [energy < 5]
    """
    found = shell.session.inspect(what or None)
    shell.say(_entity(shell, found) if isinstance(found, Entity) else _table(shell, found))


@GROUP.command("watch [EXPR]", "w")
def watch(shell: "Shell", expression: str) -> None:
    """Show an expression at every stop. Alone, show the watches now."""
    if expression:
        shell.session.watch(expression)
    if not shell.show_watches():
        shell.say("No watches.")


@GROUP.command("unwatch EXPR")
def unwatch(shell: "Shell", expression: str) -> None:
    """Stop showing an expression, or `all` of them."""
    for each in shell.session.watches() if expression == "all" else [expression]:
        shell.session.unwatch(each)


@GROUP.command("where", "bt", "status")
def where(shell: "Shell", _: str) -> None:
    """Show the step, the seed, and why the model last stopped."""
    session = shell.session
    position = session.position()
    shell.say(f"{session.launch.model} on {session.about.description}, seed {session.seed}")
    shell.say(session.explain())
    if position:
        shell.say(f"Inside step {session.step + 1}. Next phase: {position}")


@GROUP.command("export FILE")
def export(shell: "Shell", path: str) -> None:
    """Write the world as NetLogo's `export-world` does."""
    shell.session.export_world(path.strip('"'))
    shell.say(f"Wrote {path}")


def _entity(shell: "Shell", entity: Entity) -> str:
    rows = [
        ["", name, shortened(shell.session.format(value), WIDEST_VALUE)]
        for name, value in entity.variables.items()
    ]
    related = {**entity.connections, **({"children": entity.children} if entity.children else {})}
    rows += [["", f"({label})", describe.names(names)] for label, names in related.items()]
    return f"{entity.name}\n{columns(rows)}".rstrip()


def _table(shell: "Shell", table: Table) -> str:
    """Variables that are the same for all are said once, so that the rest fit across."""

    def cells(column: Sequence[Any]) -> list[str]:
        values = (float(f"{v:.6g}") if isinstance(v, float) else v for v in column[:MOST_ROWS])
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
    lines += [f"and {count - MOST_ROWS} more"] if count > MOST_ROWS else []
    lines += [f"All {count}: " + ", ".join(map(" ".join, same.items()))] if same else []
    return "\n".join(lines)


def _equal(first: Any, second: Any) -> bool:
    return first is second or (isinstance(first, int | float | str) and first == second)
