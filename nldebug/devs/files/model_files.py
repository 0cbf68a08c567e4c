"""All that a target does about its model's files."""

import atexit
import builtins
import io
import logging
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from nldebug.debugger.file_system import FileSystem
from nldebug.devs.files import bypasses, hooks, redirection
from nldebug.devs.files.callers import calling_file
from nldebug.devs.files.exit_handlers import ExitHandlers
from nldebug.devs.files.hooks import Usual
from nldebug.devs.files.open_files import OpenFiles
from nldebug.devs.files.redirection import Redirection
from nldebug.devs.files.working_folder import WorkingFolder

type _Patch = tuple[dict[Any, Any], dict[Any, Any]]
"""A namespace, and what it holds while the model runs."""

_OPEN = hooks.Hook("open", io.open)
_ADD_HANDLER = hooks.Hook("addHandler", logging.Logger.addHandler)
_INIT_FINALIZER = hooks.Hook("finalize", weakref.finalize.__init__)
_COPIES_OF_OPEN = {"bz2": "_builtin_open", "tarfile": "bltn_open"}
"""Modules that keep `open` under another name."""


def _hooks_in(module: Any, prefix: str, names: tuple[str, ...]) -> _Patch:
    space = vars(module)
    return space, {
        name: hooks.Hook(f"{prefix}.{name}", space[name]) for name in names if name in space
    }


_PATCHES: list[_Patch] = [
    (vars(builtins), {"open": _OPEN}),
    (vars(io), {"open": _OPEN}),
    _hooks_in(os, "os", ("chdir", "fchdir")),
    _hooks_in(atexit, "atexit", ("register", "unregister")),
]
_REDIRECTING_PATCHES = [
    _hooks_in(os, "os", redirection.FUNCTIONS),
    _hooks_in(os.path, "os", redirection.TESTS),
]


class ModelFiles:
    """Keeps track of what the model opens. With a file system, it redirects the model to it."""

    def __init__(self, files: FileSystem | None, is_models_code: Callable[[str], bool]) -> None:
        self.open_files = OpenFiles(is_models_code)
        self.exit_handlers = ExitHandlers(is_models_code)
        self.working_folder = WorkingFolder()
        self._is_models_code = is_models_code
        self._files = files
        self._redirection = None if files is None else Redirection(files)
        self._handlers: dict[str, Callable[..., Any]] = {
            "open": self._open,
            "addHandler": self._add_handler,
            "os.chdir": self.working_folder.change,
            "os.fchdir": self.working_folder.change,
            "atexit.register": self.exit_handlers.register,
            "atexit.unregister": self.exit_handlers.unregister,
            "finalize": self.exit_handlers.add_finalizer,
        }
        if files is not None and self._redirection is not None:
            bypasses.listen()
            self._handlers |= self._redirection.handlers()
            self._handlers["audit"] = partial(bypasses.check_event, files)

    def prepare(self, models_builtins: dict[str, Any], classes: list[type]) -> None:
        """Start a run. Its modules have built-ins of their own, and add to `classes`."""
        self.working_folder.path = None
        self.exit_handlers.classes = classes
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
        add_handler = logging.Logger.addHandler
        init_finalizer = weakref.finalize.__init__
        unraisable_hook = sys.unraisablehook
        was_in_folder = self.working_folder.is_entered
        self.working_folder.enter()
        token = hooks.handlers.set(self._handlers)
        try:
            for space, new in patches:
                space.update(new)
            logging.Logger.addHandler = _add_handler  # type: ignore[method-assign]
            weakref.finalize.__init__ = _init_finalizer  # type: ignore[method-assign]
            sys.unraisablehook = partial(self._unraisable, unraisable_hook)
            yield
        finally:
            hooks.handlers.reset(token)
            for space, old in saved:
                space.update(old)
            logging.Logger.addHandler = add_handler  # type: ignore[method-assign]
            weakref.finalize.__init__ = init_finalizer  # type: ignore[method-assign]
            sys.unraisablehook = unraisable_hook
            if not was_in_folder:
                self.working_folder.leave()

    def _patches(self) -> list[_Patch]:
        patches = _PATCHES.copy()
        for module, name in _COPIES_OF_OPEN.items():
            if module in sys.modules:
                patches.append((vars(sys.modules[module]), {name: _OPEN}))
        if source := sys.modules.get("numpy.lib._datasource"):
            patches.append((source._file_openers._file_openers, {None: _OPEN}))
        return patches if self._files is None else patches + _REDIRECTING_PATCHES

    def _open(self, usual: Usual, file: Any, *arguments: Any, **options: Any) -> Any:
        if self._redirection is None:
            opened = usual(file, *arguments, **options)
        else:
            opened = self._redirection.open_file(usual, file, *arguments, **options)
        is_standard_stream = opened.fileno() <= 2
        # A library may keep a file for reading beyond the run, as matplotlib does its fonts.
        if not is_standard_stream and (opened.writable() or self._is_models_code(calling_file())):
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


def _init_finalizer(self: Any, /, *arguments: Any, **options: Any) -> None:
    _INIT_FINALIZER(self, *arguments, **options)
