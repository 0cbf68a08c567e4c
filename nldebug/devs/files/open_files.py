"""The files that a model holds open, and closing them so that nothing it wrote is lost."""

import io
import logging
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from traceback import walk_stack
from typing import Any

from nldebug import gc_policy
from nldebug.debugger.file_system import cannot_write
from nldebug.errors import Failure, Frame, WriteFailed

_ARCHIVES = ("ZipFile", "TarFile")
_WRAPPED = ("buffer", "raw", "fileobj", "fp", "_fp")
"""The attributes in which the standard library's wrappers keep their file."""


@dataclass(frozen=True)
class _Opened:
    """A file that `open` gave the model."""

    reference: weakref.ref[Any]
    """Weak, so that a file which the model drops is closed at once, as usual."""
    inner: Any
    """Its next layer. Python's collector could otherwise close that first, and lose the buffer."""
    name: object
    is_written: bool
    place: Failure

    def layers(self) -> list[Any]:
        return [each for each in (self.reference(), self.inner) if _is_open(each)]


class OpenFiles:
    """The files and the logging handlers of one run."""

    def __init__(self, is_models_code: Callable[[str], bool]) -> None:
        self._is_models_code = is_models_code
        self._files: list[_Opened] = []
        self._prune_at = 0
        self._handlers: list[tuple[logging.Logger, logging.Handler]] = []
        self._failure: Failure | None = None

    @property
    def is_empty(self) -> bool:
        return not (self._files or self._handlers or self._failure)

    @property
    def is_writing(self) -> bool:
        return bool(self._handlers) or any(f.is_written and f.layers() for f in self._files)

    def add(self, file: Any) -> None:
        if len(self._files) >= self._prune_at:
            self._files = [each for each in self._files if each.layers()]
            self._prune_at = 2 * len(self._files) + 16
        inner = getattr(file, "buffer", None) or getattr(file, "raw", None)
        opened = _Opened(weakref.ref(file), inner, file.name, file.writable(), self._here())
        self._files.append(opened)

    def add_handler(self, logger: logging.Logger, handler: logging.Handler) -> None:
        """Loggers outlive a run. One that kept its handler would write to the old run's file."""
        final = getattr(handler, "target", handler)
        stream = getattr(final, "stream", None)
        is_on_file = stream is not None and any(f.reference() is stream for f in self._files)
        if is_on_file or isinstance(final, logging.FileHandler):
            self._handlers.append((logger, handler))

    def note_unraisable(self, unraisable: Any) -> bool:
        """Take the error of a file that the model dropped without closing. False for any other."""
        if not isinstance(unraisable.exc_value, OSError):
            return False
        for opened in reversed(self._files):
            if f"name={opened.name!r}" in (unraisable.err_msg or ""):
                self._note(opened, unraisable.exc_value)
                return True
        return False

    def close(self) -> None:
        """Raises WriteFailed for the first file that could not be written, after closing all."""
        handlers = self._handlers
        self._handlers = []
        for logger, handler in handlers:
            logger.removeHandler(handler)
            with suppress(OSError, ValueError):  # Closing its file will fail in the same way.
                handler.flush()
        files = self._files
        self._files = []
        # Only binary files get wrappers that hold something back, and the search is slow.
        needs_search = any(
            f.is_written and isinstance(f.inner, io.FileIO) and f.layers() for f in files
        )
        wrappers = _wrappers() if needs_search else {}
        for opened in files:
            for layer in opened.layers():
                for each in _outermost_first(layer, wrappers):
                    self._close(opened, each)
        for _, handler in handlers:
            with suppress(OSError, ValueError):
                handler.close()
        failure = self._failure
        self._failure = None
        if failure:
            raise WriteFailed(failure)

    def _close(self, opened: _Opened, file: Any) -> None:
        is_standard = any(opened.reference() is stream for stream in (sys.stdout, sys.stderr))
        try:
            if is_standard:
                file.flush()
            else:
                file.close()
        except OSError as error:
            self._note(opened, error)
        except ValueError:
            pass  # An archive with a member open, or a wrapper whose file has just failed.

    def _note(self, opened: _Opened, error: OSError) -> None:
        message = cannot_write(opened.name, error)
        self._failure = self._failure or replace(opened.place, message=message)

    def _here(self) -> Failure:
        for frame, line in walk_stack(sys._getframe()):
            code = frame.f_code
            if self._is_models_code(code.co_filename):
                stack = (Frame(code.co_qualname, code.co_filename, line),)
                return Failure("", code.co_filename, line, stack=stack)
        return Failure("")


def _is_open(file: Any) -> bool:
    try:
        return file is not None and not file.closed
    except ValueError:  # It has been detached from its inner layer.
        return False


def _wrappers() -> dict[int, list[Any]]:
    """By the id of each file, the files and archives that write into it, such as a GzipFile."""
    objects = gc_policy.all_objects()
    kinds = {
        kind
        for kind in set(map(type, objects))
        if any(base is io.IOBase.__base__ or base.__name__ in _ARCHIVES for base in kind.__mro__)
    }
    found: dict[int, list[Any]] = {}
    for wrapper in [each for each in objects if type(each) in kinds]:
        for name in _WRAPPED:
            with suppress(AttributeError, ValueError):
                found.setdefault(id(getattr(wrapper, name)), []).append(wrapper)
    return found


def _outermost_first(file: Any, wrappers: dict[int, list[Any]]) -> Iterator[Any]:
    for wrapper in wrappers.pop(id(file), ()):
        yield from _outermost_first(wrapper, wrappers)
    yield file
