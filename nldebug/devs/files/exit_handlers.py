"""The code that a model leaves for Python's exit, which here is the end of each run."""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from nldebug import gc_policy
from nldebug.devs.files.callers import calling_file
from nldebug.devs.files.hooks import Usual


class ExitHandlers:
    """One run's `atexit` handlers, `weakref.finalize` callbacks and `__del__` methods.

    Those of libraries are left to Python, as a library outlives the run.
    """

    def __init__(self, is_models_code: Callable[[str], bool]) -> None:
        self.classes: Sequence[type] = ()
        """All that the model has defined."""
        self._is_models_code = is_models_code
        self._handlers: list[partial[Any]] = []
        self._finalizers: list[weakref.finalize[Any, Any]] = []
        self._prune_at = 0

    @property
    def has_callbacks(self) -> bool:
        return bool(self._handlers) or any(each.alive for each in self._finalizers)

    @property
    def is_empty(self) -> bool:
        return not (self.has_callbacks or self._classes_with_del())

    def register(self, usual: Usual, function: Any, /, *arguments: Any, **options: Any) -> Any:
        if not self._is_models_code(calling_file()):
            return usual(function, *arguments, **options)
        self._handlers.append(partial(_call, function, arguments, options))
        return function

    def unregister(self, usual: Usual, function: Any, /) -> None:
        usual(function)
        self._handlers = [each for each in self._handlers if each.args[0] != function]

    def add_finalizer(
        self, usual: Usual, finalizer: Any, /, *arguments: Any, **options: Any
    ) -> None:
        usual(finalizer, *arguments, **options)
        if not self._is_models_code(calling_file()):
            return
        if len(self._finalizers) >= self._prune_at:
            self._finalizers = [each for each in self._finalizers if each.alive]
            self._prune_at = 2 * len(self._finalizers) + 16
        self._finalizers.append(finalizer)

    def run(self) -> BaseException | None:
        """Call them all, the latest first, as Python does. Gives the first error."""
        errors = []
        while self._handlers or self._finalizers:
            handler = (self._handlers or self._finalizers).pop()
            try:
                handler()
            except SystemExit:
                pass
            except BaseException as error:  # The others must still save what they hold.
                errors.append(error)
        _finalize_instances(self._classes_with_del())
        self.classes = ()
        return errors[0] if errors else None

    def discard(self) -> None:
        """See that none is ever called: the run does not end here, but is made again."""
        self._handlers.clear()
        while self._finalizers:
            self._finalizers.pop().detach()
        methods = {kind: vars(kind)["__del__"] for kind in self._classes_with_del()}
        for kind in methods:
            kind.__del__ = lambda _: None  # type: ignore[attr-defined]
        _finalize_instances(list(methods))
        for kind, method in methods.items():
            kind.__del__ = method  # type: ignore[attr-defined]
        self.classes = ()

    def _classes_with_del(self) -> list[type]:
        return [kind for kind in self.classes if "__del__" in vars(kind)]


def _call(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
    function(*arguments, **options)


def _finalize_instances(classes: list[type]) -> None:
    """Python calls an object's `__del__` once, so it will not when it frees the object.

    Waiting for that would not do: snapshots and tracebacks keep a model alive after its run.
    """
    if not classes:
        return
    objects = gc_policy.all_objects()
    kinds = {kind for kind in set(map(type, objects)) if not set(kind.__mro__).isdisjoint(classes)}
    for instance in [each for each in objects if type(each) in kinds]:
        ctypes.pythonapi.PyObject_CallFinalizer(ctypes.py_object(instance))
