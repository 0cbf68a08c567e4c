"""The statecharts, which are kept as YAML beside the package and inside the wheel."""

from functools import cache
from pathlib import Path
from typing import Any

from sismic.io import import_from_yaml

_PACKAGE = Path(__file__).parents[1]
_SHIPPED = _PACKAGE / "statecharts"
FOLDER = _SHIPPED if _SHIPPED.is_dir() else _PACKAGE.parent / "statecharts"


@cache
def load_chart(name: str) -> Any:
    # The tests check the schema, which would otherwise slow every start.
    return import_from_yaml(filepath=FOLDER / f"{name}.yaml", ignore_schema=True)
