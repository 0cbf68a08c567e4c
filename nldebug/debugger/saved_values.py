"""Values given from Python, as the JSON of a replay file. Reading one back runs no code."""

from dataclasses import is_dataclass
from typing import Any

from nldebug.errors import BadInput

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_records: dict[str, type[Any]] = {}


def savable(record: type[Any]) -> None:
    """Let a target's own dataclass be saved."""
    _records[record.__name__] = record


def encode(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's and pandas' numbers and arrays
        value = value.tolist()
    kind = type(value).__name__
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, list | range):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if type(value) in _COLLECTIONS.values():
        return {kind: [encode(item) for item in value]}
    if is_dataclass(value) and _records.get(kind) is type(value):
        return {kind: [encode(getattr(value, name)) for name in value.__dataclass_fields__]}
    raise BadInput(f"A replay file cannot hold the value {value!r}. Make it with `do` instead.")


def decode(saved: Any) -> Any:
    if isinstance(saved, list):
        return [decode(item) for item in saved]
    if not isinstance(saved, dict):
        return saved
    ((kind, items),) = saved.items()
    if kind in _records:
        return _records[kind](*decode(items))
    return dict(decode(items)) if kind == "dict" else _COLLECTIONS[kind](decode(items))
