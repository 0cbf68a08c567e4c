"""Standing in for Python's file functions while a model runs.

Other threads, imports of libraries and nldebug's own work get the usual functions' behaviour.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

type Usual = Callable[..., Any]
"""The function that a hook takes the place of."""

type Handlers = Mapping[str, Callable[..., Any]]
"""By a hook's name, what to call instead. It is given the usual function, then the arguments."""

handlers: ContextVar[Handlers | None] = ContextVar("handlers", default=None)
"""Those of the model that this thread is running."""


class Hook:
    """Takes the place of a function. Like a built-in, it is not bound if a class holds it."""

    def __init__(self, name: str, usual: Callable[..., Any]) -> None:
        self._name = name
        self.__wrapped__ = usual
        self.__name__ = usual.__name__

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        active = handlers.get()
        if active is None or self._name not in active or is_importing():
            return self.__wrapped__(*arguments, **options)
        return active[self._name](self.__wrapped__, *arguments, **options)

    def __eq__(self, other: object) -> bool:
        """Libraries look for functions in sets such as `os.supports_fd`."""
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)


@contextmanager
def using(active: Handlers | None) -> Iterator[None]:
    token = handlers.set(active)
    try:
        yield
    finally:
        handlers.reset(token)


def is_importing() -> bool:
    """Whether a library is being imported. The model's own modules are loaded another way."""
    frame: Any = sys._getframe()
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None
