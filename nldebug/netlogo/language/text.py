"""Values as NetLogo writes them, and as JSON holds them."""

from typing import Any

from nldebug.netlogo.language.lexer import quote
from nldebug.netlogo.language.numbers import number_text
from nldebug.netlogo.language.values import Agent, AgentSet, Opaque


def written(value: Any) -> str:
    match value:
        case None:
            return "nobody"
        case bool():
            return str(value).lower()
        case int() | float():
            return number_text(float(value))
        case str():
            return quote(value)
        case list() | tuple():
            return f"[{' '.join(map(written, value))}]"
        case dict():
            return f"{{{{table: {written(list(value.items()))}}}}}"
        case Agent():
            return f"({value})"
    return str(value)


def plain(value: Any) -> Any:
    match value:
        case list() | tuple() | AgentSet():
            return [plain(item) for item in value]
        case dict() if all(isinstance(key, str) for key in value):
            return {key: plain(item) for key, item in value.items()}
        case dict():
            return plain(list(value.items()))
        case Agent() | Opaque():
            return str(value)
    return value
