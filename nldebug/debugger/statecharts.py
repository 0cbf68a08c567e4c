"""The statecharts, which are kept as YAML beside the package and inside the wheel."""

from functools import cache
from pathlib import Path
from typing import Any

from sismic.interpreter import Interpreter
from sismic.io import import_from_yaml

_PACKAGE = Path(__file__).parents[1]
_SHIPPED = _PACKAGE / "statecharts"
FOLDER = _SHIPPED if _SHIPPED.is_dir() else _PACKAGE.parent / "statecharts"


@cache
def load_chart(name: str) -> Any:
    # The tests check the schema, which would otherwise slow every start.
    chart = import_from_yaml(filepath=FOLDER / f"{name}.yaml", ignore_schema=True)
    # sismic walks the tree anew for each of these, which is most of a step. Ours never changes.
    for query in ("ancestors_for", "descendants_for", "depth_for"):
        setattr(chart, query, cache(getattr(chart, query)))
    leaves = cache(chart.leaf_for)
    chart.leaf_for = lambda names: leaves(frozenset(names))
    return chart


def start_chart(name: str, **context: object) -> Any:
    """An interpreter whose guards and actions see the context. It has taken no step yet."""
    return Interpreter(load_chart(name), initial_context=context, ignore_contract=True)
