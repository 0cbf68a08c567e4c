"""The data types of properties. runtime.js holds scripts to the same rules."""

import json
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from nldebug.devs.esiml.document import Element

DEFAULTS: dict[str, Any] = {
    "Double": 0.0,
    "Integer": 0,
    "Boolean": False,
    "String": "",
    "Object": None,
}
MAX_OBJECT_DEPTH = 100
_SYNONYMS = {"Float": "Double", "Int": "Integer", "Long": "Integer", "Bool": "Boolean"}


def type_of(declaration: Element) -> str:
    name = declaration["DataType"].capitalize()
    if (name := _SYNONYMS.get(name, name)) not in DEFAULTS:
        raise declaration.unknown("DataType", declaration["DataType"], DEFAULTS)
    return name


def conformed(value: Any, kind: str, name: str) -> Any:
    """The value as that type holds it. Raises ValueError if it is of another."""
    if kind == "Object" and _is_deeper(value, MAX_OBJECT_DEPTH):
        raise ValueError(f"{name} may be nested {MAX_OBJECT_DEPTH} levels deep at most.")
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    with suppress(TypeError, ValueError, OverflowError):
        if kind == "Double" and is_number:
            return float(value)
        if kind == "Integer" and is_number and value == int(value) and abs(value) < 2**53:
            return int(value)
        if kind == "Boolean" and isinstance(value, Integral) and value in (0, 1):
            return bool(value)
        if kind == "String" and isinstance(value, str):
            return str(value)
        if kind == "Object":
            return json.loads(json.dumps(value))
    raise ValueError(f"{name} is of type {kind}, so it cannot be {value!r}.")


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, list | tuple | dict):
        return False
    inside = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(each, levels - 1) for each in inside)


def parsed(text: str, kind: str, name: str) -> Any:
    """A value as a file or the command line spells it."""
    value: Any = text
    try:
        if kind in ("Double", "Integer"):
            value = float(text)
        elif kind != "String":
            value = json.loads(text.lower() if kind == "Boolean" else text)
    except ValueError, RecursionError:
        raise ValueError(f"{name} is of type {kind}, so it cannot be {text!r}.") from None
    return conformed(value, kind, name)


def attribute(element: Element, name: str, kind: str, default: Any) -> Any:
    if name not in element.attributes:
        return default
    try:
        return parsed(element.attributes[name], kind, element["Name"] if name == "Value" else name)
    except ValueError as error:
        raise element.fault(str(error)) from None
