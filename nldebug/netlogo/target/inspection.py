"""Reading the variables of the observer, of one agent, and of whole agentsets."""

from collections.abc import Sequence
from typing import Any

from nldebug.debugger.target import Entity, Table
from nldebug.errors import BadInput
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.language.declarations import Declarations
from nldebug.netlogo.language.values import Agent, Opaque, Value, ValueHandle, written

_IT = "__nldebug-it"
_EACH = "__nldebug-each"
_BREED = "__nldebug-breed"
_KINDS = ("turtle", "patch", "link")
_KIND_TESTS = " ".join(f"(is-{kind}? {_IT}) (is-{kind}-set? {_IT})" for kind in _KINDS)


def agent_variables(declared: Declarations) -> list[str]:
    owned = [name for breed in declared.breeds for name in breed.variables]
    return [*declared.turtle_variables, *declared.patch_variables, *declared.link_variables, *owned]


def observer(engine: Engine) -> Entity:
    names = engine.declarations.globals
    values = _readable(engine.observe(f"(list {' '.join(names)})"))
    return Entity("observer", dict(zip(names, values, strict=True)))


def inspect(engine: Engine, reporter: str, held: ValueHandle) -> Entity | Table:
    tests: Any = engine.observe(f"(list {_KIND_TESTS})", {_IT: held})
    if True not in tests:
        found = written(engine.observe(_IT, {_IT: held}))[:80]
        raise BadInput(f"`{reporter}` is {found}, not an agent or an agentset.")
    kind_index, is_set = divmod(tests.index(True), 2)
    kind = _KINDS[kind_index]
    listed = engine.hold(f"sort {_IT}" if is_set else f"(list {_IT})", {_IT: held})
    table = _table(engine, listed, kind)
    if is_set:
        return table
    variables = {name: column[0] for name, column in table.columns.items()}
    return Entity(table.names[0], variables, _connections(engine, held, kind))


def _table(engine: Engine, listed: ValueHandle, kind: str) -> Table:
    declared = engine.declarations
    shared: Sequence[str] = getattr(declared, f"{kind}_variables")
    # A breed is an agentset. Reading its members for each of them would be quadratic.
    reporters = ["(word breed)" if name == "breed" else name for name in shared]
    printed, *values = _columns(engine, listed, ["(word self)", *reporters])
    names = [each[1:-1] for each in printed]
    columns = dict(zip(shared, values, strict=True))
    for breed in declared.breeds:
        rows = [row for row, its in enumerate(columns.get("breed", [])) if its == breed.plural]
        if rows and breed.variables:
            test = f"[{_EACH} -> [(word breed)] of {_EACH} = {_BREED}]"
            members = engine.hold(f"filter {test} {_IT}", {_IT: listed, _BREED: breed.plural})
            owned = _columns(engine, members, breed.variables)
            for name, members_values in zip(breed.variables, owned, strict=True):
                column = columns.setdefault(name, [None] * len(names))
                for row, value in zip(rows, members_values, strict=True):
                    column[row] = value
    return Table(names, columns)


def _columns(engine: Engine, listed: ValueHandle, reporters: Sequence[str]) -> list[list[Any]]:
    """All in one question, as compiling one takes real NetLogo longer than answering it."""
    maps = (f"(map [{_EACH} -> [{each}] of {_EACH}] {_IT})" for each in reporters)
    return _readable(engine.observe(f"(list {' '.join(maps)})", {_IT: listed}))


def _readable(values: Value) -> list[Any]:
    if not isinstance(values, list):
        raise BadInput(f"One of these variables holds {values}. Print the others by name.")
    return values


def _connections(engine: Engine, agent: ValueHandle, kind: str) -> dict[str, list[str]]:
    reporters = {
        "turtle": {"patch": "(list patch-here)", "links": "sort my-links"},
        "patch": {"turtles": "sort turtles-here"},
        "link": {"ends": "(list end1 end2)"},
    }[kind]
    found: list[list[Agent | Opaque]] = engine.observe(  # type: ignore[assignment]
        f"[(list {' '.join(f'({each})' for each in reporters.values())})] of {_IT}", {_IT: agent}
    )
    pairs = zip(reporters, found, strict=True)
    return {label: [str(other) for other in others] for label, others in pairs if others}
