"""The protocol's messages, as types."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

type Json = dict[str, Any]
type Body = Json | None


class Arguments(BaseModel):
    """Base of the arguments of each request. The protocol writes their names in camel case."""

    model_config = ConfigDict(alias_generator=to_camel, strict=True, defer_build=True)


class Request(Arguments):
    """A request from the editor, whose arguments are not checked yet."""

    seq: int
    command: str
    arguments: Any = None
