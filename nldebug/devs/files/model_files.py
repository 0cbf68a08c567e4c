"""All that a target does about its model's files."""

import builtins
import io
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from nldebug.debugger.file_system import FileSystem
from nldebug.devs.files import bypasses, hooks, redirection
from nldebug.devs.files.open_files import OpenFiles
from nldebug.devs.files.redirection import Redirection, Usual

type _Patch = tuple[dict[Any, Any], dict[Any, Any]]
"""A namespace, and what it holds while the model runs."""

_OPEN = hooks.Hook("open", io.open)
_ADD_HANDLER = hooks.Hook("addHandler", logging.Logger.addHandler)
_COPIES_OF_OPEN = {"bz2": "_builtin_open", "tarfile": "bltn_open"}
"""Modules that keep `open` under another name."""


def _hooks_in(module: Any, names: tuple[str, ...]) -> _Patch:
    space = vars(module)
    return space, {name: hooks.Hook(f"os.{name}", space[name]) for name in names if name in space}


_OS_PATCHES = [_hooks_in(os, redirection.FUNCTIONS), _hooks_in(os.path, redirection.TESTS)]


class ModelFiles:
    """Keeps track of what the model opens. With a file system, it redirects the model to it."""

    def __init__(self, files: FileSystem | None, is_models_code: Callable[[str], bool]) -> None:
        self.open_files = OpenFiles(is_models_code)
        self._files = files
        self._redirection = None if files is None else Redirection(files)
        self._handlers: dict[str, Callable[..., Any]] = {
            "open": self._open,
            "addHandler": self._add_handler,
        }
        if files is not None and self._redirection is not None:
            bypasses.listen()
            self._handlers |= self._redirection.handlers()
            self._handlers["audit"] = partial(bypasses.check_event, files)

    def prepare(self, models_builtins: dict[str, Any]) -> None:
        """The model's modules have built-ins of their own."""
        models_builtins["open"] = _OPEN
        if self._files is not None:
            usual = models_builtins["__import__"]
            models_builtins["__import__"] = partial(self._import, usual, self._files)

    def _import(self, usual: Usual, files: FileSystem, *arguments: Any, **options: Any) -> Any:
        """The audit hook hears only of a library's first import in the process."""
        module = usual(*arguments, **options)
        bypasses.check_import(files, module.__name__)
        return module

    def close(self) -> None:
        with self.hooked():  # A logging handler may open its file only now.
            self.open_files.close()

    @contextmanager
    def hooked(self) -> Iterator[None]:
        """While this thread runs the model. Only one thread at a time may be in here."""
        patches = self._patches()
        saved = [(space, {name: space[name] for name in new}) for space, new in patches]
        add_handler, unraisable_hook = logging.Logger.addHandler, sys.unraisablehook
        token = hooks.handlers.set(self._handlers)
        try:
            for space, new in patches:
                space.update(new)
            logging.Logger.addHandler = _add_handler  # type: ignore[method-assign]
            sys.unraisablehook = partial(self._unraisable, unraisable_hook)
            yield
        finally:
            hooks.handlers.reset(token)
            for space, old in saved:
                space.update(old)
            logging.Logger.addHandler = add_handler  # type: ignore[method-assign]
            sys.unraisablehook = unraisable_hook

    def _patches(self) -> list[_Patch]:
        patches: list[_Patch] = [(vars(builtins), {"open": _OPEN}), (vars(io), {"open": _OPEN})]
        for module, name in _COPIES_OF_OPEN.items():
            if module in sys.modules:
                patches.append((vars(sys.modules[module]), {name: _OPEN}))
        if source := sys.modules.get("numpy.lib._datasource"):
            patches.append((source._file_openers._file_openers, {None: _OPEN}))
        return patches if self._files is None else patches + _OS_PATCHES

    def _open(self, usual: Usual, file: Any, *arguments: Any, **options: Any) -> Any:
        if self._redirection is None:
            opened = usual(file, *arguments, **options)
        else:
            opened = self._redirection.open_file(usual, file, *arguments, **options)
        if opened.fileno() > 2:  # The standard streams are not the model's to lose.
            self.open_files.add(opened)
        return opened

    def _add_handler(self, usual: Usual, logger: logging.Logger, handler: logging.Handler) -> None:
        usual(logger, handler)
        self.open_files.add_handler(logger, handler)

    def _unraisable(self, usual: Usual, unraisable: Any) -> None:
        if not self.open_files.note_unraisable(unraisable):
            usual(unraisable)


def _add_handler(self: logging.Logger, hdlr: logging.Handler) -> None:
    _ADD_HANDLER(self, hdlr)
