"""How a request is declared: its name, and a handler whose annotation checks its arguments."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from nldebug.dap.adapter import Adapter
from nldebug.dap.messages import Arguments, Body, Json
from nldebug.errors import BadInput


@dataclass(frozen=True)
class DeclaredRequest:
    """A request's handler, and how it is to be called."""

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
    """The requests of one subject, with the capabilities that announce them."""

    capabilities: Json
    requests: dict[str, DeclaredRequest] = field(default_factory=dict)

    def request[Handler: Callable[[Adapter, Any], Body]](
        self, name: str, *, beside_run: bool = False
    ) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            self.requests[name] = DeclaredRequest(handler, beside_run)
            return handler

        return declare


def supports(*names: str) -> Json:
    return {f"supports{name}": True for name in names}
