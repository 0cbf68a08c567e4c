"""How a request is declared: its name, and a handler whose annotation checks its arguments."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from nldebug.dap.wire import Json
from nldebug.errors import BadInput

if TYPE_CHECKING:
    from nldebug.dap.adapter import Adapter

type Body = Json | None


class Arguments(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, defer_build=True)


class Request(Arguments):
    seq: int
    command: str
    arguments: Any = None


@dataclass(frozen=True)
class Entry:
    handler: Callable[[Adapter, Any], Body]
    beside_run: bool
    """It needs the model's thread even during a run, so it must not hold up other requests."""

    def read(self, given: Any) -> Arguments:
        kind: type[Arguments] = list(self.handler.__annotations__.values())[1]
        try:
            return kind.model_validate(given or {})  # Lua writes an empty object as [].
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"])) or "arguments"
            raise BadInput(f"`{name}`: {first['msg']}.") from None


@dataclass
class Group:
    capabilities: Json
    requests: dict[str, Entry] = field(default_factory=dict)

    def request[Handler: Callable[[Adapter, Any], Body]](
        self, name: str, *, beside_run: bool = False
    ) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            self.requests[name] = Entry(handler, beside_run)
            return handler

        return declare


def supports(*names: str) -> Json:
    return {f"supports{name}": True for name in names}
