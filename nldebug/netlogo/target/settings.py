"""Values from outside, for `--set` and god events, checked against the model's widgets."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from nldebug.debugger.target import RawValue
from nldebug.errors import BadInput, ModelError
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.files.model import Control
from nldebug.netlogo.language.lexer import folded, terms, words
from nldebug.netlogo.language.limits import check_nesting
from nldebug.netlogo.language.values import Agent, AgentSet, Value, number, written

VALUE = "__nldebug-value"
_TEXT_INPUTS = ("string", "reporter", "command")


def known_name(name: str, known: Iterable[str], what: str) -> str:
    """The name as it is declared. Only a declared name may become part of code."""
    known = list(known)
    if folded(name) in known:
        return folded(name)
    close = get_close_matches(folded(name), known, n=3)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise BadInput(f"The model has no {what} named {name}.{hint}")


def read_settings(
    given: Mapping[str, Any], controls: Sequence[Control], engine: Engine
) -> dict[str, Value]:
    settings = {}
    for given_name, value in given.items():
        name = known_name(given_name, engine.declarations.globals, "widget or global variable")
        settings[name] = read_value(name, value, controls, engine)
    return settings


def read_value(name: str, given: Any, controls: Sequence[Control], engine: Engine) -> Value:
    """The value for a variable, if its widget, where it has one, can hold it."""
    control = next((each for each in controls if folded(each.name) == name), None)
    if not isinstance(given, RawValue):
        value = to_netlogo(given)
    elif control and (control.input_type in _TEXT_INPUTS or given in control.choices):
        value = str(given)
    else:
        check_nesting(words(given), lambda _: f"The value of {name}")
        value = _constant_or_text(str(given), engine)
    if control and (wanted := _wanted(control, value)):
        raise BadInput(f"The {control.kind} {name} takes {wanted}, not {written(value)}.")
    return value


def to_netlogo(value: Any) -> Value:
    if hasattr(value, "tolist"):  # NumPy's and pandas' numbers and arrays
        value = value.tolist()
    if value is None or isinstance(value, bool | str | Agent | AgentSet):
        return value
    if isinstance(value, int | float) and abs(value) <= sys.float_info.max:
        return number(float(value))
    if isinstance(value, list | tuple | range):
        return [to_netlogo(item) for item in value]
    raise BadInput(f"NetLogo has no value like {value!r}.")


def _constant_or_text(text: str, engine: Engine) -> Value:
    if terms(text) != [text.strip()]:
        return text
    try:
        return engine.observe(f"read-from-string {VALUE}", {VALUE: text})
    except ModelError:
        return text


def _wanted(control: Control, value: Value) -> str | None:
    if control.kind == "chooser":
        choices = [written(choice) for choice in control.choices]
        return None if written(value) in choices else "one of " + ", ".join(choices)
    return None if _kind(value) == _kind(control.value) else _kind(control.value)


def _kind(value: Value) -> str | None:
    kinds = {bool: "true or false", int: "a number", float: "a number", str: "a string"}
    return kinds.get(type(value))
